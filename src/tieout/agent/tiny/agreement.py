"""Hold a tiny model's SQL to the question: it must use every linked word, and nothing that no word asks for."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta

from sqlglot import exp

from tieout.agent.tiny.clues import Clues, dated_tables
from tieout.agent.tiny.prompt import above
from tieout.errors import QueryError
from tieout.linking import meanings as m
from tieout.parser.segments import Slot
from tieout.semantic import query as q
from tieout.semantic.joins import JoinGraph
from tieout.steps.vetting.statement import Statement, aggregates, aliased, called, conjuncts, grouping, written
from tieout.warehouse.guard.syntax import parse_query

Name = tuple[str, str]
"""A table and one of its columns."""

_SIGNS = {exp.GT: ">", exp.GTE: ">=", exp.LT: "<", exp.LTE: "<=", exp.EQ: "=", exp.NEQ: "!="}
_NEEDS = {
    "count": r"(count|sum)\(",
    "much": r"sum\(",
    "sum": r"(count|sum)\(",
    "avg": r"avg\(",
    "median": r"median\(",
    "stddev": r"stddev",
    "distinct": r"distinct|group by",
    "each": r"group by|avg\(|/",
    "sort": r"order by",
    "direction": r"order by",
    "between": r"between|>=",
    "match": r"like",
    "missing": r"null",
    "share": r"/",
    "ratio": r"[/-]",
    "arithmetic": r"[/*+-]",
    "correlation": r"corr\(",
    "running": r"over ?\(",
    "versus": r"group by|case|filter",
}
"""What SQL must hold for each kind of operator. One that is neither here nor checked apart is beyond this tier."""
_CHECKED_APART = {"most", "compare", "or_so", "when", "not", "except", "grain", "every", "discounting", "everything"}
_GRAINS = {
    "month": r"%y-%m'|trunc\('month|month\(.*year\(|year\(.*month\(",
    "quarter": r"trunc\('quarter|quarter\(.*year\(|year\(.*quarter\(",
    "year": r"year|%y'",
    "week": r"trunc\('week",
    "weekday": r"dayname\(|dayofweek\(|'%[aw]'",
    "hour": r"hour|'%h'",
    "day": r"^[\w.\"]+$|date",
}
_DOWNWARD = ("min", "least", "bottom", "rare")


def objection(statement: Statement, clues: Clues) -> str | None:
    """The first way in which they disagree, as a hint for the next attempt."""
    if not isinstance(statement.tree, exp.Select):
        return "Write one SELECT."
    audit = _Audit(statement, statement.tree, clues)
    checks = (audit.words(), audit.operators(), audit.ranking(), audit.tests(), audit.totals(), audit.groups())
    return next((found for check in checks for found in check), None)


class _Audit:
    def __init__(self, statement: Statement, select: exp.Select, clues: Clues) -> None:
        self.statement, self.select, self.clues, self.model = statement, select, clues, statement.model
        self.text, self.graph = written(select).lower(), JoinGraph(self.model)
        self.meanings = [each for slot in clues.slots for each in slot.meanings]
        self.grounded = [each for each in self.meanings if isinstance(each, m.Grounded)]
        self.used = {
            name for each in statement.columns() if not each.find_ancestor(exp.Join) for name in self.names(each)
        }
        self.named = {name for each in self.grounded for name in self.columns_of(each)}
        self.tables = [each.entity.name for each in statement.all_sources() if each.entity]
        outer = [each.entity.name for each in statement.sources(select) if each.entity] or self.tables
        self.grain = max(outer, key=lambda name: len(above(name, self.graph)), default="")
        self.grouped = {name for each in statement.selects() for by in grouping(each) for name in self.names(by)}
        self.calls = [call for each in statement.selects() for call in aggregates(each)]
        self.predicates = [each for each in select.find_all(exp.Predicate) if not self.only_links(each)]
        self.flags = [t for e in select.find_all(exp.Where) for t in conjuncts(e) if not t.find(exp.Predicate)]
        self.tested = {name for each in (*self.predicates, *self.flags) for name in self.names(each)}

    # The question's words are all used

    def words(self) -> Iterator[str]:
        for slot in self.clues.slots:
            if not isinstance(slot.meanings[0], m.Operator) and not any(
                self.uses(each, slot) for each in slot.meanings
            ):
                yield f'Use "{self.clues.words(slot)}".'

    def uses(self, meaning: m.Phrase, slot: Slot) -> bool:
        match meaning:
            case m.Table(table=table):
                return self.uses_table(table, slot) and not meaning.via
            case m.Stored(column=column, values=values):
                tests = [each for each in self.predicates if (column.table, column.name) in self.names(each)]
                return {str(each) for each in values} <= {text for each in tests for text in _literals(each)}
            case m.Condition(filter=test):
                signs = {node.operator for node in q.walk(test) if isinstance(node, q.Compare)}
                return self.columns_of(meaning) <= self.tested and signs <= {
                    _SIGNS.get(type(e)) for e in self.predicates
                }
            case m.Term():
                columns = self.columns_of(meaning)
                totals = {node.function for node in q.walk(meaning.expression) if isinstance(node, q.Aggregate)}
                if meaning.role == "flag" or (meaning.role == "event" and not self.is_dated()):
                    return columns <= self.tested | self.grouped
                if meaning.role == "attribute" and self.clues.is_counted(slot) and self.calls:
                    return any(
                        self.names(e) == columns and (meaning.is_unique or e.find(exp.Distinct)) for e in self.calls
                    )
                plain = not any(isinstance(node, q.Metric) for node in q.walk(meaning.expression))
                return plain and columns <= self.used and totals <= {called(each) for each in self.calls}
            case m.Number(value=value, unit=unit):
                wanted = {value, value / 100} if unit == "%" else {value}
                return any(each.is_number and float(each.name) in wanted for each in self.select.find_all(exp.Literal))
            case m.Period():
                return not meaning.yearless and not meaning.latest and self.covers(*self.clues.bounds(slot))
            case m.Text(text=text):
                return text.lower() in self.text
        return False

    def uses_table(self, table: str, slot: Slot) -> bool:
        identifying = self.identifying(table)
        if self.clues.is_counted(slot) and not self.is_qualifier(slot):
            return any(self.counts(call, table) for call in self.calls)
        if identifying & self.grouped or (self.is_qualifier(slot) and table in self.tables):
            return True
        lead = self.clues.tokens[slot.start - 1].word if slot.start else ""
        if (lead in ("by", "each", "which") or self.is_ranked(slot)) and (self.calls or table != self.grain):
            return (
                table == self.grain and not self.select.args.get("group") and self.select.find(exp.Subquery) is not None
            )
        if table == self.grain or any(self.counts(call, table) for call in self.calls):
            return True
        filters = any(name[0] == table for name in self.tested) or bool(identifying & self.tested)
        sums = all(called(call) == "sum" for call in self.calls) and table in above(self.grain, self.graph)
        return lead != "per" and bool(self.calls) and (sums or (filters and "avg(" not in self.text))

    def is_qualifier(self, slot: Slot) -> bool:
        """The table's name only says whose column follows."""
        after = self.clues.beside(slot, 1)
        term = after.meanings[0] if after and after.start == slot.end else None
        return isinstance(term, m.Term) and not term.verbal and term.table == getattr(slot.meanings[0], "table", "")

    def is_ranked(self, slot: Slot) -> bool:
        first = next(each for each in self.clues.slots if each.tag in ("table", "attribute"))
        return slot is first and any(each.variant in ("top", "bottom") for each in self.clues.operators("most"))

    def counts(self, call: exp.Expr, table: str) -> bool:
        if called(call) != "count":
            return False
        if call.find(exp.Distinct):
            return bool(self.names(call) & self.identifying(table))
        return table == self.grain

    def covers(self, first: date | None, past: date | None) -> bool:
        """Try the conditions on the date at each side of the period's ends."""
        dated = [
            t
            for e in self.select.find_all(exp.Where)
            for t in conjuncts(e)
            if self.names(t) and self.names(t) <= self.days()
        ]
        if not dated or len({name for each in dated for name in self.names(each)}) > 1:
            return False
        ends = [each for each in (first, past) if each]
        days = {end + timedelta(step) for end in ends for step in (-366, -1, 0, 1, 366)}
        kind = self.model.field(*next(iter(self.names(dated[0])))).kind
        cast = "TIMESTAMP '{} 12:00:00'" if kind == "timestamp" else "DATE '{}'"
        inside = {day: (not first or day >= first) and (not past or day < past) for day in days}
        rows = ", ".join(f"({cast.format(day)}, {wanted})" for day, wanted in inside.items())
        test = exp.and_(*dated).transform(
            lambda node: exp.column("day") if isinstance(node, exp.Column) and node.name != "as_of" else node
        )
        probe = f"SELECT 1 FROM (VALUES {rows}) AS days(day, wanted) WHERE ({written(test)}) <> wanted"
        try:
            return not self.statement.has_rows(replace(self.statement, tree=parse_query(probe)))
        except QueryError:
            return False

    def operators(self) -> Iterator[str]:
        for slot in self.clues.slots:
            if isinstance(word := slot.meanings[0], m.Operator) and word.kind not in _CHECKED_APART:
                needed = _NEEDS.get(word.variant if word.kind == "aggregate" else word.kind)
                if not needed or not re.search(needed, self.text):
                    yield f'Use "{self.clues.words(slot)}".'
        negated = self.select.find(exp.Not, exp.NEQ, exp.Is) or re.search(r"= (0|false|'n)", self.text)
        implied = any(isinstance(each, m.Condition) or getattr(each, "role", "") == "event" for each in self.meanings)
        if (asked := bool(self.clues.operators("not", "except", "missing"))) != bool(negated) and (
            asked or not implied
        ):
            yield "Leave out what the question excludes." if asked else "Leave nothing out."
        signs = {_SIGNS.get(type(each)) for each in self.predicates}
        for word in self.clues.operators("compare", "or_so"):
            if word.variant not in signs:
                yield f"Compare with {word.variant}."
        if self.select.find(exp.Or) and not any(token.word == "or" for token in self.clues.tokens):
            yield "Use AND."

    def ranking(self) -> Iterator[str]:
        words, limit, order = self.clues.operators("most"), self.select.args.get("limit"), self.select.args.get("order")
        extremes = {called(call) for call in self.calls} & {"max", "min"}
        if not words:
            yield from ["Use no LIMIT, MAX or MIN."] if self.select.find(exp.Limit) or extremes else []
            return
        word = words[0]
        downward = word.variant in _DOWNWARD
        if (
            len(words) > 1
            or self.clues.operators("each")
            or (
                word.scale and word.scale not in ("high", "large", "big", "great", "low", "small", "expensive", "cheap")
            )
        ):
            yield "That is beyond one ranking."
        downward = downward != (word.scale in ("low", "small", "cheap"))
        if extremes and not limit:
            names_row = any(
                slot.tag in ("table", "attribute") and not self.is_qualifier(slot) for slot in self.clues.slots
            )
            if (
                extremes != {"min" if downward else "max"}
                or self.select.args.get("group")
                or (names_row and not self.predicates)
            ):
                yield f"End with ORDER BY ... {'ASC' if downward else 'DESC'} LIMIT 1."
        elif not order or not limit or extremes or bool(order.expressions[0].args.get("desc")) == downward:
            yield f"End with ORDER BY ... {'ASC' if downward else 'DESC'} and a LIMIT."
        elif not any(isinstance(each, m.Number) for each in self.meanings) and limit.text("expression") != "1":
            yield "Use LIMIT 1."
        else:
            by = order.expressions[0].this
            by = (aliased(self.select, by) if isinstance(by, exp.Column) and not by.table else None) or by
            measures = self.measures()
            counts = any(called(call) == "count" for call in aggregates(by))
            if not (self.names(by) & measures if measures else counts or word.scale or aggregates(by)):
                yield "Sort by the figure asked for."

    # The SQL does nothing more

    def tests(self) -> Iterator[str]:
        allowed = self.named | (self.days() if self.is_dated() else set())
        known = {"0", "1", "100", *(str(each.value) for each in self.meanings if isinstance(each, m.Number))}
        known |= {str(each.value / 100) for each in self.meanings if isinstance(each, m.Number)}
        known |= {str(value) for each in self.grounded for value in _constants(each)}
        compares = self.clues.operators("compare", "or_so", "between", "most", "not", "except", "missing", "match")
        filtering = {
            n
            for e in self.grounded
            if not isinstance(e, m.Term) or e.role in ("flag", "event")
            for n in self.columns_of(e)
        }
        for test in (*self.predicates, *self.flags):
            names = self.names(test)
            if names and names <= self.days():
                if not any(isinstance(each, m.Period) for each in self.meanings) and not names <= filtering:
                    yield "Do not filter by date."
            elif (
                not names <= allowed
                or not {text.strip("%") for text in _literals(test)} <= known | self.texts()
                or (
                    not compares
                    and not (names and names <= filtering)
                    and not any(isinstance(e, m.Number) for e in self.meanings)
                )
            ):
                yield f"Do not filter by {written(test)[:60]}."

    def totals(self) -> Iterator[str]:
        asked = {each.variant for each in self.clues.operators("aggregate")}
        measures = [each for each in self.grounded if isinstance(each, m.Term) and each.role in ("measure", "total")]
        usual = set() if measures else {(name, self.model.entities[name].measure or "") for name in self.tables}
        scaled = any(each.scale for each in self.clues.operators("most"))
        combines = self.clues.operators("arithmetic", "share", "ratio") or any(
            not isinstance(e.expression, q.Column) for e in measures
        )
        for call in self.calls:
            name, names = called(call), self.names(call)
            if name == "count":
                if (
                    not self.clues.operators("count", "most", "share", "compare", "each", "every")
                    and "sum" not in asked
                ):
                    yield "Do not count."
            elif not names <= self.named | usual and not scaled:
                yield f"Do not use {written(call)}."
            elif name not in ("sum", "max", "min", *asked) and not combines:
                yield "Use SUM."
            elif name == "sum" and len(names) == 1 and not self.model.field(*next(iter(names))).additive:
                yield f"Do not use {written(call)}."
        if self.select.find(exp.Add, exp.Sub, exp.Mul, exp.Div) and not combines and not self.is_dated():
            yield "Use the column as it is."
        summed = {name for call in self.calls for name in self.names(call)}
        for slot in (each for each in self.clues.slots if each.tag == "measure" and self.select.args.get("group")):
            if not any(self.columns_of(each) <= summed | self.tested for each in slot.meanings):  # type: ignore[arg-type]
                yield f'Add up "{self.clues.words(slot)}".'
        listing = any(each.tag in ("table", "attribute") for each in self.clues.slots) or self.clues.operators("most")
        if (
            not self.calls
            and not listing
            and any(self.model.field(*name).additive for name in self.used & self.measures())
        ):
            yield "Use SUM."
        grounded = {each.table for each in self.grounded}
        if (
            any(called(call) == "count" and not call.find(exp.Distinct) for call in self.calls)
            and self.grain not in grounded
        ):
            yield "Count the rows that the question is about."

    def groups(self) -> Iterator[str]:
        by = " ".join(written(each).lower() for each in grouping(self.select))
        grains = {"month" if e.variant == "trend" else e.variant for e in self.clues.operators("grain", "every")}
        for grain in grains:
            if not re.search(_GRAINS.get(grain, "$^"), by) or not self.grouped & self.days():
                yield f"Group by {grain}."
        named = [slot for slot in self.clues.slots if slot.tag in ("table", "attribute", "flag", "stored", "time")]
        allowed = self.days() if grains else set()
        for slot in named:
            lead = self.clues.tokens[slot.start - 1].word if slot.start else ""
            if slot.tag == "table" and (self.clues.is_counted(slot) or self.is_qualifier(slot)):
                continue
            if slot.tag in ("flag", "stored") and lead != "by" and not self.clues.operators("versus"):
                continue
            columns = {name for each in slot.meanings for name in self.shown_for(each)}
            allowed |= columns
            if (
                slot.tag == "attribute"
                and self.calls
                and not columns & (self.grouped | self.tested | {n for c in self.calls for n in self.names(c)})
            ):
                yield f'Group by "{self.clues.words(slot)}".'
        if not self.grouped <= allowed:
            yield "Group only by what the question names." if allowed else "Use no GROUP BY."
        splits = self.clues.operators("each", "every", "most", "versus", "compare", "or_so", "grain", "distinct")
        if (
            self.select.args.get("group")
            and not splits
            and not any(token.word in ("by", "which") for token in self.clues.tokens)
        ):
            yield "Use no GROUP BY."

    # Names

    def names(self, node: exp.Expr) -> set[Name]:
        found = (self.statement.origin(each) for each in node.find_all(exp.Column))
        return {(each[0].name, each[1].name) for each in found if each}

    def columns_of(self, meaning: m.Grounded) -> set[Name]:
        parts = [getattr(meaning, name, None) for name in ("expression", "column", "filter")]
        rules = {(meaning.table, node.rule) for node in q.walk(parts) if isinstance(node, q.Meets)}
        return rules | {(node.table, node.name) for node in q.walk(parts) if isinstance(node, q.Column)}

    def shown_for(self, meaning: m.Phrase) -> set[Name]:
        if isinstance(meaning, m.Table):
            return self.identifying(meaning.table)
        return self.columns_of(meaning) if isinstance(meaning, m.Grounded) else set()

    def identifying(self, table: str) -> set[Name]:
        entity = self.model.entities[table]
        pointing = {(e.table, name) for e in self.model.relationships if e.to_table == table for name in e.columns}
        return pointing | {(table, name) for name in (*entity.key, *entity.label)}

    def days(self) -> set[Name]:
        """The dates that a period of the question may be about."""
        terms = [each for each in self.grounded if isinstance(each, m.Term) and each.role in ("time", "event")]
        usual = dated_tables([m.Table(self.grain)], self.model)[:1] if self.grain else []
        named = {name for each in terms for name in self.columns_of(each)}
        return named or {(name, self.model.entities[name].time or "") for name in usual}

    def measures(self) -> set[Name]:
        terms = (each for each in self.grounded if isinstance(each, m.Term) and each.role == "measure")
        return {name for each in terms for name in self.columns_of(each)}

    def is_dated(self) -> bool:
        return bool(self.clues.operators("grain", "every")) or any(isinstance(each, m.Period) for each in self.meanings)

    def texts(self) -> set[str]:
        return {each.text for each in self.meanings if isinstance(each, m.Text)}

    def only_links(self, test: exp.Expr) -> bool:
        """It joins two tables, which vetting has checked."""
        inner = test.args.get("query")
        sides = [
            test.this,
            inner.unnest().expressions[0] if inner and inner.unnest().expressions else test.args.get("expression"),
        ]
        keys = [self.statement.origin(side) for side in sides]
        return isinstance(test, exp.EQ | exp.In) and all(keys) and keys[0][0] is not keys[1][0]  # type: ignore[index]


def _literals(node: exp.Expr) -> set[str]:
    return {each.name for each in node.find_all(exp.Literal)}


def _constants(meaning: m.Grounded) -> Iterator[object]:
    yield from getattr(meaning, "values", ())
    if isinstance(meaning, m.Term) and meaning.field and meaning.role == "flag":
        yield from meaning.field.profile.common if meaning.field.profile else ()
    for node in q.walk(getattr(meaning, "filter", None)):
        yield from (node.value,) if isinstance(node, q.Value) else getattr(node, "values", ())
