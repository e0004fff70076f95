"""Connecting to a large PostgreSQL table, and what an answer costs beyond its SQL.

    python benchmarks/databases.py [ROWS]

It starts its own server on loopback. "SQL alone" is the statement that gave the answer's table, as the server got it,
run through psycopg on an open connection.
"""

import logging
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from servers import PostgreSQL

from tieout import Workspace

RUNS = 7
TABLES = """
CREATE TABLE merchants (merchant_id int PRIMARY KEY, name text NOT NULL, country text NOT NULL);
INSERT INTO merchants SELECT n, 'Merchant ' || n, (ARRAY['Chile', 'Kenya', 'Norway', 'Japan'])[1 + n % 4]
FROM generate_series(1, 5000) AS n;
CREATE TABLE payments AS SELECT n AS payment_id, 1 + (random() * 4999)::int AS merchant_id,
    DATE '2021-01-01' + (1460.0 * n / {rows})::int AS paid_on, round((random() * 500)::numeric, 2) AS amount,
    (ARRAY['card', 'transfer', 'cash'])[1 + n % 3] AS method, random() < 0.01 AS disputed
FROM generate_series(1, {rows}) AS n;
ALTER TABLE payments ADD PRIMARY KEY (payment_id), ADD FOREIGN KEY (merchant_id) REFERENCES merchants;
CREATE INDEX ON payments (paid_on)"""
QUESTIONS = (
    "show payment 123456",
    "total amount last week",
    "total amount by method in March 2024",
    "how many disputed payments",
    "total amount by country",
    "top 5 merchants by amount",
    "top 5 merchants by number of payments",
    "total amount by merchant",
)


class Statements(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.sent: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.sent.append(record.args[1])


def timed(work, *arguments) -> float:
    started = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - started)


def measure(url: str, connection, folder: str) -> None:
    def tieout(*arguments: str) -> None:
        subprocess.run([sys.executable, "-m", "tieout", *arguments, "-w", folder], check=True, capture_output=True)

    print(f"tieout connect, as a new process: {timed(tieout, 'connect', url):.0f} ms")
    print(f"The first question, as a new process: {timed(tieout, 'ask', QUESTIONS[0]):.0f} ms")
    [(scanned,)] = connection.execute("SELECT seq_tup_read FROM pg_stat_user_tables WHERE relname = 'payments'")
    print(f"Rows scanned by both: {scanned:,}\n")
    statements, log = Statements(), logging.getLogger("tieout.warehouse.servers")
    log.addHandler(statements)
    log.setLevel(logging.DEBUG)
    connection.execute("SET jit = off")
    print("| Question | Statements | SQL alone, ms | Answer, ms | More, ms | Own CPU, ms |\n|---|---|---|---|---|---|")
    with Workspace.open(folder) as workspace:
        for question in QUESTIONS:
            answer = workspace.ask(question)
            assert answer.status == "answered", answer.text
            workspace.sql(answer.tables[0].sql)
            sql = statements.sent[-1]
            statements.sent.clear()
            pairs, cpu = [], []
            for _ in range(RUNS):
                alone, before = timed(lambda text: connection.execute(text).fetchall(), sql), time.process_time()
                pairs.append((alone, timed(workspace.ask, question)))
                cpu.append(1000 * (time.process_time() - before))
            alone, whole = (statistics.median(each) for each in zip(*pairs, strict=True))
            more = statistics.median(whole - alone for alone, whole in pairs)
            figures = (len(statements.sent) / RUNS, alone, whole, more, statistics.median(cpu))
            print("|", question, *(f"| {each:.0f}" for each in figures), "|", flush=True)


def main(rows: int) -> None:
    with PostgreSQL() as server, tempfile.TemporaryDirectory() as folder:
        name = server.new_database()
        server.execute(TABLES.format(rows=rows), "VACUUM ANALYZE", database=name)
        time.sleep(2)  # For the loading's own counts to arrive before they are reset.
        with server.connect(name) as connection:
            connection.execute("SELECT pg_stat_reset()")
            measure(server.url(name), connection, folder)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000_000)
