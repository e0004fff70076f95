"""Rules for shares, rates, ratios, growth and running totals."""

from dataclasses import replace
from typing import cast

from tieout.language.vocabulary import name_words
from tieout.linking.meanings import Condition, Number, Operator, Phrase, Table, Term
from tieout.linking.periods import add_months
from tieout.parser.grammar.filters import filtered, holds
from tieout.parser.grammar.patterns import rule
from tieout.parser.grammar.times import date_for
from tieout.parser.grammar.totals import count_of
from tieout.parser.phrases import Bound, Contrast, Having
from tieout.parser.scene import Scene
from tieout.parser.schema import counted, totalled
from tieout.parser.search import Unfit
from tieout.semantic import query as q

_PERIODS_IN = {("month", "year"): 12, ("quarter", "year"): 4, ("month", "quarter"): 3}


def _all(conditions: list[Condition]) -> q.Filter | None:
    return q.all_of(*(each.filter for each in conditions))


def _ratio(top: Term, bottom: Term, words: str, unit: str | None = "%") -> Term:
    return Term(top.table, q.Named(q.Arithmetic("/", top.expression, bottom.expression), words, unit), "total")


def _figure(scene: Scene, noun: Table | Term) -> Term:
    return (
        totalled(noun)
        if isinstance(noun, Term) and noun.role in ("measure", "total")
        else count_of(scene, noun, [], distinct=isinstance(noun, Term))
    )


def _is_grouping(scene: Scene, phrase: Phrase) -> bool:
    last = scene.last(phrase)
    return scene.lead(phrase)[-1:] in (("by",), ("which",)) or (last is not None and last.tag == "each")


def _amount_near(scene: Scene, word: Operator) -> tuple[Term, Phrase | None]:
    """The figure that an operator works on, and the phrase that named it."""
    near = sorted(scene.phrases, key=lambda each: abs(each.start - word.start))
    amounts = [each for each in near if isinstance(each, Term) and each.role in ("measure", "total")]
    nouns = [
        each
        for each in near
        if isinstance(each, Table | Term) and each.tag in ("table", "event") or getattr(each, "whole", False)
    ]
    nouns = [each for each in nouns if not _is_grouping(scene, each)]
    if amounts:
        return totalled(amounts[0]), amounts[0]
    if nouns and isinstance(nouns[0], Table | Term):
        return _figure(scene, nouns[0]), nouns[0]
    if scene.previous and (earlier := [e for e in scene.previous.select if isinstance(e, q.Aggregate | q.Metric)]):
        return Term(scene.previous.table, earlier[0], "total"), None
    options = [(term, "amount") for term in scene.schema.amounts_near(scene.tables_around(word)[0])[:1]]
    return totalled(scene.one_of("changed_amount", options)), None


def rates(scene: Scene) -> None:
    for word in scene.operators("share"):
        last = scene.last(word)
        if word.variant == "rate" or (
            isinstance(last, Condition)
            and not scene.lead(word)
            and not isinstance(last.filter, q.During)
            and not scene.led_by(scene.next(word) or word, "of")
        ):
            _rate(scene, word)


def shares(scene: Scene) -> None:
    for word in scene.operators("share"):
        if (
            scene.led_by(word, "as")
            and scene.before(word)
            and scene.next(word)
            and scene.led_by(scene.after(word)[0], "of")
        ):
            _as_share_of(scene, word)
        elif scene.operators("growth") or (
            scene.terms("total") and any(isinstance(t.expression, q.Named | q.Metric) for t in scene.terms("total"))
        ):
            scene.remove(word)
            scene.in_percent = True
        else:
            _share(scene, word)


def _rate(scene: Scene, word: Operator) -> None:
    """ "churn rate", "late payment rate": the share of rows that are so."""
    run: list[Phrase] = []
    for phrase in scene.before(word) if not scene.lead(word) else ():
        if not isinstance(phrase, Table | Term | Condition):
            break
        run.append(phrase)
        if scene.lead(phrase):
            break
    run = run or [each for each in scene.after(word)[:1] if scene.led_by(each, "of")]
    parts = [each for each in run if isinstance(each, Condition)] or [
        holds(each) for each in run[:1] if isinstance(each, Term) and each.role not in ("total", "measure")
    ]
    if not parts:
        raise Unfit
    tables = [each.table for each in run if isinstance(each, Table)]
    base = counted(tables[-1] if tables else parts[0].table)
    top = replace(base, expression=filtered(base.expression, _all(parts[:1])))
    words = " ".join(scene.said(each) for each in sorted([*run, word], key=lambda each: each.start))
    scene.put(_ratio(top, base, words.lower()), word, *(each for each in run if each not in parts[1:]))


def _as_share_of(scene: Scene, word: Operator) -> None:
    """ "discounts as a percentage of gross sales"."""
    above = [each for each in scene.before(word) if isinstance(each, Condition) or each.tag in ("measure", "total")][:2]
    below: list[Phrase] = []
    for phrase in scene.after(word):
        if below and (scene.lead(phrase) or not isinstance(phrase, Table | Term | Condition)):
            break
        below.append(phrase)
    nouns = [each for each in below if isinstance(each, Table | Term)]
    amounts = [each for each in above if isinstance(each, Term)]
    base = _figure(scene, nouns[0]) if nouns else totalled(amounts[0]) if amounts else _amount_near(scene, word)[0]
    top = totalled(amounts[0]) if amounts else base
    parts = [
        each
        for each in above
        if isinstance(each, Condition) and (top.expression == base.expression or not isinstance(each.filter, q.During))
    ]
    if top.expression == base.expression and not parts:
        scene.put(replace(base, expression=q.Share(base.expression)), word, *nouns[:1])
        return
    whole = replace(
        base, expression=filtered(base.expression, _all([each for each in below if isinstance(each, Condition)]))
    )
    result = _ratio(
        replace(
            top, expression=filtered((whole if top.expression == base.expression else top).expression, _all(parts))
        ),
        whole,
        "share",
    )
    scene.put(
        result, word, *amounts[:1], *parts, *below, *(e for e in scene.operators("aggregate") if e.variant == "sum")
    )


def _share(scene: Scene, word: Operator) -> None:
    """ "what share of revenue comes from Rock", "% of orders that were late", "share of sales by region"."""
    last = scene.last(word)
    before = [last] if isinstance(last, Term) and last.role in ("measure", "total") and not scene.lead(word) else []
    later = [
        each
        for each in scene.after(word)
        if isinstance(each, Table | Term) and not each.verbal and not _is_grouping(scene, each)
    ]
    later = [each for each in later if not isinstance(each, Term) or each.role != "attribute" or each.whole]
    noun = next(iter([*before, *later]), None)
    if (
        isinstance(noun, Table)
        and isinstance(following := scene.next(noun), Term)
        and following.role in ("measure", "total")
        and not scene.lead(following)
    ):
        noun = following
    # A field after the noun says which of them: "% of orders shipped", "share of staff with a bonus".
    for each in scene.after(noun or word):
        optional = (
            isinstance(each, Term)
            and each.role == "attribute"
            and bool(each.field and each.field.profile and each.field.profile.missing)
        )
        if (
            isinstance(each, Term)
            and (optional or each.role in ("event", "measure"))
            and not _is_grouping(scene, each)
            and not scene.every(Condition)
        ):
            scene.put(holds(each), each)
    conditions = [each for each in scene.every(Condition) if not (isinstance(each, Contrast) and each.split)]
    if noun is None:
        amounts = scene.terms("measure", "total")
        noun = amounts[0] if amounts else None
    if isinstance(noun, Term) and noun.role == "measure" and noun.field is not None and not noun.field.additive:
        raise Unfit
    if noun is not None:
        base = _figure(scene, noun)
    elif scene.previous and (earlier := [e for e in scene.previous.select if isinstance(e, q.Aggregate)]):
        base = Term(scene.previous.table, earlier[0], "total")
    else:
        base = counted(conditions[0].table if conditions else scene.tables_around(word)[0])
    if (
        isinstance(noun, Term)
        and noun.field
        and not name_words("planned").isdisjoint(noun.field.words.split())
        and {"used", "reached", "spent", "achieved"} & {token.word for token in scene.tokens}
    ):
        actual = scene.schema.amount(noun.table)
        if (
            actual is None
            or actual.field is None
            or not {"actual", "actuals", "spent", "spend"} & set(actual.field.words.split())
        ):
            raise Unfit
        scene.put(_ratio(totalled(actual), base, f"share of {noun.field.words} used"), word, noun)
        return
    parts = _numerator(scene, word, noun, conditions)
    if (
        scene.previous
        and not conditions
        and not scene.previous.group_by
        and (tests := q.conjuncts(scene.previous.where))
    ):
        # "As a percentage of all of them?" makes the last filter the part.
        parts, scene.released = [Condition(scene.previous.table, tests[-1])], [tests[-1]]
    grouped = any(_is_grouping(scene, each) for each in scene.phrases) or scene.every(Contrast) or scene.previous
    if parts:
        result = _ratio(replace(base, expression=filtered(base.expression, _all(parts))), base, "share")
    elif scene.every(Having):
        raise Unfit
    elif grouped or scene.terms("attribute"):
        result = replace(base, expression=q.Share(base.expression))
    else:
        raise Unfit
    scene.remove(*parts, noun if noun is not None and noun.tag != "event" else None)
    scene.put(result, word)


def _numerator(scene: Scene, word: Operator, noun: Phrase | None, conditions: list[Condition]) -> list[Condition]:
    """Which conditions pick out the part; the rest apply to the whole as well."""
    timeless = [each for each in conditions if not isinstance(each.filter, q.During)]
    pivot = (noun or word).start
    predicates = [each for each in timeless if each.start > pivot]
    # "Of orders in France were late": what comes before the verb narrows the whole.
    verbs = (
        "are",
        "is",
        "were",
        "was",
        "have",
        "has",
        "had",
        "that",
        "which",
        "who",
        "come",
        "comes",
        "came",
        "got",
        "get",
        "do",
        "did",
        "does",
    )
    verb_at = next((at for at, each in enumerate(predicates) if scene.led_by(each, *verbs)), 0)
    scoped = [
        each
        for at, each in enumerate(predicates[verb_at:])
        if not (at and scene.led_by(each, "among", "for", "in", "within", ","))
    ]
    adjectives = [
        each
        for each in timeless
        if (after := scene.next(each)) is not None and isinstance(after, Table) and not scene.lead(after)
    ]
    scoped = [each for each in scoped if each not in adjectives] or scoped
    options = {
        "predicate": scoped,
        "adjective": [each for each in timeless if word.start < each.start < pivot] or timeless,
        "last": predicates[-1:],
        "period": conditions[-1:],
    }
    distinct = {
        label: parts
        for label, parts in options.items()
        if parts and parts not in list(options.values())[: list(options).index(label)]
    }
    if any(_is_grouping(scene, each) for each in scene.phrases):
        distinct = {**distinct, "none": []} if timeless else {"none": [], **distinct}
    return scene.trail.choose("numerator", distinct) if distinct else []


@rule("bound|number condition? table?")
def share_bound(
    scene: Scene, figure: Bound | Number, condition: Condition | None, table: Table | None
) -> list[Phrase] | None:
    """ "late on more than 80% of them"."""
    number = figure.number if isinstance(figure, Bound) else figure
    after = scene.leads.get(min((each.start for each in scene.after(figure)), default=len(scene.tokens)), ())
    if number.unit != "%" or after[:1] != ("of",):
        return None
    part = condition or next(
        (each for each in (scene.last(figure), *scene.after(figure)) if isinstance(each, Condition)), None
    )
    if part is None:
        return None
    base = counted(table.table if table else part.table)
    share = _ratio(replace(base, expression=filtered(base.expression, part.filter)), base, "share")
    test = q.Compare(
        figure.operator if isinstance(figure, Bound) else "=", share.expression, q.Value(number.value / 100)
    )
    scene.put(Having(base.table, share.expression, test), figure, part, table)
    return None


@rule("amount each amount")
def per_unit(scene: Scene, top: Term, word: Operator, bottom: Term) -> Term | None:
    """ "revenue per unit"."""
    if scene.said(word).lower() != "per" or scene.trail.which("per_measure", ["ratio", "group"], bottom.tag) == "group":
        return None
    inner = top.expression
    summed = (
        replace(top, expression=replace(inner, function="sum"))
        if isinstance(inner, q.Aggregate) and inner.function == "avg"
        else totalled(top)
    )
    return _ratio(
        summed,
        totalled(bottom),
        f"{scene.said(top)} per {scene.said(bottom)}".lower(),
        top.field.unit if top.field else None,
    )


def ratios(scene: Scene) -> None:
    """ "the ratio of cost to revenue", "the difference between France and Germany"."""
    for word in scene.operators("ratio"):
        amounts = scene.terms("measure", "total")
        contrast = next((each for each in scene.every(Contrast) if len(each.parts) == 2), None)
        used: list[Phrase | None] = [*scene.operators("between", "versus")]
        if len(amounts) == 2:
            by_row = word.variant == "difference" and all(each.role == "measure" for each in amounts)
            first, second = amounts if by_row else map(totalled, amounts)
            used += amounts
        elif contrast is not None:
            total, phrase = _amount_near(scene, word)
            first, second = (
                replace(total, expression=filtered(total.expression, part.filter)) for part in contrast.parts
            )
            used += [phrase, contrast]
        else:
            raise Unfit
        difference = replace(first, expression=q.Arithmetic("-", first.expression, second.expression), field=None)
        scene.put(difference if word.variant == "difference" else _ratio(first, second, "ratio", None), word, *used)


def growth(scene: Scene) -> None:
    words = scene.operators("growth")
    if not words:
        return
    word = words[0]
    step = next((each.variant for each in words if each.variant in ("week", "month", "quarter", "year")), None)
    relative = scene.in_percent or step is not None or any(each.variant == "relative" for each in words)
    total, phrase = _amount_near(scene, word)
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
    asks_which = (
        scene.lead(scene.phrases[0])[-1:] == ("which",) and not scene.operators("most") and not scene.every(Bound)
    )
    if asks_which:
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


def running_totals(scene: Scene) -> None:
    for word in scene.operators("running"):
        total, phrase = _amount_near(scene, word)
        scene.compared_figures = [total.expression]
        scene.put(replace(total, expression=q.Running(total.expression)), word, phrase)
