"""Rules for the first and last of a thing's rows: "whose last order was in May", "new customers", "days since"."""

from typing import cast

from tieout.linking.meanings import Condition, Operator, Phrase, Table, Term
from tieout.parser.grammar.durations import DURATIONS, as_date
from tieout.parser.grammar.patterns import rule
from tieout.parser.phrases import Having
from tieout.parser.scene import Scene
from tieout.parser.search import Unfit
from tieout.semantic import query as q

_ENDS: dict[str | None, q.Function] = {"early": "min", "late": "max", "recent": "max"}


def _end_tested(table: str, function: q.Function, period: q.During) -> Having:
    end = q.Aggregate(function, table, period.of)
    return Having(table, end, q.During(end, period.start, period.end))


@rule("most table|date? condition")
def first_or_last(scene: Scene, word: Operator, rows: Table | Term | None, period: Condition) -> Having | None:
    """Customers "whose first order was in 2024" had none before it."""
    test, owners = period.filter, scene.things_before(word)
    own = scene.led_by(word, "whose") or scene.all_words[word.start - 1] in ("their", "its", "his", "her")
    acted = rows is not None and rows.verbal
    if not (isinstance(test, q.During) and word.scale in _ENDS and owners and (own or acted)):
        return None
    if not scene.schema.may_group(owners[0], period.table):
        return None
    return _end_tested(period.table, _ENDS[word.scale], test)


def newcomers(scene: Scene) -> None:
    """With no date of their own, "new customers" are those whose first row is in the period."""
    noun = next((each for each in scene.phrases if scene.lead(each)[-1:] == ("new",)), None)
    if not isinstance(noun, Table) or scene.schema.entities[noun.table].time:
        return
    if any(
        isinstance(each.expression, q.TimeBucket) and not scene.schema.determines(noun.table, each.table)
        for each in scene.terms("attribute")
    ):
        raise Unfit(f'{noun.table} has no date to count "new" ones by. Ask about one period at a time.')
    for period in scene.every(Condition):
        if not scene.schema.determines(noun.table, period.table) and isinstance(period.filter, q.During):
            scene.put(_end_tested(period.table, "min", period.filter), period)


@rule("grain when most? table|date")
def time_since(scene: Scene, unit: Operator, since: Operator, end: Operator | None, rows: Phrase) -> Term | None:
    """As in "days since the last order"."""
    dated = as_date(scene, rows)
    if scene.said(since).lower() != "since" or not unit.plural or unit.variant not in DURATIONS[3:] or dated is None:
        return None
    if end is not None and end.scale not in _ENDS:
        return None
    start = q.Aggregate(_ENDS[end.scale], dated.table, dated.expression) if end else dated.expression
    gap = q.DateDiff(cast(q.TimeUnit, unit.variant), start, q.Value(scene.schema.model.as_of))
    return Term(dated.table, gap, "total" if end else "measure")
