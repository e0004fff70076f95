"""Cut a document into sentences, and group them into the passages that are searched."""

import re
import textwrap
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from tieout.answer import MAX_SNIPPET_CHARS, Citation
from tieout.documents.blocks import CELL_SEPARATOR, Block
from tieout.documents.outline import MAX_CONTEXT_CHARS, Placed, place

MAX_PASSAGE_CHARS = 600
SENTENCE_END = re.compile(r"(?:(?<=[.?!])|(?<=[.?!][\"”’)]))\s(?=[^a-z|])|(?<=[。？！])")
NOT_AN_END = re.compile(r"(?:\b(?:[A-Za-z]|Mr|Mrs|Ms|Dr|No|Inc|Ltd|Co|vs|approx|Sec|Art|St)|^[\d.]+)\.$")


class Sentence(NamedTuple):
    """Or a short table row, or a piece of a very long sentence."""

    text: str
    joint: str
    """What stands between it and the sentence before."""
    lead: str = ""
    """The words that introduce its list, or the start of its long table row."""
    labelled: str = ""
    """For a table row, the wording to match: each cell with its column's header."""


@dataclass(frozen=True)
class Passage:
    source: str
    header_path: tuple[str, ...]
    page: int | None
    sentences: tuple[Sentence, ...]

    @property
    def text(self) -> str:
        return join(self.sentences)

    @property
    def wording(self) -> str:
        """What is matched against a question: the text, with its headings, lead-in and table headers."""
        body = " ".join(sentence.labelled or sentence.text for sentence in self.sentences)
        return " ".join(filter(None, [*(f"{title}:" for title in self.header_path), self.sentences[0].lead, body]))

    def cite(self) -> Citation:
        snippet = self.text[:MAX_SNIPPET_CHARS]
        return Citation(source=self.source, header_path=self.header_path, page=self.page, snippet=snippet)


def join(sentences: Sequence[Sentence]) -> str:
    return "".join(sentence.joint + sentence.text for sentence in sentences).lstrip()


def split_passages(source: str, blocks: list[Block]) -> list[Passage]:
    """Passages in reading order. They do not overlap, and none crosses a heading or a page."""
    passages = []
    for (header_path, page), section in groupby(place(blocks), key=lambda each: (each.header_path, each.block.page)):
        sentences = [sentence for placed in section for sentence in _sentences(placed)]
        passages += [Passage(source, header_path, page, tuple(group)) for group in _group(sentences)]
    return passages


def _sentences(placed: Placed) -> Iterator[Sentence]:
    block, lead = placed.block, placed.lead
    if block.labelled and len(block.text) <= MAX_PASSAGE_CHARS:
        yield Sentence(block.text, "\n", lead, block.labelled)
        return
    if block.labelled:
        lead = block.labelled[: len(block.text.partition(CELL_SEPARATOR)[0]) + MAX_CONTEXT_CHARS // 2]
    end = 0
    for text in split_sentences(block.text):
        for piece in textwrap.wrap(text, MAX_PASSAGE_CHARS) if len(text) > MAX_PASSAGE_CHARS else [text]:
            start = block.text.index(piece, end)
            yield Sentence(piece, block.text[end:start] if end else "\n", lead)
            end = start + len(piece)


def split_sentences(text: str) -> Iterator[str]:
    """
    >>> list(split_sentences("2.1. Pay Acme Inc. $1.50 a day, e.g. Mondays. Is it late? No."))
    ['2.1. Pay Acme Inc. $1.50 a day, e.g. Mondays.', 'Is it late?', 'No.']
    """
    start = 0
    for gap in SENTENCE_END.finditer(text):
        if not NOT_AN_END.search(text[max(start, gap.start() - 16) : gap.start()]):
            yield text[start : gap.start()].strip()
            start = gap.end()
    if rest := text[start:].strip():
        yield rest


def _group(sentences: list[Sentence]) -> Iterator[list[Sentence]]:
    """Split at the weakest join until every group fits.

    Ties go by a hash of the words, not by position, so an edit moves only the cuts beside it and the rest of a long
    section keeps its vectors.
    """
    weakness = [(s.joint == "\n", not s.lead, zlib.crc32(s.text.encode())) for s in sentences]
    ends = [0]
    for sentence in sentences:
        ends.append(ends[-1] + len(sentence.text) + 1)
    pending = [(0, len(sentences))]
    while pending:
        start, stop = pending.pop()
        if stop - start == 1 or ends[stop] - ends[start] <= MAX_PASSAGE_CHARS:
            yield sentences[start:stop]
            continue
        edge = MAX_PASSAGE_CHARS // 4
        inner = [at for at in range(start + 1, stop) if ends[start] + edge <= ends[at] <= ends[stop] - edge]
        middle = (start + stop) // 2
        # Repeated lines share a hash; taking the middle one keeps the work at n log n.
        cut = max(inner or range(start + 1, stop), key=lambda at: (weakness[at], -abs(at - middle)))
        pending += [(cut, stop), (start, cut)]
