"""An English word list reduced from WordNet 3.0 by scripts/build_lexicon.py."""

import gzip
from bisect import bisect_left
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

from rapidfuzz import process
from rapidfuzz.distance import OSA

from tieout.language.vocabulary import name_words

_ENDINGS = {
    "n": (("s", ""), ("es", ""), ("ies", "y"), ("men", "man")),
    "v": (("s", ""), ("es", ""), ("ies", "y"), ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", "")),
    "a": (("er", ""), ("er", "e"), ("est", ""), ("est", "e")),
}


@dataclass(frozen=True)
class Word:
    parts: str = ""
    """Parts of speech (noun, verb, adjective, adve*r*b) by their letter, the likeliest first. Empty if unknown."""
    bases: tuple[str, ...] = ()
    """Dictionary forms, the word itself included."""
    derived: frozenset[str] = frozenset()
    synonyms: frozenset[str] = frozenset()
    broader: frozenset[str] = frozenset()
    common: bool = False
    participle: bool = False
    """An inflected verb other than the -s form: paid, shipped, shipping."""


@cache
def _lines() -> list[str]:
    return gzip.decompress((files(__package__) / "data/wordnet.tsv.gz").read_bytes()).decode().split("\n")


def _entry(word: str) -> list[str] | None:
    lines = _lines()
    at = bisect_left(lines, word + "\t")
    return lines[at].split("\t")[1:] if at < len(lines) and lines[at].startswith(word + "\t") else None


@lru_cache(maxsize=50_000)
def look_up(word: str) -> Word:
    """
    >>> look_up("paid").bases, look_up("paid").participle, "payment" in look_up("paid").derived
    (('paid', 'pay'), True, True)
    >>> look_up("invoces").parts
    ''
    """
    own = _entry(word)
    forms = [(form[0], form[2:]) for form in own[1].split()] if own else []
    forms += [
        (part, word.removesuffix(ending) + stem)
        for part, endings in _ENDINGS.items()
        for ending, stem in endings
        if word.endswith(ending) and len(word) > len(ending) + 1 and not word.endswith("ss")
    ]
    entries = {word: own} if own else {}
    inflected = ""
    for part, base in forms:
        entry = _entry(base)
        # "rated" is a form of "rate", which comes first, and not also of "rat".
        if entry and part in entry[0].lower() and part not in inflected.lower():
            entries[base] = entry
            inflected += "".join(letter for letter in entry[0] if letter.lower() == part)
    participle = "v" in inflected.lower() and not word.endswith("s")
    own_parts = own[0] if own else ""
    if word.endswith("s") and len(entries) > bool(own):
        base_parts = list(entries.values())[-1][0]
        parts = "".join(letter for letter in base_parts if letter in inflected) + own_parts
    else:
        parts = inflected + own_parts if participle and not own_parts.startswith("N") else own_parts + inflected
    derived, synonyms, broader = (
        frozenset(other for entry in entries.values() for other in entry[at].split()) for at in (2, 3, 4)
    )
    bases = tuple(dict.fromkeys([word, *entries]))
    return Word(
        "".join(dict.fromkeys(parts.lower())), bases, derived, synonyms, broader, parts != parts.lower(), participle
    )


def respellings(word: str) -> list[str]:
    """Dictionary words, with the same ending, that an unknown word is one slip from.

    >>> "escalated" in respellings("escalted")
    True
    """
    if len(word) < 5 or not word.isalpha():
        return []
    lines = _lines()
    near = lines[bisect_left(lines, word[0]) : bisect_left(lines, chr(ord(word[0]) + 1))]
    entries = [line.partition("\t")[0] for line in near]
    found = []
    for ending, lost in (("", ""), ("s", ""), ("ed", ""), ("ed", "e"), ("ing", ""), ("ing", "e")):
        if word.endswith(ending):
            matches = process.extract(word.removesuffix(ending) + lost, entries, scorer=OSA.distance, score_cutoff=1)
            found += [entry.removesuffix(lost) + ending for entry, _, _ in matches]
    return [each for each in dict.fromkeys(found) if look_up(each).parts]


@lru_cache(maxsize=10_000)
def names_a_party(words: str) -> bool:
    """Whether the words name a kind of person or company.

    >>> names_a_party("sales rep"), names_a_party("customer"), names_a_party("invoice")
    (True, True, False)
    """
    nouns = {words.rpartition(" ")[2]} - name_words("no_party")
    for _ in range(5):
        if nouns & {"person", "people", "company", "personnel", "employee", "worker"}:
            return True
        nouns = {broader for noun in nouns for broader in sorted(look_up(noun).broader)}
    return False
