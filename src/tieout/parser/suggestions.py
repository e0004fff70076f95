"""Questions worth asking, worded from the semantic model. The parser offers only those that it can answer."""

from collections.abc import Iterator
from itertools import chain, zip_longest

from tieout.parser.schema import Schema, mentions_figure
from tieout.semantic import query as q
from tieout.semantic.model import Entity, Field
from tieout.semantic.naming import plural, singular

TABLES_TRIED = 3


def opening_questions(schema: Schema) -> Iterator[str]:
    model = schema.model
    metrics = (
        f"What {'is' if singular(metric.words) == metric.words else 'are'} our {metric.words}?"
        for metric in model.metrics.values()
    )
    rules = (
        f"Show the {rule.words} {plural(model.entities[rule.table].words)}"
        for rule in model.rules.values()
        if rule.source
    )
    largest = sorted(model.entities.values(), key=lambda entity: (entity.measure is None, -entity.rows))[:TABLES_TRIED]
    tables = chain.from_iterable(_about(entity, schema) for entity in largest)
    return (question for group in zip_longest(metrics, tables, rules) for question in group if question)


def _about(entity: Entity, schema: Schema) -> Iterator[str]:
    rows = plural(entity.words)
    figure = (
        f"total {entity.fields[entity.measure].words}".replace("total total", "total")
        if entity.measure
        else f"number of {rows}"
    )
    categories = _categories(entity.name, schema)
    yield from (f"{figure.capitalize()} by {field.words}" for _, field in categories[:1])
    if time := schema.time(entity.name):
        yield f"{figure.capitalize()} by {'year' if time.field and time.field.kind == 'integer' else 'month'}"
    parents = [
        schema.entities[hop.end]
        for hop in schema.graph.hops(entity.name)
        if hop.forward and schema.entities[hop.end].label
    ]
    yield from (f"Top 5 {plural(parent.words)} by {figure}" for parent in parents[:1])
    yield f"How many {rows} are there?"
    yield from (f"Number of {rows} by {field.words}" for _, field in categories[1:2])


def _categories(table: str, schema: Schema) -> list[tuple[q.Column, Field]]:
    tables = [name for name in schema.nearby(table) if schema.determines(table, name)]
    fields = [(q.Column(name, field.name), field) for name in tables for field in schema.entities[name].fields.values()]
    return [
        (column, field)
        for column, field in fields
        if field.role == "dimension" and 2 <= (field.profile.distinct if field.profile else len(field.values)) <= 25
    ]


def next_questions(after: q.Query, schema: Schema) -> dict[str, q.Column | None]:
    """Each with the column that it has to be read as naming."""
    used = set(q.walk(after))
    unused = [(column, field) for column, field in _categories(after.table, schema) if column not in used]
    if not mentions_figure(after.select):
        return {"How many are there?": None} if after.limit is None else {}
    questions: dict[str, q.Column | None] = {}
    if not after.group_by:
        questions |= {f"Split by {field.words}": column for column, field in unused[:2]}
        return questions | ({"By month": None} if schema.time(after.table) else {})
    questions |= {f"By {field.words} instead": column for column, field in unused[:1]}
    # A metric may have a filter of its own, which the commonest value could contradict.
    if after.where is None and not any(isinstance(node, q.Metric) for node in used):
        texts = [(column, field.profile) for column, field in unused[1:] if field.profile and field.kind == "text"]
        questions |= {f"Only {profile.common[0]}": column for column, profile in texts[:1]}
    if after.limit is None and not any(isinstance(key, q.TimeBucket) for key in after.group_by):
        questions["Just the top 3"] = None
    return questions
