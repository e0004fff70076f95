"""What the guard, the worker and the store add to a query. Run: python benchmarks/sql_overhead.py"""

import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import duckdb
from measuring import median_ms

from tieout.access import OWNER
from tieout.answer import MAX_ROWS, Answer, Table
from tieout.settings import Settings
from tieout.store import Store
from tieout.warehouse.catalog import Catalog, Profile, StoredColumn, StoredTable
from tieout.warehouse.engine import Engine
from tieout.warehouse.guard import check

TABLES = 500
GROUPED = """SELECT a.region, sum(b.amount) AS total, count(*) FROM t0 a JOIN t1 b ON a.id = b.id
WHERE a.day >= DATE '2024-02-01' AND a.id <> {} GROUP BY 1 ORDER BY total DESC LIMIT 10"""


def report(what: str, work: Callable[[int], object], runs: int = 200) -> None:
    print(f"{what:<44}{median_ms(work, range(runs)):8.2f} ms")


def measure_queries(folder: Path) -> None:
    file = folder / "data.duckdb"
    with duckdb.connect(file) as direct:
        direct.execute(
            """CREATE TABLE t AS SELECT range AS id, 'r' || range % 7 AS region,
            (range / 3)::DECIMAL(12, 2) AS amount, DATE '2024-01-01' + range::INT % 365 AS day FROM range(1000);
            CREATE VIEW t0 AS FROM t; CREATE VIEW t1 AS FROM t"""
        )
        report("Join and group, DuckDB alone", lambda n: direct.execute(GROUPED.format(n)).fetchall())
    columns = tuple(StoredColumn(name, "other", Profile(0, 0, False)) for name in ("id", "region", "amount", "day"))
    catalog = Catalog({f"t{n}": StoredTable((f"t{n}",), columns, 1000, ()) for n in range(TABLES)}, version="1")
    report("Guard, new SQL", lambda n: check(GROUPED.format(-n), catalog))
    report("Guard, SQL seen before", lambda n: check(GROUPED.format(0), catalog))
    with closing(Engine(memory_mb=2048, scratch=folder)) as engine:

        def run(sql: str) -> None:
            next(engine.batches(check(sql, catalog), size=MAX_ROWS, timeout_s=30))

        engine.mount({table.path: (file, "t") for table in catalog.tables.values()})
        report("First query, starting the worker", lambda n: run("SELECT 1"), runs=1)
        report("SELECT 1, guard and worker", lambda n: run("SELECT 1"))
        report("Join and group, new SQL, guard and worker", lambda n: run(GROUPED.format(n + 1)))
        report("1,000 rows, guard and worker", lambda n: run("FROM t0"))


def measure_store(folder: Path) -> None:
    table = Table(columns=["name", "amount"], rows=[[f"row {n}", n / 4] for n in range(25)], sql="")
    fields = {"question": "", "elapsed_ms": 0, "status": "answered", "route": "parser", "text": "", "tables": [table]}
    with closing(Store(folder, Settings(state_url=None))) as store:
        report(
            "Recording an answer", lambda n: store.record(OWNER, Answer(id=f"{n}", thread_id=f"{n}", **fields), [], {})
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure_queries(Path(scratch))
        measure_store(Path(scratch))
