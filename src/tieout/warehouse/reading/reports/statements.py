"""A financial statement, whose lines are totalled by section and then netted off against each other."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import combinations_with_replacement, product
from operator import mul
from typing import NamedTuple

from tieout.warehouse.reading import labels
from tieout.warehouse.reading.layout import kind_of
from tieout.warehouse.reading.reports.lines import Line, Report, Span
from tieout.warehouse.reading.sums import Sums, added, is_telling, negated, share_agreeing

COMPUTED = "computed line"
MAX_LINES = 2_000

_NET = re.compile(
    r"net (\w+ )?(sales|revenues?|assets|cash|worth|change|increase|decrease|movement|capital|receipts)\b",
    re.IGNORECASE,
)
_MAY_BE_RESULT = re.compile(r"\b(profit|loss|income|earnings|margin|result|contribution|difference)\b", re.IGNORECASE)
_RATIO = re.compile(r"%|\b(margin|ratio|per share|eps)\b", re.IGNORECASE)
_SIDES = {
    "Income": re.compile("income|revenue|^(net )?sales|turnover", re.IGNORECASE),
    "Expenses": re.compile("expen[sd]|costs|overhead", re.IGNORECASE),
}
_ANY_SIGNS, _TWO_CHANGES = 8, 40
"""Up to this many terms, every choice of signs is tried; and those that change sign twice."""


class _Term(NamedTuple):
    """A line that no total has yet taken in, or a total with the lines that it has."""

    amounts: Sums
    start: int
    is_line: bool = False
    opens: bool = False
    """Whether a section could start here."""
    label: str = ""


def take_computed_lines(report: Report) -> None:
    if not _could_be_statement(report):
        return
    terms: list[_Term] = []
    spans: list[Span] = []
    sides: dict[int, str] = {}
    opens, closed = True, False
    for at, line in enumerate(report.lines):
        if not line.amounts:
            opens = True
            continue
        if (first := _first_totalled(line, terms, proven=bool(spans or sides or closed))) is not None:
            report.set_aside(line, "total")
            closed |= bool(labels.PERIOD_TOTAL.fullmatch(line.label))
            if name := labels.totalled(line.label):
                spans.append(Span(terms[first].start, at, name))
        elif (signs := _signs(line, terms)) and not _is_within_section(report.lines, at, terms):
            report.set_aside(line, COMPUTED)
            first = len(terms) - len(signs)
            sides |= _sides(terms[first:], signs) if labels.PROFIT.match(line.label) else {}
        elif line.aside:
            first = _first_of_section(terms)
        else:
            terms.append(_Term(line.amounts, at, True, opens, line.label))
            opens = False
            continue
        terms[first:] = [_Term(line.amounts, terms[first].start if terms[first:] else at, opens=True)]
        opens = True
    _name_sections(report, spans, sides)
    if any(labels.PROFIT.match(line.label) and (line.aside or len(spans) > 1) for line in report.lines):
        _take_unproven(report, spans)


def results_of(report: Report) -> dict[str, str]:
    """The computed lines as the columns of one row, where they can be asked for but never added to each other."""
    headings = {at: report.layout.headings[at] for at in sorted(report.figures)}
    if len(headings) == 1:
        headings = dict.fromkeys(headings, "")
    return {
        f"{line.label} {'' if labels.TOTAL.fullmatch(heading) else heading}".strip(): line.cells[at]
        for line in report.lines
        if line.aside == COMPUTED
        for at, heading in headings.items()
    }


def _could_be_statement(report: Report) -> bool:
    lines = report.lines
    if report.options.total_rows == "keep" or len(lines) > MAX_LINES or not report.figures:
        return False
    if any(len(line.labels) > 3 or "date" in map(kind_of, line.labels.values()) for line in report.rows[:5]):
        return False
    return any(_may_be_total(line) or labels.PROFIT.match(line.label) or _NET.match(line.label) for line in lines)


def _may_be_total(line: Line) -> bool:
    named = labels.TOTAL.fullmatch(line.label) or labels.totalled(line.label)
    return line.aside == "total" or (len(line.words) == 1 and bool(named or labels.PERIOD_TOTAL.fullmatch(line.label)))


def _is_within_section(lines: list[Line], at: int, terms: list[_Term]) -> bool:
    """A balance sheet's net income is what makes it balance, and yet is one of the lines of its equity."""
    if lines[at - 1].aside == "section heading":
        return True
    end = next((end for end in range(at + 1, len(lines)) if _may_be_total(lines[end])), None)
    if end is None or not terms[-1].is_line or not labels.totalled(lines[end].label):
        return False
    first = _first_of_section(terms)
    own = added(line.amounts for line in lines[terms[first].start : end])
    return first > 0 and share_agreeing(lines[end].amounts, own) == 1


def _first_totalled(line: Line, terms: list[_Term], proven: bool) -> int | None:
    """Where the terms start that this line is the total of."""
    if not _may_be_total(line):
        return None
    sums, found = Sums(), None
    telling = is_telling(line.amounts)
    if not (line.aside or telling or proven or labels.PERIOD_TOTAL.fullmatch(line.label)):
        return None
    for first in reversed(range(len(terms))):
        sums = added([sums, terms[first].amounts])
        if share_agreeing(line.amounts, sums) < (0.5 if line.aside or proven else 1):
            continue
        several = first < len(terms) - 1
        if labels.PERIOD_TOTAL.fullmatch(line.label) and (not several or _is_like(line, terms[first:])):
            continue
        if terms[first].opens and (several or proven or line.aside or not terms[first].is_line):
            return first
        found = first if several and (telling or proven) else found
    return found


def _is_like(line: Line, terms: list[_Term]) -> bool:
    """Q3 is the sum of Q1 and Q2 only by chance."""
    return any(re.sub(r"\d", "", term.label) == re.sub(r"\d", "", line.label) for term in terms)


def _first_of_section(terms: list[_Term]) -> int:
    first = next((at for at in reversed(range(len(terms))) if terms[at].opens), 0)
    return first if terms and terms[first].is_line else len(terms)


def _signs(line: Line, terms: list[_Term]) -> tuple[int, ...] | None:
    """Those with which the last terms come to this line, if it is called a result."""
    named = labels.PROFIT.match(line.label) or _NET.match(line.label)
    if not named and not (_MAY_BE_RESULT.search(line.label) and len(set(line.amounts.values())) > 3):
        return None
    if len(line.words) > 1:
        return None
    key, wanted = max(line.amounts.items(), key=lambda pair: (pair[0][1] == "point", abs(pair[1])))
    keys = (key, (key[0], "comma"))
    for first in (at for at, term in enumerate(terms) if term.opens and wanted):
        own = terms[first:]
        if len(own) == 1 and own[0].is_line:
            continue
        columns = [(line.amounts.get(each, 0), [term.amounts.get(each, 0) for term in own]) for each in keys]
        for signs in _sign_choices(len(own)):
            if any(abs(sum(map(mul, cells, signs)) - total) <= 1 for total, cells in columns):
                sums = added(t.amounts if sign > 0 else negated(t.amounts) for sign, t in zip(signs, own, strict=True))
                if share_agreeing(line.amounts, sums) >= 0.5:
                    return signs
    return None


def _sign_choices(count: int) -> Iterator[tuple[int, ...]]:
    for minus, plus in combinations_with_replacement(range(count, 0, -1), 2):
        if count <= _TWO_CHANGES or minus == count:
            yield (1,) * plus + (-1,) * (minus - plus) + (1,) * (count - minus)
    if count <= _ANY_SIGNS:
        yield from ((1, *signs) for signs in product((1, -1), repeat=count - 1))


def _sides(terms: list[_Term], signs: tuple[int, ...]) -> dict[int, str]:
    """A line that is in no section is income or an expense, by what it does to the profit."""
    return {
        term.start: "Expenses" if (sign * sum(term.amounts.values()) or sign) < 0 else "Income"
        for term, sign in zip(terms, signs, strict=True)
        if term.is_line
    }


def _name_sections(report: Report, spans: list[Span], sides: dict[int, str]) -> None:
    """A total names its section, unless a heading or a column does, or it is the total of everything."""
    count, headed, names = len(report.rows), list(report.spans), Counter(span.name for span in spans)
    for span in spans:
        rows = [line for line in report.lines[span.start : span.end] if not line.aside]
        in_column = any(len(line.labels) > 1 or not line.labels for line in rows) and report.has_value(rows, span.name)
        named = any(each.end == span.end and each.start <= span.start for each in headed)
        general = names[span.name] > 1 or span.name.casefold() in map(str.casefold, report.layout.headings)
        if len(rows) < count and not (in_column or named or general):
            report.spans.append(span)
    # Beside "Operating expenses", a section "Expenses" of only the tax would be taken for all of them.
    free = [side for side, words in _SIDES.items() if not any(words.search(span.name) for span in report.spans)]
    loose = [at for at in sides if not any(span.start <= at < span.end for span in report.spans)]
    report.spans += [Span(at, at + 1, sides[at]) for at in loose if sides[at] in free]


def _take_unproven(report: Report, spans: list[Span]) -> None:
    """In what has proved to be a statement, profits and ratios outside every total are not lines of it either."""
    for at, line in enumerate(report.lines):
        if line.aside or line is report.unproven or any(span.start <= at < span.end for span in spans):
            continue
        if len(line.words) > 1:
            continue
        if labels.PROFIT.match(line.label):
            report.set_aside(line, COMPUTED)
        elif any(map(_RATIO.search, (line.label, *(s.name for s in report.spans if s.start <= at < s.end)))):
            report.set_aside(line, "ratio")
        elif labels.totalled(line.label) and report.options.total_rows == "skip":
            report.set_aside(line, "total")
        elif labels.totalled(line.label):
            report.doubt = report.doubt or (
                f'"{line.label}" in {report.place} is called a total, but is not the sum of the lines above it. '
                f"Correct the file, or add {report.place.line(total_rows='skip')} (or `keep`) to tieout.yaml."
            )
