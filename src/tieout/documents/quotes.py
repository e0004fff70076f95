"""Find quoted words in a document, whatever the white space, punctuation and markup between them."""

import re
import unicodedata
from bisect import bisect_right
from itertools import accumulate

from tieout.answer import MAX_SNIPPET_CHARS, Citation
from tieout.documents.blocks import squeeze
from tieout.documents.passages import Passage, Sentence

# A figure is one token, with its sign and separators, so "5,000" is not found in "5,000,000" nor "15" in "1.5".
TOKEN = re.compile(r"(?:(?<![\w%])[-−.](?=\d))?\d+(?:[.,]\d+)*|[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]+|[%<>=≤≥≠$€£¥₹]")
MARKUP = re.compile(r"(?<=\])\([^()\s]*\)|</?[A-Za-z][^<>]*>|^\s*>+(?!\s*[=\d$€£])", re.MULTILINE)


def _tokens(text: str) -> list[str]:
    found = TOKEN.findall(unicodedata.normalize("NFKC", text).casefold())
    return [f"[{token}]" if token[-1].isdigit() else token for token in found]


class QuoteFinder:
    """One document, prepared for looking up many quotes."""

    def __init__(self, passages: list[Passage]) -> None:
        self._places = [(passage, at) for passage in passages for at in range(len(passage.sentences))]
        tokens = [_tokens(passage.sentences[at].text) for passage, at in self._places]
        # Words are run together because PDFs break and join them unpredictably. A match still has whole words.
        self._letters = "".join(token for sentence in tokens for token in sentence)
        self._word_edges = set(accumulate((len(token) for sentence in tokens for token in sentence), initial=0))
        self._sentence_ends = list(accumulate(sum(map(len, sentence)) for sentence in tokens))

    def find(self, quote: str) -> Citation | None:
        for written in (quote, MARKUP.sub(" ", quote)):
            letters = "".join(_tokens(squeeze(written)))
            start = self._letters.find(letters) if letters else -1
            while start >= 0:
                if {start, start + len(letters)} <= self._word_edges:
                    return self._cite(
                        *(bisect_right(self._sentence_ends, at) for at in (start, start + len(letters) - 1))
                    )
                start = self._letters.find(letters, start + 1)
        return None

    def _cite(self, first: int, last: int) -> Citation:
        """The passages that the quote touches or, where they are too long, its own sentences."""
        (opening, before), (closing, within) = self._places[first], self._places[last]
        whole = self._sentences(first - before, last + len(closing.sentences) - within)
        cited = Passage(opening.source, opening.header_path, opening.page, whole)
        if len(cited.text) > MAX_SNIPPET_CHARS:
            cited = Passage(opening.source, opening.header_path, opening.page, self._sentences(first, last + 1))
        return cited.cite()

    def _sentences(self, start: int, stop: int) -> tuple[Sentence, ...]:
        return tuple(passage.sentences[at] for passage, at in self._places[start:stop])
