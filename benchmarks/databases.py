"""Connecting to a large PostgreSQL table, and what an answer costs beyond its SQL.

    python benchmarks/databases.py [ROWS]

It starts its own server on loopback. "SQL alone" is the SQL that the answer shows, translated, limited to the rows
shown and run through psycopg on an open connection. It and the answer are timed in pairs, each going first in turn.
Before every answer, tieout is made to forget that it has checked and translated the SQL.

"More" is the median of the pairs' differences, with its 96% interval. When a statement takes seconds, that is mostly
the server's own noise. For an answer of one statement, "Outside" is the same after the server's time for it, from
pg_stat_statements, is taken off both sides. That leaves out what tieout adds to the statement, which grows with the
groups and not with the rows, so "More" shows it on fewer ROWS.
"""

import logging
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from measuring import TIEOUT, timed
from servers import PostgreSQL

from tieout import Workspace
from tieout.warehouse import guard

RUNS = 12
INTERVAL = (2, 9)
"""Of 12 sorted values, these two hold the true median 96% of the time."""
TABLES = """
CREATE TABLE merchants (merchant_id int PRIMARY KEY, name text NOT NULL, country text NOT NULL);
INSERT INTO merchants SELECT n, 'Merchant ' || n, (ARRAY['Chile', 'Kenya', 'Norway', 'Japan'])[1 + n % 4]
FROM generate_series(1, 5000) AS n;
CREATE TABLE payments AS SELECT n AS payment_id, 1 + (random() * 4999)::int AS merchant_id,
    DATE '2021-01-01' + (1460.0 * n / {rows})::int AS paid_on, round((random() * 500)::numeric, 2) AS amount,
    (ARRAY['card', 'transfer', 'cash'])[1 + n % 3] AS method, random() < 0.01 AS disputed
FROM generate_series(1, {rows}) AS n;
ALTER TABLE payments ADD PRIMARY KEY (payment_id), ADD FOREIGN KEY (merchant_id) REFERENCES merchants;
CREATE INDEX ON payments (paid_on);
CREATE SCHEMA timing; CREATE EXTENSION pg_stat_statements SCHEMA timing"""
QUESTIONS = (
    "show payment 12345",
    "total amount last week",
    "total amount by method in March 2024",
    "how many disputed payments",
    "total amount by country",
    "top 5 merchants by amount",
    "top 5 merchants by number of payments",
    "total amount by merchant",
    "list the payments",
)


class TimedPostgreSQL(PostgreSQL):
    def command(self):
        return [*super().command(), "-c", "shared_preload_libraries=pg_stat_statements"]


class Statements(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.sent: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.sent.append(record.args[1])


def measure(url: str, connection, folder: str) -> None:
    def tieout(*arguments: str) -> None:
        subprocess.run([*TIEOUT, *arguments, "-w", folder], check=True, capture_output=True)

    print(f"tieout connect, as a new process: {timed(tieout, 'connect', url).ms:.0f} ms")
    print(f"The first question, as a new process: {timed(tieout, 'ask', QUESTIONS[0]).ms:.0f} ms")
    [(scanned,)] = connection.execute("SELECT seq_tup_read FROM pg_stat_user_tables WHERE relname = 'payments'")
    print(f"Rows scanned by both: {scanned:,}\n")
    statements, log = Statements(), logging.getLogger("tieout.warehouse.servers")
    log.addHandler(statements)
    log.setLevel(logging.DEBUG)
    connection.execute("SET jit = off")
    print("| Question | Statements | SQL alone, ms | More, ms | Outside, ms |\n|---|---|---|---|---|")
    with Workspace.open(folder) as workspace:
        for question in QUESTIONS:
            print("|", question, "|", " | ".join(compare(workspace, question, connection, statements)), "|", flush=True)


def compare(workspace: Workspace, question: str, connection, statements: Statements) -> list[str]:
    def clocked(work, argument) -> tuple[float, float]:
        """The whole time, and that outside the longest statement."""
        guard._check.cache_clear()
        workspace._knowledge.warehouse._federation._plan.cache_clear()
        connection.execute("SELECT timing.pg_stat_statements_reset()")
        whole = timed(work, argument).ms
        [(longest,)] = connection.execute(
            "SELECT max(max_exec_time) FROM timing.pg_stat_statements WHERE query LIKE '%payments%'"
        )
        return whole, whole - longest

    answer = workspace.ask(question)
    assert answer.status == "answered", answer.text
    workspace.sql(answer.tables[0].sql)
    works = {"alone": (lambda sql: connection.execute(sql).fetchall(), statements.sent[-1])}
    works["answer"] = (workspace.ask, question)
    statements.sent.clear()
    pairs = [{name: clocked(*works[name]) for name in sorted(works, reverse=run % 2)} for run in range(RUNS)]
    more, outside = (sorted(pair["answer"][at] - pair["alone"][at] for pair in pairs) for at in (0, 1))
    return [
        f"{len(statements.sent) / RUNS:g}",
        f"{statistics.median(pair['alone'][0] for pair in pairs):,.0f}",
        f"{statistics.median(more):,.0f} ({more[INTERVAL[0]]:,.0f} to {more[INTERVAL[1]]:,.0f})",
        f"{statistics.median(outside):,.0f}" if len(statements.sent) == RUNS else "",
    ]


def main(rows: int) -> None:
    with TimedPostgreSQL() as server, tempfile.TemporaryDirectory() as folder:
        name = server.new_database()
        server.execute(TABLES.format(rows=rows), "VACUUM ANALYZE", database=name)
        time.sleep(2)  # For the loading's own counts to arrive before they are reset.
        with server.connect(name) as connection:
            connection.execute("SELECT pg_stat_reset()")
            measure(server.url(name), connection, folder)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000_000)
