"""HTML, which Markdown and Word documents are also turned into."""

from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from tieout.documents.blocks import BOLD_LEVEL, Block, squeeze, table_row
from tieout.documents.outline import looks_like_title

# Struck-out text is dropped with the page's furniture, so that a withdrawn threshold is never quoted as current.
UNREAD = (
    "script, style, noscript, template, svg, nav, button, select, iframe, del, s, strike, [hidden], [role=navigation]"
)
HEADINGS = {f"h{level}": level for level in range(1, 7)}
LISTS = frozenset({"ul", "ol"})
BREAKS = frozenset(
    {"p", "div", "li", "dl", "dt", "dd", "pre", "blockquote", "section", "article", "main", "aside", "header", "footer"}
    | {"figure", "figcaption", "details", "summary", "form", "fieldset", "address", "center", "hr", "br", "caption"}
    | {"table", "tr", "td", "th", *LISTS, *HEADINGS}
)
BOLD = frozenset({"b", "strong"})
MAX_HEADER_CHARS = 60
MAX_CELL_CHARS = 1_000
"""A table with a longer cell is laying out the page, and is read as running text."""
MAX_SPAN = 100


def read_html(markup: str) -> list[Block]:
    body = LexborHTMLParser(markup).body
    if body is None:
        return []
    for node in reversed(body.css(UNREAD)):
        node.decompose()
    # Old editors leave these unclosed, which nests them thousands deep.
    body.unwrap_tags(["font", "span"])
    return _Flow().read(body)


class _Flow:
    """Gathers inline text, and closes a block at each element that starts a new line."""

    def __init__(self) -> None:
        self._blocks: list[Block] = []
        self._pieces: list[str] = []
        self._all_bold = True
        self._marker = ""
        self._depth = 0

    def read(self, node: LexborNode) -> list[Block]:
        self._children(node, bold=False)
        self._close()
        return [block for block in self._blocks if block.text]

    def _children(self, node: LexborNode, bold: bool) -> None:
        for child in node.iter(include_text=True):
            if child.is_text_node:
                self._pieces.append(text := child.text_content or "")
                self._all_bold &= bold or not text.strip()
            elif child.tag in BREAKS:
                self._close()
                self._element(child, bold)
                self._close()
            elif child.is_element_node:
                # A footnote mark must not run into the figure before it.
                self._pieces.append(" " if child.tag == "sup" and child.text()[:1].isdigit() else "")
                self._children(child, bold or child.tag in BOLD)

    def _element(self, node: LexborNode, bold: bool) -> None:
        if node.tag in HEADINGS:
            self._blocks.append(Block(_text(node).strip("¶#§ "), level=HEADINGS[node.tag]))
        elif node.tag == "table":
            self._blocks += _table(node)
        elif node.tag == "li":
            self._marker = (node.attributes.get("data-marker") or "-") + " "
            self._depth += 1
            self._children(node, bold)
            self._close()
            self._depth -= 1
            self._marker = ""
        else:
            self._children(node, bold or node.tag in ("dt", "summary"))

    def _close(self) -> None:
        if text := squeeze("".join(self._pieces)):
            is_title = self._all_bold and not self._depth and looks_like_title(text, emphasised=True)
            self._blocks.append(Block(self._marker + text, level=BOLD_LEVEL if is_title else 0, depth=self._depth))
            self._marker = ""
        self._pieces, self._all_bold = [], True


def _text(node: LexborNode) -> str:
    return " ".join(block.text for block in _Flow().read(node))


def _table(table: LexborNode) -> Iterator[Block]:
    rows: list[list[LexborNode]] = []
    for part in table.iter():
        if part.tag == "caption":
            yield Block(_text(part))
        rows += ([cell for cell in row.iter() if cell.tag in ("td", "th")] for row in part.iter() if row.tag == "tr")
    headers: list[str] = []
    spanning: dict[int, tuple[str, int]] = {}
    for at, row in enumerate(rows):
        contents = [_Flow().read(cell) for cell in row]
        texts = [" ".join(block.text for block in blocks) for blocks in contents]
        columns = _columns(row, texts, spanning)
        if len(columns) == 1 or len(set(columns)) == 1 or any(len(text) > MAX_CELL_CHARS for text in texts):
            yield from (block for blocks in contents for block in blocks)
        elif _is_header(row, texts, first=at == 0):
            above = headers if len(headers) == len(columns) and at == 1 else [""] * len(columns)
            headers = [own if top in ("", own) else f"{top} {own}" for top, own in zip(above, columns, strict=True)]
            yield table_row(texts, [])
        else:
            yield Block(table_row(texts, []).text, labelled=table_row(columns, headers).labelled)


def _columns(row: list[LexborNode], texts: list[str], spanning: dict[int, tuple[str, int]]) -> list[str]:
    """The text under each column, repeating merged cells. `spanning` carries them down: column -> (text, rows left)."""
    filled = {column: text for column, (text, left) in spanning.items() if left}
    spanning.update({column: (text, spanning[column][1] - 1) for column, text in filled.items()})
    column = 0
    for cell, text in zip(row, texts, strict=True):
        for _ in range(_span(cell, "colspan")):
            while column in filled:
                column += 1
            filled[column] = text
            spanning[column] = (text, _span(cell, "rowspan") - 1)
    return [filled.get(column, "") for column in range(max(filled, default=-1) + 1)]


def _span(cell: LexborNode, attribute: str) -> int:
    written = cell.attributes.get(attribute) or ""
    return min(max(int(written), 1), MAX_SPAN) if written.isdecimal() else 1


def _is_header(row: list[LexborNode], texts: list[str], first: bool) -> bool:
    """Word tables rarely mark their header, so a first row of short labels with no figures counts as one."""
    if all(cell.tag == "th" for cell in row):
        return True
    return first and all(len(text) <= MAX_HEADER_CHARS and not any(map(str.isdigit, text)) for text in texts)
