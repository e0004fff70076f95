"""`tieout check`: how every file was read, and what needs a person's attention."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from pydantic import BaseModel, computed_field

from tieout.access import OWNER
from tieout.answering.knowledge import Knowledge
from tieout.answering.wording import counted, listed, plain
from tieout.errors import ConfigError, DataInDoubt, QueryError, TieoutError
from tieout.semantic.compiler import compile_query
from tieout.semantic.config import Config
from tieout.semantic.inference import infer
from tieout.semantic.model import Field, Relationship, SemanticModel
from tieout.semantic.query import Aggregate, Column, Meets, Metric, Query
from tieout.semantic.rules import cite_rule
from tieout.store.plans import verified
from tieout.warehouse import Warehouse
from tieout.warehouse.catalog import Catalog, StoredTable
from tieout.warehouse.quoting import identifier

_EXAMPLES = 3


class TableReport(BaseModel):
    name: str
    files: tuple[str, ...]
    source: str | None = None
    """The server that it is on, by its name under `sources`."""
    estimated: bool = False
    """Its rows were not counted."""
    rows_read: int
    rows: int
    set_aside: dict[str, int]
    """Rows of the file that are not rows of the table, counted by reason."""
    duplicate_rows: int | None
    """Rows that repeat an earlier one in every column. They are kept. None when that cannot be told."""
    stacked_into: str | None = None
    notes: list[str] = []
    """What was assumed in reading the table and its columns."""


class Problem(BaseModel):
    severity: Literal["error", "warning"]
    """An error stops some questions from being answered. A warning may make an answer surprising."""
    message: str


class Report(BaseModel):
    tables: list[TableReport]
    documents: int
    definitions: int
    """How many derived columns, metrics and rules were run."""
    verified: int = 0
    """How many verified questions were run."""
    problems: list[Problem]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        return all(problem.severity != "error" for problem in self.problems)


def check(knowledge: Knowledge) -> Report:
    warehouse, library = knowledge.warehouse, knowledge.library
    library.refresh()
    errors: list[str] = []
    config, questions = Config(), 0
    try:
        config = knowledge.config()
        warehouse.refresh(config.files, config.sources, reread=True)  # Which also tests each server's login.
        model = knowledge.current().model
        errors += knowledge.role_mistakes()
        if config.predictors:
            from tieout.answering.from_predictions import Predictors

            errors += Predictors(knowledge, OWNER).mistakes()
        if verified(knowledge.store):
            from tieout.answering.feedback import unusable_verified  # It brings the parser.

            questions, unusable = unusable_verified(knowledge)
            errors += unusable
    except ConfigError as mistakes:
        errors += str(mistakes).splitlines()
        model = _inferred_only(warehouse, config)
    catalog = warehouse.catalog
    definitions = list(_definitions(model, config))
    errors += _file_errors(catalog)
    errors += (f"{each.source} {each.cause.rstrip('.')}." for each in library.problems())
    errors += (
        f"{place}: {cause}" for place, query, within in definitions if (cause := _failure(query, within, warehouse))
    )
    for rule in model.rules.values():
        try:
            if rule.source:
                cite_rule(rule, library)
        except TieoutError as stale:
            errors.append(str(stale))
    tables = [_report(table, warehouse) for table in catalog.tables.values()]
    warnings = [*catalog.stale(), *catalog.skipped]
    warnings += [
        f"{table.name} has {counted(table.duplicate_rows, 'duplicate row')}, the same as another in every column. "
        "Counts and totals include them."
        for table in tables
        if table.duplicate_rows and not table.stacked_into
    ]
    warnings += filter(None, (_unjoined(each, model, warehouse) for each in model.relationships))
    if not catalog.tables and not catalog.unreadable and not library.sources:
        warnings.append("This folder has no data files or documents.")
    problems = [Problem(severity="error", message=message) for message in dict.fromkeys(errors)]
    problems += (Problem(severity="warning", message=message) for message in warnings)
    return Report(
        tables=tables,
        documents=len(library.sources),
        definitions=len(definitions),
        verified=questions,
        problems=problems,
    )


def _inferred_only(warehouse: Warehouse, config: Config) -> SemanticModel:
    try:
        warehouse.refresh(config.files, config.sources)
    except ConfigError:
        warehouse.refresh({}, {})
    return infer(warehouse)


def _file_errors(catalog: Catalog) -> Iterator[str]:
    for file in catalog.unreadable:
        yield f"{file.file} could not be read: {file.cause}"
    for table in catalog.tables.values():
        yield from filter(None, (table.doubt, *(column.doubt for column in table.columns)))


def _definitions(model: SemanticModel, config: Config) -> Iterator[tuple[str, Query, SemanticModel]]:
    """A query that runs each definition over every row, after the place where it is written."""
    for entity in model.entities.values():
        for field in entity.fields.values():
            place, column = config.locate("tables", entity.name, "columns", field.name), Column(entity.name, field.name)
            if field.sql:
                yield place, Query(entity.name, (Aggregate("count", entity.name, column),)), model
            if field.applies_to:
                yield f"{place}.applies_to", *_counting(entity.name, field.applies_to, model)
    for name, metric in model.metrics.items():
        yield config.locate("metrics", name), Query(metric.table, (Metric(name),)), model
    for name, rule in model.rules.items():
        place = config.locate("rules", name) if name in config.rules else f'The taught word "{rule.words}"'
        yield place, Query(rule.table, (Aggregate("count", rule.table),), where=Meets(name)), model


def _counting(table: str, condition: str, model: SemanticModel) -> tuple[Query, SemanticModel]:
    entity, test = model.entities[table], Field("?", "boolean", "flag", "condition", sql=condition)
    entities = {**model.entities, table: replace(entity, fields={**entity.fields, test.name: test})}
    return Query(table, (Aggregate("count", table, Column(table, test.name)),)), replace(model, entities=entities)


def _failure(query: Query, model: SemanticModel, warehouse: Warehouse) -> str | None:
    try:
        with suppress(DataInDoubt):  # Already reported, as the file's problem.
            warehouse.run(compile_query(query, model))
    except (ConfigError, QueryError) as error:
        return str(error)
    return None


def _report(table: StoredTable, warehouse: Warehouse) -> TableReport:
    return TableReport(
        name=table.name,
        files=table.files,
        source=table.source,
        estimated=table.sampled,
        rows_read=table.rows_read,
        rows=table.rows,
        set_aside=table.set_aside,
        duplicate_rows=_duplicate_rows(table, warehouse),
        stacked_into=table.stacked_into,
        notes=[*table.assumptions(table.columns), *table.merges()],
    )


def _duplicate_rows(table: StoredTable, warehouse: Warehouse) -> int | None:
    try:
        return warehouse.duplicate_rows(table.name)
    except QueryError:
        return None


def _unjoined(relationship: Relationship, model: SemanticModel, warehouse: Warehouse) -> str | None:
    if any(warehouse.catalog.tables[name].sampled for name in (relationship.table, relationship.to_table)):
        return None  # A huge table is never scanned.
    start, end = model.entities[relationship.table], model.entities[relationship.to_table]
    near = [identifier("near", name) for name in relationship.columns]
    far = [identifier("far", name) for name in relationship.to_columns]
    # Like the compiler, compare as text when either side is text.
    kinds = {start.fields[name].kind for name in relationship.columns}
    kinds |= {end.fields[name].kind for name in relationship.to_columns}
    cast = "::VARCHAR" if "text" in kinds else ""
    equal = " AND ".join(f"{a}{cast} = {b}{cast}" for a, b in zip(near, far, strict=True))
    link = f"{start.name}.{'+'.join(relationship.columns)}"
    try:
        found = warehouse.run(
            f"SELECT sum(count(*)) OVER (), {', '.join(near)} FROM {identifier(*start.path)} AS near "
            f"WHERE {' AND '.join(f'{each} IS NOT NULL' for each in near)} "
            f"AND NOT EXISTS (SELECT 1 FROM {identifier(*end.path)} AS far WHERE {equal}) "
            f"GROUP BY {', '.join(near)} ORDER BY count(*) DESC, 2 LIMIT {_EXAMPLES}"
        ).rows
    except DataInDoubt:
        return None
    except QueryError as error:
        return f"{link} cannot be joined to {end.name}: {error}"
    if not found:
        return None
    examples = listed(["+".join(map(plain, row[1:])) for row in found])
    return f"{link} has no match in {end.name} on {found[0][0]:,} of {counted(start.rows, 'row')}, such as {examples}."
