"""The semantic model with nothing left in it that a role may not see, or that would mean something else to it."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import sqlglot
from sqlglot import exp

from tieout.errors import ConfigError, QueryError
from tieout.semantic.compiler import compile_query
from tieout.semantic.compiler.definitions import Use
from tieout.semantic.compiler.schema import schema_of
from tieout.semantic.compiler.template import Read, Source
from tieout.semantic.config.probes import labels_in
from tieout.semantic.levels import is_snapshot, lists_afresh
from tieout.semantic.model import Entity, Field, MetricDefinition, Relationship, Rule, SemanticModel
from tieout.semantic.query import Column, Query
from tieout.semantic.roles.grants import Grant
from tieout.warehouse import Warehouse
from tieout.warehouse.catalog import SNAPSHOT_DATE

_MAX_VALUES = 100_000


def limit_model(
    whole: SemanticModel, grant: Grant, warehouse: Warehouse, may_read: Callable[[str], bool]
) -> SemanticModel:
    """`warehouse` is the role's, and `may_read` says whether it sees a document."""
    sight = _Sight(whole, grant)
    model = replace(
        whole,
        entities={name: _entity(whole.entities[name], sight, warehouse) for name in grant.limits},
        relationships=tuple(filter(sight.relationship, whole.relationships)),
        metrics={name: metric for name, metric in whole.metrics.items() if sight.metric(metric)},
        rules={
            name: replace(rule, show=tuple(each for each in rule.show if sight.field(rule.table, each)))
            for name, rule in whole.rules.items()
            if sight.holds(rule.table, rule.where) and (rule.source is None or may_read(rule.source))
        },
    )
    entities = {
        name: _with_shown_values(entity, model, warehouse) if grant.filtered_by[name] else entity
        for name, entity in model.entities.items()
    }
    return replace(model, entities=entities)


def may_use_taught(rule: Rule, whole: SemanticModel, grant: Grant, warehouse: Warehouse) -> bool:
    """Whoever taught the word may have defined it by naming rows that this role cannot see."""
    sight = _Sight(whole, grant)
    if not sight.holds(rule.table, rule.where):
        return False
    reads = [each for each in sight.slots(rule.table, rule.where, "row") if isinstance(each, Read)]
    if not any(grant.filtered_by[each.table] for each in reads):
        return True
    fields = [(each.table, whole.field(each.table, each.name)) for each in reads]
    shown = {
        value.casefold()
        for table, field in fields
        for value in (labels_in(field.sql) if field.sql else warehouse.values(table, field.name))
    }
    literals = sqlglot.parse_one(rule.where, read="duckdb").find_all(exp.Literal)
    texts = {each.name.casefold() for each in literals if each.is_string and not isinstance(each.parent, exp.Cast)}
    return texts <= shown and not any(field.role == "key" and field.kind != "text" for _, field in fields)


class _Sight:
    """Definitions are resolved in the whole model. In the role's, a hidden column's name could find another column."""

    def __init__(self, whole: SemanticModel, grant: Grant) -> None:
        self._whole, self._grant = whole, grant
        self._fields: dict[tuple[str, str], bool] = {}

    def field(self, table: str, name: str) -> bool:
        if (table, name) not in self._fields:
            # Assumed for the moment, since a field's applies_to may name the field.
            self._fields[table, name] = table in self._grant.limits
            self._fields[table, name] = self._fields[table, name] and self._shows(table, self._whole.field(table, name))
        return self._fields[table, name]

    def relationship(self, link: Relationship) -> bool:
        ends = ((link.table, link.columns), (link.to_table, link.to_columns))
        return all(self.field(table, name) for table, names in ends for name in names)

    def metric(self, metric: MetricDefinition) -> bool:
        return self.holds(metric.table, metric.sql, "total") and self.holds(metric.table, metric.where)

    def holds(self, table: str, sql: str | None, use: Use = "row") -> bool:
        """Whether it reads only what shows, and no table that is limited further than its own rows are.

        Over half of a customer's invoices, a rule on the customer's balance would give a wrong verdict.
        """
        filtered_by = self._grant.filtered_by
        if table not in filtered_by:
            return False
        try:
            slots = list(self.slots(table, sql, use)) if sql else []
        except ConfigError:
            return False
        for slot in slots:
            names = (slot.name,) if isinstance(slot, Read) else slot.using
            hops = slot.path if isinstance(slot, Read) else ()
            if not (
                slot.table in filtered_by
                and all(self.field(slot.table, name) for name in names)
                and all(self.relationship(hop.relationship) for hop in hops)
                and all(filtered_by[each] <= filtered_by[table] for each in (slot.table, *(hop.end for hop in hops)))
            ):
                return False
        return True

    def slots(self, table: str, sql: str, use: Use) -> Iterator[Read | Source]:
        template = schema_of(self._whole).definitions.template(table, sql, "definition", use)
        return (part for part in template.parts if isinstance(part, Read | Source))

    def _shows(self, table: str, field: Field) -> bool:
        entity = self._whole.entities[table]
        dated = entity.time == SNAPSHOT_DATE and field.role == "measure"
        relisted = dated and (is_snapshot(entity, field) or lists_afresh(entity))
        return (
            (self.holds(table, field.sql) if field.sql else field.name in self._grant.limits[table].columns)
            and self.holds(table, field.applies_to)
            # Without the key that it repeats for, its total would count each value several times.
            and (field.repeats_for is None or self.field(table, field.repeats_for))
            # Without its date, a balance would be added up over all of them.
            and (not relisted or self.field(table, SNAPSHOT_DATE))
        )


def _entity(entity: Entity, sight: _Sight, warehouse: Warehouse) -> Entity:
    stored = warehouse.catalog.tables[entity.name]
    profiles = {column.name: column.profile for column in stored.columns}
    fields = {
        name: replace(field, profile=profiles.get(name))
        for name, field in entity.fields.items()
        if sight.field(entity.name, name)
    }
    return replace(
        entity,
        fields=fields,
        rows=stored.rows,
        key=entity.key if fields.keys() >= set(entity.key) else (),
        label=tuple(name for name in entity.label if name in fields),
        time=entity.time if entity.time in fields else None,
        measure=entity.measure if entity.measure in fields else None,
        span=entity.span if entity.span and fields.keys() >= set(entity.span) else None,
    )


def _with_shown_values(entity: Entity, model: SemanticModel, warehouse: Warehouse) -> Entity:
    """Of a field's ordered values, those that a visible row has. The labels of a CASE are no row's secret."""
    fields = dict(entity.fields)
    for name, field in entity.fields.items():
        if field.values and not set(field.values) <= set(labels_in(field.sql) if field.sql else ()):
            sql = compile_query(Query(entity.name, (Column(entity.name, name),), distinct=True), model)
            try:
                shown = {str(value) for (value,) in warehouse.run(sql, max_rows=_MAX_VALUES).rows}
            except QueryError:
                shown = set()
            fields[name] = replace(field, values=tuple(value for value in field.values if value in shown))
    return replace(entity, fields=fields)
