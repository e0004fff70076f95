"""A label written only on the first row of its group, as in a pivot table or a journal."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import pairwise
from typing import Literal

from tieout.warehouse.reading import dates, labels
from tieout.warehouse.reading.cells import heading_words, names_a_code, tidy
from tieout.warehouse.reading.layout import column_names, kind_of
from tieout.warehouse.reading.reports.lines import Line, Report
from tieout.warehouse.reading.sums import added

Groups = list[list[Line]]

_REMARKS = frozenset(
    "alert comment comments coupon error flag memo note notes promo reason remark remarks tag tags warning".split()  # noqa: SIM905
)
"""Most rows have none of these."""
_CLASSES = frozenset(
    "area branch category channel class continent country department dept division group month period quarter "  # noqa: SIM905
    "region section segment state team territory type week year zone".split()
)
"""Many rows share one of these, so a column of them that never repeats is not merely sparse."""
_EVENTS = frozenset({"date", "day", "transaction", "txn", "posting", "booking", "entry", "value", "order", "invoice"})
_DITTOS = frozenset({'"', "〃", "ditto", "-do-"})
_SORTED_BEYOND_CHANCE = 4
_DOUBTFUL_SHARE = 0.4


def fill_down(report: Report) -> None:
    rows = report.rows
    names = column_names(report.layout.headings)
    settings = [report.options.for_column(name).fill_down for name in names]
    for at in (at for at, setting in enumerate(settings) if setting):
        _fill(report, _split([rows], at), [at])
    for before, line in pairwise(rows):
        if not _DITTOS.isdisjoint(line.cells):
            _repeat(report, before, line)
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
            continue
        along = [c for c in columns if settings[c] is None and _is_only_on_first_rows(groups, c)]
        columns = [column for column in columns if column not in along]
        match _verdict(report, parents, groups, at, along, columns):
            case "fill":
                _fill(report, groups, [at, *along])
                parents = groups
            case "doubt":
                place = replace(report.place, column=names[at])
                report.column_doubts[at] = (
                    f"In {place}, an empty cell could mean the same as the one above, or no value. "
                    f"Add {place.line(fill_down=True)} (or `false`) to tieout.yaml."
                )
                return
            case "sparse":
                return


def _repeat(report: Report, before: Line, line: Line) -> None:
    """A lone quote is also the sign for inches, so it is a ditto mark only in the first column."""
    for at, cell in enumerate(line.cells):
        if cell in _DITTOS and (cell != '"' or at == 0) and before.cells[at] not in _DITTOS:
            line.cells[at], report.changed = before.cells[at], True


def _verdict(
    report: Report, parents: list[list[Line]], groups: Groups, at: int, along: list[int], others: list[int]
) -> Literal["fill", "doubt", "sparse"]:
    heading = report.layout.headings[at]
    words = set(heading_words(heading))
    values = [_cell(group[0], at) for group in groups]
    blanks = 1 - len(groups) / sum(map(len, groups))
    several = sum(len(group) > 1 for group in groups) > 1 and blanks >= 0.2
    if words & _REMARKS:
        return "sparse"
    unsure: Literal["doubt", "sparse"] = "doubt" if blanks >= _DOUBTFUL_SHARE else "sparse"
    if _is_marked_off(report, groups, values):
        return "fill"
    if not any(all(_cell(line, other) for group in groups for line in group) for other in others):
        return "sparse"
    if kind_of(values[0]) == "date" and len(parents) == 1:
        if not _are_in_order(values) or (len(set(values)) < len(values) and not along):
            return "sparse"
        return "fill" if several and words <= _EVENTS else unsure
    runs = [[text for line in parent if (text := _cell(line, at))] for parent in parents]
    if any(len(set(run)) < len(run) for run in runs):
        return "sparse"
    if names_a_code(heading) or all(kind_of(value) == "number" for value in values):
        steps = _steps(values)
        if steps and steps == [len(group) for group in groups[:-1]]:  # Each row had a number, and some lost theirs.
            return "sparse"
        if set(steps) == {1}:
            return "fill"
        is_sorted = False
    else:
        is_sorted = len(values) >= _SORTED_BEYOND_CHANCE and all(run == sorted(run, key=str.casefold) for run in runs)
    classes = bool(words & _CLASSES) and blanks >= 0.3
    if (several and (is_sorted or classes)) or ((several or classes) and _starts_over(groups, others[0])):
        return "fill"
    return "doubt" if classes else unsure


def _is_marked_off(report: Report, groups: Groups, values: list[str]) -> bool:
    """Whether totals or blank rows part exactly these groups, or each one's debits equal its credits."""
    named = {labels.totalled(line.label).casefold() for line in report.lines if line.aside == "total"}
    if all(value.casefold() in named for value, group in zip(values, groups, strict=True) if len(group) > 1):
        return True
    if len(groups) < 2:
        return False
    after_break = {line for before, line in pairwise(report.lines) if before.aside and not line.aside}
    if after_break - {groups[0][0]} == {group[0] for group in groups[1:]}:
        return True
    return all(len(group) > 1 and _balances(group) for group in groups)


def _balances(group: list[Line]) -> bool:
    sums = [round(amount, 2) for (_, mark), amount in added(line.amounts for line in group).items() if mark == "point"]
    apart = all(sum(map(bool, line.amounts.values())) <= 2 for line in group)
    return apart and any(group[0].amounts.values()) and (sums == [0] or (len(sums) == 2 and sums[0] == sums[1]))


def _starts_over(groups: Groups, at: int) -> bool:
    """Whether the next column lists its values afresh in each group."""
    runs = [[text for line in group if (text := _cell(line, at))] for group in groups]
    if any(len(set(run)) < len(run) for run in runs):
        return False
    cells = [text for run in runs for text in run]
    recurs = len(set(cells)) <= 0.7 * len(cells)
    ordered = all(run == sorted(run) for run in runs) and cells != sorted(cells) and len(cells) - len(runs) >= 5
    return recurs or ordered


def _steps(codes: list[str]) -> list[int]:
    digits = ["".join(filter(str.isdecimal, code))[-18:] for code in codes]
    return [abs(int(after) - int(before)) for before, after in pairwise(digits)] if all(digits) else []


def _are_in_order(days: list[str]) -> bool:
    moments = [moment for day in days if (moment := dates.read_moment(day))]
    for first, second in (("%d", "%m"), ("%m", "%d")):
        with suppress(ValueError):
            spellings = (moment.spelling.replace("%1", first).replace("%2", second) for moment in moments)
            read = [datetime.strptime(day, spelling).date() for day, spelling in zip(days, spellings, strict=True)]
            if read in (sorted(read), sorted(read, reverse=True)):
                return True
    return False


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
