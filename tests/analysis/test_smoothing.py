import random
from datetime import date

import pytest

from tieout.analysis.history import calendars, unbroken
from tieout.analysis.smoothing import project
from tieout.analysis.spans import number_of

YEAR = (0.8, 0.9, 1.0, 1.0, 1.1, 1.0, 0.9, 0.9, 1.0, 1.1, 1.3, 1.6)


def test_a_straight_line_goes_on():
    assert project([100 + 10 * at for at in range(12)], 3, 12).points == pytest.approx([220, 230, 240])


@pytest.mark.parametrize("value", [0, 7, -3.5, 1e15])
def test_a_constant_stays(value):
    found = project([value] * 30, 2, 12)
    assert found.points == pytest.approx([value] * 2)
    assert found.margins == pytest.approx([0, 0], abs=1e-9 * max(1, value))
    assert not found.seasonal


def test_a_falling_total_stops_at_zero_but_a_loss_goes_on():
    assert min(project([60, 50, 40, 30, 20, 10], 4, 12).points) == 0
    assert project([30, 20, 10, 0, -10, -20], 2, 12).points == pytest.approx([-30, -40])


def test_intervals_hold_about_four_values_in_five():
    inside = []
    for seed in range(80):
        draw = random.Random(seed)
        values = [1000 * 1.01**at * YEAR[at % 12] * draw.gauss(1, 0.05) for at in range(39)]
        found = project(values[:36], 3, 12)
        assert found.seasonal
        assert found.back_test.miss < found.back_test.naive_miss
        inside += [abs(a - p) <= m for a, p, m in zip(values[36:], found.points, found.margins, strict=True)]
    assert 0.72 < sum(inside) / len(inside) < 0.95


def test_the_back_test_does_not_see_what_it_forecasts():
    assert project([10] * 11 + [100], 1, 12).back_test.miss == pytest.approx(90 / 8)


def test_working_days_are_allowed_for():
    first = number_of(date(2024, 1, 1), "month")
    lengths = calendars(range(first, first + 15), "month")
    values = [50 * days for days in lengths[1]]
    assert project(values[:12], 3, 12, lengths).points == pytest.approx(values[12:])


def test_a_month_that_is_empty_every_year_is_zero_and_a_stray_early_row_is_left_out():
    found = {at: (5.0, 40) for at in range(100, 130) if at % 12 != 7} | {3: (1.0, 1)}
    history = unbroken(found, 129, "month", zero_when_empty=True, busy=frozenset(found))
    assert (history.first, history.zeros, history.estimated) == (100, 3, ())
