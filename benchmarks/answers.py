"""Time answers on the receivables demo: a cold `tieout ask`, and what a warm answer adds to its SQL.

python benchmarks/answers.py
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from tieout import Workspace, demos
from tieout.warehouse.connection import connect

QUESTIONS = ("overdue balance by aging bucket", "total invoice amount by customer", "list the invoices")
RUNS = 15


def elapsed_ms(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - started)


def cold(folder: Path) -> None:
    command = [sys.executable, "-m", "tieout", "ask", "-w", str(folder), QUESTIONS[0]]
    ask = partial(subprocess.run, command, check=True, stdout=subprocess.DEVNULL)
    print(f"{median(elapsed_ms(ask) for _ in range(5)):7,.0f} ms  cold tieout ask")


def warm(workspace: Workspace, question: str) -> None:
    """The baseline is DuckDB in this process, on the same cached tables, giving the 1,000 rows that are shown."""
    sql = workspace.ask(question).tables[0].sql
    with connect() as db:
        for name, (load, table) in workspace._knowledge.warehouse._snapshot.places.items():
            db.execute(f"ATTACH '{workspace.root}/.tieout/cache/tables/{load}.duckdb' AS {name}_file (READ_ONLY)")
            db.execute(f"CREATE VIEW {name} AS FROM {name}_file.{table}")
        works = (lambda: workspace.ask(question), lambda: db.execute(sql).fetchmany(1_000))
        answer, alone = map(median, zip(*([*map(elapsed_ms, works)] for _ in range(RUNS)), strict=True))
    print(f"{answer:7,.0f} ms  {alone:5,.0f} ms of SQL  {answer - alone:4,.0f} ms more  {question}")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "demo")
        demos.generate("receivables", folder)
        with Workspace.open(folder) as workspace:
            workspace.ask("When can we write off an invoice?")  # Indexing is over before anything is timed.
            for question in QUESTIONS:
                warm(workspace, question)
        cold(folder)


if __name__ == "__main__":
    main()
