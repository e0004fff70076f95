"""Make the FROM clause of a plain SELECT afresh, from the columns that it uses."""

from sqlglot import exp

from tieout.agent.tiny.clues import Clues
from tieout.agent.tiny.prompt import above
from tieout.linking.meanings import Grounded, Table
from tieout.semantic.joins import JoinGraph
from tieout.semantic.model import SemanticModel
from tieout.steps.vetting.naming import alike, table_node
from tieout.steps.vetting.statement import Statement, aggregates, aliased, called, written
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
    graph, rewritten = JoinGraph(model), []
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
