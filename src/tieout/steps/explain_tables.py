"""The tables of an explanation."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from tieout.analysis.attribution import Cell, Move, Part, Split
from tieout.analysis.spans import Span
from tieout.answer import Table
from tieout.steps.cells import to_cell, to_table
from tieout.warehouse.rows import Rows

MEMBERS_SHOWN = 8
_DIGITS = 13


@dataclass(frozen=True)
class Line:
    """One member, or all those that are not shown."""

    name: str
    part: Part


def lines_of(split: Split, whole: Move) -> tuple[Line, ...]:
    count = MEMBERS_SHOWN + (len(split.parts) == MEMBERS_SHOWN + 1)
    shown, rest = split.parts[:count], split.parts[count:]
    lines = [Line(member_name(part.member, [each.member for each in shown]), part) for part in shown]
    if rest and split.adds_up:
        lines.append(Line(f"{len(rest):,} others", merged(rest, whole)))
    return tuple(lines)


def merged(parts: tuple[Part, ...], whole: Move) -> Part:
    def cell(cells: list[Cell]) -> Cell:
        amount, rows = math.fsum(each.amount for each in cells), sum(each.rows for each in cells)
        if whole.before.weight is None:
            return Cell(amount, rows)
        weight = math.fsum(each.weight or 0.0 for each in cells)
        return Cell(amount / weight if weight else None, rows, weight)

    move = Move(cell([part.move.before for part in parts]), cell([part.move.after for part in parts]))
    effect, size, mix = (math.fsum(getattr(part, name) for part in parts) for name in ("effect", "size", "mix"))
    return Part((), move, effect, size, mix)


def parts_table(split: Split, rows: Rows, whole: Move, before: Span, after: Span) -> Table:
    """`rows` are what the parts were worked out from, and give the table its SQL."""
    is_ratio = split.adds_up and whole.before.weight is not None
    has_shares = split.adds_up and not whole.is_flat
    columns = [split.dimension.words, before.words, after.words]
    columns += ["rate effect", "mix effect", "contribution"] if is_ratio else ["change"]
    body = []
    for line in lines_of(split, whole):
        part = line.part
        effects = [part.effect - part.mix, part.mix, part.effect] if is_ratio else [part.effect]
        figures = (tidy(each, whole) for each in (part.move.before.value, part.move.after.value, *effects))
        body.append((line.name, *figures, *([round(part.effect / whole.change, 4) + 0.0] if has_shares else [])))
    columns += ["share of change"] if has_shares else []
    return to_table(
        replace(rows, columns=tuple(columns), rows=body, truncated=len(body) < len(split.parts) and not split.adds_up)
    )


def totals_table(whole: Move, rows: Rows, before: Span, after: Span) -> Table:
    body = [(span.words, tidy(cell.value, whole)) for span, cell in ((before, whole.before), (after, whole.after))]
    return to_table(replace(rows, columns=rows.columns[:2], rows=body))


def tidy(value: float | None, whole: Move) -> float | None:
    """Without the digits that subtracting floats leaves behind."""
    if value is None:
        return None
    size = max(abs(whole.before.value or 0.0), abs(whole.after.value or 0.0), abs(value)) or 1.0
    rounded = round(value, _DIGITS - math.ceil(math.log10(size)))
    return int(rounded) if rounded.is_integer() else rounded


def member_name(member: tuple[Any, ...], among: Iterable[tuple[Any, ...]] = ()) -> str:
    """With its key, if another member has the same name."""
    if not any(other[0] == member[0] and other != member for other in among):
        member = member[:1]
    first, *key = ("yes" if each is True else "no" if each is False else to_cell(each) for each in member)
    name = "(blank)" if first is None or not str(first).strip() else str(first)
    return f"{name} ({', '.join(map(str, key))})" if key else name
