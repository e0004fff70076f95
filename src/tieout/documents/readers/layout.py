"""Put a PDF's positioned lines back together as headings, paragraphs and table rows."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from tieout.documents.blocks import BOLD_LEVEL, Block, table_row
from tieout.documents.outline import LIST_MARKER, looks_like_title

MARGIN_LINES = 5
MAX_COVER_CHARS = 300
LETTERS = re.compile(r"[^\W\d_]+")
CONTENTS_ENTRY = re.compile(r"(?:\. ?){3} ?(\d{1,4})$")
PAGE_NUMBER = re.compile(r"^\W*(\d{1,4})(?: |$)|(?:^| )(\d{1,4})(?: ?(?:of|/) ?\d+)?$")


@dataclass(frozen=True)
class Line:
    cells: tuple[str, ...]
    """Its text, split at gaps too wide to be spaces."""
    starts: tuple[float, ...]
    """Where each cell begins, in points from the left."""
    right: float
    baseline: float
    size: float
    bold: bool
    hyphenated: bool

    @property
    def text(self) -> str:
        return " ".join(self.cells)


def lay_out(pages: list[list[Line]]) -> list[Block]:
    sizes: Counter[float] = Counter()
    for page in pages:
        for line in page:
            sizes[line.size] += len(line.text)
    body_size = max(sizes, key=sizes.__getitem__)
    pages = [_without_contents(page, len(pages)) for page in _without_running_lines(pages, body_size)]
    levels = _heading_levels(pages, body_size)
    words = {word for page in pages for line in page for word in LETTERS.findall(line.text.lower())}
    return [block for number, page in enumerate(pages, 1) for block in _blocks(page, number, levels, words)]


def _heading_levels(pages: list[list[Line]], body_size: float) -> dict[float, int]:
    """Larger type is a higher heading. Of a cover page, only the title heads what follows."""
    cover = [line.size for line in pages[0]]
    if len(pages) > 1 and cover and sum(len(line.text) for line in pages[0]) < MAX_COVER_CHARS:
        cover = [max(cover)]
    sizes = {*cover, *(line.size for page in pages[1:] for line in page)}
    return {size: min(rank, 6) for rank, size in enumerate(sorted(sizes, reverse=True), 1) if size > 1.12 * body_size}


def _without_contents(lines: list[Line], page_count: int) -> list[Line]:
    """Drop a table of contents, which matches every question and answers none: dots up to rising page numbers."""
    numbers = [int(entry[1]) for line in lines if (entry := CONTENTS_ENTRY.search(line.text))]
    if len(numbers) < 8 or numbers != sorted(numbers) or numbers[-1] > page_count:
        return lines
    return [line for line in lines if not CONTENTS_ENTRY.search(line.text)]


def _without_running_lines(pages: list[list[Line]], body_size: float) -> list[list[Line]]:
    """Drop headers and footers: lines near the edge that repeat, or that count the pages, at the same height.

    Repeated words are kept the first time, so that no sentence is lost from a document whose pages begin alike.
    """
    marks = [_running_marks(page, number, body_size) for number, page in enumerate(pages)]
    seen = Counter(mark for page in marks for mark in {mark for _, mark in page})
    enough = max(2, len(pages) / 3)
    kept, first_seen = [], dict[object, int]()
    for number, (page, page_marks) in enumerate(zip(pages, marks, strict=True)):
        running = {
            line
            for line, mark in page_marks
            if seen[mark] >= enough and (isinstance(mark[1], int) or first_seen.setdefault(mark, number) < number)
        }
        kept.append([line for line in page if line not in running])
    return kept


def _running_marks(page: list[Line], number: int, body_size: float) -> list[tuple[Line, tuple[int, str | int]]]:
    """What each marginal line would share with other pages: its height, and its text or its offset from the page."""
    outside_tables = [line for line, in_table in zip(page, _in_table(page), strict=True) if not in_table]
    lines = sorted(outside_tables, key=lambda line: line.baseline)
    marks: list[tuple[Line, tuple[int, str | int]]] = []
    for line in lines[:MARGIN_LINES] + lines[-MARGIN_LINES:]:
        marks.append((line, (round(line.baseline), line.text)))
        if line.size <= body_size and _stands_apart(line, page):
            counts = (int(found[1] or found[2]) for found in PAGE_NUMBER.finditer(line.text))
            marks += ((line, (round(line.baseline), count - number)) for count in counts)
    return marks


def _stands_apart(line: Line, page: list[Line]) -> bool:
    return all(abs(other.baseline - line.baseline) > 2.2 * line.size for other in page if other is not line)


def _blocks(lines: list[Line], page: int, levels: dict[float, int], words: set[str]) -> Iterator[Block]:
    for is_table, run in groupby(zip(lines, _in_table(lines), strict=True), key=lambda pair: pair[1]):
        members = [line for line, _ in run]
        if is_table:
            yield from _table(members, page)
            continue
        for paragraph in _paragraphs(members):
            text = _join(paragraph, words)
            level = levels.get(paragraph[0].size, BOLD_LEVEL if all(line.bold for line in paragraph) else 0)
            yield Block(text, level=level if looks_like_title(text, emphasised=True) else 0, page=page)


def _in_table(lines: list[Line]) -> list[bool]:
    """A table is two or more adjacent lines that are each split into cells."""
    split = [False, *(len(line.cells) > 1 for line in lines), False]
    return [split[at] and (split[at - 1] or split[at + 1]) for at in range(1, len(lines) + 1)]


def _table(lines: list[Line], page: int) -> Iterator[Block]:
    top, *rows = lines
    yield table_row(list(top.cells), [], page)
    for row in rows:
        nearest = (min(range(len(top.starts)), key=lambda at: abs(top.starts[at] - start)) for start in row.starts)
        headers = top.cells if len(row.cells) == len(top.cells) else [top.cells[at] for at in nearest]
        yield table_row(list(row.cells), list(headers), page)


def _paragraphs(lines: list[Line]) -> Iterator[list[Line]]:
    steps = Counter(round(above.baseline - below.baseline) for above, below in pairwise(lines))
    margin = max(line.right for line in lines)
    paragraph = [lines[0]]
    for above, below in pairwise(lines):
        leading = min(max(steps.most_common(1)[0][0], above.size), 2.1 * above.size)
        stops_short = above.right < margin - 8 * above.size and not below.text[0].islower()
        if (
            above.baseline - below.baseline > 1.25 * leading
            or ((above.size != below.size or above.bold != below.bold) and not below.text[0].islower())
            or (stops_short and above.text.endswith((".", ":", "?", "!")))
            or (LIST_MARKER.match(below.text) and (stops_short or not above.text[-1].isalpha()))
        ):
            yield paragraph
            paragraph = []
        paragraph.append(below)
    yield paragraph


def _join(lines: list[Line], words: set[str]) -> str:
    """A hyphen at the end of a line goes only if the document spells the word without it elsewhere."""
    text = lines[0].text
    for above, below in pairwise(lines):
        joint = " "
        if above.hyphenated:
            whole = "".join(LETTERS.findall(above.text)[-1:] + LETTERS.findall(below.text)[:1])
            joint = "" if whole.lower() in words else "-"
        text += joint + below.text
    return text
