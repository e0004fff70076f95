"""Format 1: threads, their answers, and taught words."""

from alembic import op
from sqlalchemy import JSON, Column, DateTime, ForeignKey, Integer, String

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "tieout_threads",
        Column("id", String(255), primary_key=True),
        Column("owner", String(255), nullable=False),
        Column("created_at", DateTime(timezone=True), nullable=False),
    )
    op.create_table(
        "tieout_answers",
        Column("sequence", Integer, primary_key=True),
        Column("id", String(255), nullable=False, unique=True),
        Column("thread_id", String(255), ForeignKey("tieout_threads.id"), nullable=False, index=True),
        Column("created_at", DateTime(timezone=True), nullable=False),
        Column("context", JSON, nullable=False),
        Column("answer", JSON, nullable=False),
        Column("events", JSON, nullable=False),
    )
    op.create_table(
        "tieout_words",
        Column("word", String(255), primary_key=True),
        Column("definition", JSON, nullable=False),
        Column("taught_by", String(255), nullable=False),
        Column("taught_at", DateTime(timezone=True), nullable=False),
    )
