"""What a plan relies on besides its own steps: definitions, stored values, and how far the data reaches."""

import re
from collections.abc import Iterable, Iterator, Set
from dataclasses import asdict

from tieout.linking.values import Values
from tieout.memory.digests import digest
from tieout.memory.plan import StoredStep
from tieout.memory.wording import Named, lemmas
from tieout.semantic.model import Field, SemanticModel
from tieout.semantic.query import Column


def tables_read(statements: Iterable[str], model: SemanticModel) -> list[str]:
    """Going by their names alone, which may find a table too many but is quick, and finds none too few."""
    text = " ".join(statements).casefold()
    words = set(re.findall(r"\w+", text))
    spelled = {name: entity.path[-1].casefold() for name, entity in model.entities.items()}
    return [name for name, own in spelled.items() if own in words or (not own.isidentifier() and own in text)]


def definitions(question: str, steps: list[StoredStep], tables: list[str], model: SemanticModel) -> dict[str, str]:
    """A digest of each definition that could change what the steps ought to be."""
    asked, written = lemmas(question), set(re.findall(r"\w+", repr(steps)))
    # SQL does not say which metric or rule it was copied from.
    in_sql = any(step["kind"] in ("sql", "computation") for step in steps)
    found: dict[str, object] = {"fiscal_year_start": model.fiscal_year_start}
    for entity in (model.entities[name] for name in tables if name in model.entities):
        columns = [
            (each.name, each.kind, each.sql, each.applies_to, each.repeats_for) for each in entity.fields.values()
        ]
        parts: list[Named] = [entity, *entity.fields.values()]
        meanings = [(each.name, each.description) for each in parts if is_named(each, asked)]
        found[f"tables.{entity.name}"] = sorted(map(repr, columns)), meanings, entity.time, entity.measure
    links = (each for each in model.relationships if each.table in tables and each.to_table in tables)
    found["relationships"] = sorted((each.name, each.to_columns) for each in links)
    for section, things in (("metrics", model.metrics), ("rules", model.rules)):
        for name, thing in things.items():
            if name in written or is_named(thing, asked) or (in_sql and thing.table in tables):
                found[f"{section}.{name}"] = [asdict(thing).get(key) for key in ("table", "sql", "where", "quote")]
    return {place: digest(value) for place, value in found.items()}


def is_named(thing: Named, asked: Set[str]) -> bool:
    """`asked` are a question's lemmas."""
    return any(set() < lemmas(name) <= asked for name in (thing.words, *thing.synonyms))


def extent(tables: list[str], model: SemanticModel, *, amounts: bool) -> str:
    """A digest of the first and last day of every date, and perhaps of the ends of every amount."""
    roles = ("time", "measure") if amounts else ("time",)
    ends = [
        (each.profile.low, each.profile.high)
        for _, each in fields_of(tables, model)
        if each.profile and each.role in roles
    ]
    return digest(ends)


def extremes(tables: list[str], model: SemanticModel) -> Set[object]:
    profiles = [each.profile for _, each in fields_of(tables, model) if each.profile and each.role == "measure"]
    return {end for profile in profiles for end in (profile.low, profile.high)} - {0, 1}


def held(texts: Iterable[str], tables: list[str], model: SemanticModel, values: Values) -> list[str]:
    """Those of the texts that some column of the tables holds."""
    columns = [values.of(Column(table, field.name)) for table, field in fields_of(tables, model)]
    return sorted(text for text in set(texts) if any(text in column for column in columns))


def fields_of(tables: list[str], model: SemanticModel) -> Iterator[tuple[str, Field]]:
    for table in tables:
        if table in model.entities:
            yield from ((table, field) for field in model.entities[table].fields.values())
