"""The short prompt for a tiny model: the tables, and a few worked examples made from them.

The examples have no joins. A tiny model gets those wrong, and the relationships already say what they must be.
"""

from collections.abc import Iterable, Iterator

from tieout.agent.briefing import known_values, shown_fields
from tieout.semantic.compiler.text import identifier, literal
from tieout.semantic.joins import JoinGraph
from tieout.semantic.model import Entity, Field, SemanticModel
from tieout.semantic.naming import plural

TASK = "Write one SQL query that answers the question, using the hints. Tables are joined for you."
SEARCH = 'For what a policy or document says, use the tool "search" with a few words.'
SEARCH_EXAMPLE = ("What does the policy say about exceptions?", "policy on exceptions")

_COLUMNS = 24
_VALUES = 30


def in_brief(entity: Entity, model: SemanticModel, first: Iterable[tuple[str, str]] = ()) -> str:
    columns = [identifier(field.name) for field in shown_fields(entity, model, first, _COLUMNS)]
    return f"{table_name(entity)}({', '.join(columns)})"


def table_name(entity: Entity) -> str:
    return ".".join(map(identifier, entity.path))


def column_name(model: SemanticModel, table: str, name: str) -> str:
    """With its table only where another has a column of that name."""
    shared = sum(name in each.fields for each in model.entities.values()) > 1
    return f"{table_name(model.entities[table])}.{identifier(name)}" if shared else identifier(name)


def examples(model: SemanticModel, graph: JoinGraph) -> Iterator[tuple[str, str]]:
    """Questions with their SQL, one for each common kind."""
    chains = {name: above(name, graph) for name in model.entities}
    fact = max(model.entities.values(), key=lambda e: (e.measure is not None, len(chains[e.name]), e.rows))
    tables = [model.entities[name] for name in chains[fact.name]]
    fields = [(table, field) for table in tables for field in table.fields.values()]
    groups = [(table, field) for table, field in fields if _is_group(table, field)]
    amount = fact.fields[fact.measure] if fact.measure else None
    what = amount.words if amount else f"number of {plural(fact.words)}"
    total = f"SUM({column_name(model, fact.name, amount.name)})" if amount else "COUNT(*)"
    source = f"FROM {table_name(fact)}"
    if numbers := [(table, field) for table, field in fields if field.role == "measure" and field is not amount]:
        table, field = numbers[-1]
        name = column_name(model, table.name, field.name)
        yield f"What is the average {field.words}?", f"SELECT AVG({name}) FROM {table_name(table)}"
    if groups:
        table, field = groups[-1]
        name = column_name(model, table.name, field.name)
        yield f"Show the total {what} by {field.words}", f"SELECT {name}, {total} {source} GROUP BY {name}"
    if dated := next((each for each in tables if each.time), None):
        day, year = column_name(model, dated.name, dated.time or ""), model.as_of.year
        yield (
            f"Number of {plural(dated.words)} per month in {year}",
            f"SELECT strftime({day}, '%Y-%m'), COUNT(*) FROM {table_name(dated)} "
            f"WHERE year({day}) = {year} GROUP BY strftime({day}, '%Y-%m')",
        )
    if named := next((each for each in tables[1:] if each.label), None):
        name = ", ".join(column_name(model, named.name, each) for each in named.label)
        yield (
            f"Top 3 {plural(named.words)} by {what}",
            f"SELECT {name}, {total} {source} GROUP BY {name} ORDER BY {total} DESC LIMIT 3",
        )
    if groups:
        table, field = groups[0]
        value = str(known_values(field, _VALUES)[0])
        test = f"{column_name(model, table.name, field.name)} = {literal(value)}"
        yield f"How many {plural(table.words)} are {value}?", f"SELECT COUNT(*) FROM {table_name(table)} WHERE {test}"


def above(table: str, graph: JoinGraph) -> list[str]:
    """A table, and then those that each of its rows points to, nearest first."""
    names = [table]
    for name in names:
        names += dict.fromkeys(hop.end for hop in graph.hops(name) if not hop.to_many and hop.end not in names)
    return names


def _is_group(table: Entity, field: Field) -> bool:
    values, profile = known_values(field, _VALUES), field.profile
    plain = bool(profile and not profile.missing and not profile.unique) and field.role == "dimension"
    return plain and len(values) > 1 and all(len(str(each)) < 30 for each in values)
