"""The manual's pages, read as Markdown. docs/contributing.md says how an example is marked."""

import re
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

PROJECT = Path(__file__).parents[2]
PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]

_NOT_RUN = re.compile(r"<!-- not run: \S.*-->")
_ASK = re.compile(r"<!-- ask(?:: (\w+))? -->")


@dataclass(frozen=True)
class Block:
    language: str
    text: str
    runs: bool


def read(page):
    return SyntaxTreeNode(MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8")))


def blocks(page):
    fences = _within(read(page), "fence")
    return [Block(each.info, each.content, not _NOT_RUN.match(_comment_before(each))) for each in fences]


def questions(page):
    """Each with the demo that it is for, or None for the sample folder, and whether it follows on from the last."""
    for node in read(page).walk():
        if node.type == "td" and (marked := _inline(_ASK, node)):
            yield marked[1], _words(node), False
        elif marked := _ASK.match(_comment_before(node)):
            rows = [row for row in _within(node, "tr") if not _inline(_NOT_RUN, row)]
            spans = [each for row in rows for each in _within(row, "code_inline")]
            for each in spans or _within(node, "list_item"):
                before = each.previous_sibling
                yield marked[1], _words(each), bool(spans and before and before.content == ", then ")


def links(page):
    return [each.attrs.get("href") or each.attrs["src"] for each in _within(read(page), "link", "image")]


def anchors(page):
    """As GitHub makes them."""
    return {re.sub(r"[^\w -]", "", _words(each).lower()).replace(" ", "-") for each in _within(read(page), "heading")}


def _within(node, *types):
    return [each for each in node.walk() if each.type in types]


def _words(node):
    return "".join(each.content or " " for each in _within(node, "text", "code_inline", "softbreak")).strip()


def _inline(marker, node):
    return marker.search("".join(each.content for each in _within(node, "html_inline")))


def _comment_before(node):
    before = node.previous_sibling
    return before.content if before and before.type == "html_block" else ""
