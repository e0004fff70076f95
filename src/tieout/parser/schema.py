"""What composition asks of the semantic model."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from tieout.language.lexicon import names_a_party
from tieout.language.vocabulary import name_words, section
from tieout.linking.meanings import Table, Term
from tieout.linking.names import pointed_to, term_for
from tieout.parser.phrases import Thing
from tieout.parser.search import Unfit
from tieout.semantic.inference.debts import is_payment
from tieout.semantic.inference.entities import stem
from tieout.semantic.joins import Hop, JoinGraph
from tieout.semantic.model import Entity, Field, Relationship, SemanticModel
from tieout.semantic.query import (
    Aggregate,
    Column,
    DateDiff,
    Exists,
    Expression,
    Filter,
    Function,
    Measure,
    Missing,
    Named,
    Not,
    Query,
    Rollup,
    all_of,
    walk,
)

MAX_ROWS_PROBED = 200_000
"""Past this, rows whose key joins to nothing stay in, as a group with no name."""


class Schema:
    def __init__(self, model: SemanticModel, probe: Callable[[Query], Sequence[Any]]) -> None:
        """`probe` gives the first column of a query's result."""
        self.model = model
        self.probe = probe
        self.entities = model.entities
        self.graph = JoinGraph(model)

    @cached_property
    def largest(self) -> str | None:
        return max(self.entities, key=lambda name: self.entities[name].rows, default=None)

    @cached_property
    def setting(self) -> dict[str, float]:
        """Questions about a ledger of dated amounts go wrong in other ways than those about a few short lists."""
        entities = self.entities.values()
        return {
            "setting:large": float(any(entity.rows > 100 for entity in entities)),
            "setting:ledger": float(any(entity.time and entity.measure and entity.rows > 100 for entity in entities)),
            "setting:one_table": float(len(entities) == 1),
        }

    @cached_property
    def pointers(self) -> dict[tuple[str, str], Table]:
        """For each column that points to another table, that table."""
        links = self.model.relationships
        twins = Counter((link.table, link.to_table) for link in links)
        return {(link.table, link.columns[0]): pointed_to(link, twins) for link in links if len(link.columns) == 1}

    def term(self, table: str, name: str) -> Term:
        return term_for(self.entities[table], self.model.field(table, name))

    def field_of(self, expression: Expression | None) -> Field | None:
        return self.model.field(expression.table, expression.name) if isinstance(expression, Column) else None

    def distance(self, start: str, end: str) -> int | None:
        path = self.graph.path(start, end)
        return None if path is None else len(path)

    def determines(self, start: str, end: str, via: str | None = None, through: Iterable[str] = ()) -> bool:
        """Whether each row of `start` has at most one row of `end`."""
        path = self.graph.path(start, end, via, tuple(through))
        return path is not None and not any(hop.to_many for hop in path)

    def may_group(self, thing: Thing, table: str) -> bool:
        """Whether the table's rows could be totalled for each of these. Any column could serve."""
        return isinstance(thing, Term) or not self.determines(thing.table, table)

    def is_coarser(self, thing: Thing, table: str) -> bool:
        """Whether the table has several rows for one of these."""
        if isinstance(thing, Table):
            return not self.determines(thing.table, table)
        return thing.table != table or not thing.is_unique

    def twins(self, link: Relationship) -> list[Relationship]:
        """Every relationship from the same table to the same other table."""
        hops = self.graph.hops(link.table)
        return [hop.relationship for hop in hops if hop.forward and hop.end == link.to_table != link.table]

    def has_strays(self, hop: Hop) -> bool:
        """Whether some row has nothing at the other end of the hop."""
        link = hop.relationship
        near, far = (
            self.model.field(table, name).profile
            for table, name in zip((hop.start, hop.end), hop.pairs[0], strict=True)
        )
        if near is None or far is None or near.missing or near.distinct > far.distinct:
            return True
        if self.entities[hop.start].rows > MAX_ROWS_PROBED:
            return False
        stray = (
            Not(Exists(hop.start, hop.end, None, link.name))
            if hop.start != hop.end
            else Missing(Column(hop.end, hop.pairs[0][1], link.name))
        )
        return bool(self.probe(Query(hop.start, (Column(hop.start, hop.pairs[0][0]),), stray, limit=1)))

    def implies(self, table: str, test: Filter | None, other: Filter) -> bool:
        """Whether every row that passes one test passes the other, where some rows do not."""
        rows = (Aggregate("count", table, where=all_of(test, Not(other))), Aggregate("count", table, where=Not(other)))
        if self.entities[table].rows > MAX_ROWS_PROBED:
            return False
        against, others = (self.probe(Query(table, (each,))) for each in rows)
        return against == [0] and others not in ([], [0])

    def nearby(self, table: str) -> list[str]:
        """The table, those that it points to, and those that point to it."""
        hops = sorted(self.graph.hops(table), key=lambda hop: not hop.forward)
        return list(dict.fromkeys([table, *(hop.end for hop in hops)]))

    def children(self, table: str) -> list[str]:
        """The tables that may have several rows for one of its own."""
        return [hop.end for hop in self.graph.hops(table) if hop.to_many]

    def payments_of(self, table: str) -> Entity | None:
        """The dated payments against a table of debts."""
        pointing = (self.entities[hop.end] for hop in self.graph.hops(table) if not hop.forward)
        return next((each for each in pointing if is_payment(each) and each.time), None)

    def key(self, table: Table) -> Column | None:
        """One column that tells the table's rows apart."""
        entity = self.entities[table.table]
        pointed_at = (hop.relationship.to_columns for hop in self.graph.hops(entity.name) if not hop.forward)
        unique = ((field.name,) for field in entity.fields.values() if field.profile and field.profile.unique)
        names = next((names for names in (entity.key, *pointed_at, *unique) if len(names) == 1), None)
        return Column(entity.name, names[0], table.via) if names else None

    def events_in(self, table: str) -> Term:
        """The count of its rows or, on a sheet of order lines, of the orders."""
        entity = self.entities[table]
        ids = (each for each in entity.fields.values() if each.role == "key" and f"{stem(each)} line" == entity.words)
        whole = next((each for each in ids if not entity.key), None)
        if whole is None:
            return counted(table)
        return Term(table, Aggregate("count", table, Column(table, whole.name), distinct=True), "total")

    def label(self, table: Table) -> tuple[Column, ...]:
        return tuple(Column(table.table, name, table.via) for name in self.entities[table.table].label)

    def label_behind(self, term: Term) -> tuple[Column, ...]:
        """The name of the row that a key points to, if each one points to a row."""
        column = term.expression
        if not isinstance(column, Column) or column.via or (column.table, column.name) not in self.pointers:
            return ()
        target = self.pointers[column.table, column.name]
        hops = (hop for hop in self.graph.hops(column.table) if hop.forward and hop.pairs[0][0] == column.name)
        return () if any(map(self.has_strays, hops)) else self.label(target)

    def sibling(self, term: Term, endings: frozenset[str]) -> Column | None:
        """Another column for the same thing in a flat table: the customer id beside the customer name."""
        if term.field is None or not isinstance(term.expression, Column):
            return None
        thing = stem(term.field)
        for field in self.entities[term.table].fields.values():
            if field is not term.field and stem(field) == thing and field.words.split()[-1] in endings and thing:
                return replace(term.expression, name=field.name)
        return None

    def identity(self, thing: Thing) -> Expression:
        """What tells one of these from another."""
        if isinstance(thing, Term):
            by_name = thing.whole and thing.field is not None and thing.field.role != "key"
            return (by_name and self.sibling(thing, name_words("identifier") | {"number"})) or thing.expression
        if found := self.key(thing) or next(iter(self.label(thing)), None):
            return found
        raise Unfit

    def amount(self, table: str) -> Term | None:
        """The table's headline amount."""
        name = self.entities[table].measure
        return self.term(table, name) if name else None

    def is_headline(self, term: Term) -> bool:
        return term.field is not None and term.field.name == self.entities[term.table].measure

    def amounts_near(self, table: str) -> list[Term]:
        """Its own headline amount, then those of the tables nearest to it."""
        near = [other for first in self.nearby(table) for other in self.nearby(first)]
        related = (
            name
            for name in dict.fromkeys([*self.nearby(table), *near])
            if self.determines(name, table) or self.determines(table, name)
        )
        return [term for name in related if (term := self.amount(name))]

    def time(self, table: str) -> Term | None:
        """The table's own date, or else that of the largest table that it points to."""
        parents = [hop.end for hop in self.graph.hops(table) if hop.forward]
        for name in (table, *sorted(parents, key=lambda name: -self.entities[name].rows)):
            if time := self.entities[name].time:
                return self.term(name, time)
        return None

    def times(self, table: str) -> list[Term]:
        return [self.term(table, field.name) for field in self.entities[table].fields.values() if field.role == "time"]

    def is_person(self, table: str) -> bool:
        entity = self.entities[table]
        words = {word for field in entity.fields.values() for word in field.words.split()}
        return names_a_party(entity.words) or (bool(entity.label) and bool(words & name_words("person")))

    def agents(self, table: str) -> list[Term]:
        """The columns that name a person or a company."""
        fields = self.entities[table].fields.values()
        return [
            replace(self.term(table, f.name), whole=True)
            for f in fields
            if f.role in ("key", "dimension") and (names_a_party(stem(f)) or f.words.endswith(" by"))
        ]

    def on_scale(self, scale: str, table: str) -> Iterator[tuple[Term, bool, str]]:
        """The table's fields that an adjective may measure, whether more of it is a greater value, and why."""
        entity = self.entities[table]
        for entry in section("questions", "scales")[scale]:
            rising, word = entry[0] == "+", entry[1:]
            if word.startswith("@"):
                # The oldest invoice is the earliest, but the oldest employee is not the first hired.
                term = self.amount(table) if word == "@amount" else self.time(table)
                if term and not (scale == "old" and self.is_person(table) and self.entities[table].label):
                    yield term, rising, word
                continue
            fields = [field for field in entity.fields.values() if word in field.words.split()]
            for field in sorted(fields, key=lambda field: len(field.words)):
                if field.role == ("time" if word == "birth" else "measure"):
                    yield self.term(table, field.name), rising, "word"


def rises_with(scale: str | None, term: Term) -> bool:
    """Whether more of the adjective is a greater value of this term: older is a greater age, but an earlier date."""
    if scale is None:
        return True
    entries = section("questions", "scales")[scale]
    words = term.field.words.split() if term.field else []
    words += ["duration"] if any(isinstance(node, DateDiff) for node in walk(term.expression)) else []
    if scale in ("good", "bad") and not name_words("bad").isdisjoint(words):
        return scale == "bad"
    dated = term.role in ("time", "event")
    matching = [entry for entry in entries if entry[1:] in words and (not dated or entry[1:] == "birth")]
    matching += [entry for entry in entries if dated and entry[1:] == "@time"]
    return bool((matching or entries)[0][0] == "+")


def aggregated(term: Term, function: Function) -> Term:
    of = term.expression
    dated = term.field is not None and term.field.kind in ("date", "timestamp")
    pointless = (
        term.field is not None
        and not term.field.additive
        and (term.field.unit == "%" or "name:thesaurus" in term.features)
    )
    if (function == "sum" and pointless) or (dated and function not in ("min", "max")):
        raise Unfit
    total: Expression = Aggregate(function, term.table, of.of if isinstance(of, Named) else of)
    if term.field is not None and term.field.repeats_for and function not in ("min", "max"):
        once = Rollup(function, Aggregate("max", term.table, of), (Column(term.table, term.field.repeats_for),))
        total = Named(
            once,
            f"{'total' if function == 'sum' else function} {term.field.words}".replace("avg", "average"),
            term.field.unit,
        )
    if isinstance(of, Named):
        total = Named(
            total, of.words if function == "sum" else f"{function} {of.words}".replace("avg", "average"), of.unit
        )
    return replace(term, expression=total, role="total")


def totalled(term: Term) -> Term:
    """The figure that a measure stands for when nobody says how to aggregate it."""
    if term.role == "total":
        return term
    averaged = not term.field.additive if term.field else isinstance(term.expression, DateDiff)
    return aggregated(term, "avg" if averaged else "sum")


def counted(table: str) -> Term:
    return Term(table, Aggregate("count", table), "total")


def is_count(term: Term) -> bool:
    return isinstance(term.expression, Aggregate) and term.expression.function == "count"


def is_figure(part: object) -> bool:
    """Whether it is worked out over a group of the query's own rows."""
    return any(isinstance(node, Measure) for node in walk(part, stop=Query))


def mentions_figure(part: object) -> bool:
    """Whether there is an aggregate anywhere in it, even in a subquery."""
    return any(isinstance(node, Measure) for node in walk(part))
