"""Rules for aggregates: "how many orders", "average price", "total revenue per customer"."""

from dataclasses import replace
from typing import Literal, cast

from tieout.language.lexicon import look_up, names_a_party
from tieout.language.vocabulary import name_words
from tieout.linking.meanings import Condition, Number, Operator, Phrase, Table, Term
from tieout.parser.grammar.filters import filtered, holds
from tieout.parser.grammar.patterns import rule
from tieout.parser.phrases import Having, Thing
from tieout.parser.scene import Scene, is_thing
from tieout.parser.schema import aggregated, counted, rises_with, totalled
from tieout.parser.search import Unfit
from tieout.semantic import query as q
from tieout.semantic.inference.entities import stem

_IN_TOTAL = frozenset({"concept:loss", "concept:over_budget", "concept:under_budget"})
_MOVING_GOODS = frozenset({"sell", "buy", "order", "ship", "purchase"})
_OF = (
    "of",
    "for",
    "value",
    "values",
    "amount",
    "amounts",
    "type",
    "types",
    "kind",
    "kinds",
    "possible",
    "available",
    "corresponding",
    "those",
    "these",
    "them",
    "other",
    "individual",
    "size",
    "level",
)


@rule("amount arithmetic amount|number")
def arithmetic(scene: Scene, left: Term, sign: Operator, right: Term | Number) -> Term:
    other = Term(left.table, q.Value(right.value), left.role) if isinstance(right, Number) else right
    if left.role != other.role:
        left, other = totalled(left), totalled(other)
    table = other.table if not scene.schema.determines(left.table, other.table) else left.table
    operator = cast(Literal["+", "-", "*", "/"], sign.variant)
    return Term(table, q.Arithmetic(operator, left.expression, other.expression), left.role)


@rule("number percentile measure")
def percentile(scene: Scene, number: Number, _: Operator, term: Term) -> Term | None:
    if not 0 < number.value < 100:
        return None
    return Term(
        term.table, q.Aggregate("percentile", term.table, term.expression, fraction=number.value / 100), "total"
    )


def correlations(scene: Scene) -> None:
    for word in scene.operators("correlation"):
        terms = scene.terms("measure")
        if len(terms) != 2:
            raise Unfit
        first, second = terms
        table = first.table if scene.schema.determines(first.table, second.table) else second.table
        total = q.Aggregate("correlation", table, first.expression, against=second.expression)
        scene.put(Term(table, total, "total"), word, first, second, *scene.operators("between"))


def losses(scene: Scene) -> None:
    """A segment or a month makes a loss in total, not row by row."""
    for condition in scene.every(Condition):
        test, things = condition.filter, scene.things_before(condition)
        if (
            not _IN_TOTAL.isdisjoint(condition.features)
            and isinstance(test, q.Compare)
            and things
            and _coarser(scene, things[0], condition.table)
        ):
            total = q.Aggregate("sum", condition.table, test.left)
            scene.put(Having(condition.table, total, replace(test, left=total)), condition)


@rule("aggregate table bound|compare")
def average_thing(scene: Scene, word: Operator, table: Table, comparison: Phrase) -> list[Phrase] | None:
    """ "whose average order is over 100"."""
    amounts = scene.schema.amounts_near(table.table)
    if word.variant == "sum" or table.plural or scene.lead(table) or not amounts:
        return None
    return [
        replace(_aggregate(scene, cast(q.Function, word.variant), amounts[0], table), start=word.start, end=table.end),
        comparison,
    ]


def _sold(scene: Scene, stocked: bool) -> list[Term]:
    """Quantities that a verb names ("sold"), or that "in stock" does."""
    quantities = [
        term for term in scene.terms("measure") if term.field and name_words("quantity") & set(term.field.words.split())
    ]
    return [term for term in quantities if term.verbal or (stocked and scene.led_by(term, "in", "on", "have"))]


def _function(word: Operator, term: Term) -> q.Function:
    if word.kind == "aggregate":
        return cast(q.Function, word.variant)
    return "max" if (word.variant in ("max", "most", "top")) == rises_with(word.scale, term) else "min"


@rule("aggregate|most+ count? distinct? condition* table|attribute? measure|time")
def aggregates(
    scene: Scene,
    words: list[Operator],
    count: Operator | None,
    _: Operator | None,
    conditions: list[Condition],
    owner: Thing | None,
    term: Term,
) -> list[Phrase] | None:
    """ "average price", "minimum and maximum age and height", "average order value"."""
    if len(words) > 1 and not all(scene.listed(word) for word in words[1:]):
        return None
    if len(words) == 1 and words[0].kind == "most" and not _beside_total(scene, words[0], term):
        return None
    between = [each for each in (count, *conditions, owner, term) if each is not None]
    if not all(scene.led_only_by(each, *_OF) for each in between) or (
        term.role == "time"
        and any(w.kind == "aggregate" for w in words)
        and term.field
        and term.field.kind != "integer"
    ):
        return None
    if owner is not None and (owner.plural or count or scene.lead(term)):
        return None
    if term.role == "time" and any(word.variant == "sum" for word in words):
        return None
    if words[0].variant == "sum" and term.field and not term.field.additive:
        scene.trail.note("sum_of_non_additive")
    terms = [term]
    for following in scene.after(term):
        if not (isinstance(following, Term) and following.role == "measure" and scene.listed(following)):
            break
        if scene.trail.which("aggregate_scope", ["wide", "narrow"], words[0].variant) == "narrow":
            break
        terms.append(following)
    scene.remove(*terms[1:])
    totals = [_aggregate(scene, _function(word, each), each, owner) for each in terms for word in words]
    start, end = words[0].start, terms[-1].end
    placed: list[Phrase] = [replace(total, start=start, end=end, verbal=False) for total in totals]
    if conditions and len(scene.operators("aggregate", "count")) + len(scene.terms("total")) > len(words):
        test = q.all_of(*(each.filter for each in conditions))
        return [
            replace(total, expression=filtered(total.expression, test)) for total in placed if isinstance(total, Term)
        ]
    return [*(replace(each, start=start, end=start) for each in conditions), *placed]


def _beside_total(scene: Scene, word: Operator, term: Term) -> bool:
    """In "the average age and the highest salary", highest is one more aggregate."""
    last, following = scene.last(word), scene.next(term)
    after = last is not None and last.tag == "total" and scene.listed(word)
    tested = following is not None and following.tag == "bound" and scene.led_by(word, "whose", "with", "have", "has")
    return (
        after
        or tested
        or (following is not None and following.tag in ("aggregate", "most") and scene.listed(following))
    )


def echoes(scene: Scene) -> None:
    """The "sold" of "average units per line sold" only repeats what is being averaged."""
    for term in scene.terms("measure"):
        earlier = (each.expression for each in scene.before(term) if isinstance(each, Term) and each.role == "total")
        if term.verbal and any(getattr(total, "of", None) == term.expression for total in earlier):
            scene.remove(term)


def _aggregate(scene: Scene, function: q.Function, term: Term, per: Thing | None) -> Term:
    if per is None or function == "sum" or not _coarser(scene, per, term.table):
        return aggregated(term, function)
    return _rollup(scene, function, totalled(term), per)


def _coarser(scene: Scene, thing: Thing, table: str) -> bool:
    """Whether the table has several rows for one of these."""
    if isinstance(thing, Table):
        return not scene.schema.determines(thing.table, table)
    return thing.table != table or not (thing.field and thing.field.profile and thing.field.profile.unique)


def _rollup(scene: Scene, function: q.Function, total: Term, per: Thing) -> Term:
    return Term(total.table, q.Rollup(function, total.expression, (scene.schema.identity(per),)), "total")


@rule("total each thing")
def average_per(scene: Scene, total: Term, word: Operator, thing: Thing) -> Term | None:
    """ "average freight per order" is one figure; "average price per category" is several."""
    inner = total.expression.of if isinstance(total.expression, q.Named) else total.expression
    if not (
        isinstance(inner, q.Aggregate)
        and inner.function in ("avg", "median")
        and inner.of
        and scene.said(word).lower() == "per"
    ):
        return None
    if not _coarser(scene, thing, total.table):
        return total
    if total.field is not None and not total.field.additive:
        return None
    field = thing.field if isinstance(thing, Term) else None
    size = (
        scene.schema.entities[thing.table].rows
        if isinstance(thing, Table)
        else field.profile.distinct
        if field and field.profile
        else 999
    )
    headline = total.field is not None and total.field.name == scene.schema.entities[total.table].measure
    of_each = size > 30 or (headline and (isinstance(thing, Table) or thing.whole))
    options = ["rollup", "group"] if of_each else ["group", "rollup"]
    if scene.trail.which("average_per", options, f"many:{of_each}") == "group":
        return None
    return _rollup(scene, inner.function, Term(total.table, replace(inner, function="sum"), "total"), thing)


def count_of(scene: Scene, noun: Table | Term, conditions: list[Condition], distinct: bool = False) -> Term:
    if isinstance(noun, Table):
        total = counted(noun.table)
        link = scene.schema.graph.relationships[noun.via] if noun.via else None
        if noun.holder and scene.trail.which("count_pointed_to", ["distinct", "holder"]) == "holder":
            total = counted(noun.holder)
        elif link is not None and link.table != link.to_table:
            total = Term(
                link.table,
                q.Aggregate("count", link.table, q.Column(link.table, link.columns[0]), distinct=True),
                "total",
            )
        elif distinct and not scene.schema.entities[noun.table].key and (named := _own_id(scene, noun)):
            total = Term(noun.table, q.Aggregate("count", noun.table, named, distinct=True), "total")
    elif noun.role == "event":
        total = counted(noun.table)
        conditions = (
            [*conditions, holds(noun)]
            if noun.field and noun.field.profile and noun.field.profile.missing
            else conditions
        )
    else:
        identity = scene.schema.identity(noun)
        each_once = (
            distinct or scene.trail.which("count_values", ["distinct", "rows"], f"whole:{noun.whole}") == "distinct"
        )
        total = Term(noun.table, q.Aggregate("count", noun.table, identity, distinct=each_once), "total")
    return replace(total, expression=filtered(total.expression, q.all_of(*(each.filter for each in conditions))))


def _own_id(scene: Scene, table: Table) -> q.Column | None:
    entity = scene.schema.entities[table.table]
    fields = (
        f
        for f in entity.fields.values()
        if f.words.rpartition(" ")[0] == entity.words and f.words.split()[-1] in name_words("identifier")
    )
    return next((q.Column(entity.name, field.name) for field in fields), None)


def counts(scene: Scene) -> None:
    for word in scene.operators("count", "much"):
        run: list[Phrase] = []
        for phrase in scene.clause_after(word):
            if not scene.led_only_by(phrase, *_OF, *(("and", "or", ",") if run and phrase.tag == "condition" else ())):
                break
            run.append(phrase)
            if phrase.tag not in ("distinct", "condition", "aggregate"):
                break
        noun = (
            run[-1]
            if run and isinstance(run[-1], Table | Term) and not (run[-1].verbal and run[-1].tag != "measure")
            else None
        )
        if noun is not None and noun.verbal and scene.lead(noun):
            noun = None
        after = scene.next(noun) if noun is not None else None
        if (
            noun is not None
            and noun.tag == "measure"
            and not noun.plural
            and isinstance(after, Table)
            and after.plural
            and not scene.lead(after)
        ):
            # In "how many bonus payments", the measure only says which ones.
            scene.trail.note("measure_as_adjective")
            run, noun = [*run[:-1], scene.put(holds(cast(Term, noun)), noun), after], after
        if word.kind == "much" or (isinstance(noun, Term) and noun.role in ("measure", "total")):
            _quantity(scene, word, noun if isinstance(noun, Term) and noun.role in ("measure", "total") else None, run)
        elif noun is not None:
            _count_noun(scene, word, noun, run[:-1])
        else:
            _count_implied(scene, word)


def _count_noun(scene: Scene, word: Operator, noun: Table | Term, between: list[Phrase]) -> None:
    following = scene.next(noun)
    if (
        not noun.plural
        and isinstance(following, Table | Term)
        and following.tag in ("table", "attribute")
        and not scene.lead(following)
    ):
        # In "how many customer accounts", the last noun is the one counted.
        if scene.trail.which("counted_noun", ["last", "first"], following.tag, f"plural:{following.plural}") == "last":
            scene.remove(noun)
            scene.trail.note("modifier_dropped", float(isinstance(noun, Term)))
            noun = following
    conditions = [each for each in between if isinstance(each, Condition)]
    distinct = any(each.tag == "distinct" for each in between)
    several = len(scene.operators("count", "aggregate")) + len(scene.terms("total")) > 1
    total = count_of(scene, noun, conditions if several else [], distinct)
    sold = _sold(scene, stocked=False)
    party = (
        scene.schema.is_person(noun.table)
        if isinstance(noun, Table)
        else noun.field is not None and names_a_party(stem(noun.field))
    )
    if (
        sold
        and not distinct
        and not party
        and scene.trail.which("count_or_quantity", ["quantity", "count"], noun.tag) == "quantity"
    ):
        total = aggregated(sold[0], "sum")
        scene.remove(sold[0])
    scene.remove(*(each for each in between if several or each.tag != "condition"))
    placed = scene.put(total, word)
    if isinstance(noun, Table) or noun.whole:
        # What is counted is still what later words are about: "how many customers never ordered".
        scene.counted.append(noun)
    if noun.tag != "event":
        scene.remove(noun)
        placed.end = max(placed.end, noun.end) if not conditions or several else placed.end
    else:
        scene.put(replace(noun, verbal=True), noun)


def _quantity(scene: Scene, word: Operator, noun: Term | None, run: list[Phrase]) -> None:
    """ "How many units" and "how much did we bill" ask for an amount, not for a count."""
    if noun is not None and any(each.tag == "distinct" for each in run):
        scene.put(count_of(scene, replace(noun, role="attribute"), [], distinct=True), word, *run)
        return
    said = [noun] if noun else [term for term in scene.terms("measure", "total")]
    if not said and scene.operators("growth"):
        scene.remove(word)
        return
    term = said[0] if said else _default_amount(scene, word)
    last = scene.last(word)
    if term.role == "measure" and scene.led_by(word, "by") and scene.terms("total") and noun is not None:
        term = replace(term, role="attribute")
    if term.role == "measure" and not (
        last is not None
        and last.tag in ("most", "sort", "direction", "compare")
        and scene.led_only_by(word, "of", "by")
    ):
        options = ["total", "value"] if term.field is None or term.field.additive else ["value", "total"]
        if (
            scene.trail.which(
                "how_many_of",
                options,
                scene.said(word).lower(),
                scene.cue(word),
                f"each:{bool(scene.operators('each'))}",
                f"follows:{scene.previous is not None}",
            )
            == "total"
        ):
            term = totalled(term)
    scene.remove(*said[:1])
    placed = scene.put(replace(term, verbal=False), word)
    placed.end = noun.end if noun and len(run) == 1 else placed.end


def _default_amount(scene: Scene, word: Phrase) -> Term:
    tables = scene.tables_around(word)
    options = [
        (term, "own" if term.table == table else "near")
        for table in tables[:2]
        for term in scene.schema.amounts_near(table)
    ]
    if scene.previous:
        earlier = (n.of for n in q.walk(scene.previous.select) if isinstance(n, q.Aggregate) and n.function != "count")
        listed = [
            each for each in scene.previous.select if (field := scene.schema.field_of(each)) and field.role == "measure"
        ]
        options = [
            (scene.schema.term(c.table, c.name), "previous") for c in (*earlier, *listed[:1]) if isinstance(c, q.Column)
        ] + options
    return scene.one_of("default_amount", sorted(options, key=lambda option: option[1] == "near"))


def _count_implied(scene: Scene, word: Operator) -> None:
    """ "invoice count", "customers in Brazil, how many?", "how many are late?"."""
    earlier = [
        each
        for each in scene.before(word)
        if isinstance(each, Table | Term) and each.tag in ("table", "attribute", "event")
    ]
    last, conditions = scene.last(word), [each for each in scene.after(word)[:1] if isinstance(each, Condition)]
    if (
        any(
            isinstance(term.expression, q.Aggregate) and term.expression.function == "count"
            for term in scene.terms("total")
        )
        and not conditions
    ):
        # "How many are in each city? Give the city and the count."
        scene.remove(word)
        return
    if (
        last is not None
        and last.tag == "attribute"
        and not scene.lead(word)
        and scene.said(word).lower() in ("number", "number of")
    ):
        raise Unfit
    options: list[tuple[Table | Term, str]] = []
    options += [(term, "sold") for term in _sold(scene, stocked=True)]
    if conditions and not scene.lead(conditions[0]) and conditions[0].plural:
        # "How many kettles did we sell?" adds up quantities; it does not count order lines.
        tables = [
            table
            for table in scene.schema.nearby(conditions[0].table)
            if scene.schema.determines(table, conditions[0].table)
        ]
        fields = [
            (table, field)
            for table in tables
            for field in scene.schema.entities[table].fields.values()
            if field.role == "measure"
        ]
        moved = any(base in _MOVING_GOODS for token in scene.tokens for base in look_up(token.word).bases)
        options += [
            (scene.schema.term(table, field.name), "quantity")
            for table, field in fields
            if moved
            and field.words.split()[0] in ("quantity", "units")
            and not {"stock", "hand"} & set(field.words.split())
        ]
    if earlier and earlier[0] is last and not scene.lead(word):
        options.append((earlier[0], f"compound:{earlier[0].tag}"))
    options += [
        (each, "earlier")
        for each in reversed(earlier)
        if (isinstance(each, Table) or each.whole) and not _grouping(scene, each)
    ]
    if scene.previous is not None:
        subject = _previous_subject(scene, scene.previous)
        totalled_before = [each.table for each in scene.previous.select if isinstance(each, q.Aggregate)]
        if scene.operators("each") and totalled_before:
            options.append((Table(totalled_before[0]), "previous_rows"))
        elif scene.operators("each"):
            children = [hop.end for hop in scene.schema.graph.hops(subject.table) if hop.to_many]
            options += [
                (Table(table), "previous_each")
                for table in ([subject.table] if isinstance(subject, Term) else children)
            ]
        else:
            options.append((subject, "previous"))
    options += [(Table(each.table), "verb") for each in scene.after(word) if isinstance(each, Table) and each.verbal]
    options += [(Table(each.table), "condition") for each in conditions]
    options += [(Table(table), "around") for table in scene.tables_around(word)[:2]]
    options += [
        (Table(hop.end), "child")
        for hop in scene.schema.graph.hops(scene.tables_around(word)[0])
        if hop.to_many and scene.operators("each")
    ]
    noun = scene.one_of("counted", options, scene.said(word).lower())
    total = aggregated(noun, "sum") if isinstance(noun, Term) and noun.role == "measure" else count_of(scene, noun, [])
    if noun.tag == "measure":
        scene.remove(*(each for each in scene.terms("measure") if each.verbal and each is not noun))
    if isinstance(noun, Table) and word.variant == "people":
        if not scene.schema.is_person(noun.table):
            raise Unfit
        total = _current_only(scene, total)
    if noun.tag == "event":
        scene.put(replace(noun, verbal=True), noun)
    elif scene.holds(noun):
        scene.counted += [noun] if is_thing(noun) else []
        scene.remove(noun)
    scene.put(replace(total, verbal=False), word)


def _current_only(scene: Scene, total: Term) -> Term:
    """A headcount is of those who have not left, unless the question says otherwise."""
    span = scene.schema.entities[total.table].span
    closed = q.Column(total.table, span[1]) if span else None
    said = any(
        getattr(each, "about", None) == closed or getattr(each, "expression", None) == closed for each in scene.phrases
    )
    return total if closed is None or said else replace(total, expression=filtered(total.expression, q.Missing(closed)))


def _grouping(scene: Scene, phrase: Phrase) -> bool:
    last = scene.last(phrase)
    return scene.led_by(phrase, "by") or (last is not None and last.tag == "each")


def _previous_subject(scene: Scene, previous: q.Query) -> Table | Term:
    for figure in previous.select[:1]:
        if isinstance(figure, q.Aggregate) and figure.distinct and isinstance(figure.of, q.Column):
            return replace(scene.schema.term(figure.of.table, figure.of.name), whole=True)
    listed = [each for each in previous.select if isinstance(each, q.Column)]
    if len(listed) == 1 and (previous.distinct or previous.group_by == tuple(listed)):
        column = listed[0]
        if column.name not in scene.schema.entities[column.table].label:
            return scene.schema.term(column.table, column.name)
    keys = [each for each in previous.group_by if isinstance(each, q.Column)]
    if keys and previous.having and all(scene.schema.key(Table(key.table)) != key for key in keys):
        return scene.schema.term(keys[0].table, keys[0].name)
    return Table(keys[0].table if keys and previous.having else previous.table)


def loose_aggregates(scene: Scene) -> None:
    """An aggregate whose amount is elsewhere or unsaid: "spent in total", "average number of orders", "the average invoice"."""
    for word in scene.operators("aggregate"):
        function, following = cast(q.Function, word.variant), scene.next(word)
        if isinstance(following, Term) and following.role == "total" and scene.led_only_by(following, *_OF):
            _aggregate_of_total(scene, word, following)
            continue
        measures = sorted(scene.terms("measure"), key=lambda term: (term.verbal, abs(term.start - word.start)))
        totals = [each for each in scene.phrases if isinstance(each, Having) or each.tag == "total"]
        if measures:
            listed = [each for each in scene.terms("measure") if word.plural or each is measures[0]]
            for term in listed:
                scene.put(replace(aggregated(term, function), verbal=False), term)
            scene.remove(word)
        elif function == "sum" and (totals or scene.previous and scene.operators("share")):
            scene.remove(word)
        elif totals and isinstance(totals[0], Term) and not scene.listed(word):
            _aggregate_of_total(scene, word, totals[0])
        else:
            _aggregate_of_thing(scene, word, function)


def _aggregate_of_total(scene: Scene, word: Operator, total: Term) -> None:
    function, inner = cast(q.Function, word.variant), total.expression
    if function == "sum":
        scene.put(total, word, total)
        return
    words = [each for each in scene.operators("each") if each.start > total.start]
    per = scene.next(words[0]) if words else next((each for each in scene.phrases if is_thing(each)), None)
    each_of = (
        bool(words)
        and scene.said(words[0]).lower() == "per"
        or (
            isinstance(per, Table | Term)
            and not per.plural
            and scene.led_by(per, "of")
            and _coarser(scene, per, total.table)
        )
    )
    if isinstance(inner, q.Aggregate) and inner.function == "sum" and not each_of:
        scene.put(replace(total, expression=replace(inner, function=function)), word, total)
    elif isinstance(per, Table | Term) and is_thing(per):
        scene.put(_rollup(scene, function, total, per), word, total, *words[:1], per)
    elif isinstance(inner, q.Aggregate):
        raise Unfit
    else:
        scene.put(total, word, total)


def _aggregate_of_thing(scene: Scene, word: Operator, function: q.Function) -> None:
    following = [each for each in scene.clause_after(word) if not isinstance(each, Condition)][:1]
    noun = (
        following[0]
        if following and isinstance(following[0], Table | Term) and scene.led_only_by(following[0], *_OF)
        else None
    )
    each = scene.next(noun) if noun is not None and noun.plural else None
    per = scene.next(each) if each is not None and scene.said(each).lower() == "per" else None
    if noun is not None and function != "sum" and isinstance(per, Table | Term):
        # "Average tickets per day."
        scene.put(_rollup(scene, function, count_of(scene, noun, []), per), word, noun, each, per)
        return
    earlier = next(
        (each for each in scene.before(word)[:1] if isinstance(each, Table | Condition) and each.plural), None
    )
    if function == "sum" and noun is None and earlier is not None:
        if scene.trail.which("total_after", ["count", "amount"], earlier.tag) == "count":
            scene.put(counted(earlier.table), word, earlier if isinstance(earlier, Table) else None)
            return
    if function == "sum" and noun is not None and not noun.verbal and noun.tag != "time":
        has_amount = isinstance(noun, Table) and scene.schema.amount(noun.table) is not None
        if (
            scene.trail.which("total_of", ["amount" if has_amount else "", "count"], noun.tag, f"plural:{noun.plural}")
            == "count"
        ):
            scene.put(count_of(scene, noun, []), word)
            scene.remove(noun)
            return
    term = _default_amount(scene, word)
    scene.put(_aggregate(scene, function, term, noun if is_thing(noun) and noun and not noun.plural else None), word)
    if isinstance(noun, Term) and noun.whole and not noun.plural:
        scene.remove(noun)
