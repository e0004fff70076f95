"""The store's tables as they are now. Changing them takes a migration and a new FORMAT."""

from sqlalchemy import JSON, Boolean, Column, DateTime, ForeignKey, Integer, MetaData, String, Table, Text

FORMAT = "2"
"""The newest revision under migrations/versions."""
FORMAT_TABLE = "tieout_format"

# The names have a prefix because TIEOUT_STATE_URL may point at a database that holds other tables.
metadata = MetaData()

threads = Table(
    "tieout_threads",
    metadata,
    Column("id", String(255), primary_key=True),
    Column("owner", String(255), nullable=False, index=True),
    Column("created_at", DateTime(timezone=True), nullable=False),
    Column("updated_at", DateTime(timezone=True)),
    Column("title", Text),
    Column("searched", Text),  # The title, folded: databases disagree about case and accents.
    Column("pin", JSON(none_as_null=True)),  # For a pinned question: it, and the context that it is asked in.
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
    Column("searched", Text),  # The question, folded.
    Column("scope", String(64), nullable=False, server_default=""),  # What limited the asker; "" when nothing did.
    Column("verdict", String(16)),
    Column("plan", JSON(none_as_null=True)),
)

words = Table(
    "tieout_words",
    metadata,
    Column("word", String(255), primary_key=True),
    Column("definition", JSON, nullable=False),
    Column("taught_by", String(255), nullable=False),
    Column("taught_at", DateTime(timezone=True), nullable=False),
)

plans = Table(
    "tieout_plans",
    metadata,
    Column("answer_id", String(255), primary_key=True),  # No foreign key: a verified plan outlives its thread.
    Column("owner", String(255), nullable=False),
    Column("role", String(255), nullable=False, index=True),  # "" for a principal with no role.
    Column("state", String(16), nullable=False),  # kept, verified or rejected.
    Column("asked", String(64), nullable=False, index=True),  # A digest of the question as typed.
    Column("gist", String(64), nullable=False, index=True),  # A digest that its paraphrases share.
    Column("changed_at", DateTime(timezone=True), nullable=False),
    Column("plan", JSON, nullable=False),
)

keys = Table(
    "tieout_keys",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("digest", String(64), nullable=False, unique=True),
    Column("name", String(255), nullable=False),
    Column("role", String(255)),
    Column("admin", Boolean, nullable=False),
    Column("created_at", DateTime(timezone=True), nullable=False),
    Column("revoked_at", DateTime(timezone=True)),
)

sessions = Table(
    "tieout_sessions",
    metadata,
    Column("digest", String(64), primary_key=True),
    Column("key_id", String(32), ForeignKey(keys.c.id)),  # None for TIEOUT_API_KEY.
    Column("expires_at", DateTime(timezone=True), nullable=False),
)

audit = Table(
    "tieout_audit",
    metadata,
    Column("sequence", Integer, primary_key=True),
    Column("at", DateTime(timezone=True), nullable=False),
    Column("name", String(255), nullable=False, index=True),
    Column("role", String(255)),
    Column("via", String(16), nullable=False),
    Column("action", String(32), nullable=False),
    Column("request", Text, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("sql", JSON, nullable=False),
    Column("answer_id", String(255)),
)
