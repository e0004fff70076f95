"""Rows that a question leaves out without saying so."""

from dataclasses import replace
from datetime import timedelta
from itertools import pairwise

from tieout.language.lexicon import look_up
from tieout.language.vocabulary import name_words
from tieout.linking.tokens import question_words
from tieout.parser.scene import Scene
from tieout.parser.schema import is_figure
from tieout.semantic import query as q
from tieout.semantic.model import Entity
from tieout.semantic.naming import singular
from tieout.semantic.outcomes import outcomes_of
from tieout.semantic.spans import lasts, shows_open_rows

_NOW = frozenset({("the", "moment"), ("right", "now"), ("at", "present")})
_PLANNED_AHEAD = timedelta(days=90)
"""End dates this far past the as-of date are those of terms, and not of things that have ended."""
_TERM_ENDS = frozenset({"end", "ends", "expiry", "expiration", "expires", "until", "to"})
_EXPECTED = frozenset({"expected", "due", "will", "forecast", "closing", "date", "pipeline"})
_WHOLE_SHEET = frozenset({"rows", "table", "sheet", "file"})
_REVERSALS = frozenset({"credit", "refund", "return", "reversal", "adjustment", "quote", "estimate", "proforma"})
_RUN_RATES = frozenset({"mrr", "arr"})
_EVER = frozenset({"ever", "all", "had", "record", "records", "file", "data", "including"})


def with_own_kind(scene: Scene, query: q.Query) -> q.Query:
    """Where a sheet of invoices also holds credit notes and payments, "invoices" are those of that type."""
    entity = scene.schema.entities[query.table]
    noun = entity.words.split()[-1]
    named = any(noun in (singular(word), *look_up(word).bases) for word in scene.all_words)
    if not named or not _WHOLE_SHEET.isdisjoint(scene.all_words):
        return query
    for field in entity.with_words("dimension", {"type", "kind"}):
        column, values = q.Column(entity.name, field.name), field.profile.common if field.profile else ()
        own = [value for value in values if singular(str(value).casefold()) == noun]
        others = {singular(word) for value in values if value not in own for word in str(value).casefold().split()}
        if len(own) == 1 and others & (_REVERSALS | name_words("payments")) and column not in q.walk(query):
            return replace(query, where=q.all_of(query.where, q.Compare("=", column, q.Value(own[0]))))
    return query


def with_current_only(scene: Scene, query: q.Query) -> q.Query:
    """The staff that "we have", and "our MRR", leave out those who have left."""
    entity = scene.schema.entities[query.table]
    if not (entity.span and lasts(entity) and is_figure(query.select)) or scene.previous:
        return query
    pairs = set(pairwise(scene.all_words))
    now = "currently" in scene.words or not _NOW.isdisjoint(pairs)
    perfect = any(word == "have" and after.endswith("ed") for word, after in pairs)
    present = "did" not in scene.words and ((("we", "have") in pairs and not perfect) or ("work", "in") in pairs)
    totals = [node for node in q.walk(query.select) if isinstance(node, q.Aggregate) and node.function == "sum"]
    summed = (node for node in q.walk(totals) if isinstance(node, q.Column))
    running = any((field := scene.schema.field_of(each)) and _RUN_RATES & set(field.words.split()) for each in summed)
    closed, ended = q.Column(entity.name, entity.span[1]), entity.fields[entity.span[1]].profile
    if not (now or present or running) or not (ended and ended.missing) or not _EVER.isdisjoint(scene.all_words):
        return query
    for field in filter(None, map(scene.schema.field_of, (n for n in q.walk(query) if isinstance(n, q.Column)))):
        if field.role == "time" or not (name_words("lapsing") | {"status", "active"}).isdisjoint(field.words.split()):
            return query
    going: q.Filter = q.Missing(closed)
    as_of = scene.schema.model.as_of
    termed = not _TERM_ENDS.isdisjoint(entity.fields[closed.name].words.split())
    if termed and str(ended.high)[:10] > str(as_of + _PLANNED_AHEAD):
        going = q.Not(q.During(closed, None, as_of + timedelta(days=1)))
    return replace(query, where=q.all_of(query.where, going))


def with_outcome(scene: Scene, query: q.Query) -> q.Query:
    """A deal that is still open or was lost is not revenue, and an open one has not closed, whatever its date says."""
    entity = scene.schema.entities[query.table]
    outcomes = outcomes_of(entity)
    if (
        outcomes is None
        or not entity.span
        or scene.previous
        or outcomes.column in q.walk((query.where, query.group_by))
    ):
        return query
    words, closed = set(scene.all_words), q.Column(entity.name, entity.span[1])
    if words & _EXPECTED or q.Missing(closed) in q.conjuncts(query.where):
        return query
    money = any(isinstance(node, q.Aggregate) and node.function == "sum" for node in q.walk(query.select))
    closes = bool(words & {"close", "closed", "cycle"})
    if (
        money
        and outcomes.column not in q.walk(query)
        and (_speaks_of_sales(scene, entity) or (closes and "we" in words) or _ranks_by_nothing_said(scene, query))
    ):
        return replace(query, where=q.all_of(query.where, outcomes.won))
    if closes and not (shows_open_rows(entity) or outcomes.all_decided):
        return replace(query, where=q.all_of(query.where, outcomes.decided))
    return query


def _ranks_by_nothing_said(scene: Scene, query: q.Query) -> bool:
    """As in "our top rep"."""
    words = set(scene.all_words)
    things = {each.table for each in query.group_by if isinstance(each, q.Column)}
    ranked = bool(words & {"top", "best"} and query.order and things) and query.table not in things
    return ranked and words.isdisjoint({"by", "amount", "value"})


def _speaks_of_sales(scene: Scene, entity: Entity) -> bool:
    """Unless that is what the amount is called, or it only says which rep."""
    named = entity.fields[entity.measure].words.split() if entity.measure else []
    return any(
        word in ("revenue", "sales", "sold")
        and word not in named
        and not (word == "sales" and look_up(after).parts[:1] == "n" and after not in question_words("function"))
        for word, after in pairwise([*scene.all_words, "."])
    )
