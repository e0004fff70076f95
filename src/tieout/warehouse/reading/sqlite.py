"""SQLite databases. Any column can hold anything there, so cells are typed as a CSV file's are."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

from tieout.warehouse.catalog import ForeignKey
from tieout.warehouse.loads import NotNow, Unreadable
from tieout.warehouse.options import FileOptions, Place
from tieout.warehouse.quoting import identifier
from tieout.warehouse.reading.cells import Stored
from tieout.warehouse.reading.writer import VIEW_TIMEOUT_S, Writer

_DECLARED = (("INT", "BIGINT"), ("TIME", "TIMESTAMP"), ("DATE", "DATE"), ("BOOL", "BOOLEAN"))
_DECLARED_DECIMALS = ("REAL", "FLOA", "DOUB", "DEC", "NUM", "MONEY")


def read_sqlite(path: Path, place: Place, options: FileOptions, writer: Writer) -> None:
    # Even a reader creates files beside a database in WAL mode, unless it is told that none are needed.
    with path.open("rb") as file:
        at_rest = file.read(20)[18:] == b"\2\2" and not Path(f"{path}-wal").exists()
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?{'immutable=1' if at_rest else 'mode=ro'}", uri=True)) as db:
            db.text_factory = lambda raw: raw.decode(errors="replace")
            db.execute("BEGIN")  # Every table as of one moment.
            for name, kind in _tables(db):
                if not options.for_table(name).ignore:
                    _read_table(db, Place(place.file, name), kind, options, writer)
    except sqlite3.Error as error:
        busy = error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)
        raise (NotNow if busy else Unreadable)(f"SQLite says: {error}") from None


def _tables(db: sqlite3.Connection) -> list[tuple[str, str]]:
    found = db.execute(
        "SELECT name, type, rootpage FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
    ).fetchall()
    virtual = [name for name, kind, page in found if kind == "table" and not page]
    innards = ("data", "idx", "content", "docsize", "config", "segments", "segdir", "stat", "node", "parent", "rowid")
    shadows = {f"{name}_{suffix}" for name in virtual for suffix in innards}
    return [(name, "view" if name in virtual else kind) for name, kind, _ in found if name not in shadows]


def _read_table(db: sqlite3.Connection, place: Place, kind: str, options: FileOptions, writer: Writer) -> None:
    deadline = time.monotonic() + VIEW_TIMEOUT_S
    db.set_progress_handler((lambda: time.monotonic() > deadline) if kind == "view" else None, 100_000)
    try:
        info = db.execute(
            "SELECT name, type, pk FROM pragma_table_xinfo(?) WHERE hidden <> 1", [place.table]
        ).fetchall()
        cursor = db.execute(f"SELECT * FROM {identifier(place.table)}")
        raw = writer.spool([name for name, _, _ in info], _rows(cursor), place)
    except sqlite3.OperationalError as error:
        if kind != "view":
            raise
        cause = f"it takes over {VIEW_TIMEOUT_S} s" if time.monotonic() > deadline else error
        writer.skipped.append(f"The view {place} was left out: {cause}.")
        return
    for column, (_, declared, _) in zip(raw.columns, info, strict=True):
        column.empty_type = _type_of(declared.upper())
    writer.add(replace(raw, unnamed=[]), options.for_table(place.table))
    key = tuple(name for name, _, position in sorted(info, key=lambda column: column[2]) if position)
    writer.amend(primary_key=key, foreign_keys=tuple(_foreign_keys(db, place.table)))


def _rows(cursor: sqlite3.Cursor) -> Iterator[list[str]]:
    for row in cursor:
        yield [cell if type(cell) is str else _text(cell) for cell in row]


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return Stored(f"{cell:.0f}" if cell.is_integer() and abs(cell) < 1e15 else f"{cell:.15g}")
    if isinstance(cell, bytes):  # Short ones can be keys; long ones are pictures.
        return f"0x{cell.hex()}" if len(cell) <= 64 else f"({len(cell)} bytes)"
    return "" if cell is None else str(cell)


def _type_of(declared: str) -> str:
    fallback = "DOUBLE" if declared.startswith(_DECLARED_DECIMALS) else "VARCHAR"
    return next((type_ for word, type_ in _DECLARED if word in declared), fallback)


def _foreign_keys(db: sqlite3.Connection, table: str) -> Iterator[ForeignKey]:
    """As declared. Names are matched to their tables, and left-out targets filled in, when all are known."""
    links = db.execute(
        'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq', [table]
    )
    for (_, target), group in groupby(links.fetchall(), lambda link: link[:2]):
        pairs = [link[2:] for link in group]
        yield ForeignKey(tuple(own for own, _ in pairs), target, tuple(other for _, other in pairs if other))
