"""What a question asks for and what a SELECT does, each in terms of the model's columns."""

from collections.abc import Iterable

from sqlglot import exp

from tieout.agent.tiny.clues import Clues, dated_tables
from tieout.agent.tiny.prompt import above
from tieout.linking import meanings as m
from tieout.parser.segments import Slot
from tieout.semantic import query as q
from tieout.semantic.joins import JoinGraph
from tieout.semantic.model import SemanticModel
from tieout.steps.vetting.statement import Statement, aggregates, called, conjuncts, grouping, written

Name = tuple[str, str]
"""A table and one of its columns."""

_SIGNS: dict[type, str] = {exp.GT: ">", exp.GTE: ">=", exp.LT: "<", exp.LTE: "<=", exp.EQ: "=", exp.NEQ: "!="}


class Done:
    def __init__(self, statement: Statement, select: exp.Select, graph: JoinGraph) -> None:
        self.statement, self.select, self.text = statement, select, written(select).lower()
        self.tables = [each.entity.name for each in statement.all_sources() if each.entity]
        outer = [each.entity.name for each in statement.sources(select) if each.entity] or self.tables
        self.reached = max((above(name, graph) for name in outer), key=len, default=[""])
        self.grain = self.reached[0]
        """The table that has one row for each row of the joins."""
        self.calls = [call for each in statement.selects() for call in aggregates(each)]
        self.functions = {called(each) for each in self.calls}
        self.conditions = [test for each in select.find_all(exp.Where) for test in conjuncts(each)]
        self.tests: list[exp.Expr] = [each for each in select.find_all(exp.Predicate) if not self._only_joins(each)]
        self.tests += [each for each in self.conditions if not each.find(exp.Predicate)]
        self.signs = {_SIGNS.get(type(each)) for each in self.tests}
        self.is_grouped = bool(select.args.get("group"))
        self.used = self.names(*(each for each in statement.columns() if not each.find_ancestor(exp.Join)))
        self.grouped = self.names(*(by for each in statement.selects() for by in grouping(each)))
        self.tested, self.totalled = self.names(*self.tests), self.names(*self.calls)

    def names(self, *nodes: exp.Expr) -> set[Name]:
        found = (self.statement.origin(each) for node in nodes for each in node.find_all(exp.Column))
        return {(each[0].name, each[1].name) for each in found if each}

    def counts(self, table: str) -> bool:
        keys = identifying(table, self.statement.model)
        counting = [each for each in self.calls if called(each) == "count"]
        return any(self.names(each) & keys if each.find(exp.Distinct) else table == self.grain for each in counting)

    def _only_joins(self, test: exp.Expr) -> bool:
        inner = test.args.get("query")
        others = inner.unnest().expressions[:1] if inner else [test.args.get("expression")]
        keys = [found for side in (test.this, *others) if (found := self.statement.origin(side))]
        return isinstance(test, exp.EQ | exp.In) and [field.role for _, field in keys] == ["key"] * 2


class Asked:
    def __init__(self, clues: Clues, model: SemanticModel, grain: str) -> None:
        self.clues, self.model, self.slots, self.operators = clues, model, clues.slots, clues.operators
        self.meanings = [each for slot in clues.slots for each in slot.meanings]
        self.named = columns_of(*self.meanings)
        self.numbers = [each.value for each in self.meanings if isinstance(each, m.Number)]
        self.has_period = any(isinstance(each, m.Period) for each in self.meanings)
        self.is_dated = self.has_period or bool(clues.operators("grain", "every"))
        self.measures = columns_of(*self.terms("measure"))
        usual = dated_tables([m.Table(grain)], model, clues.graph)[:1] if grain else []
        self.days = columns_of(*self.terms("time", "event")) or {(e, model.entities[e].time or "") for e in usual}
        """The dates that a period of the question may be about."""

    def terms(self, *roles: str) -> list[m.Term]:
        return [each for each in self.meanings if isinstance(each, m.Term) and each.role in roles]

    def has_word(self, *words: str) -> bool:
        return any(token.word in words for token in self.clues.tokens)

    def lead(self, slot: Slot) -> str:
        return self.clues.tokens[slot.start - 1].word if slot.start else ""

    def is_qualifier(self, slot: Slot) -> bool:
        """A table's name only says whose column follows."""
        after, table = self.clues.beside(slot, 1), slot.meanings[0]
        term = after.meanings[0] if after and after.start == slot.end else None
        return isinstance(table, m.Table) and isinstance(term, m.Term) and not term.verbal and term.table == table.table

    def subjects(self) -> list[Slot]:
        """The things that rows of the result may stand for."""
        return [each for each in self.slots if each.tag in ("table", "attribute") and not self.is_qualifier(each)]


def columns_of(*meanings: m.Phrase) -> set[Name]:
    found: set[Name] = set()
    for meaning in (each for each in meanings if isinstance(each, m.Grounded)):
        for node in q.walk([getattr(meaning, name, None) for name in ("expression", "column", "filter")]):
            found |= {(meaning.table, node.rule)} if isinstance(node, q.Meets) else set()
            found |= {(node.table, node.name)} if isinstance(node, q.Column) else set()
    return found


def identifying(table: str, model: SemanticModel) -> set[Name]:
    entity = model.entities[table]
    pointing = {(each.table, name) for each in model.relationships if each.to_table == table for name in each.columns}
    return pointing | {(table, name) for name in (*entity.key, *entity.label)}


def literals(nodes: Iterable[exp.Expr]) -> set[str]:
    return {each.name for node in nodes for each in node.find_all(exp.Literal)}
