"""Read a described case, such as "a 45-year-old gold member in Leeds", as a value for each input that it states."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta

from tieout.answer import Cell
from tieout.answering.from_predictions.quantities import read_quantities
from tieout.answering.from_predictions.words import Span, Unread, Words, is_whole_name, phrases
from tieout.answering.wording import listed
from tieout.language.vocabulary import name_words
from tieout.linking.meanings import Calendar, Condition, Operator, Period, Stored, Term
from tieout.predictions.inputs import PART_VALUES, Input
from tieout.predictions.predictor import Card
from tieout.semantic.model import Field, SemanticModel
from tieout.semantic.query import Column, Not

_CLOCK = re.compile(r"([01]?\d|2[0-3]):[0-5]\d(?: ?([ap])m)?", re.IGNORECASE)
_TIES = frozenset({"is", "of", "=", ":", "the", "a", "an", "was", "as", "in", "on"})


class NotOneValue(Unread):
    """The description compares rather than states, and so is of a set of rows."""


@dataclass
class Description:
    given: dict[str, Cell] = field(default_factory=dict)
    unused: list[str] = field(default_factory=list)
    """What was understood, but is no input of the predictor."""


class CaseReader:
    def __init__(self, words: Words, card: Card, model: SemanticModel) -> None:
        self._words, self._model, self._entity = words, model, model.entities[card.table]
        self._inputs = {each.name: each for each in card.inputs}
        self._tables = {card.table, *(link.to_table for link in model.relationships if link.table == card.table)}
        self.found = Description()

    def read(self) -> Description:
        words = self._words
        self._times_of_day()
        self._dates(exact=True)
        self._categories(lambda link: link.end - link.start > 1 and "value:whole" in link.features)
        if any(
            link.kind in ("compare", "between", "or_so") and link.variant != "=" and self._has_number(link)
            for link in words.links(Operator)
        ):
            raise NotOneValue("A described case needs one value for each input, rather than a range.")
        for column, value, said in read_quantities(words, self._entity, self._inputs):
            self._state(column, value, said)
        self._flags()
        self._categories(lambda link: True)
        self._dates(exact=False)
        self._require_all_read()
        return self.found

    def _has_number(self, comparison: Operator) -> bool:
        if comparison.kind == "between":
            return self._words.at(comparison.start) != "from"
        named = any(Span.of(comparison).overlaps(span) for span in self._words.exact_names())
        return not named and any(
            self._words.at(at)[:1] in "$€£0123456789"
            for at in (comparison.end, comparison.start - 1)
            if self._words.at(at)
        )

    def _state(self, name: str, value: Cell, said: str) -> None:
        if name not in self._inputs:
            self.found.unused.append(said)
        elif self.found.given.setdefault(name, value) != value:
            raise Unread(f"The case gives two values for {self._inputs[name].words}. Please give one.")

    def _part(self, part: str) -> str:
        """The input for the hour, weekday or month; empty if there is none."""
        named = [
            each
            for each in self._inputs.values()
            if each.part == part
            or (
                not each.part
                and each.kind != "date"
                and part in each.words.split()
                and not each.unit
                and "last" not in each.words
            )
        ]
        return min(named, key=lambda each: each.column != self._entity.time).name if named else ""

    def _times_of_day(self) -> None:
        words = self._words
        for at in words.left():
            for span in (Span(at, at + 4), Span(at, at + 3)):
                if words.at(at + 1) == ":" and words.is_free(span) and (clock := _CLOCK.fullmatch(words.said(span))):
                    hour = int(clock[1]) % 12 + 12 * (clock[2].lower() == "p") if clock[2] else int(clock[1])
                    self._state(self._part("hour"), hour, clock[0])
                    words.take(span)
        for span, hour in words.hours():
            self._state(self._part("hour"), hour, words.said(span))
            words.take(span)

    def _dates(self, *, exact: bool) -> None:
        words = self._words
        for period in words.links(Period):
            span, is_day = Span.of(period), period.after - period.first == timedelta(days=1)
            if not words.is_free(span) or (period.yearless and is_day):
                continue
            if is_day and exact and not any(span.overlaps(each) for each in words.exact_names()):
                dates = [each for each in self._entity.fields.values() if each.kind in ("date", "timestamp")]
                named = next((each.name for each in dates if self._take_name_beside(each, span)), self._entity.time)
                self._state(named or "", period.first.isoformat(), words.said(span))
                words.take(span)
            elif not exact and period.yearless and period.grain == "month":
                self._state(self._part("month"), PART_VALUES["month"][period.first.month - 1], words.said(span))
                words.take(span)
        for calendar in [] if exact else words.links(Calendar):
            if len(calendar.days) == 1:
                self._state(self._part("weekday"), calendar.days[0], words.said(Span.of(calendar)))
                words.take(Span.of(calendar))

    def _categories(self, wanted: Callable[[Stored], bool]) -> None:
        words = self._words
        for link in words.values():
            span = Span.of(link)
            if not words.is_free(span) or link.table not in self._tables or not wanted(link):
                continue
            rivals = [each for each in words.values() if Span.of(each) == span and each.table in self._tables]
            is_plain = span.end - span.start == 1 and (
                words.at(span.start) in phrases("cases", "idle") or words.is_exact_table(span.start)
            )
            named = [each for each in rivals if self._name_beside(self._field(each), span, each.table)]
            if is_plain and not named and not {"value:marked", "value:alias"} & link.features.keys():
                continue
            rivals = named or rivals
            for better in (
                lambda each: "value:whole" in each.features,
                lambda each: each.table == self._entity.name,
                lambda each: each.column.name in self._inputs,
            ):
                rivals = [each for each in rivals if better(each)] or rivals
            options = list(
                dict.fromkeys(f"{self._field(each).words} {value}" for each in rivals for value in each.values)
            )
            if len(options) > 1:
                raise Unread(f'"{words.said(span)}" could mean {" or ".join(options[:6])}. Please say which.')
            chosen = rivals[0]
            self._take_name_beside(self._field(chosen), span, chosen.table)
            self._state(
                chosen.column.name if chosen.table == self._entity.name else "", str(chosen.values[0]), words.said(span)
            )
            words.take(span)

    def _flags(self) -> None:
        words, last = self._words, None
        flags = [
            link for link in words.links(Term) if link.role == "flag" and link.table == self._entity.name and link.field
        ]
        opposites = [
            link
            for link in words.links(Condition)
            if "concept:opposite" in link.features and isinstance(link.filter, Not) and link.table == self._entity.name
        ]
        stated: list[tuple[Span, Field, bool | None, bool]] = []
        for link in [*sorted(flags, key=lambda each: (each.start - each.end, not is_whole_name(each))), *opposites]:
            span = Span.of(link)
            column = link.expression if isinstance(link, Term) else link.about
            if not words.is_free(span) or not isinstance(column, Column) or self._is_better_read(link):
                continue
            own = self._entity.fields[column.name]
            span, truth = self._polarity(span, own)
            if truth is None and not is_whole_name(link) and words.at(span.end) not in ("and", "or", ","):
                continue
            stated.append((span, own, truth if isinstance(link, Term) else truth is False, is_whole_name(link)))
            words.take(span)
        stated.sort(key=lambda each: each[0])
        for at, (span, own, truth, whole) in enumerate(stated):
            following = stated[at + 1] if at + 1 < len(stated) and stated[at + 1][0].start == span.end + 1 else None
            if truth is None and last and last[0].end + 1 == span.start and words.at(span.start - 1) in ("or", "nor"):
                truth = False if last[1] is False else None
                words.take(Span(span.start - 1, span.start) if truth is False else span)
            elif truth is None and not whole:
                # In "code and address mismatch", what is said of the second is said of both.
                if not following:
                    raise Unread(f'I could not tell whether "{words.said(span)}" means {own.words} is yes or no.')
                truth = following[2]
            last = (span, truth)
            self._state(own.name, self._stored_truth(own, truth is not False), words.said(span))

    def _is_better_read(self, link: Term | Condition) -> bool:
        """Part of a flag's name may be the whole of another column's, or a stored value."""
        span = Span.of(link)
        others = [
            *(each for each in self._words.links(Term) if each.role != "flag" and "name:exact" in each.features),
            *(each for each in self._words.values() if "value:whole" in each.features),
        ]
        covered = any(
            each.start <= span.start and span.end <= each.end and each.table in self._tables for each in others
        )
        return covered and "name:exact" not in link.features

    def _polarity(self, span: Span, own: Field) -> tuple[Span, bool | None]:
        """The whole statement about a flag, and whether it affirms or denies it; None if it only names it."""
        words, denial, assent = self._words, phrases("cases", "denial"), phrases("cases", "assent")
        within = denial | assent | phrases("cases", "joining") | set(own.words.split())
        start, end = span
        while (
            words.at(start - 1) in within - {"yes", "true", "false", "y", "n", ":", "="}
            and start - 1 not in words.taken
        ):
            start -= 1
        while words.at(end) in within | {"0", "1"} and end not in words.taken:
            end += 1
        # A denial that ends it may begin the next thing said: "online, not urgent".
        while end > span.end and (
            words.at(end - 1) in phrases("cases", "joining")
            or (
                words.at(end - 1) in ("no", "not", "non", "without", "failed", "wrong", "bad", "invalid")
                and words.at(end).isalpha()
                and words.at(end) not in phrases("cases", "idle")
            )
        ):
            end -= 1
        said = [words.at(at) for at in range(start, end) if words.at(at) not in own.words.split()]
        denials = sum(word in denial or word == "0" for word in said)
        return Span(start, end), (denials % 2 == 0 if denials or (assent | {"1"}) & set(said) else None)

    def _stored_truth(self, own: Field, truth: bool) -> Cell:
        each: Input | None = self._inputs.get(own.name)
        if each is None or each.kind != "category":
            return truth if each is None or each.kind == "flag" else int(truth)
        others = [value for value in each.values if value != own.yes and value.lower() not in name_words("unknown")]
        return str(own.yes) if truth or not others else others[0]

    def _field(self, link: Stored) -> Field:
        return self._model.field(link.table, link.column.name)

    def _name_beside(self, own: Field, span: Span, table: str | None = None) -> Term | None:
        words = self._words
        before, after = words.skip(span.start - 1, -1, _TIES) + 1, words.skip(span.end, 1, ())
        terms = words.terms(Column(table or self._entity.name, own.name))
        return next((term for term in terms if before <= term.end <= span.start or term.start == after), None)

    def _take_name_beside(self, own: Field, span: Span, table: str | None = None) -> bool:
        if term := self._name_beside(own, span, table):
            self._words.take(Span.of(term))
        return term is not None

    def _require_all_read(self) -> None:
        words = self._words
        for link in words.tables(*self._tables):
            # "A new customer" is the case itself, where "a new account" on a payment says something about it.
            is_new = words.at(link.start - 1) == "new" and link.table == self._entity.name
            words.take(Span(link.start - is_new, link.end))
        stated = [self._entity.fields[self._inputs[name].column] for name in self.found.given]
        idle = phrases("cases", "idle") | {word for each in stated for word in each.words.split()} - phrases(
            "cases", "denial"
        ) - {"new"}
        for link in words.links(Term):
            if link.field in stated or (link.whole and link.table in self._tables):
                words.take(Span.of(link))
        left = [at for at in words.left() if words.at(at) not in idle and words.at(at) not in "?.,!:;-=()"]
        if left:
            said = listed([f'"{words.said(span)}"' for span in words.runs(left)])
            raise Unread(f"I could not read {said} as the value of an input, and will not predict without it.")


def inputs_in_words(card: Card) -> str:
    return f"This predictor's inputs are {listed([each.words for each in card.inputs])}."
