"""PDF: lines and their geometry from PDFium, put back together as headings, paragraphs and table rows."""

import ctypes
import math
import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby, pairwise
from pathlib import Path

import pypdfium2 as pdfium  # type: ignore[import-untyped]
from pypdfium2 import raw

from tieout.documents import readers
from tieout.documents.blocks import BOLD_LEVEL, Block, Contents, UnreadableDocument, squeeze, table_row
from tieout.documents.outline import LIST_MARKER, looks_like_title

MIN_PAGE_CHARS = 40
"""A page with a picture and less text than this (a page number, a scanner's stamp) is a scan."""
MARGIN_LINES = 5
COLUMN_GAP_EMS = 1.2
# PDFium ends a line with U+FFFE where it finds a word broken by a hyphen.
LINE = re.compile(r"[^\r\n\ufffe\x02]+[\ufffe\x02]?")
BROKEN = ("\ufffe", "\x02")

_PDFIUM = threading.Lock()
"""PDFium is not thread-safe, even across documents."""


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


def read_pdf(path: Path) -> Contents:
    pages, scanned = _pages(path)
    if len(scanned) == len(pages) or not any(pages):
        raise UnreadableDocument("is a scan with no text in it; run it through OCR and save it again")
    pages = _without_running_lines(pages)
    sizes: Counter[float] = Counter()
    for line in (line for page in pages for line in page):
        sizes[line.size] += len(line.text)
    body = max(sizes, key=sizes.__getitem__, default=0)
    levels = {size: min(rank, 6) for rank, size in enumerate(sorted(sizes, reverse=True), 1) if size > 1.12 * body}
    blocks = [block for number, page in enumerate(pages, 1) for block in _blocks(page, number, levels)]
    listed = ", ".join(map(str, scanned[:10])) + (", ..." if len(scanned) > 10 else "")
    return Contents(blocks, f"has pages that are only pictures, which are not searched: {listed}" if scanned else "")


def _pages(path: Path) -> tuple[list[list[Line]], list[int]]:
    pages, scanned, characters = [], [], 0
    with _PDFIUM, path.open("rb") as file, closing(_open(file)) as document:
        for number in range(len(document)):
            with closing(document[number]) as page, closing(page.get_textpage()) as text:
                characters += text.count_chars()
                readers.require_size(characters, readers.MAX_TEXT_MB, "unpacks to")
                pages.append(list(_lines(text)))
                if text.count_chars() < MIN_PAGE_CHARS and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])):
                    scanned.append(number + 1)
    return pages, scanned


def _open(file: object) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(file)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise UnreadableDocument("is encrypted; save a copy with no password") from None
        raise


def _lines(page: pdfium.PdfTextPage) -> Iterator[Line]:
    text = page.get_text_range()
    if len(text) != page.count_chars():  # Positions in the text must be PDFium's own.
        codes = (raw.FPDFText_GetUnicode(page, at) for at in range(page.count_chars()))
        text = "".join(chr(code) if code < 0xD800 or 0xDFFF < code < 0x110000 else " " for code in codes)
    for line in LINE.finditer(text):
        words = [word.span() for word in re.compile(r"[^\s\ufffe\x02]+").finditer(text, *line.span())]
        if words and squeeze(line[0]):
            yield _line(page, text, words, line[0].endswith(BROKEN))


def _line(page: pdfium.PdfTextPage, text: str, words: list[tuple[int, int]], hyphenated: bool) -> Line:
    first, last = words[0][0], words[-1][1] - 1
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(page, last, matrix)
    size = round(2 * raw.FPDFText_GetFontSize(page, last) * math.hypot(matrix.c, matrix.d)) / 2
    cuts = [first]
    for (_, end), (start, _) in pairwise(words):
        gap = page.get_charbox(start)[0] - page.get_charbox(end - 1)[2]
        if gap > COLUMN_GAP_EMS * size and not LIST_MARKER.fullmatch(text[first:end] + " "):
            cuts.append(start)
    _, bottom, right, _ = page.get_charbox(last, loose=True)
    cells = tuple(squeeze(text[start:end]) for start, end in pairwise([*cuts, last + 1]))
    starts = tuple(page.get_charbox(cut)[0] for cut in cuts)
    return Line(cells, starts, right, bottom, size, _is_bold(page, first) and _is_bold(page, last), hyphenated)


def _is_bold(page: pdfium.PdfTextPage, at: int) -> bool:
    name = ctypes.create_string_buffer(256)
    raw.FPDFText_GetFontInfo(page, at, name, len(name), None)
    return b"bold" in name.value.lower()


def _without_running_lines(pages: list[list[Line]]) -> list[list[Line]]:
    """Drop headers and footers: lines that recur, but for a page number, at one height near most pages' edges."""

    def keys(line: Line, number: int) -> set[tuple[str, int]]:
        unnumbered = "#" if line.text.isdecimal() else re.sub(rf"\b{number}\b", "#", line.text, count=1)
        return {(line.text, round(line.baseline)), (unnumbered, round(line.baseline))}

    seen: Counter[tuple[str, int]] = Counter()
    for number, page in enumerate(pages, 1):
        by_height = sorted(page, key=lambda line: line.baseline)
        seen.update({k for line in by_height[:MARGIN_LINES] + by_height[-MARGIN_LINES:] for k in keys(line, number)})
    running = {k for k, count in seen.items() if count >= max(2, 0.6 * len(pages))}
    return [[line for line in page if not keys(line, number) & running] for number, page in enumerate(pages, 1)]


def _blocks(lines: list[Line], page: int, levels: dict[float, int]) -> Iterator[Block]:
    for is_table, run in groupby(zip(lines, _in_table(lines), strict=True), key=lambda pair: pair[1]):
        members = [line for line, _ in run]
        if is_table:
            yield from _table(members, page)
            continue
        for paragraph in _paragraphs(members):
            text = "".join(line.text + ("-" if line.hyphenated else " ") for line in paragraph).strip()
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
            or (above.size != below.size or above.bold != below.bold)
            and not below.text[0].islower()
            or (stops_short and above.text.endswith((".", ":", "?", "!")))
            or (LIST_MARKER.match(below.text) and (stops_short or not above.text[-1].isalpha()))
        ):
            yield paragraph
            paragraph = []
        paragraph.append(below)
    yield paragraph
