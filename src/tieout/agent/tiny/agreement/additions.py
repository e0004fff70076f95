"""What the SQL does and the question does not ask for."""

import re
from collections.abc import Iterator

from sqlglot import exp

from tieout.agent.tiny.agreement.sides import Asked, Done, Name, columns_of, identifying, literals
from tieout.linking import meanings as m
from tieout.semantic import query as q
from tieout.steps.vetting.statement import called, grouping, written

_GRAINS = {
    "month": r"%y-%m'|trunc\('month|month\(.*year\(|year\(.*month\(",
    "quarter": r"trunc\('quarter|quarter\(.*year\(|year\(.*quarter\(",
    "year": r"year|%y'",
    "week": r"trunc\('week",
    "weekday": r"dayname\(|dayofweek\(|'%[aw]'",
    "hour": r"hour|'%h'",
    "day": r"^[\w.\"]+$|date",
}
_COMPARING = ("compare", "or_so", "between", "most", "not", "except", "missing", "match")
_SPLITTING = ("each", "every", "most", "versus", "compare", "or_so", "grain", "distinct")


def filters(asked: Asked, done: Done) -> Iterator[str]:
    conditions = (each for each in asked.meanings if isinstance(each, m.Stored | m.Condition))
    filtering = columns_of(*conditions, *asked.terms("flag", "event"))
    known = {"0", "1", "100", *(str(value) for each in asked.meanings for value in _constants(each))}
    compares = asked.operators(*_COMPARING) or asked.numbers
    for test in done.tests:
        names = done.names(test)
        if set() < names <= asked.days:
            yield from [] if asked.has_period or names <= filtering else ["Do not filter by date."]
        elif not (
            names <= asked.named
            and {each.strip("%") for each in literals([test])} <= known
            and (compares or set() < names <= filtering)
        ):
            yield f"Do not filter by {written(test)[:60]}."


def totals(asked: Asked, done: Done) -> Iterator[str]:
    model, terms = asked.model, asked.terms("measure", "total")
    functions = {"sum", "max", "min", *(each.variant for each in asked.operators("aggregate"))}
    usual = set() if terms else {(name, model.entities[name].measure or "") for name in done.tables}
    scaled = any(each.scale for each in asked.operators("most"))
    worked_out = any(not isinstance(each.expression, q.Column) for each in terms)
    combines = worked_out or asked.operators("arithmetic", "share", "ratio")
    for call in done.calls:
        name, names = called(call), done.names(call)
        if name == "count":
            yield from _count(call, asked, done)
        elif not (scaled or names <= asked.named | usual):
            yield f"Do not use {written(call)}."
        elif name not in functions and not combines:
            yield "Use SUM."
        elif name == "sum" and len(names) == 1 and not model.field(*names.pop()).additive:
            yield f"Do not use {written(call)}."
    if done.select.find(exp.Add, exp.Sub, exp.Mul, exp.Div) and not combines and not asked.is_dated:
        yield "Use the column as it is."
    for slot in (each for each in asked.slots if each.tag == "measure" and done.is_grouped):
        if not any(columns_of(each) <= done.totalled | done.tested for each in slot.meanings):
            yield f'Add up "{asked.clues.words(slot)}".'
    lists = done.calls or asked.operators("most") or any(each.tag in ("table", "attribute") for each in asked.slots)
    if not lists and any(model.field(*name).additive for name in done.used & asked.measures):
        yield "Use SUM."


def groups(asked: Asked, done: Done) -> Iterator[str]:
    by = " ".join(written(each).lower() for each in grouping(done.select))
    grains = {"month" if each.variant == "trend" else each.variant for each in asked.operators("grain", "every")}
    for grain in grains:
        if not (grain in _GRAINS and re.search(_GRAINS[grain], by) and done.grouped & asked.days):
            yield f"Group by {grain}."
    allowed = set(asked.days) if grains else set()
    for slot in asked.slots:
        columns = {name for each in slot.meanings for name in _shown_for(each, asked)}
        if slot.tag == "table":
            allowed |= set() if asked.clues.is_counted(slot) or asked.is_qualifier(slot) else columns
        elif slot.tag in ("flag", "stored"):
            allowed |= columns if asked.lead(slot) == "by" or asked.operators("versus") else set()
        elif slot.tag in ("attribute", "time"):
            allowed |= columns
        if slot.tag == "attribute" and done.calls and not columns & (done.grouped | done.tested | done.totalled):
            yield f'Group by "{asked.clues.words(slot)}".'
    if done.is_grouped and not (allowed and (asked.operators(*_SPLITTING) or asked.has_word("by", "which"))):
        yield "Use no GROUP BY."
    if not done.grouped <= allowed:
        yield "Group only by what the question names."


def _count(call: exp.Expr, asked: Asked, done: Done) -> Iterator[str]:
    totalling = any(each.variant == "sum" for each in asked.operators("aggregate"))
    if not totalling and not asked.operators("count", "most", "share", "compare", "each", "every"):
        yield "Do not count."
    tables = {each.table for each in asked.meanings if isinstance(each, m.Grounded)}
    if not call.find(exp.Distinct) and done.grain not in tables:
        yield "Count the rows that the question is about."
    things = (each for slot in asked.slots if not asked.is_qualifier(slot) for each in slot.meanings)
    if call.find(exp.Distinct) and done.names(call).isdisjoint(n for e in things for n in _shown_for(e, asked)):
        yield f"Do not use {written(call)}."


def _shown_for(meaning: m.Phrase, asked: Asked) -> set[Name]:
    return identifying(meaning.table, asked.model) if isinstance(meaning, m.Table) else columns_of(meaning)


def _constants(meaning: m.Phrase) -> Iterator[object]:
    match meaning:
        case m.Number(value=value):
            yield from (value, value / 100)
        case m.Text(text=text):
            yield text
        case m.Stored(values=values):
            yield from values
        case m.Term(role="flag", field=field) if field and field.profile:
            yield from field.profile.common
        case m.Condition(filter=test):
            for node in q.walk(test):
                yield from (node.value,) if isinstance(node, q.Value) else getattr(node, "values", ())
