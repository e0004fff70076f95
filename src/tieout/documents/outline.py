"""Give each block its place in the document: the headings above it and the line that leads into it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tieout.documents.blocks import BOLD_LEVEL, Block

LIST_MARKER = re.compile(r"(?:[-*•◦▪●■–\uf0a7\uf0b7]|\(?(?:\d{1,3}|[a-z]|[ivx]{1,4})[.)]|\d{1,3}(?:\.\d{1,3})+\.?)\s")
CLAUSE = re.compile(r"(?P<number>\d{1,3}\.(?:\d{1,3}\.?)*)\s+(?P<title>[A-Z][^.:;]{1,70})(?:[.:](?:\s|$)|$)")
"""A numbered clause that opens with its title, as contracts do: "8.3. Warranty Remedy. Provider will..."."""
CLAUSE_LEVEL = 10
MINOR_WORDS = frozenset({"with", "from", "into", "upon", "over", "under", "this", "that", "after", "between"})
MAX_TITLE_WORDS = 14
MAX_CONTEXT_CHARS = 200


@dataclass(frozen=True)
class Placed:
    block: Block
    header_path: tuple[str, ...]
    lead: str
    """For a list item, the words that introduce its list, without which it often means nothing."""


def looks_like_title(text: str, emphasised: bool = False) -> bool:
    """Whether a line that is not marked as a heading reads as one.

    >>> [looks_like_title(line) for line in ("Terms of Sale", "SICK LEAVE", "Pay within 30 days.", "see below")]
    [True, True, False, False]
    """
    words = text.split()
    if len(words) > MAX_TITLE_WORDS or text.endswith((".", ",", ";", "!")) or not any(map(str.isalpha, text)):
        return False
    return emphasised or (not text.startswith(("-", "*", "•")) and _is_capitalised(words))


def _is_capitalised(words: list[str]) -> bool:
    return not words[0][0].islower() and not any(
        word[0].islower() for word in words if len(word) > 3 and word not in MINOR_WORDS
    )


def place(blocks: list[Block]) -> Iterator[Placed]:
    """Every block but the headings, which become paths.

    A heading that was only guessed from its looks, or has nothing under it, also stays in the text: it may be a rule.
    """
    headings: list[tuple[int, str]] = []
    leads: list[tuple[int, str]] = []
    for at, block in enumerate(blocks):
        level, title = _heading(block)
        if level:
            headings = [*(above for above in headings if above[0] < level), (level, title[:MAX_CONTEXT_CHARS])]
            leads = []
            has_body = at + 1 < len(blocks) and not 0 < blocks[at + 1].level <= level
            if level < CLAUSE_LEVEL and has_body:
                continue
        depth = block.depth or int(bool(LIST_MARKER.match(block.text)) and not level)
        leads = [above for above in leads if above[0] < depth]
        yield Placed(block, tuple(title for _, title in headings), " ".join(text for _, text in leads))
        if depth or block.text.endswith(":"):
            leads.append((depth, block.text.rpartition(". ")[2][-MAX_CONTEXT_CHARS:]))


def _heading(block: Block) -> tuple[int, str]:
    clause = CLAUSE.match(block.text)
    if clause and not block.depth and not block.labelled and not 0 < block.level < CLAUSE_LEVEL:
        words = clause["title"].split()
        if block.level or (len(words) <= 8 and _is_capitalised(words)):
            depth = len(re.findall(r"\d+", clause["number"]))
            return min(CLAUSE_LEVEL + depth, BOLD_LEVEL - 2), f"{clause['number']} {clause['title']}"
    return block.level, block.text.rstrip(":")
