"""How a measure is put together, which decides how its change can be split and whether its periods add up."""

from dataclasses import dataclass, replace

from tieout.analysis.spans import Unit
from tieout.analysis.subject import CannotAnalyse, Subject, measured_tables
from tieout.semantic import query as q
from tieout.semantic.kinds import field_of, metric_of, totals_in, unnamed
from tieout.semantic.levels import is_level
from tieout.semantic.model import Field, MetricDefinition, SemanticModel
from tieout.semantic.results import result_columns


@dataclass(frozen=True)
class Form:
    rows: q.Expression
    """Counts the rows behind the measure."""
    table: str
    """Whose rows those are."""
    adds: bool = False
    """A sum or a count: its values for separate periods add up."""
    distinct: bool = False
    level: bool = False
    """A total of what stands on each date, such as balances. A period's figure is that of its last date."""
    weight: q.Expression | None = None
    """For a ratio, its denominator; for an average, the number of values."""
    defines: tuple[MetricDefinition, ...] = ()
    """What `rows` and `weight` name that the model does not have."""

    @property
    def zero_when_empty(self) -> bool:
        return self.adds or self.distinct or self.level


def form_of(subject: Subject, model: SemanticModel) -> Form:
    measure = unnamed(subject.measure)
    if not (tables := measured_tables(measure, model)):
        raise CannotAnalyse("That is a value of one row. Name a total, a count, an average or a ratio.")
    if isinstance(measure, q.Metric):
        return _of_metric(measure, metric_of(measure, model), subject, model)
    adds = _adds_over_time(subject, model)
    own_filter = measure.where if isinstance(measure, q.Aggregate) else None
    return Form(
        q.Aggregate("count", tables[0], where=own_filter),
        tables[0],
        adds=adds,
        distinct=isinstance(measure, q.Aggregate) and measure.function == "count" and not adds,
        weight=_weight(measure),
    )


def summed_level(subject: Subject, model: SemanticModel) -> Field | None:
    match unnamed(subject.measure):
        case q.Aggregate("sum", table, q.Column() as column) if table == subject.time.table:
            return field if is_level(field := field_of(column, model)) else None
    return None


def by_period(subject: Subject, form: Form, unit: Unit, during: q.Filter, *groups: q.Expression) -> q.Query:
    """The figure for each period, and for each group within it."""
    time, bucket = subject.time, q.TimeBucket(unit, subject.time)
    closing = q.Among(time, q.Query(time.table, (q.Aggregate("max", time.table, time),), during, (bucket,)))
    return subject.query(bucket, *groups, where=q.all_of(during, closing if form.level else None))


def _adds_over_time(subject: Subject, model: SemanticModel) -> bool:
    """A customer counts again in each month in which they order."""
    return result_columns(subject.query(q.TimeBucket("year", subject.time)), model)[-1].additive


def _weight(measure: q.Expression) -> q.Expression | None:
    match unnamed(measure):
        case q.Aggregate("avg") as average:
            return replace(average, function="count")
        case q.Rollup("avg", of, (q.Column() as each,)):
            tables = [total.table for total in totals_in(of) if isinstance(total, q.Aggregate)]
            return q.Aggregate("count", tables[0], each, distinct=True) if tables else None
        case q.Arithmetic("/", _, below) if totals_in(below):
            return below
        case q.Arithmetic(_, left, right):
            return _weight(left) or _weight(right)
    return None


def _of_metric(measure: q.Metric, metric: MetricDefinition, subject: Subject, model: SemanticModel) -> Form:
    import sqlglot
    from sqlglot import exp

    def linear(node: exp.Expr) -> bool:
        match node:
            case exp.Sum() | exp.Count() | exp.CountIf():
                return not isinstance(node.this, exp.Distinct)
            case exp.Add() | exp.Sub():
                return linear(node.this) and linear(node.expression)
            case exp.Mul() | exp.Div() if isinstance(node.expression, exp.Literal):
                return linear(node.this)
            case exp.Mul() if isinstance(node.this, exp.Literal):
                return linear(node.expression)
        return isinstance(node, exp.Paren | exp.Filter | exp.Coalesce | exp.Neg | exp.Cast) and linear(node.this)

    tree, weight = sqlglot.parse_one(metric.sql, read="duckdb"), None
    outer = [node for node in tree.walk() if not node.find_ancestor(exp.AggFunc, exp.Select)]
    if below := next((n.expression for n in outer if isinstance(n, exp.Div) and n.expression.find(exp.AggFunc)), None):
        weight = below.sql("duckdb")
    elif average := next((node for node in outer if isinstance(node, exp.Avg)), None):
        filtered = (
            f" FILTER ({average.parent.expression.sql('duckdb')})" if isinstance(average.parent, exp.Filter) else ""
        )
        weight = f"count({average.this.sql('duckdb')}){filtered}"
    parts = {"rows": "count(*)"} | ({"weight": weight} if weight else {})
    defines = {
        key: replace(metric, name=f"{metric.name} {key}", words=key, sql=sql, unit=None) for key, sql in parts.items()
    }
    named = {key: replace(measure, name=each.name) for key, each in defines.items()}
    return Form(
        named["rows"],
        metric.table,
        adds=(metric.additive or linear(tree))
        and _adds_over_time(replace(subject, measure=q.Aggregate("count", metric.table)), model),
        distinct=isinstance(tree, exp.Count) and isinstance(tree.this, exp.Distinct),
        weight=named.get("weight"),
        defines=tuple(defines.values()),
    )
