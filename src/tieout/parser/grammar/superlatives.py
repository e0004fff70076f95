"""Rules for superlatives and top N: "the oldest singer", "top 5 customers by revenue"."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile
from typing import cast

from tieout.language.vocabulary import name_words
from tieout.linking.meanings import Condition, Number, Operator, Phrase, Table, Term
from tieout.parser.grammar.counting import count_of
from tieout.parser.phrases import Rank, Thing
from tieout.parser.scene import Scene, is_thing
from tieout.parser.schema import aggregated, counted, is_count, rises_with, totalled
from tieout.parser.search import Unfit
from tieout.semantic import query as q
from tieout.semantic.inference.fields import is_money
from tieout.semantic.levels import is_level

ORDERED = ("measure", "total", "time", "event")
GENERAL_SCALES = ("good", "bad", "high", "low", "great", "large", "big", "small")
_OF_MONEY = ("expensive", "pricey", "costly", "cheap", "valuable")
_OF_TIME = ("late", "recent", "early")
_OF_SPEED = ("slow", "fast", "quick")
_MOST_UNSAID = 100
_GRADED = ("severity", "priority", "grade", "tier", "level", "rating", "rank", "band")
_HIGH = ("max", "most", "top", "common")
_JOINING = ("of", "value", "amount", "type", "types", "kind", "kinds", "corresponding", "in", "ranked", "level", "size")


def superlatives(scene: Scene) -> None:
    words = scene.operators("most")
    for word in words:
        following = scene.next(word)
        if (
            word.variant == "top"
            and len(words) > 1
            and (following is None or following.tag in ("number", "most") or word is words[0])
        ):
            # In "top 3 cheapest products", "top" only introduces the number.
            scene.remove(word)
            words = [each for each in words if each is not word]
    for word in scene.operators("most"):
        _superlative(scene, word)
    _places(scene)
    numbers = [
        each for each in scene.every(Number) if isinstance(each.value, int) and each.unit is None and each.value > 0
    ]
    # The 512 of "when was employee 512 last in" is no limit.
    numbers = [each for each in numbers if each.value <= _MOST_UNSAID or scene.follows(each, "rank")]
    ranks = [each for each in scene.every(Rank) if each.count is None]
    if len(numbers) == 1 and ranks:
        scene.put(replace(ranks[0], count=int(numbers[0].value)), ranks[0])
        scene.remove(numbers[0])
    elif (
        len(numbers) == 1
        and not scene.every(Rank)
        and (scene.operators("sort", "direction") or not scene.before(numbers[0]))
    ):
        scene.trail.note("bare_limit")
        scene.put(Rank(None, True, int(numbers[0].value)), numbers[0])


def _places(scene: Scene) -> None:
    """As in "the second highest", "the top 10%" and, after a ranking, "and the third?"."""
    for number in scene.every(Number):
        take = take_of(number)
        rank = scene.next(number) if take == "nth" else scene.last(number)
        if take in (None, "first") or not isinstance(number.value, int):
            continue
        if isinstance(rank, Rank) and rank.count is None and not scene.lead(rank if take == "nth" else number):
            scene.put(replace(rank, count=number.value, take=take), rank, number)
        elif take == "nth" and scene.previous and scene.previous.limit and len(scene.phrases) == 1:
            scene.put(Rank(None, True, number.value, take=take), number)


def take_of(number: Number) -> q.Take | None:
    """What a number beside a superlative is, if it can be anything."""
    if not isinstance(number.value, int) or number.value < 1 or (number.unit == "%" and number.value >= 100):
        return None
    takes: dict[str | None, q.Take] = {None: "first", "ordinal": "nth", "%": "percent"}
    return takes.get(number.unit)


def _run_after(scene: Scene, word: Operator) -> list[Phrase]:
    """The noun phrase that a superlative starts."""
    run: list[Phrase] = []
    for phrase in scene.clause_after(word):
        if not scene.led_only_by(phrase, *_JOINING) or (run and scene.lead(phrase) and run[-1].tag != "number"):
            break
        if not isinstance(phrase, Table | Term | Condition | Number) and phrase.tag != "distinct":
            break
        run.append(phrase)
    return run


def _stated_measure(scene: Scene, word: Operator) -> Term | None:
    """The "by revenue" of "top 5 customers by revenue"."""
    for phrase in scene.clause_after(word):
        by = scene.led_by(phrase, "by", "terms", "based", "according") or scene.follows(phrase, "sort")
        if by and isinstance(phrase, Term) and phrase.role in ORDERED:
            return phrase
        if (
            by
            and isinstance(phrase, Condition)
            and isinstance(after := scene.next(phrase), Term)
            and after.role in ("measure", "total")
            and not scene.lead(after)
        ):
            return after
    return None


def _only_limits(scene: Scene, word: Operator) -> bool:
    """Take "the first five" of something already sorted."""
    number = scene.next(word)
    in_order = bool(scene.operators("sort", "direction")) or bool(
        scene.previous and scene.previous.order and not scene.previous.group_by
    )
    if in_order and scene.said(word).lower() == "first" and number is None:
        scene.put(Rank(None, True, 1), word)
        return True
    if (
        scene.said(word).lower() not in ("first", "top")
        or not isinstance(number, Number)
        or not isinstance(number.value, int)
        or not in_order
        or _stated_measure(scene, word)
    ):
        return False
    scene.put(Rank(None, True, number.value), word, number)
    return True


def earlier_figure(scene: Scene, scale: str) -> Term | None:
    """What "largest first" sorts the last answer by."""
    if scene.previous is None or scale not in GENERAL_SCALES:
        return None
    return _first_figure(scene, scene.previous, reversed(scene.previous.select))


def _first_figure(scene: Scene, query: q.Query, values: Iterable[q.Expression]) -> Term | None:
    for value in values:
        field = scene.schema.field_of(value)
        if isinstance(value, q.Measure | q.Named) or (field is not None and field.role == "measure"):
            return Term(getattr(value, "table", query.table), value, "measure" if field else "total", field)
    return None


def _downward(scene: Scene, word: Operator, term: Term) -> bool:
    """Whether the greatest value comes first. The worst wait is the longest, while the worst profit is the lowest."""
    if scene.said(word).lower() in ("best", "worst"):
        counted_rows = [each.about for each in scene.after(word) if isinstance(each, Condition) and is_count(term)]
        columns = (
            scene.schema.field_of(node)
            for node in q.walk((term.expression, counted_rows))
            if isinstance(node, q.Column)
        )
        words = {each for field in columns if field for each in field.words.split()} | set(
            scene.said(term).lower().split()
        )
        if words & name_words("bad"):
            return word.variant == "bottom"
    return (word.variant in _HIGH) == rises_with(word.scale, term)


def _superlative(scene: Scene, word: Operator) -> None:
    run = _run_after(scene, word)
    if _only_limits(scene, word):
        return
    things = [each for each in run if isinstance(each, Table | Term) and is_thing(each)]
    values = [each for each in run if isinstance(each, Term) and each.role in ORDERED]
    # In "when did we last pay", the paying is what is dated.
    values = [each for each in values if not (word.scale in _OF_TIME and each.verbal and each.role == "measure")]
    stated = _stated_measure(scene, word)
    undated = stated is not None or word.scale in _OF_MONEY or word.variant in ("top", "bottom", "common", "rare")
    if undated and not things and values and values[-1].role == "time" and values[-1] is not stated:
        things = [scene.put(replace(values[-1], role="attribute"), values.pop())]
    subject = things[-1] if things else None
    descending = word.variant in _HIGH
    by_count = word.variant in ("most", "least") and word.scale is None

    if word.variant in ("common", "rare"):
        _most_common(scene, word, subject or next((each for each in values), None), stated)
        return
    if stated is not None and (subject is not None or not values):
        scene.remove(
            *(each for each in scene.operators("sort") if scene.next(each) is stated), *(v for v in values if v.verbal)
        )
        scene.put(Rank(stated, _downward(scene, word, stated), subject=subject), word, stated)
        return
    if values and not (
        by_count and subject is not None and subject.plural and values[0].verbal and values[0].role == "event"
    ):
        term = values[0]
        if by_count and term.role == "event" and not term.verbal:
            scene.put(Rank(count_of(scene, term, []), descending), word, term)
        else:
            _by_value(scene, word, term, subject)
        return
    if by_count and (subject is not None or any(isinstance(each, Table) for each in run)):
        noun = next(
            each for each in reversed(run) if isinstance(each, Table | Term) and (is_thing(each) or subject is None)
        )
        verbs = [each for each in run if isinstance(each, Table) and each.verbal]
        if verbs and subject is not None:
            scene.put(Rank(counted(verbs[0].table), descending, subject=subject), word, verbs[0])
            return
        conditions = [each for each in run if isinstance(each, Condition)]
        total = count_of(scene, noun, conditions, any(each.tag == "distinct" for each in run))
        scene.put(Rank(total, descending), word, noun, *conditions, *(each for each in run if each.tag == "distinct"))
        return
    _by_implied(scene, word, subject)


def _most_common(scene: Scene, word: Operator, subject: Thing | None, stated: Term | None) -> None:
    if stated is not None:
        scene.put(Rank(stated, word.variant == "common", subject=subject), word, stated)
        return
    if subject is not None and isinstance(subject, Term) and subject.role != "attribute":
        subject = scene.put(replace(subject, role="attribute"), subject)
    ranked = (
        subject
        or next((each for each in scene.things_before(word) if isinstance(each, Term)), None)
        or next(iter(scene.things_before(word)), None)
    )
    if (
        ranked is None
        and scene.previous is not None
        and scene.previous.group_by
        and (earlier := earlier_figure(scene, "high"))
    ):
        scene.put(Rank(earlier, word.variant == "common"), word)
        return
    table = ranked.table if ranked else scene.tables_around(word)[0]
    named = [
        each for each in scene.every(Table) if each is not ranked and not scene.schema.determines(table, each.table)
    ]
    options = [(counted(each.table), "named") for each in named]
    options += [(counted(table), "own")] if not isinstance(ranked, Table) else []
    options += [(counted(child), "child") for child in scene.schema.children(table)]
    scene.put(Rank(scene.one_of("common_in", options), word.variant == "common", subject=ranked), word)


def _by_value(scene: Scene, word: Operator, term: Term, subject: Thing | None) -> None:
    """Tell a figure ("the highest price") from a row ("the product with the highest price")."""
    if word.scale in ("old", "new") and (
        isinstance(term.expression, q.Metric) or (term.field and is_money(term.field))
    ):
        raise Unfit
    if word.scale in _OF_TIME and term.role in ("measure", "total") and not term.verbal:
        if not (term.field and is_level(term.field) and word.scale != "early" and not scene.things_before(word)):
            raise Unfit
        scene.put(totalled(term), word, term)  # Which is that of the last date.
        return
    descending = _downward(scene, word, term)
    earlier = [each for each in scene.before(word) if isinstance(each, Table | Term)]
    heads = [each for each in earlier if not scene.follows(each, "each") and not each.verbal]
    which = bool({"which", "who"} & set(scene.lead(scene.phrases[0])))
    relative = which or scene.led_by(word, "with", "has", "have", "had", "having", "whose", "who", "which", "that")
    figure_first = subject is None and not heads and not relative and not scene.every(Number)
    if term.role != "total" or not heads:
        options = ["figure", "rank"] if figure_first and term.role != "total" else ["rank", "figure"]
        cues = (
            f"heads:{bool(heads)}",
            f"which:{which}",
            scene.cue(word),
            f"subject:{subject is not None}",
            f"max:{word.scale is None}",
            f"next:{scene.cue(scene.next(term))}",
        )
        if scene.trail.which("superlative", options, *cues) == "figure":
            _extreme(scene, word, term, descending)
            return
    scene.put(Rank(term, descending, subject=subject), word, term)
    if not heads and subject is None and not scene.previous:
        scene.phrases.append(replace(term, start=len(scene.tokens), end=len(scene.tokens), verbal=False))


def _extreme(scene: Scene, word: Operator, term: Term, descending: bool) -> None:
    function: q.Function = "max" if descending else "min"
    if term.role != "total":
        listed = list(takewhile(lambda each: each.tag == "measure" and scene.listed(each), scene.after(term)))
        for other in (
            listed if listed and scene.trail.which("aggregate_scope", ["wide", "narrow"], "most") == "wide" else ()
        ):
            scene.put(aggregated(cast(Term, other), function), other)
        scene.put(replace(aggregated(term, function), verbal=False), word, term)
        return
    per = next((each for each in scene.after(term) if isinstance(each, Table | Term) and is_thing(each)), None)
    if per is None:
        raise Unfit
    rollup = q.Rollup(function, term.expression, (scene.schema.identity(per),))
    scene.put(
        Term(term.table, rollup, "total"),
        word,
        term,
        per,
        *(e for e in scene.operators("each") if scene.next(e) is per),
    )


def _by_implied(scene: Scene, word: Operator, subject: Thing | None) -> None:
    """As in "the oldest singer", "our best month", "who spent the most"."""
    ranked = subject or next(iter(scene.things_before(word)), None)
    graded = subject.field if isinstance(subject, Term) and word.scale in ("high", "low") else None
    if graded and graded.words.split()[-1] in _GRADED and scene.led_by(word, "has", "have", "had", "with"):
        raise Unfit(f"The data does not say which {graded.words} is {scene.said(word).lower()}. Name the one you mean.")
    term, rising = _implied_key(scene, word, ranked)
    asked = scene.holds(term) and not term.verbal and not scene.before(term) and not scene.every(Number)
    descending = _downward(scene, word, term) if word.scale is None else (word.variant in _HIGH) == rising
    alone = ranked is None and not scene.previous and not scene.every(Number)
    figure = term.expression
    if (
        scene.previous
        and (
            not scene.previous.group_by
            or scene.said(word).lower() in ("max", "min", "maximum", "minimum")
            or "also" in scene.words
        )
        and isinstance(figure, q.Aggregate)
        and figure.function in ("min", "max", "avg")
        and "which" not in scene.words
    ):
        scene.put(replace(term, expression=replace(figure, function="max" if descending else "min")), word)
        return
    rows_wanted = (
        subject is not None
        or bool({"which", "who"} & set(scene.lead(scene.phrases[0])))
        or any(each is term for each in _run_after(scene, word))
    )
    may_be_figure = term.role != "total" and (asked or alone) and not scene.terms("attribute") and not rows_wanted
    if may_be_figure and scene.trail.which("implied_superlative", ["figure", "rank"], term.role) == "figure":
        scene.put(aggregated(term, "max" if descending else "min"), word, term if scene.holds(term) else None)
        return
    scene.put(Rank(term, descending, subject=subject), word, term if scene.holds(term) and not asked else None)


def _implied_key(scene: Scene, word: Operator, ranked: Thing | None) -> tuple[Term, bool]:
    """What is ranked by, and whether more of the adjective is a greater value of it."""
    specific = word.scale is not None and word.scale not in GENERAL_SCALES
    tables = list(dict.fromkeys([*([ranked.table] if ranked else []), *scene.tables_around(word)]))
    said = [
        each
        for each in (*scene.before(word), *scene.after(word))
        if isinstance(each, Term) and each.role in ORDERED and not scene.follows(each, "each")
    ]

    scaled = _on_scale(scene, word, tables)
    dated = any(why == "scale:@time" for _, _, why in scaled[:1])
    dated = dated and not (word.scale in ("long", "short", "senior") and any(t.role == "measure" for t in said))
    spoken = [
        (t, rises_with(word.scale, t), f"said:{t.role}:{t.verbal}")
        for t in said
        if (t.role in ("time", "event")) == dated and not (word.scale in _OF_SPEED and _is_an_amount(scene, t))
    ]
    options = [*spoken, *scaled]
    if scene.previous is not None and not specific:
        sorted_by = [each.by for each in scene.previous.order] + list(reversed(scene.previous.select))
        if earlier := _first_figure(scene, scene.previous, sorted_by):
            options.insert(0, (earlier, rises_with(word.scale, counted("")), "previous"))
    if ranked is not None and not said and word.scale is None and scene.said(ranked).lower() in ("payer", "payers"):
        raise Unfit("Say what makes a good payer, such as days late or amount paid.")
    if not specific:
        rising = rises_with(word.scale, counted(""))
        options += [(term, rising, why) for term, why in _sizes(scene, word, ranked, tables[0])]
    if scene.previous is not None and scene.previous.group_by and options and options[0][2] == "previous" and not said:
        options = options[:1]
    term = scene.one_of("ranked_by", [(term, why) for term, _, why in options], word.variant, f"specific:{specific}")
    rising = next(rising for each, rising, _ in options if each is term)
    return term, rising


def _is_an_amount(scene: Scene, term: Term) -> bool:
    return term.field is not None and (is_money(term.field) or scene.schema.is_headline(term))


def _on_scale(scene: Scene, word: Operator, tables: list[str]) -> list[tuple[Term, bool, str]]:
    """What the adjective measures: an age or a date, for "oldest"."""
    schema = scene.schema
    scaled = [
        (term, rising, f"scale:{why}")
        for table in dict.fromkeys([*tables[:2], *schema.nearby(tables[0])[:4]])
        for term, rising, why in (schema.on_scale(word.scale, table) if word.scale else ())
    ]
    scaled = [
        each
        for each in scaled
        if each[2] != "scale:@time" or word.scale not in ("old", "senior") or each[0].table == tables[0]
    ]
    scaled.sort(key=lambda option: (option[0].table != tables[0], option[2] != "scale:word"))
    return scaled


def _sizes(scene: Scene, word: Operator, ranked: Thing | None, table: str) -> list[tuple[Term, str]]:
    """The counts and amounts by which one of the table's rows may be the biggest."""
    named = [each for each in scene.every(Table) if each is not ranked and (each.verbal or word.scale is None)]
    counts = [(counted(each.table), "count:named") for each in named if not scene.schema.determines(table, each.table)]
    counts += [(counted(table), "count:own")] if isinstance(ranked, Term) else []
    counts += [(counted(child), "count:child") for child in scene.schema.children(table)]
    amounts = [(term, "amount") for term in scene.schema.amounts_near(table)[:2]]
    if word.variant == "top" and isinstance(ranked, Term) and ranked.field and ranked.field.words.endswith("reason"):
        return counts
    return [*counts, *amounts] if word.variant in ("most", "least") else [*amounts, *counts]
