"""What a principal can ask about, as data: for the HTTP API, the web app and MCP."""

from datetime import date

from pydantic import BaseModel

from tieout.answer import Cell
from tieout.answering.snapshot import Snapshot
from tieout.semantic.model import Entity, Field, Role
from tieout.steps.cells import to_cell
from tieout.warehouse.catalog import Kind

_MAX_SAMPLE_CHARS = 120


class ColumnSchema(BaseModel):
    name: str
    words: str
    """What a person would call it."""
    kind: Kind
    role: Role
    unit: str | None = None
    """A currency sign or code, "money", "%" for a fraction, or a noun such as "days"."""
    synonyms: tuple[str, ...] = ()
    description: str | None = None
    sql: str | None = None
    """How a derived column is worked out. Questions can name such a column; SQL has to spell this out."""
    sensitive: bool = False
    missing: int | None = None
    distinct: int | None = None
    low: Cell = None
    high: Cell = None
    common: tuple[Cell, ...] = ()
    """Its most frequent values, or its values in their order."""


class TableSchema(BaseModel):
    name: str
    words: str
    """What one row is."""
    rows: int
    filtered: bool = False
    """The reader's role sees only some of its rows, and everything here is about those."""
    synonyms: tuple[str, ...] = ()
    description: str | None = None
    key: tuple[str, ...] = ()
    label: tuple[str, ...] = ()
    time: str | None = None
    measure: str | None = None
    columns: list[ColumnSchema]


class RelationshipSchema(BaseModel):
    """Each row of `table` points to at most one row of `to_table`."""

    table: str
    columns: tuple[str, ...]
    to_table: str
    to_columns: tuple[str, ...]
    declared: bool


class _Definition(BaseModel):
    name: str
    words: str
    table: str
    synonyms: tuple[str, ...] = ()
    description: str | None = None


class MetricSchema(_Definition):
    sql: str
    where: str | None = None
    unit: str | None = None


class RuleSchema(_Definition):
    where: str
    source: str | None = None
    quote: str | None = None


class Schema(BaseModel):
    as_of: date
    """The day that "last month" counts from, and that `as_of` stands for in a definition."""
    fiscal_year_start: int
    tables: list[TableSchema]
    relationships: list[RelationshipSchema]
    metrics: list[MetricSchema]
    rules: list[RuleSchema]
    documents: tuple[str, ...]


def describe(snapshot: Snapshot) -> Schema:
    model = snapshot.model
    return Schema(
        as_of=model.as_of,
        fiscal_year_start=model.fiscal_year_start,
        tables=[_table(entity, entity.name in snapshot.filtered) for entity in model.entities.values()],
        relationships=[RelationshipSchema(**vars(each)) for each in model.relationships],
        metrics=[MetricSchema(**vars(each)) for each in model.metrics.values()],
        rules=[RuleSchema(**vars(each)) for each in model.rules.values()],
        documents=snapshot.library.sources,
    )


def _table(entity: Entity, filtered: bool) -> TableSchema:
    return TableSchema(**vars(entity), filtered=filtered, columns=list(map(_column, entity.fields.values())))


def _column(field: Field) -> ColumnSchema:
    if (profile := field.profile) is None:
        return ColumnSchema(**vars(field), common=field.values)
    return ColumnSchema(
        **vars(field),
        missing=profile.missing,
        distinct=profile.distinct,
        low=_sample(profile.low),
        high=_sample(profile.high),
        common=field.values or tuple(map(_sample, profile.common)),
    )


def _sample(value: object) -> Cell:
    cell = to_cell(value)
    return f"{cell[:_MAX_SAMPLE_CHARS]}…" if isinstance(cell, str) and len(cell) > _MAX_SAMPLE_CHARS else cell
