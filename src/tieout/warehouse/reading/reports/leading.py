"""Totals that only the whole table can prove: at its top or its end, or over each group of a pivot table."""

import re

from tieout.warehouse.reading import labels
from tieout.warehouse.reading.reports.lines import Line, Report, Span
from tieout.warehouse.reading.sums import Sums, added, is_telling, share_agreeing

_AVERAGE = re.compile(r"(average|avg|mean)\W*", re.IGNORECASE)
_MAX_DEPTH = 3
_GROUPS_BEYOND_CHANCE = 3


def could_lead(report: Report) -> bool:
    """Whether the first row could be the total of the others, which need not all have been read."""
    rows = [line for line in report.rows if line is not report.unproven]
    if report.options.total_rows == "keep" or len(rows) < 2:
        return False
    top, rest = rows[0], rows[1:]
    named = any(map(labels.is_total, top.words)) or (not top.words and all(line.words for line in rest[:25]))
    return named and (any(map(labels.TOTAL.fullmatch, top.words)) or _is_largest(top, rest))


def is_pivot(report: Report) -> bool:
    return "row labels" in map(str.casefold, report.layout.headings)


def take_top_total(report: Report) -> None:
    if not could_lead(report):
        return
    top, *rest = (line for line in report.rows if line is not report.unproven)
    exact = any(map(labels.TOTAL.fullmatch, top.words))
    bare = len(top.words) <= 1 and len(top.labels) < min(len(line.labels) for line in rest[:25])
    share = share_agreeing(top.amounts, added(line.amounts for line in rest))
    telling = is_telling(top.amounts) or (len(rest) > 2 and max(top.amounts.values(), default=0) >= 20)
    if share >= (0.5 if exact or bare else 1) and (exact or (telling and len(rest) > 1)):
        report.set_aside(top, "total")
    elif exact and len(top.words) == 1 and _is_largest(top, rest) and not _tile([top, *rest], 1):
        if bare or report.options.total_rows == "skip":
            report.set_aside(top, "total")
        else:
            report.doubt = unproven_total("first", "below", report)


def take_leading_subtotals(report: Report) -> None:
    """Every row must fall into a group under its subtotal, which chance all but rules out."""
    rows = [line for line in report.rows if line is not report.unproven]
    if report.options.total_rows == "keep" or len(rows) < 4 or not rows[0].labels:
        return
    tilings = (groups for depth in range(_MAX_DEPTH, 0, -1) if (groups := _tile(rows, depth)))
    if not (groups := next(tilings, None)) or not _is_convincing(report, rows, groups):
        return
    places = {line: at for at, line in enumerate(report.lines)}
    for start, _ in groups:
        report.set_aside(rows[start], "total")
    for start, end in groups:
        members = [line for line in rows[start + 1 : end] if not line.aside]
        own = {at: text for at, text in rows[start].labels.items() if not labels.TOTAL.fullmatch(text)}
        for at, text in own.items():
            name = labels.totalled(text) or text
            if not any(line.cells[at].strip() for line in members):
                for line in members:
                    line.cells[at] = name
            elif not all(report.has_value([line], name) for line in members) or len(members[0].labels) == 1:
                report.spans.append(Span(places[rows[start]], places[rows[end - 1]] + 1, name))


def take_last_total(report: Report) -> None:
    """It may add up now that other totals have been found. Under any other name, it takes more to prove it one."""
    rows = report.rows
    if not report.unproven and len(rows) > 3 and report.options.total_rows != "keep":
        *above, end = rows
        telling = len(end.labels) == len(end.words) == 1 and is_telling(end.amounts)
        odd = any(amount % 50 for amount in end.amounts.values())
        if telling and odd and _is_largest(end, above) and _is_sum(end.amounts, added(line.amounts for line in above)):
            report.set_aside(end, "total")
    if last := report.unproven:
        rest = added(line.amounts for line in report.rows if line is not last)
        if report.changed and not last.aside and share_agreeing(last.amounts, rest):
            report.set_aside(last, "total")
        if not last.aside:
            report.doubt = report.doubt or unproven_total("last", "above", report)


def take_last_average(report: Report) -> None:
    """It must be the mean, since Average is also a rating."""
    rows = report.rows
    if report.options.total_rows == "keep" or len(rows) < 4 or not _AVERAGE.fullmatch(" ".join(rows[-1].words)):
        return
    sums, own = added(line.amounts for line in rows[:-1]), rows[-1].amounts
    near = {
        key[0] for key, mean in own.items() if abs(sums.get(key, 0) / (len(rows) - 1) - mean) <= min(mean / 50, 0.5)
    }
    if own and near == {at for at, _ in own}:
        report.set_aside(rows[-1], "total")


def unproven_total(which: str, side: str, report: Report) -> str:
    return (
        f"The {which} row of {report.place} is called a total, but is not the sum of the rows {side} it. "
        f"Add {report.place.line(total_rows='skip')} (or `keep`) to tieout.yaml."
    )


def _is_largest(line: Line, others: list[Line]) -> bool:
    return any(
        amount and all(abs(amount) >= abs(other.amounts.get(key, 0)) for other in others)
        for key, amount in line.amounts.items()
    )


def _is_sum(total: Sums, sums: Sums) -> bool:
    """In every column, so that a journal's debit is not taken for the total of its entry."""
    return share_agreeing(total, sums) == 1 and all(key in total for key, amount in sums.items() if amount)


def _tile(rows: list[Line], depth: int) -> list[tuple[int, int]] | None:
    """Each group, from its subtotal to the row after its last, if groups this deep take in all the rows."""
    groups: list[tuple[int, int]] = []

    def end_of(start: int, level: int) -> int | None:
        if not level:
            return start + 1
        total, sums, at = rows[start].amounts, Sums(), start + 1
        size = max(map(abs, total.values()), default=0)
        while at < len(rows) and (end := end_of(at, level - 1)):
            sums, at = added([sums, rows[at].amounts]), end
            if _is_sum(total, sums):
                while level == 1 and at < len(rows) and not any(rows[at].amounts.values()):
                    at += 1
                groups.append((start, at))
                return at
            if not size or max(map(abs, sums.values()), default=0) > 3 * size:
                break
        return None

    reached: int | None = 0
    while reached is not None and reached < len(rows):
        reached = end_of(reached, depth)
    return groups if reached else None


def _is_convincing(report: Report, rows: list[Line], groups: list[tuple[int, int]]) -> bool:
    several = {tuple(rows[start].amounts.values()) for start, end in groups if end - start > 2}
    starts = {start for start, _ in groups}
    members = [line for at, line in enumerate(rows) if at not in starts]
    totals = [line for line in report.lines if line.aside == "total" or line is report.unproven]
    whole = added(line.amounts for line in members)
    shapes = {frozenset(line.labels) for line in members}
    marked = all(
        frozenset(rows[at].labels) not in shapes or any(map(labels.is_total, rows[at].labels.values())) for at in starts
    )
    if is_pivot(report) or (marked and len(groups) > 1 and several):
        return True
    if not marked and any(len(line.labels) != 1 for line in rows):
        return False
    if any(share_agreeing(line.amounts, whole) == 1 for line in totals[-1:]):
        return True
    return len(several) >= (2 if all(is_telling(rows[at].amounts) for at in starts) else _GROUPS_BEYOND_CHANCE)
