"""Turn a Query into SQL.

The SQL is written as text in DuckDB's dialect, which takes a fraction of a millisecond, and translated for others.
"""

from tieout.semantic.compiler.schema import schema_of
from tieout.semantic.compiler.statement import write
from tieout.semantic.compiler.template import Condition, Conditions
from tieout.semantic.model import Rule, SemanticModel
from tieout.semantic.query import Query

__all__ = ["Condition", "Conditions", "compile_query", "split_rule"]


def compile_query(query: Query, model: SemanticModel, dialect: str = "duckdb") -> str:
    """Raises QueryError for a query with no single right meaning, and ConfigError for a faulty definition."""
    sql = write(query, schema_of(model))
    if dialect == "duckdb":
        return sql
    import sqlglot

    return sqlglot.transpile(sql, read="duckdb", write=dialect, identify=True)[0]


def split_rule(rule: Rule, model: SemanticModel) -> Condition | Conditions:
    """A rule's `where` as a tree of conditions. Each one's SQL is itself a valid definition on the rule's table."""
    return schema_of(model).definitions.conditions(rule.table, rule.where, f"rule {rule.name}")
