from datetime import date

import pytest

from tieout.evaluation.results import holds


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        ([["Ann", 7, 2.5]], [[2.5, "ann"]]),
        ([[0.1 + 0.2]], [[0.3]]),
        ([[1 / 3]], [[0.33]]),
        ([[0.3333]], [[1 / 3]]),
        ([["2024-03", 1], ["2024-Q2", 2]], [["2024-04-01T00:00:00", 2], [date(2024, 3, 1), 1]]),
        ([["2024"]], [[2024]]),
        ([["Yes"], [None]], [[None], [True]]),
        ([["a", 1.0], ["b", 1.0]], [["b", 1.001], ["a", 1.002]]),
        ([["North", 3], ["South", 5]], [[5, 3]]),
        ([], []),
    ],
)
def test_the_same_values(found, expected):
    assert holds(found, expected)


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        ([[100]], [[101]]),
        ([[12]], [[12.4]]),
        ([[1_000_000_000.01]], [[1_000_000_000.02]]),
        ([[0]], [[0.004]]),
        ([[0]], [[None]]),
        ([[25.0]], [[0.25]]),
        ([[9_007_199_254_740_993]], [[9_007_199_254_740_992]]),
        ([["2024-03-02"]], [["2024-03"]]),
        ([["a", 1], ["b", 2]], [["a", 2], ["b", 1]]),
        ([["a"], ["a"], ["b"]], [["a"], ["b"], ["b"]]),
        ([["a"]], [["a"], ["b"]]),
        ([["a", 1]], [["a", 1, 1]]),
        ([], [[1]]),
        ([[1]], []),
    ],
)
def test_other_values(found, expected):
    assert not holds(found, expected)


def test_order_and_percentages_count_only_when_asked_to():
    assert not holds([["a"], ["b"]], [["b"], ["a"]], ordered=True)
    assert holds([[0.256], [0.5]], [[25.6], [50]], percentages=True)
    assert holds([[1 / 3]], [[33.33]], percentages=True)
    assert not holds([[0.25], [50]], [[25], [50]], percentages=True)
