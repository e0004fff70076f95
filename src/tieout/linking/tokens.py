"""Cut a question into words, numbers, quotations and signs."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from tieout.language.vocabulary import section

_TOKEN = re.compile(
    r"""(?<!\w)(?:"(?P<double>[^"]+)"|'(?P<single>[^']+(?:(?<=\w)'\w[^']*)?)'(?!\w)|'\d\d(?![\w']))
    | \d+\.\d+[^\W_]* | (?<![^\W\d])(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(?![^\W_])
    | [^\W_]+?(?=n't\b) | n't | '(?:s|re|ve|ll|d|m)\b | [^\W_]+ | [<>!=]= | <> | [^\w\s'"`]""",
    re.VERBOSE | re.IGNORECASE,
)
_PLAIN_MARKS = str.maketrans("“”„‘’–—−≥≤", '"""\'\'---><')
_CONTRACTED = {"n't": "not", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would", "'m": "am", "&": "and"}
_BEFORE_NOT = {"ca": "can", "wo": "will"}
_RUN_TOGETHER = dict.fromkeys(("dont", "doesnt", "didnt", "havent", "hasnt", "isnt", "arent", "wasnt", "werent"), "not")
_RUN_TOGETHER |= {"whats": "what", "whos": "who", "wheres": "where"}


@dataclass(frozen=True, slots=True)
class Token:
    text: str
    """As typed, without quotation marks."""
    word: str
    """In lower case, with contractions undone."""
    start: int
    end: int
    quoted: bool = False

    @property
    def is_sign(self) -> bool:
        return not self.quoted and not self.word[-1].isalnum()


def tokenize(question: str) -> list[Token]:
    """
    >>> [token.word for token in tokenize("Who hasn't paid $1,200.50 for 'Blue Sky'?")]
    ['who', 'has', 'not', 'paid', '$', '1,200.50', 'for', 'blue sky', '?']
    """
    text = question.replace("≥", ">=").replace("≤", "<=").translate(_PLAIN_MARKS)
    tokens: list[Token] = []
    for match in _TOKEN.finditer(text):
        quotation = (match["double"] or match["single"] or "").strip()
        word = (quotation or match[0]).lower()
        if not quotation:
            word = _CONTRACTED.get(word) or _RUN_TOGETHER.get(word) or word
            word = _BEFORE_NOT.get(word, word) if text.startswith("n't", match.end()) else word
            word = (
                "is" if word == "'s" and tokens and tokens[-1].word in ("what", "who", "that", "there", "it") else word
            )
        tokens.append(Token(quotation or match[0], word, match.start(), match.end(), bool(quotation)))
    return tokens


def is_asked_for(tokens: list[Token], at: int) -> bool:
    """Whether a noun that often says nothing stands where a column's name would: "name and type", "average size"."""
    before = tokens[at - 1].word if at else "."
    after = tokens[at + 1].word if at + 1 < len(tokens) else "."
    if tokens[at].word in ("size", "sizes"):
        return before in ("average", "total", "a", "and", ",", "maximum", "minimum", "by") or before.endswith("est")
    if tokens[at].word == "status" and before in (".", "the") and after == "of":
        return True
    ends = after in (".", "?", ",", "and")
    return tokens[at].word in question_words("kinds") and (
        (before in ("and", ",") and (ends or after == "of")) or (before in ("each", "by", "per", "different") and ends)
    )


def spelled(tokens: list[Token]) -> str:
    """The tokens as they were typed."""
    gaps = ("", *(" " * (after.start > before.end) for before, after in pairwise(tokens)))
    return "".join(gap + token.text for gap, token in zip(gaps, tokens, strict=False))


def fold(text: str) -> str:
    """Text without its case, accents or punctuation, which is how stored values are matched.

    >>> fold("São-Paulo (SP)")
    'sao paulo sp'
    """
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


@cache
def question_words(name: str) -> frozenset[str]:
    """One of the lists in questions.toml."""
    return frozenset(section("questions", "lists")[name])
