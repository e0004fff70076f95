"""The store's tables as they are now. Changing them takes a migration and a new FORMAT."""

from sqlalchemy import JSON, Column, DateTime, ForeignKey, Integer, MetaData, String, Table

FORMAT = "1"
"""The newest revision under migrations/versions."""
FORMAT_TABLE = "tieout_format"

# The names have a prefix because TIEOUT_STATE_URL may point at a database that holds other tables.
metadata = MetaData()

threads = Table(
    "tieout_threads",
    metadata,
    Column("id", String(255), primary_key=True),
    Column("owner", String(255), nullable=False),
    Column("created_at", DateTime(timezone=True), nullable=False),
)

answers = Table(
    "tieout_answers",
    metadata,
    Column("sequence", Integer, primary_key=True),
    Column("id", String(255), nullable=False, unique=True),
    Column("thread_id", String(255), ForeignKey(threads.c.id), nullable=False, index=True),
    Column("created_at", DateTime(timezone=True), nullable=False),
    Column("context", JSON, nullable=False),
    Column("answer", JSON, nullable=False),
    Column("events", JSON, nullable=False),
)

words = Table(
    "tieout_words",
    metadata,
    Column("word", String(255), primary_key=True),
    Column("definition", JSON, nullable=False),
    Column("taught_by", String(255), nullable=False),
    Column("taught_at", DateTime(timezone=True), nullable=False),
)
