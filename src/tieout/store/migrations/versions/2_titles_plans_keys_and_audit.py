"""Format 2: titles, pins and verdicts; remembered plans; keys, sessions and the audit log."""

from alembic import op
from sqlalchemy import JSON, Boolean, Column, DateTime, ForeignKey, Integer, String, Text, column, select, table, update

from tieout.store.text import fold, title_from

revision = "2"
down_revision = "1"

_BATCH = 200


def upgrade() -> None:
    op.add_column("tieout_threads", Column("updated_at", DateTime(timezone=True)))
    op.add_column("tieout_threads", Column("title", Text))
    op.add_column("tieout_threads", Column("searched", Text))
    op.add_column("tieout_threads", Column("pin", JSON))
    op.create_index("ix_tieout_threads_owner", "tieout_threads", ["owner"])
    op.add_column("tieout_answers", Column("searched", Text))
    op.add_column("tieout_answers", Column("scope", String(64), nullable=False, server_default=""))
    op.add_column("tieout_answers", Column("verdict", String(16)))
    op.add_column("tieout_answers", Column("plan", JSON))
    op.create_table(
        "tieout_plans",
        Column("answer_id", String(255), primary_key=True),
        Column("owner", String(255), nullable=False),
        Column("role", String(255), nullable=False, index=True),
        Column("state", String(16), nullable=False),
        Column("asked", String(64), nullable=False, index=True),
        Column("gist", String(64), nullable=False, index=True),
        Column("changed_at", DateTime(timezone=True), nullable=False),
        Column("plan", JSON, nullable=False),
    )
    op.create_table(
        "tieout_keys",
        Column("id", String(32), primary_key=True),
        Column("digest", String(64), nullable=False, unique=True),
        Column("name", String(255), nullable=False),
        Column("role", String(255)),
        Column("admin", Boolean, nullable=False),
        Column("created_at", DateTime(timezone=True), nullable=False),
        Column("revoked_at", DateTime(timezone=True)),
    )
    op.create_table(
        "tieout_sessions",
        Column("digest", String(64), primary_key=True),
        Column("key_id", String(32), ForeignKey("tieout_keys.id")),
        Column("expires_at", DateTime(timezone=True), nullable=False),
    )
    op.create_table(
        "tieout_audit",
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
    _describe_threads()


def _describe_threads() -> None:
    """Each thread takes its title from its first question, and its time from its last answer."""
    moment = DateTime(timezone=True)
    threads = table("tieout_threads", column("id"), column("title"), column("updated_at", moment))
    answers = table(
        "tieout_answers",
        *(column(name) for name in ("sequence", "thread_id", "searched")),
        column("created_at", moment),
        column("answer", JSON),
    )
    connection, last, titles = op.get_bind(), 0, dict[str, str]()
    in_order = select(answers).order_by(answers.c.sequence).limit(_BATCH)
    while rows := connection.execute(in_order.where(answers.c.sequence > last)).all():
        for row in rows:
            last, question = row.sequence, row.answer["question"]
            title = titles.setdefault(row.thread_id, title_from(question))
            connection.execute(update(answers).where(answers.c.sequence == last).values(searched=fold(question)))
            connection.execute(
                update(threads).where(threads.c.id == row.thread_id).values(title=title, updated_at=row.created_at)
            )
