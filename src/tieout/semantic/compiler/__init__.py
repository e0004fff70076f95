"""Turn a Query into SQL.

The SQL is written as text in DuckDB's dialect, which takes a fraction of a millisecond, and translated for others.
"""

from tieout.semantic.compiler.schema import schema_of
from tieout.semantic.compiler.statement import write
from tieout.semantic.model import SemanticModel
from tieout.semantic.query import Query


def compile_query(query: Query, model: SemanticModel, dialect: str = "duckdb") -> str:
    """Raises QueryError for a query with no single right meaning, and ConfigError for a faulty definition."""
    sql = write(query, schema_of(model))
    if dialect == "duckdb":
        return sql
    import sqlglot

    return sqlglot.transpile(sql, read="duckdb", write=dialect, identify=True)[0]
