"""The short prompt for a tiny model: the tables, and a few worked examples made from them.

The examples have no joins. A tiny model gets those wrong, and the relationships already say what they must be.
"""

import json
from collections.abc import Iterable, Iterator

from tieout.agent.briefing import known_values, shown_fields
from tieout.semantic.compiler.text import identifier, literal
from tieout.semantic.joins import JoinGraph
from tieout.semantic.model import Entity, Field, SemanticModel
from tieout.semantic.naming import plural

_COLUMNS = 24
_VALUES = 5


def in_brief(entity: Entity, model: SemanticModel, first: Iterable[tuple[str, str]] = ()) -> str:
    columns = [identifier(field.name) for field in shown_fields(entity, model, first, _COLUMNS)]
    return f"{identifier(*entity.path)}({', '.join(columns)})"


def move(tool: str, text: str) -> str:
    return json.dumps({"tool": tool, "input": text}, ensure_ascii=False)


def examples(model: SemanticModel) -> Iterator[tuple[str, str]]:
    """Questions with their SQL, one for each common kind."""
    graph = JoinGraph(model)
    fact = max(
        model.entities.values(), key=lambda each: (each.measure is not None, len(_above(each, model, graph)), each.rows)
    )
    above = _above(fact, model, graph)
    tables, things = [fact, *above], plural(fact.words)
    groups = [(table, field) for table in tables for field in table.fields.values() if known_values(field, 30)]
    groups = [(table, field) for table, field in groups if field.name not in table.label]
    amount = fact.fields[fact.measure] if fact.measure else None
    what = f"total {amount.words}" if amount else f"number of {things}"
    total = f"SUM({identifier(amount.name)})" if amount else "COUNT(*)"
    source = f"FROM {identifier(*fact.path)}"

    def column(table: Entity, field: Field) -> str:
        shared = table is not fact and sum(field.name in each.fields for each in model.entities.values()) > 1
        return identifier(*(table.path if shared else ()), field.name)

    if groups:
        table, field = groups[0]
        value = known_values(field, 30)[-1]
        yield (
            f"How many {plural(table.words)} have the {field.words} {value}?",
            f"SELECT COUNT(*) FROM {identifier(*table.path)} WHERE {identifier(field.name)} = {literal(value)}",  # type: ignore[arg-type]
        )
        name = column(*groups[-1])
        yield f"Show the {what} by {groups[-1][1].words}", f"SELECT {name}, {total} {source} GROUP BY {name}"
    if named := next((each for each in above if each.label), None):
        name = ", ".join(column(named, named.fields[each]) for each in named.label)
        yield (
            f"Top 3 {plural(named.words)} by {what}",
            f"SELECT {name}, {total} AS total {source} GROUP BY {name} ORDER BY total DESC LIMIT 3",
        )
    if dated := next((each for each in tables if each.time), None):
        day = column(dated, dated.fields[dated.time or ""])
        yield (
            f"Monthly number of {plural(dated.words)} in {model.as_of.year}",
            f"SELECT strftime({day}, '%Y-%m') AS month, COUNT(*) FROM {identifier(*dated.path)} "
            f"WHERE year({day}) = {model.as_of.year} GROUP BY month ORDER BY month",
        )
    numbers = [(table, field) for table in tables for field in table.fields.values() if field.role == "measure"]
    if numbers:
        table, field = numbers[-1]
        yield (
            f"What is the average {field.words}?",
            f"SELECT AVG({identifier(field.name)}) FROM {identifier(*table.path)}",
        )


def _above(entity: Entity, model: SemanticModel, graph: JoinGraph) -> list[Entity]:
    """The tables that each of its rows points to, nearest first."""
    names = [entity.name]
    for name in names:
        names += [hop.end for hop in graph.hops(name) if not hop.to_many and hop.end not in names]
    return [model.entities[name] for name in dict.fromkeys(names[1:])]
