"""Slips of the keyboard: in names and values, and in the small words of a question, as in "how mnay"."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from tieout.language.lexicon import look_up
from tieout.language.vocabulary import section
from tieout.linking.meanings import Phrase
from tieout.linking.tokens import Token, question_words
from tieout.semantic.naming import singular


class Spellings:
    def __init__(self, words: Iterable[str]) -> None:
        self._alike: dict[tuple[str, int], list[str]] = defaultdict(list)
        for word in words:
            if len(word) > 3:
                self._alike[word[0], len(word)].append(word)

    def near(self, word: str) -> list[str]:
        """The nearest words within a slip or two, though never in the first letter.

        >>> Spellings(["invoice", "voices", "income"]).near("invocies")
        ['invoice']
        """
        if len(word) < 4 or not word.replace(" ", "").isalpha():
            return []
        slips = 1 if len(word) < 8 else 2
        near = [
            (distance, other)
            for form in {word, singular(word)}
            for length in range(len(form) - slips, len(form) + slips + 1)
            for other, distance, _ in process.extract(
                form, self._alike.get((word[0], length), ()), scorer=OSA.distance, score_cutoff=slips
            )
        ]
        return sorted({other for distance, other in near if distance == min(near)[0]})


def respelled(question: str, tokens: list[Token], links: list[Phrase]) -> tuple[str, tuple[str, ...]]:
    """The question with such slips mended, and a note on each. A word that means anything as it stands is kept.

    >>> from tieout.linking.tokens import tokenize
    >>> respelled("waht is teh total", tokenize("waht is teh total"), [])[0]
    'what is the total'
    """
    linked = {at for link in links for at in range(link.start, link.end)}
    notes: list[str] = []
    for at, token in reversed(list(enumerate(tokens))):
        named = token.quoted or not (token.text[1:] if at == 0 else token.text).islower()
        if at not in linked and not named and (meant := _meant(token.word)):
            question = question[: token.start] + meant + question[token.end :]
            notes.insert(0, f'Read "{token.text}" as "{meant}".')
    return question, tuple(notes)


def _meant(word: str) -> str | None:
    """The commonest small word one slip away. In a short one, a changed letter is more likely another word."""
    known = look_up(word).parts or word in question_words("function") or word in question_words("filler")
    if known or len(word) < 3 or not word.isalpha() or word in section("names", "abbreviations"):
        return None
    near = process.extract(word, _small_words(), scorer=OSA.distance, score_cutoff=1, limit=None)
    swapped = [other for other, _, _ in near if sorted(other) == sorted(word)]
    others = [other for other, _, _ in near if other[0] == word[0] and (len(word) > 3 or len(other) > 3)]
    return next(iter([*swapped, *others]), None)


@cache
def _small_words() -> list[str]:
    return list(section("questions", "lists")["often_mistyped"])
