"""Which words of a schema a word of a question may stand for, and on what grounds."""

from collections import defaultdict
from collections.abc import Container, Iterable
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from tieout.embeddings import embed
from tieout.language.aliases import aliases_of
from tieout.language.lexicon import look_up, respellings
from tieout.language.vocabulary import section
from tieout.linking.spelling import Spellings
from tieout.linking.tokens import question_words
from tieout.semantic.inference.wording import shortens
from tieout.semantic.naming import singular

GROUNDS = (
    "same",
    "inflected",
    "abbreviated",
    "typo",
    "alias",
    "implied",
    "thesaurus",
    "derived",
    "prefix",
    "akin",
    "synonym",
    "broader",
    "narrower",
)
"""The strongest first."""
STRONG = frozenset(GROUNDS[: GROUNDS.index("akin")])
MIN_SIMILARITY = 0.38
MAX_EMBEDDED = 1500


if TYPE_CHECKING:
    import numpy as np


class Likeness:
    def __init__(self, words: Iterable[str]) -> None:
        self._words = sorted(set(words))
        self._spellings = Spellings(self._words)
        self._by: dict[str, dict[str, set[str]]] = {
            way: defaultdict(set) for way in ("same", "base", "derived", "broader", "start", "alias", "akin")
        }
        self._found: dict[str, dict[str, str]] = {}
        self._unknown: dict[str, list[str]] = defaultdict(list)
        self._meaningful = [word for word in self._words if look_up(word).parts and len(word) > 2][:MAX_EMBEDDED]
        self._vectors: np.ndarray | None = None
        for word in self._words:
            entry = look_up(word)
            if (
                word.isalpha()
                and len(word) >= 3
                and word not in section("names", "abbreviations")
                and not entry.common
                and (len(word) == 3 or not entry.parts)
            ):
                self._unknown[word[0]].append(word)
            aliases = [aliases_of(head) for head in {singular(word), *entry.bases[: None if entry.participle else 1]}]
            for way, keys in (
                ("alias", [said for same, _ in aliases for said in same]),
                ("akin", [said for _, loose in aliases for said in loose]),
                ("same", [singular(word)]),
                ("base", entry.bases),
                ("derived", entry.derived),
                ("broader", entry.broader),
                ("start", [word[:5]]),
            ):
                for key in keys:
                    self._by[way][key].add(word)

    def of(self, word: str) -> dict[str, str]:
        """Schema words, each with its strongest ground. The word may be a phrase of the thesaurus."""
        if word not in self._found:
            found: dict[str, str] = {}
            for ground, words in self._by_ground(word):
                for each in sorted(each for each in words if not _are_counterparts(word, each)):
                    found.setdefault(each, ground)
            if len(self._found) > 20_000:
                self._found = {}
            self._found[word] = found
            return found
        return self._found[word]

    def on_grounds(self, word: str, grounds: Container[str]) -> set[str]:
        """Schema words on any of these grounds, whether or not there is a stronger."""
        found = {each for ground, words in self._by_ground(word) if ground in grounds for each in words}
        return found & self.of(word).keys()

    def knows(self, phrase: str) -> bool:
        """Whether several words together may stand for one."""
        listed = (section("thesaurus", "implies"), self._by["alias"], self._by["akin"])
        return any(form in each for form in (phrase, singular(phrase)) for each in listed)

    def near(self, word: str) -> dict[str, float]:
        """The few schema words nearest in meaning by embedding, with their similarity."""
        if not self._meaningful or singular(word) in section("thesaurus", "words")["exact"]:
            return {}
        if self._vectors is None:
            import numpy as np

            self._vectors = np.array([*map(_vector, self._meaningful)])
        similarity = self._vectors @ _vector(singular(word))
        return {
            self._meaningful[at]: float(similarity[at])
            for at in similarity.argsort()[::-1][:4]
            if similarity[at] >= MIN_SIMILARITY
        }

    def _by_ground(self, word: str) -> Iterable[tuple[str, set[str]]]:
        entry = look_up(word)
        forms = {*entry.bases, singular(word), *([] if entry.parts else [word.removesuffix("s")])}
        yield "same", self._among("same", [singular(word), *([] if entry.parts else forms)])
        graded = word.endswith(("er", "est")) and not section("questions", "scales").keys().isdisjoint(entry.bases)
        if word in question_words("function") or not word[0].isalpha() or graded:
            return
        yield "inflected", self._among("base", forms)
        spelled_out = (
            full
            for form in forms
            for phrase in section("names", "abbreviations").get(form, ())
            for full in phrase.split()[-1:]
        )
        shortened = {
            each
            for each in self._unknown.get(word[0], ())
            if len(word) > len(each) + (1 if len(each) > 3 else 3) and shortens(each, word)
        }
        yield "abbreviated", self._among("base", spelled_out) | (shortened if entry.parts else set())
        # A schema's own misspelling is as likely as the question's.
        misspelt = {each for each in self._spellings.near(word) if not (entry.parts and look_up(each).parts)}
        if not entry.parts and not misspelt and " " not in word:
            misspelt = {
                each for meant in respellings(word) for each, ground in self.of(meant).items() if ground in STRONG
            }
        yield "typo", misspelt
        yield "alias", self._among("alias", forms)
        implies = section("thesaurus", "implies")
        yield "implied", self._among("base", (other for form in forms for other in implies.get(form, ())))
        yield "thesaurus", self._among("base", (other for form in forms for other in _thesaurus().get(form, ())))
        yield "derived", self._among("base", entry.derived) | self._among("derived", forms)
        if word not in question_words("filler") and singular(word) not in section("thesaurus", "words")["exact"]:
            stems = {form.removesuffix("e") for form in forms if len(form) >= 5}
            yield (
                "prefix",
                {
                    each
                    for each in self._by["start"].get(word[:5], ())
                    if any(_share_a_stem(each, stem) for stem in stems)
                },
            )
            yield "akin", self._among("akin", forms)
            yield "synonym", self._among("base", entry.synonyms)
            yield "broader", self._among("broader", forms)
            yield "narrower", self._among("base", entry.broader)

    def _among(self, way: str, keys: Iterable[str]) -> set[str]:
        return {word for key in keys for word in self._by[way].get(key, ())}


@lru_cache(maxsize=4096)
def _vector(word: str) -> "np.ndarray":
    vector: np.ndarray = embed([word])[0]
    return vector


def _are_counterparts(word: str, other: str) -> bool:
    """As an employer and an employee are."""
    first, second = sorted((singular(word), singular(other)))
    return first.endswith("ee") and second.endswith(("er", "or")) and first[:-2] == second[:-2]


def _share_a_stem(word: str, stem: str) -> bool:
    """As fraud and fraudulent do, or cancel and cancelled, but not north and northeast."""
    for base in (base for base in look_up(word).bases if len(base) >= 5):
        short, long = sorted((base, stem), key=len)
        rest = long[len(short) :]
        if long.startswith(short.removesuffix("e")) and rest != "less" and not (len(rest) > 3 and look_up(rest).common):
            return True
    return False


@cache
def _thesaurus() -> dict[str, set[str]]:
    same: dict[str, set[str]] = defaultdict(set)
    for group in section("thesaurus", "words")["same"]:
        for word in group:
            same[word].update(group)
    return dict(same)
