"""What reading one file gave, as the cache records it."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, NamedTuple

from tieout.warehouse.catalog import ForeignKey, Profile, StoredColumn, StoredTable
from tieout.warehouse.options import TableOptions


class Unreadable(Exception):
    """The file cannot be read as it is. The message completes "... could not be read: "."""


class NotNow(Exception):
    """The file could not be loaded for a reason that may pass, such as a lock or a full disk."""


@dataclass(frozen=True)
class Part:
    """One table of a file. It gets its name once all the others are known."""

    label: str
    """The sheet's or the database table's name; empty for a file that is one table."""
    stored_as: str
    table: StoredTable
    types: tuple[str, ...]
    """Each column's type in DuckDB."""
    shown: dict[str, str] = field(default_factory=dict)
    """The conventions that its cells prove, such as {"date_order": "day_first"}."""
    wanted: tuple[str, ...] = ()
    """The conventions that would settle its doubts."""
    position: int = 1
    """Among tables that lie one under another in the same sheet or file."""
    schema: str = ""
    suffix: str = ""
    """What is added to the name of a table that was split off another."""


@dataclass(frozen=True)
class Load:
    name: str = ""
    """The stem of its files in the cache."""
    parts: tuple[Part, ...] = ()
    skipped: tuple[str, ...] = ()
    is_database: bool = False
    failure: str | None = None


class Constant(NamedTuple):
    text: str | None
    type: str
    """In DuckDB."""


class Member(NamedTuple):
    """One of a stack's tables."""

    load: str
    part: Part
    origin: str
    """What its rows remember."""
    keys: dict[str, Constant]
    """The columns that its folders give it."""
    periods: dict[str, Constant]
    """Those that its name gives it."""
    named: dict[str, Constant]
    """The period in its name, whether or not that becomes a column."""
    days: tuple[date, date] | None
    """The first and last of those that its name stands for."""
    options: TableOptions

    def column(self, name: str) -> StoredColumn | None:
        return next((each for each in self.part.table.columns if each.name.casefold() == name.casefold()), None)


def encode(value: Any) -> Any:
    """For `json.dumps`, as its default."""
    return value.isoformat() if isinstance(value, date) else vars(value)


def decode_load(load: dict[str, Any]) -> Load:
    parts = [Part(**_fields(part, table=decode_table(part["table"]))) for part in load["parts"]]
    return Load(**_fields(load, parts=parts))


def decode_table(table: dict[str, Any]) -> StoredTable:
    keys = [ForeignKey(**_fields(key)) for key in table["foreign_keys"]]
    return StoredTable(**_fields(table, columns=list(map(_column, table["columns"])), foreign_keys=keys))


def _column(column: dict[str, Any]) -> StoredColumn:
    profile = column["profile"]
    low, high, common = profile["low"], profile["high"], profile["common"]
    if column["kind"] in ("date", "timestamp"):
        parse = date.fromisoformat if column["kind"] == "date" else datetime.fromisoformat
        low, high, common = low and parse(low), high and parse(high), map(parse, common)
    profile = Profile(**profile | {"low": low, "high": high, "common": tuple(common)})
    return StoredColumn(**_fields(column, profile=profile))


def _fields(saved: dict[str, Any], **decoded: Any) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in (saved | decoded).items()}
