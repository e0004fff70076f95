"""Draw an answer's Vega-Lite chart as bars of text, when it has one figure for each label."""

from typing import Any

from rich.cells import cell_len
from rich.text import Text

from tieout.cli.figures import is_numeric, write_column
from tieout.cli.tables import fit
from tieout.cli.terminal import console, one_line

MAX_BARS = 24
_MAX_LABEL = 28
_MAX_BAR = 40
_EIGHTHS = " ▏▎▍▌▋▊▉"


def bars(spec: dict[str, Any]) -> list[Text]:
    """A line for each bar, after a title; or nothing, for a chart that bars would misrepresent."""
    series = _series(spec)
    if not series:
        return []
    title, labels, values = series
    figures = write_column("", values)
    label_width, figure_width = min(_MAX_LABEL, max(map(cell_len, labels))), max(map(len, figures))
    room = min(_MAX_BAR, console().width - label_width - figure_width - 5)
    low, high = min(0, *values), max(0, *values)
    if room < 10 or low == high:
        return []
    scale = room / (high - low)
    return [Text(title, "bold")] + [
        Text.assemble(
            f"{fit(label, label_width)}  {figure:>{figure_width}}  ",
            (_bar(value * scale, round(-low * scale)), "red" if value < 0 else "cyan"),
        )
        for label, figure, value in zip(labels, figures, values, strict=True)
    ]


def _series(spec: dict[str, Any]) -> tuple[str, list[str], list[float]] | None:
    encoding = spec.get("encoding", {})
    channels = [encoding[name] for name in ("x", "y", "theta", "color") if name in encoding]
    amounts = [channel for channel in channels if channel.get("type") == "quantitative"]
    if len(channels) != 2 or len(amounts) != 1:
        return None
    (amount,), (label,) = amounts, [channel for channel in channels if channel not in amounts]
    points = [point for point in spec["data"]["values"] if point[amount["field"]] is not None]
    values = [point[amount["field"]] for point in points]
    if not 1 < len(points) <= MAX_BARS or not is_numeric(values):
        return None
    # A time axis holds each period's first day; the tooltip has the period's name.
    field = encoding.get("tooltip", [label])[0]["field"] if label["type"] == "temporal" else label["field"]
    title = ". ".join(filter(None, [amount.get("title"), spec.get("title")]))
    return one_line(title), [one_line(str(point[field])) for point in points], values


def _bar(length: float, zero: int) -> str:
    """
    >>> _bar(2.5, 0), _bar(-2, 3)
    ('██▌', ' ██')
    """
    if length < 0:
        return ("█" * min(zero, round(-length))).rjust(zero)
    whole, eighths = divmod(round(length * 8), 8)
    return (" " * zero + "█" * whole + _EIGHTHS[eighths]).rstrip()
