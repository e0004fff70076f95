"""Business words that no column is named for, but whose meaning the shape of a table settles.

"Active" is a row with no closing date, "late" one finished after it was due, "revenue" the amount of what was sold.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from tieout.language.vocabulary import name_words
from tieout.linking.meanings import Condition, Grounded, Table, Term
from tieout.linking.names import term_for
from tieout.linking.tokens import Token, question_words
from tieout.semantic.inference.fields import is_money
from tieout.semantic.model import Entity, Field, SemanticModel
from tieout.semantic.query import Aggregate, Arithmetic, Column, Compare, Missing, Named, Not, Value

MAX_CONCEPT_TOKENS = 3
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
        "bought",
    }
)


class Concepts:
    def __init__(self, model: SemanticModel) -> None:
        self._meanings: dict[str, list[Grounded]] = defaultdict(list)
        for entity in model.entities.values():
            for concept, meaning in (*_things(entity), *_amounts(entity), *_states(entity)):
                meaning.features = {f"concept:{concept}": 1.0}
                for phrase in _PHRASES.get(concept) or question_words(concept):
                    self._meanings[phrase].append(meaning)

    def links(self, tokens: list[Token]) -> Iterator[Grounded]:
        for start in range(len(tokens)):
            for end in range(start + 1, min(start + MAX_CONCEPT_TOKENS, len(tokens)) + 1):
                phrase = " ".join(token.word for token in tokens[start:end] if token.word != "-")
                edges = tokens[start].word == "-" or tokens[end - 1].word == "-" or tokens[start].quoted
                for meaning in () if edges else self._meanings.get(phrase, ()):
                    features = meaning.features | {"name:words": float(end - start > 1)}
                    plural = phrase.endswith("s") or phrase == "people"
                    yield replace(
                        meaning, start=start, end=end, features=features, verbal=phrase in _VERBS, plural=plural
                    )


_PHRASES = {
    "margin": ("margin", "profit margin", "margins", "profit margins", "profitability", "net margin"),
    "profit": ("profit", "profits", "gross profit", "profitable"),
    "stock_value": ("stock value", "inventory value", "value of stock", "value of inventory"),
}


def _with_words(entity: Entity, role: str, words: frozenset[str] | set[str]) -> list[Field]:
    return [field for field in entity.fields.values() if field.role == role and words & set(field.words.split())]


def _things(entity: Entity) -> Iterator[tuple[str, Grounded]]:
    yield "rows", Table(entity.name)
    if any(name_words("person") & set(field.words.split()) for field in entity.fields.values()):
        yield "people", Table(entity.name)


def revenue_field(entity: Entity) -> Field | None:
    """The headline amount, if this table records sales."""
    if entity.measure is None:
        return None
    field = entity.fields[entity.measure]
    words = {*field.words.split(), *entity.words.split(), *" ".join(entity.synonyms).split()}
    sold = words & (name_words("selling") | {"revenue", "sales"})
    return (
        field
        if sold and not {"cost", "fee", "refund", "freight", "tax", "balance"} & set(field.words.split())
        else None
    )


def _amounts(entity: Entity) -> Iterator[tuple[str, Grounded]]:
    def column(field: Field) -> Column:
        return Column(entity.name, field.name)

    if entity.measure:
        yield "amount", term_for(entity, entity.fields[entity.measure])
    stock, prices = _with_words(entity, "measure", {"stock", "hand"}), _with_words(entity, "measure", {"price", "cost"})
    if stock and len(prices) == 1:
        value = Arithmetic("*", column(stock[0]), column(prices[0]))
        note = f"Stock value is {stock[0].words} × {prices[0].words}."
        yield "stock_value", Term(entity.name, Named(value, "stock value", prices[0].unit), "measure", note=note)
    if (revenue := revenue_field(entity)) is None:
        return
    yield "revenue", term_for(entity, revenue)
    profits = [field for field in _with_words(entity, "measure", {"profit"}) if field.additive]
    costs = [field for field in entity.fields.values() if field.words in ("cost", "cogs", "total cost", "cost amount")]
    if profits:
        profit, said = Aggregate("sum", entity.name, column(profits[0])), profits[0].words
        yield "margin", _margin(entity, profit, revenue, said)
    elif costs and is_money(revenue):
        difference, said = Arithmetic("-", column(revenue), column(costs[0])), f"{revenue.words} less {costs[0].words}"
        yield (
            "profit",
            Term(entity.name, Named(difference, "profit", revenue.unit), "measure", note=f"Profit is {said}."),
        )
        yield "margin", _margin(entity, Aggregate("sum", entity.name, difference), revenue, said)


def _margin(entity: Entity, profit: Aggregate, revenue: Field, said: str) -> Term:
    ratio = Arithmetic("/", profit, Aggregate("sum", entity.name, Column(entity.name, revenue.name)))
    return Term(entity.name, Named(ratio, "margin", "%"), "total", note=f"Margin is {said}, over {revenue.words}.")


def _states(entity: Entity) -> Iterator[tuple[str, Grounded]]:
    def column(field: Field) -> Column:
        return Column(entity.name, field.name)

    if entity.span:
        closed = column(entity.fields[entity.span[1]])
        yield "still_open", Condition(entity.name, Missing(closed), closed)
        yield "now_closed", Condition(entity.name, Not(Missing(closed)), closed)
    lateness = _with_words(entity, "measure", {"late", "overdue", "past", "delay", "delayed", "delinquent"})
    deadlines = _with_words(entity, "time", name_words("deadline"))
    finishes = _with_words(
        entity,
        "time",
        name_words("closing") | {"ship", "shipped", "delivered", "delivery", "actual", "payment", "received"},
    )
    finishes = [field for field in finishes if field not in deadlines]
    if lateness:
        yield "late", Condition(entity.name, Compare(">", column(lateness[0]), Value(0)), column(lateness[0]))
        yield "on_time", Condition(entity.name, Compare("<=", column(lateness[0]), Value(0)), column(lateness[0]))
    elif deadlines and finishes:
        done, due = column(finishes[-1]), column(deadlines[0])
        yield "late", Condition(entity.name, Compare(">", done, due), due)
        yield "on_time", Condition(entity.name, Compare("<=", done, due), due)
    for field in _with_words(entity, "measure", {"profit", "net"})[:1]:
        yield "loss", Condition(entity.name, Compare("<", column(field), Value(0)), column(field))
    for field in _with_words(entity, "measure", {"stock", "hand"})[:1]:
        yield "sold_out", Condition(entity.name, Compare("<=", column(field), Value(0)), column(field))
