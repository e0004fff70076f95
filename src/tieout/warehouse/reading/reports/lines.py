"""A table with everything that stood among its rows, while the shape of a report is taken out of it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from tieout.warehouse.options import Place, TableOptions
from tieout.warehouse.reading.cells import names_a_code, tidy
from tieout.warehouse.reading.layout import Layout, Row, kind_of
from tieout.warehouse.reading.sums import Sums, amounts_of


@dataclass(eq=False)
class Line:
    cells: Row
    figures: frozenset[int]
    """The table's columns of amounts."""
    aside: str = ""
    """Why it is not a row of the table."""
    sections: list[str] = field(default_factory=list)
    """Those that it is in, outermost first."""

    @cached_property
    def amounts(self) -> Sums:
        return amounts_of([cell if at in self.figures else "" for at, cell in enumerate(self.cells)])

    @cached_property
    def labels(self) -> dict[int, str]:
        """What it has besides amounts, by column."""
        return {at: text for at, cell in enumerate(self.cells) if at not in self.figures and (text := tidy(cell))}

    @cached_property
    def words(self) -> list[str]:
        """Its labels, without dates and numbers."""
        return [text for text in self.labels.values() if kind_of(text) == "word"]

    @property
    def label(self) -> str:
        return self.words[0] if self.words else ""

    @property
    def lone(self) -> tuple[int, str] | None:
        """Its only cell, with the column."""
        if len(self.cells) - self.cells.count("") > 1 and sum(bool(cell.strip()) for cell in self.cells) > 1:
            return None
        return next(((at, text) for at, cell in enumerate(self.cells) if (text := tidy(cell))), None)


class Span(NamedTuple):
    """A section, as a range of lines."""

    start: int
    end: int
    name: str


@dataclass
class Report:
    lines: list[Line]
    layout: Layout
    figures: frozenset[int]
    place: Place
    options: TableOptions
    unproven: Line | None = None
    """The last row, while it is called a total and is not known to be one."""
    spans: list[Span] = field(default_factory=list)
    doubt: str | None = None
    column_doubts: dict[int, str] = field(default_factory=dict)
    changed: bool = False

    @property
    def rows(self) -> list[Line]:
        return [line for line in self.lines if not line.aside]

    def set_aside(self, line: Line, reason: str) -> None:
        if line.aside:
            self.layout.set_aside[line.aside] -= 1
        self.layout.set_aside[reason] += 1
        self.changed |= line.aside != reason
        line.aside = reason

    def has_value(self, lines: Iterable[Line], name: str) -> bool:
        """Whether one of these rows already says that it belongs to this."""
        return any(name.casefold() == text.casefold() for line in lines for text in line.labels.values())


def figure_columns(layout: Layout, rows: list[Row]) -> frozenset[int]:
    """Columns of numbers that could be added up: not codes, nor years or numbers that come before every label."""
    kinds = [[kind for row in rows[:30] if (kind := kind_of(tidy(row[at])))] for at in range(len(layout.headings))]
    numbers = {at for at, seen in enumerate(kinds) if 2 * seen.count("number") > len(seen)}
    first_label = next((at for at, seen in enumerate(kinds) if seen and at not in numbers), 0)
    return frozenset(at for at in numbers if at >= first_label and not names_a_code(layout.headings[at]))
