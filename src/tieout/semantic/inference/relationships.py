"""Which tables point to which: as declared, or from names confirmed by the values."""

from collections import defaultdict
from collections.abc import Iterator

from tieout.language.lexicon import look_up
from tieout.language.vocabulary import name_words, section
from tieout.semantic.inference.entities import stem
from tieout.semantic.inference.probe import Probe
from tieout.semantic.model import Entity, Field, Relationship
from tieout.warehouse.catalog import ForeignKey
from tieout.warehouse.quoting import identifier

Target = tuple[Entity, Field]
NAMED, HINTED = 0.5, 0.95
"""The share of a column's values that must be found in a key which its name names, or only hints at."""
MAX_TARGETS_TRIED = 4


def infer_relationships(entities: dict[str, Entity], probe: Probe) -> tuple[Relationship, ...]:
    found = [
        relationship
        for name in entities
        for key in probe.warehouse.catalog.tables[name].foreign_keys
        if (relationship := _declared(entities[name], key, entities, probe))
    ]
    taken = {(each.table, column) for each in found for column in each.columns}
    joined = {(each.to_table, each.to_columns, each.table) for each in found}
    targets = _Targets(entities)
    for entity in entities.values():
        for field in entity.fields.values():
            if (entity.name, field.name) in taken or not _may_point(field):
                continue
            for (target, key), needed in list(targets.of(entity, field))[:MAX_TARGETS_TRIED]:
                reverse = (entity.name, (field.name,), target.name)
                related = (
                    needed == HINTED
                    and field.role != "key"
                    and any(
                        (each.table, each.to_table) == (entity.name, target.name) and each.to_columns != (key.name,)
                        for each in found
                    )
                )
                if reverse not in joined and not related and _share_found(entity, field, target, key, probe) >= needed:
                    found.append(Relationship(entity.name, (field.name,), target.name, (key.name,)))
                    joined.add((target.name, (key.name,), entity.name))
                    break
    return tuple(dict.fromkeys(found))


def _declared(entity: Entity, key: ForeignKey, entities: dict[str, Entity], probe: Probe) -> Relationship | None:
    target = entities.get(key.to_table)
    if target is None or (target is entity and key.columns == key.to_columns):
        return None
    if _never_repeats(target, key.to_columns, probe):
        return Relationship(entity.name, key.columns, target.name, key.to_columns, declared=True)
    if _never_repeats(entity, key.columns, probe):
        return Relationship(target.name, key.to_columns, entity.name, key.columns, declared=True)
    return None


def _never_repeats(entity: Entity, columns: tuple[str, ...], probe: Probe) -> bool:
    if any(profile and profile.unique for profile in (entity.fields[name].profile for name in columns)):
        return True
    if (table := probe.table(entity)).sampled:
        return bool(table.primary_key) and set(table.primary_key) <= set(columns)
    names = ", ".join(map(identifier, columns))
    present = " AND ".join(f"{identifier(name)} IS NOT NULL" for name in columns)
    groups = f"SELECT 1 AS one FROM {identifier(*entity.path)} WHERE {present} GROUP BY {names} HAVING count(*) > 1"
    return probe.rows(f"SELECT count(*) FROM ({groups}) AS repeated") == [[0]]


def _may_point(field: Field) -> bool:
    counted = field.role == "measure" and (field.unit is not None or field.words.endswith("s"))
    return field.kind in ("integer", "text") and field.role not in ("time", "flag") and not counted


class _Targets:
    """The keys of every table, indexed by the words and values that suggest them."""

    def __init__(self, entities: dict[str, Entity]) -> None:
        self._paths = {entity.path for entity in entities.values() if len(entity.path) > 1}
        self._by_column: dict[str, list[Target]] = defaultdict(list)
        self._by_thing: dict[str, list[Target]] = defaultdict(list)
        self._by_value: dict[object, list[Target]] = defaultdict(list)
        for entity in entities.values():
            for field in entity.fields.values():
                if not (field.profile and field.profile.unique and _may_point(field)):
                    continue
                target, is_key = (entity, field), (field.name,) == entity.key
                # A lookup table of "mcc codes" is keyed by its mcc.
                is_key = is_key or (not entity.key and field.words == entity.words.removesuffix(" code"))
                if stem(field) not in ("", "id", "name", "code") and (is_key or field.role == "key"):
                    self._by_column[field.words].append(target)
                if is_key or (field.name,) == entity.label:
                    for thing in {entity.words, entity.words.split()[-1], *entity.synonyms}:
                        self._by_thing[thing].append(target)
                    for value in field.profile.common if field.kind == "text" else ():
                        self._by_value[value].append(target)

    def of(self, entity: Entity, field: Field) -> Iterator[tuple[Target, float]]:
        assert field.profile is not None
        seen = set()
        for (target, key), needed in self._suggested(entity, field):
            assert key.profile is not None
            own_key = (field.name,) == entity.key and stem(field) in ("", "id", entity.words)
            fits = key.kind == field.kind or (needed == NAMED and field.role == "key")
            # A table does not point into another schema when its own has a table of that name.
            nearer = (*entity.path[:-1], target.path[-1])
            fits = fits and (nearer == target.path or nearer not in self._paths)
            if key is not field and not own_key and fits and (target.name, key.name) not in seen:
                seen.add((target.name, key.name))
                yield (target, key), needed

    def _suggested(self, entity: Entity, field: Field) -> Iterator[tuple[Target, float]]:
        assert field.profile is not None
        thing = stem(field)
        words = thing.split()

        def elsewhere(targets: list[Target]) -> list[Target]:
            # Of several tables with this key, the one that it is named for; then one from the same file.
            others = [each for each in targets if each[0] is not entity]
            return sorted(others, key=lambda each: (each[0].words != thing, each[0].path[:-1] != entity.path[:-1]))

        for target, key in elsewhere(self._by_column.get(field.words, [])):
            if (
                (key.name,) == target.key
                or target.words == f"{key.words} code"
                or (field.profile.unique and target.rows >= entity.rows)
            ):
                yield (target, key), NAMED
        if field.words.count(" ") > 1:
            # A "home branch code" is a branch code.
            shorter = self._by_column.get(field.words.partition(" ")[2], [])
            yield from ((each, HINTED) for each in elsewhere(shorter) if (each[1].name,) == each[0].key)
        identifies = field.role == "key" or field.kind == "text"
        for start in range(len(words)):
            for named in elsewhere(self._by_thing.get(" ".join(words[start:]), [])):
                yield named, NAMED if identifies and not start else HINTED
        if set(field.words.split()) & name_words("superior") and len(entity.key) == 1:
            yield (entity, entity.fields[entity.key[0]]), 0.8
        if field.role == "key" or field.words.split()[-1] in ("by", "via", "to"):
            for word in words:
                # Beside a product id, an item id is something else.
                for related in sorted(
                    look_up(word).derived | _same_things(word) - set(map(stem, entity.fields.values()))
                ):
                    yield from ((target, HINTED) for target in elsewhere(self._by_thing.get(related, [])))
        if field.kind == "text" and field.profile.distinct >= 3 and not field.profile.unique:
            for value in field.profile.common[:10]:
                yield from ((target, HINTED) for target in elsewhere(self._by_value.get(value, [])))


def _same_things(word: str) -> set[str]:
    return {other for group in section("thesaurus", "words")["same"] if word in group for other in group}


def _share_found(entity: Entity, field: Field, target: Entity, key: Field, probe: Probe) -> float:
    ours, theirs = field.profile, key.profile
    assert ours is not None and theirs is not None
    bounds = (theirs.low, ours.low, ours.high, theirs.high)
    if ours.distinct == 0:
        return 0.0
    if numbers := [bound for bound in bounds if isinstance(bound, int)]:
        gapless = len(numbers) == 4 and numbers[3] - numbers[0] + 1 == target.rows
        if gapless and numbers == sorted(numbers):
            return 1.0
    if len(ours.common) == ours.distinct and len(theirs.common) == theirs.distinct and field.kind == key.kind:
        return len(set(ours.common) & set(theirs.common)) / ours.distinct
    if probe.table(target).sampled or probe.table(entity).source != probe.table(target).source:
        return NAMED if field.kind == key.kind else 0.0  # The values cannot be compared, so only the name can tell.
    mine, other = (
        identifier(f.name) if field.kind == key.kind else f"CAST({identifier(f.name)} AS TEXT)" for f in (field, key)
    )
    values = f"SELECT DISTINCT {mine} AS v FROM {probe.source(entity)} WHERE {mine} IS NOT NULL LIMIT 10000"
    keys = f"SELECT {other} AS k FROM {identifier(*target.path)}"
    rows = probe.rows(f"SELECT count(k), count(*) FROM ({values}) AS a LEFT JOIN ({keys}) AS b ON v = k")
    return float(rows[0][0] / max(rows[0][1], 1)) if rows else 0.0
