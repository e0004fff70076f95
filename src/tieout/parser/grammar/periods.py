"""Rules for periods: "in March", "since last year", "open on 30 June"."""

from dataclasses import replace
from datetime import date, datetime, timedelta

from tieout.linking.meanings import Calendar, Condition, Operator, Period, Phrase, Table, Term
from tieout.linking.periods import PLACEHOLDER_YEAR, Clock, read_period, shifted
from tieout.linking.tokens import question_words
from tieout.months import MONTHS_IN
from tieout.parser.grammar.dates import asks_for_a_position, cannot_wind_back, date_for, is_looked_up, is_year
from tieout.parser.grammar.filters import both, equals
from tieout.parser.grammar.patterns import rule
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
        if _means_now(scene, when) or _open_at(scene, when):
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
        when_dated = replace(when, period=_with_year(scene, when, term))
        if when_dated.period.relative:
            scene.notes.append(f'"{scene.said(when)}" counts from {scene.schema.model.as_of}.')
        scene.put(Condition(term.table, _during(term, when_dated), term.expression), when)


def _only_dates(scene: Scene, term: Term) -> bool:
    """Whether "by close date" says which date the periods are of, rather than asking for a row a day."""
    if len(scene.every(When)) > 1:
        return False
    aside = scene.led_by(term, ",", "(", "based") or bool(scene.operators("growth"))
    return (
        scene.trail.which("by_date", ["basis", "group"] if aside else ["group", "basis"], f"aside:{aside}") == "basis"
    )


def _means_now(scene: Scene, when: When) -> bool:
    """A rule applied as things stand filters on no date: "who should go on hold this week?"."""
    as_of = scene.schema.model.as_of
    present = when.period.first <= as_of < when.period.after and (when.period.relative or when.relation == "at")
    ruled = any(isinstance(each.filter, q.Meets) for each in scene.every(Condition))
    advising = bool({"should", "must", "need", "can"} & scene.words) and ruled
    defined = any(isinstance(term.expression, q.Metric) for term in scene.terms("total")) and (
        when.relation == "at" or when.period.grain == "day"
    )
    compares = len(scene.every(When)) > 1 or scene.operators("growth", "versus", "grain", "every")
    defined = defined or (when.relation == "=" and not compares and asks_for_a_position(scene))
    if (
        not present
        or not (advising or defined or (ruled and when.period.grain == "day"))
        or scene.terms("event", "time")
    ):
        return False
    scene.notes.append(f'Read "{scene.said(when)}" as the position on {as_of}.')
    scene.remove(when)
    return True


def _during(term: Term, when: When) -> q.Filter:
    start, end = bounds_of(when)
    if not is_year(term):
        return q.During(term.expression, start, end)
    if start and end and end.year == start.year + 1:
        return q.Compare("=", term.expression, q.Value(start.year))
    low = q.Compare(">=", term.expression, q.Value(start.year)) if start else None
    return both(low, q.Compare("<=", term.expression, q.Value(end.year - 1)) if end else None)


def _with_year(scene: Scene, when: When, term: Term) -> Period:
    """A period with no year takes that of its neighbour, of the question before, or the latest that has data."""
    period, as_of = when.period, scene.schema.model.as_of
    high = term.field.profile.high if term.field and term.field.profile else None
    reached = date(high, 12, 31) if isinstance(high, int) else high.date() if isinstance(high, datetime) else high
    latest = min(reached if isinstance(reached, date) else as_of, max(as_of, date.today()))
    if period.latest:
        words = f"this {period.grain}"
        return replace(read_period(words, Clock(latest))[0], relative=False) if period.grain else period
    if not period.yearless:
        return period
    years = [other.period.first.year for other in scene.every(When) if not other.period.yearless]
    tests = (*(each.filter for each in scene.every(Condition)), scene.previous)
    years += [node.start.year for node in q.walk(tests) if isinstance(node, q.During) and node.start]
    if not years:
        years = [latest.year - (shifted(period, 12 * (latest.year - PLACEHOLDER_YEAR)).first > latest)]
        scene.notes.append(f'Read "{scene.said(when)}" as in {years[0]}, the latest that the data reaches.')
    return shifted(period, 12 * (years[0] - PLACEHOLDER_YEAR))


def _open_at(scene: Scene, when: When) -> bool:
    """What had begun and not yet ended: "open on 30 June", "headcount at the end of 2020"."""
    states: list[Table | Term | Condition] = [
        each
        for each in scene.every(Condition)
        if scene.said(each).lower() in question_words("still_open") and not isinstance(each.filter, q.Meets)
    ]
    heads = any(each.variant == "people" for each in scene.operators("count"))
    if when.relation != "at" and not (when.period.grain == "day" and when.relation == "=" and (states or heads)):
        return False
    if any(isinstance(term.expression, q.Metric) or is_looked_up(term) for term in scene.terms("measure", "total")):
        raise cannot_wind_back(scene)
    staff = [name for name in scene.schema.entities if heads and scene.schema.is_person(name)]
    tables = (*(state.table for state in states), *staff, *scene.tables_around(when))
    table = next((name for name in tables if scene.schema.entities[name].span), None)
    if table is None or (span := scene.schema.entities[table].span) is None:
        return False

    opened, closed = (scene.schema.term(table, name) for name in span)
    day = _with_year(scene, when, opened).after - timedelta(days=1)
    scene.put(Condition(table, q.OpenAt(opened.expression, closed.expression, day), closed.expression), when)
    scene.remove(*states)
    for event in scene.terms("event"):
        # "Billed but not yet paid" says in other words that it was open.
        no = scene.last(event)
        if event.expression == closed.expression and no is not None and no.tag == "not":
            scene.remove(no, event)
    return True


@rule("calendar")
def weekdays(scene: Scene, days: Calendar) -> Condition:
    term = date_for(scene, days, needs_days=True)
    part = q.DatePart("weekday", term.expression)
    return Condition(term.table, equals(part, days.days), part)
