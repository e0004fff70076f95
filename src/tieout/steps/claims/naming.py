"""Find the rows that a sentence names, and which of them each figure is said of."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tieout.answer import Cell, Table
from tieout.semantic.kinds import MONTHS
from tieout.steps.describing import described

_CLAUSE_END = re.compile(r"[,;](?!\d)|[()]| (?:and|but|while|whereas|to|from|than|versus|vs|against|e|para)(?= )")
_OTHER_ROWS = re.compile(r"\b(others?|rest|runner|next|second|remaining|rang\w+|previous|prior|earlier|before)\b", re.I)
_MONTH_START = re.compile(r"(\d{4})-(\d\d)(-01(T00:00:00)?)?")


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    table: int
    row: int
    column: int


def mentions(sentence: str, tables: Sequence[Table]) -> list[Mention]:
    """Where one name is part of another, only the longer counts."""
    found = [
        Mention(*match.span(), t, r, c)
        for t, table in enumerate(tables)
        for c in described(table).shape.labels
        for r, row in enumerate(table.rows)
        for name in _names(row[c], table.columns[c].lower())
        if name in sentence
        for match in re.finditer(rf"(?<![\w,.$]){re.escape(name)}(?![\w%]|[,.]\d)", sentence)
    ]
    return [
        each
        for each in found
        if not any(
            (other.table, other.column) == (each.table, each.column) and _is_inside(each, other) for other in found
        )
    ]


def said_of(at: int, sentence: str, named: list[Mention], amounts: list[int]) -> dict[int, set[int]]:
    """For each table that the figure's clause names rows of, those rows. `amounts` are where the figures are.

    A clause with no figure of its own lends its names to the next one.
    """
    ends = [
        cut.start() for cut in _CLAUSE_END.finditer(sentence) if not any(e.start < cut.start() < e.end for e in named)
    ]
    end = min((each for each in ends if each > at), default=len(sentence))
    own = max((each for each in ends if each <= at), default=0)
    earlier = max((each for each in amounts if each < own), default=-1)
    start = min((each for each in ends if each > earlier), default=0) if earlier >= 0 else 0
    if _OTHER_ROWS.search(sentence[start:end]):
        return {}
    by_column: dict[tuple[int, int], set[int]] = defaultdict(set)
    for each in (each for each in named if start <= each.start < end):
        by_column[each.table, each.column].add(each.row)
    rows: dict[int, set[int]] = {}
    for (table, _), some in by_column.items():
        rows[table] = rows.get(table, some) & some or rows[table] | some
    return rows


def _is_inside(inner: Mention, outer: Mention) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end and outer.end - outer.start > inner.end - inner.start


def _names(cell: Cell, heading: str) -> Iterator[str]:
    if isinstance(cell, str) and (month := _MONTH_START.fullmatch(cell)) and 0 < int(month[2]) <= 12:
        name = MONTHS[int(month[2]) - 1]
        yield from (f"Q{(int(month[2]) + 2) // 3} {month[1]}",) if "quarter" in heading else ()
        yield from (month[1],) if "year" in heading and month[2] == "01" else ()
        yield from (f"{name} {month[1]}", f"{name[:3]} {month[1]}", name)
    elif isinstance(cell, str) and (quarter := re.fullmatch(r"(\w+)-(Q\d)", cell)):
        yield from (f"{quarter[2]} {quarter[1]}", quarter[2])
    elif isinstance(cell, str) and len(cell) > 1:
        yield cell
    elif type(cell) is int and "month" in heading and 0 < cell <= 12:
        yield MONTHS[cell - 1]
    elif type(cell) is int and (cell > 99 or "quarter" in heading):
        yield f"Q{cell}" if cell < 5 else str(cell)
