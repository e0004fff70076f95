"""Decide which column each number of a described case is the value of, by its unit and the words around it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

from tieout.answering.from_predictions.words import Span, Unread, Words, is_whole_name, phrases
from tieout.answering.wording import is_money
from tieout.language.vocabulary import name_words, section
from tieout.linking.meanings import Number, Term
from tieout.predictions.inputs import Input
from tieout.semantic.model import Entity, Field
from tieout.semantic.query import Column

_BEFORE = frozenset({"of", "is", "was", "=", ":", "a", "an", "the", "for", "at", "about", "around", "only", "just"})
_AFTER = frozenset({"of", "in", "a", "an", "the", "from", "as", "per", "away"})
_WHOLE_NAME, _PART_OF_NAME = 4.0, 2.5
"""Evidence for a column. Its name beside the number counts most, and a unit that fits adds 1 or 2."""

_MOST_YEARS = 50

Unit = tuple[float, str]
"""How many of which base unit."""


@dataclass(frozen=True)
class _Quantity:
    value: float
    sign: str | None
    """"money" or "%"."""
    digits: Span
    span: Span
    """With its unit."""
    unit: Unit | None = None
    is_an_age: bool = False


@dataclass(frozen=True)
class _Match:
    evidence: float
    quantity: _Quantity
    field: Field
    name: Span | None


def read_quantities(
    words: Words, entity: Entity, fields: list[Field], inputs: Mapping[str, Input]
) -> Iterator[tuple[str, float, Span]]:
    """Each column, its value in the column's own unit, and the words that gave it, which the caller crosses off."""
    quantities = list(_quantities(words))
    fields = [each for each in fields if each.kind in ("integer", "decimal") or _is_numbered(inputs.get(each.name))]
    while matches := [
        match
        for quantity in quantities
        if words.is_free(quantity.digits)
        for field in fields
        if (match := _match(words, quantity, field, entity, inputs.get(field.name)))
    ]:
        best = max(matches, key=lambda each: each.evidence)
        span = best.quantity.span
        rivals = [each for each in matches if (each.quantity.span, each.evidence) == (span, best.evidence)]
        if len(rivals) > 1:
            options = " or ".join(each.field.words for each in rivals[:6])
            raise Unread(f'"{words.said(span)}" could be {options}. Please say which.')
        whole = Span(min(span.start, best.name.start), max(span.end, best.name.end)) if best.name else span
        if best.quantity.unit and not _unit_of(best.field):
            _doubt_the_unit(words, best, inputs.get(best.field.name))
        yield best.field.name, _value(best, inputs.get(best.field.name)), whole
        fields.remove(best.field)


def _quantities(words: Words) -> Iterator[_Quantity]:
    units, names = {span.start: span for span in words.find(_units())}, words.exact_names()
    for number in words.links(Number):
        digits, unit = Span.of(number), units.get(words.skip(number.end, 1, ()))
        if number.unit == "ordinal" or any(name.start < digits.start < name.end for name in names):
            continue
        if number.unit or not unit:
            yield _Quantity(number.value, number.unit, digits, digits)
            continue
        old = words.skip(unit.end, 1, ())
        span = Span(number.start, old + 1 if words.at(old) == "old" else unit.end)
        is_an_age = words.at(span.end - 1) in ("old", "yo")
        yield _Quantity(number.value, None, digits, span, _units()[words.text(unit)], is_an_age)


def _is_numbered(each: Input | None) -> bool:
    return each is not None and bool(each.values) and all(value.isdecimal() for value in each.values)


@cache
def _units() -> dict[str, Unit]:
    measures = section("predictions", "measures").items()
    return {word: (float(name.rpartition(" ")[0] or 1), name.split()[-1]) for name, said in measures for word in said}


def _unit_of(field: Field) -> Unit | None:
    """ "Days" in a name is a unit, where "day" is a place in the calendar."""
    spaced = f" {field.words} "
    named = [unit for unit in _units() if f" {unit} " in spaced and unit not in phrases("cases", "calendar")]
    said = next((unit for unit in (field.unit, *named) if unit in _units()), "years" if " age " in spaced else None)
    return _units().get(said or "")


def _match(words: Words, quantity: _Quantity, field: Field, entity: Entity, known: Input | None) -> _Match | None:
    unit, own = _unit_of(field), set(field.words.split())
    name, evidence = _name_beside(words, quantity, field, entity)
    if quantity.unit:
        is_a_duration = quantity.unit[1] == "days" and not quantity.is_an_age and own & phrases("cases", "durations")
        if (unit[1] != quantity.unit[1]) if unit else (field.unit or not (is_a_duration or evidence >= _WHOLE_NAME)):
            return None
        evidence += bool(is_a_duration)
        if quantity.is_an_age and phrases("cases", "aged") & own:
            # Of several ages, one with no other word in its name is the case's own.
            evidence += 2 + 0.5 * (own == {"age"})
        elif unit and (own != {"age"} or name):
            evidence += 1 + 0.25 * (unit == quantity.unit)
    elif quantity.sign == "money":
        if unit or (field.unit and not is_money(field.unit)):
            return None
        evidence += 2 if field.name == entity.measure else bool(is_money(field.unit) or own & name_words("money"))
    elif quantity.sign == "%":
        evidence += field.unit == "%" or bool({"percent", "rate"} & own)
    else:
        is_its_year = (field.role == "time" or "year" in own) and 1900 <= quantity.value <= 2100
        sizes_a_row = any(link.start == quantity.span.end and not link.plural for link in words.tables([entity.name]))
        evidence += 0.5 * (sizes_a_row and field.name == entity.measure)  # "A 5k order".
        evidence += is_its_year + (known is not None and str(quantity.value) in known.values)
    return _Match(evidence + 0.1 * (known is not None), quantity, field, name) if evidence else None


def _name_beside(words: Words, quantity: _Quantity, field: Field, entity: Entity) -> tuple[Span | None, float]:
    (start, end), last = quantity.digits, quantity.span.end
    before, after = words.skip(start - 1, -1, _BEFORE) + 1, words.skip(last, 1, _AFTER)
    numbers = {each.start for each in words.links(Number)}
    tables = [Span.of(each) for each in words.tables() if not each.plural and "name:exact" in each.features]

    def evidence(term: Term) -> float:
        follows = end <= term.start <= after
        if not (follows or before <= term.end <= start) or Span.of(term) in tables:
            return 0
        if {"name:only_table", "name:only_optional"} & term.features.keys():
            return 0
        if quantity.span.holds(Span.of(term)) and "name:exact" not in term.features:
            return 0
        strength = (_WHOLE_NAME if is_whole_name(term) else _PART_OF_NAME) + 0.3 * (term.end - term.start)
        # In "age 45 income 900", each name belongs to the number after it.
        claimed = follows and words.skip(term.end, 1, {"=", ":", "of", "is"}) in numbers
        gap = max(0, term.start - last) if follows else start - term.end
        return strength + 0.2 * ("name:exact" in term.features) - 2.0 * claimed - 0.15 * gap

    best = max(words.terms(Column(entity.name, field.name)), key=evidence, default=None)
    if best and evidence(best) > 0:
        return Span.of(best), evidence(best)
    word = words.at(clipped := words.skip(last, 1, ())).removesuffix("s")  # As "bed" is of "bedrooms".
    is_clipped = (
        len(word) > 2 and " " not in field.words and field.words.startswith(word) and clipped not in words.taken
    )
    return (Span(clipped, clipped + 1), _PART_OF_NAME) if is_clipped else (None, 0.0)


def _doubt_the_unit(words: Words, match: _Match, known: Input | None) -> None:
    said, name = words.said(match.quantity.span), match.field.words
    if match.quantity.unit == _units()["years"] and known and (known.high or 0) > _MOST_YEARS:
        raise Unread(f'I cannot turn "{said}" into {name}, which has no unit and does not look like years.')
    words.notes += (f'The unit of {name} is not known, so "{said}" was taken as {match.quantity.value:g}.',)


def _value(match: _Match, known: Input | None) -> float:
    quantity, own = match.quantity, _unit_of(match.field)
    if quantity.unit and own and quantity.unit != own:
        return round(quantity.value * quantity.unit[0] / own[0], 2)
    is_fraction = match.field.unit == "%" or (known is not None and known.high is not None and known.high <= 1)
    in_hundredths = quantity.sign == "%" or (match.field.unit == "%" and quantity.value > 1)
    return quantity.value / 100 if is_fraction and in_hundredths else quantity.value
