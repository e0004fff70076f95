"""Rows that a question leaves out without saying so."""

from dataclasses import replace
from itertools import pairwise

from tieout.language.lexicon import look_up
from tieout.language.vocabulary import name_words
from tieout.parser.scene import Scene
from tieout.parser.schema import is_figure
from tieout.semantic import query as q
from tieout.semantic.model import Entity
from tieout.semantic.naming import singular

_NOW = frozenset({("the", "moment"), ("right", "now"), ("at", "present")})


def with_own_kind(scene: Scene, query: q.Query) -> q.Query:
    """Where a sheet of invoices also holds credit notes and payments, "invoices" are those of that type."""
    entity = scene.schema.entities[query.table]
    noun = entity.words.split()[-1]
    if not any(noun in (singular(word), *look_up(word).bases) for word in scene.all_words):
        return query
    for field in entity.with_words("dimension", {"type", "kind"}):
        column, values = q.Column(entity.name, field.name), field.profile.common if field.profile else ()
        own = [value for value in values if singular(str(value).casefold()) == noun]
        if len(own) == 1 < len(values) and column not in q.walk(query):
            return replace(query, where=q.all_of(query.where, q.Compare("=", column, q.Value(own[0]))))
    return query


def with_current_only(scene: Scene, query: q.Query) -> q.Query:
    """The staff that there are "at the moment" are those who have not left."""
    entity = scene.schema.entities[query.table]
    now = "currently" in scene.words or not _NOW.isdisjoint(pairwise(scene.all_words))
    if not (now and entity.span and lasts(entity) and is_figure(query.select)):
        return query
    closed = q.Column(entity.name, entity.span[1])
    if closed in q.walk(query) or entity.with_words("dimension", {"status"}):
        return query
    return replace(query, where=q.all_of(query.where, q.Missing(closed)))


def lasts(entity: Entity) -> bool:
    """Whether a row is something that goes on, like a membership, and not something that happens, like an order."""
    return entity.span is not None and not name_words("lapsing").isdisjoint(entity.fields[entity.span[1]].words.split())
