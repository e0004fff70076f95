"""Put a tiny model's plain SELECT in order: its FROM clause from the columns that it uses, its groups and filters."""

from sqlglot import exp

from tieout.agent.tiny.clues import Clues
from tieout.agent.tiny.prompt import above
from tieout.linking.meanings import Grounded, Table
from tieout.semantic.joins import JoinGraph
from tieout.semantic.model import SemanticModel
from tieout.steps.vetting.naming import alike, table_node
from tieout.steps.vetting.statement import Statement, aggregates, aliased, called, conjuncts, grouping, written
from tieout.warehouse.guard.syntax import parse_query


def rejoined(sql: str, clues: Clues, model: SemanticModel) -> list[str]:
    """The SQL from each table whose rows point to all that it names, simplest first. Vetting adds the joins."""
    tree = parse_query(sql)
    if not isinstance(tree, exp.Select) or len(list(tree.find_all(exp.Select))) > 1:
        return []
    listed = {each.alias: each.entity.name for each in Statement(tree, model).sources(tree) if each.entity}
    named = [each.table for slot in clues.slots for each in slot.meanings if isinstance(each, Grounded)]
    tree.set("joins", None)
    counted = [
        each for slot in clues.slots if clues.is_counted(slot) for each in slot.meanings if isinstance(each, Table)
    ]
    graph, rewritten = clues.graph, []
    for base in sorted(
        dict.fromkeys([*listed.values(), *named, *_between(named, graph)]), key=lambda name: len(above(name, graph))
    ):
        copy, reached = tree.copy(), above(base, graph)
        copy.set("from_", exp.From(this=table_node(model.entities[base], base)))
        if counted and counted[0].table != base and len(key := model.entities[counted[0].table].key) == 1:
            for call in (each for each in aggregates(copy) if called(each) == "count" and each.find(exp.Star)):
                call.set("expressions", [exp.Distinct(expressions=[exp.column(key[0], counted[0].table)])])
        if all(_place(each, copy, reached, listed, named, model) for each in list(copy.find_all(exp.Column))):
            rewritten.append(written(copy))
    return rewritten


def with_groups_complete(statement: Statement, clues: Clues) -> str | None:
    """The SQL with each group shown and namesakes kept apart, or None if it already is so."""
    select = statement.tree
    if not isinstance(select, exp.Select) or not (groups := grouping(select)) or select.args["group"].args.get("all"):
        return None
    named = {each.table for slot in clues.slots for each in slot.meanings if isinstance(each, Table)}
    origins = [statement.origin(each.unalias()) for each in select.expressions]
    shown, keys, unseen = {written(each.unalias()).lower() for each in select.expressions}, [], []
    grouped = [statement.origin(each) for each in groups]
    for group, origin in zip(groups, grouped, strict=True):
        if origin and origin[0].name in named and origin[1].name in origin[0].label and isinstance(group, exp.Column):
            entity, alias = origin[0], statement.holders(group)[0].alias
            if not (origin[1].profile and origin[1].profile.unique) and statement.holders(group)[0].entity:
                keys += [exp.column(name, alias) for name in entity.key if (entity, entity.fields[name]) not in grouped]
        if not (origin and (origin in origins or origin[1].role == "key")) and written(group).lower() not in shown:
            unseen.append(group.copy())
    if not keys and not unseen:
        return None
    return written(select.select(*unseen).group_by(*dict.fromkeys(keys)))


def without_repeats(statement: Statement) -> str | None:
    """The SQL with each condition once, or None if it already is so."""
    select = statement.tree
    if not isinstance(select, exp.Select):
        return None
    conditions = conjuncts(select.args.get("where"))
    once = {written(each): each for each in conditions}
    return written(select.where(*once.values(), append=False)) if len(once) < len(conditions) else None


def _between(tables: list[str], graph: JoinGraph) -> list[str]:
    return [hop.end for other in tables[1:] for hop in graph.path(tables[0], other) or ()]


def _place(
    column: exp.Column,
    select: exp.Select,
    reached: list[str],
    listed: dict[str, str],
    named: list[str],
    model: SemanticModel,
) -> bool:
    if column.is_star or (not column.table and aliased(select, column)):
        return True
    meant = listed.get(column.table.lower(), column.table)
    owners = [name for name in model.entities if alike(model.entities[name], column.name)]
    owners = [meant] if meant in owners else [each for each in owners if each in named] or owners
    if owner := next((name for name in reached if name in owners), None):
        column.replace(exp.column(alike(model.entities[owner], column.name)[0], model.entities[owner].path[-1]))
    return owner is not None
