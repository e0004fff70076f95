"""The loaded tables on disk, shared by every process that opens the workspace.

Each load is a DuckDB file and a JSON file of values, written once under a new name. The manifest says which loads
are current and is replaced in one step, so an interrupted load changes nothing.
"""

import hashlib
import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from tieout.saving import write_whole
from tieout.warehouse.loads import Load, decode_load, encode

FORMAT = 11
"""Raise it when files would be read differently or stored differently; every cache is then rebuilt."""


def fingerprint(*facts: object) -> str:
    return hashlib.sha256(json.dumps([FORMAT, *facts], sort_keys=True).encode()).hexdigest()[:24]


class Cache:
    def __init__(self, folder: Path, grace_s: float) -> None:
        self.tables = folder / "tables"
        self.scratch = folder / "loading"
        self.loads: dict[str, Load] = {}
        """By the fingerprint of what was loaded, and how."""
        self.latest: dict[str, str] = {}
        """For each file, the fingerprint of the load that was last served."""
        self._retired: dict[str, float] = {}
        self._manifest = folder / "manifest.json"
        self._lock = folder / "loading.lock"
        self._grace_s = grace_s

    def stamp(self) -> tuple[int, ...]:
        """Changes when another process saves, or someone deletes the cache."""
        try:
            status = self._manifest.stat()
        except OSError:
            return ()
        return status.st_ino, status.st_mtime_ns

    def read(self) -> None:
        """Add what is on disk. A damaged or older manifest is simply no help."""
        with suppress(OSError, ValueError, LookupError, TypeError):
            saved = json.loads(self._manifest.read_bytes())
            if saved["format"] == FORMAT:
                self.loads |= {key: decode_load(load) for key, load in saved["loads"].items() if key not in self.loads}
                self.latest, self._retired = self.latest | saved["latest"], saved["retired"]
        present = set(os.listdir(self.tables)) if self.tables.is_dir() else set()  # noqa: PTH208
        self.loads = {
            key: load
            for key, load in self.loads.items()
            if not load.name or {f"{load.name}.duckdb", f"{load.name}.json"} <= present
        }

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One process loads at a time; the next finds the work done."""
        from filelock import FileLock

        self.tables.mkdir(parents=True, exist_ok=True)
        with FileLock(self._lock):
            self.read()
            self._remove_litter()
            shutil.rmtree(self.scratch, ignore_errors=True)
            yield

    def holds_more_than(self, used: set[str]) -> bool:
        expired = time.time() - self._grace_s
        return self.loads.keys() != used or any(at < expired for at in self._retired.values())

    def save(self, used: set[str], latest: dict[str, str]) -> None:
        """Keep the loads in use. Others stay on disk a little longer, for queries that are still running."""
        now = time.time()
        retired = self._retired | {load.name: now for key, load in self.loads.items() if key not in used and load.name}
        self.loads = {key: load for key, load in self.loads.items() if key in used}
        current = {load.name for load in self.loads.values()}
        self._retired = {name: at for name, at in retired.items() if now - at < self._grace_s and name not in current}
        self.latest = latest
        saved = {"format": FORMAT, "loads": self.loads, "latest": latest, "retired": self._retired}
        with suppress(OSError):  # On a full disk this process serves what it has, and the next loads it again.
            write_whole(self._manifest, json.dumps(saved, default=encode).encode())
            self._remove_litter()

    def values(self, load: str) -> dict[str, dict[str, list[str]]]:
        values: Any = json.loads((self.tables / f"{load}.json").read_bytes())
        return dict(values)

    def database(self, load: str) -> Path:
        return self.tables / f"{load}.duckdb"

    def _remove_litter(self) -> None:
        kept = {load.name for load in self.loads.values()} | self._retired.keys()
        for path in self.tables.iterdir():
            if path.name.partition(".")[0] not in kept:
                with suppress(OSError):
                    path.unlink()
