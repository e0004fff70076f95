"""Rules for periods: "in March", "since last year"."""

from dataclasses import replace
from datetime import timedelta

from tieout.linking.meanings import Calendar, Condition, Operator, Period, Phrase, Term
from tieout.linking.periods import PLACEHOLDER_YEAR, shifted
from tieout.months import MONTHS_IN
from tieout.parser.grammar.dates import (
    date_for,
    is_year,
    with_year,
)
from tieout.parser.grammar.filters import both, equals
from tieout.parser.grammar.patterns import rule
from tieout.parser.grammar.positions import is_position
from tieout.parser.phrases import When, bounds_of
from tieout.parser.scene import Scene
from tieout.parser.search import Unfit
from tieout.semantic import query as q


@rule("period compare period")
def compared_periods(scene: Scene, first: Period, word: Operator, second: Period) -> list[Phrase]:
    """As in "2024 over 2023"."""
    return [first, replace(word, kind="versus", variant="versus"), second]


@rule("period")
def range_ends(scene: Scene, period: Period) -> list[Phrase] | None:
    """Growth "from 2023 to 2024" compares the two ends of the range."""
    changing = scene.operators("growth", "ratio")
    stepwise = scene.operators("every", "each") and scene.operators("every", "grain")
    if period.ends is None or not changing or stepwise:
        return None
    first, last = (
        replace(end, start=at, end=at + 1) for end, at in zip(period.ends, (period.start, period.end - 1), strict=True)
    )
    if period.yearless:
        first.yearless = last.yearless = True
    elif first.yearless:
        first = shifted(first, 12 * (period.first.year - PLACEHOLDER_YEAR))
    return [first, last]


@rule("grain period")
def week_of(scene: Scene, word: Operator, day: Period) -> Period | None:
    if (
        word.variant != "week"
        or word.plural
        or day.grain != "day"
        or day.yearless
        or not scene.led_only_by(day, "of", "starting", "beginning")
    ):
        return None
    monday = day.first - timedelta(days=day.first.weekday())
    return Period(monday, monday + timedelta(days=7), "week")


@rule("when|compare? period or_so?")
def related_period(scene: Scene, before: Operator | None, period: Period, after: Operator | None) -> When | None:
    word = before or after
    if before is not None and not scene.led_only_by(period, "than", "year", "of", "in", "on", "date", "to"):
        return None
    last = scene.last(before or period)
    if (
        before is not None
        and before.kind == "compare"
        and before.scale not in ("early", "late", "old", "new", "recent", "young")
        and not (last is not None and last.tag in ("time", "event"))
    ):
        return None
    spans = any(isinstance(node, q.During) for node in q.walk(scene.previous))
    if spans and period.relative and not {"previous", "prior", "next"}.isdisjoint(scene.said(period).lower().split()):
        # After an answer about 2023, the previous year is 2022, whatever today is.
        raise Unfit
    relation = word.variant if word and scene.said(word).lower() != "within" else "="
    if word is not None and word.scale in ("early", "old"):
        relation = {">": "<", "<": ">"}[relation]
    return When(period, relation)


def neighbouring_periods(scene: Scene) -> None:
    """Count "the year before" from the period beside it, or from that of the question before."""
    for word in scene.operators("earlier", "later"):
        months = MONTHS_IN[word.variant] * (-1 if word.kind == "earlier" else 1)
        spans = [when.period for when in scene.every(When)]
        spans += [
            Period(n.start, n.end) for n in q.walk(scene.previous) if isinstance(n, q.During) and n.start and n.end
        ]
        if scene.operators("growth") and (
            scene.operators("every") or any(each.variant == word.variant for each in scene.operators("grain"))
        ):
            scene.remove(word, *(each for each in scene.operators("versus") if each.end <= word.start))
        elif spans and not spans[0].yearless:
            scene.put(When(shifted(spans[0], months)), word)
        else:
            raise Unfit


def periods_to_conditions(scene: Scene) -> None:
    for when in scene.every(When):
        whole_years = all((day.month, day.day) == (1, 1) for day in (when.period.first, when.period.after))
        last, following = scene.last(when), scene.next(when)
        if is_position(scene, when):
            continue
        if (
            isinstance(last, Term)
            and last.role in ("time", "event")
            and isinstance(last.expression, q.Column)
            and not scene.new_sentence(when)
        ):
            # In "paid after the due date last year", the year is of the paying.
            before = scene.last(last)
            compared_with = before is not None and before.tag in ("when", "compare")
            term = (
                next(
                    (each for each in scene.before(last) if isinstance(each, Term) and each.role in ("time", "event")),
                    last,
                )
                if compared_with
                else last
            )
            asked = compared_with or not scene.before(last) or scene.led_by(last, "by") or scene.listed(last)
            if last.role == "time" and not asked:
                when = scene.put(when, last, when)
        else:
            term = date_for(scene, when, needs_days=not whole_years)
        if (
            isinstance(following, Term)
            and following.role == "time"
            and following.expression == term.expression
            and not scene.lead(following)
        ):
            scene.remove(following)
        if scene.holds(term) and term.role == "time" and scene.led_by(term, "by", "on") and _only_dates(scene, term):
            scene.remove(term)
        if is_year(term) and (not whole_years or when.period.yearless):
            raise Unfit
        when_dated = replace(when, period=with_year(scene, when, term))
        if when_dated.period.relative:
            scene.notes.append(f'"{scene.said(when)}" counts from {scene.schema.model.as_of}.')
        tests = [_during(each, when_dated) for each in (*_events_joined_to(scene, term), term)]
        scene.put(Condition(term.table, both(*tests), term.expression), when)


def _events_joined_to(scene: Scene, event: Term) -> list[Term]:
    """Those "hired and terminated in 2025" were both in that year."""
    first = scene.last(event) if scene.holds(event) and scene.lead(event) == ("and",) else None
    return [first] if isinstance(first, Term) and first.role == event.role == "event" and first.verbal else []


def _only_dates(scene: Scene, term: Term) -> bool:
    """Whether "by close date" says which date the periods are of, rather than asking for a row a day."""
    if len(scene.every(When)) > 1:
        return False
    aside = scene.led_by(term, ",", "(", "based") or bool(scene.operators("growth"))
    return (
        scene.trail.which("by_date", ["basis", "group"] if aside else ["group", "basis"], f"aside:{aside}") == "basis"
    )


def _during(term: Term, when: When) -> q.Filter:
    start, end = bounds_of(when)
    if not is_year(term):
        return q.During(term.expression, start, end)
    if start and end and end.year == start.year + 1:
        return q.Compare("=", term.expression, q.Value(start.year))
    low = q.Compare(">=", term.expression, q.Value(start.year)) if start else None
    return both(low, q.Compare("<=", term.expression, q.Value(end.year - 1)) if end else None)


@rule("calendar")
def weekdays(scene: Scene, days: Calendar) -> Condition:
    term = date_for(scene, days, needs_days=True)
    part = q.DatePart("weekday", term.expression)
    return Condition(term.table, equals(part, days.days), part)
