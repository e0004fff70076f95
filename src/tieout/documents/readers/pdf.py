"""PDF: lines of text and their geometry, from PDFium."""

import ctypes
import math
import re
import threading
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import pypdfium2 as pdfium  # type: ignore[import-untyped]
from pypdfium2 import raw

from tieout.documents.blocks import Contents, UnreadableDocument, squeeze
from tieout.documents.outline import LIST_MARKER
from tieout.documents.readers import limits
from tieout.documents.readers.layout import Line, lay_out

MIN_PAGE_CHARS = 40
"""A page with a picture and less text than this (a page number, a scanner's stamp) is a scan."""
COLUMN_GAP_EMS = 1.2
# PDFium ends a line with U+FFFE where it finds a word broken by a hyphen.
LINE = re.compile(r"[^\r\n\ufffe\x02]+[\ufffe\x02]?")
WORD = re.compile(r"[^\s\ufffe\x02]+")
BROKEN = ("\ufffe", "\x02")

_PDFIUM = threading.Lock()
"""PDFium is not thread-safe, even across documents."""


def read_pdf(path: Path) -> Contents:
    pages, scanned = _pages(path)
    if len(scanned) == len(pages) or not any(pages):
        raise UnreadableDocument("is a scan with no text in it; run it through OCR and save it again")
    blocks = lay_out(pages)
    listed = ", ".join(map(str, scanned[:10])) + (", ..." if len(scanned) > 10 else "")
    return Contents(blocks, f"has pages that are only pictures, which are not searched: {listed}" if scanned else "")


def _pages(path: Path) -> tuple[list[list[Line]], list[int]]:
    pages, scanned, characters = [], [], 0
    with _PDFIUM, path.open("rb") as file, closing(_open(file)) as document:
        for number in range(len(document)):
            with closing(document[number]) as page, closing(page.get_textpage()) as text:
                characters += text.count_chars()
                limits.require_size(characters, limits.MAX_TEXT_MB, "unpacks to")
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
        words = [word.span() for word in WORD.finditer(text, *line.span())]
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
