"""What each column of a query's result is: its heading, its words, its unit, and how it may be shown."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, get_args

from tieout.semantic import query as q
from tieout.semantic.currencies import mixed_currency
from tieout.semantic.joins import JoinGraph
from tieout.semantic.kinds import (
    DATES,
    NUMBERS,
    entity_of,
    field_of,
    kind_of,
    metric_of,
    natural_order,
    totals_in,
    unnamed,
)
from tieout.semantic.levels import is_snapshot
from tieout.semantic.model import SemanticModel
from tieout.semantic.reading import describe, label
from tieout.semantic.units import unit_of

ColumnKind = Literal["measure", "time", "category", "key"]

_MAX_HEADING = 56
"""PostgreSQL cuts names at 63 bytes, and a suffix may be added."""
_SIGNS = str.maketrans({"%": " percent ", "+": " plus ", "×": " times ", "÷": " per ", "−": " minus ", "'": ""})


@dataclass(frozen=True)
class ResultColumn:
    heading: str
    """The column's name in the SQL and the result."""
    words: str
    kind: ColumnKind
    unit: str | None
    """As in `Field.unit`."""
    additive: bool
    """Whether the column's values add up to a total that means something, within any one currency."""
    ordered: bool
    """Whether its values have a natural order, as periods, bands and weekdays do."""
    currency: q.Column | None = None
    """The column of currencies, where its values come from amounts in several and so cannot be compared."""
    blends: bool = False
    """A single value of it may come from amounts in different currencies."""


def result_columns(query: q.Query, model: SemanticModel) -> tuple[ResultColumn, ...]:
    """One for each selected value."""
    columns, graph = [], JoinGraph(model)
    for value, name, words in zip(query.select, headings(query, model), _words(query, model), strict=True):
        kind = _column_kind(value, query, model)
        additive = kind == "measure" and _adds_up(value, model) and not _counted_again(value, query, graph, model)
        ordered = kind == "time" or (kind == "category" and _has_order(value, model))
        unit = unit_of(value, model)
        currency = _currency(value, query, model) if kind == "measure" else None
        blends = currency is not None and _blends(value, currency, query)
        # One currency's margin can be set beside another's.
        currency = currency if blends or unit != "%" else None
        columns.append(ResultColumn(name, words, kind, unit, additive, ordered, currency, blends))
    return tuple(columns)


def heading(value: q.Expression, model: SemanticModel) -> str:
    if isinstance(value, q.Column) and value.via is None:
        return value.name
    return _snake(label(value, model))


def headings(query: q.Query, model: SemanticModel) -> tuple[str, ...]:
    """No two are the same, even to a database that ignores case."""
    plain = [heading(value, model) for value in query.select]
    lowered = [name.lower() for name in plain]
    if len(set(lowered)) == len(plain):
        return tuple(plain)
    names: dict[str, str] = {}
    for name, words in zip(plain, _words(query, model), strict=True):
        wanted = name = _snake(words) if lowered.count(name.lower()) > 1 else name
        number = 1
        while name.lower() in names:
            number += 1
            name = f"{wanted}_{number}"
        names[name.lower()] = name
    return tuple(names.values())


def _words(query: q.Query, model: SemanticModel) -> list[str]:
    """Short words for each selected value, and full ones where the short would be the same."""
    short = [label(value, model) for value in query.select]
    return [
        describe(value, model, owners=True) if short.count(words) > 1 else words
        for value, words in zip(query.select, short, strict=True)
    ]


def _snake(words: str) -> str:
    name = "_".join(re.findall(r"[^\W_]+", words.translate(_SIGNS).lower())) or "value"
    return name if len(name) <= _MAX_HEADING else name[: _MAX_HEADING + 1].rpartition("_")[0] or name[:_MAX_HEADING]


def _column_kind(value: q.Expression, query: q.Query, model: SemanticModel) -> ColumnKind:
    value, kind = unnamed(value), kind_of(value, model)
    if isinstance(value, q.TimeBucket) or kind in DATES or (isinstance(value, q.DatePart) and value.part == "year"):
        return "time"
    if isinstance(value, q.Column):
        role = field_of(value, model).role
        if role in ("key", "time"):
            return "key" if role == "key" else "time"
        # A number that only rides along with its row's key, like a customer's credit limit, is still an amount.
        key = {q.Column(value.table, name, value.via) for name in entity_of(value.table, model).key}
        groups = set(map(unnamed, query.group_by))
        return "measure" if role == "measure" and (value not in groups or (key and key <= groups)) else "category"
    grouped_by = value in map(unnamed, query.group_by)
    return "measure" if kind in NUMBERS and not grouped_by and not isinstance(value, q.DatePart) else "category"


def _has_order(value: q.Expression, model: SemanticModel) -> bool:
    return bool(natural_order(value, model)) or kind_of(value, model) in (*NUMBERS, "time")


def _currency(value: q.Expression, query: q.Query, model: SemanticModel) -> q.Column | None:
    """The column of currencies behind a value's amounts, unless a filter holds it to one."""
    for amount, where in _amounts(value, query.where):
        field = mixed_currency(q.Query(amount.table, (q.Aggregate("sum", amount.table, amount),)), model)
        currency = field and q.Column(amount.table, field.name)
        if currency and not any(_holds_to_one(test, currency) for test in q.conjuncts(where)):
            return currency
    return None


def _amounts(value: q.Expression | None, where: q.Filter | None) -> Iterator[tuple[q.Column, q.Filter | None]]:
    """The columns that a value is worked out from, each with the filter on its rows."""
    for node in q.walk(value, stop=(q.Aggregate, q.Query, *get_args(q.Filter))):
        if isinstance(node, q.Column):
            yield node, where
        elif isinstance(node, q.Aggregate) and node.function != "count":
            yield from _amounts(node.of, q.all_of(where, node.where))


def _holds_to_one(test: q.Filter, column: q.Column) -> bool:
    if isinstance(test, q.OneOf):
        return test.of == column and len(test.values) == 1
    return isinstance(test, q.Compare) and test.operator == "=" and test.left == column


def _blends(value: q.Expression, currency: q.Column, query: q.Query) -> bool:
    if totals_in(value) and currency not in map(unnamed, query.group_by):
        return True
    return any(isinstance(node, q.Share | q.Across) and currency not in node.within for node in q.walk(value))


def _adds_up(value: q.Expression, model: SemanticModel) -> bool:
    match value:
        case q.Named(of):
            return _adds_up(of, model)
        case q.Column():
            return field_of(value, model).additive
        case q.Metric():
            return metric_of(value, model).additive
        case q.Aggregate(function):
            return function in ("count", "sum") and not value.distinct
        case q.Rollup("sum", of):
            return _adds_up(of, model)
        case q.Arithmetic("+" | "-", left, right):
            return _adds_up(left, model) and _adds_up(right, model)
        case q.Arithmetic("*" | "/", left, q.Value()) | q.Arithmetic("*", q.Value(), left):
            return _adds_up(left, model)
        case q.Arithmetic("*", left, right) if not totals_in(value):
            return _adds_up(left, model) != _adds_up(right, model)
    return False


def _counted_again(value: q.Expression, query: q.Query, graph: JoinGraph, model: SemanticModel) -> bool:
    """Whether one row can be in several results, as an order's freight is in each category that it bought from."""
    measured = list(q.walk(value, stop=(q.Aggregate, q.Metric, q.Query)))
    for column in (each for each in q.walk(value, stop=q.Query) if isinstance(each, q.Column)):
        entity = entity_of(column.table, model)
        by_date = not query.group_by or q.Column(entity.name, entity.time or "") in q.walk(query.group_by)
        if by_date and is_snapshot(entity, field_of(column, model)):
            return True
    tables = {each.table for each in measured if isinstance(each, q.Aggregate)}
    tables |= {metric_of(each, model).table for each in measured if isinstance(each, q.Metric)}
    apart = [(each.table, each.via) for each in q.walk(query.group_by, stop=q.Query) if isinstance(each, q.Column)]
    if not tables:
        columns = [each for each in measured if isinstance(each, q.Column) and field_of(each, model).additive]
        if any(column.via for column in columns):
            return True
        tables, apart = {column.table for column in columns}, apart or [(query.table, None)]
    paths = (graph.path(table, other, via, query.through) for table in tables for other, via in apart)
    return any(hop.to_many for path in paths for hop in path or ())
