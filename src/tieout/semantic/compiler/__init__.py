"""Turn a Query into SQL.

It is written as text in DuckDB's dialect, in a fraction of a millisecond. The warehouse translates it for servers.
"""

from tieout.semantic.compiler.schema import schema_of
from tieout.semantic.compiler.statement import write
from tieout.semantic.model import SemanticModel
from tieout.semantic.query import Query


def compile_query(query: Query, model: SemanticModel) -> str:
    """Raises QueryError for a query with no single right meaning, and ConfigError for a faulty definition."""
    return write(query, schema_of(model))
