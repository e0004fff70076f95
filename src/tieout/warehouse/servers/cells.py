"""A driver's values as the Python types that DuckDB gives."""

from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from tieout.warehouse.translation.values import Type


def _timestamp(cell: Any) -> datetime | None:
    if isinstance(cell, datetime):
        return cell.astimezone(UTC).replace(tzinfo=None) if cell.tzinfo else cell
    try:
        return datetime.fromisoformat(str(cell))
    except ValueError:  # MySQL's 0000-00-00.
        return None


def _time(cell: Any) -> Any:
    if isinstance(cell, timedelta):  # MySQL's TIME is also a length of time, which stays one.
        return (datetime.min + cell).time() if cell.days == 0 else cell
    return time.fromisoformat(cell) if isinstance(cell, str) else cell


_READERS: dict[Type, tuple[type | None, Callable[[Any], Any]]] = {
    "integer": (int, int),
    "decimal": (Decimal, lambda cell: Decimal(str(cell))),
    "double": (float, float),
    "boolean": (bool, bool),
    "date": (date, lambda cell: (moment := _timestamp(cell)) and moment.date()),
    "timestamp": (None, _timestamp),
    "time": (time, _time),
}
_TEXT = (str, lambda cell: cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell))


def as_columns(rows: Sequence[Sequence[Any]], types: Sequence[Type]) -> list[Sequence[Any]]:
    """One sequence for each of the types."""
    columns: list[Sequence[Any]] = []
    for type_, cells in zip(types, zip(*rows, strict=True) if rows else [()] * len(types), strict=True):
        wanted, read = _READERS.get(type_, _TEXT)
        as_wanted = set(map(type, cells)) <= {wanted, type(None)}
        columns.append(cells if as_wanted else [None if cell is None else read(cell) for cell in cells])
    return columns
