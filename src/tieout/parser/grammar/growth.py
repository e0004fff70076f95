"""Rules for change over time: "growth from 2023 to 2024", "month on month", "running total"."""

from dataclasses import replace
from typing import cast

from tieout.linking.meanings import Condition, Operator, Term
from tieout.linking.periods import add_months
from tieout.parser.grammar.dates import date_for
from tieout.parser.grammar.filters import MIRRORED, filtered
from tieout.parser.grammar.ratios import amount_near
from tieout.parser.phrases import Bound, Contrast, Having
from tieout.parser.scene import Scene
from tieout.parser.search import Unfit
from tieout.semantic import query as q

_PERIODS_IN = {("month", "year"): 12, ("quarter", "year"): 4, ("month", "quarter"): 3}


def growth(scene: Scene) -> None:
    words = scene.operators("growth")
    if not words:
        return
    word = words[0]
    step = next((each.variant for each in words if each.variant in ("week", "month", "quarter", "year")), None)
    relative = scene.in_percent or step is not None or any(each.variant == "relative" for each in words)
    size = next((each for each in scene.after(word) if isinstance(each, Bound)), None)
    relative = relative or (size is not None and size.number.unit == "%")
    total, phrase = amount_near(scene, word)
    bucket = next((t.expression for t in scene.terms("attribute") if isinstance(t.expression, q.TimeBucket)), None)
    bucket = bucket or next(
        (e for e in (scene.previous.group_by if scene.previous else ()) if isinstance(e, q.TimeBucket)), None
    )
    periods = _two_periods(scene, step) if bucket is None else None
    change: q.Expression
    if periods is not None:
        old, new = (filtered(total.expression, each) for each in periods)
        change = q.Arithmetic("-", new, old)
        change = (
            q.Named(q.Arithmetic("/", change, old), "growth", "%")
            if relative
            else q.Named(change, "change", total.field.unit if total.field else None)
        )
        scene.compared_figures = [old, new]
    else:
        if bucket is None:
            term = date_for(scene, word, needs_days=True)
            bucket = q.TimeBucket(cast(q.Grain, step or "year"), term.expression)
            scene.phrases += [
                Operator("each", "split", start=len(scene.tokens), end=len(scene.tokens)),
                Term(term.table, bucket, "attribute", start=len(scene.tokens), end=len(scene.tokens)),
            ]
        if step not in (None, bucket.grain) and (bucket.grain, step) not in _PERIODS_IN:
            raise Unfit
        change = q.Change(total.expression, relative, _PERIODS_IN.get((bucket.grain, step or ""), 1))
        scene.compared_figures = [total.expression]
    keep = phrase if phrase is not None and phrase.tag != "event" else None
    scene.remove(keep, *words[1:], *scene.operators("versus", "between"))
    falling = word.variant == "fall"
    selects = scene.lead(scene.phrases[0])[-1:] == ("which",) or any(
        scene.led_by(each, "whose", "where", "that", "who")
        for each in (word, keep)
        if each and scene.things_before(each)
    )
    if falling and size is not None:
        if size.operator[0] != ">":
            raise Unfit
        fall = replace(size.number, value=-size.number.value)
        scene.put(replace(size, operator=MIRRORED[size.operator], number=fall), size)
    if selects and not scene.operators("most") and not scene.every(Bound):
        scene.put(Having(total.table, change, q.Compare("<" if falling else ">", change, q.Value(0))), word)
    else:
        scene.put(Term(total.table, change, "total", features={"falling": float(falling)}), word)


def _two_periods(scene: Scene, step: str | None) -> tuple[q.Filter, q.Filter] | None:
    """The earlier and the later period; given one, the earlier is the one before it."""
    for contrast in scene.every(Contrast):
        if len(contrast.parts) != 2:
            raise Unfit
        first, second = (part.filter for part in contrast.parts)
        scene.remove(contrast)
        starts = [
            test.start if isinstance(test, q.During) else getattr(getattr(test, "right", None), "value", None)
            for test in (first, second)
        ]
        dated = (field := scene.schema.field_of(contrast.about)) is not None and field.role == "time"
        in_order = str(starts[0]) < str(starts[1]) if dated else scene.tokens[contrast.parts[1].start - 1].word == "to"
        return (first, second) if in_order else (second, first)
    for condition in scene.every(Condition):
        test = condition.filter
        if isinstance(test, q.During) and test.start and test.end and test.start.day == test.end.day == 1:
            months = 12 * (test.end.year - test.start.year) + test.end.month - test.start.month
            back = {"year": 12, "quarter": 3, "month": 1}.get(step or "", months)
            if back < months:
                return None
            if months not in (1, 3, 6, 12):
                raise Unfit
            scene.trail.note("growth_of_one_period")
            scene.remove(condition)
            return q.During(test.of, add_months(test.start, -back), add_months(test.end, -back)), test
    return None


def cumulative_totals(scene: Scene) -> None:
    """With no dates to run over, a cumulative amount is just the total."""
    dated = scene.operators("grain", "every") or scene.terms("time") or scene.previous is not None
    for word in scene.operators("running"):
        if not dated and scene.said(word).lower() == "cumulative":
            scene.put(replace(word, kind="aggregate", variant="sum"), word)


def running_totals(scene: Scene) -> None:
    for word in scene.operators("running"):
        total, phrase = amount_near(scene, word)
        scene.compared_figures = [total.expression]
        scene.put(replace(total, expression=q.Running(total.expression)), word, phrase)
