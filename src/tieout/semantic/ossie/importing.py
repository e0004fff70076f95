"""Add an Ossie document's definitions to tieout.yaml. Each is tried on the data, and one that fails is left out."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import sqlglot
from pydantic import ValidationError
from sqlglot import ErrorLevel, exp

from tieout.errors import ConfigError, QueryError
from tieout.semantic.compiler import compile_query
from tieout.semantic.config import Config, apply_config
from tieout.semantic.config.editing import add_to_config
from tieout.semantic.joins import JoinGraph
from tieout.semantic.model import Entity, SemanticModel
from tieout.semantic.naming import split_name
from tieout.semantic.ossie.document import Dataset, Defined, Link, Model, read_models
from tieout.semantic.query import Aggregate, Column, Meets, Metric, Query
from tieout.warehouse import Warehouse
from tieout.warehouse.names import snake_case

# Ossie's standard SQL has DATEADD, DATEDIFF and IFF, as Snowflake's does.
_DIALECTS = {
    "ANSI_SQL": "snowflake",
    "DUCKDB": "duckdb",
    "SNOWFLAKE": "snowflake",
    "DATABRICKS": "databricks",
    "BIGQUERY": "bigquery",
}


@dataclass
class Imported:
    added: Counter[str] = field(default_factory=Counter)
    """How many tables, columns, relationships, metrics and rules were described."""
    left_out: list[str] = field(default_factory=list)
    """A sentence for each definition that was not imported."""


class _LeftOut(Exception):
    pass


def import_ossie(path: Path, model: SemanticModel, config: Config, warehouse: Warehouse) -> Imported:
    """Where tieout.yaml already defines something, it is kept."""
    importer = _Importer(model, config, warehouse)
    for each in read_models(path):
        importer.take(each)
    if importer.sections:
        add_to_config(warehouse.root, importer.sections)
    return importer.imported


class _Importer:
    def __init__(self, model: SemanticModel, config: Config, warehouse: Warehouse) -> None:
        self.model, self.config, self.warehouse = model, config, warehouse
        self.sections: dict[str, Any] = {}
        self.imported = Imported()
        self.tables: dict[str, str] = {}
        """For each dataset, its table."""
        self.fields: dict[tuple[str, str], exp.Expr | None] = {}
        """For each table and Ossie field, its SQL over that table; None if it could not be read."""
        self.metrics: dict[str, Defined] = {}

    def take(self, document: Model) -> None:
        self.tables, self.fields = {}, {}
        self.metrics = {metric.name.lower(): metric for metric in document.metrics}
        for key in sorted(document.ours.keys() & {"as_of", "fiscal_year_start"}):
            with self.trying(key):
                self.add({key: document.ours[key]})
        for dataset in document.datasets:
            with self.trying(f"The dataset {dataset.name}"):
                self.tables[dataset.name.lower()] = self.table_of(dataset)
        found = [
            (each, self.tables[each.name.lower()]) for each in document.datasets if each.name.lower() in self.tables
        ]
        pending = [(table, each) for dataset, table in found for each in dataset.fields]
        for table, each in pending:
            self.fields[table, each.name.lower()] = self.stored(table, each)
        for link in document.relationships:
            with self.trying(f"The relationship {link.name or f'from {link.start} to {link.to}'}"):
                self.relate(link)
        while pending:  # A derived column may need one that comes after it.
            reported = len(self.imported.left_out)
            failed = [each for each in pending if not self.describe_column(*each)]
            pending = failed if len(failed) < len(pending) else []
            del self.imported.left_out[reported : None if pending else reported]
        for dataset, table in found:
            self.describe_table(dataset, table)
        for metric in document.metrics:
            with self.trying(f"The metric {metric.name}"):
                self.define_metric(metric)
        for name, rule in dict(document.ours.get("rules") or {}).items():
            with self.trying(f"The rule {name}"):
                if name not in self.config.rules:
                    table = str(rule.get("table"))
                    self.add({"rules": {name: rule}}, "rule", Query(table, (Aggregate("count", table),), Meets(name)))

    @contextmanager
    def trying(self, what: str) -> Iterator[None]:
        try:
            yield
        except ValidationError as error:
            self.imported.left_out.append(f"{what}: {error.errors()[0]['msg']}.")
        except (_LeftOut, ConfigError, QueryError) as error:
            self.imported.left_out.append(f"{what}: {re.sub(r'^tieout[.]yaml, .*?: ', '', str(error))}")

    def add(self, sections: dict[str, Any], noun: str = "", trial: Query | None = None) -> None:
        model = apply_config(Config.model_validate(sections), self.model, self.warehouse)
        if trial:
            self.warehouse.run(f"SELECT * FROM ({compile_query(trial, model)}) AS trial LIMIT 0")
        self.model = model
        _merge(self.sections, sections)
        self.imported.added.update([noun] if noun else [])

    def table_of(self, dataset: Dataset) -> str:
        if re.match(r"\W*(select|with)\s", dataset.source, re.IGNORECASE):
            raise _LeftOut("its source is a query. Make that a view in the database.")
        parts = [part.strip('"`[] ').lower() for part in dataset.source.split(".")]
        names = {name.lower(): name for name in self.model.entities}
        table = next(
            (names[each] for each in (".".join(parts[-2:]), parts[-1], snake_case(parts[-1])) if each in names), None
        )
        if table is None:
            raise _LeftOut(f'the workspace has no table "{parts[-1]}".')
        if table in self.tables.values():
            raise _LeftOut(f"another dataset already stands for {table}.")
        return table

    def stored(self, table: str, defined: Defined) -> exp.Expr | None:
        """The field's own SQL, with its dataset's name taken off."""
        try:
            tree = exp.Paren(this=_parsed(defined))
        except _LeftOut:
            return None
        for column in tree.find_all(exp.Column):
            if self.tables.get(column.table.lower()) == table and not column.find_ancestor(exp.Select):
                column.set("table", None)
        return tree.this if isinstance(tree.this, exp.Column) else tree

    def column(self, dataset: str, name: str) -> tuple[str, str]:
        if (table := self.tables.get(dataset.lower())) is None:
            raise _LeftOut(f"it needs the dataset {dataset}.")
        sql = self.fields.get((table, name.lower()))
        return table, sql.name if isinstance(sql, exp.Column) and not sql.table else name

    def relate(self, link: Link) -> None:
        start, end = (
            [".".join(self.column(dataset, name)) for name in names]
            for dataset, names in ((link.start, link.from_columns), (link.to, link.to_columns))
        )
        if all(
            [name.lower() for name in each.start] != [name.lower() for name in start]
            for each in self.config.relationships
        ):
            ends = {"from": tuple(start) if start[1:] else start[0], "to": tuple(end) if end[1:] else end[0]}
            self.add({"relationships": [ends]}, "relationship")

    def describe_column(self, table: str, defined: Defined) -> bool:
        with self.trying(f"The field {table}.{defined.name}"):
            entity, entry = self.model.entities[table], _entry(defined)
            if (sql := self.fields[table, defined.name.lower()]) is None:
                _parsed(defined)
            assert sql is not None
            if isinstance(sql, exp.Column) and not sql.table and "sql" not in entry:
                name = _spelled(sql.name, entity)
                if name in entity.fields and snake_case(name) != snake_case(defined.name):
                    entry["synonyms"] = [*entry.get("synonyms", ()), " ".join(split_name(defined.name))]
            else:
                name, own = _spelled(defined.name, entity), self.config.tables.get(table)
                entry.setdefault("sql", sql.unnest().sql("duckdb"))
                if own and name in own.columns and own.columns[name].sql not in (None, entry["sql"]):
                    raise _LeftOut("tieout.yaml defines it differently.")
            if entry or name not in entity.fields:
                trial = Query(table, (Column(table, name),)) if "sql" in entry else None
                self.add({"tables": {table: {"columns": {name: entry}}}}, "column", trial)
            self.fields[table, defined.name.lower()] = exp.column(name)
            return True
        return False

    def describe_table(self, dataset: Dataset, table: str) -> None:
        with self.trying(f"The key of {dataset.name}"):
            key = tuple(
                _spelled(self.column(dataset.name, name)[1], self.model.entities[table]) for name in dataset.primary_key
            )
            if key and key != self.model.entities[table].key:
                self.add({"tables": {table: {"key": key}}})
        with self.trying(f"The description of {dataset.name}"):
            entry = dataset.ours | dataset.described
            if snake_case(dataset.name) != snake_case(table):
                entry["synonyms"] = [*entry.get("synonyms", ()), " ".join(split_name(dataset.name))]
            if entry:
                entry = {key: tuple(value) if key in ("label", "span") else value for key, value in entry.items()}
                self.add({"tables": {table: entry}}, "table")

    def define_metric(self, metric: Defined) -> None:
        entry = _entry(metric)
        if "sql" not in entry:
            tree = self.with_metrics_written_out(metric, ())
            table = self.home(tree)
            for column in list(tree.find_all(exp.Column)):
                column.replace(self.over(table, column))
            call = tree.unnest().this if isinstance(tree.unnest(), exp.Filter) else tree.unnest()
            additive = isinstance(call, exp.Sum | exp.Count) and not call.find(exp.Distinct)
            entry = {
                "table": table,
                "sql": tree.unnest().sql("duckdb"),
                **({"additive": True} if additive else {}),
                **entry,
            }
        if known := self.config.metrics.get(metric.name):
            if known.sql != entry["sql"]:
                raise _LeftOut("tieout.yaml defines it differently.")
        else:
            self.add({"metrics": {metric.name: entry}}, "metric", Query(entry.get("table", ""), (Metric(metric.name),)))

    def with_metrics_written_out(self, metric: Defined, within: tuple[str, ...]) -> exp.Expr:
        tree = exp.Paren(this=_parsed(metric))
        if metric.name in within or len(within) > 8 or tree.find(exp.Select, exp.Window):
            raise _LeftOut("it holds a subquery or a window, or is defined in terms of itself.")
        for column in list(tree.find_all(exp.Column)):
            if (
                not column.table
                and not column.find_ancestor(exp.AggFunc, exp.Filter)
                and column.name.lower() in self.metrics
            ):
                column.replace(self.with_metrics_written_out(self.metrics[column.name.lower()], (*within, metric.name)))
        return tree

    def owner(self, column: exp.Column) -> str:
        if column.table:
            return self.column(column.table, column.name)[0]
        tables = [
            table
            for table in self.tables.values()
            if (table, column.name.lower()) in self.fields
            or _spelled(column.name, self.model.entities[table]) in self.model.entities[table].fields
        ]
        if len(tables) != 1:
            raise _LeftOut(f'it does not say which dataset "{column.name}" is from.')
        return tables[0]

    def home(self, tree: exp.Expr) -> str:
        """The one table whose rows every aggregate is over."""
        graph, homes = JoinGraph(self.model), set()
        for call in tree.find_all(exp.AggFunc):
            tables = {self.owner(column) for column in call.find_all(exp.Column)}
            finest = [
                a
                for a in sorted(tables)
                if all((path := graph.path(a, b)) is not None and not any(hop.to_many for hop in path) for b in tables)
            ]
            homes |= set(finest[:1]) or tables
        homes = homes or {self.owner(column) for column in tree.find_all(exp.Column)} or set(self.tables.values())
        if len(homes) != 1:
            raise _LeftOut(
                f"a metric is over one table, and this could be over {' or '.join(sorted(homes)) or 'none'}."
            )
        return homes.pop()

    def over(self, home: str, column: exp.Column) -> exp.Expr:
        table = self.owner(column)
        if column.is_star:
            return exp.Star()
        sql = self.fields.get((table, column.name.lower()), exp.column(column.name))
        if sql is None:
            raise _LeftOut(f"it needs the field {column.name}.")
        sql = sql.copy()
        for each in sql.find_all(exp.Column) if table != home else ():
            if not each.table:
                for key, part in zip(("table", "db"), reversed(self.model.entities[table].path), strict=False):
                    each.set(key, exp.to_identifier(part))
        return sql


def _parsed(defined: Defined) -> exp.Expr:
    name = next((name for name in _DIALECTS if name in defined.expression), None)
    if name is None:
        raise _LeftOut(
            f"it is written only in {' and '.join(defined.expression) or 'no dialect'}, which tieout cannot read."
        )
    try:
        [sql] = sqlglot.transpile(
            defined.expression[name], _DIALECTS[name], "duckdb", unsupported_level=ErrorLevel.RAISE
        )
        return sqlglot.parse_one(sql, read="duckdb")
    except (sqlglot.errors.SqlglotError, ValueError):
        raise _LeftOut(f"its SQL could not be read: {defined.expression[name][:80]}") from None


def _entry(defined: Defined) -> dict[str, Any]:
    """tieout's own SQL is taken only if nobody has changed the expression since it was exported."""
    ours = defined.ours
    if "sql" in ours and ours.pop("exported_as", None) != defined.expression.get("ANSI_SQL"):
        ours = {key: value for key, value in ours.items() if key in ("words", "unit", "sensitive")}
    return ours | defined.described


def _spelled(name: str, entity: Entity) -> str:
    return next((each for each in entity.fields if each.lower() == name.lower()), name)


def _merge(into: dict[str, Any], more: dict[str, Any]) -> None:
    for key, value in more.items():
        if isinstance(value, dict):
            _merge(into.setdefault(key, {}), value)
        else:
            into[key] = [*into.get(key, ()), *value] if isinstance(value, list) else value
