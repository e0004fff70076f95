"""SQL as text. Every name and constant that reaches a statement is written here."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cache, lru_cache

from tieout.errors import QueryError
from tieout.semantic.query import Constant

_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_PLAIN_COLUMN = re.compile(r'(?:(?:\w+|"[^"]*")\.)?(?:\w+|"[^"]*")')
_RESERVED_ONLY_BY_DUCKDB = (
    "AT AUTHORIZATION BY COLLATION COLUMNS CONCURRENTLY FREEZE GENERATED POSITIONAL UNPACK VERBOSE"
)


class Compound(str):
    """SQL that needs brackets to be an operand."""

    __slots__ = ()


class Label(str):
    """SQL that only puts `key` into words. Grouping by the key spares doing that for every row."""

    key: str


class CompoundLabel(Label, Compound):
    pass


def labelled(sql: str, key: str) -> Label:
    label = CompoundLabel(sql) if isinstance(sql, Compound) else Label(sql)
    label.key = key
    return label


def operand(sql: str) -> str:
    return f"({sql})" if isinstance(sql, Compound) else sql


def is_column(sql: str) -> bool:
    return _PLAIN_COLUMN.fullmatch(sql) is not None


@cache
def _keywords() -> frozenset[str]:
    """Words that DuckDB, or the parser that checks our SQL, may read as something other than a name."""
    from sqlglot import Dialect

    dialect = Dialect.get_or_raise("duckdb")
    words = (
        *dialect.tokenizer_class.KEYWORDS,
        *dialect.parser_class.NO_PAREN_FUNCTION_PARSERS,
        *dialect.generator_class.RESERVED_KEYWORDS,
        *_RESERVED_ONLY_BY_DUCKDB.split(),
    )
    return frozenset(word.upper() for word in words)


@lru_cache(maxsize=8192)
def identifier(name: str) -> str:
    """
    >>> print(identifier("amount"), identifier("order"), identifier('Size (")'))
    amount "order" "Size ("")"
    """
    if _PLAIN_NAME.fullmatch(name) and name.upper() not in _keywords():
        return name
    return _quoted(name, '"')


def literal(value: Constant) -> str:
    """
    >>> print(literal("O'Neil"), literal(date(2024, 7, 1)), literal(True), literal(-2.5))
    'O''Neil' DATE '2024-07-01' TRUE -2.5
    """
    if isinstance(value, str):
        return _quoted(value, "'")
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, datetime):
        return f"TIMESTAMP '{value.isoformat(' ')}'"
    if isinstance(value, date):
        return f"DATE '{value.isoformat()}'"
    if isinstance(value, float) and not math.isfinite(value):
        raise QueryError(f"{value} is not a number that a query can use.")
    return str(value)


def _quoted(text: str, mark: str) -> str:
    if "\0" in text:
        raise QueryError("A query cannot hold a NUL character.")
    return mark + text.replace(mark, mark * 2) + mark


def all_true(conditions: Iterable[str]) -> str:
    return " AND ".join(conditions) or "TRUE"


def any_true(conditions: list[str]) -> str:
    return f"({' OR '.join(conditions)})" if len(conditions) > 1 else conditions[0] if conditions else "FALSE"


class Names:
    """Hands out names that differ from each other in more than case."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = {name.lower() for name in taken}

    def new(self, wanted: str) -> str:
        name, number = wanted, 1
        while name.lower() in self._taken:
            number += 1
            name = f"{wanted}_{number}"
        self._taken.add(name.lower())
        return name


@dataclass(eq=False)
class Select:
    """A SELECT under construction. Whatever reads from it asks for columns as it needs them."""

    name: str = ""
    """What it is called as a common table expression or a derived table."""
    columns: list[tuple[str, str]] = field(default_factory=list)
    """Each column's SQL and its name."""
    sources: list[tuple[str, object, str]] = field(default_factory=list)
    """A keyword, what it brings in, and its ON condition. Sources become text last, when their columns are known."""
    last_source: object = None
    """A whole join that may read every other source."""
    inputs: list["Select"] = field(default_factory=list)
    """The common table expressions that it reads."""
    where: list[str] = field(default_factory=list)
    group_by: list[str] = field(default_factory=list)
    having: list[str] = field(default_factory=list)
    order_by: list[str] = field(default_factory=list)
    limit: int | None = None
    distinct: bool = False

    def add(self, source: object, join: str = "CROSS JOIN", on: str = "") -> None:
        self.sources.append((join if self.sources else "FROM", source, on))

    def read(self, other: "Select", join: str = "CROSS JOIN", on: str = "") -> None:
        self.inputs.append(other)
        self.add(identifier(other.name), join, on)

    def export(self, sql: str, wanted: str) -> str:
        """Select this value, and return how a reader refers to it."""
        name = self.name_of(sql)
        if name is None:
            name = Names(name for _, name in self.columns).new(wanted)
            self.columns.append((sql, name))
        return f"{identifier(self.name)}.{identifier(name)}"

    def name_of(self, sql: str) -> str | None:
        return next((name for each, name in self.columns if each == sql), None)

    def statement(self) -> str:
        """This SELECT, after the common table expressions that it depends on."""
        steps = ", ".join(f"{identifier(step.name)} AS ({step.body()})" for step in self._steps({}))
        return f"WITH {steps} {self.body()}" if steps else self.body()

    def _steps(self, found: dict["Select", None]) -> dict["Select", None]:
        for step in self.inputs:
            if step not in found:
                step._steps(found)
                found[step] = None
        return found

    def body(self) -> str:
        columns = ", ".join(_aliased(sql, identifier(name)) for sql, name in self.columns) or "1"
        parts = ["SELECT DISTINCT" if self.distinct else "SELECT", columns]
        parts += (f"{join} {source} ON {on}" if on else f"{join} {source}" for join, source, on in self.sources)
        if self.last_source:
            parts.append(str(self.last_source))
        clauses = (
            ("WHERE", " AND ".join(dict.fromkeys(self.where))),
            ("GROUP BY", ", ".join(map(self._group_key, dict.fromkeys(self.group_by)))),
            ("HAVING", " AND ".join(self.having)),
            ("ORDER BY", ", ".join(self.order_by)),
            ("LIMIT", "" if self.limit is None else str(self.limit)),
        )
        return " ".join(parts + [f"{keyword} {sql}" for keyword, sql in clauses if sql])

    def _group_key(self, sql: str) -> str:
        if isinstance(sql, Label):
            return sql.key
        selected = [each for each, _ in self.columns]
        return str(selected.index(sql) + 1) if sql in selected and not is_column(sql) else sql


def _aliased(sql: str, name: str) -> str:
    return sql if sql == name or (sql.endswith(f".{name}") and is_column(sql)) else f"{sql} AS {name}"
