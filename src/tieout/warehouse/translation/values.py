"""What a translation is made of: typed SQL, and the server's tables."""

from dataclasses import dataclass
from typing import Literal

from tieout.errors import QueryRefused
from tieout.warehouse.catalog import BeyondSource

Type = Literal["integer", "decimal", "double", "text", "boolean", "date", "timestamp", "time", "null", "other"]
NUMBERS: tuple[Type, ...] = ("integer", "decimal", "double")
DAYS: tuple[Type, ...] = ("date", "timestamp")
MAX_CHARS = 1_000_000


@dataclass(frozen=True)
class Dialect:
    name: Literal["postgresql", "mysql", "mariadb", "trino"]

    @property
    def label(self) -> str:
        return {"postgresql": "PostgreSQL", "mysql": "MySQL", "mariadb": "MariaDB", "trino": "Trino"}[self.name]

    @property
    def is_mysql(self) -> bool:
        return self.name in ("mysql", "mariadb")

    def identifier(self, *parts: str) -> str:
        mark = "`" if self.is_mysql else '"'
        return ".".join(mark + part.replace(mark, 2 * mark) + mark for part in parts)

    def text(self, value: str) -> str:
        r"""A literal that means the same whatever the server's settings say about backslashes.

        >>> print(Dialect("postgresql").text("a\\'"), Dialect("mysql").text("a\\'"), Dialect("trino").text("a\\'"))
        E'a\\''' CONCAT('', _utf8mb4 X'615c27') 'a\'''
        """
        if "\0" in value:
            raise self.refusal("Text with a NUL character")
        quoted = "'" + value.replace("'", "''") + "'"
        if "\\" not in value or self.name == "trino":
            return quoted
        if self.is_mysql:
            return f"CONCAT('', _utf8mb4 X'{value.encode().hex()}')"
        return "E" + quoted.replace("\\", "\\\\")

    def refusal(self, what: str, advice: str = "Write it another way.") -> BeyondSource:
        return BeyondSource(f"{what} cannot be translated faithfully for {self.label}. {advice}")


@dataclass(frozen=True)
class NativeColumn:
    name: str
    type: Type
    read: str = "{}"
    """The SQL around its name that makes it behave as DuckDB's type does."""
    family: str = ""
    """Columns of one family can be tested for equality without `read`, which lets an index be used."""
    literals: str = ""
    """A pattern for the texts with which it can be."""
    required: bool = False
    """Declared NOT NULL."""
    indexed: bool = False
    """An index finds the rows that have a given value of it."""
    unit: str | None = None


@dataclass(frozen=True)
class NativeTable:
    path: tuple[str, ...]
    columns: tuple[NativeColumn, ...]


@dataclass(frozen=True)
class Value:
    sql: str
    """Safe as an operand."""
    type: Type
    constant: str | None = None
    """The text or digits of a literal."""
    stored: tuple[str, NativeColumn] | None = None
    """For a table's own column, its bare SQL."""
    origin: tuple[str, str] | None = None
    """The table and column whose values these are."""

    def __post_init__(self) -> None:
        if len(self.sql) > MAX_CHARS:  # Some rules repeat their argument, so nesting them doubles the text each time.
            raise QueryRefused("The SQL nests too intricately to be translated. Name some steps with WITH.")
