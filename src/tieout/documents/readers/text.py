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
    if len(lines) > 1 and re.fullmatch(r"={3,}|-{3,}", lines[1].strip()) and len(_cells(lines[0])) == 1:
        yield Block(squeeze(lines[0]), level=1 if "=" in lines[1] else 2)
        lines = lines[2:]
    lines = [line for line in lines if not RULED_LINE.fullmatch(line)]
    rows = [_cells(line) for line in lines]
    if len(rows) > 1 and len(rows[0]) > 1 and all(len(row) == len(rows[0]) for row in rows):
        yield from (table_row(row, rows[0] if at else []) for at, row in enumerate(rows))
        return
    if lines and looks_like_title(title := squeeze(lines[0])) and (title.isupper() or len(lines) == 1):
        yield Block(title, level=BOLD_LEVEL - title.isupper())
        lines = lines[1:]
    yield from _unwrap(lines)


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
