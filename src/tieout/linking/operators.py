"""Spans that are general vocabulary: counting, comparing, ranking, grouping, negating."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from tieout.language.lexicon import look_up
from tieout.language.vocabulary import section
from tieout.linking.meanings import Currency, Operator
from tieout.linking.numbers import currency_named
from tieout.linking.spelling import Spellings
from tieout.linking.tokens import Token, question_words

MAX_OPERATOR_TOKENS = 6
_DEGREE = {"most": ("most", "max"), "least": ("most", "min"), "more": ("compare", ">"), "less": ("compare", "<")}
_ENDS = re.compile(
    r"(?P<first>most|least|best|worst|\w+est)(?: (?P<own>(?!to\b|first\b)\w+))? "
    r"(?:first\b|to (?:the )?(?:most|least|best|worst|\w+est)\b(?: (?P<shared>\w+))?)"
)
_IRREGULAR = {
    "first": ("most", "early"),
    "last": ("most", "late"),
    "better": ("compare", "good"),
    "worse": ("compare", "bad"),
}


def operator_links(tokens: list[Token]) -> Iterator[Operator | Currency]:
    words = ["" if token.quoted else token.word for token in tokens]
    for start, word in enumerate(words):
        for end in range(start + 1, min(start + MAX_OPERATOR_TOKENS, len(words)) + 1):
            said = [each for each in words[start:end] if each not in ("-", ".")]
            said = (
                said
                if " ".join(said) in _operators() or "to" not in said or "the" in (word, words[end - 1])
                else [each for each in said if each != "the"]
            )
            if not said or word in ("-", ".") or "" in said or words[end - 1] in ("-", "."):
                continue
            phrase = " ".join(said)
            content = sum(each not in question_words("function") for each in said)
            for kind, variant in _operators().get(phrase, ()):
                features = {f"operator:{kind}:{phrase}": 1.0, "operator:words": float(max(content - 1, len(said) > 1))}
                yield Operator(kind, variant, start=start, end=end, features=features, plural=phrase.endswith("s"))
            if code := currency_named(phrase):
                yield Currency(code, start=start, end=end, features={"operator:words": len(said) - 1.0})
        yield from _graded(words, start)
        yield from _from_end_to_end(words, start)
        if word.isalpha() and not look_up(word).parts and word not in question_words("function"):
            for meant in _single_words().near(word) if word not in _operators() else ():
                for kind, variant in _operators()[meant]:
                    note = f'Read "{word}" as "{meant}".'
                    yield Operator(kind, variant, start=start, end=start + 1, features={"name:typo": 1}, note=note)


def is_operator(word: str) -> bool:
    return word in _operators()


def _graded(words: list[str], at: int) -> Iterator[Operator]:
    """Comparatives and superlatives. "max" and ">" follow the adjective's scale; "min" and "<" oppose it."""
    scales, word = section("questions", "scales"), words[at]
    if word == "longest" and (
        length := next(
            (n for n in (2, 3) if words[at + n - 1 : at + n] in (["serving"], ["standing"], ["tenured"])), None
        )
    ):
        yield Operator("most", "max", "senior", start=at, end=at + length, features={"operator:words": 2})
    if word in _DEGREE and at + 1 < len(words) and words[at + 1] in scales:
        yield Operator(*_DEGREE[word], words[at + 1], start=at, end=at + 2, features={"operator:words": 1})
    kind, scale = _IRREGULAR.get(word) or ("most" if word.endswith("est") else "compare", None)
    if word.endswith(("er", "est")) and scale is None:
        scale = next((base for base in look_up(word).bases if base in scales and base != word), None)
    if scale:
        features = {f"operator:{kind}:{word}": 1.0}
        yield Operator(kind, "max" if kind == "most" else ">", scale, start=at, end=at + 1, features=features)


def _from_end_to_end(words: list[str], at: int) -> Iterator[Operator]:
    """A sort order told by its ends: "cheapest first", "from the most to the least expensive"."""
    if words[at : at + 3] in (["starting", "with", "the"], ["starting", "from", "the"]):
        for top in (each for each in _graded([*words, ""], at + 3) if each.kind == "most" and at + 3 < len(words)):
            variant = "scale" if top.variant == "max" else "against_scale"
            yield Operator("direction", variant, top.scale, start=at, end=top.end, features={"operator:words": 2})
    match = _ENDS.match(" ".join(words[at : at + 7]))
    if match is None:
        return
    scales = section("questions", "scales")
    first = match["first"]
    adjectives = [
        base for word in (first, match["own"], match["shared"]) for base in look_up(word or "").bases if base in scales
    ]
    if adjectives or first in _DEGREE or first in ("best", "worst"):
        length = len(match[0].split()) - bool(
            match["shared"] and match["shared"] not in scales and match["shared"] != match["own"]
        )
        own = match["own"] and match["own"] not in scales
        variant = "against_scale" if first in ("least", "worst") else "scale"
        features = {"operator:words": length - 1.0}
        # The measure in "best paid to worst paid" is left for its own link.
        yield Operator(
            "direction",
            variant,
            next(iter(adjectives), "high"),
            start=at,
            end=at + length - bool(own and match["shared"] == match["own"]),
            features=features,
        )


@cache
def _operators() -> dict[str, list[tuple[str, str]]]:
    by_phrase = defaultdict(list)
    for kind, variants in section("questions", "operators").items():
        for variant, phrases in variants.items():
            for phrase in phrases:
                by_phrase[phrase].append((kind, variant))
    return dict(by_phrase)


@cache
def _single_words() -> Spellings:
    return Spellings(phrase for phrase in _operators() if phrase.isalpha())
