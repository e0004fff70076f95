"""Say a Query in plain words, so that whoever reads a number can check what it is."""

import re
from collections.abc import Iterator

from tieout.semantic import query as q
from tieout.semantic.kinds import (
    DATES,
    entity_of,
    field_of,
    is_grouped,
    kind_of,
    metric_of,
    rule_of,
    totals_in,
    unnamed,
)
from tieout.semantic.model import SemanticModel
from tieout.semantic.reading.constants import day, ordinal
from tieout.semantic.reading.phrases import Phrases
from tieout.semantic.reading.spoken import Spoken

__all__ = ["describe", "label", "read_aloud", "speaker"]

_DIRECTIONS = {"text": ("A to Z", "Z to A")} | dict.fromkeys(DATES, ("earliest first", "latest first"))


def read_aloud(query: q.Query, model: SemanticModel) -> str:
    """One sentence for the query, and one for each definition that it relies on."""
    main, definitions = _sentence(query, Phrases(model, _sentence)), list(dict.fromkeys(_definitions(query, model)))
    sentences = definitions if definitions and definitions[0].startswith(f"{main}: ") else [main, *definitions]
    if len(path := entity_of(query.table, model).path) > 1:  # Only a table that has a namesake is qualified.
        sentences[0] = f"{sentences[0].removesuffix('.')} (in {path[0]})"
    return " ".join(f"{sentence[:1].upper()}{sentence[1:].removesuffix('.')}." for sentence in sentences)


def describe(node: q.Expression | q.Filter, model: SemanticModel, *, owners: bool = False) -> str:
    """With `owners`, every column is named with its table."""
    phrases = Phrases(model, _sentence, owners=owners)
    return phrases.condition(node) if isinstance(node, q.Filter) else phrases.value(node)


def label(value: q.Expression, model: SemanticModel) -> str:
    """A few words for a column's heading."""
    return Phrases(model, _sentence, brief=True).value(value)


def speaker(model: SemanticModel) -> Spoken:
    """Gives the words for an answer's own sentences."""
    return Spoken(model, _sentence, brief=True)


def _sentence(query: q.Query, phrases: Phrases) -> str:
    clauses = [_totals(query, phrases) if is_grouped(query) else _listing(query, phrases)]
    if query.having is not None:
        clauses.append(f"only where {phrases.condition(query.having)}")
    if query.distinct:
        clauses.append("no repeats")
    if ranking := _ranking(query, phrases):
        clauses.append(ranking)
    if query.through:
        clauses.append(f"linked through {' and '.join(map(phrases.link, query.through))}")
    return "; ".join(clauses)


def _listing(query: q.Query, phrases: Phrases) -> str:
    return f"{phrases.about(query.table).values(query.select)} of {phrases.rows(query.table, query.where)}"


def _totals(query: q.Query, phrases: Phrases) -> str:
    measures = tuple(value for value in query.select if totals_in(value))
    shown = tuple(value for value in query.select if value not in measures)
    if not measures:
        by = "" if _shows_its_groups(shown, query, phrases) else f", showing {phrases.values(shown)}"
        words = f"each {phrases.groups(query.group_by)}{by}" if query.group_by else phrases.values(shown)
        return words + (f", among {phrases.rows(query.table, query.where)}" if query.where or _is_far(query) else "")
    if query.select == (q.Aggregate("count", query.table),) and not query.group_by:
        return f"number of {phrases.rows(query.table, query.where)}"
    alone = len(measures) == 1 and not query.group_by
    words = phrases.value(measures[0]) if alone else phrases.values(measures)
    if query.group_by:
        words += f" by {phrases.groups(query.group_by)}"
    if not _shows_its_groups(shown, query, phrases):
        words += f", showing {phrases.values(shown)}" if shown else ", not showing the groups"
    return words + (f", for {phrases.rows(query.table, query.where)}" if query.where else "")


def _is_far(query: q.Query) -> bool:
    """The groups are those that another table's rows have."""
    return all(node.table != query.table for node in q.walk(query.group_by) if isinstance(node, q.Column))


def _shows_its_groups(shown: tuple[q.Expression, ...], query: q.Query, phrases: Phrases) -> bool:
    """Whether "by customer and month" already says which columns there are."""
    groups = tuple(map(unnamed, query.group_by))
    expected: set[q.Expression] = set()
    for group in groups:
        row = phrases.row_of(group, groups)
        if row is None:
            expected.add(group)
        else:
            entity = entity_of(row.table, phrases.model)
            expected.update(q.Column(row.table, name, row.via) for name in entity.label or entity.key)
    plain = [unnamed(value) for value in shown]
    joined = {part for value in plain if isinstance(value, q.Joined) and value not in expected for part in value.parts}
    return {value for value in plain if value in expected or not isinstance(value, q.Joined)} | joined == expected


def _ranking(query: q.Query, phrases: Phrases) -> str:
    def sort(each: q.Sort) -> str:
        directions = _DIRECTIONS.get(kind_of(each.by, phrases.model), ("lowest first", "highest first"))
        return f"{by(each)}, {directions[each.descending]}"

    def by(each: q.Sort) -> str:
        named = isinstance(each.by, q.Named) and each.by in query.select
        return label(each.by, phrases.model) if named else phrases.inner(each.by)

    per = f" in each {phrases.groups(query.per)}" if query.per else ""
    if query.limit is None:
        return f"sorted{per} by {', then '.join(map(sort, query.order))}" if query.order else per and f"sorted{per}"
    ties = ", with ties" if query.ties else ""
    if not query.order:
        return f"first {query.limit:,}{per}{ties}"
    first, *rest = query.order
    kind = kind_of(first.by, phrases.model)
    ends = ("earliest", "latest") if kind in DATES else ("first", "last") if kind == "text" else ("bottom", "top")
    if query.take == "nth":
        end = ends[first.descending].replace("top", "highest").replace("bottom", "lowest")
        return f"{ordinal(query.limit)} {end}{per} by {by(first)}{ties}"
    count = f"{query.limit:,}{'%' if query.take == 'percent' else ''}"
    return f"{ends[first.descending]} {count}{per} by {', then '.join([by(first), *map(sort, rest)])}{ties}"


def _definitions(query: q.Query, model: SemanticModel) -> Iterator[str]:
    sql: list[str | None] = []
    grouped = {node for each in q.walk(query) if isinstance(each, q.Query) for node in q.walk(each.group_by)}
    # Rules and metrics are likelier than a listed column to be what the question was about.
    for node in sorted(q.walk(query), key=lambda node: isinstance(node, q.Column)):
        if isinstance(node, q.Column):
            field = field_of(node, model)
            applies_to = field.applies_to if node in grouped else None
            if field.sql or applies_to:
                sql += (field.sql, applies_to)
                yield _defined(field.words, field.description, field.sql or field.name, applies_to)
        elif isinstance(node, q.Metric):
            metric = metric_of(node, model)
            sql += (metric.sql, metric.where)
            yield _defined(metric.words, metric.description, metric.sql, metric.where)
        elif isinstance(node, q.Meets):
            rule = rule_of(node, model)
            sql.append(rule.where)
            yield _defined(rule.words, rule.description, rule.where)
    if _uses_as_of([text for text in sql if text], model):
        yield f"as of {day(model.as_of)}"


def _defined(words: str, description: str | None, sql: str, where: str | None = None) -> str:
    text = description or sql + (f", only where {where}" if where else "")
    return f"{words}: {' '.join(text.split())}"


def _uses_as_of(definitions: list[str], model: SemanticModel) -> bool:
    """Directly or through other fields. Going by names alone can only err toward stating the date."""
    names = {name for sql in definitions for name in re.findall(r"\w+", sql.lower())}
    fields = [field for entity in model.entities.values() for field in entity.fields.values() if names and field.sql]
    while used := [field for field in fields if set(re.findall(r"\w+", field.name.lower())) <= names]:
        fields = [field for field in fields if field not in used]
        names.update(name for field in used for name in re.findall(r"\w+", (field.sql or "").lower()))
    return "as_of" in names
