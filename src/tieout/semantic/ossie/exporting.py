"""Write a semantic model as an Ossie document."""

import json
from datetime import date
from typing import Any

import sqlglot
from sqlglot import exp

from tieout.semantic.compiler import compile_query
from tieout.semantic.compiler.text import identifier
from tieout.semantic.config.writing import column_entry, dump, metric_entry, rule_entry, table_entry
from tieout.semantic.model import Entity, Field, MetricDefinition, Relationship, SemanticModel
from tieout.semantic.ossie.document import SPEC_VERSION, VENDOR
from tieout.semantic.query import Column, Metric, Query

# Of sqlglot's dialects, this one is nearest to the standard.
_STANDARD = "trino"


def export_ossie(model: SemanticModel, name: str) -> str:
    """Raises ConfigError for a faulty definition."""
    ours: dict[str, Any] = {"rules": {rule.name: rule_entry(rule) for rule in model.rules.values()}}
    ours |= {"as_of": str(model.as_of) if model.as_of_declared else None}
    ours |= {"fiscal_year_start": model.fiscal_year_start if model.fiscal_year_start > 1 else None}
    body = _part(
        name,
        {key: value for key, value in ours.items() if value},
        datasets=[_dataset(entity, model) for entity in model.entities.values()],
        relationships=[_relationship(each) for each in model.relationships],
        metrics=[_metric(each, model) for each in model.metrics.values()],
    )
    return dump({"version": SPEC_VERSION, "semantic_model": [body]})


def _part(name: str, entry: dict[str, Any], **own: Any) -> dict[str, Any]:
    """`entry` is what tieout.yaml would say of it."""
    entry = dict(entry)
    synonyms = entry.pop("synonyms", ())
    part = {
        "name": name,
        "description": entry.pop("description", None),
        "ai_context": synonyms and {"synonyms": synonyms},
    }
    extension = entry and [{"vendor_name": VENDOR, "data": json.dumps(entry, ensure_ascii=False, default=str)}]
    return {key: value for key, value in (part | own | {"custom_extensions": extension}).items() if value}


def _dataset(entity: Entity, model: SemanticModel) -> dict[str, Any]:
    entry = {key: value for key, value in table_entry(entity).items() if key not in ("key", "columns")}
    fields = [_field(field, entity, model) for field in entity.fields.values()]
    return _part(
        entity.name, entry, source=".".join(map(identifier, entity.path)), primary_key=entity.key, fields=fields
    )


def _field(field: Field, entity: Entity, model: SemanticModel) -> dict[str, Any]:
    entry, sql = column_entry(field), identifier(field.name)
    if "yes" in entry:
        entry["yes"] = str(field.yes)
    if field.sql:
        compile_query(Query(entity.name, (Column(entity.name, field.name),)), model)  # It names any fault.
        sql = entry["exported_as"] = _resolved(field.sql, entity, model, of_fields=False).this.sql(_STANDARD)
    dimension = None if field.role == "measure" else {"is_time": field.role == "time"}
    return _part(field.name, entry, expression=_expression(sql), dimension=dimension)


def _relationship(link: Relationship) -> dict[str, Any]:
    ends = {"from": link.table, "to": link.to_table, "from_columns": link.columns, "to_columns": link.to_columns}
    return {"name": f"{link.table}_{'_'.join(link.columns)}_to_{link.to_table}", **ends}


def _metric(metric: MetricDefinition, model: SemanticModel) -> dict[str, Any]:
    compile_query(Query(metric.table, (Metric(metric.name),)), model)
    entity = model.entities[metric.table]
    tree = _resolved(metric.sql, entity, model, of_fields=True)
    for call in [each for each in tree.find_all(exp.AggFunc) if metric.where and not each.find_ancestor(exp.Select)]:
        where = _resolved(metric.where or "", entity, model, of_fields=True)
        if isinstance(call.parent, exp.Filter):
            call.parent.expression.set("this", exp.and_(call.parent.expression.this, where))
        else:
            call.replace(filtered := exp.Filter(expression=exp.Where(this=where.unnest())))
            filtered.set("this", call)
    sql = tree.this.sql(_STANDARD)
    return _part(metric.name, metric_entry(metric) | {"exported_as": sql}, expression=_expression(sql))


def _resolved(sql: str, entity: Entity, model: SemanticModel, *, of_fields: bool) -> exp.Expr:
    """In brackets. Ossie's metrics name fields, with their dataset; its fields name only stored columns."""
    tree = exp.Paren(this=sqlglot.parse_one(sql, read="duckdb"))
    fields = {name.lower(): field for name, field in entity.fields.items()}
    for column in list(tree.find_all(exp.Column)):
        field = fields.get(column.name.lower())
        follows_clock = not model.as_of_declared and model.as_of == date.today()
        if column.name.lower() == "as_of" and not column.table and not field:
            column.replace(exp.CurrentDate() if follows_clock else exp.cast(exp.convert(str(model.as_of)), "date"))
        elif field and (column.table == entity.path[-1] or not (column.table or column.find_ancestor(exp.Select))):
            if of_fields:
                column.set("table", exp.to_identifier(entity.name))
            elif field.sql:
                column.replace(_resolved(field.sql, entity, model, of_fields=False))
    return tree


def _expression(sql: str) -> dict[str, Any]:
    return {"dialects": [{"dialect": "ANSI_SQL", "expression": sql}]}
