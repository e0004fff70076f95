"""A label written only on the first row of its group, as in a pivot table or a journal."""

from dataclasses import replace
from itertools import groupby, pairwise

from tieout.warehouse.reading import labels
from tieout.warehouse.reading.cells import tidy
from tieout.warehouse.reading.layout import column_names
from tieout.warehouse.reading.reports.lines import Line, Report
from tieout.warehouse.reading.sums import added

Groups = list[list[Line]]

_DOUBTFUL_SHARE = 0.3
"""Fewer empty cells than this are taken for missing values."""


def fill_down(report: Report) -> None:
    """Only where figures confirm the groups. A sparse column can look just like a pivot table's."""
    rows = report.rows
    names = column_names(report.layout.headings)
    settings = [report.options.for_column(name).fill_down for name in names]
    for at in (at for at, setting in enumerate(settings) if setting):
        _fill(report, _split([rows], at), [at])
    if len(rows) < 3 or not report.figures:
        return
    columns = [at for at in range(len(names)) if at not in report.figures and any(_cell(line, at) for line in rows)]
    parents = [rows]
    while columns and columns[0] < max(report.figures) and settings[at := columns.pop(0)] is not False:
        if not all(_cell(parent[0], at) for parent in parents):
            return
        groups = _split(parents, at)
        if len(groups) == len(rows):
            if not settings[at]:
                return
            parents = _runs(parents, at)
            continue
        along = [c for c in columns if settings[c] is None and _is_only_on_first_rows(groups, c)]
        columns = [column for column in columns if column not in along]
        if _are_confirmed(report, groups, at):
            _fill(report, groups, [at, *along])
        elif _looks_grouped(parents, groups, [at, *along], columns):
            report.column_doubts |= {column: _doubt(report, names[column]) for column in (at, *along)}
        else:
            return
        parents = groups


def _are_confirmed(report: Report, groups: Groups, at: int) -> bool:
    """Whether totals name or part exactly these groups, or each one's debits equal its credits."""
    named = {labels.totalled(line.label).casefold() for line in report.lines if line.aside == "total"}
    if all(_cell(group[0], at).casefold() in named for group in groups if len(group) > 1):
        return True
    if len(groups) < 2:
        return False
    lines = [line for line in report.lines if line.aside in ("", "total")]
    after_total = {line for before, line in pairwise(lines) if before.aside and not line.aside}
    if after_total - {groups[0][0]} == {group[0] for group in groups[1:]}:
        return True
    return all(len(group) > 1 and _balances(group) for group in groups)


def _balances(group: list[Line]) -> bool:
    sums = [round(amount, 2) for (_, mark), amount in added(line.amounts for line in group).items() if mark == "point"]
    apart = all(sum(map(bool, line.amounts.values())) <= 2 for line in group)
    return apart and any(group[0].amounts.values()) and (sums == [0] or (len(sums) == 2 and sums[0] == sums[1]))


def _looks_grouped(parents: Groups, groups: Groups, columns: list[int], others: list[int]) -> bool:
    """Whether no label comes twice, many rows have none, and some other column tells the rows apart."""
    rows = [line for group in groups for line in group]
    if len(groups) < 2 or 1 - len(groups) / len(rows) < _DOUBTFUL_SHARE:
        return False
    runs = [[tuple(_cell(line, at) for at in columns) for line in each if _cell(line, columns[0])] for each in parents]
    return all(len(set(run)) == len(run) for run in runs) and any(all(_cell(r, at) for r in rows) for at in others)


def _doubt(report: Report, column: str) -> str:
    place = replace(report.place, column=column)
    return (
        f"In {place}, an empty cell could mean the same as the one above, or no value. "
        f"Add {place.line(fill_down=True)} (or `false`) to tieout.yaml."
    )


def _runs(parents: Groups, at: int) -> Groups:
    return [list(run) for parent in parents for _, run in groupby(parent, lambda line: _cell(line, at))]


def _is_only_on_first_rows(groups: Groups, at: int) -> bool:
    filled = sum(bool(_cell(group[0], at)) for group in groups)
    return 2 * filled > len(groups) and not any(_cell(line, at) for group in groups for line in group[1:])


def _split(parents: Groups, at: int) -> Groups:
    groups: Groups = []
    for parent in parents:
        for line in parent:
            if line is parent[0] or line.cells[at].strip():
                groups.append([])
            groups[-1].append(line)
    return groups


def _fill(report: Report, groups: Groups, columns: list[int]) -> None:
    for first, *rest in groups:
        for line in rest:
            for at in columns:
                line.cells[at] = first.cells[at]
    names = " and ".join(f'"{column_names(report.layout.headings)[at]}"' for at in columns)
    report.layout.notes.append(f"An empty cell of {names} was read as the one above. `fill_down` overrides that.")
    report.changed = True


def _cell(line: Line, at: int) -> str:
    return tidy(line.cells[at])
