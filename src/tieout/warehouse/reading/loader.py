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

from tieout.warehouse.connection import connect
from tieout.warehouse.loads import Load, Member, NotNow, Unreadable
from tieout.warehouse.options import FileOptions, Place
from tieout.warehouse.quoting import literal
from tieout.warehouse.reading.delimited import read_delimited
from tieout.warehouse.reading.json_lines import read_json_lines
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
        """Raises NotNow unless the file is surely to blame: a failure that is returned is cached until it changes."""
        try:
            reader = _reader(path)
            if reader is None:
                return Load(skipped=(f"{file} is neither a SQLite nor a DuckDB database.",))
            with self._writing(path.stat().st_size) as (name, writer):
                writer.merges_casings = reader not in (read_sqlite, read_duckdb)
                reader(path, Place(file), options, writer)
        except NotNow:
            raise
        except Unreadable as error:
            return Load(failure=str(error))
        except OSError as error:
            raise NotNow(error.strerror or str(error)) from None
        except duckdb.IOException as error:  # As likely a failing disk or network share as a damaged file.
            raise NotNow(_first_line(error, path)) from None
        except duckdb.Error as error:
            return Load(failure=_first_line(error, path))
        except Exception as error:  # No file, however odd, may keep the others from loading.
            logger.debug("Reading %s failed", file, exc_info=True)
            raise NotNow(f"reading it failed unexpectedly ({error!r:.200})") from None
        if reader is read_duckdb:
            self.close()  # It has been cut off from other files.
        parts = tuple(replace(part, table=replace(part.table, files=(file,))) for part in writer.parts)
        return Load(name, parts, tuple(writer.skipped), is_database=reader in (read_sqlite, read_duckdb))

    def stack(self, members: Sequence[Member], origin_column: str) -> Load:
        size = 100 * sum(member.part.table.rows for member in members)
        try:
            with self._writing(size) as (name, writer):
                write_stack(self._folder, members, origin_column, writer)
        except (OSError, duckdb.IOException) as error:
            raise NotNow(_first_line(error, self._folder)) from None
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
            db = self._attach(path, size)
            writer = Writer(db, self._scratch)
            yield name, writer
            db.execute("CHECKPOINT cache; DETACH cache")
            path.with_suffix(".json").write_text(json.dumps(writer.values))
        except BaseException as error:
            self.close()
            for litter in self._folder.glob(f"{name}.*"):
                litter.unlink()
            if isinstance(error, RuntimeError) and str(error) == "Query interrupted":  # How DuckDB reports Ctrl-C.
                raise KeyboardInterrupt from None
            if passing := _passing(error, path):
                raise passing from None
            raise

    def _attach(self, path: Path, size: int) -> duckdb.DuckDBPyConnection:
        self._scratch.mkdir(parents=True, exist_ok=True)
        try:
            db = self._db = self._db or connect(
                memory_limit=f"{MEMORY_MB}MiB",
                threads=min(os.cpu_count() or 1, 8),
                temp_directory=str(self._scratch / "spill"),
            )
            # Small blocks make a small file a tenth of the size, and a large one much slower to write.
            block = 2**14 if size < _SMALL_BYTES else 2**18
            db.execute(f"ATTACH {literal(path)} AS cache (BLOCK_SIZE {block}, RECOVERY_MODE no_wal_writes)")
            # Compressing text takes a quarter of a large load's time, and queries are hardly faster for it.
            db.execute(f"SET disabled_compression_methods = '{_TEXT_COMPRESSION if size > _LARGE_BYTES else ''}'")
        except duckdb.Error as error:  # The user's file has not been touched yet, so it is not to blame.
            raise _passing(error, path) or NotNow(f"DuckDB could not be set up ({_first_line(error, path)})") from None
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


def _passing(error: BaseException, cached: Path) -> NotNow | None:
    """The error as a cause that may pass, when it lies with the machine or DuckDB and not with the file."""
    if _is_out_of_room(error):
        return NotNow("there is not enough disk space or memory to load it")
    if isinstance(error, duckdb.Error) and cached.name in str(error):
        return NotNow(f"the cache in .tieout cannot be written ({_first_line(error, cached)})")
    if isinstance(error, duckdb.InternalException | duckdb.FatalException | duckdb.InterruptException):
        return NotNow(f"DuckDB gave up on it ({_first_line(error, cached)})")
    return None


def _is_out_of_room(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    full = isinstance(error, duckdb.Error) and re.search(
        "No space left|File too large|quota exceeded|not enough space", str(error)
    )
    return bool(full) or isinstance(error, MemoryError | duckdb.OutOfMemoryException)


def _first_line(error: Exception, path: Path) -> str:
    return str(error).splitlines()[0].replace(str(path), path.name)[:300]
