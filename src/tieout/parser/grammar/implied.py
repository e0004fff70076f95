"""The field that a comparison is about when it names none: "older than 30", "over $500"."""

from typing import cast, get_args

from tieout.linking.meanings import Condition, Operator, Term
from tieout.linking.tokens import question_words
from tieout.parser.grammar.filters import time_factor, unit_of
from tieout.parser.phrases import Bound, Having
from tieout.parser.scene import Scene, is_thing
from tieout.parser.schema import rises_with
from tieout.parser.search import Unfit
from tieout.semantic import query as q
from tieout.semantic.inference.fields import is_money

_TIMED = {True: ("age", "tenure"), False: ("term", "terms", "duration", "length")}


def implied_field(scene: Scene, bound: Bound, unit: Operator | None) -> tuple[Term, bool]:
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


def _lasted(scene: Scene, table: str, unit: Operator) -> list[Term]:
    """How long a row took, or, if it is still open, how long it has been so."""
    span = scene.schema.entities[table].span
    if span is None or unit.variant not in get_args(q.TimeUnit):
        return []
    still_open = any(scene.said(each).lower() in question_words("still_open") for each in scene.every(Condition))
    end = q.Value(scene.schema.model.as_of) if still_open else q.Column(table, span[1])
    return [Term(table, q.DateDiff(cast(q.TimeUnit, unit.variant), q.Column(table, span[0]), end), "measure")]
