"""Documents as a reader sees them, with the place of a cited passage."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

from pydantic import BaseModel

from tieout.answering.knowledge import Snapshot
from tieout.documents.blocks import Contents
from tieout.documents.readers import read_document
from tieout.folder import FileStamp
from tieout.store import NotFound


class DocumentSummary(BaseModel):
    source: str
    passages: int
    pages: int | None
    problem: str | None
    """Why some or all of it cannot be searched. It completes a sentence that starts with the source."""


class DocumentBlock(BaseModel):
    text: str
    level: int
    """Above 0 for a heading; a lower level contains the higher ones."""
    depth: int
    """How many lists it is inside."""
    page: int | None


class Highlight(BaseModel):
    block: int
    start: int
    end: int
    """Offsets in the block's text, in code points."""


class Document(BaseModel):
    source: str
    blocks: list[DocumentBlock]
    highlights: list[Highlight]
    """Where the quote stands. Empty when the document no longer holds it."""
    problem: str | None


def summarise(snapshot: Snapshot) -> list[DocumentSummary]:
    library = snapshot.library
    library.refresh()
    problems, pages = dict(library.problems()), defaultdict[str, list[int]](list)
    for passage in library.passages():
        pages[passage.source].append(passage.page or 0)
    return [
        DocumentSummary(
            source=source,
            passages=len(pages[source]),
            pages=max(pages[source], default=0) or None,
            problem=problems.get(source),
        )
        for source in library.sources
    ]


def open_document(root: Path, source: str, quote: str, snapshot: Snapshot) -> Document:
    snapshot.library.refresh()
    if source not in snapshot.library.sources or not (root / source).is_file():
        raise NotFound(f'There is no document "{source[:200]}".')
    contents = _read(root / source, FileStamp.of((root / source).stat()))
    blocks = [DocumentBlock(text=b.text, level=b.level, depth=b.depth, page=b.page) for b in contents.blocks]
    highlights = _place(quote, [block.text for block in blocks])
    return Document(source=source, blocks=blocks, highlights=highlights, problem=contents.problem or None)


@lru_cache(maxsize=4)
def _read(path: Path, stamp: FileStamp) -> Contents:
    return read_document(path)


def _place(quote: str, texts: Sequence[str]) -> list[Highlight]:
    r"""White space is ignored, since a snippet joins blocks with its own.

    >>> [tuple(dict(each).values()) for each in _place("is due.\nPay", ["It is due.", "Pay now."])]
    [(0, 3, 10), (1, 0, 3)]
    """
    wanted, packed = "".join(quote.split()), ["".join(text.split()) for text in texts]
    start = "".join(packed).find(wanted) if wanted else -1
    if start < 0:
        return []
    starts, end = list(accumulate(map(len, packed), initial=0)), start + len(wanted)
    highlights = []
    for block in range(bisect_right(starts, start) - 1, bisect_right(starts, end - 1)):
        letters = [at for at, letter in enumerate(texts[block]) if not letter.isspace()]
        if held := letters[max(start - starts[block], 0) : end - starts[block]]:
            highlights.append(Highlight(block=block, start=held[0], end=held[-1] + 1))
    return highlights
