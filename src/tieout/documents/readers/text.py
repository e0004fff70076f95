"""Markdown and plain text."""

import re
from collections.abc import Iterator

import chardet
from markdown_it import MarkdownIt

from tieout.documents.blocks import BOLD_LEVEL, Block, UnreadableDocument, squeeze, table_row
from tieout.documents.outline import LIST_MARKER, looks_like_title
from tieout.documents.readers.html import read_html

FRONT_MATTER = re.compile(r"\A---[ \t]*\r?\n[\w-]+:.*?\n---[ \t]*\r?\n", re.DOTALL)
RULED_LINE = re.compile(r"[-=_*+|: ]{3,}")
UNDERLINES = "*=-~^"
"""From the highest heading to the lowest."""
UNDERLINE = re.compile(rf"([{re.escape(UNDERLINES)}])\1{{2,}}")
MAX_TITLE_CHARS = 50
COLUMN_GAP = re.compile(r"\t+| *\| *|(?<![.:?!]) {2,}")


def decode(data: bytes) -> str:
    encoding = chardet.detect(data, max_bytes=len(data) or 1, prefer_superset=True)["encoding"]
    if encoding is None:
        raise UnreadableDocument("does not hold text")
    return data.decode(encoding)


def read_markdown(text: str) -> list[Block]:
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    tokens = markdown.parse(FRONT_MATTER.sub("", text))
    for token in tokens:
        if token.type == "list_item_open" and token.info:
            token.attrSet("data-marker", token.info + token.markup)
    return read_html(markdown.renderer.render(tokens, markdown.options, {}))


def read_plain(text: str) -> list[Block]:
    paragraphs = re.split(r"\n\s*\n", "\n".join(text.splitlines()))
    return [block for paragraph in paragraphs for block in _paragraph(paragraph.strip().splitlines()) if block.text]


def _paragraph(lines: list[str]) -> Iterator[Block]:
    if len(lines) > 1 and UNDERLINE.fullmatch(lines[1].strip()) and len(_cells(lines[0])) == 1:
        yield Block(squeeze(lines[0]), level=UNDERLINES.index(lines[1].strip()[0]) + 1)
        lines = lines[2:]
    lines = [line for line in lines if not RULED_LINE.fullmatch(line)]
    rows = [_cells(line) for line in lines]
    if len(rows) > 1 and len(rows[0]) > 1 and all(len(row) == len(rows[0]) for row in rows):
        yield from (table_row(row, rows[0] if at else []) for at, row in enumerate(rows))
        return
    if lines and _is_title(title := squeeze(lines[0]), "".join(lines[1:2]).strip()):
        yield Block(title, level=BOLD_LEVEL - title.isupper())
        lines = lines[1:]
    yield from _unwrap(lines)


def _is_title(line: str, below: str) -> bool:
    """In capitals, or alone, or too short to have been wrapped onto the new sentence below it."""
    if not (line.isupper() or not below or (len(below) > 2 * len(line) and below[0].isupper())):
        return False
    is_label = len(line) <= MAX_TITLE_CHARS and line[:1].isupper() and not re.search(r"[\d:]", line)
    return looks_like_title(line, emphasised=is_label)


def _cells(line: str) -> list[str]:
    return [line] if LIST_MARKER.match(line.strip()) else [squeeze(cell) for cell in COLUMN_GAP.split(line.strip(" |"))]


def _unwrap(lines: list[str]) -> Iterator[Block]:
    """Join hard-wrapped lines; a list marker starts a new block."""
    groups: list[list[str]] = []
    for line in lines:
        if not groups or LIST_MARKER.match(line.strip()):
            groups.append([])
        groups[-1].append(line)
    for group in groups:
        yield Block(squeeze(" ".join(group)))
