"""Turn a definition that a user teaches into a rule."""

from datetime import date

import sqlglot

from tieout.errors import QueryError
from tieout.parser.schema import Schema
from tieout.semantic import query as q
from tieout.semantic.compiler import compile_query
from tieout.semantic.model import Rule
from tieout.semantic.reading import describe


def taught_rule(word: str, definition: q.Query, schema: Schema, moving: set[date]) -> Rule | None:
    """None unless the definition only filters the rows of one table. The `moving` dates count from the as-of date."""
    tables = {node.table for node in q.walk(definition.where, stop=(q.Query, q.Exists)) if isinstance(node, q.Column)}
    if definition.where is None or definition.having or definition.limit or len(tables) > 1:
        return None
    table = tables.pop() if tables else definition.table
    try:
        sql = compile_query(q.Query(table, (q.Aggregate("count", table),), definition.where), schema.model)
    except QueryError:
        return None
    select = sqlglot.parse_one(sql, read="duckdb")
    if select.args.get("joins") or select.args.get("with_"):
        return None
    as_of, condition = schema.model.as_of, select.args["where"].this.sql("duckdb")
    fixed, said = condition, describe(definition.where, schema.model)
    for day in moving:
        condition = condition.replace(f"CAST('{day}' AS DATE)", f"(as_of + {(day - as_of).days})")
    if condition != fixed:
        said += f" (on {as_of}; the dates move with the as-of date)"
    return Rule(word.replace(" ", "_"), table, condition, word, description=said)
