"""Set a result as a table.

Rich's own table cuts figures to fit a narrow terminal and is slow on a thousand rows, so columns are laid out here.
"""

from dataclasses import dataclass

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from tieout.answer import Cell, Table
from tieout.cli.chart import bars
from tieout.cli.figures import is_numeric, write_column
from tieout.cli.terminal import console, one_line, say

_GAP = "  "
_NARROWEST_TEXT = 28
_SHORTEST_BAR, _LONGEST_BAR = 10, 40


@dataclass
class _Column:
    heading: str
    cells: list[str]
    numeric: bool
    width: int

    def set(self, text: str) -> str:
        return " " * (self.width - cell_len(text)) + text if self.numeric else fit(text, self.width)


def fit(text: str, width: int) -> str:
    """
    >>> fit("abcdef", 4), fit("ab", 4)
    ('abc…', 'ab  ')
    """
    return set_cell_size(text, width) if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"


def show_table(table: Table, max_rows: int | None = None, charted: int | None = None) -> None:
    """The column at position `charted` is also drawn as bars, if there is room."""
    out = console()
    rows = table.rows[:max_rows]
    columns = [_column(name, [row[at] for row in rows]) for at, name in enumerate(table.columns)]
    _narrow_text(columns, out.width)
    room = min(_LONGEST_BAR, out.width - _width(columns) - len(_GAP))
    heading, drawn = "", [""] * len(rows)
    if charted is not None and room >= _SHORTEST_BAR:
        drawn = bars([row[charted] for row in rows], room)
        if charted < len(columns) - 1:
            heading = fit(columns[charted].heading, room)
    for number, pane in enumerate(_panes(columns, out.width)):
        if number:
            out.line()
        out.out(_GAP.join([*(column.set(column.heading) for column in pane), heading]).rstrip(), style="bold")
        out.out(_GAP.join("─" * column.width for column in pane), style="dim")
        for row, bar in enumerate(drawn):
            line = _GAP.join(column.set(column.cells[row]) for column in pane)
            if bar:
                out.print(Text.assemble(line, _GAP, (bar, "cyan")), soft_wrap=True)
            else:
                out.out(line.rstrip())
    if note := _row_count(table, len(rows)):
        say(note, "dim")


def _column(name: str, values: list[Cell]) -> _Column:
    heading, cells = one_line(name), write_column(name, values)
    return _Column(heading, cells, is_numeric(values), max(1, *map(cell_len, [heading, *cells])))


def _width(columns: list[_Column]) -> int:
    return sum(column.width for column in columns) + len(_GAP) * (len(columns) - 1)


def _narrow_text(columns: list[_Column], room: int) -> None:
    """Take from the widest text until the table fits. Figures are never cut."""
    texts = [column for column in columns if not column.numeric]
    for column in texts:
        column.width = min(column.width, room)
    while texts and _width(columns) > room:
        widest = max(texts, key=lambda column: column.width)
        if widest.width <= _NARROWEST_TEXT:
            return
        widest.width -= 1


def _panes(columns: list[_Column], room: int) -> list[list[_Column]]:
    """A table that is too wide continues below, each part starting with its first column."""
    panes = [columns[:1]]
    for column in columns[1:]:
        if _width([*panes[-1], column]) > room and len(panes[-1]) > 1:
            panes.append(columns[:1])
        panes[-1].append(column)
    return panes


def _row_count(table: Table, shown: int) -> str:
    held = len(table.rows)
    if shown < held:
        return f"First {shown:,} of {'more than ' * table.truncated}{held:,} rows. --json or a pipe gives {held:,}."
    if table.truncated:
        return f"First {held:,} rows; the result has more."
    return "No rows." if not held else f"{held:,} rows." if held > 10 else ""
