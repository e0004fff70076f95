"""What a statement of account has among its transactions: balances, and descriptions that run over."""

import re
from itertools import pairwise

from tieout.warehouse.reading import labels
from tieout.warehouse.reading.cells import heading_words
from tieout.warehouse.reading.layout import kind_of
from tieout.warehouse.reading.reports.lines import Line, Report

_BALANCE = re.compile(r"(opening|beginning|starting|previous|closing|ending) balance( as (of|at) .+)?", re.IGNORECASE)
_DESCRIPTIONS = frozenset({"description", "details", "narrative", "narration", "particulars", "memo"})
_TRIED_ROWS = 50


def take_balances(report: Report) -> None:
    """Only beside a running balance. In a journal or a list of invoices, an opening balance is an entry."""
    columns = _headed(report, frozenset({"balance", "bal"}), figures=True)
    if report.options.total_rows == "keep" or len(columns) != 1 or len(report.figures) < 2:
        return
    [at], rows = columns, report.rows
    found = {line for line in rows if any(map(_is_balance, line.labels.values()))}
    tried = [line for line in rows[:_TRIED_ROWS] if found and line.amounts]
    pairs = [pair for pair in pairwise(tried) if pair[1] not in found]
    if 2 * sum(_runs_on(*pair, at) or _runs_on(*pair[::-1], at) for pair in pairs) > len(pairs):
        for line in found:
            if all(abs(amount) in (0, abs(line.amounts.get((at, mark), amount))) for mark, amount in _moves(line, at)):
                report.set_aside(line, "balance")


def take_run_overs(report: Report) -> None:
    """A line that has only a description, under a dated one, is the rest of that one's."""
    rows, columns = report.rows, _headed(report, _DESCRIPTIONS, figures=False)
    over = {line for line in rows if (lone := line.lone) and lone[0] in columns} if columns else set()
    if not over or rows[0] in over or "date" not in map(kind_of, rows[0].labels.values()):
        return
    if not all(line.amounts for line in rows if line not in over):
        return
    record = None
    for line in report.lines:
        if line in over and record and line.lone:
            at, text = line.lone
            record.cells[at] = f"{record.cells[at]} {text}"
            report.set_aside(line, "rest of a description")
        else:
            record = None if line.aside else line


def _headed(report: Report, words: frozenset[str], *, figures: bool) -> list[int]:
    named = (at for at, heading in enumerate(report.layout.headings) if not words.isdisjoint(heading_words(heading)))
    return [at for at in named if (at in report.figures) == figures]


def _is_balance(text: str) -> bool:
    return bool(_BALANCE.fullmatch(text) or labels.CARRIED.fullmatch(text))


def _moves(line: Line, at: int) -> list[tuple[str, float]]:
    """Its amounts other than the balance, under each decimal mark."""
    return [(mark, amount) for (column, mark), amount in line.amounts.items() if column != at]


def _runs_on(before: Line, line: Line, at: int) -> bool:
    return any(
        abs(abs(line.amounts[at, mark] - before.amounts[at, mark]) - abs(amount)) < 0.005
        for mark, amount in _moves(line, at)
        if amount and (at, mark) in line.amounts and (at, mark) in before.amounts
    )
