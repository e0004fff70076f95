"""Rules for lengths of time: "days from order to delivery", "5 days before the due date"."""

from dataclasses import replace
from typing import cast

from tieout.language.vocabulary import name_words
from tieout.linking.meanings import Condition, Number, Operator, Phrase, Table, Term
from tieout.parser.grammar.dates import is_year
from tieout.parser.grammar.filters import both, compared, lateness, time_factor, unit_of
from tieout.parser.grammar.patterns import rule
from tieout.parser.phrases import Bound
from tieout.parser.scene import Scene
from tieout.parser.search import Unfit
from tieout.semantic import query as q

DURATIONS = ("second", "minute", "hour", "day", "week", "month", "year")
_STAYING = frozenset({"admit", "admitted", "admission", "in", "checkin", "arrival", "start", "entry", "intake"})
_UNITS = ("milliseconds", "seconds", "minutes", "hours", "days", "weeks", "months", "years")


@rule("grain condition")
def days_late(scene: Scene, unit: Operator, state: Condition) -> Term | list[Phrase] | None:
    """As in "how many days late", where late is a comparison of two dates. Only overdue rows have days overdue."""
    if not (unit.plural and unit.variant in DURATIONS) or scene.lead(state):
        return None
    gap = lateness(scene, state, unit)
    if gap is None or gap.field is not None:
        return None
    gap = replace(gap, start=unit.start, end=state.end)
    return [replace(state, start=unit.start, end=unit.start), gap] if isinstance(state.about, q.DateDiff) else gap


@rule("bound|number grain when? table? date")
def offset_from_date(
    scene: Scene, figure: Bound | Number, unit: Operator, side: Operator | None, table: Table | None, anchor: Term
) -> Condition | None:
    """As in "at least 5 days before the due date"."""
    if side is None and not scene.led_by(table or anchor, "of", "from"):
        return None
    others = [(term, "said") for term in scene.terms("event", "time") if term.expression != anchor.expression]
    others += [(term, "own") for term in scene.schema.times(anchor.table) if term.expression != anchor.expression]
    if anchor.field and not name_words("deadline").isdisjoint(anchor.field.words.split()):
        # A deadline is met or missed by the finishing.
        span = scene.schema.entities[anchor.table].span
        others.sort(
            key=lambda each: each[1] == "own" and not (span and each[0].field and each[0].field.name == span[1])
        )
    other = scene.one_of("offset_of", others)
    gap = _elapsed(unit.variant, *((anchor, other) if side is None or side.variant[0] == ">" else (other, anchor)))
    bound = figure if isinstance(figure, Bound) else Bound("=", figure)
    started = q.Compare(">=", gap.expression, q.Value(0)) if bound.operator[0] == "<" else None
    return Condition(gap.table, both(started, compared(scene, gap, bound)), gap.expression)


@rule("date grain date|table")
def same_day(scene: Scene, first: Term, unit: Operator, other: Term | Table) -> Condition | None:
    """As in "shipped the same day they were ordered"."""
    second = as_date(scene, other)
    if not scene.led_by(unit, "same") or unit.variant not in ("day", "week", "month", "year") or second is None:
        return None
    gap = _elapsed("day", second, first)
    scene.words -= {"same"}
    left, right = (q.TimeBucket(cast(q.Grain, unit.variant), each.expression) for each in (first, second))
    return Condition(gap.table, q.Compare("=", left, right), gap.expression)


def durations(scene: Scene) -> None:
    """As in "days from order to delivery", "how long until it was resolved", "shipped within 3 days"."""
    for word in scene.operators("elapsed", "grain"):
        last = scene.last(word)
        if not scene.holds(word) or (word.kind == "grain" and (not word.plural or word.variant not in DURATIONS)):
            continue
        if scene.said(word).lower() == "dates":
            continue
        if word.kind == "grain" and scene.is_grouping_or_asked(word):
            continue
        figure = isinstance(last, Bound | Number) and not scene.lead(word)
        unit = (
            word
            if word.kind == "grain"
            else next((each for each in scene.operators("grain") if each.plural and each.variant in DURATIONS), None)
        )
        if _converted(scene, word, unit, figure):
            continue
        between = next((each for each in scene.after(word)[:3] if each.tag in ("between", "when")), None)
        dated = [
            (each, term)
            for each in (scene.phrases if figure else scene.after(word) or scene.phrases)
            if (term := as_date(scene, each))
        ]
        first_end = scene.next(between or word)
        ends = [
            (p, term)
            for p, term in dated
            if isinstance(p, Term) or (p is first_end and (between or scene.led_by(p, "from")))
        ]
        if len(ends) == 1 and isinstance(ends[0][0], Table):
            ends += [(p, term) for p, term in dated if p is scene.next(ends[0][0]) and scene.led_by(p, "to", "and")]
        if figure and not ends:
            continue
        if "between" in scene.all_words[word.end : word.end + 1] and len(dated) == 1:
            # "Days between orders" is from one row to the next.
            raise Unfit
        if (
            word.kind == "grain"
            and scene.trail.which("grain_word", ["duration", "bucket"], f"ends:{len(ends)}", scene.cue(last))
            == "bucket"
        ):
            continue
        start, end = _ends(scene, word, [term for _, term in ends])
        gap = _elapsed(unit.variant if unit else _natural_unit(scene, start, end), start, end)
        used = [p for p, _ in ends if isinstance(p, Term) and p.expression in (start.expression, end.expression)]
        scene.remove(between, *used, *([unit] if unit is not word else []))
        scene.put(gap, word)


def _natural_unit(scene: Scene, start: Term, end: Term) -> str:
    """Days count midnights, which says little of what takes hours."""
    if not all(each.field and each.field.kind == "timestamp" for each in (start, end)):
        return "day"
    hours = q.Aggregate("avg", end.table, q.DateDiff("hour", start.expression, end.expression))
    usual = scene.schema.probe(q.Query(end.table, (hours,)))
    return "hour" if usual and usual[0] is not None and usual[0] < 24 else "day"


def _elapsed(unit: str, start: Term, end: Term) -> Term:
    if is_year(start) or is_year(end) or start.expression == end.expression or unit not in DURATIONS:
        raise Unfit
    return Term(end.table, q.DateDiff(cast(q.TimeUnit, unit), start.expression, end.expression), "measure")


def as_date(scene: Scene, phrase: Phrase) -> Term | None:
    """A date, or a table standing for its own: "from order to delivery"."""
    if isinstance(phrase, Term) and phrase.role in ("time", "event"):
        return phrase
    return scene.schema.time(phrase.table) if isinstance(phrase, Table) else None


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
        tenure = scene.said(word).lower() == "tenure"
        timed = [term for term in fields if unit_of(term) in (("months", "years") if tenure else _UNITS)]
        if scene.said(word).lower() not in ("how long", "time", "duration", "time taken"):
            # A length of stay is not whichever column is in minutes.
            general = {*scene.said(word).lower().split(), "duration", "length", "total", *_UNITS}
            timed = [term for term in timed if (term.field and general.issuperset(term.field.words.split())) or tenure]
        if len(timed) == 1 and scene.trail.which("how_long", ["stored", "between_dates"]) == "stored":
            stored = [replace(timed[0], start=word.start, end=word.end)]
            scene.phrases.insert(scene.index(word), stored[0])
    if figure or not stored:
        return bool(stored)
    term = min(stored, key=lambda each: abs(each.start - word.start))
    factor = time_factor(unit_of(term), target) if target else 1
    if factor != 1 and factor is not None and term.field is not None:
        scaled = (
            q.Arithmetic("*", term.expression, q.Value(_tidy(factor)))
            if factor > 1
            else q.Arithmetic("/", term.expression, q.Value(_tidy(1 / factor)))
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


def _tidy(factor: float) -> int | float:
    return round(factor) if round(factor, 6).is_integer() else round(factor, 6)


def _ends(scene: Scene, word: Operator, said: list[Term]) -> tuple[Term, Term]:
    for gap in q.walk(scene.previous.select if scene.previous and not said else ()):
        if isinstance(gap, q.DateDiff) and isinstance(gap.start, q.Column) and isinstance(gap.end, q.Column):
            return scene.schema.term(gap.start.table, gap.start.name), scene.schema.term(gap.end.table, gap.end.name)
    dates = list({term.expression: term for term in said}.values())
    table = (
        dates[0].table
        if dates
        else next((t for t in scene.tables_around(word) if scene.schema.entities[t].span), scene.tables_around(word)[0])
    )
    own, span = scene.schema.time(table), scene.schema.entities[table].span
    if len(dates) == 1 and own is not None and own.expression != dates[0].expression:
        dates.insert(0, own)
    elif len(dates) == 1 and scene.led_by(dates[0], "to"):
        # "Days to report" end with the reporting.
        others = [term for term in scene.schema.times(table) if term.field and term.field.name not in (span or ())]
        dates[:0] = others if len(others) == 1 else []
    if len(dates) >= 2:
        # Whichever way round they are said, time runs from the one that tends to come first.
        first, second = dates[:2]
        gap = q.Aggregate("avg", second.table, q.DateDiff("day", first.expression, second.expression))
        usual = [] if is_year(first) or is_year(second) else scene.schema.probe(q.Query(second.table, (gap,)))
        return (second, first) if usual and (usual[0] or 0) < 0 and not scene.led_by(second, "to") else (first, second)
    stay = span and not _STAYING.isdisjoint(scene.schema.model.field(table, span[0]).words.split())
    if span is None or ("stay" in scene.said(word).lower() and not stay):
        raise Unfit(f'There is no pair of dates in {table} to work out "{scene.said(word)}" from.')
    return scene.schema.term(table, span[0]), scene.schema.term(table, span[1])
