"""Business words that no column is named for, but whose meaning the shape of a table settles.

"Active" is a row with no closing date, "late" one finished after it was due, "revenue" the amount of what was sold.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import cast

from tieout.language.lexicon import names_a_party
from tieout.language.vocabulary import name_words, section
from tieout.linking.debts import collected, owing
from tieout.linking.meanings import Condition, Grounded, Table, Term
from tieout.linking.names import term_for
from tieout.linking.states import states, timeliness
from tieout.linking.tokens import Token, question_words
from tieout.semantic.inference import debts
from tieout.semantic.inference.amounts import money_sides, revenue_field
from tieout.semantic.inference.derived import NET_DEBIT
from tieout.semantic.inference.entities import stem
from tieout.semantic.ledgers import account_kinds
from tieout.semantic.model import Entity, Field, SemanticModel
from tieout.semantic.query import (
    Aggregate,
    Arithmetic,
    Column,
    Compare,
    Either,
    Expression,
    Missing,
    Named,
    Not,
    Value,
)
from tieout.semantic.spans import lasts
from tieout.warehouse.catalog import Scalar

MAX_CONCEPT_TOKENS = 5
_WHOLE_COST = frozenset(
    {"cost", "cogs", "total", "amount", "product", "purchase", "acquisition", "of", "goods", "sold"}
)
_VERBS = frozenset(
    {
        "spent",
        "spends",
        "billed",
        "bill",
        "invoiced",
        "sold",
        "sell",
        "selling",
        "earned",
        "earn",
        "paid",
        "buys",
        "pay",
        "owe",
        "owed",
        "claimed",
        "charged",
        "take",
        "took",
        "taken",
        "raised",
        "donated",
        "given",
        "gives",
        "earning",
        "brought in",
        "bring in",
        "brings in",
        "bought",
        "owes",
        "collect",
        "received",
        "got paid",
        "take in",
        "took in",
        "collected",
        "recover",
        "recovered",
    }
)


class Concepts:
    def __init__(self, model: SemanticModel) -> None:
        self._meanings: dict[str, list[Grounded]] = defaultdict(list)
        parents, children = defaultdict(list), defaultdict(list)
        for link in model.relationships:
            parents[link.table].append(model.entities[link.to_table])
            children[link.to_table].append(model.entities[link.table])
        for entity in model.entities.values():
            for phrase, ratio in (*_ratios(entity), *_targets(entity)):
                self._meanings[phrase].append(ratio)
            for concept, meaning in (
                *_things(entity, bool(children[entity.name])),
                *_amounts(entity, parents[entity.name]),
                *states(entity),
                *timeliness(entity, model),
                *_flows(entity),
                *owing(entity),
                *collected(entity, children[entity.name], parents[entity.name]),
                *_unassigned(entity),
                *_terms(entity),
                *_variances(entity),
                *_results(entity, model),
            ):
                meaning.features = {f"concept:{_WEIGHED_AS.get(concept, concept)}": 1.0}
                for phrase in _PHRASES.get(concept) or question_words(concept):
                    self._meanings[phrase].append(meaning)
        if any("concept:collected" in each.features for each in self._meanings.get("paid", ())):
            for phrase in question_words("paid"):
                self._meanings[phrase] = [each for each in self._meanings[phrase] if not _is_billed(each, model)]
        if not self._meanings["collected"]:  # What was billed is no cash.
            self._meanings["cash"] = [each for each in self._meanings["cash"] if not _is_billed(each, model)]

    def links(self, tokens: list[Token]) -> Iterator[Grounded]:
        for start in range(len(tokens)):
            for end in range(start + 1, min(start + MAX_CONCEPT_TOKENS, len(tokens)) + 1):
                phrase = " ".join(token.word for token in tokens[start:end] if token.word != "-")
                edges = tokens[start].word == "-" or tokens[end - 1].word == "-" or tokens[start].quoted
                if phrase == "pipeline" and any(token.word.startswith(("creat", "generat", "add")) for token in tokens):
                    continue  # What was created in a period may have closed since.
                if phrase in question_words("late") or phrase in question_words("overdue"):
                    phrase = _by_tense(phrase, tokens)
                for meaning in () if edges else self._meanings.get(phrase, ()):
                    features = meaning.features | {"name:words": float(end - start > 1)}
                    plural = phrase.endswith("s") or phrase == "people"
                    verbal = phrase in _VERBS or (meaning.tag == "event" and not plural)
                    yield replace(meaning, start=start, end=end, features=features, verbal=verbal, plural=plural)


def _is_billed(meaning: Grounded, model: SemanticModel) -> bool:
    return "concept:collected" not in meaning.features and debts.due_date(model.entities[meaning.table]) is not None


def _by_tense(phrase: str, tokens: list[Token]) -> str:
    """What is late is overdue, and what was paid past its due date was late."""
    words = {token.word for token in tokens}
    if words & question_words("finished"):
        return "late" if "paid" in words or phrase in question_words("late") else "overdue"
    return "overdue" if words & {"is", "are"} or phrase in question_words("overdue") else "late"


_WEIGHED_AS = {
    "paid": "collected",
    "annualised": "margin",
    "deposits": "money_in",
    "part_paid": "on_time",
    "fully_paid": "on_time",
    "pipeline": "owed",
    "overdue": "late",
    "not_due": "on_time",
    "aging": "margin",
    "unpaid": "still_open",
    "cogs": "margin",
    "net_income": "margin",
    "budget_left": "variance",
    "variance_share": "variance",
}
"""Concepts too rare in the fit to have a weight of their own."""
_PHRASES = {
    "total": ("total", "totals"),
    "margin": ("margin", "profit margin", "margins", "profit margins", "profitability", "net margin", "gross margin"),
    "profit": ("profit", "profits", "gross profit", "profitable"),
    "stock_value": (
        "stock value",
        "inventory value",
        "value of stock",
        "value of inventory",
        "value of stock on hand",
        "inventory worth",
        "stock worth",
        "value of our stock",
        "value of our inventory",
    ),
}


def _things(entity: Entity, is_pointed_to: bool) -> Iterator[tuple[str, Grounded]]:
    if entity.time or not is_pointed_to:
        yield "rows", Table(entity.name)
    if entity.time and entity.label and entity.fields[entity.time].words in ("year", "date"):
        yield "begun", replace(term_for(entity, entity.fields[entity.time]), role="event")
    people = [field for field in entity.fields.values() if field.role == "key" and names_a_party(stem(field))]
    if people and not names_a_party(entity.words) and people[0].profile and not people[0].profile.unique:
        # Each row is something that a person did.
        if any(name_words("person") & set(field.words.split()) for field in entity.fields.values()):
            yield "people", replace(term_for(entity, people[0]), whole=True)
    elif names_a_party(entity.words) or any(
        name_words("person") & set(field.words.split()) for field in entity.fields.values()
    ):
        yield "people", Table(entity.name)


def _amounts(entity: Entity, parents: list[Entity]) -> Iterator[tuple[str, Grounded]]:
    if entity.measure:
        amount = entity.fields[entity.measure]
        earned = not {"sales", "revenue", "salary", "income"}.isdisjoint(amount.words.split())
        headings = {word for field in entity.fields.values() for word in field.words.split()}
        earned = earned or (
            revenue_field(entity) is not None and "customer" in headings and not {"supplier", "vendor"} & headings
        )
        concepts = {
            "amount": True,
            "spending": True,
            "earning": "cost" not in amount.words.split(),
            "size": entity.time and headings.isdisjoint({"size", "area", "capacity", "volume"}),
            "costing": not earned,
            "balance": amount.name == NET_DEBIT
            or (entity.span and "balance" not in headings and not debts.left_to_pay(entity)),
            "total": "total" in amount.words.split() and amount.words != "total",
        }
        yield from ((concept, term_for(entity, amount)) for concept, applies in concepts.items() if applies)
    unit_amounts = [
        (Column(owner.name, field.name), field)
        for word in ("cost", "price")
        for owner in (entity, *parents)
        for field in owner.with_words("measure", {word})
        if not field.additive or (owner is not entity and owner.label)
    ]
    unit_amounts.sort(key=lambda each: not _is_a_cost(each[1]))
    for stock in entity.with_words("measure", {"stock", "hand"})[:1]:
        for price, field in unit_amounts[:1]:
            value = Named(Arithmetic("*", Column(entity.name, stock.name), price), "stock value", field.unit)
            note = f"Stock value is {stock.words} × {field.words}."
            yield "stock_value", Term(entity.name, value, "measure", note=note)
    if revenue := revenue_field(entity):
        yield "revenue", term_for(entity, revenue)
        yield from _profits(entity, revenue, [each for each in unit_amounts if _is_a_cost(each[1])])


def _is_a_cost(field: Field) -> bool:
    return not {"cost", "buy", "purchase"}.isdisjoint(field.words.split())


def _profits(entity: Entity, revenue: Field, unit_costs: list[tuple[Column, Field]]) -> Iterator[tuple[str, Grounded]]:
    table = entity.name
    profits = [field for field in entity.with_words("measure", {"profit"}) if field.additive]
    if profits:
        yield (
            "margin",
            _margin(entity, Aggregate("sum", table, Column(table, profits[0].name)), revenue, profits[0].words),
        )
        return
    whole = [
        field
        for field in entity.with_words("measure", {"cost", "cogs"})
        if field.additive and _WHOLE_COST.issuperset(field.words.split())
    ]
    costs: list[tuple[Expression, str]] = [(Column(table, field.name), field.words) for field in whole]
    costs += [
        (Arithmetic("*", Column(table, quantity.name), column), f"{quantity.words} × {field.words}")
        for quantity in entity.with_words("measure", {"quantity", "units"})
        for column, field in unit_costs
    ]
    for cost, words in costs[:1]:
        profit, said = Arithmetic("-", Column(table, revenue.name), cost), f"{revenue.words} less {words}"
        if not isinstance(cost, Column):
            yield (
                "cogs",
                Term(table, Named(cost, "cost of goods sold", revenue.unit), "measure", note=f"Cost is {words}."),
            )
        yield "loss", Condition(table, Compare("<", profit, Value(0)), profit)
        yield "profit", Term(table, Named(profit, "profit", revenue.unit), "measure", note=f"Profit is {said}.")
        yield "margin", _margin(entity, Aggregate("sum", table, profit), revenue, said)


def _ratios(entity: Entity) -> Iterator[tuple[str, Term]]:
    for phrase, words in section("thesaurus", "ratios").items():
        top, bottom = (entity.with_words("measure", {word}) for word in words)
        if top and bottom:
            sums = (Aggregate("sum", entity.name, Column(entity.name, field.name)) for field in (top[0], bottom[0]))
            unit = "%" if "rate" in phrase or phrase == "ctr" else None if bottom[0].unit else top[0].unit
            note = f"{phrase.capitalize()} is {top[0].words} over {bottom[0].words}."
            yield (
                phrase,
                Term(
                    entity.name,
                    Named(Arithmetic("/", *sums), phrase, unit),
                    "total",
                    note=note,
                    features={"concept:margin": 1},
                ),
            )


def _flows(entity: Entity) -> Iterator[tuple[str, Grounded]]:
    if sides := money_sides(entity):
        deposits, withdrawals = (Aggregate("sum", entity.name, Column(entity.name, side.name)) for side in sides)
        net = Named(Arithmetic("-", deposits, withdrawals), "net amount", sides[0].unit)
        yield from ((concept, term_for(entity, sides[0])) for concept in ("money_in", "deposits"))
        yield from ((concept, term_for(entity, sides[1])) for concept in ("money_out", "spending", "costing"))
        yield "money_net", Term(entity.name, net, "total", note=f"Net is {sides[0].words} less {sides[1].words}.")
    field = entity.fields[entity.measure] if entity.measure else None
    if field and field.has_negatives:
        amount = Column(entity.name, field.name)
        inward = Aggregate("sum", entity.name, amount, Compare(">", amount, Value(0)))
        outward = Aggregate("sum", entity.name, Arithmetic("*", Value(-1), amount), Compare("<", amount, Value(0)))
        yield "money_net", term_for(entity, field)
        yield "money_in", Term(entity.name, Named(inward, "money in", field.unit), "total")
        yield "money_out", Term(entity.name, Named(outward, "money out", field.unit), "total")


def _targets(entity: Entity) -> Iterator[tuple[str, Grounded]]:
    """Where a flag says that the SLA was breached, "within SLA" is the other rows."""
    for flag in entity.with_words("flag", name_words("breaching")):
        target = " ".join(word for word in flag.words.split() if word not in name_words("breaching") | {"is", "flag"})
        column = Column(entity.name, flag.name)
        missed = Compare("=", column, Value(cast(Scalar, flag.yes)))
        for test, words in ((Not(missed), "keeping"), (missed, "missing_it")) if target else ():
            meaning = Condition(entity.name, test, column, features={"concept:on_time": 1.0})
            yield from ((f"{word}{the} {target}", meaning) for word in question_words(words) for the in ("", " the"))


def _terms(entity: Entity) -> Iterator[tuple[str, Grounded]]:
    if entity.span and lasts(entity):
        for concept, name in zip(("joined", "lapsed"), entity.span, strict=True):
            yield concept, replace(term_for(entity, entity.fields[name]), role="event")
    for monthly in entity.with_words("measure", {"mrr"})[:1]:
        yearly = Named(Arithmetic("*", Value(12), Column(entity.name, monthly.name)), "ARR", monthly.unit)
        yield "annualised", Term(entity.name, yearly, "measure", monthly, note=f"ARR is 12 × {monthly.words}.")


def _unassigned(entity: Entity) -> Iterator[tuple[str, Grounded]]:
    for field in entity.fields.values():
        if (
            field.profile
            and field.profile.missing
            and (names_a_party(stem(field)) or "assigned" in field.words)
            and field.role != "time"
        ):
            yield (
                "unassigned",
                Condition(entity.name, Missing(Column(entity.name, field.name)), Column(entity.name, field.name)),
            )


def _variances(entity: Entity) -> Iterator[tuple[str, Grounded]]:
    budgets = entity.with_words("measure", {"budget", "budgeted"})
    actuals = entity.with_words("measure", {"actual", "actuals", "spent", "spend"})
    if budgets and actuals and budgets[0] is not actuals[0]:
        gap = Arithmetic("-", Column(entity.name, actuals[0].name), Column(entity.name, budgets[0].name))
        note = f"Variance is {actuals[0].words} less {budgets[0].words}."
        yield "variance", Term(entity.name, Named(gap, "variance", actuals[0].unit), "measure", note=note)
        budget, actual = (Aggregate("sum", entity.name, side) for side in (gap.right, gap.left))
        left = Named(Arithmetic("-", budget, actual), "budget left", actuals[0].unit)
        yield (
            "budget_left",
            Term(entity.name, left, "total", note=f"What is left is {budgets[0].words} less {actuals[0].words}."),
        )
        share = Named(Arithmetic("/", Arithmetic("-", actual, budget), budget), "variance as a share of budget", "%")
        yield "variance_share", Term(entity.name, share, "total", note=note)
        yield "over_budget", Condition(entity.name, Compare(">", gap, Value(0)), gap)
        yield "under_budget", Condition(entity.name, Compare("<", gap, Value(0)), gap)


def _results(entity: Entity, model: SemanticModel) -> Iterator[tuple[str, Grounded]]:
    if entity.measure == NET_DEBIT and (kinds := account_kinds(entity, model)):
        amount = entity.fields[entity.measure or ""]
        credit = Arithmetic("*", Value(-1), Column(entity.name, amount.name))
        result = Aggregate("sum", entity.name, credit, Either((kinds.revenue, kinds.costs)))
        note = "Profit is revenue less costs, by the kind of account."
        yield "net_income", Term(entity.name, Named(result, "profit", amount.unit), "total", note=note)


def _margin(entity: Entity, profit: Aggregate, revenue: Field, said: str) -> Term:
    ratio = Arithmetic("/", profit, Aggregate("sum", entity.name, Column(entity.name, revenue.name)))
    return Term(entity.name, Named(ratio, "margin", "%"), "total", note=f"Margin is {said}, over {revenue.words}.")
