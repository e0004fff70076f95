"""Write a model as a tieout.yaml that a person can read and edit."""

from typing import Any

import yaml

from tieout.semantic.config.format import VERSION, Config
from tieout.semantic.model import Entity, Field, MetricDefinition, Relationship, Rule, SemanticModel

_HEADER = """\
# What tieout inferred about this folder. Correct what is wrong; anything you delete is inferred again.
# Run `tieout check` after editing.
"""
_AS_OF = '# "Last month" counts from this day. Until you set it, it follows the data.\n# as_of: {day}\n'
_EXAMPLES = {
    "metrics": """\
# metrics:
#   margin:
#     table: TABLE
#     sql: sum(profit) / sum(sales)
#     unit: "%"
""",
    "rules": """\
# `tieout rules suggest` drafts these from your documents.
# rules:
#   needs_approval:
#     table: TABLE
#     where: amount > 5000
#     source: docs/policy.md
#     quote: Purchases over $5,000 need approval.
""",
}


class _OneLine(dict[str, Any]):
    """A mapping written between braces."""


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    def ignore_aliases(self, data: Any) -> bool:
        return True


_Dumper.add_representer(_OneLine, lambda dumper, data: dumper.represent_mapping("tag:yaml.org,2002:map", data, True))
_Dumper.add_representer(tuple, lambda dumper, data: dumper.represent_sequence("tag:yaml.org,2002:seq", data, True))


def render_config(model: SemanticModel, config: Config) -> str:
    """The whole model. `config` supplies what a model does not hold: sources, file options, predictors and roles."""
    kept = config.model_dump(mode="json", exclude_unset=True, by_alias=True)
    sections: dict[str, Any] = {
        "sources": kept.get("sources"),
        "files": kept.get("files"),
        "tables": {name: table_entry(entity) for name, entity in model.entities.items()},
        "relationships": [_relationship(each) for each in model.relationships],
        "metrics": {name: metric_entry(metric) for name, metric in model.metrics.items()},
        "rules": {name: rule_entry(rule) for name, rule in model.rules.items()},
        "predictors": kept.get("predictors"),
        "roles": kept.get("roles"),
    }
    dates = f"as_of: {model.as_of}\n" if model.as_of_declared else _AS_OF.format(day=model.as_of)
    parts = [f"{_HEADER}version: {VERSION}\n", f"{dates}fiscal_year_start: {model.fiscal_year_start}\n"]
    parts += [dump({name: body}) if body else _EXAMPLES.get(name, "") for name, body in sections.items()]
    return "\n".join(filter(None, parts))


def render_rule(rule: Rule) -> str:
    """One entry, indented to go under `rules:`."""
    return dump({"rules": {rule.name: rule_entry(rule)}}).removeprefix("rules:\n")


def dump(value: Any, *, flow: bool = False) -> str:
    text: str = yaml.dump(
        value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1_000_000, default_flow_style=flow
    )
    return text


def _present(source: object, *names: str) -> dict[str, Any]:
    values = {name: getattr(source, name) for name in names}
    return {name: value for name, value in values.items() if value not in (None, (), "")}


def table_entry(entity: Entity) -> dict[str, Any]:
    described = _present(entity, "words", "synonyms", "description", "key", "label", "time", "measure", "span")
    return {**described, "columns": {name: column_entry(field) for name, field in entity.fields.items()}}


def column_entry(field: Field) -> dict[str, Any]:
    described = _present(field, "role", "yes", "words", "unit", "synonyms", "values", "description", "applies_to")
    if field.role == "measure" or field.sql:
        described["additive"] = field.additive
    if field.sensitive:
        described["sensitive"] = True
    return {"sql": field.sql, "kind": field.kind, **described} if field.sql else _OneLine(described)


def _relationship(relationship: Relationship) -> _OneLine:
    def side(table: str, columns: tuple[str, ...]) -> str | tuple[str, ...]:
        names = tuple(f"{table}.{column}" for column in columns)
        return names if len(names) > 1 else names[0]

    start, end = side(relationship.table, relationship.columns), side(relationship.to_table, relationship.to_columns)
    return _OneLine({"from": start, "to": end})


def metric_entry(metric: MetricDefinition) -> dict[str, Any]:
    return _present(metric, "table", "sql", "where", "words", "unit", "additive", "synonyms", "description")


def rule_entry(rule: Rule) -> dict[str, Any]:
    return _present(rule, "table", "where", "words", "synonyms", "description", "show", "source", "quote")
