"""Rules for periods, time buckets and durations, and for the date that each refers to."""

from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import cast

from tieout.linking.meanings import Calendar, Condition, Number, Operator, Period, Phrase, Table, Term
from tieout.linking.periods import PLACEHOLDER_YEAR, Clock, read_period, shifted
from tieout.linking.tokens import fold, question_words
from tieout.parser.grammar.filters import both, compared, equals, time_factor, unit_of
from tieout.parser.grammar.patterns import rule
from tieout.parser.phrases import Bound, When, bounds_of
from tieout.parser.scene import Scene
from tieout.parser.search import Unfit
from tieout.semantic import query as q

_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_DURATIONS = ("second", "minute", "hour", "day", "week", "month", "year")
_BUCKETS = ("day", "week", "month", "quarter", "year", "fiscal_year", "fiscal_quarter")


def _is_year(term: Term) -> bool:
    return term.field is not None and term.field.kind == "integer"


def date_for(scene: Scene, phrase: Phrase, *, needs_days: bool) -> Term:
    """The date that a period or a time bucket refers to."""
    schema = scene.schema
    said = sorted(scene.terms("event", "time"), key=lambda term: abs(term.start - phrase.start))
    options = [(term, f"said:{term.role}") for term in said if isinstance(term.expression, q.Column)]
    earlier = [
        each for each in scene.every(Condition) if (field := schema.field_of(each.about)) and field.role == "time"
    ]
    columns = [each.about for each in earlier if isinstance(each.filter, q.During | q.Compare)]
    columns += [node.of for node in q.walk(scene.previous) if isinstance(node, q.During | q.TimeBucket)]
    columns += [
        node.left
        for node in q.walk(scene.previous)
        if isinstance(node, q.Compare) and (field := schema.field_of(node.left)) and field.role == "time"
    ]
    options += [(schema.term(c.table, c.name), "earlier") for c in columns if isinstance(c, q.Column)]
    # A status such as Delivered or Closed Won points to the date of that name.
    for condition in scene.every(Condition):
        values = [str(node.value) for node in q.walk(condition.filter) if isinstance(node, q.Value)] + [
            scene.said(condition)
        ]
        stems = {word[:5] for word in fold(" ".join(values)).split() if len(word) > 3}
        options += [
            (term, "by_status")
            for term in schema.times(condition.table)
            if term.field and term.field.words[:5] in stems
        ]
    amounts = [term.table for term in scene.terms("measure", "total")]
    tables = list(dict.fromkeys([*amounts[:1], *scene.tables_around(phrase)]))
    options += [(term, "own") for table in tables if (term := schema.time(table))]
    options += [(term, "other") for term in schema.times(tables[0])]
    options += [(term, "near") for table in schema.nearby(tables[0]) if (term := schema.time(table))]
    usable = {term.expression: (term, why) for term, why in reversed(options) if not (needs_days and _is_year(term))}
    ordered = [each for each in options if usable.get(each[0].expression, (None,))[0] is each[0]]
    if not ordered:
        raise Unfit(f'There is no date in {schema.entities[tables[0]].name} for "{scene.said(phrase)}" to refer to.')
    return scene.one_of("date", ordered, phrase.tag)


@rule("period compare period")
def compared_periods(scene: Scene, first: Period, word: Operator, second: Period) -> list[Phrase]:
    """ "2024 over 2023"."""
    return [first, replace(word, kind="versus", variant="versus"), second]


@rule("period")
def range_ends(scene: Scene, period: Period) -> list[Phrase] | None:
    """Growth "from 2023 to 2024" compares the two ends of the range."""
    changing = scene.operators("growth", "ratio")
    if period.ends is None or not changing or scene.operators("every", "each") and scene.operators("every", "grain"):
        return None
    first, last = (
        replace(end, start=at, end=at + 1) for end, at in zip(period.ends, (period.start, period.end - 1), strict=True)
    )
    if first.yearless and not last.yearless:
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


@rule("grain condition")
def days_late(scene: Scene, unit: Operator, state: Condition) -> Term | None:
    """ "how many days late", where late is a comparison of two dates."""
    test = state.filter
    dated = isinstance(test, q.Compare) and test.operator == ">" and isinstance(test.right, q.Column)
    if not (isinstance(test, q.Compare) and dated and unit.plural and unit.variant in _DURATIONS) or scene.lead(state):
        return None
    return Term(state.table, q.DateDiff(cast(q.TimeUnit, unit.variant), test.right, test.left), "measure")


@rule("when|compare? period or_so?")
def related_period(scene: Scene, before: Operator | None, period: Period, after: Operator | None) -> When | None:
    word = before or after
    if before is not None and not scene.led_only_by(period, "than", "year", "of", "in", "on", "date", "to"):
        return None
    last = scene.last(before or period)
    if (
        before is not None
        and before.kind == "compare"
        and before.scale is None
        and not (last is not None and last.tag in ("time", "event"))
    ):
        return None
    spans = any(isinstance(node, q.During) for node in q.walk(scene.previous))
    if spans and period.relative and not {"previous", "prior", "next"}.isdisjoint(scene.said(period).lower().split()):
        # After an answer about 2023, the previous year is 2022, whatever today is.
        raise Unfit
    relation = word.variant if word else "="
    if word is not None and word.scale in ("early", "old"):
        relation = {">": "<", "<": ">"}[relation]
    return When(period, relation)


def neighbouring_periods(scene: Scene) -> None:
    """ "The year before" counts from the period beside it, or from that of the question before."""
    for word in scene.operators("earlier", "later"):
        months = _MONTHS_IN[word.variant] * (-1 if word.kind == "earlier" else 1)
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
        if _is_year(term) and (not whole_years or when.period.yearless):
            raise Unfit
        when_dated = replace(when, period=_with_year(scene, when, term))
        if when_dated.period.relative:
            scene.notes.append(f'"{scene.said(when)}" counts from {scene.schema.model.as_of}.')
        scene.put(Condition(term.table, _during(term, when_dated), term.expression), when)


def _means_now(scene: Scene, when: When) -> bool:
    """ "Who should go on hold this week?" applies a rule as things stand. It does not filter on any date."""
    as_of = scene.schema.model.as_of
    present = when.period.first <= as_of < when.period.after and (when.period.relative or when.relation == "at")
    ruled = any(isinstance(each.filter, q.Meets) for each in scene.every(Condition))
    advising = bool({"should", "must", "need", "can"} & scene.words) and ruled
    defined = any(isinstance(term.expression, q.Metric) for term in scene.terms("total")) and (
        when.relation == "at" or when.period.grain == "day"
    )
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
    if not _is_year(term):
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
    """ "Open on 30 June" and "headcount at the end of 2020" ask what had begun and not yet ended."""
    states: list[Table | Term | Condition] = [
        each
        for each in scene.every(Condition)
        if scene.said(each).lower() in question_words("still_open") and not isinstance(each.filter, q.Meets)
    ]
    heads = any(each.variant == "people" for each in scene.operators("count"))
    if when.relation != "at" and not (when.period.grain == "day" and when.relation == "=" and (states or heads)):
        return False
    table = next(
        (t for t in (*(s.table for s in states), *scene.tables_around(when)) if scene.schema.entities[t].span), None
    )
    if table is None or (span := scene.schema.entities[table].span) is None:
        return False
    if any(
        isinstance(term.expression, q.Metric) or (term.field and term.field.sql and "SELECT" in term.field.sql.upper())
        for term in scene.terms("measure", "total")
    ):
        raise Unfit(
            f"That figure is defined as of {scene.schema.model.as_of}, and cannot be wound back to another date."
        )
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


def _elapsed(unit: str, start: Term, end: Term) -> Term:
    if _is_year(start) or _is_year(end) or start.expression == end.expression or unit not in _DURATIONS:
        raise Unfit
    return Term(end.table, q.DateDiff(cast(q.TimeUnit, unit), start.expression, end.expression), "measure")


def _as_date(scene: Scene, phrase: Phrase) -> Term | None:
    """A date, or a table standing for its own: "from order to delivery"."""
    if isinstance(phrase, Term) and phrase.role in ("time", "event"):
        return phrase
    return scene.schema.time(phrase.table) if isinstance(phrase, Table) else None


@rule("bound|number grain when? table? date")
def offset_from_date(
    scene: Scene, figure: Bound | Number, unit: Operator, side: Operator | None, table: Table | None, anchor: Term
) -> Condition | None:
    """ "at least 5 days before the due date"."""
    if side is None and not scene.led_by(table or anchor, "of", "from"):
        return None
    others = [(term, "said") for term in scene.terms("event", "time") if term.expression != anchor.expression]
    others += [(term, "own") for term in scene.schema.times(anchor.table) if term.expression != anchor.expression]
    other = scene.one_of("offset_of", others)
    gap = _elapsed(unit.variant, *((anchor, other) if side is None or side.variant[0] == ">" else (other, anchor)))
    bound = figure if isinstance(figure, Bound) else Bound("=", figure)
    started = q.Compare(">=", gap.expression, q.Value(0)) if bound.operator[0] == "<" else None
    return Condition(gap.table, both(started, compared(scene, gap, bound)), gap.expression)


def durations(scene: Scene) -> None:
    """ "days from order to delivery", "how long until it was resolved", "shipped within 3 days"."""
    for word in scene.operators("elapsed", "grain"):
        last = scene.last(word)
        if not scene.holds(word) or (word.kind == "grain" and (not word.plural or word.variant not in _DURATIONS)):
            continue
        if scene.said(word).lower() == "dates":
            continue
        if word.kind == "grain" and (
            scene.lead(word)[-1:] in (("by",), ("which",)) or (last is not None and last.tag == "each")
        ):
            continue
        figure = isinstance(last, Bound | Number) and not scene.lead(word)
        unit = (
            word
            if word.kind == "grain"
            else next((each for each in scene.operators("grain") if each.plural and each.variant in _DURATIONS), None)
        )
        if _converted(scene, word, unit, figure):
            continue
        between = next((each for each in scene.after(word)[:3] if each.tag in ("between", "when")), None)
        dated = [
            (each, term)
            for each in (scene.phrases if figure else scene.after(word) or scene.phrases)
            if (term := _as_date(scene, each))
        ]
        ends = [
            (p, term)
            for p, term in dated
            if isinstance(p, Term) or (between or scene.led_by(p, "from")) and p is scene.next(between or word)
        ]
        if figure and not ends:
            continue
        if (
            word.kind == "grain"
            and scene.trail.which("grain_word", ["duration", "bucket"], f"ends:{len(ends)}", scene.cue(last))
            == "bucket"
        ):
            continue
        start, end = _ends(scene, word, [term for _, term in ends])
        gap = _elapsed(unit.variant if unit else "day", start, end)
        used = [p for p, _ in ends if isinstance(p, Term) and p.expression in (start.expression, end.expression)]
        scene.remove(between, *used, *([unit] if unit is not word else []))
        scene.put(gap, word)


def _converted(scene: Scene, word: Operator, unit: Operator | None, figure: bool) -> bool:
    """A stored duration answers "how long", in the unit asked for."""
    target = f"{unit.variant}s" if unit else None
    stored = [
        t
        for t in scene.terms("measure")
        if unit_of(t) and time_factor(unit_of(t), target or unit_of(t)) and unit_of(t) in _UNITS
    ]
    if not stored and not figure and word.kind == "elapsed" and not scene.terms("event", "time"):
        fields = [
            scene.schema.term(table, name)
            for table in scene.tables_around(word)[:1]
            for name in scene.schema.entities[table].fields
        ]
        timed = [term for term in fields if unit_of(term) in _UNITS]
        if len(timed) == 1 and scene.trail.which("how_long", ["stored", "between_dates"]) == "stored":
            stored = [replace(timed[0], start=word.start, end=word.end)]
            scene.phrases.insert(scene.index(word), stored[0])
    if figure or not stored:
        return bool(stored)
    term = min(stored, key=lambda each: abs(each.start - word.start))
    factor = time_factor(unit_of(term), target) if target else 1
    if factor != 1 and factor is not None and term.field is not None:
        scaled = (
            q.Arithmetic("*", term.expression, q.Value(factor))
            if factor > 1
            else q.Arithmetic("/", term.expression, q.Value(round(1 / factor)))
        )
        scene.put(
            replace(
                term,
                expression=q.Named(
                    scaled, f"length in {target}" if term.field.words in _UNITS else term.field.words, target
                ),
            ),
            term,
        )
    scene.remove(word, unit)
    return True


_UNITS = ("milliseconds", "seconds", "minutes", "hours", "days", "weeks", "months", "years")


def _ends(scene: Scene, word: Operator, said: list[Term]) -> tuple[Term, Term]:
    dates = list({term.expression: term for term in said}.values())
    table = (
        dates[0].table
        if dates
        else next((t for t in scene.tables_around(word) if scene.schema.entities[t].span), scene.tables_around(word)[0])
    )
    own, span = scene.schema.time(table), scene.schema.entities[table].span
    if len(dates) == 1 and own is not None and own.expression != dates[0].expression:
        dates.insert(0, own)
    if len(dates) >= 2:
        # Whichever way round they are said, time runs from the one that tends to come first.
        first, second = dates[:2]
        gap = q.Aggregate("avg", second.table, q.DateDiff("day", first.expression, second.expression))
        usual = [] if _is_year(first) or _is_year(second) else scene.schema.probe(q.Query(second.table, (gap,)))
        return (second, first) if usual and (usual[0] or 0) < 0 and not scene.led_by(second, "to") else (first, second)
    if span is None:
        raise Unfit(f'There is no pair of dates in {table} to work out "{scene.said(word)}" from.')
    return scene.schema.term(table, span[0]), scene.schema.term(table, span[1])


def buckets(scene: Scene) -> None:
    """ "by month", "weekly", "which day of the week"."""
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
        term = date_for(scene, word, needs_days=word.variant not in ("year", "trend"))
        grain = _trend_grain(scene, term) if trend else word.variant
        bucket: q.Expression
        if _is_year(term):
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
        if word.kind == "every" and last is not None and last.tag == "count" and not scene.lead(word):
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
