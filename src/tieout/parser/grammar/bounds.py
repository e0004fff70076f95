"""Rules for comparisons with a number: "over $50k", "older than 30", "at least 3 orders"."""

from dataclasses import replace
from typing import cast, get_args

from tieout.linking.meanings import Condition, Number, Operator, Period, Phrase, Table, Term
from tieout.linking.tokens import question_words
from tieout.parser.grammar.filters import OPPOSITE, compared, filtered, holds, time_factor, unit_of
from tieout.parser.grammar.nouns import IS
from tieout.parser.grammar.patterns import rule
from tieout.parser.grammar.times import date_for
from tieout.parser.phrases import Bound, Having
from tieout.parser.scene import Scene, is_thing
from tieout.parser.schema import counted, rises_with, totalled
from tieout.parser.search import Unfit
from tieout.semantic import query as q
from tieout.semantic.inference.fields import is_money


def operator_of(word: Operator) -> q.Operator:
    return cast(q.Operator, word.variant)


@rule("between? number number")
def between(scene: Scene, word: Operator | None, low: Number, high: Number) -> Bound | None:
    joiner = scene.leads.get(high.start, ()) or (scene.tokens[high.start - 1].word,)
    if scene.said(high).lower().endswith("k") and low.value < 1000 <= high.value:
        low = replace(low, value=low.value * 1000)
    if low.value > high.value and joiner == ("-",):
        raise Unfit
    return Bound("=", low, upper=high) if joiner in (("to",), ("-",)) or (word and joiner == ("and",)) else None


@rule("compare|when number")
def bounded(scene: Scene, word: Operator, number: Number) -> Bound | None:
    fits = word.kind == "compare" or (number.unit == "hour" and word.variant != "at")
    return (
        Bound(operator_of(word), number, word.scale) if fits and scene.led_only_by(number, "than", "of", "to") else None
    )


@rule("number grain|table|measure? or_so")
def or_more(scene: Scene, number: Number, noun: Phrase | None, word: Operator) -> list[Phrase]:
    scale = next((name for name in ("old", "young") if f"{name}er" in scene.said(word)), None)
    bound = Bound(
        ">=" if scale else operator_of(word), number, scale, start=number.start, end=number.end if noun else word.end
    )
    return [bound, replace(noun, end=word.end)] if noun else [bound]


@rule("sign")
def signed(scene: Scene, word: Operator) -> Bound:
    return Bound(operator_of(word), Number(0))


@rule("not bound")
def unbounded(scene: Scene, no: Operator, bound: Bound) -> Bound:
    return replace(bound, operator=OPPOSITE[bound.operator])


@rule("compare|when field number|period")
def split_comparison(scene: Scene, word: Operator, term: Term, figure: Number | Period) -> list[Phrase] | None:
    """ "a higher price than 10", "above age 46", "after season 2007"."""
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
        Bound(operator_of(word), figure, word.scale, start=figure.start, end=figure.end),
    ]


@rule("bound")
def time_of_day(scene: Scene, bound: Bound) -> Condition | None:
    """ "after 5pm", "between midnight and 6am"."""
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
    rising = rises_with(bound.scale, term) if rising is None else rising
    subjects = scene.things_before(bound)
    if term.role == "measure" and subjects:
        subject = subjects[0]
        coarser = isinstance(subject, Term) or not scene.schema.determines(subject.table, term.table)
        if coarser and (term.field is None or term.field.additive):
            headline = term.field is not None and term.field.name == scene.schema.entities[term.table].measure
            equality = bound.operator == "=" and bound.upper is None
            options = ["total", "row"] if (term.verbal or headline) and not equality else ["row", "total"]
            cues = (
                subject.tag,
                f"verbal:{term.verbal}",
                f"headline:{headline}",
                f"total:{bool(scene.operators('aggregate'))}",
            )
            term = totalled(term) if scene.trail.which("tested", options, *cues) == "total" else term
    test = compared(scene, term, bound, rising)
    return (
        Having(term.table, term.expression, test)
        if term.role == "total"
        else Condition(term.table, test, term.expression)
    )


@rule("bound|number grain? measure|attribute|time")
def bound_before(scene: Scene, figure: Bound | Number, unit: Operator | None, term: Term) -> Phrase | None:
    """ "more than 60 days overdue", "a 5 star rating"."""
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
    if (
        isinstance(last, Term)
        and last.role in ("measure", "total")
        and last.expression != term.expression
        and scene.led_only_by(figure, *IS)
    ):
        if scene.trail.which("bound_side", ["left", "right"], scene.cue(term), f"verbal:{last.verbal}") == "left":
            return None
    if isinstance(last, Term) and last.expression == term.expression:
        scene.put(_test(scene, term, _in_unit(_as_bound(figure), unit, term)), last, figure, unit, term)
        return None
    return _test(scene, term, _in_unit(_as_bound(figure), unit, term))


@rule("bound|number grain condition")
def bound_on_state(scene: Scene, figure: Bound | Number, unit: Operator, state: Condition) -> Condition | None:
    """ "over 30 days late", where late is itself a comparison."""
    test = state.filter
    if not isinstance(test, q.Compare) or test.operator != ">" or scene.lead(state):
        return None
    field = scene.schema.field_of(test.left)
    if field is None:
        return None
    if field.role == "time":
        term = Term(state.table, q.DateDiff(cast(q.TimeUnit, unit.variant), test.right, test.left), "measure")
    else:
        term = scene.schema.term(state.table, field.name)
    return Condition(state.table, compared(scene, term, _in_unit(_as_bound(figure), unit, term)), term.expression)


@rule("measure|attribute|time|event not? bound|number grain?")
def bound_after(
    scene: Scene, term: Term, no: Operator | None, figure: Bound | Number, unit: Operator | None
) -> list[Phrase] | None:
    """ "price above 100", "country 406"."""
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
    total.expression = filtered(total.expression, q.all_of(*(each.filter for each in conditions)))
    return counted_test(scene, total, bound)


def counted_test(scene: Scene, total: Term, bound: Bound) -> Having:
    value = bound.number.value
    of_none = {"<": value > 0, "<=": value >= 0, "=": value == 0}.get(bound.operator, False)
    is_count = isinstance(total.expression, q.Aggregate) and total.expression.function == "count"
    return Having(
        total.table,
        total.expression,
        compared(scene, total, bound, rises_with(bound.scale, total)),
        is_count and of_none,
    )


@rule("bound|number distinct? condition* table|attribute|event")
def how_many(
    scene: Scene, figure: Bound | Number, _: Operator | None, conditions: list[Condition], noun: Table | Term
) -> Having | list[Phrase] | None:
    """ "at least 3 late orders"."""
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
        if last is None and not scene.previous or (last is not None and last.tag == "most" and not scene.lead(figure)):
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
    return counted_test(scene, total, _as_bound(figure))


@rule("bound total")
def bound_total(scene: Scene, bound: Bound, total: Term) -> Having | None:
    return counted_test(scene, total, bound) if scene.led_only_by(total, "in", "of") else None


@rule("condition|having number")
def another_number(scene: Scene, earlier: Condition | Having, number: Number) -> list[Phrase] | None:
    """ "aged 24 or 25"."""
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
        children = [hop.end for hop in scene.schema.graph.hops(subject) if hop.to_many]
        options = [(counted(table), "verb") for table in later] + [(counted(t), "near") for t in (*children, subject)]
        test: Phrase = counted_test(scene, scene.one_of("times_of", options), bound)
    else:
        term, rising = _implied_field(scene, bound, unit)
        test = _test(scene, term, _in_unit(bound, unit, term), rising)
    return [replace(test, start=figure.start, end=(unit or figure).end), *([spare] if spare else [])]


def _lasted(scene: Scene, table: str, unit: Operator) -> list[Term]:
    """How long a row took, or, if it is still open, how long it has been so."""
    span = scene.schema.entities[table].span
    if span is None or unit.variant not in get_args(q.TimeUnit):
        return []
    still_open = any(scene.said(each).lower() in question_words("still_open") for each in scene.every(Condition))
    end = q.Value(scene.schema.model.as_of) if still_open else q.Column(table, span[1])
    return [Term(table, q.DateDiff(cast(q.TimeUnit, unit.variant), q.Column(table, span[0]), end), "measure")]


def _implied_field(scene: Scene, bound: Bound, unit: Operator | None) -> tuple[Term, bool]:
    schema, tables = scene.schema, scene.tables_around(bound)
    options: list[tuple[Term, bool, str]] = []
    if bound.scale and bound.scale not in ("high", "low", "great"):
        near = dict.fromkeys([*tables, *schema.nearby(tables[0])])
        options += [
            (term, rising, f"scale:{why}")
            for table in near
            for term, rising, why in schema.on_scale(bound.scale, table)
        ]
        options.sort(key=lambda option: option[2] != "scale:word")
    earlier = [
        (each.about, each.table)
        for each in scene.before(bound)
        if isinstance(each, Condition) and isinstance(each.filter, q.Compare | q.All)
    ]
    earlier += [(each.total, each.table) for each in scene.before(bound) if isinstance(each, Having)]
    if scene.previous:
        tests = (*q.conjuncts(scene.previous.having), *reversed(q.conjuncts(scene.previous.where)))
        earlier += [
            (each.left, getattr(each.left, "table", scene.previous.table))
            for each in tests
            if isinstance(each, q.Compare)
        ]
    for about, table in earlier:
        field = schema.field_of(about)
        if about is not None and (field is None or field.kind in ("integer", "decimal")):
            term = Term(table, about, "total" if isinstance(about, q.Aggregate | q.Metric) else "measure", field)
            continues = scene.led_by(bound, "and", "or", "but") or scene.previous is not None
            options.insert(
                0 if continues and not options else len(options),
                (term, rises_with(bound.scale, term), f"earlier:{continues}"),
            )
            break
    fields = [
        schema.term(table, f.name)
        for table in tables[:2]
        for f in schema.entities[table].fields.values()
        if f.role == "measure"
    ]
    if unit is not None:
        timed = [
            t
            for t in fields
            if time_factor(f"{unit.variant}s", unit_of(t))
            or (t.field and t.field.words in _TIMED[unit.variant == "year"])
        ]
        same = [term for term in timed if unit_of(term) in (f"{unit.variant}s", None)]
        guessed = (
            [(term, "unit") for term in same]
            + [(term, "span") for term in _lasted(scene, tables[0], unit)]
            + [(term, "other_unit") for term in timed if term not in same]
        )
        options += [(term, bound.scale not in ("young", "short", "quick", "fast"), why) for term, why in guessed]
    else:
        said = [
            each
            for each in (*scene.before(bound), *scene.after(bound))
            if isinstance(each, Term) and each.role in ("measure", "total")
        ]
        said = [
            Term(t.table, t.expression.of, "measure", t.field)
            if isinstance(t.expression, q.Aggregate) and t.expression.of and not is_thing(scene.last(t)) and t.field
            else t
            for t in said
        ]
        amounts = [(term, "amount") for term in schema.amounts_near(tables[0])[:2]]
        ages = [
            (term, "age")
            for term in fields
            if term.field and term.field.words.split()[-1] == "age" and bound.number.value < 110
        ]
        named = [(term, "said") for term in said[:2] if term.field or scene.previous]
        if scene.previous:
            named += [
                (Term(scene.previous.table, e, "total"), "previous")
                for e in scene.previous.select[::-1]
                if isinstance(e, q.Aggregate | q.Metric | q.Named)
            ]
        if bound.number.unit == "money":
            prices = [
                (term, "price")
                for term in fields
                if term.table == tables[0] and term.field and "price" in term.field.words.split()
            ]
            own = [each for each in amounts[:1] if each[0].table == tables[0]]
            guesses = [
                each
                for each in (*own, *named, *prices[:1], *amounts)
                if each[0].field is None or is_money(each[0].field) or each[1] == "amount"
            ]
        else:
            guesses = [*ages, *named, *amounts[:1]] if bound.number.unit is None else named
            if (
                scene.previous
                and scene.previous.group_by
                and not said
                and not (ages and scene.things_before(bound) and bound.number.value > 15)
            ):
                guesses = [each for each in guesses if each[1] == "previous"] or guesses
        options += [(term, rises_with(bound.scale, term), why) for term, why in guesses]
    term = scene.one_of("implied_field", [(term, why) for term, _, why in options], f"unit:{bound.number.unit}")
    profile, value = term.field.profile if term.field else None, bound.number.value
    if (
        bound.number.unit is None
        and unit is None
        and profile
        and isinstance(profile.low, int | float)
        and 0 < value < profile.low / 10
    ):
        # "Employees over 50" is not about their salaries.
        raise Unfit
    return term, next(rising for each, rising, _ in options if each is term)


_TIMED = {True: ("age", "tenure"), False: ("term", "terms", "duration", "length")}
