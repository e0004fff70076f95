"""Where a question names a column that could be predicted, or one of its classes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from tieout.answering.from_predictions.words import Span, Words, is_whole_name, phrases
from tieout.language.lexicon import look_up
from tieout.language.vocabulary import section
from tieout.linking.meanings import Condition
from tieout.linking.tokens import fold, question_words
from tieout.predictions.target import MAX_CLASSES, is_adverse, vocabulary
from tieout.semantic.model import Entity, Field
from tieout.semantic.naming import split_name
from tieout.semantic.query import Column, Not

EXACT, WHOLE, LOOSE = 3, 2, 1
_FEW_CLASSES = 12


@dataclass(frozen=True)
class Aim:
    entity: Entity
    field: Field
    span: Span | None = None
    """None when it is only implied."""
    outcome: str | None = None
    """The class that was named."""
    opposite: bool = False
    """The other class is meant; or for a number, its low end."""
    fit: int = 0
    """How closely the words name it, up to EXACT."""
    slot: int = 0

    @property
    def target(self) -> str:
        return f"{self.entity.name}.{self.field.name}"

    @property
    def is_number(self) -> bool:
        return self.field.role == "measure" and not (self.field.profile and self.field.profile.distinct == 2)

    @property
    def labels(self) -> list[str]:
        """Its classes, where they are few and have names of their own."""
        profile = self.field.profile
        named = self.field.kind == "text" and self.field.role != "flag"
        return [*map(str, profile.common)] if named and profile and profile.distinct <= _FEW_CLASSES else []

    @property
    def is_predictable(self) -> bool:
        field = self.field
        if field.role in ("key", "time") or field.name in self.entity.label:
            return False
        return field.role != "dimension" or field.profile is None or field.profile.distinct <= MAX_CLASSES

    @property
    def is_bad_news(self) -> bool:
        return any(map(is_adverse, (self.field.words, *self.labels))) or "risk" in self.field.words.split()


def mentions(aim: Aim, words: Words, synonyms: tuple[str, ...]) -> Iterator[Aim]:
    """The aim with each span that may stand for it."""
    yield from _linked(aim, words)
    own = set(aim.field.words.split()) - vocabulary("general") - set(aim.entity.words.split())
    forms = set() if aim.is_number else {form for word in own for form in look_up(word).bases}
    said_as = [
        (replace(aim, fit=EXACT), {" ".join(split_name(each)) for each in synonyms}),
        (replace(aim, fit=LOOSE), forms | _alike(aim.field.words)),
        # Of "Late" and "Late, now paid", the shorter is what "overdue" means.
        *((replace(aim, outcome=label, fit=1 - len(split_name(label))), _alike(label)) for label in aim.labels),
        (replace(aim, opposite=True), phrases("outcomes", "favourable") if aim.is_bad_news else set()),
    ]
    for meant, wordings in said_as:
        yield from (replace(meant, span=span) for span in (words.find(wordings) if wordings else ()))
    for label in aim.labels:
        yield from (replace(aim, outcome=label, span=span, fit=WHOLE) for span in words.run_together(fold(label)))


def amounts_asked(words: Words, aim: Aim) -> list[Span]:
    """Where the rows' own amount is named, if it can be added up over those that have the outcome."""
    entity = aim.entity
    if aim.is_number or not entity.measure or not entity.fields[entity.measure].additive:
        return []
    column = Column(entity.name, entity.measure)
    terms = [each for each in words.terms(column) if is_whole_name(each)]
    said = [*map(Span.of, terms), *words.find(phrases("asking", "money"))]
    return [Span(words.skip(span.start - 1, -1, {"how", "much"}) + 1, span.end) for span in said]


def _linked(aim: Aim, words: Words) -> Iterator[Aim]:
    column, is_flag = Column(aim.entity.name, aim.field.name), aim.field.role == "flag"
    for term in words.terms(column):
        if not {"name:only_table", "name:only_optional"} & term.features.keys():
            fit = EXACT if "name:exact" in term.features else WHOLE if is_whole_name(term) else 0
            yield replace(aim, span=Span.of(term), fit=fit)
    for value in words.values():
        if value.column == column and len(value.values) == 1 and not is_flag:
            fit = EXACT if "value:whole" in value.features else LOOSE
            yield replace(aim, span=Span.of(value), outcome=str(value.values[0]), fit=fit)
    for condition in words.links(Condition):
        if condition.about == column and is_flag and isinstance(condition.filter, Not):
            yield replace(aim, span=Span.of(condition), opposite=True, fit=WHOLE)


@lru_cache(maxsize=4096)
def _alike(name: str) -> set[str]:
    """The phrases that people use for an outcome so named."""
    spaced = f" {' '.join(split_name(name))} "
    if {"not", "no", "non"} & set(spaced.split()) and not is_adverse(name):
        return set()
    too_plain = question_words("linking_verbs") | phrases("outcomes", "too_plain")
    groups = section("predictions", "outcomes")["alike"]
    return {each for group in groups if any(f" {one} " in spaced for one in {*group} - too_plain) for each in group}
