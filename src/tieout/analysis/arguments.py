"""Build a subject from the names and SQL that a program or a language model gives."""

from datetime import date

from tieout.analysis.dimensions import Dimension
from tieout.analysis.spans import DAY, Span
from tieout.analysis.subject import CannotAnalyse, Subject, defining
from tieout.errors import ConfigError
from tieout.semantic import query as q
from tieout.semantic.compiler import compile_query
from tieout.semantic.config.format import offer_nearest
from tieout.semantic.joins import JoinGraph
from tieout.semantic.model import Entity, MetricDefinition, Rule, SemanticModel


def subject_from(model: SemanticModel, table: str, measure: str, time: str | None, where: str | None) -> Subject:
    if table not in model.entities:
        raise CannotAnalyse(f'There is no table "{table}". {offer_nearest(table, model.entities)}')
    defines: list[MetricDefinition | Rule] = []
    if measure in model.metrics:
        table = table if where else model.metrics[measure].table
    elif "(" not in measure:
        raise CannotAnalyse(
            f'"{measure}" is not a metric. Give a SQL aggregate such as sum(column) or count(*), or a metric\'s name. '
            + offer_nearest(measure, model.metrics)
        )
    else:
        defines.append(MetricDefinition(measure, table, measure, measure, _unit(measure, model.entities[table])))
    if where:
        defines.append(Rule(where, table, where, where))
    condition = q.Meets(where) if where else None
    subject = Subject(table, q.Metric(measure), _time(model, table, time), condition, defines=tuple(defines))
    try:
        compile_query(subject.query(q.TimeBucket("year", subject.time)), defining(model, defines))
    except ConfigError as error:
        raise CannotAnalyse(str(error)) from None
    return subject


def dimension_from(model: SemanticModel, table: str, name: str | None) -> Dimension | None:
    if not name:
        return None
    column = _column(model, table, name)
    return Dimension(model.field(column.table, column.name).words, column)


def span_from(start: str, end: str) -> Span:
    """Both days are included."""
    try:
        span = Span(date.fromisoformat(start), date.fromisoformat(end) + DAY)
    except (ValueError, TypeError, OverflowError):
        raise CannotAnalyse(f'Write the days "{start}" and "{end}" as year-month-day, such as 2025-12-31.') from None
    if span.days < 1:
        raise CannotAnalyse(f"The period ends on {end}, before it starts on {start}. Swap them.")
    return span


def usual_time(model: SemanticModel, table: str) -> q.Column | None:
    """The table's main date, or that of the nearest table that its rows point to."""
    return next((q.Column(entity.name, entity.time) for entity in _reachable(model, table) if entity.time), None)


def _unit(sql: str, entity: Entity) -> str | None:
    function, _, name = sql.strip().removesuffix(")").partition("(")
    field = entity.fields.get(name.strip('" '))
    return field.unit if field and function.lower() in ("sum", "avg", "min", "max", "median") else None


def _reachable(model: SemanticModel, table: str) -> list[Entity]:
    """The table, then those that its rows point to, nearest first."""
    graph = JoinGraph(model)
    paths = {name: path for name in model.entities if (path := graph.path(table, name)) is not None}
    names = (name for name, path in paths.items() if not any(hop.to_many for hop in path))
    return [model.entities[name] for name in sorted(names, key=lambda name: len(paths[name]))]


def _column(model: SemanticModel, table: str, written: str) -> q.Column:
    columns = [q.Column(entity.name, name) for entity in _reachable(model, table) for name in entity.fields]
    known = {f"{each.table}.{each.name}": each for each in columns}
    for full, column in known.items():
        if written.casefold() in (full.casefold(), column.name.casefold()):
            return column
    nearest = offer_nearest(written if "." in written else f"{table}.{written}", known)
    raise CannotAnalyse(f'Neither {table} nor a table that it points to has a column "{written}". {nearest}')


def _time(model: SemanticModel, table: str, written: str | None) -> q.Column:
    entities = _reachable(model, table)
    dates = [
        f"{entity.name}.{each.name}" for entity in entities for each in entity.fields.values() if each.role == "time"
    ]
    column = _column(model, table, written) if written else usual_time(model, table)
    if column is None or f"{column.table}.{column.name}" not in dates:
        choices = f"Give one of these as the time: {', '.join(dates)}." if dates else "Choose a table that has dates."
        raise CannotAnalyse(f"{f'{written} is not a date' if written else f'{table} has no main date'}. {choices}")
    return column
