"""Work out a semantic model from the data alone."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import date, datetime, timedelta

from tieout.answer import MAX_ROWS
from tieout.language.vocabulary import name_words
from tieout.semantic.inference.balances import with_open_balance
from tieout.semantic.inference.derived import with_derived
from tieout.semantic.inference.entities import infer_entity
from tieout.semantic.inference.probe import Probe
from tieout.semantic.inference.relationships import infer_relationships
from tieout.semantic.inference.wording import table_words
from tieout.semantic.model import Entity, Relationship, SemanticModel
from tieout.semantic.strays import without_strays
from tieout.warehouse import Warehouse
from tieout.warehouse.catalog import StoredTable
from tieout.warehouse.quoting import identifier

STILL_CURRENT = timedelta(days=45)
_YEAR = timedelta(days=365)
_LATEST_ROWS = 10_000
_ROWS_TO_JUDGE_BY = 10


def infer(warehouse: Warehouse) -> SemanticModel:
    tables = {name: table for name, table in warehouse.catalog.tables.items() if table.stacked_into is None}
    whole = table_words(list(tables))
    words = whole | _sheet_words(tables.values(), whole)
    known = frozenset(word for each in words.values() for word in each.split())
    entities = {name: infer_entity(table, words[name], known) for name, table in tables.items()}
    for name in (name for name in tables if whole[name] != words[name]):
        entities[name] = replace(entities[name], synonyms=(*entities[name].synonyms, whole[name]))

    probe = Probe(warehouse, warehouse.root / ".tieout" / "cache" / "inference.json")
    relationships = infer_relationships(entities, probe)
    links: dict[str, list[Relationship]] = defaultdict(list)
    for relationship in relationships:
        links[relationship.table].append(relationship)
    entities = {name: _with_pointers(entity, links[name]) for name, entity in entities.items()}
    entities = {name: with_derived(entity, entities, links[name], probe) for name, entity in entities.items()}
    pointing: dict[str, list[Relationship]] = defaultdict(list)
    for relationship in relationships:
        pointing[relationship.to_table].append(relationship)
    entities = {name: with_open_balance(entity, entities, pointing[name]) for name, entity in entities.items()}
    as_of = _as_of(entities.values(), probe)
    probe.save()
    return SemanticModel(entities, as_of, relationships)


def _sheet_words(tables: Iterable[StoredTable], words: dict[str, str]) -> dict[str, str]:
    """A workbook's sheets go by their own names, where no other table does."""
    sheets: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for table in (each for each in tables if each.files):
        sheets[table.files].append(table.name)
    short = {name: each for names in sheets.values() if len(names) > 1 for name, each in table_words(names).items()}
    taken = Counter((words | short).values())
    return {name: each for name, each in short.items() if taken[each] == 1 and each not in name_words("table_noise")}


def _with_pointers(entity: Entity, links: list[Relationship]) -> Entity:
    """A number that points to another table is a key, whatever it is called."""
    pointers = {name for link in links for name in link.columns if entity.fields[name].role == "measure"}
    keys = {name: replace(entity.fields[name], role="key", unit=None, additive=False) for name in pointers}
    return replace(entity, fields=entity.fields | keys, measure=None if entity.measure in keys else entity.measure)


def _as_of(entities: Iterable[Entity], probe: Probe) -> date:
    """Today for data that is kept up to date; for an old extract, the last day on which anything happened."""
    today, latest = date.today(), None
    entities = map(_dated_by_events, entities)
    ends = [(high, entity) for entity in entities if (high := _highest(entity))]
    for high, entity in sorted(ends, key=lambda end: end[0], reverse=True):
        if latest is None or high > latest:
            latest = max(latest or date.min, _last_day(entity, high, today, probe))
        if latest > today - STILL_CURRENT:
            return today
    return latest or today


def _dated_by_events(entity: Entity) -> Entity:
    """A schedule runs on past the day of the export, though its payments do not."""
    if entity.time and entity.span and "due" in entity.fields[entity.time].words.split():
        return replace(entity, time=entity.span[1])
    return entity


def _highest(entity: Entity) -> date | None:
    profile = entity.fields[entity.time].profile if entity.time else None
    high = profile.high if profile else None
    return high.date() if isinstance(high, datetime) else high if isinstance(high, date) else None


def _last_day(entity: Entity, high: date, today: date, probe: Probe) -> date:
    """A stray date is taken for a slip only in the future, or over a year after the rest."""
    is_ahead = high > today
    if not is_ahead and (high > today - STILL_CURRENT or probe.table(entity).sampled):
        return high
    rows = _rows_by_day(entity, probe)
    days = without_strays(rows, least=int(is_ahead and sum(rows.values()) >= _ROWS_TO_JUDGE_BY))
    return days[-1] if days and (is_ahead or high - days[-1] > _YEAR) else high


def _rows_by_day(entity: Entity, probe: Probe) -> dict[date, int]:
    """For the latest days. Of a table too large to scan, only the latest rows are read, which an index can find."""
    assert entity.time
    time = identifier(entity.time)
    dated = f"SELECT {time} AS moment FROM {identifier(*entity.path)} WHERE {time} IS NOT NULL"
    dated += f" ORDER BY {time} DESC LIMIT {_LATEST_ROWS}" if probe.table(entity).sampled else ""
    days = f"SELECT CAST(moment AS DATE) AS on_day, count(*) AS n FROM ({dated}) AS dated GROUP BY 1"
    rows = probe.rows(
        f"SELECT year(on_day), month(on_day), day(on_day), n FROM ({days}) AS days "
        f"ORDER BY on_day DESC LIMIT {MAX_ROWS}"
    )
    return {date(year, month, day): n for year, month, day, n in rows if year and 0 < year <= date.max.year}
