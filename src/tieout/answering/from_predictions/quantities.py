"""Decide which column each number of a described case is the value of, by its unit and the words around it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

from tieout.answering.from_predictions.words import Span, Unread, Words, is_whole_name, phrases
from tieout.answering.wording import is_money
from tieout.language.vocabulary import section
from tieout.linking.meanings import Number
from tieout.predictions.inputs import Input
from tieout.semantic.model import Entity, Field
from tieout.semantic.query import Column

_BEFORE = frozenset(
    {"of", "is", "was", "=", ":", "a", "an", "the", "for", "at", "about", "around", "only", "just", "in"}
)
_AFTER = frozenset({"of", "in", "a", "an", "the", "from", "as", "per", "away", "on", "with"})
_NAMED = 4.0
"""Evidence for a column: its name beside the number counts most, then its unit."""


@dataclass(frozen=True)
class _Quantity:
    number: Number
    span: Span
    """With its unit."""
    unit: tuple[float, str] | None
    """How many of which base unit."""
    aged: bool


@dataclass(frozen=True)
class _Match:
    evidence: float
    quantity: _Quantity
    field: Field
    name: Span | None


def read_quantities(words: Words, entity: Entity, inputs: Mapping[str, Input]) -> Iterator[tuple[str, float, str]]:
    """Each column, its value in the column's own unit, and the words that gave it. Those are crossed off."""
    names = words.exact_names()
    numbers = [each for each in words.links(Number) if not any(span.start < each.start < span.end for span in names)]
    quantities = [_quantity(words, each) for each in numbers if each.unit != "ordinal"]
    fields = [
        each
        for each in entity.fields.values()
        if each.kind in ("integer", "decimal") or _is_numbered(inputs.get(each.name))
    ]
    while True:
        matches = [
            match
            for quantity in quantities
            if words.is_free(Span.of(quantity.number))
            for field in fields
            if (match := _match(words, quantity, field, entity, inputs.get(field.name)))
        ]
        if not matches:
            return
        best = max(matches, key=lambda each: each.evidence)
        if (
            len(
                rivals := [each for each in matches if (each.quantity, each.evidence) == (best.quantity, best.evidence)]
            )
            > 1
        ):
            options = " or ".join(each.field.words for each in rivals[:6])
            raise Unread(f'"{words.said(best.quantity.span)}" could be {options}. Please say which.')
        spans = [best.quantity.span, *([best.name] if best.name else [])]
        yield (
            best.field.name,
            _value(best, inputs.get(best.field.name)),
            words.said(Span(min(spans).start, max(each.end for each in spans))),
        )
        words.take(*spans)
        fields.remove(best.field)


def _is_numbered(each: Input | None) -> bool:
    return each is not None and bool(each.values) and all(value.isdecimal() for value in each.values)


@cache
def _units() -> dict[str, tuple[float, str]]:
    measures = section("predictions", "measures").items()
    return {word: (float(name.rpartition(" ")[0] or 1), name.split()[-1]) for name, said in measures for word in said}


def _quantity(words: Words, number: Number) -> _Quantity:
    at, end = words.skip(number.end, 1, ()), number.end
    unit = _units().get(words.at(at)) if number.unit is None else None
    if unit:
        at, end = words.skip(at + 1, 1, ()), at + 1
    aged = bool(unit) and (words.at(at) == "old" or words.at(end - 1) == "yo")
    return _Quantity(number, Span(number.start, at + 1 if words.at(at) == "old" and unit else end), unit, aged)


def _unit_of(field: Field) -> tuple[float, str] | None:
    said = [field.unit or "", *field.words.split()[-1:], *field.words.split()[:1]]
    plural = [word for word in said if word in _units() and (word.endswith("s") or word == field.unit)]
    return _units()[plural[0]] if plural else _units()["years"] if "age" in field.words.split() else None


def _match(words: Words, quantity: _Quantity, field: Field, entity: Entity, known: Input | None) -> _Match | None:
    number, unit = quantity.number, _unit_of(field)
    if quantity.unit and unit and quantity.unit[1] != unit[1]:
        return None
    if (number.unit == "money" and field.unit and not is_money(field.unit)) or (
        quantity.unit and (is_money(field.unit) or field.unit == "%")
    ):
        return None
    if number.unit == "money" and unit:
        return None
    name, evidence = _name_beside(words, quantity, field, entity)
    if quantity.unit and not unit and not (name and evidence >= _NAMED):
        return None
    if quantity.aged and phrases("cases", "aged") & set(field.words.split()):
        # Of several ages, one with no other word in its name is the case's own.
        evidence += 2 + 0.5 * (field.words == "age")
    elif quantity.unit and unit and (field.words != "age" or name):
        evidence += 1.5
    if quantity.unit and quantity.unit == unit and evidence:
        evidence += 0.25
    if number.unit == "money" and (is_money(field.unit) or field.name == entity.measure):
        evidence += 1 + (field.name == entity.measure)
    if number.unit == "%" and (field.unit == "%" or {"percent", "rate"} & set(field.words.split())):
        evidence += 1
    is_year = number.unit is None and not quantity.unit and field.role == "time" and 1900 <= number.value <= 2100
    evidence += is_year + (known is not None and str(number.value) in known.values and not quantity.unit)
    return _Match(evidence + 0.1 * (known is not None), quantity, field, name) if evidence else None


def _name_beside(words: Words, quantity: _Quantity, field: Field, entity: Entity) -> tuple[Span | None, float]:
    start, end = quantity.number.start, quantity.number.end
    before, after = words.skip(start - 1, -1, _BEFORE) + 1, words.skip(quantity.span.end, 1, _AFTER)
    best: tuple[float, Span | None] = (0.0, None)
    for term in words.terms(Column(entity.name, field.name)):
        follows, precedes = end <= term.start <= after, before <= term.end <= start
        holds_only_the_unit = term.start >= end and term.end <= quantity.span.end and not is_whole_name(term)
        if not (follows or precedes) or holds_only_the_unit or "name:only_table" in term.features:
            continue
        # In "age 45 income 900", each name belongs to the number after it.
        claimed = follows and any(
            each.start == words.skip(term.end, 1, {"=", ":", "of", "is"}) for each in words.links(Number)
        )
        is_table = any(Span.of(each) == Span.of(term) for each in words.tables(entity.name))
        strength = (
            (_NAMED if is_whole_name(term) else 1.0)
            + 0.3 * (term.end - term.start)
            + 0.2 * ("name:exact" in term.features)
        )
        strength -= 0.5 * claimed + 0.15 * (term.start - quantity.span.end if term.start > quantity.span.end else 0)
        strength -= 0.4 * (precedes and words.at(term.end) in ("in", "at", "for"))
        if not (is_table and not term.plural):
            best = max(best, (strength, Span.of(term)), key=lambda each: each[0])
    return best[1], best[0]


def _value(match: _Match, known: Input | None) -> float:
    number, said, own = match.quantity.number, match.quantity.unit, _unit_of(match.field)
    if said and own and said != own:
        return round(number.value * said[0] / own[0], 2)
    is_fraction = match.field.unit == "%" or (known is not None and known.high is not None and known.high <= 1)
    said_in_hundredths = number.unit == "%" or (match.field.unit == "%" and number.value > 1)
    return number.value / 100 if is_fraction and said_in_hundredths else number.value
