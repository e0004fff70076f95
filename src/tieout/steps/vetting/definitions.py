"""Let SQL use derived fields, rules and the as-of date by name, and write them out before it runs."""

from dataclasses import replace

from sqlglot import exp

from tieout.semantic.compiler import compile_query
from tieout.semantic.model import Field, Rule, SemanticModel
from tieout.semantic.query import Column, Query
from tieout.steps.vetting.statement import Source, Statement, aliased, called, enclosing, written
from tieout.warehouse.guard.syntax import parse_query

_TODAY = ("today", "now", "current_date", "getdate", "curdate", "get_current_timestamp")
_RULE = "A rule: "


def with_rules_as_fields(model: SemanticModel) -> SemanticModel:
    """Each rule becomes a true-or-false column of its table, unless that has a column of the same name."""
    if not model.rules:
        return model
    entities = dict(model.entities)
    for rule in model.rules.values():
        entity = entities[rule.table]
        flag = Field(rule.name, "boolean", "flag", rule.words, sql=rule.where, description=_RULE + rule.words, yes=True)
        entities[rule.table] = replace(entity, fields=entity.fields | {rule.name: entity.fields.get(rule.name, flag)})
    return replace(model, entities=entities)


def rules_used(statement: Statement) -> tuple[Rule, ...]:
    fields = [found[1] for column in statement.columns() if (found := statement.origin(column))]
    names = dict.fromkeys(each.name for each in fields if (each.description or "").startswith(_RULE))
    return tuple(statement.model.rules[name] for name in names)


def is_today(node: exp.Expr) -> bool:
    if called(node) in ("date", "datetime") and [each.name for each in node.expressions] == ["now"]:
        return True
    return isinstance(node, exp.CurrentDate | exp.CurrentTimestamp) or called(node) in _TODAY


def expanded(statement: Statement) -> str:
    copy = replace(statement, tree=statement.tree.copy())
    days = [node for node in copy.tree.walk() if is_today(node)]
    used: dict[Source, dict[str, None]] = {}
    for column in copy.columns():
        holders = copy.holders(column)
        if column.name.lower() == "as_of" and not column.table:
            is_its_own = any(copy.offers(each, "as_of") for each in holders) or any(
                aliased(each, column) for each in enclosing(column)
            )
            days += [] if is_its_own else [column]
        for source in holders:
            _note_use(copy, source, column.name, used)
    for day in days:
        day.replace(exp.cast(exp.Literal.string(statement.model.as_of.isoformat()), "DATE"))
    for source, names in used.items():
        _write_out(source, list(names), statement.model)
    return written(copy.tree)


def _note_use(
    statement: Statement,
    source: Source,
    name: str,
    used: dict[Source, dict[str, None]],
    within: tuple[Source, ...] = (),
) -> None:
    if source in within:  # A subquery that uses its own alias, which the engine will refuse.
        return
    if (field := source.field(name)) and field.sql:
        used.setdefault(source, {})[field.name] = None
    elif isinstance(inner := statement.behind(source, name), exp.Column):  # It may come through a star.
        for holder in statement.holders(inner):
            _note_use(statement, holder, inner.name, used, (*within, source))


def _write_out(source: Source, derived: list[str], model: SemanticModel) -> None:
    assert source.entity
    stored = [name for name, field in source.entity.fields.items() if field.sql is None]
    query = Query(source.entity.name, tuple(Column(source.entity.name, name) for name in (*stored, *derived)))
    alias = exp.TableAlias(this=exp.to_identifier(source.node.alias_or_name))
    source.node.replace(exp.Subquery(this=parse_query(compile_query(query, model)), alias=alias))
