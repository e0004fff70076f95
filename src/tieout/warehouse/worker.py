"""The process that runs checked SQL on a locked-down DuckDB: one line of JSON in, one line out.

The engine runs this file as a script. It imports nothing from tieout, so that it starts quickly.
"""

import json
import os
import shutil
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from datetime import time as time_of_day
from decimal import Decimal
from pathlib import Path
from queue import SimpleQueue
from typing import Any, NoReturn
from uuid import uuid4

import duckdb

MAX_ATTACHED = 64
MAX_REPLY_MB = 64
_MANY_ROWS = 1_000
_AS_TEXT = ("decimal", "date")
"""Making a Python value of each, only to send it as text, would double the time that fetching takes."""
SPILL_PER_MEMORY = 8
"""A query may spill this many times the memory cap to disk."""

_ARRAY_TYPES = {
    "integer": "BIGINT",
    "decimal": "DOUBLE",
    "boolean": "BOOLEAN",
    "date": "DATE",
    "timestamp": "TIMESTAMP",
    "text": "VARCHAR",
}
_ARRAY_KINDS = {
    **{f"{sign}{size}": "integer" for sign in ("", "u") for size in ("tinyint", "smallint", "integer", "bigint")},
    **dict.fromkeys(("timestamp", "timestamp with time zone", "timestamp_s", "timestamp_ms"), "timestamp"),
    **dict.fromkeys(("decimal", "double", "float"), "decimal"),
    **{"hugeint": "integer", "timestamp_ns": "timestamp", "boolean": "boolean", "date": "date"},
}

Mounted = dict[tuple[str, ...], tuple[str, str]]
"""For each table, its file and its name there; or no file, and the columns of a stand-in for a server's table."""


class Database:
    """An in-memory DuckDB in which a query can see just the tables that the guard found in it."""

    def __init__(self, folders: set[str], memory_mb: int, spill: Path) -> None:
        self.attached: dict[str, str] = {}
        self.views: Mounted = {}
        self.columns: list[str] = []
        self.as_text: list[str | None] = []
        self.ahead: list[tuple[Any, ...]] = []
        self.connection = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "python_enable_replacements": False,
                # Sorts and joins must spill to disk before the cap, and the allocator maps up to 1.75 times this.
                "memory_limit": f"{memory_mb // 2}MiB",
                "threads": max(1, min(os.cpu_count() or 1, memory_mb // 128)),
                "temp_directory": str(spill),
                "max_temp_directory_size": f"{memory_mb * SPILL_PER_MEMORY}MiB",
            }
        )
        self.connection.execute(
            f"""SET TimeZone = 'UTC'; SET Calendar = 'gregorian'; SET enable_progress_bar = false;
            SET allowed_directories = [{", ".join(map(_text, folders))}];
            SET enable_external_access = false; SET lock_configuration = true"""
        )

    def expose(self, tables: Mounted) -> None:
        for path in [path for path, place in self.views.items() if tables.get(path) != place]:
            self.connection.execute(f"DROP VIEW {_view(path)}")
            del self.views[path]
        self._detach_all_but({file for file, _ in tables.values()})
        for path, (file, table) in tables.items():
            if path not in self.views:
                if len(path) > 1:
                    self.connection.execute(f"CREATE SCHEMA IF NOT EXISTS {_name('memory', path[0])}")
                rows = f"FROM {_name(self._attach(file), table)}" if file else f"SELECT {table}"
                self.connection.execute(f"CREATE VIEW {_view(path)} AS {rows}")
                self.views[path] = file, table

    def _attach(self, file: str) -> str:
        if file not in self.attached:
            alias = f"file_{uuid4().hex}"
            self.connection.execute(f"ATTACH {_text(file)} AS {alias} (TYPE duckdb, READ_ONLY)")
            self.attached[file] = alias
        return self.attached[file]

    def _detach_all_but(self, needed: set[str]) -> None:
        """Others stay attached, and so cached, until there are too many or they have been deleted."""
        for file in [file for file in self.attached if file not in needed]:
            if len(self.attached) > MAX_ATTACHED or not Path(file).exists():
                self.connection.execute(f"DETACH {self.attached.pop(file)}")

    def begin(self, sql: str, max_rows: int, *, only_first: bool) -> None:
        self.ahead = []
        if max_rows >= _MANY_ROWS:
            relation = self.connection.sql(sql)
            self.columns, self.as_text = (
                relation.columns,
                [type_.id if type_.id in _AS_TEXT else None for type_ in relation.types],
            )
            cells = ", ".join(f"#{at}{'::VARCHAR' * bool(tag)}" for at, tag in enumerate(self.as_text, 1))
            # With a limit, DuckDB neither reads far ahead nor sorts the rest.
            self.connection.execute(f"SELECT {cells} FROM ({sql})" + f" LIMIT {max_rows + 1}" * only_first)
        else:
            self.columns = [column[0] for column in self.connection.execute(sql).description]
            self.as_text = [None] * len(self.columns)

    def fetch(self, max_rows: int) -> dict[str, Any]:
        """The next rows of the query that was begun. One more is read, to tell whether any are left."""
        rows = self.ahead + self.connection.fetchmany(max_rows + 1 - len(self.ahead))
        self.ahead = rows[max_rows:]
        encoded = [
            (self.as_text[at], values) if self.as_text[at] else _encode_column(values)
            for at, values in enumerate(zip(*rows[:max_rows], strict=True))
        ]
        return {"columns": self.columns, "cells": encoded, "truncated": bool(self.ahead)}

    def save_arrays(self, sql: str, max_rows: int, folder: Path) -> dict[str, Any]:
        """Write each column as numpy files. The result waits in a table, so one column is in memory at a time."""
        relation = self.connection.sql(sql)
        kinds = [_ARRAY_KINDS.get(type_.id, "text") for type_ in relation.types]
        cells = ", ".join(f"#{at + 1}::{_ARRAY_TYPES[kind]} AS c{at}" for at, kind in enumerate(kinds))
        result = f"result_{uuid4().hex}"
        [(rows,)] = self.connection.execute(
            f"CREATE TEMP TABLE {result} AS SELECT {cells} FROM ({sql}) LIMIT {max_rows + 1}"
        ).fetchall()
        try:
            for at, kind in enumerate(kinds):
                values = self.connection.execute(f"SELECT c{at} FROM {result}").fetchnumpy()[f"c{at}"]
                _save_array(values[:max_rows], kind, folder / str(at))
        finally:
            self.connection.execute(f"DROP TABLE {result}")
        return {"columns": relation.columns, "kinds": kinds, "truncated": rows > max_rows}


def _save_array(values: Any, kind: str, stem: Path) -> None:
    import numpy as np

    missing, values = np.ma.getmaskarray(values), np.ma.getdata(values)
    if kind == "text":
        present = values[~missing].tolist()
        codes = {text: code for code, text in enumerate(dict.fromkeys(present))}
        stem.with_suffix(".json").write_text(json.dumps(list(codes)))
        values = np.zeros(len(missing), np.int32)
        values[~missing] = np.fromiter(map(codes.__getitem__, present), np.int32, len(present))
    np.savez(stem, values=values, missing=missing, allow_pickle=False)


def _name(*parts: str) -> str:
    return ".".join('"' + part.replace('"', '""') + '"' for part in parts)


def _view(path: tuple[str, ...]) -> str:
    return _name("memory", *(("main", *path)[-2:]))


def _text(value: str) -> str:
    return "'" + value.replace("'", "''") + "'"


def _encode_column(values: tuple[Any, ...]) -> tuple[str | None, Sequence[Any]]:
    """The usual types are named once for a column, which is several times quicker than once for each value."""
    types = set(map(type, values)) - {type(None)}
    if types <= {bool, int, float, str}:
        return None, values
    if types in ({Decimal}, {date}, {datetime}):
        return types.pop().__name__.lower(), [None if value is None else str(value) for value in values]
    return None, list(map(_encode, values))


def _encode(value: Any) -> Any:
    """What JSON lacks becomes an object whose one key names the type."""
    match value:
        case None | int() | float() | str():
            return value
        case Decimal():
            return {"decimal": str(value)}
        case datetime() | date() | time_of_day():
            return {type(value).__name__: value.isoformat()}
        case timedelta():
            return {"timedelta": [value.days, value.seconds, value.microseconds]}
        case bytes():
            return {"bytes": value.hex()}
        case list() | tuple():
            return [_encode(item) for item in value]
        case dict():
            return {"dict": [[_encode(key), _encode(item)] for key, item in value.items()]}
    return str(value)


def _do(database: Database, job: dict[str, Any]) -> dict[str, Any]:
    """A job with no SQL asks for the next rows of the one before."""
    if "sql" in job:
        database.expose({tuple(path): (file, table) for path, file, table in job["tables"]})
        if "describe" in job:
            relation = database.connection.sql(job["sql"])
            return {"columns": relation.columns, "types": [type_.id for type_ in relation.types]}
        if "arrays" in job:
            return database.save_arrays(job["sql"], job["max_rows"], Path(job["arrays"]))
        database.begin(job["sql"], job["max_rows"], only_first=job["only_first"])
    return database.fetch(job["max_rows"])


def _answer(database: Database, job: dict[str, Any]) -> str:
    try:
        reply = json.dumps(_do(database, job))
    except (MemoryError, duckdb.OutOfMemoryException):
        return json.dumps({"out_of_memory": True})
    except (duckdb.Error, ArithmeticError, ValueError, OSError) as error:
        return json.dumps({"error": str(error)[:2_000]})
    if len(reply) > MAX_REPLY_MB * 2**20:
        return json.dumps({"error": f"The result is larger than {MAX_REPLY_MB} MB. Ask for fewer or shorter values."})
    return reply


def _cap_memory(memory_mb: int) -> None:
    """DuckDB's own limit leaves out strings and lists under construction; the system's does not."""
    if sys.platform == "linux":
        import resource

        # Thread stacks and libraries count as data, though they are hardly touched.
        pages_at_rest = int(Path("/proc/self/statm").read_text().split()[5])
        cap = pages_at_rest * resource.getpagesize() + memory_mb * 2**20
        with suppress(ValueError):  # The system's cap is already lower.
            resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _leave(spill: Path) -> NoReturn:
    shutil.rmtree(spill, ignore_errors=True)
    os._exit(0)


def _read_jobs(jobs: SimpleQueue[bytes], spill: Path) -> None:
    """On its own thread, so that the parent's end is noticed in the middle of a query."""
    for line in sys.stdin.buffer:
        jobs.put(line)
    _leave(spill)


def _watch_parent(parent: int, spill: Path) -> None:
    """A fork of the parent can hold the pipe open after the parent has gone."""
    while os.getppid() == parent:
        time.sleep(0.5)
    _leave(spill)


def serve(memory_mb: int, spill: Path, folders: set[str]) -> None:
    jobs: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_read_jobs, args=(jobs, spill), daemon=True).start()
    threading.Thread(target=_watch_parent, args=(os.getppid(), spill), daemon=True).start()
    database = Database(folders, memory_mb, spill)
    _cap_memory(memory_mb)
    print(json.dumps({"ready": True}), flush=True)
    while True:
        print(_answer(database, json.loads(jobs.get())), flush=True)


if __name__ == "__main__":
    serve(int(sys.argv[1]), Path(sys.argv[2]), set(sys.argv[3:]))
