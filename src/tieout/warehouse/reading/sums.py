"""Recognise a total by adding up the rows above it."""

import re
from typing import NamedTuple

from tieout.warehouse.reading.cells import tidy
from tieout.warehouse.reading.layout import Row
from tieout.warehouse.reading.numbers import read_number

MAX_WAITING_ROWS = 200_000
"""Rows are added up only when a total turns up. After this many without one, they no longer are."""
_SECTIONS = 20

Sums = dict[tuple[int, str], float]
"""By column and decimal mark, since the mark is not known yet."""


class Match(NamedTuple):
    share: float
    """Of the row's amounts, those that are the sum of these rows."""
    rows: int
    from_top: bool


class RunningSums:
    def __init__(self) -> None:
        self.waiting: list[Row] = []
        """Append each row of data, up to MAX_WAITING_ROWS."""
        self._sums = Sums()
        self._added = 0
        self._breaks: set[int] = set()
        self._sections: list[tuple[int, Sums]] = []

    @property
    def rows(self) -> int:
        return self._added + len(self.waiting)

    @property
    def gave_up(self) -> bool:
        return len(self.waiting) >= MAX_WAITING_ROWS

    def start_section(self) -> None:
        """A subtotal further down may count from here."""
        self._breaks.add(self.rows)

    def matches(self, cells: Row) -> list[Match]:
        """How well the row sums the table so far, and each of its latest sections."""
        totals = _amounts(cells)
        columns = {at for (at, _), amount in totals.items() if amount}
        if self.gave_up or not columns:
            return []
        self._catch_up()
        found = []
        for start, before in [(0, Sums()), *self._sections]:
            agreeing = {
                key[0]
                for key, total in totals.items()
                # Allow for rounding in the rows.
                if total and abs(self._sums.get(key, 0) - before.get(key, 0) - total) <= min(abs(total) / 1_000, 1)
            }
            found.append(Match(len(agreeing) / len(columns), self._added - start, start == 0))
        return [match for match in found if match.share]

    def _catch_up(self) -> None:
        for row in self.waiting:
            if self._added in self._breaks:
                self._sections = [*self._sections[-_SECTIONS:], (self._added, self._sums.copy())]
            for key, amount in _amounts(row).items():
                self._sums[key] = self._sums.get(key, 0) + amount
            self._added += 1
        self.waiting.clear()


def _amounts(row: Row) -> Sums:
    """Percentages are left out, because a total row recomputes them."""
    amounts = {}
    for at, cell in enumerate(row):
        if (number := read_number(tidy(cell))) and number.unit != "%":
            sign = -1 if re.search(r"[(−]|(?<![eE])-", cell) else 1
            for mark in ("point", "comma"):
                whole, fraction = number.under(mark)
                amounts[at, mark] = sign * float(f"0{re.sub('[^0-9]', '', whole)}.{fraction}e{number.exponent or 0}")
    return amounts
