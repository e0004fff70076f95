"""Read a described case, such as "a 45-year-old gold member in Leeds", as a value for each input that it states."""

import re
from dataclasses import dataclass, field
from datetime import timedelta

from tieout.answer import Cell
from tieout.answering.from_predictions.flags import read_flags
from tieout.answering.from_predictions.quantities import read_quantities
from tieout.answering.from_predictions.words import Span, Unread, Words, is_whole_name, phrases
from tieout.language.vocabulary import name_words
from tieout.linking.meanings import Calendar, Number, Operator, Period, Stored, Term
from tieout.linking.tokens import fold, question_words
from tieout.predictions.inputs import PART_VALUES
from tieout.predictions.predictor import Card
from tieout.semantic.model import Field, SemanticModel
from tieout.semantic.naming import singular
from tieout.semantic.query import Column

ONE_ROW_AT_A_TIME = "I can change the inputs of one row at a time. Name the row, or describe a case."
_CLOCK = re.compile(r"([01]?\d|2[0-3]):[0-5]\d(?: ?([ap])m)?", re.IGNORECASE)
_TIES = frozenset({"is", "of", "=", ":", "the", "a", "an", "was", "as", "in", "on"})


class NotOneValue(Unread):
    """The description compares rather than states, and so is of a set of rows."""


@dataclass
class Description:
    given: dict[str, Cell] = field(default_factory=dict)
    unused: list[str] = field(default_factory=list)
    """What was understood, but is no input of the predictor."""


def read_changes(words: Words, card: Card, model: SemanticModel) -> dict[str, Cell]:
    """The inputs that are to be otherwise in a stored row, or in the last case."""
    try:
        found = CaseReader(words, card, model).read()
    except NotOneValue:
        raise Unread("Give each input its new value, rather than a range or a difference.") from None
    if found.unused:
        raise Unread(f'"{found.unused[0]}" is no input of this predictor, so it would not change the result.')
    return found.given


class CaseReader:
    def __init__(self, words: Words, card: Card, model: SemanticModel) -> None:
        self._words, self._model, self._entity = words, model, model.entities[card.table]
        self._inputs, self._target = {each.name: each for each in card.inputs}, card.column
        self._tables = {card.table, *(link.to_table for link in model.relationships if link.table == card.table)}
        self.found = Description()

    def read(self) -> Description:
        """The surest readings go first, since each takes its words away from the rest."""
        words = self._words
        self._times_of_day()
        self._days()
        self._categories([link for link in words.whole_values() if link.end - link.start > 1])
        if self._compares():
            raise NotOneValue("A described case needs one value for each input, rather than a range.")
        fields = [each for each in self._entity.fields.values() if each.name != self._target]
        for name, value, span in read_quantities(words, self._entity, fields, self._inputs):
            self._state(name, value, span)
        self._zeros()
        for flag, truth, span in read_flags(words, self._entity):
            self._state(flag.name, self._as_stored(flag, truth), span)
        self._categories(words.values())
        self._inflected_values()
        self._calendar()
        self._require_all_read()
        return self.found

    def _state(self, name: str, value: Cell, span: Span) -> None:
        self._words.take(span)
        if name not in self._inputs:
            self.found.unused.append(self._words.said(span))
        elif self.found.given.setdefault(name, value) != value:
            raise Unread(f"The case gives two values for {self._inputs[name].words}. Please give one.")

    def _compares(self) -> bool:
        words = self._words
        edges = {at for link in words.links(Number) for at in (link.start, link.end)}
        return any(
            {link.start, link.end} & edges and link.variant != "=" and words.at(link.start) != "from"
            for link in words.links(Operator)
            if link.kind in ("compare", "between", "or_so") and not words.is_in_a_name(Span.of(link))
        )

    def _zeros(self) -> None:
        """As in "with no complaints"."""
        for each in self._inputs.values():
            for term in self._words.terms(Column(self._entity.name, each.name)) if each.kind == "number" else ():
                span = Span(term.start - 1, term.end)
                if (
                    self._words.at(span.start) in ("no", "without")
                    and is_whole_name(term)
                    and self._words.is_free(span)
                ):
                    self._state(each.name, 0, span)

    def _part(self, part: str) -> str:
        """The input for the hour, weekday or month; empty if there is none."""
        stored = [each for each in self._inputs.values() if part in each.words.split() and not each.unit]
        named = [each for each in stored if each.kind != "date" and not {"last", "per"} & {*each.words.split()}]
        return min(named, key=lambda each: each.column != self._entity.time).name if named else ""

    def _times_of_day(self) -> None:
        words = self._words
        for span in (Span(at, at + length) for at in words.left() if words.at(at + 1) == ":" for length in (4, 3)):
            if words.is_free(span) and (clock := _CLOCK.fullmatch(words.said(span))):
                hour = int(clock[1]) % 12 + 12 * (clock[2].lower() == "p") if clock[2] else int(clock[1])
                self._state(self._part("hour"), hour, span)
        halves = {span.start: span for span in words.find(phrases("cases", "times_of_day"))}
        for link in words.links(Number):
            if link.unit == "hour":
                self._state(self._part("hour"), link.value, Span.of(link))
            elif link.value in range(1, 13) and (half := halves.get(words.skip(link.end, 1, {"o", "clock"}))):
                said = words.text(half)
                is_early = "morning" in said or ("night" in said and link.value % 12 < 6)
                self._state(self._part("hour"), link.value % 12 + 12 * (not is_early), Span(link.start, half.end))

    def _days(self) -> None:
        dates = [each for each in self._entity.fields.values() if each.kind in ("date", "timestamp")]
        for period in self._words.links(Period):
            span, is_a_day = Span.of(period), period.after - period.first == timedelta(days=1) and not period.yearless
            if is_a_day and not period.relative and self._words.is_free(span):
                named = next((each.name for each in dates if self._take_name(self._column(each), span)), None)
                self._state(named or self._entity.time or "", period.first.isoformat(), span)

    def _calendar(self) -> None:
        for period in self._words.links(Period):
            if period.yearless and period.grain == "month":
                name, month = self._part("month"), period.first.month
                numbered = name in self._inputs and self._inputs[name].kind == "number"
                self._state(name, month if numbered else PART_VALUES["month"][month - 1], Span.of(period))
        for calendar in self._words.links(Calendar):
            if len(calendar.days) == 1:
                self._state(self._part("weekday"), calendar.days[0], Span.of(calendar))

    def _categories(self, links: list[Stored]) -> None:
        words = self._words
        for span in (Span.of(link) for link in links if link.table in self._tables):
            rivals = [each for each in words.values() if Span.of(each) == span and each.table in self._tables]
            named = [each for each in rivals if self._name_beside(each.column, span)]
            is_plain = span.end - span.start == 1 and (self._is_idle(span.start) or words.is_exact_table(span.start))
            if is_plain and not named:
                rivals = [each for each in rivals if {"value:marked", "value:alias"} & each.features.keys()]
            if not rivals:
                continue
            best = max(map(self._standing, named or rivals))
            rivals = [each for each in named or rivals if self._standing(each) == best]
            options = {f"{self._words_of(each.column)} {value}": each for each in rivals for value in each.values}
            if len(options) > 1:
                raise Unread(f'"{words.said(span)}" could mean {" or ".join([*options][:6])}. Please say which.')
            self._take_name(rivals[0].column, span)
            own = rivals[0].table == self._entity.name
            self._state(rivals[0].column.name if own else "", str(rivals[0].values[0]), span)

    def _standing(self, link: Stored) -> tuple[bool, ...]:
        return "value:whole" in link.features, link.table == self._entity.name, link.column.name in self._inputs

    def _inflected_values(self) -> None:
        """A value that is stored in the plural describes one case in the singular."""
        for each in self._inputs.values():
            by_singular = {singular(fold(value)): value for value in each.values if not each.part}
            for span in self._words.find(by_singular):
                if not self._is_idle(span.start) and not self._words.is_exact_table(span.start):
                    self._state(each.name, by_singular[self._words.text(span)], span)

    def _as_stored(self, flag: Field, truth: bool) -> Cell:
        each = self._inputs.get(flag.name)
        if each is None or each.kind != "category":
            return truth if each is None or each.kind == "flag" else int(truth)
        others = [value for value in each.values if value != flag.yes and value.lower() not in name_words("unknown")]
        return str(flag.yes) if truth else next(iter(others), "no")

    def _column(self, own: Field) -> Column:
        return Column(self._entity.name, own.name)

    def _words_of(self, column: Column) -> str:
        return self._model.field(column.table, column.name).words

    def _name_beside(self, column: Column, span: Span) -> Term | None:
        words = self._words
        before, after = words.skip(span.start - 1, -1, _TIES) + 1, words.skip(span.end, 1, ())
        return next(
            (term for term in words.terms(column) if before <= term.end <= span.start or term.start == after), None
        )

    def _take_name(self, column: Column, span: Span) -> bool:
        if term := self._name_beside(column, span):
            self._words.take(Span.of(term))
        return term is not None

    def _is_idle(self, at: int) -> bool:
        return self._words.is_idle(at, phrases("cases", "idle") | phrases("asking", "courtesy"))

    def _require_all_read(self) -> None:
        words = self._words
        stated = [self._entity.fields[self._inputs[name].column] for name in self.found.given]
        for link in (each for each in words.nouns() if each.table in self._tables):
            # "A new customer" is the case itself, where "a new account" says something about a payment.
            is_new = words.at(link.start - 1) == "new" and link.table == self._entity.name
            words.take(Span(link.start - is_new, link.end))
        words.take(*(Span.of(link) for link in words.links(Term) if link.field in stated and link.role != "flag"))
        own_words = {word for each in stated for word in each.words.split()} - phrases("cases", "denial") - {"new"}
        joins = question_words("linking_verbs") - question_words("outcome_verbs")
        left = [
            at
            for at in words.left()
            if not (self._is_idle(at) or words.at(at) in own_words)
            if not (words.is_form_of(at, joins) and words.skip(at + 1, 1, _TIES | {"for", "by", "at"}) in words.taken)
        ]
        if left:
            raise Unread(f"I could not read {words.quoted(left)} as the value of an input, so I have not predicted.")
