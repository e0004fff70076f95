"""The field that a comparison is about when it names none: "older than 30", "over $500"."""

from typing import cast, get_args

from tieout.linking.meanings import Condition, Operator, Term
from tieout.linking.tokens import question_words
from tieout.parser.grammar.filters import time_factor, unit_of
from tieout.parser.phrases import Bound, Having
from tieout.parser.scene import Scene, is_thing
from tieout.parser.schema import rises_with
from tieout.parser.search import Unfit
from tieout.semantic import query as q
from tieout.semantic.inference.fields import is_money

_AGES = ("age", "tenure")
_LENGTHS = ("term", "terms", "duration", "length")
_FALLING = ("young", "short", "quick", "fast")

_Guess = tuple[Term, str]
"""A field, and why it may be the one."""


def implied_field(scene: Scene, bound: Bound, unit: Operator | None) -> tuple[Term, bool]:
    """The field, and whether more of the comparison's adjective is a greater value of it."""
    tables = scene.tables_around(bound)
    options = _on_scale(scene, bound, tables)
    if tested := _tested_earlier(scene, bound):
        continues = scene.led_by(bound, "and", "or", "but") or scene.previous is not None
        options.append((tested, rises_with(bound.scale, tested), f"earlier:{continues}"))
    if unit is not None and bound.scale in ("old", "new", "young"):
        ages = [each for each in options if each[0].role == "measure" and unit.variant == "year"]
        options = [*ages, *((term, bound.scale == "old", "span") for term in _since_it_began(scene, tables[0], unit))]
    elif unit is not None:
        options += [(term, bound.scale not in _FALLING, why) for term, why in _by_time_unit(scene, unit, tables)]
    else:
        options += [(term, rises_with(bound.scale, term), why) for term, why in _by_number(scene, bound, tables)]
    term = scene.one_of("implied_field", [(term, why) for term, _, why in options], f"unit:{bound.number.unit}")
    if bound.number.unit is None and unit is None and _far_below(bound.number.value, term):
        # "Employees over 50" is not about their salaries.
        raise Unfit
    return term, next(rising for each, rising, _ in options if each is term)


def _far_below(value: float, term: Term) -> bool:
    lowest = term.field.profile.low if term.field and term.field.profile else None
    return isinstance(lowest, int | float) and 0 < value < lowest / 10


def _on_scale(scene: Scene, bound: Bound, tables: list[str]) -> list[tuple[Term, bool, str]]:
    """What the adjective measures: an age, for "older"."""
    if not bound.scale or bound.scale in ("good", "bad", "high", "low", "great"):
        return []
    near = dict.fromkeys([*tables, *scene.schema.nearby(tables[0])])
    options = [
        (term, rising, f"scale:{why}")
        for table in near
        for term, rising, why in scene.schema.on_scale(bound.scale, table)
    ]
    return sorted(options, key=lambda option: option[2] != "scale:word")


def _tested_earlier(scene: Scene, bound: Bound) -> Term | None:
    """The price of "price over 5 and under 9", or the number that the question before tested."""
    before = scene.before(bound)
    earlier = [
        (each.about, each.table)
        for each in before
        if isinstance(each, Condition) and isinstance(each.filter, q.Compare | q.All)
    ]
    earlier += [(each.total, each.table) for each in before if isinstance(each, Having)]
    if previous := scene.previous:
        tests = (*q.conjuncts(previous.having), *reversed(q.conjuncts(previous.where)))
        earlier += [
            (each.left, getattr(each.left, "table", previous.table)) for each in tests if isinstance(each, q.Compare)
        ]
    for about, table in earlier:
        field = scene.schema.field_of(about)
        if about is not None and (field is None or (field.kind in ("integer", "decimal") and field.role != "flag")):
            return Term(table, about, "total" if isinstance(about, q.Aggregate | q.Metric) else "measure", field)
    return None


def _measures(scene: Scene, tables: list[str]) -> list[Term]:
    fields = ((table, field) for table in tables for field in scene.schema.entities[table].fields.values())
    return [scene.schema.term(table, field.name) for table, field in fields if field.role == "measure"]


def _by_time_unit(scene: Scene, unit: Operator, tables: list[str]) -> list[_Guess]:
    """As in "over 30 days"."""
    units, names = f"{unit.variant}s", _AGES if unit.variant == "year" else _LENGTHS
    timed = [
        term
        for term in _measures(scene, tables[:2])
        if time_factor(units, unit_of(term)) or (term.field and term.field.words in names)
    ]
    lengths = [term for term in timed if term.field and not set(_LENGTHS).isdisjoint(term.field.words.split())]
    same = [term for term in timed if unit_of(term) in (units, None)] or lengths
    return [
        *((term, "unit") for term in same),
        *((term, "span") for term in _lasted(scene, tables[0], unit)),
        *((term, "other_unit") for term in timed if term not in same),
    ]


def _by_number(scene: Scene, bound: Bound, tables: list[str]) -> list[_Guess]:
    """As in "over 500" and "over $500"."""
    previous, said = scene.previous, _amounts_said(scene, bound)
    if bound.number.unit == "money" and not said and (own := _amount_of_rule(scene, bound)):
        return [(own, "rule")]
    named = [(term, "said") for term in said[:2] if term.field or previous]
    if previous:
        figures = (each for each in reversed(previous.select) if isinstance(each, q.Aggregate | q.Metric | q.Named))
        named += [(Term(previous.table, figure, "total"), "previous") for figure in figures]
    amounts = [(term, "amount") for term in scene.schema.amounts_near(tables[0])[:2]]
    if bound.number.unit == "money":
        return _of_money(scene, tables[0], named, amounts)
    aged = _measures(scene, tables[:2]) if bound.number.value < 110 else []
    ages = [(term, "age") for term in aged if term.field and term.field.words.split()[-1] == "age"]
    guesses = [*ages, *named, *amounts[:1]] if bound.number.unit is None else named
    likely_age = ages and scene.things_before(bound) and bound.number.value > 15
    if previous and previous.group_by and not said and not likely_age:
        return [(term, why) for term, why in guesses if why == "previous"] or guesses
    return guesses


def _amount_of_rule(scene: Scene, bound: Bound) -> Term | None:
    """Right after a rule, an amount is the one that the rule shows first."""
    last = scene.last(bound)
    if not (isinstance(last, Condition) and isinstance(last.filter, q.Meets)):
        return None
    rule = scene.schema.model.rules[last.filter.rule]
    term = scene.schema.term(rule.table, rule.show[0]) if rule.show else None
    return term if term and term.field and is_money(term.field) else None


def _of_money(scene: Scene, table: str, named: list[_Guess], amounts: list[_Guess]) -> list[_Guess]:
    own = [(term, why) for term, why in amounts[:1] if term.table == table]
    prices = [
        (term, "price") for term in _measures(scene, [table]) if term.field and "price" in term.field.words.split()
    ]
    guesses = (*own, *named, *prices[:1], *amounts)
    return [(term, why) for term, why in guesses if term.field is None or is_money(term.field) or why == "amount"]


def _amounts_said(scene: Scene, bound: Bound) -> list[Term]:
    """The question's amounts. A total that follows no thing stands for the values that it adds up."""
    said = []
    for term in (*scene.before(bound), *scene.after(bound)):
        if isinstance(term, Term) and term.role in ("measure", "total"):
            inner = term.expression.of if isinstance(term.expression, q.Aggregate) else None
            if inner and term.field and not is_thing(scene.last(term)):
                term = Term(term.table, inner, "measure", term.field)
            said.append(term)
    return said


def _lasted(scene: Scene, table: str, unit: Operator) -> list[Term]:
    """How long a row took, or, if it is still open, how long it has been so."""
    span = scene.schema.entities[table].span
    if span is None or unit.variant not in get_args(q.TimeUnit):
        return []
    still_open = any(scene.said(each).lower() in question_words("still_open") for each in scene.every(Condition))
    end = q.Value(scene.schema.model.as_of) if still_open else q.Column(table, span[1])
    return [Term(table, q.DateDiff(cast(q.TimeUnit, unit.variant), q.Column(table, span[0]), end), "measure")]


def _since_it_began(scene: Scene, table: str, unit: Operator) -> list[Term]:
    time = scene.schema.entities[table].time
    if (
        time is None
        or unit.variant not in get_args(q.TimeUnit)
        or scene.schema.model.field(table, time).kind == "integer"
    ):
        return []
    age = q.DateDiff(cast(q.TimeUnit, unit.variant), q.Column(table, time), q.Value(scene.schema.model.as_of))
    return [Term(table, age, "measure")]
