"""The Python API in a process of its own, so that its memory is its own: one line of JSON in, one line out.

It times each call itself, so the pipe is in no figure. The workspace is the working folder.
"""

import json
import sys
import time
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic_core import to_json

from tieout import Workspace
from tieout.answer import MAX_ROWS


class Calls:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.sql, self.search, self.train = workspace.sql, workspace.search, workspace.train
        self.verify = workspace.verify

    def ask(self, question: str, thread: str | None = None) -> Any:
        return self._workspace.ask(question, thread=thread)

    def predict(self, request: dict[str, Any]) -> Any:
        return self._workspace.predict(**request)

    def export(self, answer_id: str, kind: str) -> dict[str, int]:
        with TemporaryDirectory() as folder:
            return {"bytes": self._workspace.desk.export(answer_id, 0, kind, Path(folder), sys.maxsize).stat().st_size}

    def sql_alone(self, statements: list[str]) -> None:
        """DuckDB in this process, on the workspace's cached tables, giving as many rows as an answer holds."""
        for each in statements:
            self._duckdb.execute(each).fetchmany(MAX_ROWS)

    @cached_property
    def _duckdb(self) -> Any:
        from tieout.warehouse.connection import connect

        db = connect()
        for name, (load, table) in self._workspace._knowledge.warehouse._snapshot.places.items():
            db.execute(f"ATTACH '.tieout/cache/tables/{load}.duckdb' AS {name}_file (READ_ONLY)")
            db.execute(f"CREATE VIEW {name} AS FROM {name}_file.{table}")
        return db


if __name__ == "__main__":
    with Workspace.open(".") as opened:
        calls = Calls(opened)
        for line in sys.stdin:
            name, *arguments = json.loads(line)
            started = time.perf_counter()
            try:
                result = getattr(calls, name)(*arguments)
                reply = {"ms": 1000 * (time.perf_counter() - started), "result": result}
            except Exception as error:
                reply = {"error": repr(error)}
            print(json.dumps(json.loads(to_json(reply))), flush=True)
