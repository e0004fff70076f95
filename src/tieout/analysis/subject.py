"""The figure that is explained or forecast, and how to read it from the data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from tieout.analysis.spans import Span
from tieout.errors import QueryError
from tieout.semantic import query as q
from tieout.semantic.compiler import compile_query
from tieout.semantic.currencies import mixed_currency
from tieout.semantic.kinds import DATES, field_of, metric_of, totals_in, unnamed
from tieout.semantic.model import MetricDefinition, Rule, SemanticModel
from tieout.semantic.naming import plural
from tieout.semantic.reading import describe, label, read_aloud
from tieout.semantic.units import unit_of
from tieout.warehouse.rows import Rows

MAX_GROUPS = 60_000


class CannotAnalyse(QueryError):
    """The data does not allow this explanation or forecast."""


@dataclass(frozen=True)
class Subject:
    """One measure over time."""

    table: str
    measure: q.Expression
    time: q.Column
    where: q.Filter | None = None
    through: tuple[str, ...] = ()
    defines: tuple[MetricDefinition | Rule, ...] = ()
    """What `measure` and `where` name that the model does not have."""

    def query(self, *groups: q.Expression, where: q.Filter | None = None) -> q.Query:
        where = q.all_of(self.where, where)
        return q.Query(self.table, (*groups, self.measure), where, groups, through=self.through)

    def within(self, condition: q.Filter) -> "Subject":
        return replace(self, where=q.all_of(self.where, condition))

    def names(self, model: SemanticModel) -> "Names":
        model = defining(model, self.defines)
        where = describe(self.where, model) if self.where else None
        time = field_of(self.time, model).words
        reading = read_aloud(self.query(), model)
        dated = model.entities[self.time.table]
        unclear = bool(dated.label) or sum(each.kind in DATES for each in dated.fields.values()) > 1
        return Names(label(self.measure, model), unit_of(self.measure, model), where, time, unclear, reading)


@dataclass(frozen=True)
class Names:
    """A subject in words."""

    measure: str
    unit: str | None
    where: str | None
    time: str
    time_needs_saying: bool
    """The table has other dates, or its rows are things that last and not events."""
    reading: str


def defining(model: SemanticModel, definitions: Sequence[MetricDefinition | Rule]) -> SemanticModel:
    if not definitions:
        return model
    metrics = {each.name: each for each in definitions if isinstance(each, MetricDefinition)}
    rules = {each.name: each for each in definitions if isinstance(each, Rule)}
    return replace(model, metrics=model.metrics | metrics, rules=model.rules | rules)


def measured_tables(measure: object, model: SemanticModel) -> list[str]:
    totals = (node for node in q.walk(measure, stop=q.Query) if isinstance(node, q.Aggregate | q.Metric))
    return list(
        dict.fromkeys(each.table if isinstance(each, q.Aggregate) else metric_of(each, model).table for each in totals)
    )


def require_history(subject: Subject, model: SemanticModel) -> None:
    """What stands today, split by the dates of the rows behind it, is not what stood on those dates."""
    for total in totals_in(unnamed(subject.measure)):
        if isinstance(total, q.Metric) and "balance" in (words := metric_of(total, model).words).lower().split():
            raise CannotAnalyse(
                f"The {words} is defined as of {model.as_of}, so it has no history to work from. "
                "Ask about the amounts that flow in or out of it instead."
            )
    entity = model.entities[subject.time.table]
    if entity.span and q.Missing(q.Column(entity.name, entity.span[1])) in q.conjuncts(subject.where):
        opened, closed = (entity.fields[name].words for name in entity.span)
        raise CannotAnalyse(
            f"That takes the {plural(entity.words)} that have no {closed} today, which says nothing of earlier days. "
            f"Ask about {plural(entity.words)} by {opened}, or by {closed}."
        )


def require_one_currency(query: q.Query, model: SemanticModel) -> None:
    if currency := mixed_currency(query, model):
        example = f', as in "for {currency.profile.common[0]}"' if currency.profile and currency.profile.common else ""
        raise CannotAnalyse(
            f"The amounts are in several currencies, which I do not convert. Ask about one at a time{example}."
        )


@dataclass(frozen=True)
class Source:
    """Runs queries against a model that has the subject's own definitions."""

    model: SemanticModel
    fetch_sql: Callable[[str, int], Rows]
    memo: dict[object, Any] = field(default_factory=dict)
    """What has been fetched or worked out already."""

    def fetch(self, query: q.Query) -> Rows:
        if (sql := compile_query(query, self.model)) not in self.memo:
            self.memo[sql] = self.fetch_sql(sql, MAX_GROUPS)
        rows: Rows = self.memo[sql]
        return rows

    def in_years(self, time: q.Column) -> bool:
        """Whether the time column holds year numbers, and no dates."""
        return field_of(time, self.model).kind == "integer"

    def during(self, time: q.Column, span: Span) -> q.Filter:
        if not self.in_years(time):
            return q.During(time, span.first, span.after)
        if span != Span(date(span.first.year, 1, 1), date(span.after.year, 1, 1)):
            raise CannotAnalyse(f"{field_of(time, self.model).words.capitalize()} holds only years. Name a whole year.")
        return q.OneOf(time, tuple(range(span.first.year, span.after.year)))


def number(cell: Any) -> float | None:
    try:
        value = None if cell is None else float(cell)
    except (TypeError, ValueError):
        raise CannotAnalyse("That is not a number. Name a total, a count, an average or a ratio.") from None
    return value if value is not None and abs(value) < float("inf") else None
