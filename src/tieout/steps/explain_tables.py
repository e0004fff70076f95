"""The tables of an explanation."""

import math
from dataclasses import dataclass, replace

from tieout.analysis.attribution import Move, Part, Split, merged
from tieout.analysis.spans import Span
from tieout.answer import Table
from tieout.steps.cells import to_table
from tieout.warehouse.rows import Rows

MEMBERS_SHOWN = 8
_DIGITS = 13


@dataclass(frozen=True)
class Line:
    """One member, or all those that are not shown."""

    name: str
    part: Part


def lines_of(split: Split) -> tuple[Line, ...]:
    count = MEMBERS_SHOWN + (len(split.parts) == MEMBERS_SHOWN + 1)
    shown, rest = split.parts[:count], split.parts[count:]
    members = [each.member for each in shown]
    lines = [Line(split.dimension.name_of(part.member, members), part) for part in shown]
    if rest and split.adds_up:
        effect, size, mix = (math.fsum(getattr(part, name) for part in rest) for name in ("effect", "size", "mix"))
        lines.append(Line(f"{len(rest):,} others", Part((), merged([each.move for each in rest]), effect, size, mix)))
    return tuple(lines)


def parts_table(split: Split, rows: Rows, whole: Move, before: Span, after: Span) -> Table:
    """`rows` are what the parts were worked out from, and give the table its SQL."""
    is_ratio = split.adds_up and whole.before.weight is not None
    has_shares = split.adds_up and not whole.is_flat
    columns = [split.dimension.words, before.words, after.words]
    columns += ["rate effect", "mix effect", "contribution"] if is_ratio else ["change"]
    body = []
    for line in lines_of(split):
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
