"""Find the headings among a grid's first rows, under any titles and export details."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median_low

from tieout.warehouse.reading.cells import heading_words, is_placeholder, names_a_code, tidy
from tieout.warehouse.reading.dates import is_time, read_moment
from tieout.warehouse.reading.labels import is_total
from tieout.warehouse.reading.numbers import read_number

Row = list[str]

HEAD_ROWS = 200
"""The headings are looked for in this many rows."""
_BODY_ROWS = 25
_UNITS = re.compile(
    r"[(\[].*[)\]]|in \S+|[%$€£#°].{0,4}|[A-Z]{3}|[kmcµ]?[gmls]|pcs|units?|days|hours|years|count|kWh|[ymd/.-]{6,}"
)
_DETAIL = re.compile(r"(?i)(report|export(ed)?|generated|printed|prepared|run|as of)\b")
_YEAR = re.compile(r"(19|20)[0-9]{2}")
_PIVOT_CORNER = re.compile(r"(Sum|Count|Average|Max|Min) of \S")
_HEADING_WORDS = frozenset({"name", "region", "product", "item", "category", "customer", "country", "type", "account"})


@dataclass
class Layout:
    headings: list[str]
    """One for each column of the grid; blank where the file has none."""
    start: int
    """How many rows come before the data."""
    header: Row
    """The row of headings as written, to recognise it when it repeats."""
    typed: frozenset[int]
    """Columns that hold numbers or dates."""
    usual: frozenset[int]
    """Columns that most rows fill."""
    titles: list[str] = field(default_factory=list)
    """The cells above the headings."""
    footnotes: list[str] = field(default_factory=list)
    """The notes among and under the rows, once those have been read."""
    units: Row = field(default_factory=list)
    """The row of units under the headings, if there is one."""
    set_aside: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)

    def missing(self, cells: Row) -> list[int]:
        """The usual columns that this row leaves empty."""
        return [at for at in self.usual if not cells[at]]


def kind_of(cell: str) -> str:
    """One of "number", "date" and "word"; empty for no value."""
    if is_placeholder(cell):
        return ""
    if read_number(cell):
        return "number"
    return "date" if read_moment(cell) or is_time(cell) else "word"


def find_layout(head: Sequence[Row], header_row: int | None = None) -> Layout | None:
    """None when no row has anything in it.

    >>> find_layout([["Sales report", ""], [], ["region", "amount"], ["East", "12"]]).headings
    ['region', 'amount']
    """
    filled = [at for at, row in enumerate(head) if "".join(row).strip()][:60]
    if not filled or (header_row or 0) > len(head):
        return None
    grid = _Grid(head, filled)
    if header_row is not None:
        return grid.layout(header_row - 1, grid.row(header_row - 1)) if header_row else grid.layout(-1, [])
    if pivot := grid.pivot_headings():
        return grid.layout(pivot, grid.row(pivot))
    top = grid.top()
    if grid.is_data(top):
        layout = grid.layout(top - 1, [])
        layout.notes.append("Its first row looks like data, so its columns are numbered. `header_row` overrides that.")
        return layout
    below = top + 1
    if below in filled and grid.is_second_header(below):
        if grid.is_units(top, below):
            layout = grid.layout(top, grid.row(top))
            layout.start, layout.units = layout.start + 1, grid.row(below)
            layout.set_aside["row of units"] = 1
            return layout
        return grid.layout(below, _combined(grid.row(top), grid.row(below)))
    above = grid.row(top - 1) if top - 1 in filled else []
    grouped = sum(map(bool, above)) > 1 or (any(above) and not above[0])
    layout = grid.layout(top, _combined(above, grid.row(top)) if grouped else grid.row(top))
    if any(heading.isdecimal() for heading in layout.headings):
        layout.notes.append("Its first row was read as headings, though it has numbers. `header_row: 0` makes it data.")
    return layout


class _Grid:
    def __init__(self, head: Sequence[Row], filled: list[int]) -> None:
        self.head = head
        self.filled = filled
        self.width = max(len(head[at]) for at in filled)
        self._rows: dict[int, Row] = {}
        self._kinds: dict[int, dict[int, str]] = {}

    def row(self, at: int) -> Row:
        if at not in self._rows:
            self._rows[at] = [tidy(cell) for cell in self.head[at]] + [""] * (self.width - len(self.head[at]))
        return self._rows[at]

    def below(self, at: int) -> list[Row]:
        return [self.row(other) for other in self.filled if other > at][:_BODY_ROWS]

    def usual(self, at: int) -> frozenset[int]:
        rows = self.below(at)
        if totals := [row for row in rows if not all(row) and _opens_a_total(row)]:
            # In a report of small groups, totals and section headings outnumber the rows.
            rows = [row for row in rows if row not in totals and sum(map(bool, row)) > 1] or rows
        return frozenset(c for c in range(self.width) if 2 * sum(bool(row[c]) for row in rows) > len(rows))

    def kinds(self, at: int) -> dict[int, str]:
        """The columns that hold mostly numbers, or mostly dates, below this row."""
        if at not in self._kinds:
            rows = self.below(at)[:9]
            seen = {c: [kind for row in rows if (kind := kind_of(row[c]))] for c in range(self.width)}
            self._kinds[at] = {
                c: kind for c in seen for kind in ("number", "date") if 2 * seen[c].count(kind) > len(seen[c])
            }
        return self._kinds[at]

    def pivot_headings(self) -> int | None:
        """The row under a pivot table's corner, which says what its figures are."""
        for at, below in pairwise(self.filled[:8]):
            own, other = ([cell for cell in self.row(each) if cell] for each in (at, below))
            if below == at + 1 and len(own) == 2 < len(other) and _PIVOT_CORNER.match(own[0]):
                return below
        return None

    def top(self) -> int:
        """The first row that spans the table under it."""
        for at in self.filled[:40]:
            row, usual = self.row(at), self.usual(at)
            cells = [cell for cell in row if cell]
            # A data frame is saved with no heading over its index, and a statement with none over its lines.
            indexed = not row[0] and (self._heads_values(at) or (usual == {0, 1} and _YEAR.fullmatch(row[1])))
            several = len(cells) >= min(2, len(usual)) or indexed
            spans = several and 2 * sum(bool(row[c]) for c in usual) >= len(usual)
            if spans and not self._is_preamble(at, cells):
                return at
        return self.filled[0]

    def _is_preamble(self, at: int, cells: Row) -> bool:
        """A title or a line such as "Exported by, Sam", above a better row of headings."""
        if len(cells) > 4:
            return False
        marked = cells[0].endswith(":") or cells[0].startswith("#")
        detail = marked or (len(cells) == 2 and bool(_DETAIL.match(cells[0])))
        for other in (other for other in self.filled[:-1] if at < other <= at + 15):
            headings = [cell for cell in self.row(other) if cell]
            wider = len(headings) > len(cells)
            over_text = detail and wider and all(kind_of(cell) == "word" for cell in headings)
            if len(headings) < len(cells) or not (over_text or self._heads_values(other)):
                continue
            if headings == cells:
                return False
            if len(cells) == 1 or marked or (wider and other > at + 1):
                return True
            gap = other - 1 not in self.filled and not self._is_double_spaced()
            valued = any(kind_of(cell) != "word" for cell in cells)
            return (detail or gap or valued) and not self._has_rows(at, other)
        return False

    def _has_rows(self, at: int, until: int) -> bool:
        """Whether a table of its own lies between the two rows."""
        rows = [self.row(other) for other in self.filled if at < other < until]
        return len(rows) > 1 and any(all(kind_of(row[c]) == "number" for row in rows) for c in range(self.width))

    def _is_double_spaced(self) -> bool:
        return len(self.filled) > 3 and all(b - a > 1 for a, b in pairwise(self.filled))

    def _heads_values(self, at: int) -> bool:
        """Whether it is all words, with numbers or dates under some of them."""
        row = self.row(at)
        if any(kind_of(cell) in ("number", "date") for cell in row):
            return False
        return any(kind_of(row[c]) == "word" for c in self.kinds(at))

    def is_data(self, at: int) -> bool:
        row, kinds = self.row(at), self.kinds(at)
        alike = [row[c] for c, kind in kinds.items() if kind_of(row[c]) == kind]
        if not alike or any(kind_of(row[c]) not in ("", kind) for c, kind in kinds.items()):
            return False
        words = [cell for cell in row if kind_of(cell) == "word"]
        if not all(cell.isdecimal() for cell in alike):
            return True
        if any(other[c] == row[c] for other in self.below(at) for c in range(self.width) if row[c] in words):
            return True
        numbers = [int(cell) for cell in alike]
        counting = len(numbers) > 1 and words and all(a < b for a, b in pairwise(numbers))
        named = any(names_a_code(word) or word.casefold() in _HEADING_WORDS for word in words)
        periods = all(re.fullmatch(r"(19|20)[0-9]{2}(0[1-9]|1[0-2])?", cell) for cell in alike)
        lower = any(row[c].islower() and not any(r[c].islower() for r in self.below(at)) for c in range(self.width))
        return not (counting or named or periods or lower)

    def is_second_header(self, at: int) -> bool:
        row, kinds, above = self.row(at), self.kinds(at), self.row(at - 1)
        grouped = any(not above[c] and row[c] for c in kinds) or len({above[c] for c in kinds}) < len(kinds)
        if grouped and kinds and all(_YEAR.fullmatch(row[c]) for c in kinds):
            return True
        if row == above or not self._heads_values(at):
            return False
        words = sum(kind_of(row[c]) == "word" for c in kinds)
        spanning = not all(above) or len(set(above)) < len(above)
        return self.is_units(at - 1, at) or (words == len(kinds) and (spanning or words > 1))

    def is_units(self, top: int, below: int) -> bool:
        names, row, kinds = self.row(top), self.row(below), self.kinds(below)
        named = [name for name in names if name]
        if len(set(named)) < len(named) or any(cell and not name for name, cell in zip(names, row, strict=True)):
            return False
        over_values = [row[c] for c in kinds if kind_of(row[c]) == "word"]
        known = all(map(_UNITS.fullmatch, over_values))
        if any(kind_of(row[c]) for c in self.usual(below) - kinds.keys()):
            return known and len(over_values) > 1
        return known or (len(over_values) > 1 and len(kinds) < len(named)) or all(map(str.islower, over_values))

    def layout(self, last_header_row: int, headings: Row) -> Layout:
        # One row with a stray separator does not make a column.
        lengths = [len(self.head[at]) for at in self.filled if at > last_header_row]
        width = max(median_low(lengths or [0]), len(self.head[last_header_row]) if headings else 1)
        width = max([width, *(at + 1 for at, heading in enumerate(headings) if heading)])
        layout = Layout(
            headings[:width] or [""] * width,
            last_header_row + 1,
            self.row(last_header_row)[:width] if headings else [],
            frozenset(at for at in self.kinds(last_header_row) if at < width),
            self.usual(last_header_row),
            [cell for at in self.filled if at < last_header_row + (not headings) for cell in self.row(at) if cell],
        )
        if above := sum(at < last_header_row + (not headings) for at in self.filled):
            layout.set_aside["above the headings"] = above
        return layout


def _opens_a_total(row: Row) -> bool:
    first = next(filter(None, row), "")
    return is_total(first) or set(first) == {"*"}


def _combined(groups: Row, names: Row) -> Row:
    """One heading from two rows: the lower alone, unless it needs its group to mean something.

    >>> _combined(["Region", "Q1", "", "Q2", ""], ["", "Sales", "Cost", "Sales", "Cost"])
    ['Region', 'Q1 Sales', 'Q1 Cost', 'Q2 Sales', 'Q2 Cost']
    """
    counts = Counter(names)
    headings, group = [], ""
    for own, name in zip(groups, names, strict=True):
        group = own or group
        bare = counts[name] > 1 or not any(word.isalpha() for word in heading_words(name))
        headings.append(own if not name else f"{group} {name}".strip() if bare and group != name else name)
    return headings


def column_names(headings: Sequence[str]) -> list[str]:
    """Headings made usable: one line each, none blank, and none the same in any letter case.

    >>> column_names(["Name", "", "name", "name_2", "Net\\nsales"])
    ['Name', 'column_2', 'name_3', 'name_2', 'Net sales']
    """
    written = [" ".join(re.sub(r"[\x00-\x1f]", " ", tidy(heading)).split()) for heading in headings]
    reserved = {name.casefold() for name in written}
    names: list[str] = []
    taken: set[str] = set()
    for at, heading in enumerate(written):
        name = base = heading or f"column_{at + 1}"
        count = 1
        while name.casefold() in taken or (name != heading and name.casefold() in reserved):
            count += 1
            name = f"{base}_{count}"
        taken.add(name.casefold())
        names.append(name)
    return names
