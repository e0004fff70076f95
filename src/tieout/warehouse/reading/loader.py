"""Load a file, or stack loaded tables, into a DuckDB file of the cache."""

import errno
import json
import logging
import os
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

import duckdb

from tieout.warehouse.loads import Load, Member, NotNow, Unreadable
from tieout.warehouse.options import FileOptions, Place
from tieout.warehouse.reading.delimited import read_delimited
from tieout.warehouse.reading.json_lines import read_json_lines
from tieout.warehouse.reading.sql import literal
from tieout.warehouse.reading.sqlite import read_sqlite
from tieout.warehouse.reading.typed import read_duckdb, read_parquet
from tieout.warehouse.reading.union import write_stack
from tieout.warehouse.reading.writer import Writer

MEMORY_MB = 1_024
"""Beyond this DuckDB spills to disk, so a file's size does not set the memory that loading takes."""
_SMALL_BYTES, _LARGE_BYTES = 2**19, 2**26
_TEXT_COMPRESSION = "dict_fsst,fsst,dictionary,zstd"

logger = logging.getLogger(__name__)

Reader = Callable[[Path, Place, FileOptions, Writer], None]


class Loader:
    def __init__(self, folder: Path, scratch: Path) -> None:
        self._folder = folder
        self._scratch = scratch
        self._db: duckdb.DuckDBPyConnection | None = None

    def load(self, path: Path, file: str, options: FileOptions) -> Load:
        """Raises NotNow when the cause may pass; any other failure is the load's result."""
        try:
            reader = _reader(path)
            if reader is None:
                return Load(skipped=(f"{file} is neither a SQLite nor a DuckDB database.",))
            with self._writing(path.stat().st_size) as (name, writer):
                reader(path, Place(file), options, writer)
        except NotNow:
            raise
        except Unreadable as error:
            return Load(failure=str(error))
        except OSError as error:
            raise NotNow(error.strerror or str(error)) from None
        except duckdb.Error as error:
            return Load(failure=_first_line(error, path))
        except Exception as error:  # No file, however odd, may keep the others from loading.
            logger.debug("Reading %s failed", file, exc_info=True)
            return Load(failure=f"reading it failed unexpectedly ({error!r:.200})")
        if reader is read_duckdb:
            self.close()  # It has been cut off from other files.
        parts = tuple(replace(part, table=replace(part.table, files=(file,))) for part in writer.parts)
        return Load(name, parts, tuple(writer.skipped), is_database=reader in (read_sqlite, read_duckdb))

    def stack(self, members: Sequence[Member], origin_column: str) -> Load:
        size = 100 * sum(member.part.table.rows for member in members)
        try:
            with self._writing(size) as (name, writer):
                write_stack(self._folder, members, origin_column, writer)
        except duckdb.Error as error:
            return Load(failure=_first_line(error, self._folder))
        finally:
            self.close()
        return Load(name, tuple(writer.parts))

    def close(self) -> None:
        if self._db:
            with suppress(duckdb.Error):
                self._db.close()
        self._db = None
        shutil.rmtree(self._scratch, ignore_errors=True)

    @contextmanager
    def _writing(self, size: int) -> Iterator[tuple[str, Writer]]:
        """Nothing refers to the new files until they are whole, so a failure or a kill leaves only litter."""
        name = uuid4().hex
        path = self._folder / f"{name}.duckdb"
        try:
            db = self._db = self._db or self._connect()
            # Small blocks make a small file a tenth of the size, and a large one much slower to write.
            block = 2**14 if size < _SMALL_BYTES else 2**18
            db.execute(f"ATTACH {literal(path)} AS cache (BLOCK_SIZE {block}, RECOVERY_MODE no_wal_writes)")
            # Compressing text takes a quarter of a large load's time, and queries are hardly faster for it.
            db.execute(f"SET disabled_compression_methods = '{_TEXT_COMPRESSION if size > _LARGE_BYTES else ''}'")
            writer = Writer(db, self._scratch)
            yield name, writer
            db.execute("CHECKPOINT cache; DETACH cache")
            path.with_suffix(".json").write_text(json.dumps(writer.values))
        except BaseException as error:
            self.close()
            for litter in self._folder.glob(f"{name}.*"):
                litter.unlink()
            if _is_out_of_room(error):
                raise NotNow("there is not enough disk space or memory to load it") from None
            if isinstance(error, duckdb.Error) and path.name in str(error):
                raise NotNow(f"the cache in .tieout cannot be written ({_first_line(error, path)})") from None
            raise

    def _connect(self) -> duckdb.DuckDBPyConnection:
        self._scratch.mkdir(parents=True, exist_ok=True)
        db = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "python_enable_replacements": False,
                "memory_limit": f"{MEMORY_MB}MiB",
                "threads": min(os.cpu_count() or 1, 8),
                "temp_directory": str(self._scratch / "spill"),
            }
        )
        db.execute("SET TimeZone = 'UTC'; SET Calendar = 'gregorian'; SET enable_progress_bar = false")
        return db


def _reader(path: Path) -> Reader | None:
    """By what the file is, since exports named .xls are often text and .db can be anything."""
    suffix = path.suffix.lower()
    with path.open("rb") as file:
        start = file.read(512)
    if not start:
        raise Unreadable("it is empty")
    if start.startswith(b"SQLite format 3\0"):
        return read_sqlite
    if start[8:12] == b"DUCK":
        return read_duckdb
    if suffix == ".db":
        return None
    if start.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        from tieout.warehouse.reading.workbooks import read_workbook

        return read_workbook
    if re.match(rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml|table)", start):
        raise Unreadable("it is a web page or XML; open it in a spreadsheet program and save it as xlsx or CSV")
    if suffix in (".csv", ".tsv") or (suffix == ".xls" and b"\t" in start):
        return read_delimited
    if suffix in (".jsonl", ".ndjson"):
        return read_json_lines
    if suffix == ".parquet":
        return read_parquet
    raise Unreadable(f"it is damaged, or is not a {suffix} file")


def _is_out_of_room(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    full = isinstance(error, duckdb.Error) and re.search(
        "No space left|File too large|quota exceeded|not enough space", str(error)
    )
    return bool(full) or isinstance(error, MemoryError | duckdb.OutOfMemoryException)


def _first_line(error: duckdb.Error, path: Path) -> str:
    return str(error).splitlines()[0].replace(str(path), path.name)[:300]
