"""Rules for splitting by time: "by month", "weekly", "the trend"."""

from datetime import date
from typing import cast

from tieout.linking.meanings import Condition, Number, Operator, Term
from tieout.parser.grammar.dates import date_for, is_year
from tieout.parser.grammar.positions import recurring
from tieout.parser.phrases import Bound
from tieout.parser.scene import Scene
from tieout.parser.search import Unfit
from tieout.semantic import query as q
from tieout.semantic.spans import lasts

_BUCKETS = ("day", "week", "month", "quarter", "year", "fiscal_year", "fiscal_quarter")


def buckets(scene: Scene) -> None:
    """As in "by month", "weekly", "which day of the week"."""
    words = scene.operators("grain", "every")
    for word in words:
        trend = word.variant == "trend"
        if trend and len(words) > 1:
            scene.remove(word)
            continue
        last = scene.last(word)
        if (
            word.kind == "grain"
            and isinstance(last, Bound | Number)
            and not scene.lead(word)
            and not scene.operators("most")
        ):
            continue
        term = date_for(scene, word, needs_days=word.variant not in ("year", "fiscal_year", "trend"))
        entity = scene.schema.entities[term.table]
        began = entity.span is not None and term.expression == q.Column(entity.name, entity.span[0])
        active = any(scene.said(each).lower() == "active" for each in scene.every(Condition)) and lasts(entity)
        unsaid = not (scene.said_dates or scene.previous or "new" in scene.words)
        if began and unsaid and (active or (recurring(scene) and not scene.named)):
            raise Unfit("That is a figure for a date. Ask for it at the end of one period, or by when they began.")
        counts_them = word.kind == "every" and last is not None and last.tag == "count" and not scene.lead(word)
        if counts_them and term.field is not None and term.field.words == word.variant:
            # In "how many monthly statements", where there is one a month, that is only what they are.
            scene.remove(word)
            continue
        grain = _trend_grain(scene, term) if trend else word.variant
        bucket: q.Expression
        if is_year(term) and grain == "fiscal_year" and not (term.field and "fiscal" in term.field.words):
            raise Unfit
        if is_year(term):
            bucket = term.expression
        elif grain in ("hour", "weekday"):
            bucket = q.DatePart(cast(q.Part, grain), term.expression)
        elif grain in _BUCKETS:
            bucket = q.TimeBucket(cast(q.Grain, grain), term.expression)
        else:
            raise Unfit
        if grain == "hour" and term.field is not None and term.field.kind == "date":
            raise Unfit(f"{term.field.words.capitalize()} holds no time of day.")
        anchor = term if scene.holds(term) and term.role == "time" else None
        placed = scene.put(Term(term.table, bucket, "attribute", plural=word.plural), word)
        scene.remove(anchor)
        # "Average monthly revenue" is one figure: the average of the months' totals.
        over_periods = last is not None and last.tag in ("aggregate", "most") and not scene.lead(word) and not trend
        if over_periods and getattr(last, "variant", None) == "sum" and word.variant == "year":
            scene.trail.note("total_annual")
        if counts_them:
            scene.trail.note("every_before_noun")
        if word.kind == "every" and not (over_periods and getattr(last, "variant", None) in ("avg", "median")):
            scene.phrases.insert(scene.index(placed), Operator("each", "split", start=placed.start, end=placed.start))


def _trend_grain(scene: Scene, term: Term) -> str:
    profile = term.field.profile if term.field else None
    spans = [
        (n.end - n.start).days
        for each in scene.every(Condition)
        if isinstance(n := each.filter, q.During) and n.start and n.end
    ]
    if not spans and profile and isinstance(profile.low, date) and isinstance(profile.high, date):
        spans = [(profile.high - profile.low).days]
    days = min(spans, default=365)
    return "day" if days <= 62 else "month" if days <= 366 * 6 else "year"
