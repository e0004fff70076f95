"""Rules that join a table or a field to its qualifiers: "customer name", "the city of the destination"."""

from dataclasses import replace

from tieout.linking.meanings import Operator, Phrase, Table, Term
from tieout.parser.grammar.patterns import rule
from tieout.parser.scene import Scene
from tieout.parser.search import Unfit
from tieout.semantic import query as q
from tieout.semantic.inference.debts import is_payment
from tieout.semantic.inference.entities import stem
from tieout.semantic.inference.fields import is_money
from tieout.semantic.model import Field

_GENERIC = frozenset({"name", "names", "type", "types", "title", "titles", "details", "code", "codes", "kinds"})
_EXTRAS = frozenset({"tax", "vat", "freight", "shipping", "delivery", "postage", "tip", "fee", "fees"})


def through_role(expression: q.Expression, table: Table) -> q.Expression:
    return replace(expression, via=table.via) if isinstance(expression, q.Column) and table.via else expression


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
    """As in "status breakdown"."""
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
    if scene.follows(table, "each") and scene.led_by(term, "'s"):
        return None
    singled_out = scene.lead(table)[-1:] == ("which",) or scene.follows(table, "each", "most", "number")
    if singled_out and scene.trail.which("owner", ["joined", "apart"], term.tag, scene.cue(last)) == "apart":
        return None
    return replace(term, expression=through_role(term.expression, table))


@rule("field+ table")
def reached_through(scene: Scene, terms: list[Term], table: Table) -> list[Phrase] | None:
    """The fields of a table that is named by its role: "the city of the destination"."""
    if not table.via or not scene.led_by(table, "of"):
        return None
    return [
        *(replace(t, expression=through_role(t.expression, table)) if t.table == table.table else t for t in terms),
        table,
    ]


@rule("not measure")
def left_out_anyway(scene: Scene, word: Operator, term: Term) -> list[Phrase] | None:
    """Revenue "excluding freight", when it is worked out from quantity and price, is net, or is of the lines."""
    aside = word.variant == "except" or (scene.said(word).lower() == "without" and scene.led_by(word, ","))
    if word.variant == "except" and term.field and _may_be_deducted(scene, term.field):
        raise Unfit(f'Say "less {term.field.words}" to take it off, or "with no" to leave those rows out.')
    if not aside or term.field is None or _EXTRAS.isdisjoint(term.field.words.split()):
        return None
    figures = [(each.table, each.field) for each in scene.terms("measure") if each is not term and each.field]
    if figures and all(
        term.field.name not in field.sql
        if field.sql
        else "net" in field.words.split() or _is_lines(scene, table, term.table)
        for table, field in figures
    ):
        return []
    if scene.previous is None:
        raise Unfit(f"The data does not say whether its amounts include {term.field.words}.")
    return None


def _may_be_deducted(scene: Scene, field: Field) -> bool:
    """After a total, "excluding recoveries" may be about the amounts or about the rows."""
    summed = scene.previous and any(getattr(each, "function", "") == "sum" for each in scene.previous.select)
    return bool(summed) and len(scene.phrases) == 2 and is_money(field) and _EXTRAS.isdisjoint(field.words.split())


def _is_lines(scene: Scene, table: str, whole: str) -> bool:
    return table != whole and not is_payment(scene.schema.entities[table])


@rule("not field+")
def column_dropped(scene: Scene, word: Operator, terms: list[Term]) -> list[Phrase] | None:
    """After a listing, "drop the price" is about a column and not about rows."""
    listed = scene.previous.select if scene.previous else ()
    if word.variant != "except" or not all(term.expression in listed and term.role != "flag" for term in terms):
        return None
    scene.unwanted += [term.expression for term in terms]
    return []


def extras_included(scene: Scene) -> None:
    """ "Billed including tax" is not the tax."""
    for term in scene.terms("measure"):
        if (
            term.field
            and _EXTRAS & set(term.field.words.split())
            and scene.led_by(term, "including", "incl", "inclusive")
        ):
            raise Unfit(f"The data does not say whether its amounts include {term.field.words}.")


def discounting(scene: Scene) -> None:
    """Revenue "before discounts" or "after discounts", where the table has both."""
    for how in scene.operators("discounting"):
        for term in scene.terms("measure"):
            fields = scene.schema.entities[term.table].fields.values()
            gross = next((f for f in fields if f.words in ("gross revenue", "gross sales", "gross amount")), None)
            if gross is not None and scene.schema.is_headline(term):
                if how.variant == "gross":
                    scene.put(scene.schema.term(term.table, gross.name), term)
                scene.remove(how)
                break
        else:
            raise Unfit


def pointers_to_tables(scene: Scene) -> None:
    """A key of another table stands for that table's rows unless the key itself is asked for: "per customer"."""
    for term in scene.terms("attribute"):
        target = scene.schema.pointers.get((term.table, term.field.name)) if term.field else None
        if target is None or term.field is None or not (term.whole or stem(term.field) == term.field.words):
            continue
        # Where every key has its row, the two group alike, and the table has the names.
        alike = scene.is_grouping(term) and scene.schema.label_behind(term)
        if alike or scene.trail.which("pointer", ["table", "column"], f"whole:{term.whole}") == "table":
            scene.named.append(scene.put(replace(target, plural=term.plural, verbal=term.verbal), term))


@rule("each measure attribute")
def modifier_of_group(scene: Scene, word: Operator, modifier: Term, group: Term) -> list[Phrase] | None:
    """In "each sales channel", sales is no amount."""
    return None if scene.lead(modifier) or scene.lead(group) else [word, group]
