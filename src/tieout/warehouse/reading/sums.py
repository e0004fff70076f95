"""Recognise a total by adding up the rows above it."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from tieout.warehouse.reading.cells import tidy
from tieout.warehouse.reading.layout import Row
from tieout.warehouse.reading.numbers import read_number

MAX_WAITING_ROWS = 200_000
"""Rows are added up only when a total turns up. After this many without one, they no longer are."""
_SECTIONS = 20
_LABEL_COLUMNS = 4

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
        self._labels: Counter[tuple[int, str]] = Counter()

    @property
    def rows(self) -> int:
        return self._added + len(self.waiting)

    @property
    def gave_up(self) -> bool:
        return len(self.waiting) >= MAX_WAITING_ROWS

    def start_section(self) -> None:
        """A subtotal further down may count from here."""
        self._breaks.add(self.rows)

    def take_back(self, rows: list[Row]) -> None:
        """Leave out these rows, which were the last to be appended."""
        for row in reversed([] if self.gave_up else rows):
            if self.waiting:
                self.waiting.pop()
            else:
                self._sums, self._added = added([self._sums, negated(amounts_of(row))]), self._added - 1

    def matches(self, cells: Row) -> list[Match]:
        """How well the row sums the table so far, and each of its latest sections."""
        totals = amounts_of(cells)
        if self.gave_up or not any(totals.values()):
            return []
        self._catch_up()
        found = []
        for start, before in [(0, Sums()), *self._sections]:
            sums = {key: self._sums.get(key, 0) - before.get(key, 0) for key in totals}
            found.append(Match(share_agreeing(totals, sums), self._added - start, start == 0))
        return [match for match in found if match.share]

    def labelled(self, at: int, text: str) -> int:
        """How many rows above have this text in this column, which must be one of the first."""
        if not self.gave_up:
            self._catch_up()
        return self._labels[at, text.casefold()]

    def _catch_up(self) -> None:
        for row in self.waiting:
            if self._added in self._breaks:
                self._sections = [*self._sections[-_SECTIONS:], (self._added, self._sums.copy())]
            self._labels.update((at, tidy(cell).casefold()) for at, cell in enumerate(row[:_LABEL_COLUMNS]))
            for key, amount in amounts_of(row).items():
                self._sums[key] = self._sums.get(key, 0) + amount
            self._added += 1
        self.waiting.clear()


def share_agreeing(totals: Sums, sums: Sums) -> float:
    """Of a row's amounts other than zero, the share that are these sums, allowing for rounding in the rows."""
    columns = {at for (at, _), total in totals.items() if total}
    agreeing = {
        key[0] for key, total in totals.items() if total and abs(sums.get(key, 0) - total) <= min(abs(total) / 1_000, 1)
    }
    return len(agreeing) / len(columns) if columns else 0


def added(rows: Iterable[Sums]) -> Sums:
    sums = Sums()
    for row in rows:
        for key, amount in row.items():
            sums[key] = sums.get(key, 0) + amount
    return sums


def negated(amounts: Sums) -> Sums:
    return {key: -amount for key, amount in amounts.items()}


def is_telling(amounts: Sums) -> bool:
    """Whether they would hardly be the sums of other rows by chance."""
    sizes = {abs(amount) for (_, mark), amount in amounts.items() if amount and mark == "point"}
    return max(sizes, default=0) >= (10 if len(sizes) > 1 else 1_000)


def amounts_of(row: Row) -> Sums:
    """Percentages are left out, because a total row recomputes them."""
    amounts = {}
    for at, cell in enumerate(row):
        if cell and (number := read_number(tidy(cell))) and number.unit != "%":
            sign = -1 if re.search(r"[(−]|(?<![eE])-", cell) else 1
            for mark in ("point", "comma"):
                whole, fraction = number.under(mark)
                amounts[at, mark] = sign * float(f"0{re.sub('[^0-9]', '', whole)}.{fraction}e{number.exponent or 0}")
    return amounts
