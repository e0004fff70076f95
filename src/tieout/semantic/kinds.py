"""What can be told about an expression without running it: its kind, and the order its values come in."""

from datetime import date, datetime

from tieout.errors import QueryError
from tieout.semantic import query as q
from tieout.semantic.model import Entity, Field, MetricDefinition, Rule, SemanticModel
from tieout.warehouse.catalog import Kind

# Spelled out because the calendar module follows the locale, and results must not.
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
NUMBERS = ("integer", "decimal")
DATES = ("date", "timestamp")
TOTALS = (q.Aggregate, q.Metric, q.Rollup)
"""The measures that turn many rows into one value."""

_CONSTANT_KINDS: tuple[tuple[type, Kind], ...] = (
    (bool, "boolean"),
    (int, "integer"),
    (str, "text"),
    (datetime, "timestamp"),
    (date, "date"),
)


def entity_of(table: str, model: SemanticModel) -> Entity:
    if table not in model.entities:
        raise QueryError(f'There is no table "{table}".')
    return model.entities[table]


def field_of(column: q.Column, model: SemanticModel) -> Field:
    fields = entity_of(column.table, model).fields
    if column.name not in fields:
        raise QueryError(f'{column.table} has no column "{column.name}".')
    return fields[column.name]


def metric_of(metric: q.Metric, model: SemanticModel) -> MetricDefinition:
    if metric.name not in model.metrics:
        raise QueryError(f'There is no metric "{metric.name}".')
    return model.metrics[metric.name]


def rule_of(meets: q.Meets, model: SemanticModel) -> Rule:
    if meets.rule not in model.rules:
        raise QueryError(f'There is no rule "{meets.rule}".')
    return model.rules[meets.rule]


def unnamed(expression: q.Expression) -> q.Expression:
    while isinstance(expression, q.Named):
        expression = expression.of
    return expression


def totals_in(node: object) -> list[q.Aggregate | q.Metric | q.Rollup]:
    """The outermost totals, leaving out those of queries that stand by themselves."""
    return [each for each in q.walk(node, stop=(*TOTALS, q.Query)) if isinstance(each, TOTALS)]


def is_grouped(query: q.Query) -> bool:
    return bool(query.group_by or totals_in((query.select, query.having, query.order)))


def kind_of(expression: q.Expression, model: SemanticModel) -> Kind:
    match expression:
        case q.Column():
            return field_of(expression, model).kind
        case q.Value(value):
            return next((kind for type_, kind in _CONSTANT_KINDS if isinstance(value, type_)), "decimal")
        case q.Named(of):
            return kind_of(of, model)
        case q.Joined() | q.Band():
            return "text"
        case q.TimeBucket(grain):
            return "integer" if grain == "year" else "date" if grain in ("day", "week") else "text"
        case q.DatePart(part):
            return "text" if part in ("weekday", "month") else "integer"
        case q.DateDiff(unit):
            return "integer" if unit == "day" else "decimal"
        case q.Subquery(query) if query.select:
            return kind_of(query.select[0], model)
        case q.Arithmetic(operator, left, right):
            first, second = kind_of(left, model), kind_of(right, model)
            if first in DATES:
                return "integer" if second in DATES else first
            return "integer" if first == second == "integer" and operator != "/" else "decimal"
        case q.Aggregate() | q.Rollup() | q.Across():
            if expression.function == "count" or expression.of is None:
                return "integer"
            kind = kind_of(expression.of, model)
            if expression.function in ("min", "max"):
                return kind
            return "timestamp" if kind in DATES else "decimal"
    return "decimal"


def natural_order(expression: q.Expression, model: SemanticModel) -> tuple[str, ...]:
    """The values in order, when that is not the order that sorting them gives."""
    match unnamed(expression):
        case q.Column() as column:
            values = field_of(column, model).values
            return () if list(values) == sorted(values) else values
        case q.Band(_, ranges):
            return tuple(dict.fromkeys(label for label, _ in ranges))
        case q.DatePart("weekday"):
            return WEEKDAYS
        case q.DatePart("month"):
            return MONTHS
    return ()
