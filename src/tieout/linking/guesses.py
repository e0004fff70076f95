"""Guess at a noun phrase that nothing explains, from the tables and columns that are left for it to mean."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from tieout.embeddings import embed
from tieout.language.lexicon import look_up
from tieout.language.vocabulary import name_words, section
from tieout.linking.meanings import Features, Grounded, Phrase, Stored, Table, Term
from tieout.linking.names import term_for
from tieout.linking.operators import is_operator
from tieout.linking.tokens import Token, question_words
from tieout.semantic.model import SemanticModel
from tieout.semantic.naming import plural, singular

if TYPE_CHECKING:
    import numpy as np

MAX_TABLES = 20
MAX_COLUMNS = 60
GUESSES = 3
MIN_LIKENESS = 0.48
_CLOSER = 0.03
_KINSHIP = {"synonym": 0.16, "broader": 0.22, "sibling": 0.13, "cousin": 0.05}
"""What each relation in WordNet adds to a cosine, by logistic regression on reworded names."""


@dataclass(frozen=True)
class Target:
    meaning: Table | Term
    name: str


@dataclass(frozen=True)
class Guess:
    target: Target
    likeness: float
    features: Features


def guessed_links(
    model: SemanticModel, tokens: list[Token], links: list[Phrase], unknown: list[int]
) -> Iterator[Grounded]:
    """`unknown` are the positions of the words to guess at."""
    targets = list(_targets(model, links))
    for start, end in dict.fromkeys(span for at in unknown for span in _phrases(tokens, at)):
        said = " ".join(token.word for token in tokens[start:end])
        exact = [link for link in links if "name:exact" in link.features or "value:whole" in link.features]
        # A word that means something already may only be part of a guess at that same thing.
        known = [
            at for at in range(start, end) if at not in unknown and tokens[at].word not in question_words("filler")
        ]
        known += [at for at in range(start, end) if any(link.start <= at < link.end for link in exact)]
        meant = {identity(link) for link in links if isinstance(link, Grounded) and link.start in known}
        taken = {identity(link) for link in exact if link.end <= start or link.start >= end}
        # In "whose line is Retail", the value says which column is meant.
        hinted = {link.column for link in exact if isinstance(link, Stored) and _is_value_of(link, tokens, end)}
        free = [each for each in targets if identity(each.meaning) not in taken]
        free = [each for each in free if identity(each.meaning) in meant] if meant else free
        if end < len(tokens) and tokens[end].word.isdigit():  # Any word and a number would be a row by its key.
            free = [each for each in free if not isinstance(each.meaning, Table)]
        grouping = start > 0 and tokens[start - 1].word in ("by", "each", "per", "every", "which")
        found = (_guess(singular(said), each, grouping) for each in free)
        guesses = sorted(filter(None, found), key=lambda each: -each.likeness)
        for at, guess in enumerate(guesses):
            meaning, name = guess.target.meaning, guess.target.name
            if (by_value := identity(meaning) in hinted) or (at < GUESSES and guess.likeness >= MIN_LIKENESS):
                rival = next((each.likeness for each in guesses if each.target.name != name), 0.0)
                features = guess.features | {
                    "name:guessed": 1.0,
                    "guess:likeness": 5 * (min(guess.likeness, 1.1) - MIN_LIKENESS),
                    "guess:lead": 5 * min(guess.likeness - rival, 0.4),
                    "guess:words": end - start > 1,
                    "guess:table": isinstance(meaning, Table),
                    "guess:by_value": by_value,
                    "guess:usual_name": singular(said) in _usual_names(),
                }
                yield replace(
                    meaning,
                    start=start,
                    end=end,
                    plural=singular(said) != said,
                    note=f'Read "{said}" as {name}.',
                    features={key: float(value) for key, value in features.items() if value},
                )


def identity(link: Phrase) -> object:
    """The table or column that a link names, if it does."""
    return link.table if isinstance(link, Table) else link.expression if isinstance(link, Term) else None


def _targets(model: SemanticModel, links: list[Phrase]) -> Iterator[Target]:
    """Those of the tables that the question is about come first, since a large schema has too many to compare."""
    named = dict.fromkeys(link.table for link in links if isinstance(link, Grounded))
    pairs = ((link.table, link.to_table) for link in model.relationships)
    joined = (table for pair in pairs if not named.keys().isdisjoint(pair) for table in pair)
    entities = [model.entities[name] for name in dict.fromkeys([*named, *joined, *model.entities])][:MAX_TABLES]
    yield from (Target(Table(entity.name), entity.words) for entity in entities)
    columns = [
        Target(term_for(entity, field), field.words)
        for entity in entities
        for field in entity.fields.values()
        if field.role != "key" and field.kind != "other" and field.name not in entity.label
    ]
    yield from columns[:MAX_COLUMNS]


def _phrases(tokens: list[Token], at: int) -> Iterator[tuple[int, int]]:
    """The word by itself, and with the word before or after it: "floor area", "line of business"."""

    def is_nominal(position: int) -> bool:
        if not 0 <= position < len(tokens) or tokens[position].quoted or not tokens[position].text.islower():
            return False
        word = tokens[position].word
        ordinary = word in question_words("function") or word in question_words("commands") or is_operator(word)
        return not ordinary and bool(set(look_up(word).parts) & set("na")) and not word.endswith("est")

    yield at, at + 1
    for start, end in ((at - 1, at + 1), (at, at + 2), (at - 2, at + 1), (at, at + 3)):
        if is_nominal(start) and is_nominal(end - 1):
            last = tokens[end - 1].word
            if end - start == 2 or (tokens[start + 1].word == "of" and singular(last) == last):
                yield start, end


def _is_value_of(value: Stored, tokens: list[Token], end: int) -> bool:
    between = {token.word for token in tokens[end : value.start]}
    return bool(between) and between <= {"is", "was", "either", "not"}


@cache
def _usual_names() -> frozenset[str]:
    """Whoever says one of these probably believes that there is such a column, and means no other."""
    spelled_out = (full for names in section("names", "abbreviations").values() for full in names)
    return frozenset({*spelled_out, *(group[0] for group in section("thesaurus", "words")["same"])})


def _guess(said: str, target: Target, grouping: bool) -> Guess | None:
    """A word that both have says nothing of the rest: an approval limit is no credit limit."""
    words, own = said.split(), target.name.split()
    shared = {word for word in words if singular(word) in own}
    rest = " ".join(word for word in words if word not in shared)
    own_rest = " ".join(word for word in own if word not in map(singular, shared))
    kinds = name_words("money") - {"amount", "total", "value"}
    exact = section("thesaurus", "words")["exact"]
    if not rest or singular(rest).split()[-1] in exact:
        return None
    if not kinds.isdisjoint(rest.split()) and not kinds.isdisjoint(own_rest.split()):
        # Income is much like cost, as words go. The thesaurus has the kinds of money that are the same.
        return None
    if own_rest:
        if len(words) == 2 and not shared and _cosine(rest, own_rest) < _cosine(words[-1], own_rest) + _CLOSER:
            # "Hazardous cargo" is no more like a shipment than "cargo" is, so "hazardous" says which ones.
            return None
        kinship = _kinship(rest.split()[-1] if "of" not in words else words[0], own_rest.split()[-1])
        features = {f"guess:{name}": 1.0 for name in kinship} | {"guess:shared": float(bool(shared))}
        return Guess(target, _cosine(rest, own_rest) + sum(_KINSHIP[name] for name in kinship), features)
    meaning = target.meaning
    if grouping and words[-1] in shared and isinstance(meaning, Term) and meaning.role == "attribute" and meaning.field:
        # "By pension tier" is by the tier, if its table or its values have to do with pensions.
        values = meaning.field.profile.common[:4] if meaning.field.profile else ()
        about = (meaning.table.replace("_", " "), *(str(value)[:30].lower() for value in values))
        return Guess(target, max(_cosine(rest, each) for each in about), {"guess:modifier": 1.0})
    return None


def _kinship(first: str, second: str) -> list[str]:
    one, other = look_up(first), look_up(second)
    related = {
        "synonym": second in one.synonyms or first in other.synonyms,
        "broader": second in one.broader or first in other.broader,
        "sibling": not one.broader.isdisjoint(other.broader),
        "cousin": not one.synonyms.isdisjoint(other.synonyms),
    }
    return [name for name, holds in related.items() if holds]


@lru_cache(maxsize=4096)
def _vector(words: str) -> "np.ndarray":
    # As "the invoices", a word is taken for a noun, which finds its synonyms more often than the bare word does.
    vector: np.ndarray = embed([f"the {plural(words)}"])[0]
    return vector


def _cosine(first: str, second: str) -> float:
    return float(_vector(first) @ _vector(second))
