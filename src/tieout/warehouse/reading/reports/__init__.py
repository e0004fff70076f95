"""Turn what was laid out for people to read, in sections and with totals, into plain rows."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import chain, islice

from tieout.warehouse.reading.body import Body
from tieout.warehouse.reading.layout import Layout, Row
from tieout.warehouse.reading.reports.accounts import take_balances, take_run_overs
from tieout.warehouse.reading.reports.filling import fill_down
from tieout.warehouse.reading.reports.leading import (
    could_lead,
    is_pivot,
    take_last_average,
    take_last_total,
    take_leading_subtotals,
    take_top_total,
    unproven_total,
)
from tieout.warehouse.reading.reports.lines import Line, Report, figure_columns
from tieout.warehouse.reading.reports.rollups import take_rollups
from tieout.warehouse.reading.reports.sections import section_columns, take_headings
from tieout.warehouse.reading.reports.statements import COMPUTED, results_of, take_computed_lines

STEPS = (
    take_rollups,
    take_top_total,
    take_headings,
    take_run_overs,
    take_balances,
    take_leading_subtotals,
    take_computed_lines,
    take_last_average,
    take_last_total,
    fill_down,
)
TRIAL_ROWS = 1_000
"""A longer table is held in memory only if this many of its rows are laid out as a report."""


@dataclass
class Flat:
    headings: list[str]
    rows: Iterable[Row]
    doubt: str | None = None
    """Known once the rows have been read."""
    column_doubts: dict[int, str] = field(default_factory=dict)
    results: dict[str, str] = field(default_factory=dict)
    """The cells of a statement's computed lines, by name."""


def flatten(body: Body) -> Flat:
    rows = iter(body)
    head = list(islice(rows, TRIAL_ROWS))
    if len(head) == TRIAL_ROWS and not is_report(head, body):
        flat = Flat(body.layout.headings, ())

        def streamed() -> Iterable[Row]:
            yield from chain(head, rows)
            if body.unproven:
                flat.doubt = unproven_total("last", "above", _report([], body, body.layout))

        flat.rows = streamed()
        return flat
    report = _report([*head, *rows], body, body.layout)
    for step in STEPS:
        step(report)
    sections = section_columns(report) if report.spans else []
    headings = _joined_labels(report) if report.spans else body.layout.headings
    return Flat(
        [*sections, *headings],
        [(line.sections + [""] * len(sections))[: len(sections)] + line.cells for line in report.rows],
        report.doubt,
        {at + len(sections): doubt for at, doubt in report.column_doubts.items()},
        results_of(report),
    )


def is_report(head: list[Row], body: Body) -> bool:
    """Whether a table that starts with these rows is more than a list of them."""
    layout = replace(body.layout, set_aside=Counter(), notes=[])
    report = _report([list(row) for row in head[:TRIAL_ROWS]], body, layout)
    report.unproven = None
    if could_lead(report) or is_pivot(report):
        return True
    for step in STEPS:
        step(report)
    return report.changed or bool(report.spans or report.doubt or report.column_doubts)


def _report(rows: list[Row], body: Body, layout: Layout) -> Report:
    figures, lines = figure_columns(layout, rows), []
    for at in range(len(rows) + 1):
        lines += [Line(cells, figures, reason) for reason, cells in body.asides.get(at, ())]
        lines += [Line(row, figures) for row in rows[at : at + 1]]
    report = Report(lines, layout, figures, body.place, body.options)
    report.unproven = next((line for line in reversed(lines) if line.cells is body.unproven), None)
    return report


def _joined_labels(report: Report) -> list[str]:
    """Labels that are indented by columns with no headings become one column."""
    headings = list(report.layout.headings)
    lines = [line for line in report.lines if line.aside in ("", COMPUTED)]
    unnamed = [at for at, heading in enumerate(headings) if not heading and at not in report.figures]
    found = [[line.cells[at] for at in unnamed if line.cells[at].strip()] for line in lines]
    if all(len(texts) == 1 for texts in found):
        headings[unnamed[0]] = "Name"
        for line, [text] in zip(lines, found, strict=True):
            for at in unnamed:
                line.cells[at] = text if at == unnamed[0] else ""
    return headings
