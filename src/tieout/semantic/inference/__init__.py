"""Work out a semantic model from the data alone."""

from collections import defaultdict
from dataclasses import replace
from datetime import date, datetime, timedelta

from tieout.semantic.inference.derived import with_derived
from tieout.semantic.inference.entities import infer_entity
from tieout.semantic.inference.probe import Probe
from tieout.semantic.inference.relationships import infer_relationships
from tieout.semantic.inference.wording import table_words
from tieout.semantic.model import Entity, Relationship, SemanticModel
from tieout.warehouse import Warehouse

STILL_CURRENT = timedelta(days=45)


def infer(warehouse: Warehouse) -> SemanticModel:
    tables = {name: table for name, table in warehouse.catalog.tables.items() if table.stacked_into is None}
    words = table_words(list(tables))
    known = frozenset(word for each in words.values() for word in each.split())
    entities = {name: infer_entity(table, words[name], known) for name, table in tables.items()}

    probe = Probe(warehouse, warehouse.root / ".tieout" / "cache" / "inference.json")
    relationships = infer_relationships(entities, probe)
    links: dict[str, list[Relationship]] = defaultdict(list)
    for relationship in relationships:
        links[relationship.table].append(relationship)
    entities = {name: _with_pointers(entity, links[name]) for name, entity in entities.items()}
    entities = {name: with_derived(entity, entities, links[name], probe) for name, entity in entities.items()}
    probe.save()
    return SemanticModel(entities, _as_of(entities), relationships)


def _with_pointers(entity: Entity, links: list[Relationship]) -> Entity:
    """A number that points to another table is a key, whatever it is called."""
    pointers = {name for link in links for name in link.columns if entity.fields[name].role == "measure"}
    keys = {name: replace(entity.fields[name], role="key", unit=None, additive=False) for name in pointers}
    return replace(entity, fields=entity.fields | keys, measure=None if entity.measure in keys else entity.measure)


def _as_of(entities: dict[str, Entity]) -> date:
    """Today for data that is kept up to date; for an old extract, the last day on which anything happened."""
    today = date.today()
    profiles = (entity.fields[entity.time].profile for entity in entities.values() if entity.time)
    days = [profile.high for profile in profiles if profile and isinstance(profile.high, date)]
    latest = max((day.date() if isinstance(day, datetime) else day for day in days), default=today)
    return today if latest > today - STILL_CURRENT else latest
