"""Rules at work: the passage behind one, and its conditions taken one at a time."""

from dataclasses import dataclass, replace

import sqlglot
from sqlglot import exp

from tieout.answer import Citation
from tieout.documents import Library
from tieout.errors import QueryError, TieoutError
from tieout.semantic.model import Entity, Field, Rule, SemanticModel
from tieout.semantic.query import Column, Expression, Filter, Joined, Meets, Named, Query, walk
from tieout.semantic.reading.constants import constant, listed

_COMPARISONS = (exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between)
_SIGNS: dict[type, str] = {
    exp.GTE: "is at least",
    exp.GT: "is above",
    exp.LTE: "is at most",
    exp.LT: "is below",
    exp.EQ: "is",
    exp.NEQ: "is not",
}


class StaleRule(TieoutError):
    """The document no longer holds the words that a rule was taken from."""


@dataclass(frozen=True)
class Condition:
    words: str
    met: int
    """The result column that says whether a row meets it."""
    values: tuple[int, ...]
    """The result columns of the values that it tests."""


@dataclass(frozen=True)
class Breakdown:
    """A query whose columns are a row's name, whether it meets the rule, and then each condition and its values."""

    query: Query
    model: SemanticModel
    """The model with a derived field for each of those columns."""
    conditions: tuple[Condition, ...]


def sourced_rules(node: object, model: SemanticModel) -> list[Rule]:
    """The rules used anywhere in a query that come from a document."""
    names = dict.fromkeys(each.rule for each in walk(node) if isinstance(each, Meets))
    return [model.rules[name] for name in names if name in model.rules and model.rules[name].source]


def cite_rule(rule: Rule, library: Library) -> Citation:
    assert rule.source and rule.quote
    if citation := library.locate(rule.source, rule.quote):
        return citation
    cause = f'{rule.source} no longer says "{" ".join(rule.quote.split())}"'
    if rule.source not in library.sources:
        cause = f"{rule.source} is not among the workspace's documents"
    raise StaleRule(
        f'The rule "{rule.words}" is stale and is not applied: {cause}. '
        f"Compare it with the current policy, then update rules.{rule.name} in tieout.yaml."
    )


def break_down(rule: Rule, rows: Filter, model: SemanticModel) -> Breakdown:
    entity = model.entities[rule.table]
    fields = dict(entity.fields)
    select: list[Expression] = [_row_name(entity)]

    def position(expression: Expression) -> int:
        if expression not in select:
            select.append(expression)
        return select.index(expression)

    def derive(sql: str, words: str, *, test: bool) -> int:
        name = f"?{words}"
        value = Field(name, "other", "dimension", words, sql=sql)
        fields[name] = replace(value, kind="boolean", role="flag", sql=f"coalesce({sql}, false)") if test else value
        return position(Named(Column(entity.name, name), words))

    def value(operand: exp.Expr) -> int:
        if field := _field_of(operand, entity):
            return position(Column(entity.name, field.name))
        return derive(operand.sql("duckdb"), _in_words(operand, entity), test=False)

    derive(_parse(rule.where).sql("duckdb"), f"meets {rule.words}", test=True)
    conditions = []
    for leaf in _leaves(_parse(rule.where), entity):
        values = tuple(dict.fromkeys(value(operand) for operand in _operands(leaf)))
        words = _in_words(leaf, entity)
        conditions.append(Condition(words, derive(leaf.sql("duckdb"), words, test=True), values))
    extended = replace(model, entities={**model.entities, entity.name: replace(entity, fields=fields)})
    return Breakdown(Query(entity.name, tuple(select), where=rows), extended, tuple(dict.fromkeys(conditions)))


def _row_name(entity: Entity) -> Expression:
    columns = tuple(Column(entity.name, name) for name in entity.label or entity.key or list(entity.fields)[:1])
    return columns[0] if len(columns) == 1 else Joined(columns)


def _parse(sql: str) -> exp.Expr:
    try:
        return sqlglot.parse_one(sql, dialect="duckdb")
    except sqlglot.errors.SqlglotError:
        raise QueryError(f"This definition is not valid SQL: {sql}. Run `tieout check`.") from None


def _field_of(node: exp.Expr, entity: Entity) -> Field | None:
    if not isinstance(node, exp.Column) or node.table not in ("", entity.path[-1]):
        return None
    return next((each for each in entity.fields.values() if each.name.casefold() == node.name.casefold()), None)


def _leaves(condition: exp.Expr, entity: Entity, opened: tuple[str, ...] = ()) -> list[exp.Expr]:
    """The conditions joined by AND and OR. A derived flag is opened up, since its values are the reason."""
    condition = condition.unnest() if isinstance(condition, exp.Paren) else condition
    if isinstance(condition, exp.And | exp.Or):
        return [leaf for side in (condition.left, condition.right) for leaf in _leaves(side, entity, opened)]
    field = _field_of(condition, entity)
    if field and field.sql and field.name not in opened and not _parse(field.sql).find(exp.Select):
        return _leaves(_parse(field.sql), entity, (*opened, field.name))
    return [condition]


def _operands(condition: exp.Expr) -> list[exp.Expr]:
    if isinstance(condition, exp.Not | exp.Paren):
        return _operands(condition.this)
    if isinstance(condition, _COMPARISONS):
        return [side for side in condition.iter_expressions() if side.find(exp.Column)]
    outside = condition.walk(prune=lambda node: isinstance(node, exp.Select))
    return [node for node in outside if isinstance(node, exp.Column) and node is not condition]


def _in_words(node: exp.Expr, entity: Entity, unit: str | None = None) -> str:
    """As far as it is plain; the rest stays SQL."""
    if field := _field_of(node, entity):
        return field.words
    if isinstance(node, exp.Literal):
        return constant(node.name if node.is_string else float(node.name), unit)
    if isinstance(node, exp.Not) and not node.find(exp.Select):
        return f"not ({_in_words(node.this.unnest(), entity)})"
    if isinstance(node, exp.In) and node.expressions:
        return (
            f"{_in_words(node.this, entity)} is {listed([_in_words(each, entity) for each in node.expressions], 'or')}"
        )
    if type(node) in _SIGNS:
        tested = _field_of(node.this, entity)
        other = _in_words(node.expression, entity, tested.unit if tested else None)
        return f"{_in_words(node.this, entity)} {_SIGNS[type(node)]} {other}"
    return node.sql("duckdb")
