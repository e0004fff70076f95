"""Ask tieout, Vanna and a plain schema prompt the same questions, one after another, and judge them alike.

    python benchmarks/peers/compare.py --judge SCORE_PY --python VANNA_PYTHON --model NAME SUITE[:EVERY]...

docs/benchmarks.md says how to set up Vanna and the model.
"""

import argparse
import json
import runpy
import shutil
import sqlite3
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from statistics import median
from typing import Any

from tieout import Workspace
from tieout.steps.cells import to_cell

Json = dict[str, Any]
CONTENDERS = {"tieout": "tieout, no model", "vanna": "Vanna 2.0.2", "prompt": "Plain schema prompt"}
TYPES = {"integer": "INTEGER", "decimal": "REAL", "boolean": "BOOLEAN", "date": "DATE", "timestamp": "DATETIME"}


def workspaces(suites: list[str]) -> Iterator[tuple[Path, list[Json]]]:
    for suite in suites:
        folder, _, every = suite.partition(":")
        for path in sorted(Path(folder).rglob("cases.jsonl")):
            yield path.parent, [json.loads(line) for line in path.read_text("utf-8").splitlines()][:: int(every or 1)]


def as_sqlite(folder: Path, scratch: Path) -> Path:
    """The peers read no spreadsheets, so they get the tables as tieout cleaned them, with the keys that it found."""
    copy = shutil.copytree(folder, scratch / folder.name, ignore=shutil.ignore_patterns("cases.jsonl"))
    if own := next(copy.glob("*.sqlite"), None):
        return own
    path = scratch / f"{folder.name}.sqlite"
    with Workspace.open(copy) as workspace, closing(sqlite3.connect(path)) as db, db:
        schema = workspace.schema()
        for table in schema.tables:
            stored = [column for column in table.columns if column.sql is None]
            lines = [f"{quoted(column.name)} {TYPES.get(column.kind, 'TEXT')}" for column in stored]
            lines += [
                f"FOREIGN KEY ({quoted(*key.columns)}) REFERENCES {key.to_table}({quoted(*key.to_columns)})"
                for key in schema.relationships
                if key.table == table.name
            ]
            db.execute(f"CREATE TABLE {table.name} ({', '.join(lines)})")
            select = f"SELECT {quoted(*(column.name for column in stored))} FROM {table.name}"
            for batch in workspace._knowledge.warehouse.batches(select, workspace.principal):
                rows = ([*map(to_cell, row)] for row in batch.rows)
                db.executemany(f"INSERT INTO {table.name} VALUES ({', '.join('?' * len(stored))})", rows)
    return path


def quoted(*names: str) -> str:
    return ", ".join(name if name.isidentifier() else '"{}"'.format(name.replace('"', '""')) for name in names)


def ask_peer(name: str, database: Path, cases: list[Json], options: argparse.Namespace) -> Iterator[tuple[Json, float]]:
    """SQL that fails is not counted as a wrong answer. The rows stand in for the text that the judge also reads."""
    command = [options.python, Path(__file__).with_name("peer.py"), name, database, options.model]
    asked = json.dumps([[*case.get("before", []), case["question"]] for case in cases])
    printed = subprocess.run(command, input=asked, stdout=subprocess.PIPE, text=True, check=True).stdout
    for reply in map(json.loads, printed.splitlines()):
        rows = reply.get("rows", [])
        status = "failed" if "error" in reply else "answered"
        text = reply.get("error") or json.dumps(rows[:5])
        yield {"status": status, "text": text, "tables": [{"rows": rows, "sql": reply["sql"]}]}, reply["ms"] / 1000


def report(results: list[Json]) -> None:
    print("| | Right | Wrong | Declined, or SQL failed | Median time |\n|---|---|---|---|---|")
    for name, title in CONTENDERS.items():
        if own := [result for result in results if result["contender"] == name]:
            verdicts = Counter(result["verdict"] for result in own)
            rest, ms = verdicts["abstained"] + verdicts["failed"], median(result["ms"] for result in own)
            print(f"| {title} | {verdicts['right']} | {verdicts['wrong']} | {rest} | {ms:,.0f} ms |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("suites", nargs="+", help="folders of workspaces; :8 takes every eighth case of each")
    parser.add_argument("--judge", required=True, help="the scorer that comes with the suites")
    parser.add_argument("--python", help="the interpreter of Vanna's environment")
    parser.add_argument("--model", help="its name in Ollama")
    parser.add_argument("--only", nargs="+", choices=CONTENDERS, default=list(CONTENDERS))
    parser.add_argument("--save", type=Path, help="write every answer here, as JSON")
    options = parser.parse_args()
    judge = runpy.run_path(options.judge)

    results: list[Json] = []
    for folder, cases in workspaces(options.suites):
        with tempfile.TemporaryDirectory() as scratch:
            database = as_sqlite(folder, Path(scratch))
            for name in options.only:
                if name == "tieout":
                    judged = list(judge["ask_all"](folder, cases))
                else:
                    replies = zip(cases, ask_peer(name, database, cases, options), strict=True)
                    judged = [judge["result"](case, *reply) for case, reply in replies]
                results += [{"contender": name, "workspace": folder.name, **each} for each in judged]
                print(folder.name, name, dict(Counter(each["verdict"] for each in judged)), flush=True)
        if options.save:
            options.save.write_text(json.dumps(results))
    report(results)


if __name__ == "__main__":
    main()
