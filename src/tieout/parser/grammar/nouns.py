"""Rules that join a thing to its qualifiers: "customer name", "status Open", "invoice 1042"."""

from dataclasses import replace

from tieout.language.lexicon import look_up
from tieout.language.vocabulary import name_words
from tieout.linking.meanings import Condition, Number, Operator, Phrase, Stored, Table, Term, Text
from tieout.linking.tokens import fold
from tieout.parser.grammar.filters import equals, holds, negated, stored_condition
from tieout.parser.grammar.patterns import rule
from tieout.parser.phrases import Thing
from tieout.parser.scene import Scene, is_thing
from tieout.parser.search import Unfit
from tieout.semantic import query as q
from tieout.semantic.inference.entities import stem

IS = (
    "is",
    "was",
    "are",
    "were",
    "be",
    "been",
    "of",
    "as",
    "named",
    "called",
    "titled",
    "equal",
    "equals",
    "to",
    ":",
    "either",
    "both",
    "(",
    "that",
    "which",
    "code",
    "id",
    "number",
    "name",
    "type",
    "value",
    "exactly",
    "in",
    "with",
)


_BEFORE_A_QUESTION = frozenset({"and", "so", "me", "now", "then", "to", "by"})
_GENERIC = frozenset({"name", "names", "type", "types", "title", "titles", "details", "code", "codes", "kinds"})


def _through(expression: q.Expression, table: Table) -> q.Expression:
    return replace(expression, via=table.via) if isinstance(expression, q.Column) and table.via else expression


def _grouped(scene: Scene, phrase: Phrase) -> bool:
    last = scene.last(phrase)
    return scene.lead(phrase)[-1:] == ("by",) or (last is not None and last.tag == "each")


@rule("instead aggregate? count? field|table|stored|period|grain?")
def rejected(scene: Scene, word: Operator, *others: Phrase | None) -> list[Phrase]:
    """What follows "instead of" is what the question no longer wants."""
    if scene.previous is None:
        raise Unfit
    scene.words |= {"instead"}
    return []


@rule("table|field table|field")
def repeated(scene: Scene, first: Table | Term, second: Table | Term) -> Phrase | None:
    """Two words for one thing: "amount billed", "customer accounts"."""
    if not scene.led_only_by(second, "was", "is", "were", "we", "have", "did", "do", "in"):
        return None
    if isinstance(first, Term) and isinstance(second, Term):
        same = first.expression == second.expression
    else:
        same = (
            isinstance(first, Table)
            and isinstance(second, Table)
            and (first.table, first.via) == (second.table, second.via)
        )
    if not same:
        return None
    scene.trail.note("said_twice")
    return replace(second if first.verbal else first, plural=first.plural or second.plural)


@rule("attribute each")
def breakdown_after(scene: Scene, term: Term, word: Operator) -> list[Phrase] | None:
    """ "status breakdown"."""
    if (
        word.variant != "split"
        or scene.lead(word)
        or scene.said(word).lower().endswith(("by", "of"))
        or any(scene.led_by(each, "by") for each in scene.after(word))
    ):
        return None
    return [replace(word, start=term.start, end=term.start), replace(term, end=word.end)]


@rule("attribute attribute")
def name_of_attribute(scene: Scene, first: Term, second: Term) -> Term | None:
    """In "the names of colleges" and "country names", the college or country is itself the name."""
    if scene.lead(second) == ("of",) and scene.said(first).lower() in _GENERIC:
        kept = second
    elif not scene.lead(second) and scene.said(second).lower() in _GENERIC and not first.plural:
        kept = first
    else:
        return None
    scene.trail.note("said_twice")
    return kept if scene.trail.which("name_of", ["itself", "apart"], f"whole:{kept.whole}") == "itself" else None


@rule("table field")
def owned(scene: Scene, table: Table, term: Term) -> Term | None:
    if table.table != term.table or term.verbal or not scene.led_only_by(term, "'s") or table.verbal:
        return None
    if (
        table.plural
        and not scene.lead(term)
        and (term.role == "flag" or scene.trail.which("plural_owner", ["apart", "joined"], term.tag) == "apart")
    ):
        return None
    last = scene.last(table)
    if scene.lead(table)[-1:] == ("which",) or (last is not None and last.tag in ("each", "most", "number")):
        if scene.trail.which("owner", ["joined", "apart"], term.tag, scene.cue(last)) == "apart":
            return None
    return replace(term, expression=_through(term.expression, table))


@rule("field+ table")
def reached_through(scene: Scene, terms: list[Term], table: Table) -> list[Phrase] | None:
    """The fields of a table that is named by its role: "the city of the destination"."""
    if not table.via or not scene.led_by(table, "of"):
        return None
    return [
        *(replace(t, expression=_through(t.expression, table)) if t.table == table.table else t for t in terms),
        table,
    ]


@rule("table field? stored|condition+")
def value_in_role(
    scene: Scene, table: Table, term: Term | None, values: list[Stored | Condition]
) -> list[Phrase] | None:
    """A value of a table that is named by its role: "reports to Ann", "destination Paris"."""
    if not table.via or values[0].table != table.table:
        return None
    link = scene.schema.graph.relationships[table.via]
    if link.table == link.to_table and (
        scene.led_by(values[0], "of", "for")
        or (table.verbal or scene.said(table).lower() == "manages")
        and not scene.led_by(values[0], "to", "by", "under")
    ):
        return None
    joined = (*IS, "or", "and", "to", "from", "at", "by")
    own = [
        _in_role(each, table)
        if each is values[0] or (each.table == table.table and scene.led_only_by(each, *joined))
        else each
        for each in values
    ]
    return [replace(own[0], start=table.start), *own[1:]]


@rule("stored|condition table")
def reports_of(scene: Scene, value: Stored | Condition, table: Table) -> list[Phrase] | None:
    """ "Ann's reports" have Ann as their manager."""
    if (
        not table.via
        or value.table != table.table
        or scene.said(table).lower() != "reports"
        or not scene.led_by(table, "'s")
    ):
        return None
    return [_in_role(value, table), replace(table, via=None, verbal=False)]


def _in_role(value: Stored | Condition, table: Table) -> Stored | Condition:
    if isinstance(value, Stored):
        return replace(value, column=replace(value.column, via=table.via))
    moved = q.rewritten(
        (value.filter, value.about), lambda node: _through(node, table) if isinstance(node, q.Column) else None
    )
    return replace(value, filter=moved[0], about=moved[1])


def superiors(scene: Scene) -> None:
    """ "Managers" are the employees that someone reports to; "no manager" is an employee who reports to nobody."""
    for table in scene.every(Table):
        link = scene.schema.graph.relationships[table.via] if table.via else None
        last = scene.last(table)
        if link is None or link.table != link.to_table:
            continue
        pointer = q.Column(link.table, link.columns[0])
        if last is not None and last.tag == "not":
            scene.put(Condition(table.table, q.Missing(pointer), pointer), last, table)
        elif (
            table.plural
            and not table.verbal
            and not _grouped(scene, table)
            and sum(each.table == table.table for each in scene.every(Table)) == 1
            and not scene.every(Stored)
        ):
            placed = scene.put(replace(table, via=None), table)
            scene.phrases.insert(
                scene.index(placed),
                Condition(
                    table.table, q.Exists(table.table, table.table, None, link.name), start=table.start, end=table.start
                ),
            )


@rule("attribute? not? match match? attribute? text|stored attribute?")
def matching(
    scene: Scene,
    before: Term | None,
    no: Operator | None,
    how: Operator,
    again: Operator | None,
    inside: Term | None,
    text: Text | Stored,
    after: Term | None,
) -> list[Phrase] | None:
    """Part of a text: "names containing 'son'", "with the word 'pro' in the title"."""
    after = after if after is not None and scene.led_by(after, "in", "to") else None
    term = inside or after or before
    if term is None or (term.field and term.field.kind != "text"):
        table = scene.tables_around(how)[0]
        labels = scene.schema.label(Table(table))
        earlier = [
            (each, "earlier") for each in scene.before(how) if isinstance(each, Term) and each.role == "attribute"
        ]
        found = [(scene.schema.term(text.table, text.column.name), "holding")] if isinstance(text, Stored) else []
        term = scene.one_of(
            "match_in", [*earlier[:1], *found, *((scene.schema.term(table, c.name), "label") for c in labels)]
        )
    needle = text.text if isinstance(text, Text) else scene.said(text)
    place = next((each.variant for each in (how, again) if each and each.variant != "anywhere"), "anywhere")
    test: q.Filter = q.Matches(term.expression, needle.strip("%"), place)  # type: ignore[arg-type]
    start = (no or how).start
    kept: list[Phrase] = []
    if before is not None:
        used = term is before and any(
            each.tag in ("table", "attribute", "measure", "count") for each in scene.before(before)
        )
        kept, start = ([], before.start) if used else ([before], start)
    condition = Condition(
        term.table, q.Not(test) if no else test, term.expression, start=start, end=(after or text).end
    )
    trailing = scene.next(text)
    return [
        *kept,
        condition,
        *([trailing] if after is None and trailing is not None and trailing.tag == "attribute" else []),
    ]


@rule("attribute text")
def holding_text(scene: Scene, term: Term, text: Text) -> Condition | None:
    """ "whose name has 'son' in it"."""
    after = scene.leads.get(min((each.start for each in scene.after(text)), default=len(scene.tokens)), ())
    if "text:quoted" not in text.features or not (scene.led_by(text, "has", "have", "having") or after[:1] == ("in",)):
        return None
    return Condition(term.table, q.Matches(term.expression, text.text), term.expression)


@rule("field not? compare? stored")
def named_value(
    scene: Scene, term: Term, no: Operator | None, how: Operator | None, stored: Stored
) -> Condition | None:
    """A column and its value: "status is not Open"."""
    same = isinstance(term.expression, q.Column) and replace(term.expression, via=None) == replace(
        stored.column, via=None
    )
    if not same or term.role == "event" or (how and how.variant not in ("=", "!=")) or _grouped(scene, term):
        return None
    first = no or how or stored
    # In "list the colours that are not red" the column is also what is asked for.
    asked = not scene.before(term) and (no is not None or not scene.led_only_by(first, *IS))
    if asked or not scene.led_only_by(first, *IS):
        options = ["apart", "joined"] if asked else ["joined", "apart"]
        if scene.trail.which("named_value", options, scene.cue(first), scene.cue(term)) == "apart":
            return None
    test = equals(term.expression, stored.values)
    return Condition(
        term.table, negated(test) if bool(no) != bool(how and how.variant == "!=") else test, term.expression
    )


@rule("stored field")
def value_named(scene: Scene, stored: Stored, term: Term) -> Stored | None:
    """A value and its column: "the Finance department"."""
    if term.expression != replace(stored.column, via=None) or not scene.led_only_by(term, "as", "for", "in"):
        return None
    if term.plural and len(stored.values) > 1 and scene.trail.which("value_named", ["apart", "joined"]) == "apart":
        return None
    return stored


@rule("flag not? stored|text|number")
def flag_value(scene: Scene, flag: Term, no: Operator | None, value: Stored | Text | Number) -> Condition | None:
    said = scene.said(value).lower()
    if said not in name_words("yes") | name_words("no"):
        return None
    condition = holds(flag)
    return replace(condition, filter=negated(condition.filter)) if (said in name_words("no")) != bool(no) else condition


@rule("missing flag")
def flag_unset(scene: Scene, word: Operator, flag: Term) -> Condition | None:
    """Rows "missing a receipt" have the flag unset; only if it is sometimes unknown do they lack it."""
    unknown = (
        flag.field is not None
        and flag.field.profile is not None
        and (flag.field.profile.missing or flag.field.profile.distinct > 2)
    )
    if unknown and word.variant == "missing" and scene.said(word).lower() != "missing":
        return None
    return replace(holds(flag), filter=negated(holds(flag).filter))


def implied_amounts(scene: Scene) -> None:
    """A category such as Revenue or Travel Expense stands for the amounts booked to it."""
    if scene.terms("measure", "total") or scene.operators("count") or scene.previous:
        return
    for stored in reversed(scene.every(Stored)):
        following = scene.next(stored)
        amount = next(
            (
                each
                for each in scene.schema.amounts_near(stored.table)
                if scene.schema.determines(each.table, stored.table)
            ),
            None,
        )
        moneyed = not name_words("money").isdisjoint(
            fold(" ".join([scene.said(stored), *map(str, stored.values)])).split()
        ) or not name_words("outflow").isdisjoint(fold(scene.said(stored)).split())
        if amount and moneyed and not (isinstance(following, Table) and not scene.lead(following)):
            if (
                scene.trail.which(
                    "category_as_amount",
                    ["condition", "amount"] if scene.led_by(stored, "in", "from", "to") else ["amount", "condition"],
                )
                == "amount"
            ):
                scene.phrases.insert(scene.index(stored) + 1, replace(amount, start=stored.end, end=stored.end))
            return


@rule("not measure")
def left_out_anyway(scene: Scene, word: Operator, term: Term) -> list[Phrase] | None:
    """Revenue "excluding freight", when it is worked out from quantity and price."""
    figures = [each.field for each in scene.terms("measure") if each is not term and each.field and each.field.sql]
    apart = term.field is not None and all(term.field.name not in (field.sql or "") for field in figures)
    return [] if word.variant == "except" and figures and apart else None


def who(scene: Scene) -> None:
    """A question that opens with "who" is about people, whether or not it says which."""
    asking = [
        at
        for at, token in enumerate(scene.tokens)
        if token.word in ("who", "whom", "whose")
        and (
            not at
            or (
                scene.tokens[at - 1].word in ".?"
                or (at < 3 and scene.tokens[at - 1].word in _BEFORE_A_QUESTION)
                or (scene.tokens[at - 1].word == "," and scene.tokens[0].word in ("in", "for", "of", "among"))
            )
        )
    ]
    if not asking or any(each.start <= asking[0] < each.end for each in scene.phrases):
        return
    schema, at = scene.schema, asking[0]
    word = Phrase(start=at, end=at + 1)
    rest = scene.after(word)
    verb = scene.tokens[at + 1].word if at + 1 < len(scene.tokens) else ""
    being = verb in ("is", "are", "was", "were")
    first = next((each for each in rest if isinstance(each, Table | Term) and is_thing(each)), None)
    if (
        first is not None
        and not {"by", "each", "for", "with", "in", "to"} & set(scene.lead(first))
        and not _grouped(scene, first)
    ):
        if being or (
            (isinstance(first, Term) or schema.is_person(first.table))
            and scene.trail.which("who", ["named", "unnamed"], first.tag) == "named"
        ):
            return
    if scene.previous is not None and not rest and being:
        return
    verbs = [
        each
        for each in rest
        if isinstance(each, Table | Term)
        and (each.verbal or getattr(each, "via", None))
        and each.tag in ("table", "attribute")
    ]
    doers = [
        each
        for each in verbs
        if isinstance(each, Term)
        or (
            schema.is_person(each.table)
            and not (each.via and (after := scene.next(each)) is not None and scene.led_by(after, "to"))
        )
    ]
    around = scene.tables_around(word)[:2]
    near = [table for first in around for second in schema.nearby(first) for table in schema.nearby(second)]
    own = [(Table(table), "own") for table in around if schema.is_person(table)]
    parents = [
        (Table(table), "parent") for table in near if schema.is_person(table) and schema.determines(around[0], table)
    ]
    agents = [(term, "agent") for term in schema.agents(around[0])]
    others = [(Table(table), "near") for table in near if schema.is_person(table)]
    labelled = [(Table(table), "labelled") for table in around if schema.entities[table].label]
    options: list[tuple[Thing, str]] = [(replace(each, verbal=False), "verb") for each in doers]
    # Whoever ran is a runner.
    did = {word for token in scene.tokens[at + 1 : at + 4] for word in look_up(token.word).derived}
    options += [(table, "doer") for table, _ in others if schema.entities[table.table].words in did]
    person = scene.one_of("who", [*options, *own, *parents, *agents, *others, *labelled], f"being:{being}")
    scene.remove(*(each for each in doers if replace(each, verbal=False) == person))
    placed = replace(person, start=at, end=at + 1, plural=verb in ("are", "were"))
    scene.leads = scene.leads | {at: ((".",) if scene.before(word) else ()) + ("which",)}
    scene.phrases.insert(len(scene.before(word)), placed)


@rule("not field+")
def column_dropped(scene: Scene, word: Operator, terms: list[Term]) -> list[Phrase] | None:
    """After a listing, "drop the price" is about a column and not about rows."""
    listed = scene.previous.select if scene.previous else ()
    if word.variant != "except" or not all(term.expression in listed and term.role != "flag" for term in terms):
        return None
    scene.unwanted += [term.expression for term in terms]
    return []


@rule("table number|text")
def numbered_row(scene: Scene, table: Table, value: Number | Text) -> list[Phrase] | None:
    """A row by its key: "invoice 1042"."""
    following = scene.next(value)
    counts = (
        following is not None
        and not scene.lead(following)
        and following.tag in ("table", "measure", "grain", "or_so", "most")
    )
    if (
        table.plural
        or counts
        or not scene.led_only_by(value, "id", "number", "code", "#", "with", "is", "named", "called", "name")
    ):
        return None
    key = scene.schema.key(table)
    if isinstance(value, Text) or key is None or value.unit:
        return None
    field = scene.schema.field_of(key)
    if field is None or field.kind != "integer":
        return None
    return [
        table,
        Condition(table.table, q.Compare("=", key, q.Value(value.value)), key, start=value.start, end=value.end),
    ]


def discounting(scene: Scene) -> None:
    """Revenue "before discounts" or "after discounts", where the table has both."""
    for how in scene.operators("discounting"):
        for term in scene.terms("measure"):
            fields = scene.schema.entities[term.table].fields.values()
            gross = next((f for f in fields if f.words in ("gross revenue", "gross sales", "gross amount")), None)
            if (
                gross is not None
                and term.field is not None
                and term.field.name == scene.schema.entities[term.table].measure
            ):
                if how.variant == "gross":
                    scene.put(scene.schema.term(term.table, gross.name), term)
                scene.remove(how)
                break
        else:
            raise Unfit


def values_to_conditions(scene: Scene) -> None:
    """Values become conditions, and so do flags, unless they are what is asked for or grouped by."""
    for phrase in list(scene.phrases):
        if isinstance(phrase, Stored):
            scene.put(stored_condition(phrase), phrase)
        elif isinstance(phrase, Term) and phrase.role == "flag":
            last = scene.last(phrase)
            in_list = scene.listed(phrase) and last is not None and last.tag == "attribute"
            column = _grouped(scene, phrase) or in_list or scene.led_by(phrase, "whether", "if")
            agent = (
                len(scene.lead(phrase)) > 1
                and scene.lead(phrase)[-1] == "by"
                and scene.lead(phrase)[-2] not in ("down", ",")
            )
            asked = last is None or scene.new_sentence(phrase) or scene.led_by(phrase, "and", ",", "by")
            options = ["column", "condition"] if column and not agent else ["condition", "column" if asked else ""]
            as_column = scene.trail.which("flag", options, scene.cue(phrase), scene.cue(scene.next(phrase))) == "column"
            scene.put(replace(phrase, role="attribute") if as_column else holds(phrase), phrase)


def pointers_to_tables(scene: Scene) -> None:
    """A key of another table stands for that table's rows unless the key itself is asked for: "per customer"."""
    for term in scene.terms("attribute"):
        target = scene.schema.pointers.get((term.table, term.field.name)) if term.field else None
        if target is None or term.field is None or not (term.whole or stem(term.field) == term.field.words):
            continue
        if scene.trail.which("pointer", ["table", "column"], f"whole:{term.whole}") == "table":
            scene.named.append(scene.put(replace(target, plural=term.plural, verbal=term.verbal), term))
