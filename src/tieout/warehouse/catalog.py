"""What the warehouse holds: tables, columns and their profiles, and how each file was read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from typing import Literal

from tieout.errors import QueryError, QueryRefused

Kind = Literal["integer", "decimal", "text", "boolean", "date", "timestamp", "time", "other"]
Scalar = bool | int | float | str | date | datetime

COMMON_VALUES = 30
SNAPSHOT_DATE = "snapshot_date"
"""The column added to a stack whose files each list the same things again, with the day that each is of."""


class SourceError(QueryError):
    """The query is sound, but its server did not answer it. Another reading of the question is no substitute."""


class BeyondSource(SourceError, QueryRefused):
    """It needs two sources, or cannot be translated for the one."""


class Unreachable(SourceError):
    """The server refused the login, cannot be reached, or dropped the connection."""


class SourceChanged(SourceError):
    """What the catalog said of a server has proved untrue. The next refresh puts it right."""


@dataclass(frozen=True)
class Profile:
    missing: int
    distinct: int
    """Exact up to 100,000 rows; may be estimated beyond."""
    unique: bool
    """No value is missing or repeated. Joins rely on it: where a sample suggests it, it is checked before a join."""
    low: Scalar | None = None
    high: Scalar | None = None
    common: tuple[Scalar, ...] = ()
    """The most frequent values, most frequent first: all of them when there are at most COMMON_VALUES."""
    sampled: bool = False
    """It comes from a sample of a server's table: counts are estimates, and there may be other values."""


@dataclass(frozen=True)
class StoredColumn:
    name: str
    kind: Kind
    profile: Profile
    unit: str | None = None
    """A currency sign or code, or "%", as the cells were written. 15% is stored as 0.15."""
    doubt: str | None = None
    """Why the column could be read in two ways, with the tieout.yaml line that settles it."""
    added: bool = False
    """Made by the loader, like the column that remembers each stacked row's file."""
    notes: tuple[str, ...] = ()
    """What was assumed in reading it, as sentences."""
    comment: str | None = None
    """What its database says about it."""
    order: tuple[str, ...] = ()
    """The labels of an enum of at most COMMON_VALUES, in their declared order."""
    merged: tuple[str, ...] = ()
    """Examples of spellings that were read as another. They quote cells, so unlike notes they are for the owner."""

    def ordered_as(self, labels: Sequence[str]) -> "StoredColumn":
        return replace(self, order=tuple(labels)) if self.kind == "text" and 0 < len(labels) <= COMMON_VALUES else self


@dataclass(frozen=True)
class ForeignKey:
    columns: tuple[str, ...]
    to_table: str
    to_columns: tuple[str, ...]


@dataclass(frozen=True)
class StoredTable:
    path: tuple[str, ...]
    """How SQL names it: ("orders",), or ("retail", "orders") when another table is also called orders."""
    columns: tuple[StoredColumn, ...]
    rows: int
    files: tuple[str, ...]
    """Paths inside the workspace, with forward slashes."""
    primary_key: tuple[str, ...] = ()
    """As declared, which the rows may not honour."""
    foreign_keys: tuple[ForeignKey, ...] = ()
    stacked_into: str | None = None
    """Questions use that table in place of this one."""
    set_aside: dict[str, int] = field(default_factory=dict)
    """Rows of the file that are not rows of the table, counted by reason."""
    doubt: str | None = None
    """Why no result can be trusted, such as an unreadable file that belongs in this stack."""
    notes: tuple[str, ...] = ()
    """What was assumed in reading it, as sentences."""
    stale: str | None = None
    """Why these are the rows of an earlier version of the file. An answer that uses them must say so."""
    source: str | None = None
    """The name under `sources:` of the server that holds it. Its rows may change while the catalog does not."""
    sampled: bool = False
    """It is too large to read unasked. `rows` is an estimate."""
    comment: str | None = None

    @property
    def name(self) -> str:
        return ".".join(self.path)

    @property
    def rows_read(self) -> int:
        return self.rows + sum(self.set_aside.values())

    def assumptions(self, columns: Iterable[StoredColumn]) -> list[str]:
        """The notes on the table and on these columns of it, each said once and with what it is about."""
        about: dict[str, list[str]] = {}
        for column in columns:
            for note in column.notes:
                about.setdefault(note, []).append(f'"{column.name}"')
        own = [f"On {self.name}: {note}" for note in self.notes]
        return own + [f"On {', '.join(names)} of {self.name}: {note}" for note, names in about.items()]

    def merges(self) -> list[str]:
        return [f'On "{c.name}" of {self.name}: Read {"; ".join(c.merged)}.' for c in self.columns if c.merged]


@dataclass(frozen=True)
class UnreadableFile:
    file: str
    table: str
    """The name its table would have had."""
    cause: str


@dataclass(frozen=True)
class Catalog:
    tables: dict[str, StoredTable]
    """By name."""
    unreadable: tuple[UnreadableFile, ...] = ()
    version: str = ""
    """Changes whenever any table's rows or types do."""
    skipped: tuple[str, ...] = ()
    """A sentence for each sheet or view that holds no table, and each `files:` entry that matches no file."""

    def stale(self) -> list[str]:
        """A sentence for each file whose earlier rows are being served."""
        return list(dict.fromkeys(t.stale for t in self.tables.values() if t.stale and not t.stacked_into))
