"""What every format is read into: a flat run of headings, paragraphs, list items and table rows."""

from dataclasses import dataclass

from tieout.errors import TieoutError

CELL_SEPARATOR = " | "
BOLD_LEVEL = 20
"""The heading level of a line that is only set in bold: below any real or numbered heading."""


class UnreadableDocument(TieoutError):
    """The message completes a sentence that starts with the file's name."""


@dataclass(frozen=True)
class Block:
    text: str
    """As a reader sees it: markup is gone and white space is collapsed."""
    level: int = 0
    """Above 0 for a heading; a lower level contains the higher ones."""
    page: int | None = None
    depth: int = 0
    """How many lists it is inside."""
    labelled: str = ""
    """For a table row, its cells each with their column's header."""


@dataclass(frozen=True)
class Contents:
    blocks: list[Block]
    problem: str = ""
    """Why some of the document is missing from the blocks."""


def table_row(cells: list[str], headers: list[str], page: int | None = None) -> Block:
    """A row that reads as written, and is matched with its headers.

    >>> table_row(["Gold", "", "60 days"], ["Tier", "Fee", "Terms"]).labelled
    'Tier: Gold; Terms: 60 days'
    """
    padded = headers + [""] * (len(cells) - len(headers))
    named = (f"{header}: {cell}" if header else cell for header, cell in zip(padded, cells, strict=False) if cell)
    return Block(CELL_SEPARATOR.join(filter(None, cells)), page=page, labelled="; ".join(named))


def squeeze(text: str) -> str:
    """Collapse white space, and drop the invisible characters that would split a word or drive a terminal."""
    return " ".join(text.translate(_INVISIBLE).split())


_INVISIBLE = dict.fromkeys(
    [*range(9), *range(14, 28), *range(127, 133), *range(134, 160), 0xAD, 0x200B, 0xFEFF, 0xFFFE]
)
