"""Small constructors for the conditions and totals that rules build."""

from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal
from typing import cast

from tieout.linking.meanings import Condition, Number, Operator, Stored, Table, Term
from tieout.parser.phrases import Bound, Having, Rank, Thing
from tieout.parser.scene import Scene
from tieout.parser.search import Unfit
from tieout.semantic import query as q
from tieout.semantic.inference.fields import is_money

OPPOSITE: dict[str, q.Operator] = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
MIRRORED: dict[str, q.Operator] = {"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_PER_SECOND = {"milliseconds": 0.001, "seconds": 1, "minutes": 60, "hours": 3600, "days": 86400, "weeks": 604800}
_PER_SECOND |= {"months": 30.4375 * 86400, "years": 365.25 * 86400}


def equals(expression: q.Expression, values: tuple[q.Constant, ...]) -> q.Filter:
    return q.Compare("=", expression, q.Value(values[0])) if len(values) == 1 else q.OneOf(expression, values)


def stored_condition(stored: Stored) -> Condition:
    return Condition(
        stored.table,
        equals(stored.column, stored.values),
        stored.column,
        start=stored.start,
        end=stored.end,
        plural=stored.plural,
    )


def holds(term: Term) -> Condition:
    """A field used as an adjective: a flag is set, an amount is above zero, anything else is present."""
    test: q.Filter
    if term.field and term.field.yes is not None:
        test = q.Compare("=", term.expression, q.Value(term.field.yes))
    elif term.role == "measure":
        test = q.Compare(">", term.expression, q.Value(0))
    else:
        test = q.Not(q.Missing(term.expression))
    return Condition(
        term.table, test, term.expression, start=term.start, end=term.end, verbal=term.verbal, plural=term.plural
    )


def negated(test: q.Filter) -> q.Filter:
    if isinstance(test, q.Compare) and test.operator != "=":
        return replace(test, operator=OPPOSITE[test.operator])
    return test.of if isinstance(test, q.Not) else q.Not(test)


def both(*tests: q.Filter | None) -> q.Filter:
    joined = q.all_of(*tests)
    assert joined is not None
    return joined


def joint_filter(tests: Iterable[Condition | Having]) -> q.Filter | None:
    return q.all_of(*(each.filter for each in tests))


def compared(scene: Scene, term: Term, bound: Bound, rising: bool = True) -> q.Filter:
    low = q.Value(_in_units_of(scene, term, bound.number))
    if bound.upper is None:
        return q.Compare(bound.operator if rising else MIRRORED[bound.operator], term.expression, low)
    ends = sorted(
        [
            _in_units_of(scene, term, replace(bound.number, unit=bound.upper.unit)),
            _in_units_of(scene, term, bound.upper),
        ]
    )
    between = q.All(
        (q.Compare(">=", term.expression, q.Value(ends[0])), q.Compare("<=", term.expression, q.Value(ends[1])))
    )
    return q.Not(between) if bound.operator == "!=" else between


def lateness(scene: Scene, state: Condition, unit: Operator) -> Term | None:
    """By how much a late or an overdue row is so."""
    test, in_units = q.conjuncts(state.filter)[-1], cast(q.TimeUnit, unit.variant)
    if not isinstance(test, q.Compare) or test.operator != ">":
        return None
    if isinstance(test.left, q.DateDiff):
        return Term(state.table, replace(test.left, unit=in_units), "measure")
    field = scene.schema.field_of(test.left)
    if field is not None and field.role == "time":
        return Term(state.table, q.DateDiff(in_units, test.right, test.left), "measure")
    return None if field is None else scene.schema.term(state.table, field.name)


def unit_of(term: Term) -> str | None:
    if isinstance(term.expression, q.DateDiff):
        return f"{term.expression.unit}s"
    return term.expression.unit if isinstance(term.expression, q.Named) else term.field.unit if term.field else None


def time_factor(source: str | None, target: str | None) -> float | None:
    """What a figure in one unit of time is multiplied by to be in another."""
    if source == target:
        return 1
    return _PER_SECOND[source] / _PER_SECOND[target] if source in _PER_SECOND and target in _PER_SECOND else None


def _in_units_of(scene: Scene, term: Term, number: Number) -> int | float:
    value = term.expression
    fraction = isinstance(value, q.Share) or (isinstance(value, q.Change) and value.relative)
    unit = (
        scene.schema.model.metrics[value.name].unit
        if isinstance(value, q.Metric)
        else "%"
        if fraction
        else unit_of(term)
    )
    if number.unit == "hour" or (number.unit == "%" and isinstance(value, q.Metric) and unit != "%"):
        raise Unfit
    if unit == "%" and (number.unit == "%" or number.value > 1):
        return float(Decimal(str(number.value)) / 100)
    if number.unit == "money" and unit in _PER_SECOND:
        raise Unfit
    if number.unit == "%" and term.field is not None and (is_money(term.field) or unit in _PER_SECOND):
        raise Unfit
    if number.unit == "money" and term.field is not None and {"cents", "pence"} & set(term.field.words.split()):
        return round(number.value * 100)
    profile = term.field.profile if term.field and term.role != "total" else None
    if profile and isinstance(profile.low, int | float) and isinstance(profile.high, int | float):
        if number.unit == "%" and profile.high <= 1:
            return float(Decimal(str(number.value)) / 100)
        fits = number.value <= profile.high and (profile.low <= number.value or number.unit == "money")
        scene.trail.note("number:in_range" if fits else "number:out_of_range")
    return number.value


def having_some(scene: Scene, subject: Thing, table: str, test: q.Filter | None, via: str | None = None) -> q.Filter:
    """The subject has a row in `table` that passes the test."""
    if isinstance(subject, Table) and subject.table != table:
        return q.Exists(subject.table, table, test, via)
    if isinstance(subject, Table) and via:
        return q.Exists(table, table, test, via)
    identity = scene.schema.identity(subject)
    return q.Among(identity, q.Query(table, (identity,), test, distinct=scene.schema.determines(table, subject.table)))


def passing(
    scene: Scene,
    subject: Thing,
    where: q.Filter | None,
    havings: list[Having],
    rank: Rank | None = None,
    through: tuple[str, ...] = (),
) -> q.Filter:
    """The subject's totals over some rows pass these tests, or this ranking."""
    identity, having = scene.schema.identity(subject), joint_filter(havings)
    table = rank.by.table if rank and rank.by else havings[0].table
    groups = q.Query(table, (identity,), where, (identity,), having, through=through)
    if rank and rank.by:
        return q.Among(identity, rank.limiting(replace(groups, order=(q.Sort(rank.by.expression, rank.descending),))))
    if having is not None and len(havings) == 1 and havings[0].true_of_none:
        return q.Not(q.Among(identity, replace(groups, having=negated(having))))
    return q.Among(identity, groups)


def filtered(total: q.Expression, test: q.Filter | None) -> q.Expression:
    """The total over only the rows that pass a test."""
    match total:
        case q.Aggregate() | q.Metric():
            return replace(total, where=q.all_of(total.where, test))
        case q.Arithmetic():
            return replace(total, left=filtered(total.left, test), right=filtered(total.right, test))
        case q.Named() | q.Rollup():
            return replace(total, of=filtered(total.of, test))
        case q.Value():
            return total
    raise Unfit
