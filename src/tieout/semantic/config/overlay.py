"""Lay tieout.yaml over the inferred model. What it says wins; what it leaves out stays inferred."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter, ValidationError

from tieout.errors import ConfigError, DataInDoubt, QueryError
from tieout.semantic.config.format import ColumnConfig, Config, TableConfig, offer_nearest
from tieout.semantic.config.probes import derived_kind, labels_in, repeated_value
from tieout.semantic.kinds import DATES, NUMBERS
from tieout.semantic.model import Entity, Field, MetricDefinition, Relationship, Role, Rule, SemanticModel
from tieout.semantic.naming import split_name
from tieout.warehouse import Warehouse
from tieout.warehouse.catalog import Kind, Scalar

_ROLES: dict[Kind, Role] = {
    "integer": "measure",
    "decimal": "measure",
    "boolean": "flag",
    "date": "time",
    "timestamp": "time",
}
_YES_TYPES: dict[Kind, type] = {"boolean": bool, "integer": int, "decimal": float}


class _Mistake(Exception):
    """Something that tieout.yaml says is not true of the data."""


class _Unreadable(Exception):
    """It is about a file that cannot be read, which must not stop questions about the others."""


def apply_config(config: Config, model: SemanticModel, warehouse: Warehouse) -> SemanticModel:
    """Raises ConfigError, with one line for each mistake."""
    return _Overlay(config, model, warehouse).apply()


class _Overlay:
    def __init__(self, config: Config, model: SemanticModel, warehouse: Warehouse) -> None:
        self.config, self.warehouse = config, warehouse
        self.unreadable = warehouse.catalog.unreadable
        self.mistakes: list[str] = []
        self.untyped: list[tuple[str, str, str]] = []
        self.model = replace(
            model,
            entities=dict(model.entities),
            metrics=dict(model.metrics),
            rules=dict(model.rules),
            as_of=config.as_of or model.as_of,
            as_of_declared=config.as_of is not None,
            fiscal_year_start=config.fiscal_year_start or model.fiscal_year_start,
        )

    def apply(self) -> SemanticModel:
        for stage in (self.describe_tables, self.relate, self.define_metrics, self.define_rules):
            stage()
        if not self.mistakes:
            self.type_derived_columns()
        if self.mistakes:
            raise ConfigError("\n".join(self.mistakes))
        return self.model

    @contextmanager
    def at(self, *place: str | int) -> Iterator[None]:
        try:
            yield
        except (_Unreadable, DataInDoubt):
            pass
        except _Mistake as mistake:
            self.mistakes.append(f"{self.config.locate(*place)}: {mistake}")
        except (ConfigError, QueryError) as cause:
            if not any(re.search(rf"\b{re.escape(file.table)}\b", str(cause)) for file in self.unreadable):
                self.mistakes.append(f"{self.config.locate(*place)}: {cause}")

    def entity(self, name: str) -> Entity:
        catalog = self.warehouse.catalog
        if name not in self.model.entities:
            if any(name.casefold() == file.table or name.startswith(f"{file.table}_") for file in self.unreadable):
                raise _Unreadable
            if name in catalog.tables and (stack := catalog.tables[name].stacked_into):
                raise _Mistake(f'"{name}" is stacked into "{stack}", which questions use. Name that table.')
        return self.model.entities[_find(name, self.model.entities, "there is no table")]

    def describe_tables(self) -> None:
        for name, table in self.config.tables.items():
            with self.at("tables", name):
                entity = _without_redefined(self.entity(name), table)
                for column, described in table.columns.items():
                    with self.at("tables", name, "columns", column):
                        field = _describe_column(entity, column, described)
                        entity.fields[field.name] = field
                        if described.sql and not described.kind:
                            self.untyped.append((name, entity.name, column))
                self.model.entities[entity.name] = self.describe_table(entity, name, table)

    def describe_table(self, entity: Entity, name: str, table: TableConfig) -> Entity:
        given = _spoken(table.given())
        given.pop("columns", None)
        for key in ("key", "label", "span", "time", "measure"):
            if written := given.get(key):
                with self.at("tables", name, key):
                    columns = _columns(entity, [written] if isinstance(written, str) else written)
                    given[key] = columns[0] if isinstance(written, str) else columns
                    if given[key] != getattr(entity, key):
                        self.require_fit(entity, key, columns)
        return replace(entity, **given)

    def require_fit(self, entity: Entity, key: str, columns: tuple[str, ...]) -> None:
        if key == "key":
            self.require_unique(entity, columns, "so it cannot tell the rows apart")
        for field in (entity.fields[name] for name in columns if entity.fields[name].kind != "other"):
            if key in ("time", "span") and field.kind not in DATES and field.role != "time":
                raise _Mistake(f'"{field.name}" holds {field.kind} values, not dates.')
            if key == "measure" and field.kind not in NUMBERS:
                raise _Mistake(f'"{field.name}" holds {field.kind} values, not numbers.')

    def require_unique(self, entity: Entity, columns: tuple[str, ...], consequence: str) -> None:
        if any(entity.fields[name].sql for name in columns):
            raise _Mistake("name stored columns here, not derived ones.")
        if repeated := repeated_value(entity, columns, self.warehouse):
            value, times = repeated
            raise _Mistake(f"{entity.name}.{'+'.join(columns)} repeats ({value} is on {times:,} rows), {consequence}.")

    def relate(self) -> None:
        declared: list[Relationship] = []
        settled: set[tuple[str, tuple[str, ...]]] = set()
        for position, written in enumerate(self.config.relationships):
            with self.at("relationships", position):
                start, columns = self.qualified(written.start)
                settled.add((start.name, columns))
                if written.to:
                    end, to_columns = self.qualified(written.to)
                    if len(columns) != len(to_columns):
                        raise _Mistake("from and to must name the same number of columns.")
                    advice = "so a join would count rows twice. `to` must be the side with one row for each value"
                    self.require_unique(end, to_columns, advice)
                    declared.append(Relationship(start.name, columns, end.name, to_columns, declared=True))
        kept = (each for each in self.model.relationships if (each.table, each.columns) not in settled)
        self.model = replace(self.model, relationships=(*dict.fromkeys(declared), *kept))

    def qualified(self, names: Sequence[str]) -> tuple[Entity, tuple[str, ...]]:
        """Resolve `table.column` names, where either part may itself hold dots."""
        if "." not in names[0]:
            raise _Mistake(f'write "{names[0]}" as table.column.')
        tables = (table for table in self.model.entities if names[0].startswith(f"{table}."))
        table = max(tables, key=len, default=names[0].rpartition(".")[0])
        if not all(name.startswith(f"{table}.") for name in names):
            raise _Mistake(f"{', '.join(names)} must be columns of one table.")
        entity = self.entity(table)
        return entity, _columns(entity, (name[len(table) + 1 :] for name in names))

    def define_metrics(self) -> None:
        for name, metric in self.config.metrics.items():
            with self.at("metrics", name):
                given = {"words": _words(name), **_spoken(metric.given()), "table": self.entity(metric.table).name}
                self.model.metrics[name] = MetricDefinition(name=name, **given)

    def define_rules(self) -> None:
        for name, rule in self.config.rules.items():
            with self.at("rules", name):
                entity = self.entity(rule.table)
                given = {"words": _words(name), **_spoken(rule.given()), "table": entity.name}
                self.model.rules[name] = Rule(name=name, **{**given, "show": _columns(entity, rule.show)})

    def type_derived_columns(self) -> None:
        for written, table, name in self.untyped:
            with self.at("tables", written, "columns", name, "sql"):
                entity, kind = self.model.entities[table], derived_kind(table, name, self.model, self.warehouse)
                described = self.config.tables[written].columns[name].model_copy(update={"kind": kind})
                entity.fields[name] = _describe_column(entity, name, described)


def _without_redefined(entity: Entity, table: TableConfig) -> Entity:
    """A copy without the columns that tieout added under names that the user derives."""
    derived = {name.casefold() for name, column in table.columns.items() if column.sql}
    fields = {name: field for name, field in entity.fields.items() if not (field.added and name in derived)}
    return replace(entity, fields=fields, time=entity.time if entity.time in fields else None)


def _describe_column(entity: Entity, name: str, described: ColumnConfig) -> Field:
    given = _spoken(described.given())
    if described.sql is None:
        field = entity.fields[_find(name, entity.fields, f"{entity.name} has no column", "To derive it, give its sql.")]
        if given.pop("kind", None) not in (None, field.kind):
            raise _Mistake(
                f"kind is for derived columns; this one is read as {field.kind}. See `files` to change that."
            )
        given.pop("sql", None)
    elif any(name.casefold() == each.name.casefold() and not each.sql for each in entity.fields.values()):
        raise _Mistake(f'{entity.name} already stores "{name}". Give the derived column another name.')
    else:
        kind = described.kind or "other"
        given.pop("kind", None)
        yes = True if kind == "boolean" else None
        field = Field(name, kind, _ROLES.get(kind, "dimension"), _words(name), yes=yes)
        given.setdefault("values", labels_in(described.sql))
        given.setdefault("additive", described.unit not in ("%", "days"))
    if described.yes is not None:
        given = {"role": "flag", **given, "yes": _yes_value(described.yes, field)}
    return replace(field, **given)


def _yes_value(written: str, field: Field) -> Scalar:
    if field.kind not in _YES_TYPES:
        stored = field.profile.common if field.profile else ()
        return next((value for value in stored if str(value).casefold() == written.casefold()), written)
    try:
        value: Scalar = TypeAdapter(_YES_TYPES[field.kind]).validate_python(written)
    except ValidationError:
        raise _Mistake(f'yes cannot be "{written}", since the column holds {field.kind} values.') from None
    return value


def _columns(entity: Entity, names: Iterable[str]) -> tuple[str, ...]:
    return tuple(_find(name, entity.fields, f"{entity.name} has no column") for name in names)


def _find(name: str, known: Collection[str], complaint: str, advice: str = "") -> str:
    if name in known:
        return name
    for each in known:
        if each.casefold() == name.casefold():
            return each
    raise _Mistake(f'{complaint} "{name}". {offer_nearest(name, known)} {advice}'.rstrip())


def _words(name: str) -> str:
    return " ".join(split_name(name)) or name


def _spoken(given: dict[str, Any]) -> dict[str, Any]:
    return {**given, "synonyms": tuple(map(str.lower, given["synonyms"]))} if "synonyms" in given else given
