"""Rules that turn values into conditions: "status Open", "names containing son", "invoice 1042"."""

import re
from dataclasses import replace
from typing import Literal, cast

from tieout.language.vocabulary import name_words
from tieout.linking.meanings import Condition, Number, Operator, Phrase, Stored, Table, Term, Text
from tieout.linking.tokens import fold
from tieout.parser.grammar.filters import equals, holds, negated, stored_condition
from tieout.parser.grammar.nouns import through_role
from tieout.parser.grammar.patterns import rule
from tieout.parser.scene import Scene
from tieout.semantic import query as q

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


@rule("table field? stored|condition+")
def value_in_role(
    scene: Scene, table: Table, term: Term | None, values: list[Stored | Condition]
) -> list[Phrase] | None:
    """A value of a table that is named by its role: "reports to Ann", "destination Paris"."""
    if not table.via or values[0].table != table.table:
        return None
    link = scene.schema.graph.relationships[table.via]
    managing = (table.verbal or scene.said(table).lower() == "manages") and not scene.led_by(
        values[0], "to", "by", "under"
    )
    if link.table == link.to_table and (managing or scene.led_by(values[0], "of", "for")):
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
    """Those who have Ann as their manager are "Ann's reports"."""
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
        (value.filter, value.about), lambda node: through_role(node, table) if isinstance(node, q.Column) else None
    )
    return replace(value, filter=moved[0], about=moved[1])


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
    test: q.Filter = q.Matches(
        term.expression, needle.strip("%"), cast(Literal["anywhere", "start", "end", "whole"], place)
    )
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
    """As in "whose name has 'son' in it"."""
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
    if not same or term.role == "event" or (how and how.variant not in ("=", "!=")) or scene.is_grouping(term):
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


def values_to_conditions(scene: Scene) -> None:
    """Values become conditions, and so do flags, unless they are what is asked for or grouped by."""
    for phrase in list(scene.phrases):
        if isinstance(phrase, Stored):
            scene.put(stored_condition(phrase), phrase)
        elif isinstance(phrase, Term) and phrase.role == "flag":
            last = scene.last(phrase)
            in_list = scene.listed(phrase) and last is not None and last.tag == "attribute"
            column = scene.is_grouping(phrase) or in_list or scene.led_by(phrase, "whether", "if")
            agent = (
                len(scene.lead(phrase)) > 1
                and scene.lead(phrase)[-1] == "by"
                and scene.lead(phrase)[-2] not in ("down", ",")
            )
            asked = last is None or scene.new_sentence(phrase) or scene.led_by(phrase, "and", ",", "by")
            options = ["column", "condition"] if column and not agent else ["condition", "column" if asked else ""]
            as_column = scene.trail.which("flag", options, scene.cue(phrase), scene.cue(scene.next(phrase))) == "column"
            scene.put(replace(phrase, role="attribute") if as_column else holds(phrase), phrase)


@rule("most|number|or_so condition")
def values_as_nouns(scene: Scene, before: Phrase, condition: Condition) -> list[Phrase] | None:
    """In "at least 10 subscribers" and "the most breakdowns", a flag or a value stands for the rows that have it."""
    following = scene.next(condition)
    counts = before.tag != "most" or getattr(before, "variant", None) in ("most", "least")
    if not (counts and condition.plural) or scene.lead(condition) or (following and not scene.lead(following)):
        return None
    if not scene.things_before(before) and not scene.operators("grain"):
        return None
    return [before, condition, Table(condition.table, start=condition.end, end=condition.end, plural=True)]


@rule("stored grain|measure")
def band_unit(scene: Scene, band: Stored, unit: Operator | Term) -> Stored | None:
    """In "over 90 days late", where "over 90" is a stored band, the rest only says what it is a band of."""
    in_time = scene.said(unit).lower().split()[0] in ("days", "weeks", "months", "years")
    return band if in_time and not scene.lead(unit) and re.search(r"\D\d+$|\d\+$", scene.said(band)) else None
