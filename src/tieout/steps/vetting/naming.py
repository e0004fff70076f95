"""Mend the names of tables and columns where only one thing can be meant."""

import re

from sqlglot import exp

from tieout.semantic.compiler.schema import schema_of
from tieout.semantic.joins import Hop
from tieout.semantic.model import Entity
from tieout.semantic.naming import singular
from tieout.steps.vetting.statement import (
    AGGREGATES,
    Flawed,
    Source,
    Statement,
    aggregates,
    aliased,
    ancestors,
    called,
    common_table,
    enclosing,
    own,
)
from tieout.warehouse.guard.closest import did_you_mean

_NAMED_TABLES = 4
_NAMED_COLUMNS = 40


def mend_tables(statement: Statement) -> None:
    tables = [each for each in statement.tree.find_all(exp.Table) if each.name and not common_table(each)]
    if not tables:
        raise Flawed("The query reads no table, so its result is no evidence. Work the figure out from the data.")
    for table in (each for each in tables if not statement.entity(each)):
        meant = [each for each in statement.model.entities.values() if _loose(each.path[-1]) == _loose(table.name)]
        if len(meant) == 1:
            table.replace(table_node(meant[0], table.alias_or_name))


def mend_columns(statement: Statement) -> None:
    for column in statement.columns():
        select = next(enclosing(column), None)
        if select is None or not _is_checkable(column):
            continue
        holders = statement.holders(column)
        if len(holders) > 1 and _are_equated(statement, select, holders, column.name):
            column.set("table", exp.to_identifier(holders[0].alias))
        elif not holders and (column.table or not _names_something_else(statement, column)):
            _mend_unknown(statement, select, column)


def _is_checkable(column: exp.Column) -> bool:
    """The guard resolves the rest: fields of structs, parameters of lambdas, and the clauses of a PIVOT or UNION."""
    nearest = column.find_ancestor(exp.Select, exp.SetOperation, exp.Lambda, exp.Pivot, exp.Comprehension, exp.Star)
    return isinstance(nearest, exp.Select) and not column.db


def _names_something_else(statement: Statement, column: exp.Column) -> bool:
    selects, name = list(enclosing(column)), column.name.lower()
    tables = (source.alias for select in selects for source in statement.sources(select))
    return name == "as_of" or name in tables or any(aliased(select, column) for select in selects)


def _are_equated(statement: Statement, select: exp.Select, holders: list[Source], name: str) -> bool:
    if any(join.side or join.args.get("using") for join in select.args.get("joins") or ()):
        return False
    equated = set()
    for test in (test for join in select.args.get("joins") or () for test in own(join, exp.EQ)):
        sides = [side for side in (test.this, test.expression) if isinstance(side, exp.Column)]
        if [side.name.lower() for side in sides] == [name.lower()] * 2:
            equated |= {side.table.lower() for side in sides}
    return {each.alias for each in holders} <= equated


def _mend_unknown(statement: Statement, select: exp.Select, column: exp.Column) -> None:
    sources = statement.sources(select)
    here = [(source, name) for source in sources if source.entity for name in alike(source.entity, column.name)]
    qualifier = column.table.lower()
    here = [each for each in here if each[0].entity and qualifier in (each[0].alias, each[0].entity.name)] or here
    in_join = column.find_ancestor(exp.Join, exp.Select) is not select
    if len(here) == 1 and (not in_join or qualifier in ("", here[0][0].alias, here[0][0].node.name.lower())):
        column.replace(exp.column(here[0][1], here[0][0].alias))
    elif not here and _is_text_in_double_quotes(statement, column):
        column.replace(exp.Literal.string(column.name))
    elif here or in_join or not _join_its_table(statement, select, column):
        raise Flawed(_remedy(statement, sources, column))


def _is_text_in_double_quotes(statement: Statement, column: exp.Column) -> bool:
    test = column.parent
    if not column.this.quoted or column.table or not isinstance(test, exp.EQ | exp.NEQ | exp.In):
        return False
    is_a_name = any(alike(each, column.name) for each in statement.model.entities.values())
    return statement.origin(test.this) is not None and not is_a_name


def _join_its_table(statement: Statement, select: exp.Select, column: exp.Column) -> bool:
    """A column that only one table has is reached by the model's relationships."""
    owners = [each for each in statement.model.entities.values() if alike(each, column.name)]
    owners = [each for each in owners if each.name.lower() == column.table.lower()] or owners
    sources, graph = statement.sources(select), schema_of(statement.model).graph
    if len(owners) != 1 or not all(each.entity for each in sources):
        return False
    paths = [(path, each) for each in sources if each.entity and (path := graph.path(each.entity.name, owners[0].name))]
    if not paths:
        return False
    path, start = min(paths, key=lambda found: len(found[0]))
    totalled = len(aggregates(select)) == 1 and any(called(each) in AGGREGATES for each in ancestors(column))
    rivals = any(sum(other.end == hop.end for other in graph.hops(hop.start)) > 1 for hop in path)
    if rivals or (any(hop.to_many for hop in path) and not totalled):
        return False
    _qualify(statement, select)
    alias = start.alias
    for hop in path:
        alias = _join(statement, select, alias, hop)
    column.replace(exp.column(alike(owners[0], column.name)[0], alias))
    return True


def _qualify(statement: Statement, select: exp.Select) -> None:
    """Before another table is joined, which may have columns of the same names."""
    for column in own(select, exp.Column):
        assert isinstance(column, exp.Column)
        sorts_by_alias = column.find_ancestor(exp.Order, exp.Having) and aliased(select, column)
        if not column.table and not sorts_by_alias and len(holders := statement.holders(column)) == 1:
            column.set("table", exp.to_identifier(holders[0].alias))


def _join(statement: Statement, select: exp.Select, start: str, hop: Hop) -> str:
    taken, alias = {each.alias for each in statement.sources(select)}, statement.model.entities[hop.end].path[-1]
    while alias.lower() in taken:
        alias += "_"
    tests = [exp.column(far, alias, quoted=True).eq(exp.column(near, start, quoted=True)) for near, far in hop.pairs]
    table = table_node(statement.model.entities[hop.end], alias)
    select.append("joins", exp.Join(this=table, on=exp.and_(*tests), side=None if hop.to_many else "LEFT"))
    return alias


def _remedy(statement: Statement, sources: list[Source], column: exp.Column) -> str:
    tables = [each.entity for each in sources if each.entity and column.table.lower() in ("", each.alias)]
    if column.table and column.table.lower() not in (each.alias for each in sources):
        return f'"{column.table}" is not a table of that FROM clause. Join it, or use one that is.'
    known = [name for table in tables for name in table.fields]
    said = f'{" or ".join(each.name for each in tables) or "That subquery"} has no column "{column.name}".'
    if owners := [each.name for each in statement.model.entities.values() if alike(each, column.name)]:
        return f"{said} It is in {', '.join(owners[:_NAMED_TABLES])}."
    if metric := statement.model.metrics.get(column.name.lower()):
        where = f" where {metric.where}" if metric.where else ""
        return f"{said} It is a metric: write {metric.sql} over {metric.table}{where}."
    return said + (did_you_mean(column.name, known) or f" The columns are {', '.join(known[:_NAMED_COLUMNS])}.")


def table_node(entity: Entity, alias: str) -> exp.Table:
    names = [exp.to_identifier(part, quoted=True) for part in reversed(entity.path)]
    named = None if alias == entity.name else exp.TableAlias(this=exp.to_identifier(alias))
    return exp.Table(**dict(zip(("this", "db", "catalog"), names, strict=False)), alias=named)


def alike(entity: Entity, name: str) -> list[str]:
    return [name] if name in entity.fields else [each for each in entity.fields if _squeezed(each) == _squeezed(name)]


def _squeezed(name: str) -> str:
    return re.sub(r"[\s_]", "", name.lower())


def _loose(name: str) -> str:
    return singular(_squeezed(name))
