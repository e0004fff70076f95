"""Which words of a schema a word of a question may stand for, and on what grounds."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from tieout.language.lexicon import look_up
from tieout.language.vocabulary import section
from tieout.linking.tokens import question_words
from tieout.semantic.naming import singular

GROUNDS = (
    "same",
    "inflected",
    "abbreviated",
    "typo",
    "implied",
    "thesaurus",
    "derived",
    "synonym",
    "broader",
    "narrower",
)
"""The strongest first."""


class Likeness:
    def __init__(self, words: Iterable[str]) -> None:
        self._words = sorted(set(words))
        self._by: dict[str, dict[str, set[str]]] = {
            way: defaultdict(set) for way in ("same", "base", "derived", "broader")
        }
        self._found: dict[str, dict[str, str]] = {}
        for word in self._words:
            entry = look_up(word)
            for way, keys in (
                ("same", [singular(word)]),
                ("base", entry.bases),
                ("derived", entry.derived),
                ("broader", entry.broader),
            ):
                for key in keys:
                    self._by[way][key].add(word)

    def of(self, word: str) -> dict[str, str]:
        """Schema words, each with its strongest ground. The word may be a phrase of the thesaurus."""
        if word not in self._found:
            found: dict[str, str] = {}
            for ground, words in self._by_ground(word):
                for each in sorted(words):
                    found.setdefault(each, ground)
            if len(self._found) > 20_000:
                self._found = {}
            self._found[word] = found
            return found
        return self._found[word]

    def _by_ground(self, word: str) -> Iterable[tuple[str, set[str]]]:
        entry = look_up(word)
        forms = {*entry.bases, singular(word)}
        yield "same", self._among("same", [singular(word)])
        if word in question_words("function") or not word[0].isalpha():
            return
        yield "inflected", self._among("base", forms)
        yield "abbreviated", self._among("base", section("names", "abbreviations").get(word, ()))
        # A schema's own misspelling is as likely as the question's.
        yield "typo", {each for each in misspellings(word, self._words) if not (entry.parts and look_up(each).parts)}
        implies = section("thesaurus", "implies")
        yield "implied", self._among("base", (other for form in forms for other in implies.get(form, ())))
        yield "thesaurus", self._among("base", (other for form in forms for other in _thesaurus().get(form, ())))
        yield "derived", self._among("base", entry.derived) | self._among("derived", forms)
        if word not in question_words("filler"):
            yield "synonym", self._among("base", entry.synonyms)
            yield "broader", self._among("broader", forms)
            yield "narrower", self._among("base", entry.broader)

    def _among(self, way: str, keys: Iterable[str]) -> set[str]:
        return {word for key in keys for word in self._by[way].get(key, ())}


def misspellings(word: str, among: list[str]) -> list[str]:
    """The nearest words within a slip or two of the keyboard.

    >>> misspellings("invocies", ["invoice", "voices", "income"])
    ['invoice']
    """
    if len(word) < 4 or not word.replace(" ", "").isalpha():
        return []
    slips = 1 if len(word) < 8 else 2
    near = [
        (distance, other)
        for form in {word, singular(word)}
        for other, distance, _ in process.extract(form, among, scorer=OSA.distance, score_cutoff=slips)
        if other[0] == word[0] and len(other) > 3
    ]
    return sorted({other for distance, other in near if distance == min(near)[0]})


@cache
def _thesaurus() -> dict[str, set[str]]:
    same: dict[str, set[str]] = defaultdict(set)
    for group in section("thesaurus", "words")["same"]:
        for word in group:
            same[word].update(group)
    return dict(same)
