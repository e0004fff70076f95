"""Rules for comparisons with a number: "over $50k", "older than 30", "at least 3 orders"."""

from dataclasses import replace
from typing import cast

from tieout.linking.meanings import Condition, Number, Operator, Period, Phrase, Table, Term
from tieout.parser.grammar.dates import date_for
from tieout.parser.grammar.filters import (
    OPPOSITE,
    both,
    compared,
    filtered,
    holds,
    joint_filter,
    lateness,
    time_factor,
    unit_of,
)
from tieout.parser.grammar.implied import implied_field
from tieout.parser.grammar.patterns import rule
from tieout.parser.grammar.values import IS
from tieout.parser.phrases import Bound, Having
from tieout.parser.scene import Scene, is_thing
from tieout.parser.schema import counted, is_count, rises_with, totalled
from tieout.parser.search import Unfit
from tieout.semantic import query as q


def _operator_of(word: Operator) -> q.Operator:
    return cast(q.Operator, word.variant)


@rule("between? number number")
def between(scene: Scene, word: Operator | None, low: Number, high: Number) -> Bound | None:
    joiner = scene.leads.get(high.start, ()) or (scene.tokens[high.start - 1].word,)
    if scene.said(high).lower().endswith("k") and low.value * 1000 <= high.value:
        low = replace(low, value=low.value * 1000)
    if low.value > high.value and joiner == ("-",):
        raise Unfit
    return Bound("=", low, upper=high) if joiner in (("to",), ("-",)) or (word and joiner == ("and",)) else None


@rule("compare|when number")
def bounded(scene: Scene, word: Operator, number: Number) -> Bound | None:
    fits = word.kind == "compare" or (number.unit == "hour" and word.variant != "at")
    return (
        Bound(_operator_of(word), number, word.scale)
        if fits and scene.led_only_by(number, "than", "of", "to")
        else None
    )


@rule("number grain|table|measure? or_so")
def or_more(scene: Scene, number: Number, noun: Phrase | None, word: Operator) -> list[Phrase]:
    scale = next((name for name in ("old", "young") if f"{name}er" in scene.said(word)), None)
    bound = Bound(
        ">=" if scale else _operator_of(word), number, scale, start=number.start, end=number.end if noun else word.end
    )
    return [bound, replace(noun, end=word.end)] if noun else [bound]


@rule("sign")
def signed(scene: Scene, word: Operator) -> Bound:
    return Bound(_operator_of(word), Number(0))


@rule("not bound")
def unbounded(scene: Scene, no: Operator, bound: Bound) -> Bound:
    return replace(bound, operator=OPPOSITE[bound.operator])


@rule("compare|when field number|period")
def split_comparison(scene: Scene, word: Operator, term: Term, figure: Number | Period) -> list[Phrase] | None:
    """As in "a higher price than 10", "above age 46", "after season 2007"."""
    if not scene.led_only_by(figure, "than", "of") or scene.lead(term):
        return None
    if isinstance(figure, Period):
        return [
            replace(term, start=word.start, end=word.start + 1),
            replace(word, start=term.end - 1, end=term.end),
            figure,
        ]
    return [
        replace(term, start=word.start),
        Bound(_operator_of(word), figure, word.scale, start=figure.start, end=figure.end),
    ]


@rule("bound")
def time_of_day(scene: Scene, bound: Bound) -> Condition | None:
    """As in "after 5pm", "between midnight and 6am"."""
    if "hour" not in (bound.number.unit, bound.upper and bound.upper.unit):
        return None
    term = date_for(scene, bound, needs_days=True)
    if term.field is None or term.field.kind != "timestamp" or bound.number.unit != "hour":
        raise Unfit
    hour = q.DatePart("hour", term.expression)
    if bound.upper is None:
        return Condition(
            term.table, q.Compare(">=" if bound.operator[0] == ">" else "<", hour, q.Value(bound.number.value)), hour
        )
    ends = (q.Compare(">=", hour, q.Value(bound.number.value)), q.Compare("<", hour, q.Value(bound.upper.value or 24)))
    return Condition(
        term.table, q.All(ends) if bound.number.value < (bound.upper.value or 24) else q.Either(ends), hour
    )


def _as_bound(figure: Bound | Number) -> Bound:
    return figure if isinstance(figure, Bound) else Bound("=", figure, start=figure.start, end=figure.end)


def _in_unit(bound: Bound, unit: Operator | None, term: Term) -> Bound:
    """The bound of "over 5 minutes" on a field that is kept in seconds."""
    if unit is None:
        return bound
    factor = time_factor(f"{unit.variant}s", unit_of(term))
    if bound.number.unit is not None:
        raise Unfit
    if factor is None and unit_of(term) is not None:
        raise Unfit
    low, high = (
        n and replace(n, value=round(n.value * factor, 9) if factor and factor != 1 else n.value)
        for n in (bound.number, bound.upper)
    )
    return replace(bound, number=low or bound.number, upper=high)


def _test(scene: Scene, term: Term, bound: Bound, rising: bool | None = None) -> Condition | Having:
    """A measure may be tested row by row, or in total: "customers who spent over 500"."""
    if term.field and term.role != "total" and term.field.kind not in ("integer", "decimal"):
        raise Unfit
    if term.role == "attribute" and (
        bound.number.unit is not None or (term.whole and bound.operator not in ("=", "!="))
    ):
        raise Unfit
    if bound.number.unit == "%" and term.role == "measure" and term.field and term.field.additive:
        # An amount is no percentage.
        raise Unfit
    lowest = term.field.profile.low if term.field and term.field.words == "age" and term.field.profile else None
    if isinstance(lowest, int) and (bound.upper or bound.number).value < lowest / 2 and scene.schema.time(term.table):
        # "Accounts older than 2 years" is not about the age of their holders.
        raise Unfit
    rising = rises_with(bound.scale, term) if rising is None else rising
    subjects = scene.things_before(bound)
    if term.role == "measure" and subjects:
        subject = subjects[0]
        coarser = scene.schema.may_group(subject, term.table)
        if coarser and (term.field is None or term.field.additive):
            headline = scene.schema.is_headline(term)
            equality = bound.operator == "=" and bound.upper is None
            options = ["total", "row"] if (term.verbal or headline) and not equality else ["row", "total"]
            # An amount worked out for each line is nobody's idea of a product's or a customer's revenue.
            of_lines = headline and term.field and term.field.sql and isinstance(subject, Table)
            in_total = of_lines and not equality and not {"single", "any", "one"} & scene.words
            cues = (
                subject.tag,
                f"verbal:{term.verbal}",
                f"headline:{headline}",
                f"total:{bool(scene.operators('aggregate'))}",
            )
            term = totalled(term) if in_total or scene.trail.which("tested", options, *cues) == "total" else term
    test = compared(scene, term, bound, rising)
    return (
        Having(term.table, term.expression, test)
        if term.role == "total"
        else Condition(term.table, test, term.expression)
    )


@rule("bound|number grain? measure|attribute|time")
def bound_before(scene: Scene, figure: Bound | Number, unit: Operator | None, term: Term) -> Phrase | None:
    """As in "more than 60 days overdue", "a 5 star rating"."""
    last = scene.last(figure)
    numeric = term.field is None or term.field.kind in ("integer", "decimal")
    if (
        not numeric
        or not scene.led_only_by(term, "in", "of", "as")
        or (unit and scene.lead(unit))
        or (term.role == "attribute" and term.plural)
    ):
        return None
    if isinstance(figure, Number) and last is not None and last.tag == "most" and not scene.lead(figure):
        return None
    if term.whole and isinstance(figure, Number):
        return None  # One order is not order number 1.
    if isinstance(last, Term) and _belongs_to_left(scene, last, figure, term):
        return None
    if isinstance(last, Term) and last.expression == term.expression:
        scene.put(_test(scene, term, _in_unit(_as_bound(figure), unit, term)), last, figure, unit, term)
        return None
    return _test(scene, term, _in_unit(_as_bound(figure), unit, term))


def _belongs_to_left(scene: Scene, left: Term, figure: Bound | Number, right: Term) -> bool:
    """A comparison between two amounts may be about either."""
    if left.role not in ("measure", "total") or left.expression == right.expression:
        return False
    cues = (scene.cue(right), f"verbal:{left.verbal}")
    return scene.led_only_by(figure, *IS) and scene.trail.which("bound_side", ["left", "right"], *cues) == "left"


@rule("bound|number grain condition")
def bound_on_state(scene: Scene, figure: Bound | Number, unit: Operator, state: Condition) -> Condition | None:
    """As in "over 30 days late", where late is itself a comparison."""
    if scene.lead(state) or (term := lateness(scene, state, unit)) is None:
        return None
    test = compared(scene, term, _in_unit(_as_bound(figure), unit, term))
    if isinstance(state.about, q.DateDiff):
        # What is over 30 days overdue is overdue anyway, but not all that is under 30.
        test = both(*q.conjuncts(state.filter)[: -1 if _as_bound(figure).operator[0] == ">" else None], test)
    return Condition(state.table, test, term.expression, features=state.features)


@rule("measure|attribute|time|event not? bound|number grain?")
def bound_after(
    scene: Scene, term: Term, no: Operator | None, figure: Bound | Number, unit: Operator | None
) -> list[Phrase] | None:
    """As in "price above 100", "country 406"."""
    following = scene.next(figure)
    counts = following is not None and not scene.lead(following) and following.tag in ("table", "distinct", "most")
    if isinstance(figure, Number) and (not scene.led_only_by(no or figure, *IS, "at") or counts):
        return None
    if term.field and term.field.kind not in ("integer", "decimal"):
        return None
    if (
        term.role == "attribute"
        and isinstance(figure, Bound)
        and (term.whole or scene.led_by(figure, "with", "have", "has", "had"))
    ):
        return None
    if scene.new_sentence(figure) or (
        counts and scene.trail.which("bound_counts", ["counts", "field"], scene.cue(figure)) == "counts"
    ):
        return None
    unit, spare = (None, unit) if unit and scene.lead(unit) else (unit, None)
    bound = _in_unit(_as_bound(figure), unit, term)
    test = _test(scene, term, replace(bound, operator=OPPOSITE[bound.operator]) if no else bound)
    asked = not any(
        each.tag in ("table", "attribute", "measure", "total", "count", "stored", "condition", "event")
        for each in scene.before(term)
    )
    keep = asked and not scene.previous and not scene.after(unit or figure) and "who" not in scene.words
    placed = replace(test, start=figure.start if keep else term.start, end=(unit or figure).end)
    return [*([term] if keep else []), placed, *([spare] if spare else [])]


def _how_many(scene: Scene, noun: Table | Term, conditions: list[Condition], bound: Bound) -> Having:
    if isinstance(noun, Table):
        total = counted(noun.table)
    elif noun.role == "event":
        total, conditions = counted(noun.table), [*conditions, holds(noun)]
    else:
        total = Term(noun.table, q.Aggregate("count", noun.table, scene.schema.identity(noun), distinct=True), "total")
    total.expression = filtered(total.expression, joint_filter(conditions))
    return _counted_test(scene, total, bound)


def _counted_test(scene: Scene, total: Term, bound: Bound) -> Having:
    value = bound.number.value
    of_none = {"<": value > 0, "<=": value >= 0, "=": value == 0}.get(bound.operator, False)

    return Having(
        total.table,
        total.expression,
        compared(scene, total, bound, rises_with(bound.scale, total)),
        is_count(total) and of_none,
    )


@rule("bound|number distinct? condition* table|attribute|event")
def how_many(
    scene: Scene, figure: Bound | Number, _: Operator | None, conditions: list[Condition], noun: Table | Term
) -> Having | list[Phrase] | None:
    """As in "at least 3 late orders"."""
    bound = _as_bound(figure)
    joined = all(
        scene.led_only_by(each, "corresponding", "of", "associated", "related", "type", "types", "kinds", "kind")
        for each in (*conditions, noun)
    )
    if not joined or bound.number.unit in ("money", "%", "ordinal", "hour") or bound.scale:
        return None
    if isinstance(figure, Number):
        last = scene.last(figure)
        said = scene.led_by(figure, "exactly", "only", "just", "have", "has", "had", "with", "having")
        opens = last is None and not scene.previous
        top_n = scene.follows(figure, "most") and not scene.lead(figure)
        if opens or top_n:
            return None
        if not said and (
            scene.operators("most") or scene.trail.which("bare_count", ["limit", "count"], scene.cue(figure)) == "limit"
        ):
            return None
    if (
        isinstance(noun, Table)
        and (bound.operator, bound.number.value) in ((">=", 1), (">", 0))
        and scene.things_before(figure)
    ):
        return [*conditions, replace(noun, verbal=True)]
    return _how_many(scene, noun, conditions, bound)


@rule("total bound|number")
def total_bound(scene: Scene, total: Term, figure: Bound | Number) -> Phrase | list[Phrase] | None:
    if isinstance(figure, Number) and not (
        scene.lead(figure) and scene.led_only_by(figure, "is", "of", "equals", "equal", "to", "was", "exactly")
    ):
        return None
    inner = total.expression
    if (
        scene.counted
        and scene.counted[-1].start >= total.start
        and not any(is_thing(each) for each in scene.before(total))
    ):
        return None
    alone = (
        not scene.previous
        and not scene.counted
        and not any(each.tag in ("table", "attribute", "each", "time", "grain") for each in scene.before(total))
    )
    if alone and isinstance(inner, q.Aggregate) and inner.of is not None and inner.function != "count":
        row = Term(total.table, inner.of, "measure", total.field)
        test = Condition(
            total.table, compared(scene, row, _as_bound(figure)), inner.of, start=figure.start, end=figure.end
        )
        return [total, test]
    return _counted_test(scene, total, _as_bound(figure))


@rule("total table bound")
def total_of_rows_bound(scene: Scene, total: Term, rows: Table, bound: Bound) -> list[Phrase] | None:
    """As in "jobs where the average age of members is above 58"."""
    if not (scene.lead(rows) == ("of",) and scene.led_by(bound, "is", "was") and scene.things_before(total)):
        return None
    return [replace(_counted_test(scene, total, bound), start=total.start, end=total.end), replace(rows, verbal=True)]


@rule("bound total")
def bound_total(scene: Scene, bound: Bound, total: Term) -> Having | None:
    return _counted_test(scene, total, bound) if scene.led_only_by(total, "in", "of") else None


@rule("condition|having number")
def another_number(scene: Scene, earlier: Condition | Having, number: Number) -> list[Phrase] | None:
    """As in "aged 24 or 25"."""
    test = earlier.filter
    if not (
        scene.listed(number)
        and isinstance(test, q.Compare)
        and isinstance(test.right, q.Value)
        and test.operator == "="
    ):
        return None
    return [
        earlier,
        replace(earlier, filter=replace(test, right=q.Value(number.value)), start=number.start, end=number.end),
    ]


@rule("bound|number grain?")
def bare_bound(scene: Scene, figure: Bound | Number, unit: Operator | None) -> list[Phrase] | None:
    """A comparison with no field of its own takes one from its adjective, its unit or its neighbours."""
    unit, spare = (None, unit) if unit and scene.lead(unit) else (unit, None)
    bound = _as_bound(figure)
    if (
        isinstance(figure, Number)
        and unit is None
        and figure.unit != "times"
        and (not scene.previous or scene.operators("most") or scene.previous.limit)
    ):
        return None
    if bound.number.unit == "%" and scene.operators("share", "growth"):
        return None
    if bound.number.unit == "times" and (bound.operator, bound.number.value) == (">=", 1):
        return []
    if bound.number.unit == "times":
        later = [each.table for each in scene.phrases if isinstance(each, Table) and each.verbal]
        subject = scene.tables_around(figure)[0]
        children = scene.schema.children(subject)
        options = [(scene.schema.events_in(table), "verb") for table in later]
        options += [(scene.schema.events_in(table), "near") for table in (*children, subject)]
        test: Phrase = _counted_test(scene, scene.one_of("times_of", options), bound)
    else:
        term, rising = implied_field(scene, bound, unit)
        following = scene.next(figure)
        if isinstance(following, Condition) and not (scene.lead(following) or bound.number.unit):
            scene.trail.note("bound_before_value")
        things = scene.things_before(bound)
        unsaid = scene.schema.is_headline(term) and not scene.terms("measure") and term.role == "measure"
        if unsaid and things and isinstance(things[0], Table) and scene.schema.is_coarser(things[0], term.table):
            # An order over 500 is one whose lines come to that.
            term = totalled(term)
        test = _test(scene, term, _in_unit(bound, unit, term), rising)
    return [replace(test, start=figure.start, end=(unit or figure).end), *([spare] if spare else [])]
