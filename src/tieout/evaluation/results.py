"""Whether a result holds the expected values, however its columns are named, ordered and rounded."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import Any

Value = float | str | None
Rows = Sequence[Sequence[Any]]

_TRUTH = {"true": 1.0, "yes": 1.0, "y": 1.0, "false": 0.0, "no": 0.0, "n": 0.0}
_MIDNIGHT = re.compile(r"(?<=^\d{4}-\d\d-\d\d) 00:00(?::00(?:\.0+)?)?(?:z|\+00:00)?$")
_QUARTER = re.compile(r"(\d{4})[- ]?q([1-4])")
_PERIOD = re.compile(r"(\d{4})(?:-(\d\d))?(?:-01)?")
_MAX_CHOICES = 2_000


def holds(found: Rows, expected: Rows, *, ordered: bool = False, percentages: bool = False) -> bool:
    """Whether some of the found columns make up exactly the expected rows.

    >>> holds([["b", 7, 0.333333], ["a", 8, 1.0]], [[1, "A"], [0.33, "B"]])
    True
    >>> holds([["a", 1], ["b", 2]], [["a", 2], ["b", 1]])
    False

    With `percentages`, a column of fractions also stands for the same times 100.
    """
    if len(expected) == 1 and len(found) == len(expected[0]) > 1:  # Figures side by side, given one to a row.
        expected, ordered = [[cell] for cell in expected[0]], False
    if len(found) != len(expected) or not expected:
        return len(found) == len(expected)
    columns = [[_value(cell) for cell in column] for column in zip(*found, strict=True)]
    options = [
        [(at, paired) for at, column in enumerate(columns) for paired in _pairings(wanted, column, percentages)]
        for wanted in ([_value(cell) for cell in column] for column in zip(*expected, strict=True))
    ]
    gather = list if ordered else Counter
    return any(
        gather(zip(*(wanted for _, (wanted, _) in choice), strict=True))
        == gather(zip(*(given for _, (_, given) in choice), strict=True))
        for choice in islice(product(*options), _MAX_CHOICES)
        if len({at for at, _ in choice}) == len(choice)
    )


def _pairings(wanted: list[Value], given: list[Value], percentages: bool) -> Iterator[tuple[list[int], list[int]]]:
    """If two columns hold the same values, both with each value replaced by a number that its equals share."""
    for one, other in ((1, 1), (100, 1), (1, 100)) if percentages else ((1, 1),):
        sides = [
            sorted(
                ((each * factor if isinstance(each, float) else each, at) for at, each in enumerate(side)), key=_order
            )
            for side, factor in ((wanted, one), (given, other))
        ]
        numbered = [0] * len(wanted), [0] * len(given)
        number, before = 0, None
        for (want, row), (have, own_row) in zip(*sides, strict=True):
            if not _same(want, have):
                break
            # Values that either side rounds together cannot be told apart.
            number += before is None or not (_equal(want, before[0]) or _equal(have, before[1]))
            numbered[0][row] = numbered[1][own_row] = number
            before = want, have
        else:
            yield numbered


def _order(entry: tuple[Value, int]) -> tuple[int, float, str]:
    value = entry[0]
    return (1, value, "") if isinstance(value, float) else (2 * (value is not None), 0.0, value or "")


def _equal(one: Value, other: Value) -> bool:
    if isinstance(one, float) and isinstance(other, float):
        if one.is_integer() and other.is_integer():
            return one == other
        # A sum of floats is right to about 15 digits; a cent in a billion is the 12th.
        return math.isclose(one, other, rel_tol=1e-12, abs_tol=1e-9)
    return one == other


def _same(want: Value, have: Value) -> bool:
    if isinstance(want, float) and isinstance(have, float):
        return _equal(want, have) or _is_rounded(want, have) or _is_rounded(have, want)
    return want == have


def _is_rounded(short: float, full: float) -> bool:
    """To two decimal places or more, and not to nothing."""
    places = next((places for places in range(2, 10) if _equal(round(short, places), short)), None)
    return places is not None and short != 0 and abs(short - full) <= 0.500001 * 10**-places


def _value(cell: Any) -> Value:
    """A number, or text in one spelling. A year, quarter or month is the same as its first day.

    >>> _value("2024-Q2") == _value("2024-04") == _value("2024-04-01T00:00:00"), _value("2024-01-01"), _value("Yes")
    (True, 2024.0, 1.0)
    """
    if cell is None or isinstance(cell, int | float):
        # Past 2**53, a float would make two ids one.
        return None if cell is None else float(cell) if abs(cell) < 2**53 else str(int(cell))
    text = re.sub(r"(?<=^\d{4}-\d\d-\d\d)t", " ", " ".join(str(cell).casefold().split()))
    text = _MIDNIGHT.sub("", text)
    if quarter := _QUARTER.fullmatch(text):
        text = f"{quarter[1]}-{3 * int(quarter[2]) - 2:02}"
    if period := _PERIOD.fullmatch(text):
        text = period[1] if period[2] in (None, "01") else f"{period[1]}-{period[2]}"
    if re.fullmatch(r"[-+]?\d{1,15}|[-+]?\d*\.\d+", text):
        return float(text)
    return _TRUTH.get(text, text or None)
