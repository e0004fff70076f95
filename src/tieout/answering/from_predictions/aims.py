"""Whether a question asks for a prediction, and of what.

A cue ("likely", "risk", "will") makes a slot beside it, and the target is the column or class named in a slot. A cue
with an empty slot ("the riskiest orders") leaves the target to be implied by what has been trained.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from tieout.answering.from_predictions.words import Span, Words, is_whole_name, phrases
from tieout.language.lexicon import look_up
from tieout.language.vocabulary import section
from tieout.linking.meanings import Condition, Stored, Table, Term
from tieout.linking.tokens import question_words
from tieout.predictions.target import MAX_CLASSES, is_adverse, vocabulary
from tieout.semantic.model import Entity, Field, SemanticModel
from tieout.semantic.naming import split_name
from tieout.semantic.query import Column, Meets, Not

_ASKED, _BESIDE_A_CUE, _ENDS_A_CLAUSE = 3, 2, 1
"""The slots, from the surest: "what salary", "likely to churn" or "churn risk", and "will they churn?"."""
_CLAUSE_ENDS = frozenset({"", "?", ".", ",", ":", ";", "!", "if", "when", "given", "and", "based", "assuming"})
_SPEAKERS = frozenset({"you", "i", "we", "u"})


@dataclass(frozen=True)
class Cue:
    kind: str
    """Its list under [cues] in predictions.toml."""
    span: Span
    word: str

    @property
    def is_hedge(self) -> bool:
        return self.word in phrases("asking", "hedges")


@dataclass(frozen=True)
class Aim:
    entity: Entity
    field: Field
    span: Span | None = None
    """None when it is only implied."""
    outcome: str | None = None
    opposite: bool = False
    slot: int = 0
    fit: int = 0
    """How closely the words name it."""

    @property
    def target(self) -> str:
        return f"{self.entity.name}.{self.field.name}"

    @property
    def is_number(self) -> bool:
        few = self.field.profile is not None and self.field.profile.distinct == 2
        return self.field.role == "measure" and not few


def find_cues(words: Words, model: SemanticModel) -> list[Cue]:
    """Leaves out courtesies, and words that are the data's own, as in a column called "risk rating"."""
    cues = [
        Cue(kind, span, " ".join(words.at(at) for at in span.positions if words.at(at) != "-"))
        for kind, listed in section("predictions", "cues").items()
        for span in words.find(listed)
    ]
    named = [
        Span.of(link)
        for link in (*words.links(Term), *words.links(Table), *words.links(Condition), *words.values())
        if (is_whole_name(link) or "value:whole" in link.features) and _spells(link, words, model)
    ]
    return [
        cue
        for cue in cues
        if not any(other.span != cue.span and set(cue.span.positions) < set(other.span.positions) for other in cues)
        if not any(span.start <= cue.span.start < span.end or span.start < cue.span.end <= span.end for span in named)
        if cue.kind != "future" or not _is_courtesy(cue, words)
    ]


def _spells(link: Term | Table | Condition | Stored, words: Words, model: SemanticModel) -> bool:
    if isinstance(link, Stored):
        return "value:whole" in link.features
    is_rule = isinstance(link, Condition) and isinstance(link.filter, Meets)
    exact = not {"name:thesaurus", "name:implied", "name:derived", "name:prefix", "name:typo"} & link.features.keys()
    return exact and (is_rule or not any(name.startswith("concept:") for name in link.features))


def _is_courtesy(cue: Cue, words: Words) -> bool:
    after, before = words.at(cue.span.end), words.at(cue.span.start - 1)
    return (
        after in ("you", "u", "like", "love")
        or (cue.word != "will" and bool({after, before} & {"i"}))
        or (cue.word == "could" and after in _SPEAKERS)
    )


class Aims:
    """`trained` gives each usable predictor's synonyms, by target."""

    def __init__(
        self, words: Words, cues: list[Cue], model: SemanticModel, trained: dict[str, tuple[str, ...]]
    ) -> None:
        self._words, self._cues, self._model, self._trained = words, cues, model, trained
        self._kinds = {cue.kind for cue in cues if not cue.is_hedge}
        self._glue = phrases("asking", "glue")

    def best(self) -> list[Aim]:
        """Equally good candidates. They are all trained, or else there is at most one, to name in a decline."""
        trained = self._top([aim for aim in self._named if aim.target in self._trained])
        others = self._top([aim for aim in self._named if aim.target not in self._trained])
        if trained and not (others and self._outranks(others[0], trained[0])):
            return trained
        if others and (trained or self._is_plainly_the_target(others[0])):
            return others[:1]
        implied = [] if self.awaits_a_target else self._implied(lambda target: target in self._trained)
        return implied or others[:1] or ([] if self.awaits_a_target else self._implied(lambda target: True)[:1])

    @cached_property
    def awaits_a_target(self) -> bool:
        """Whether the wording names what is wanted, so that no predictor may stand in for it."""
        after = [self._words.at(cue.span.end) for cue in self._cues if cue.kind in ("chance", "risk")]
        only_future = self._kinds == {"future"} or (bool(self._cues) and not self._kinds)
        return only_future or "to" in after or any(self._is_followed_by_an_event(cue) for cue in self._cues)

    def _is_followed_by_an_event(self, cue: Cue) -> bool:
        """ "Risk of flooding", but not "risk of order 7"."""
        if cue.kind not in ("chance", "risk") or self._words.at(cue.span.end) != "of":
            return False
        at = self._words.skip(cue.span.end, 1, {"of", "the", "this", "each", "every", "our"})
        things = {link.start for link in (*self._words.tables(), *self._words.values())}
        return at not in things and self._words.at(at) not in ("a", "an")

    @cached_property
    def _named(self) -> list[Aim]:
        found = []
        for entity in self._model.entities.values():
            for field in entity.fields.values():
                if _is_predictable(entity, field) or f"{entity.name}.{field.name}" in self._trained:
                    found += [self._placed(aim) for aim in self._mentions(Aim(entity, field))]
        return [aim for aim in found if aim.slot and self._suits(aim)]

    def _mentions(self, aim: Aim) -> Iterator[Aim]:
        words, field, column = self._words, aim.field, Column(aim.entity.name, aim.field.name)
        for term in words.terms(column):
            if "name:only_table" not in term.features and "name:only_optional" not in term.features:
                yield replace(aim, span=Span.of(term), fit=2 * is_whole_name(term) + ("name:exact" in term.features))
        for value in words.values():
            if value.column == column and len(value.values) == 1 and field.role != "flag":
                fit = 1 + 2 * ("value:whole" in value.features)
                yield replace(aim, span=Span.of(value), outcome=str(value.values[0]), fit=fit)
        for condition in words.links(Condition):
            if condition.about == column and field.role == "flag" and isinstance(condition.filter, Not):
                yield replace(aim, span=Span.of(condition), opposite=True, fit=2)
        synonyms = {" ".join(split_name(each)) for each in self._trained.get(aim.target, ())}
        yield from (replace(aim, span=span, fit=3) for span in words.find(synonyms))
        own = [word for word in field.words.split() if word not in {*vocabulary("general"), *aim.entity.words.split()}]
        kin = {form for word in own for form in look_up(word).bases} if not aim.is_number else set()
        yield from (replace(aim, span=span, fit=1) for span in words.find(kin | _alike(field.words)))
        for label in _labels(field):
            yield from (
                replace(aim, span=span, outcome=label, fit=-len(split_name(label)) + 1)
                for span in words.find(_alike(label))
            )
        if not aim.is_number and _is_bad_news(field):
            yield from (
                replace(aim, span=span, opposite=True) for span in words.find(phrases("outcomes", "favourable"))
            )

    def _placed(self, aim: Aim) -> Aim:
        """With its slot, and its span widened over the rest of its name and the words that tie it to a cue."""
        assert aim.span
        words, rest = self._words, {*aim.field.words.split(), *split_name(aim.field.name)} - self._glue
        rest -= set(aim.entity.words.split())
        start, end = words.skip(aim.span.start - 1, -1, rest) + 1, words.skip(aim.span.end, 1, rest)
        if any(Span(start, end).overlaps(cue.span) for cue in self._cues if cue.word not in rest):
            start, end = aim.span
        is_a_table = any(Span.of(link) == (start, end) and "name:exact" in link.features for link in words.tables())
        cue_words = {at: cue for cue in self._cues for at in cue.span.positions}
        before, negated = start - 1, False
        while before not in cue_words and words.at(before) in {*self._glue, "not", "never", "-"}:
            before, negated = before - 1, negated ^ (words.at(before) in ("not", "never"))
        leading, following = cue_words.get(before), cue_words.get(words.skip(end, 1, ()))
        slot = 0
        if leading and leading.kind == "future" and not self._may_follow_will(aim, words.at(before + 1), end):
            leading = None
        if (leading and (not is_a_table or words.at(before + 1) == "to")) or (
            following and following.kind not in ("future", "suspect") and not is_a_table
        ):
            slot = _BESIDE_A_CUE
        if words.at(start - 1) in ("what", "which", "how", "many", "much") and not is_a_table:
            slot = _ASKED if words.at(end) in ("will", "would", "do", "should", "can", "might") else slot
        horizons = {span.start for span in words.find(phrases("asking", "horizon"))}
        ends = words.at(end) in _CLAUSE_ENDS or end in horizons or words.at(end) in phrases("asking", "most")
        ends = ends or (words.at(end), words.at(end + 1)) in (("the", "most"), ("the", "least"), ("in", "total"))
        is_verb = aim.fit != 2 and "v" in look_up(words.at(start)).parts and "future" in self._kinds
        if not slot and not is_a_table and (ends or is_verb or words.at(start - 1) in ("be", "as", "this")):
            slot = _ENDS_A_CLAUSE
        tied = bool(leading) or slot == _ENDS_A_CLAUSE
        span = Span(before + 1 if tied else start, end)
        return replace(aim, span=span, slot=slot, opposite=aim.opposite ^ (negated and tied))

    def _may_follow_will(self, aim: Aim, following: str, end: int) -> bool:
        """In "will gold members churn?", what follows the cue is the subject."""
        is_subject = any(link.start == end for link in self._words.tables()) or following in ("a", "an")
        return not is_subject and (aim.outcome is None or following in self._glue or aim.fit < 1)

    def _suits(self, aim: Aim) -> bool:
        if not aim.is_number:
            return not any(self._words.said(span).lower() == "how much" for span in self._words.find({"how much"}))
        ranked = self._words.find(phrases("asking", "most") | phrases("asking", "least"))
        if self._kinds & {"risk", "suspect"} or not self._kinds - {"assess"}:
            return is_adverse(aim.field.words)
        return bool(
            "chance" not in self._kinds or is_adverse(aim.field.words) or ranked or self._words.find({"how much"})
        )

    def _top(self, aims: list[Aim]) -> list[Aim]:
        def rank(aim: Aim) -> tuple[int, ...]:
            assert aim.span
            content = [at for at in aim.span.positions if self._words.at(at) not in self._glue]
            # A column that is only derived is a worse guess at what to train than one that is stored.
            return aim.slot, self._closeness(aim.entity), len(content), aim.fit, aim.field.sql is None, aim.span.end

        best = max(map(rank, aims), default=None)
        return list({aim.target: aim for aim in reversed(aims) if rank(aim) == best}.values())

    def _outranks(self, other: Aim, trained: Aim) -> bool:
        assert other.span and trained.span
        if other.span.overlaps(trained.span):
            # "Order value" is no synonym for a trained column when it is another's very name.
            inside = set(trained.span.positions) < set(other.span.positions) or other.entity == trained.entity
            return inside and other.fit == 3 > trained.fit + 1
        return other.slot > trained.slot and self._is_plainly_the_target(other)

    def _is_plainly_the_target(self, aim: Aim) -> bool:
        assert aim.span
        after = self._words.at(aim.span.end)
        closed = (
            after in _CLAUSE_ENDS or after in ("for", "of") or any(c.span.start == aim.span.end for c in self._cues)
        )
        describes_rows = aim.outcome is not None and self._words.at(aim.span.start) != "to"
        return aim.slot == _ASKED or (
            aim.slot == _BESIDE_A_CUE
            and closed
            and not describes_rows
            and (
                bool(self._kinds & {"predict", "estimate", "chance"})
                or (aim.field.role == "flag" and after != "")
                or is_adverse(aim.field.words)
            )
        )

    def _implied(self, among: Callable[[str], bool]) -> list[Aim]:
        aims = [
            Aim(entity, field)
            for entity in self._model.entities.values()
            for field in entity.fields.values()
            if among(f"{entity.name}.{field.name}")
        ]
        aims = [aim for aim in aims if self._could_be_meant(aim)]
        best = max((self._closeness(aim.entity) for aim in aims), default=0)
        return [aim for aim in aims if self._closeness(aim.entity) == best]

    def _could_be_meant(self, aim: Aim) -> bool:
        names, trained = [aim.field.words, *_labels(aim.field)], aim.target in self._trained
        if not trained and not (_is_predictable(aim.entity, aim.field) and self._closeness(aim.entity)):
            return False
        if "suspect" in self._kinds:
            return not aim.is_number and any(vocabulary("suspect") & set(split_name(name)) for name in names)
        if "risk" in self._kinds:
            return _is_bad_news(aim.field) and (trained or not aim.is_number)
        return trained and self._suits(aim) if self._kinds - {"assess"} else trained

    def _closeness(self, entity: Entity) -> int:
        """Whether the question names the table or one of its rows, or else a table that it points to."""
        words = self._words
        tables = {link.table for link in words.tables() if "name:thesaurus" not in link.features}
        tables |= {link.table for link in words.values() if (link.column.name,) in (entity.key, entity.label)}
        parents = {link.to_table for link in self._model.relationships if link.table == entity.name}
        keys = any(link.table == entity.name and link.whole for link in words.links(Term))
        loosely = keys or any(link.table == entity.name for link in (*words.tables(), *words.values()))
        return 2 if entity.name in tables else int(bool(parents & tables) or loosely)


def _is_predictable(entity: Entity, field: Field) -> bool:
    if field.role in ("key", "time") or field.name in entity.label:
        return False
    return field.role != "dimension" or field.profile is None or field.profile.distinct <= MAX_CLASSES


def _labels(field: Field) -> list[str]:
    few = field.kind == "text" and field.role != "flag" and field.profile and field.profile.distinct <= 12
    return [str(value) for value in field.profile.common] if few and field.profile else []


def _is_bad_news(field: Field) -> bool:
    return any(map(is_adverse, (field.words, *_labels(field)))) or "risk" in field.words.split()


def _alike(name: str) -> set[str]:
    spaced = f" {' '.join(split_name(name))} "
    if {"not", "no", "non"} & set(spaced.split()) and " no show " not in spaced:
        return set()
    groups = section("predictions", "outcomes")["alike"]
    named = (group for group in groups if any(f" {each} " in spaced for each in group if each not in _TOO_PLAIN))
    return {phrase for group in named for phrase in group}


_TOO_PLAIN = question_words("linking_verbs") | {"paid", "time", "close"}
