"""What a question wants predicted.

A cue ("likely", "risk", "will") makes a slot beside it, and the target is the column or class named in a slot. A cue
with an empty slot ("the riskiest orders") leaves the target to be implied by what has been trained.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from tieout.answering.from_predictions.cues import Cue, kinds_of
from tieout.answering.from_predictions.mentions import EXACT, LOOSE, WHOLE, Aim, amounts_asked, mentions
from tieout.answering.from_predictions.words import Span, Words, phrases
from tieout.language.lexicon import look_up
from tieout.linking.meanings import Term
from tieout.predictions.target import is_adverse, vocabulary
from tieout.semantic.model import Entity, SemanticModel
from tieout.semantic.naming import split_name

ASKED, BESIDE_A_CUE, ENDS_A_CLAUSE = 3, 2, 1
"""The slots, from the surest: "what salary would", "likely to churn" or "churn risk", and "will they churn?"."""
_NEGATIONS = ("not", "never")
_OWN_TABLE = 2


class Aims:
    """`trained` gives each usable predictor's synonyms, by target."""

    def __init__(self, words: Words, cues: list[Cue], model: SemanticModel, trained: dict[str, tuple[str, ...]]):
        self._words, self._cues, self._model, self._trained = words, cues, model, trained
        self._kinds, self._glue = kinds_of(cues), phrases("asking", "glue")
        self._cue_at = {at: cue for cue in cues for at in cue.span.positions}
        self._closeness = {name: self._close(entity) for name, entity in model.entities.items()}

    def best(self) -> list[Aim]:
        """Equally good candidates. They are all trained, or else there is at most one, to name in a decline."""
        named = list(self._named())
        trained = self._top([aim for aim in named if aim.target in self._trained])
        other = self._top([aim for aim in named if aim.target not in self._trained])[:1]
        if trained:
            return other if other and self._outranks(other[0], trained[0]) else trained
        if self._awaits_a_target() or (other and self._is_plainly_the_target(other[0])):
            return other
        implied = [aim for aim in self._every if self._could_be_meant(aim)]
        trained = [aim for aim in implied if aim.target in self._trained]
        closest = max((self._closeness[aim.entity.name] for aim in trained), default=0)
        guess = max(implied, key=lambda aim: (self._closeness[aim.entity.name], aim.field.role == "flag"), default=None)
        if guess and self._closeness[guess.entity.name] == _OWN_TABLE and not closest:
            trained = []
        return (
            [aim for aim in trained if self._closeness[aim.entity.name] == closest] or other or [*filter(None, [guess])]
        )

    @cached_property
    def _every(self) -> list[Aim]:
        aims = (Aim(entity, field) for entity in self._model.entities.values() for field in entity.fields.values())
        return [aim for aim in aims if aim.is_predictable or aim.target in self._trained]

    def _named(self) -> Iterator[Aim]:
        longer_names = [Span.of(link) for link in self._words.links(Term) if "name:exact" in link.features]
        for each in self._every:
            for aim in mentions(each, self._words, self._trained.get(each.target, ())):
                assert aim.span
                span = self._widened(aim, aim.span)
                if not any(name != span and name.holds(span) for name in longer_names) and self._suits(aim):
                    yield from self._placed(aim, span)

    def _widened(self, aim: Aim, span: Span) -> Span:
        """Over the rest of the column's name."""
        rest = {*aim.field.words.split(), *split_name(aim.field.name)} - self._glue - set(aim.entity.words.split())
        rest -= {cue.word for cue in self._cues}
        start, end = self._words.skip(span.start - 1, -1, rest) + 1, self._words.skip(span.end, 1, rest)
        return Span(start + (self._words.at(start) == "-"), end - (self._words.at(end - 1) == "-"))

    def _placed(self, aim: Aim, span: Span) -> Iterator[Aim]:
        """With its slot, if it has one, and with the words that tie it there."""
        words, tied = self._words, span.start
        while tied - 1 not in self._cue_at and words.at(tied - 1) in {*self._glue, *_NEGATIONS, "-"}:
            tied -= 1
        negated = sum(words.at(at) in _NEGATIONS for at in range(tied, span.start)) % 2 == 1
        whole = replace(aim, span=Span(tied, span.end), opposite=aim.opposite ^ negated)
        names_a_table = all(map(words.is_exact_table, span.positions))
        leading, following = self._cue_at.get(tied - 1), self._cue_at.get(words.skip(span.end, 1, ()))
        if leading and self._may_follow(leading, aim, span) and (not names_a_table or words.at(tied) == "to"):
            yield replace(whole, slot=BESIDE_A_CUE)
        if names_a_table:
            return
        if following and following.kind not in ("future", "suspect", "hedge"):
            yield replace(aim, span=span, slot=BESIDE_A_CUE)
        if self._kinds & {"estimate", "predict"} and any(each.end == span.start for each in words.said_as("summing")):
            yield replace(aim, span=span, slot=BESIDE_A_CUE)
        if words.at(span.start - 1) in ("what", "which", "how", "many", "much") and (
            words.at(span.end) in phrases("asking", "auxiliaries")
        ):
            yield replace(aim, span=span, slot=ASKED)
        if self._ends_a_clause(aim, span):
            yield replace(whole, slot=ENDS_A_CLAUSE)

    def _may_follow(self, cue: Cue, aim: Aim, span: Span) -> bool:
        """In "will gold members churn?" and "the riskiest late orders", what follows the cue describes the rows."""
        between = self._words.at(cue.span.end)
        before_a_table = any(link.start == span.end for link in self._words.tables())
        if {"that", "a", "an"} & {*map(self._words.at, range(cue.span.end, span.start))}:
            return not self._words.at(span.end).isalnum() and self._words.at(span.end) not in ("$", "£", "€", "-")
        if cue.kind == "future":
            names_rows = aim.outcome is not None and aim.fit > LOOSE and between not in self._glue
            return not (before_a_table or names_rows)
        return not before_a_table or cue.kind in ("hedge", "chance", "predict") or cue.word in ("suspected", "expected")

    def _ends_a_clause(self, aim: Aim, span: Span) -> bool:
        """In "the riskiest orders that were not returned", it ends a condition rather than the question."""
        words, before = self._words, self._words.at(span.start - 1)
        opens_one = any(words.at(cue.span.end) in ("that", "of", "whether", "if") for cue in self._cues)
        if self._kinds and not (self._kinds & {"future", "chance"} or opens_one or aim.is_number):
            return before in ("for", "as", "'s") and not self._kinds & {"risk", "suspect"}
        ends = {span.start for name in ("clause_ends", "horizon") for span in words.said_as(name)}
        is_verb = "future" in self._kinds and aim.fit != WHOLE and "v" in look_up(words.at(span.start)).parts
        return span.end in ends or not words.at(span.end).isalnum() or is_verb or before in ("be", "this")

    def _suits(self, aim: Aim) -> bool:
        """Whether the cues ask for its kind of figure."""
        how_much = bool(self._words.find({"how much"}))
        if not aim.is_number:
            return not how_much or self._is_weighed(aim)
        if is_adverse(aim.field.words) or not self._kinds:
            return bool(self._cues) or not aim.span or aim.fit == EXACT
        if self._kinds & {"risk", "suspect"} or self._kinds == {"assess"}:
            return False
        return "chance" not in self._kinds or how_much or bool(self._words.find({"the most", "the least", "than"}))

    def _is_weighed(self, aim: Aim) -> bool:
        """Whether "how much" asks for the amount that has this outcome: "how much will be returned?"."""
        between = self._glue | {self._words.at(at) for at in self._cue_at}
        return aim.span is not None and any(
            span.end <= aim.span.start <= self._words.skip(span.end, 1, between)
            for span in amounts_asked(self._words, aim)
        )

    def _top(self, aims: list[Aim]) -> list[Aim]:
        def rank(aim: Aim) -> tuple[int, ...]:
            assert aim.span
            length = sum(self._words.at(at) not in self._glue for at in aim.span.positions)
            # A column that is only derived is a worse guess at what to train than one that is stored.
            return aim.slot, self._closeness[aim.entity.name], length, aim.fit, not aim.field.sql, aim.span.end

        best = max(map(rank, aims), default=None)
        return list({aim.target: aim for aim in reversed(aims) if rank(aim) == best}.values())

    def _outranks(self, other: Aim, trained: Aim) -> bool:
        assert other.span and trained.span
        if not other.span.overlaps(trained.span):
            return other.slot > trained.slot and self._is_plainly_the_target(other)
        closer = self._closeness[other.entity.name] - self._closeness[trained.entity.name]
        if closer > 0 and self._closeness[other.entity.name] == _OWN_TABLE:
            return other.fit >= trained.fit or not self._closeness[trained.entity.name]
        return closer >= 0 and other.fit == EXACT and trained.fit < WHOLE and other.is_number == trained.is_number

    def _is_plainly_the_target(self, aim: Aim) -> bool:
        """Rather than a condition that happens to stand beside a cue, as in "score late orders"."""
        assert aim.span
        after = self._words.at(aim.span.end)
        closed = not after.isalnum() or after in ("for", "of", "if", "when") or aim.span.end in self._cue_at
        describes_rows = aim.outcome is not None and self._words.at(aim.span.start) != "to"
        asked = bool(self._kinds & {"predict", "estimate", "chance"}) or is_adverse(aim.field.words)
        return aim.slot == ASKED or (aim.slot == BESIDE_A_CUE and closed and asked and not describes_rows)

    def _awaits_a_target(self) -> bool:
        """Whether the wording names what is wanted, so that no other predictor may stand in for it."""
        words = self._words
        things = {link.start for link in (*words.nouns(), *words.values())}

        def is_followed_by_an_event(cue: Cue) -> bool:
            at = words.skip(cue.span.end, 1, {"of", "the", "this", "each", "every", "our"})
            of_a_thing = at in things or words.at(at) in ("a", "an") or not words.at(at).isalpha()
            return words.at(cue.span.end) == "to" or (words.at(cue.span.end) == "of" and not of_a_thing)

        if self._kinds == {"future"} or (self._cues and not self._kinds):
            return True
        return any(is_followed_by_an_event(cue) for cue in self._cues if cue.kind in ("chance", "risk", "predict"))

    def _could_be_meant(self, aim: Aim) -> bool:
        trained = aim.target in self._trained
        if not trained and (not self._closeness[aim.entity.name] or aim.field.sql):
            return False
        if "suspect" in self._kinds:
            names = [aim.field.words, *aim.labels]
            return not aim.is_number and any(vocabulary("suspect") & set(split_name(name)) for name in names)
        if "risk" in self._kinds:
            # What a flag with no telling name stands for is the user's to know, once they have trained on it.
            return (aim.is_bad_news and (trained or not aim.is_number)) or (trained and _is_nameless(aim))
        return trained and self._suits(aim)

    def _close(self, entity: Entity) -> int:
        """2 if the question names the table or one of its rows; 1 if only a value, or a table that it points to."""
        words = self._words
        tables = {link.table for link in words.tables() if "name:thesaurus" not in link.features}
        tables |= {link.table for link in words.values() if words.names_a_row(link, self._model)}
        parents = {link.to_table for link in self._model.relationships if link.table == entity.name}
        loosely = entity.name in {link.table for link in words.nouns()} | {link.table for link in words.values()}
        return _OWN_TABLE if entity.name in tables else int(bool(parents & tables) or loosely)


def _is_nameless(aim: Aim) -> bool:
    return not aim.is_number and set(aim.field.words.split()) <= vocabulary("class") | vocabulary("general")
