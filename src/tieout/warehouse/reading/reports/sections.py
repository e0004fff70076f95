"""Headings that stand alone above a group of rows, and the columns that they become."""

import re
from collections import Counter
from itertools import pairwise

from tieout.warehouse.reading import labels
from tieout.warehouse.reading.layout import kind_of
from tieout.warehouse.reading.reports.lines import Line, Report, Span

_CONTINUED = re.compile(r"[-–, ]*\(?\b(continued|cont'?d|cont)\.?\)?$", re.IGNORECASE)
_NAMED = re.compile(r"([^\W\d][\w .]{1,30}): ?(.+)")
_BY = re.compile(r"\bby (\w+)", re.IGNORECASE)


def take_headings(report: Report) -> None:
    lines = report.lines
    last = max((at for at, line in enumerate(lines) if not line.aside and not line.lone), default=0)
    found = {at: lone for at, line in enumerate(lines[:last]) if (lone := _heading_of(line, report))}
    if not found or report.options.sections is False:
        return
    names = {at: _CONTINUED.sub("", text).rstrip(":") for at, (_, text) in found.items()}
    ends = _closing_totals(lines, names)
    if not _are_headings(report, found, ends):
        # Among rows that merely have nothing but a name, one that its total names is still a heading.
        names = {at: names[at] for at in ends}
        report.doubt = report.doubt or _doubt(report, found)
    for at in names:
        report.set_aside(lines[at], "section heading")
    report.spans += _spans(lines, names, ends)


def section_columns(report: Report) -> list[str]:
    """Give each row its sections, and name a column for each level of them."""
    first = {span: next((at for at in range(*span[:2]) if not report.lines[at].aside), 0) for span in report.spans}
    for span in sorted(first, key=lambda span: (first[span], -span.end, span.start)):
        for line in report.lines[span.start : span.end]:
            line.sections += [span.name] if span.name not in line.sections[-1:] else []
    rows = report.rows
    if all(len(line.labels) > 1 and all(report.has_value([line], name) for name in line.sections) for line in rows):
        return []
    depth = max((len(line.sections) for line in rows), default=0)
    headings = ["Section", "Subsection", *(f"Subsection {level}" for level in range(2, depth))][:depth]
    by = [found[1].capitalize() for title in report.layout.titles if (found := _BY.search(title))]
    taken = {heading.casefold() for heading in report.layout.headings}
    if depth == 1 and by and by[0].casefold() not in {*taken, "month", "quarter", "year"} and _is_detailed(rows):
        headings = by[:1]
    for level in range(depth):
        own = [line for line in rows if len(line.sections) > level]
        if prefix := _shared_prefix([line.sections[level] for line in own]):
            headings[level] = prefix
            for line in own:
                line.sections[level] = line.sections[level].partition(":")[2].strip()
    return headings


def _is_detailed(rows: list[Line]) -> bool:
    """A title's "by customer" is about the sections only if the rows are records, and not the customers."""
    return len(rows[0].labels) > 1


def _shared_prefix(names: list[str]) -> str:
    """
    >>> _shared_prefix(["Vendor: Acme", "Vendor: Bolt"]), _shared_prefix(["Vendor: Acme", "Bolt"])
    ('Vendor', '')
    """
    prefixes = {found[1] if (found := _NAMED.fullmatch(name)) else "" for name in set(names)}
    return prefixes.pop() if len(prefixes) == 1 else ""


def _heading_of(line: Line, report: Report) -> tuple[int, str] | None:
    if line.aside not in ("", "note") or len(line.cells) < 2 or not (lone := line.lone):
        return None
    at, text = lone
    is_remark = labels.REMARK.match(text) or text in report.layout.titles or labels.TOTAL.fullmatch(text)
    is_value = at in report.figures and kind_of(text) != "word"
    return None if is_remark or is_value or not kind_of(text) else lone


def _closing_totals(lines: list[Line], names: dict[int, str]) -> dict[int, int]:
    """For each heading that a total names, the line of that total."""
    ends: dict[int, int] = {}
    waiting: dict[str, int] = {}
    for at, line in enumerate(lines):
        if at in names:
            keys = {names[at].casefold(), names[at].partition(":")[2].strip().casefold()} - {""}
            continued = line.lone and _CONTINUED.search(line.lone[1])
            waiting |= {key: at for key in keys if not (continued and key in waiting)}
        elif line.aside == "total" and (name := labels.totalled(line.label).casefold()) in waiting:
            ends[waiting.pop(name)] = at
    return ends


def _are_headings(report: Report, found: dict[int, tuple[int, str]], ends: dict[int, int]) -> bool:
    """A row can also have nothing but a name, so it takes more than that."""
    lines = report.lines
    rows = [line for at, line in enumerate(lines) if not line.aside and at not in found]
    totalled = any(line.aside == "total" for line in lines[: max(found)])
    on_top = lines.index(rows[0]) > min(found)
    if not (on_top or totalled):
        return False
    if report.options.sections:
        return True
    if 2 * len(ends) >= len(found) or (on_top and any(labels.PROFIT.match(line.label) for line in rows[-3:])):
        return True
    columns = {column for column, _ in found.values()}
    kinds = Counter(_shape(line.cells[column].strip()) for line in rows for column in columns)
    own = {_shape(text) for _, text in found.values()}
    if kinds.keys() == {""} or (len(found) > 1 and own.isdisjoint(kinds)):
        return True
    texts = [text for _, text in found.values()]
    firsts = [at for at in found if at - 1 not in found]
    if len(firsts) < 2 or not report.figures or rows[-1].lone:
        return False
    apart = all(not at or lines[at - 1].aside for at in firsts)
    marked = all(text.endswith(":") for text in texts) or bool(_shared_prefix(texts))
    capitals = all(text.isupper() and len(text) > 3 for text in texts) and not any(
        line.label.isupper() for line in rows
    )
    indented = all(line.cells[column][:1] in " \u00a0" for line in rows for column in columns)
    return apart or marked or capitals or (indented and not lines[min(found)].cells[min(columns)][0].isspace())


def _doubt(report: Report, found: dict[int, tuple[int, str]]) -> str | None:
    """If they are placed just as headings would be, among rows that are otherwise complete."""
    rows, headings = report.rows, {report.lines[at] for at in found}
    starts = [at for at, line in enumerate(rows) if line in headings]
    if len(starts) < 2 or starts[0] or len(rows[0].cells) < 3 or not report.figures:
        return None
    complete = all(all(line.cells) for line in rows if line not in headings)
    if not complete or any(end - start < 3 for start, end in pairwise([*starts, len(rows)])):
        return None
    return (
        f'In {report.place}, "{rows[0].label}" is alone on its row, and could be a heading or a row with no values. '
        f"Add {report.place.line(sections=True)} (or `false`) to tieout.yaml."
    )


def _shape(text: str) -> str:
    kind = kind_of(text)
    return "code" if kind == "word" and re.fullmatch(r"\S*\d\S*", text) else kind


def _spans(lines: list[Line], names: dict[int, str], ends: dict[int, int]) -> list[Span]:
    """With no total to close it, a heading lasts until another as high. One right above another is the higher."""
    levels: dict[int, int] = {}
    above = -1
    for at in reversed(range(len(lines))):
        if at in names:
            above = levels[at] = above + 1
        elif lines[at].aside != "blank":
            above = -1
    spans = []
    for start, name in names.items():
        end = ends.get(start) or next(
            (
                at
                for at in range(start + 1, len(lines))
                if levels.get(at, -1) >= levels[start]
                or (lines[at].aside == "total" and not levels[start])
                or (lines[at].amounts and labels.PROFIT.match(lines[at].label))
            ),
            len(lines),
        )
        outer = (close for opening, close in ends.items() if opening < start < close)
        spans.append(Span(start, end if start in ends else min([end, *outer]), name))
    return spans
