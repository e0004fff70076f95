"""Find joins that pair the keys of different things."""

from sqlglot import exp

from tieout.semantic.model import SemanticModel
from tieout.steps.vetting.statement import Flawed, Statement, written

Key = tuple[str, str]
"""A table and one of its columns."""


def check_joins(statement: Statement) -> None:
    for test in statement.tree.find_all(exp.EQ, exp.In):
        inner = test.args.get("query")
        other = inner.unnest().expressions[:1] if inner else [test.args.get("expression")]
        sides = [found for side in (test.this, *other) if (found := statement.origin(side))]
        if len(sides) == 2:
            first, second = (_identified((entity.name, field.name), statement.model) for entity, field in sides)
            if first and second and first.isdisjoint(second):
                raise Flawed(
                    f"{written(test)} pairs keys of different things. {_links(statement.model, first | second)}"
                )


def _identified(key: Key, model: SemanticModel) -> set[Key]:
    """The keys that a column points to, and itself when it is one that is pointed to."""
    found = set()
    for link in (each for each in model.relationships if len(each.columns) == 1):
        target = (link.to_table, link.to_columns[0])
        if key in (target, (link.table, link.columns[0])):
            found |= {key, target}
    return found


def _links(model: SemanticModel, keys: set[Key]) -> str:
    tables = {table for table, _ in keys}
    links = [each for each in model.relationships if {each.table, each.to_table} & tables]
    return "Join on " + "; ".join(f"{e.table}.{e.columns[0]} = {e.to_table}.{e.to_columns[0]}" for e in links[:8]) + "."
