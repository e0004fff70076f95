"""The ways in which a measure's rows can be split, in its own table and in those that each row points to."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from tieout.analysis.subject import Subject, measured_tables
from tieout.language.vocabulary import section
from tieout.semantic import query as q
from tieout.semantic.joins import Hop, JoinGraph
from tieout.semantic.kinds import metric_of
from tieout.semantic.model import Entity, Field, SemanticModel
from tieout.semantic.naming import split_name
from tieout.semantic.reading import label
from tieout.warehouse.catalog import Scalar

MAX_DIMENSIONS = 24
MAX_MEMBERS = 20_000
_UNCOUNTED = 30
"""The members that a derived field, which has no profile, is taken to have."""
_NOT_THEN = re.compile(r"\b(?:as_of|select)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Dimension:
    words: str
    value: q.Expression
    key: tuple[q.Expression, ...] = ()
    """Tells apart members that have the same name."""
    members: int = MAX_MEMBERS
    """About how many it has."""
    yes: Scalar | None = None
    """For a flag, the stored value that means yes."""

    @property
    def groups(self) -> tuple[q.Expression, ...]:
        return (self.value, *self.key)

    @property
    def is_familiar(self) -> bool:
        return self.words.rpartition(" ")[2] in section("analysis", "columns")["familiar"]

    def name_of(self, member: tuple[Any, ...], among: Iterable[tuple[Any, ...]] = ()) -> str:
        """With its key, if another member has the same name."""
        value, *key = member
        if value is None or not str(value).strip():
            name = "(blank)"
        elif isinstance(value, bool) or (self.yes is not None and not isinstance(value, str)):
            name = "yes" if value == (True if self.yes is None else self.yes) else "no"
        else:
            name = str(value)
        namesakes = any(other[0] == value and other != member for other in among)
        return f"{name} ({', '.join(map(str, key))})" if namesakes else name


def dimension_of(groups: tuple[q.Expression, ...], model: SemanticModel) -> Dimension | None:
    """The one dimension that a query is grouped by, which may be a name with its key; None if it has several."""
    if len(groups) == 1:
        return Dimension(label(groups[0], model), groups[0])
    columns = [node for node in q.walk(groups) if isinstance(node, q.Column)]
    entity = model.entities[columns[0].table]
    if {(each.table, each.via) for each in columns} != {(entity.name, columns[0].via)}:
        return None
    if {each.name for each in columns} <= {*entity.label, *entity.key}:
        return _whole(entity, columns[0].via)
    return None


def dimensions_of(subject: Subject, model: SemanticModel) -> list[Dimension]:
    """The nearest first. Each of the measure's rows belongs to just one member of each."""
    graph, tables = JoinGraph(model), measured_tables(subject.measure, model)
    rows, used = model.entities[tables[0]].rows, _columns_measured(subject, model)
    joining = {(each.table, name) for each in model.relationships for name in each.columns}
    found: list[tuple[int, Entity, Dimension]] = []
    for entity in model.entities.values():
        paths = [graph.path(table, entity.name, None, subject.through) for table in tables]
        if any(path is None or not all(_leads_to_one(hop, model) for hop in path) for path in paths):
            continue
        hops = len(paths[0] or ())
        own = _own(entity, joining | used, parent=hops > 0)
        found += [(hops, entity, each) for each in own if 1 < each.members <= min(MAX_MEMBERS, rows / 2)]
    found = sorted(found, key=lambda each: (each[0], each[2].members))
    kept = sorted(found, key=lambda each: not each[2].is_familiar)[:MAX_DIMENSIONS]
    words = [dimension.words for *_, dimension in kept]
    return [
        replace(each, words=f"{entity.words} {each.words}") if hops and words.count(each.words) > 1 else each
        for hops, entity, each in found
        if (hops, entity, each) in kept
    ]


def _leads_to_one(hop: Hop, model: SemanticModel) -> bool:
    """A table that points back at only a few of the rows says little about the rest."""
    return hop.forward or (not hop.to_many and 2 * model.entities[hop.end].rows > model.entities[hop.start].rows)


def _own(entity: Entity, skipped: set[tuple[str, str]], *, parent: bool) -> Iterator[Dimension]:
    # A row with a date but no name is an event, such as an order, which belongs to one period.
    if parent and (entity.label or (len(entity.key) == 1 and not entity.time)):
        yield _whole(entity, None)
    for field in entity.fields.values():
        profile = field.profile
        members = profile.distinct + bool(profile.missing) if profile else len(field.values) or _UNCOUNTED
        if (entity.name, field.name) in skipped or not _splits(field):
            continue
        if parent and (field.name in (*entity.label, *entity.key) or field.role == "key"):
            continue
        if not (parent and profile and members > 0.8 * entity.rows > 4):  # That is another name for the row.
            yield Dimension(field.words, q.Column(entity.name, field.name), members=members, yes=field.yes)


def _splits(field: Field) -> bool:
    if field.role not in ("dimension", "flag", "key") or field.applies_to or _NOT_THEN.search(field.sql or ""):
        return False
    words = section("analysis", "columns")
    of_today = not set(words["of_today"]).isdisjoint(split_name(f"{field.name} {field.sql or ''}"))
    return not of_today and set(words["not_dimensions"]).isdisjoint(split_name(field.name))


def _whole(entity: Entity, via: str | None) -> Dimension:
    names = tuple(q.Column(entity.name, name, via) for name in entity.label or entity.key)
    key = tuple(q.Column(entity.name, name, via) for name in entity.key if entity.label and name not in entity.label)
    return Dimension(entity.words, names[0] if len(names) == 1 else q.Joined(names), key, entity.rows)


def _columns_measured(subject: Subject, model: SemanticModel) -> set[tuple[str, str]]:
    """A rate split by the very column that it counts explains nothing."""
    used = set()
    for node in q.walk(subject.measure):
        if isinstance(node, q.Column):
            used.add((node.table, node.name))
        elif isinstance(node, q.Metric):
            metric = metric_of(node, model)
            used |= {(metric.table, name) for name in re.findall(r"\w+", metric.sql)}
    return used
