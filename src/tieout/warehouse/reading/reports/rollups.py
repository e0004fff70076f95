"""Rows that add up others under a label such as "All", wherever in the table they stand."""

from tieout.warehouse.reading import labels
from tieout.warehouse.reading.reports.lines import Line, Report
from tieout.warehouse.reading.sums import added, share_agreeing

_MOST = 0.8
"""Of its groups, the share that must add up. Published tables round and suppress a few."""


def take_rollups(report: Report) -> None:
    rows = report.rows
    if report.options.total_rows == "keep" or not report.figures:
        return
    columns = [at for at in range(len(report.layout.headings)) if at not in report.figures]
    found = [
        line
        for at in columns
        for label in {line.cells[at] for line in rows}
        if len(columns) > 1 and labels.ROLLUP.fullmatch(label.strip())
        for line in _rollups(rows, at, label)
    ]
    overall = [line for line in rows if found and len(line.words) > 1 and all(map(labels.ROLLUP.fullmatch, line.words))]
    for line in (*found, *overall):
        report.set_aside(line, "total")


def _rollups(rows: list[Line], at: int, label: str) -> list[Line]:
    """The rows with this label, if each is the sum of those that have the same labels in the other columns."""
    own = [line for line in rows if line.cells[at] == label]
    groups: dict[tuple[tuple[int, str], ...], list[Line]] = {_others(line, at): [] for line in own}
    for line in rows:
        if line.cells[at] != label:
            groups.get(_others(line, at), []).append(line)
    tried = [(line, members) for line in own if (members := groups[_others(line, at)]) and any(line.amounts.values())]
    agreeing = [
        members for line, members in tried if share_agreeing(line.amounts, added(m.amounts for m in members)) >= 0.5
    ]
    proven = sum(len(members) > 1 for members in agreeing) > 1 and len(agreeing) >= _MOST * len(tried)
    return [line for line in own if groups[_others(line, at)]] if proven else []


def _others(line: Line, at: int) -> tuple[tuple[int, str], ...]:
    return tuple(pair for pair in line.labels.items() if pair[0] != at)
