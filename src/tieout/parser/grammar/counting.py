"""Rules for counts and quantities: "how many orders", "how much did we bill"."""

from collections.abc import Iterator
from dataclasses import replace
from typing import cast

from tieout.language.lexicon import look_up, names_a_party
from tieout.language.vocabulary import name_words
from tieout.linking.meanings import Condition, Operator, Phrase, Table, Term
from tieout.linking.tokens import question_words
from tieout.parser.grammar.filters import filtered, holds, joint_filter
from tieout.parser.phrases import Thing
from tieout.parser.scene import Scene, is_thing
from tieout.parser.schema import aggregated, counted, is_count, totalled
from tieout.parser.search import Unfit
from tieout.semantic import query as q
from tieout.semantic.inference.entities import stem
from tieout.semantic.inference.fields import is_money

_MOVING_GOODS = frozenset({"sell", "buy", "order", "ship", "purchase", "make", "produce", "stock", "hand"})
_PAYING = frozenset({"pay", "spend", "give"})
OF = (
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
    "new",
)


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
        conditions = [*conditions, holds(noun)] if noun.has_gaps else conditions
    else:
        identity = scene.schema.identity(noun)
        each_once = (
            distinct or scene.trail.which("count_values", ["distinct", "rows"], f"whole:{noun.whole}") == "distinct"
        )
        total = Term(noun.table, q.Aggregate("count", noun.table, identity, distinct=each_once), "total")
    return replace(total, expression=filtered(total.expression, joint_filter(conditions)))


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
            if not scene.led_only_by(phrase, *OF, *(("and", "or", ",") if run and phrase.tag == "condition" else ())):
                break
            run.append(phrase)
            if phrase.tag not in ("distinct", "condition", "aggregate"):
                break
        noun = (
            run[-1]
            if run and isinstance(run[-1], Table | Term) and not (run[-1].verbal and run[-1].tag != "measure")
            else None
        )
        earned = word.kind == "count" and isinstance(noun, Term) and noun.field is not None and is_money(noun.field)
        if noun is not None and noun.verbal and (scene.lead(noun) or earned):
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
    # In "how many customer accounts", the last noun is the one counted.
    if isinstance(following, Table | Term) and _ends_compound(scene, noun, following):
        scene.remove(noun)
        scene.trail.note("modifier_dropped", float(isinstance(noun, Term)))
        noun = following
    conditions = [each for each in between if isinstance(each, Condition)]
    distinct = any(each.tag == "distinct" for each in between)
    several = len(scene.operators("count", "aggregate")) + len(scene.terms("total")) > 1
    # In "the number of late orders and their total", the total too is of the late ones.
    several = several and {"their", "them", "those"}.isdisjoint(scene.all_words[noun.end :])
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


def _ends_compound(scene: Scene, noun: Thing, following: Thing) -> bool:
    if noun.plural or following.tag not in ("table", "attribute") or scene.lead(following):
        return False
    return scene.trail.which("counted_noun", ["last", "first"], following.tag, f"plural:{following.plural}") == "last"


def _sold(scene: Scene, stocked: bool) -> list[Term]:
    """Quantities that a verb names ("sold"), or that "in stock" does."""
    quantities = [
        term
        for term in scene.terms("measure")
        if term.field and (name_words("quantity") - {"count"}) & set(term.field.words.split())
    ]
    return [term for term in quantities if term.verbal or (stocked and scene.led_by(term, "in", "on", "have"))]


def _quantity(scene: Scene, word: Operator, noun: Term | None, run: list[Phrase]) -> None:
    """An amount and not a count: "how many units", "how much did we bill"."""
    if noun is not None and any(each.tag == "distinct" for each in run):
        scene.put(count_of(scene, replace(noun, role="attribute"), [], distinct=True), word, *run)
        return
    said = [noun] if noun else scene.terms("measure", "total")
    if not said and scene.operators("growth"):
        scene.remove(word)
        return
    term = said[0] if said else default_amount(scene, word)
    scene.trail.note("much_of_metric", float(word.kind == "much" and isinstance(term.expression, q.Metric)))
    counts_things = scene.said(word).lower() in ("how many", "number of") and "name:exact" not in term.features
    if (
        counts_things
        and term.field
        and is_money(term.field)
        and scene.said(term).lower() not in question_words("amount")
    ):
        # Nobody asks "how many" of money.
        raise Unfit
    if word.kind == "much" and term.field and term.field.unit == "%" and _PAYING & _bases(scene):
        raise Unfit(f"{term.field.words.capitalize()} is a percentage, and not an amount of money.")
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


def stands_for_money(scene: Scene, noun: Thing) -> bool:
    """Payments and billings are sums of money, where applications and tickets are things."""
    words = {base for word in scene.all_words[noun.start : noun.end] for base in look_up(word).bases}
    return not words.isdisjoint(name_words("money") | question_words("revenue") | question_words("costing"))


def default_amount(scene: Scene, word: Phrase) -> Term:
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
    """As in "invoice count", "customers in Brazil, how many?", "how many are late?"."""

    last, conditions = scene.last(word), [each for each in scene.after(word)[:1] if isinstance(each, Condition)]
    if not conditions and any(is_count(term) for term in scene.terms("total")):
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
    noun = scene.one_of("counted", _countable(scene, word, conditions), scene.said(word).lower())
    total = aggregated(noun, "sum") if isinstance(noun, Term) and noun.role == "measure" else count_of(scene, noun, [])
    if noun.tag == "measure":
        scene.remove(*(each for each in scene.terms("measure") if each.verbal and each is not noun))
    if isinstance(noun, Table) and word.variant == "people":
        if not scene.schema.is_person(noun.table):
            raise Unfit
        total = _current_only(scene, total)
    of_people = not question_words("people").isdisjoint(scene.all_words[word.end : word.end + 1])
    if of_people and isinstance(noun, Table) and not scene.schema.is_person(noun.table):
        scene.trail.note("people_as_rows")
    if noun.tag == "event":
        scene.put(replace(noun, verbal=True), noun)
    elif scene.holds(noun):
        scene.counted += [noun] if is_thing(noun) else []
        scene.remove(noun)
    scene.put(replace(total, verbal=False), word)


def _countable(scene: Scene, word: Operator, conditions: list[Condition]) -> Iterator[tuple[Thing, str]]:
    """What a count with no noun of its own may be of, the likeliest first."""
    if word.variant == "people":
        yield from ((Table(table), "staff") for table in _staff(scene))
    yield from ((term, "sold") for term in _sold(scene, stocked=True))
    if conditions and (
        scene.lead(conditions[0]) == ("of",) or (conditions[0].plural and not scene.lead(conditions[0]))
    ):
        yield from ((term, "quantity") for term in _quantities_moved(scene, conditions[0].table))
    yield from _nouns_before(scene, word)
    if scene.previous is not None:
        yield from _from_previous(scene, scene.previous)
    yield from ((Table(each.table), "verb") for each in scene.after(word) if isinstance(each, Table) and each.verbal)
    yield from ((Table(each.table), "condition") for each in conditions)
    yield from ((Table(table), "around") for table in scene.tables_around(word)[:2])
    children = scene.schema.children(scene.tables_around(word)[0])
    if scene.operators("each"):
        yield from ((Table(table), "child") for table in children)


def _staff(scene: Scene) -> list[str]:
    """The tables of people, with those who are hired or paid a salary first."""
    entities = scene.schema.entities

    def employed(table: str) -> bool:
        words = " ".join([entities[table].words, *(field.words for field in entities[table].fields.values())])
        return not {"employee", "staff", "hire", "salary"}.isdisjoint(words.split())

    people = sorted(filter(scene.schema.is_person, entities), key=lambda table: -entities[table].rows)
    own = [table for table in people if entities[table].words in ("employee", "staff")]
    return own or [table for table in people if employed(table)][:1]


def _quantities_moved(scene: Scene, goods: str) -> list[Term]:
    """The answer to "how many kettles did we sell?" adds up quantities; it does not count order lines."""
    if not _MOVING_GOODS & _bases(scene):
        return []
    stocked = not {"stock", "hand"}.isdisjoint(scene.all_words)
    return [
        scene.schema.term(table, field.name)
        for table in dict.fromkeys(far for near in scene.schema.nearby(goods) for far in scene.schema.nearby(near))
        if scene.schema.determines(table, goods)
        for field in scene.schema.entities[table].fields.values()
        if field.role == "measure"
        and not {"quantity", "units"}.isdisjoint(field.words.split())
        and field.additive
        and name_words("planned").isdisjoint(field.words.split())
        and {"stock", "hand"}.isdisjoint(field.words.split()) != stocked
    ]


def _bases(scene: Scene) -> set[str]:
    return {base for word in scene.all_words for base in look_up(word).bases}


def _nouns_before(scene: Scene, word: Operator) -> Iterator[tuple[Thing, str]]:
    nouns = [
        each
        for each in scene.before(word)
        if isinstance(each, Table | Term) and each.tag in ("table", "attribute", "event")
    ]
    if nouns and nouns[0] is scene.last(word) and not scene.lead(word):
        yield nouns[0], f"compound:{nouns[0].tag}"
    for noun in reversed(nouns):
        grouping = scene.led_by(noun, "by") or scene.follows(noun, "each")
        if (isinstance(noun, Table) or noun.whole) and not grouping:
            yield noun, "earlier"


def _from_previous(scene: Scene, previous: q.Query) -> list[tuple[Thing, str]]:
    subject = _previous_subject(scene, previous)
    if not scene.operators("each"):
        return [(subject, "previous")]
    if totalled_before := [each.table for each in previous.select if isinstance(each, q.Aggregate)]:
        return [(Table(totalled_before[0]), "previous_rows")]
    tables = [subject.table] if isinstance(subject, Term) else scene.schema.children(subject.table)
    return [(Table(table), "previous_each") for table in tables]


def _current_only(scene: Scene, total: Term) -> Term:
    """A headcount is of those who have not left, unless the question says otherwise."""
    span = scene.schema.entities[total.table].span
    closed = q.Column(total.table, span[1]) if span else None
    said = any(
        getattr(each, "about", None) == closed or getattr(each, "expression", None) == closed for each in scene.phrases
    )
    return total if closed is None or said else replace(total, expression=filtered(total.expression, q.Missing(closed)))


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
