"""Run checked SQL in worker processes, which have a memory cap and can be killed."""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import date, datetime, timedelta
from datetime import time as time_of_day
from decimal import Decimal
from pathlib import Path
from queue import Empty, SimpleQueue
from tempfile import TemporaryDirectory
from typing import IO, TYPE_CHECKING, Any
from uuid import uuid4

from tieout.errors import QueryError, QueryStopped
from tieout.warehouse.deadline import Deadline
from tieout.warehouse.guard import Checked
from tieout.warehouse.rows import Rows

if TYPE_CHECKING:
    from tieout.warehouse.arrays import Arrays

MAX_WORKERS = 4
START_TIMEOUT_S = 60
_POLL_S = 0.02


def _date(text: str) -> date | str:
    try:
        return date.fromisoformat(text)
    except ValueError:  # Python has no year before 1 or after 9999.
        return {"infinity": date.max, "-infinity": date.min}.get(text, text)


_DECODERS: dict[str, Callable[[Any], Any]] = {
    "decimal": Decimal,
    "date": _date,
    "datetime": datetime.fromisoformat,
    "time": time_of_day.fromisoformat,
    "timedelta": lambda parts: timedelta(*parts),
    "bytes": bytes.fromhex,
    "dict": dict,
}


class Engine:
    """Thread-safe. Up to MAX_WORKERS queries run at once, each in a process of its own."""

    def __init__(self, *, memory_mb: int, scratch: Path) -> None:
        self._memory_mb = memory_mb
        self._scratch = scratch.absolute()
        self._tables: dict[str, tuple[tuple[str, ...], str, str]] = {}
        self._folders: frozenset[str] = frozenset()
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        self._closed = False
        self._changed = threading.Condition()

    def mount(self, tables: Mapping[tuple[str, ...], tuple[Path, str]]) -> None:
        """Say which DuckDB file and table holds each table. Running queries keep the set that they began with."""
        with self._changed:
            self._tables = {".".join(path): (path, str(file.absolute()), name) for path, (file, name) in tables.items()}
            self._folders |= {str(folder.absolute()) for folder in {file.parent for file, _ in tables.values()}}
        if tables:
            self.warm_up()

    def batches(
        self,
        checked: Checked,
        *,
        size: int,
        timeout_s: float,
        cancel: threading.Event | None = None,
        only_first: bool = False,
    ) -> Generator[Rows, None, None]:
        """At least one batch; all but the last are `truncated`. The deadline applies to each."""
        job = self._job(checked, size) | {"only_first": only_first}
        with self._worker(timeout_s, cancel) as ask:
            while True:
                reply = ask(job)
                rows = list(zip(*(_decode_column(*column) for column in reply["cells"]), strict=True))
                yield Rows(tuple(reply["columns"]), rows, reply["truncated"], checked.sql)
                if not reply["truncated"]:
                    return
                job = {"max_rows": size}

    def arrays(
        self, checked: Checked, *, max_rows: int, timeout_s: float, cancel: threading.Event | None = None
    ) -> "Arrays":
        from tieout.warehouse.arrays import Arrays, load_array

        job = self._job(checked, max_rows)
        with self._worker(timeout_s, cancel) as ask, TemporaryDirectory(dir=self._scratch) as folder:
            reply = ask(job | {"arrays": folder})
            named = enumerate(zip(reply["columns"], reply["kinds"], strict=True))
            columns = tuple(load_array(name, kind, Path(folder, str(at))) for at, (name, kind) in named)
        return Arrays(columns, reply["truncated"], checked.sql)

    def describe(self, checked: Checked, tables: Mapping[tuple[str, ...], str]) -> tuple[tuple[str, ...], list[str]]:
        """The headings and types of a result, with nothing run. Each table is given as a list of typed columns."""
        job = {"sql": checked.sql, "describe": True, "tables": [(path, "", each) for path, each in tables.items()]}
        with self._worker(START_TIMEOUT_S, None) as ask:
            reply = ask(job)
        return tuple(reply["columns"]), reply["types"]

    def warm_up(self) -> None:
        """Start a worker while the caller gets on with reading the question."""
        with self._changed:
            if not (self._idle or self._busy or self._closed):
                self._idle.append(self._start())

    def close(self) -> None:
        with self._changed:
            self._closed = True
            workers, self._idle = [*self._idle, *self._busy], []
            self._changed.notify_all()
        for worker in workers:
            worker.stop()

    def _job(self, checked: Checked, max_rows: int) -> dict[str, Any]:
        mounted = self._tables
        if gone := sorted(checked.tables - mounted.keys()):
            raise QueryError(f'The table "{gone[0]}" is no longer in the workspace.')
        return {"sql": checked.sql, "max_rows": max_rows, "tables": [mounted[name] for name in checked.tables]}

    @contextmanager
    def _worker(
        self, timeout_s: float, cancel: threading.Event | None
    ) -> Iterator[Callable[[dict[str, Any]], dict[str, Any]]]:
        worker = self._acquire(Deadline.after(timeout_s, cancel))

        def ask(job: dict[str, Any]) -> dict[str, Any]:
            try:
                reply = worker.ask(job, timeout_s, cancel)
            except BaseException:
                worker.stop()
                raise
            if "error" in reply:
                raise QueryError(one_line(reply["error"]))
            return reply

        try:
            yield ask
        finally:
            self._release(worker)

    def _start(self) -> "_Worker":
        return _Worker(self._memory_mb, self._scratch, self._folders)

    def _acquire(self, deadline: Deadline) -> "_Worker":
        with self._changed:
            deadline.check()
            while len(self._busy) >= MAX_WORKERS and not self._closed:
                self._changed.wait(_POLL_S)
                deadline.check()
            if self._closed:
                raise QueryError("The workspace is closed.")
            # A worker's reach is fixed when it starts, so one that predates a folder is no use.
            while self._idle and not (self._idle[-1].alive and self._idle[-1].folders == self._folders):
                self._idle.pop().stop()
            worker = self._idle.pop() if self._idle else self._start()
            self._busy.add(worker)
            return worker

    def _release(self, worker: "_Worker") -> None:
        with self._changed:
            self._busy.discard(worker)
            if worker.alive and not self._closed:
                self._idle.append(worker)
            self._changed.notify()


class _Worker:
    def __init__(self, memory_mb: int, scratch: Path, folders: frozenset[str]) -> None:
        self.folders = folders
        self._memory_mb = memory_mb
        self._ready = False
        self._replies: SimpleQueue[bytes] = SimpleQueue()
        scratch.mkdir(parents=True, exist_ok=True)
        spill = scratch / f"spill-{uuid4().hex}"
        # -P and the working folder keep the user's own modules off the path. In its own session it misses Ctrl-C.
        self._process = subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("worker.py"), str(memory_mb), spill, *folders],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=scratch,
            env=os.environ | {"TZ": "UTC", "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,
        )
        threading.Thread(target=_forward, args=(self._process.stdout, self._replies), daemon=True).start()
        self.stop = weakref.finalize(self, _kill, self._process, spill, os.getpid())

    @property
    def alive(self) -> bool:
        return self.stop.alive and self._process.poll() is None

    def ask(self, job: dict[str, Any], timeout_s: float, cancel: threading.Event | None) -> dict[str, Any]:
        if not self._ready:
            if not self._receive(Deadline.after(START_TIMEOUT_S, cancel)):
                raise QueryError("The query worker could not start. Check that `import duckdb` works in this Python.")
            self._ready = True
        assert self._process.stdin
        with suppress(OSError, ValueError):  # It has died or been closed, which the empty reply will show.
            self._process.stdin.write(json.dumps(job).encode() + b"\n")
            self._process.stdin.flush()
        reply = self._receive(Deadline.after(timeout_s, cancel))
        if not reply and not self.stop.alive:
            raise QueryStopped("The query was stopped because the workspace was closed.")
        if not reply or "out_of_memory" in reply:
            cause = "was stopped at" if reply else "ended its worker, most likely by passing"
            raise QueryStopped(
                f"The query {cause} the memory cap of {self._memory_mb:,} MB. "
                "Narrow it, or raise TIEOUT_QUERY_MEMORY_MB."
            )
        return reply

    def _receive(self, deadline: Deadline) -> dict[str, Any]:
        """The next reply, or an empty one if the process has ended."""
        while True:
            with suppress(Empty):
                line = self._replies.get(timeout=_POLL_S)
                return json.loads(line, object_hook=_decode) if line.endswith(b"\n") else {}
            deadline.check()


def _forward(pipe: IO[bytes], lines: SimpleQueue[bytes]) -> None:
    with pipe:
        for line in pipe:
            lines.put(line)
    lines.put(b"")


def _kill(process: subprocess.Popen[bytes], spill: Path, owner: int) -> None:
    if os.getpid() != owner:  # A fork is exiting, and the worker is still its parent's.
        return
    process.kill()
    process.wait()
    assert process.stdin
    with suppress(OSError):
        process.stdin.close()
    shutil.rmtree(spill, ignore_errors=True)


def _decode_column(tag: str | None, cells: list[Any]) -> list[Any]:
    if tag is None:
        return cells
    decode = _DECODERS[tag]
    return [None if cell is None else decode(cell) for cell in cells]


def _decode(value: dict[str, Any]) -> Any:
    tag = next(iter(value))
    return _DECODERS[tag](value[tag]) if tag in _DECODERS else value


def one_line(message: str) -> str:
    r"""DuckDB's message without its excerpt of the SQL or its list of overloads.

    >>> one_line("Conversion Error: Could not convert string 'a' to INT32\n\nLINE 1: SELECT")
    "Conversion Error: Could not convert string 'a' to INT32"
    """
    return " ".join(re.split(r"\n\s*(?:LINE \d+:|Candidate functions:|Stack Trace:)", message)[0].split())[:500]
