"""What each engine's driver provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from tieout.warehouse.servers.address import Address
from tieout.warehouse.servers.options import SourceOptions
from tieout.warehouse.translation.values import Dialect, NativeColumn

CONNECT_TIMEOUT_S = 10
Row = Sequence[Any]
Fetch = Callable[[str], list[Row]]
Path = tuple[str, ...]
Fault = Literal["connection", "deadline", "structure", "unsupported", "query"]


class Statistics(NamedTuple):
    """What a server knows of a column without reading it."""

    distinct: int | None = None
    low: Any = None
    high: Any = None


@dataclass
class Listed:
    """A table as the server's catalog describes it."""

    path: Path
    comment: str | None = None
    is_view: bool = False
    notes: tuple[str, ...] = ()
    """What was assumed in choosing it."""
    rows: int | None = None
    """An estimate."""
    columns: list[NativeColumn] = field(default_factory=list)
    comments: dict[str, str] = field(default_factory=dict)
    labels: dict[str, Sequence[str]] = field(default_factory=dict)
    """Of each enum, in order."""
    primary_key: tuple[str, ...] = ()
    unique: set[str] = field(default_factory=set)
    indexed: set[str] = field(default_factory=set)
    """Columns whose lowest and highest values an index gives at once."""
    foreign_keys: list[tuple[tuple[str, ...], Path, tuple[str, ...]]] = field(default_factory=list)
    statistics: dict[str, Statistics] = field(default_factory=dict)
    pages: int = 0
    namesakes: set[str] = field(default_factory=set)
    """Columns that a query could not tell from another, which has been dropped."""

    def drop_namesakes(self) -> None:
        kept: dict[str, NativeColumn] = {}
        for column in self.columns:
            if (first := kept.setdefault(column.name.lower(), column)) is not column:
                self.namesakes.add(first.name)
        self.columns = list(kept.values())

    def add_index(self, columns: Iterable[str], *, primary: bool, unique: bool, ordered: bool) -> None:
        names = tuple(columns)
        if primary:
            self.primary_key = names
        if unique and len(names) == 1:
            self.unique.add(names[0])
        if ordered:
            self.indexed.add(names[0])


class Driver(ABC):
    """One connection. Only `cancel` may be called while another thread is using it."""

    dialect: Dialect
    sample_timeout_s = 3.0

    @abstractmethod
    def __init__(self, address: Address) -> None: ...

    @abstractmethod
    def rows(self, sql: str, timeout_s: float) -> Generator[Row, None, None]:
        """Stream a query's rows in a read-only transaction, with the server's own timeout set."""

    @abstractmethod
    def cancel(self) -> None:
        """End the running query on the server."""

    @abstractmethod
    def close(self) -> None: ...

    @staticmethod
    @abstractmethod
    def explain(error: Exception) -> tuple[Fault, str] | None:
        """What kind of fault this is, and the server's words. None if the error is not the driver's."""

    @staticmethod
    @abstractmethod
    def tables(fetch: Fetch, dialect: Dialect, address: Address, options: SourceOptions) -> list[Listed]:
        """Those that the options want and the login may read."""

    @staticmethod
    @abstractmethod
    def settled(column: NativeColumn, cells: Sequence[Any]) -> NativeColumn:
        """With what only some of its values can tell."""

    @staticmethod
    @abstractmethod
    def spread_sample(fetch: Fetch, dialect: Dialect, table: Listed, cells: str, rows: int) -> list[Row] | None:
        """About this many rows from all over a large table, or None if only its first rows can be had cheaply.

        It may fill in the table's estimate and statistics.
        """
