"""The format of tieout.yaml, version 1. Later releases may add keys, and must keep reading these."""

from collections.abc import Iterable
from datetime import date
from difflib import get_close_matches
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, PrivateAttr, model_validator

from tieout.semantic.config.predictors import Predictors
from tieout.semantic.config.roles import Roles
from tieout.semantic.config.sections import Entries, Listed, Section, Text, Texts
from tieout.semantic.kinds import MONTHS
from tieout.semantic.model import Role
from tieout.warehouse.catalog import Kind
from tieout.warehouse.options import FileOptions
from tieout.warehouse.servers.options import SourceOptions

FILE_NAME = "tieout.yaml"
VERSION = 1

Place = tuple[str | int, ...]
"""The keys and list positions that lead to a value."""


def _as_month(value: Any) -> Any:
    numbers = (number for number, name in enumerate(MONTHS, 1) if str(value).title() in (name, name[:3]))
    return next(numbers, value)


def _as_day(value: Any) -> Any:
    # Pydantic would take a bare number for seconds since 1970.
    try:
        return date.fromisoformat(value) if isinstance(value, str) else value
    except ValueError:
        raise ValueError("write a real date as year-month-day, such as 2025-12-31") from None


class Described(Section):
    words: Text = ""
    synonyms: Texts = ()
    description: Text | None = None


class ColumnConfig(Described):
    role: Role = "dimension"
    unit: Text | None = None
    additive: bool = True
    values: Texts = ()
    yes: Text | None = None
    sql: Text | None = None
    kind: Kind | None = None
    applies_to: Text | None = None
    sensitive: bool = False


class TableConfig(Described):
    key: Texts = ()
    label: Texts = ()
    time: Text | None = None
    measure: Text | None = None
    span: tuple[Text, Text] | None = None
    columns: Annotated[dict[str, ColumnConfig], Entries] = {}


class RelationshipConfig(Section):
    start: Texts = Field(alias="from", min_length=1)
    to: Texts
    """Empty says that the columns point nowhere, whatever was inferred."""


class MetricConfig(Described):
    table: Text
    sql: Text
    where: Text | None = None
    unit: Text | None = None
    additive: bool = False


class RuleConfig(Described):
    table: Text
    where: Text
    source: Text | None = None
    quote: Text | None = None
    show: Texts = ()

    @model_validator(mode="after")
    def _source_goes_with_quote(self) -> Self:
        if (self.source is None) != (self.quote is None):
            raise ValueError("source and quote go together: the document, and its words that state the rule")
        return self


class Config(Section):
    version: int = VERSION
    as_of: Annotated[date | None, BeforeValidator(_as_day)] = None
    fiscal_year_start: Annotated[Annotated[int, Field(ge=1, le=12)] | None, BeforeValidator(_as_month)] = None
    sources: Annotated[dict[str, SourceOptions], Entries] = {}
    files: Annotated[dict[str, FileOptions], Entries] = {}
    tables: Annotated[dict[str, TableConfig], Entries] = {}
    relationships: Annotated[tuple[RelationshipConfig, ...], Listed] = ()
    metrics: Annotated[dict[str, MetricConfig], Entries] = {}
    rules: Annotated[dict[str, RuleConfig], Entries] = {}
    predictors: Predictors = {}
    roles: Roles = {}

    _lines: dict[Place, int] = PrivateAttr(default_factory=dict)

    def remember_lines(self, lines: dict[Place, int]) -> None:
        self._lines = lines

    def locate(self, *place: str | int) -> str:
        return name_place(place, self._lines)


def name_place(place: Place, lines: dict[Place, int]) -> str:
    """
    >>> name_place(("relationships", 0, "to"), {("relationships", 0): 7})
    'tieout.yaml, line 7, relationships[1].to'
    """
    line = next((lines[place[:depth]] for depth in range(len(place), 0, -1) if place[:depth] in lines), None)
    path = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place).lstrip(".")
    return ", ".join(part for part in (FILE_NAME, f"line {line}" if line else "", path) if part)


def offer_nearest(name: str, known: Iterable[str]) -> str:
    """
    >>> offer_nearest("metric", ["tables", "metrics"]), offer_nearest("x", ["tables", "metrics"])
    ('Did you mean "metrics"?', 'Choose from: tables, metrics.')
    """
    by_fold = {each.casefold(): each for each in known}
    if nearest := get_close_matches(name.casefold(), by_fold, n=1):
        return f'Did you mean "{by_fold[nearest[0]]}"?'
    names = list(by_fold.values())
    return f"Choose from: {', '.join(names[:15])}{', ...' if len(names) > 15 else '.'}" if names else ""
