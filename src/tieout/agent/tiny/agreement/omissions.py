"""What the question asks for and the SQL leaves out."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta

from sqlglot import exp

from tieout.agent.tiny.agreement.sides import Asked, Done, columns_of, identifying, literals
from tieout.errors import QueryError
from tieout.linking import meanings as m
from tieout.parser.segments import Slot
from tieout.semantic import query as q
from tieout.steps.vetting.statement import aggregates, aliased, called, written
from tieout.warehouse.guard.syntax import parse_query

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
_CHECKED_APART = {"most", "compare", "or_so", "when", "not", "except", "grain", "every", "net", "everything"}


def words(asked: Asked, done: Done) -> Iterator[str]:
    for slot in (each for each in asked.slots if not isinstance(each.meanings[0], m.Operator)):
        if not any(_uses(each, slot, asked, done) for each in slot.meanings):
            yield f'Use "{asked.clues.words(slot)}".'


def operators(asked: Asked, done: Done) -> Iterator[str]:
    for slot in asked.slots:
        if isinstance(word := slot.meanings[0], m.Operator):
            kind = word.variant if word.kind in ("aggregate", "discounting") else word.kind
            kind = "much" if asked.clues.words(slot).lower().startswith("sum") else kind  # A total may be a count.
            if kind not in _CHECKED_APART and not (kind in _NEEDS and re.search(_NEEDS[kind], done.text)):
                yield f'Use "{asked.clues.words(slot)}".'
    excludes = done.select.find(exp.Not, exp.NEQ, exp.Is) or re.search(r"= (0|false|'n)", done.text)
    if asked.operators("not", "except", "missing"):
        yield from [] if excludes else ["Leave out what the question excludes."]
    elif excludes and not asked.terms("event") and not any(isinstance(each, m.Condition) for each in asked.meanings):
        yield "Leave nothing out."
    for word in asked.operators("compare", "or_so"):
        if word.variant not in done.signs:
            yield f"Compare with {word.variant}."
    if done.select.find(exp.Or) and not asked.has_word("or"):
        yield "Use AND."


def ranking(asked: Asked, done: Done) -> Iterator[str]:
    extremes, most = done.functions & {"max", "min"}, asked.operators("most")
    if not most:
        yield from ["Use no LIMIT, MAX or MIN."] if done.select.find(exp.Limit) or extremes else []
        return
    if (highest := asked.clues.wants_highest()) is None:
        yield "That is beyond one ranking."
        return
    limit, order = done.select.args.get("limit"), done.select.args.get("order")
    if extremes and not limit:
        wants_row = asked.subjects() and not done.tests
        if extremes != {"max" if highest else "min"} or done.is_grouped or wants_row:
            yield f"End with ORDER BY ... {'DESC' if highest else 'ASC'} LIMIT 1."
    elif not order or not limit or extremes or bool(order.expressions[0].args.get("desc")) != highest:
        yield f"End with ORDER BY ... {'DESC' if highest else 'ASC'} and a LIMIT."
    elif not asked.numbers and limit.text("expression") != "1":
        yield "Use LIMIT 1."
    else:
        by = order.expressions[0].this
        by = (aliased(done.select, by) if isinstance(by, exp.Column) and not by.table else None) or by
        if not (done.names(by) & asked.measures if asked.measures else most[0].scale or aggregates(by)):
            yield "Sort by the figure asked for."


def _uses(meaning: m.Phrase, slot: Slot, asked: Asked, done: Done) -> bool:
    columns = columns_of(meaning)
    match meaning:
        case m.Table(table=table, via=None):
            return _uses_table(table, slot, asked, done)
        case m.Stored(values=values):
            return set(map(str, values)) <= literals(each for each in done.tests if columns <= done.names(each))
        case m.Condition(filter=test):
            signs = {node.operator for node in q.walk(test) if isinstance(node, q.Compare)}
            return columns <= done.tested and signs <= done.signs
        case m.Term(role=role) if role == "flag" or (role == "event" and not asked.is_dated):
            return columns <= done.tested | done.grouped
        case m.Term(role="attribute") if asked.clues.is_counted(slot) and done.calls:
            return any(done.names(e) == columns and (meaning.is_unique or e.find(exp.Distinct)) for e in done.calls)
        case m.Term(field=field) if (
            field and field.role == "key" and not (asked.has_word("id", "ids") or columns & done.tested)
        ):
            return False  # A person wants the name that the key stands for.
        case m.Term(expression=expression):
            nodes = list(q.walk(expression))
            functions = {node.function for node in nodes if isinstance(node, q.Aggregate)}
            is_metric = any(isinstance(node, q.Metric) for node in nodes)
            return not is_metric and columns <= done.used and functions <= set(map(called, done.calls))
        case m.Number(value=value, unit=unit):
            wanted = {value, value / 100} if unit == "%" else {value}
            return any(each.is_number and float(each.name) in wanted for each in done.select.find_all(exp.Literal))
        case m.Period(yearless=False, latest=False):
            return _covers(*asked.clues.bounds(slot), asked, done)
        case m.Text(text=text):
            return text.lower() in done.text
    return False


def _uses_table(table: str, slot: Slot, asked: Asked, done: Done) -> bool:
    keys, lead = identifying(table, asked.model), asked.lead(slot)
    if asked.is_qualifier(slot):
        return table in done.tables or bool(keys & done.grouped)
    if asked.clues.is_counted(slot):
        return done.counts(table)
    if keys & done.grouped:
        return True
    ranked = slot is asked.subjects()[0] and any(each.variant in ("top", "bottom") for each in asked.operators("most"))
    if (ranked or lead in ("by", "each", "which")) and (done.calls or table != done.grain):
        return table == done.grain and not done.is_grouped and done.select.find(exp.Subquery) is not None
    if table == done.grain or done.counts(table):
        return True
    # An average of its lines is not an average of it.
    sums = done.functions == {"sum"} and table in done.reached
    chooses = any(name[0] == table or name in keys for name in done.tested) and "avg" not in done.functions
    return lead != "per" and bool(done.calls) and (sums or chooses)


def _covers(first: date | None, past: date | None, asked: Asked, done: Done) -> bool:
    """Try the conditions on the date at each side of the period's ends."""
    dated = [each for each in done.conditions if set() < done.names(each) <= asked.days]
    if len(columns := done.names(*dated)) != 1:
        return False
    constant = "TIMESTAMP '{} 12:00:00'" if asked.model.field(*columns.pop()).kind == "timestamp" else "DATE '{}'"
    days = {end + timedelta(step) for end in (first, past) if end for step in (-366, -1, 0, 1, 366)}
    rows = ", ".join(f"({constant.format(day)}, {(first or day) <= day < (past or date.max)})" for day in sorted(days))
    test = exp.and_(*dated)
    for column in [each for each in test.find_all(exp.Column) if each.name != "as_of"]:
        column.replace(exp.column("day"))
    probe = f"SELECT 1 FROM (VALUES {rows}) AS days(day, wanted) WHERE ({written(test)}) <> wanted"
    try:
        return not done.statement.has_rows(replace(done.statement, tree=parse_query(probe)))
    except QueryError:
        return False
