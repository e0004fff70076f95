"""An answer's Vega-Lite chart, as bars of text to stand beside its table."""

from collections.abc import Sequence
from typing import Any

from tieout.answer import Table
from tieout.cli.figures import is_numeric

_EIGHTHS = " ▏▎▍▌▋▊▉"


def charted_column(spec: dict[str, Any] | None, table: Table) -> int | None:
    """The position of the one column that the chart measures, if it has just one."""
    if not spec or len(table.rows) < 2:
        return None
    if "usermeta" in spec:
        return int(spec["usermeta"]["column"])
    channels = [spec.get("encoding", {}).get(name, {}) for name in ("x", "y", "theta")]
    fields = [channel["field"] for channel in channels if channel.get("type") == "quantitative"]
    if len(fields) != 1:
        return None
    plotted = tuple(point[fields[0]] for point in spec["data"]["values"])
    columns = enumerate(zip(*table.rows, strict=True))
    return next((at for at, values in columns if is_numeric(values) and values[: len(plotted)] == plotted), None)


def bars(values: Sequence[Any], room: int) -> list[str]:
    """Bars from a common zero, with negative values to its left.

    >>> bars([3, -1, 1.5, None], room=4)
    [' ███', '█', ' █▌', '']
    """
    numbers = [value or 0 for value in values]
    low, high = min(0, *numbers), max(0, *numbers)
    scale = room / ((high - low) or 1)
    return [_bar(number * scale, zero=round(-low * scale))[:room] for number in numbers]


def _bar(length: float, zero: int) -> str:
    if length < 0:
        return ("█" * round(-length)).rjust(zero)
    whole, eighths = divmod(round(length * 8), 8)
    return (" " * zero + "█" * whole + _EIGHTHS[eighths]).rstrip()
