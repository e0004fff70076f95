"""Turn exact values into the cells of an Answer, which are strictly valid JSON."""

import json
import math
import re
from collections.abc import Iterable
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any

from tieout.answer import MAX_ROWS, Cell, Table
from tieout.warehouse.rows import Rows

MENTION_CHARS = 120
_AS_THEY_ARE = frozenset({str, int, bool, type(None)})
_FLOAT_DIGITS = 15
_SHORT_FRACTIONS = re.compile(r"(?:(?:-?\d{1,11}\.\d{1,4}|None)(?: |$))*+")


def to_table(rows: Rows) -> Table:
    cells = list(map(list, zip(*map(_column, zip(*rows.rows[:MAX_ROWS], strict=True)), strict=True)))
    truncated = rows.truncated or len(rows.rows) > MAX_ROWS
    return Table.model_construct(
        columns=list(rows.columns),
        rows=cells,
        truncated=truncated,
        sql=rows.sql,
        warnings=list(rows.warnings),
        notes=list(rows.notes),
    )


def to_cell(value: Any) -> Cell:
    """
    >>> [to_cell(each) for each in (Decimal("0.10") + Decimal("0.20"), Decimal(7), math.nan, date(2024, 3, 1))]
    [0.3, 7, None, '2024-03-01']

    A decimal with more digits than a JSON number keeps is given as text, so that none is lost.

    >>> to_cell(Decimal("12345678901234567.89"))
    '12345678901234567.89'
    """
    if value is None or isinstance(value, (str, int)):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Decimal):
        return _decimal_cell(value)
    if isinstance(value, (date, time)):
        return value.isoformat()
    if isinstance(value, timedelta):
        return "-" * (value.days < 0) + str(abs(value)).removesuffix(", 0:00:00")
    if isinstance(value, bytes | bytearray):
        return value.hex()
    if isinstance(value, list | tuple | dict):
        return json.dumps(_nested(value), ensure_ascii=False)
    return str(value)


def mention(text: str) -> str:
    """A text value as it appears inside a sentence: on one line, and cut short when long."""
    if len(text) <= MENTION_CHARS and text.isprintable():
        return text
    line = " ".join("".join(each if each.isprintable() else " " for each in text[: 2 * MENTION_CHARS]).split())
    return line if len(text) <= MENTION_CHARS else f"{line[:MENTION_CHARS]}…"


def _column(values: tuple[Any, ...]) -> Iterable[Cell]:
    """The usual columns are converted whole, which is five times quicker than a value at a time."""
    types = set(map(type, values))
    if types <= _AS_THEY_ARE:
        return values
    if types <= {date, type(None)}:
        return [each and each.isoformat() for each in values]
    if types <= {Decimal, type(None)} and _SHORT_FRACTIONS.fullmatch(" ".join(texts := list(map(str, values)))):
        return [None if text == "None" else float(text) for text in texts]
    return map(to_cell, values)


def _decimal_cell(value: Decimal) -> Cell:
    if not value.is_finite():
        return None
    text = format(value, "f")
    if "." not in text:
        return int(text)
    nearest = float(text)
    return nearest if len(text) <= _FLOAT_DIGITS or Decimal(repr(nearest)) == value else text


def _nested(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _nested(each) for key, each in value.items()}
    return [_nested(each) for each in value] if isinstance(value, list | tuple) else to_cell(value)
