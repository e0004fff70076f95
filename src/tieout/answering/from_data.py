"""Replies that come from the data: a query's result, and why a row meets a rule."""

from tieout.answer import Cell, Citation, Table
from tieout.answering import limits
from tieout.answering.chart import chart
from tieout.answering.context import Context
from tieout.answering.narrate import narrate
from tieout.answering.reply import LINE, PARAGRAPH, Reply
from tieout.answering.terms import Terms
from tieout.answering.wording import amount, capital, counted, listed, place, plain
from tieout.parser.outcome import ChartKind, Understood, WhyRule
from tieout.semantic.compiler import compile_query
from tieout.semantic.model import Rule, SemanticModel
from tieout.semantic.query import Meets, Query, all_of, conjuncts
from tieout.semantic.reading import describe, read_aloud
from tieout.semantic.results import ResultColumn, result_columns
from tieout.semantic.rules import Condition, break_down, sourced_rules
from tieout.steps.evidence import Result
from tieout.steps.executor import Executor
from tieout.steps.plan import CiteRule, RunQuery, RunSql

_ROWS_EXPLAINED = 3


def answer_query(understood: Understood, executor: Executor, *, quote_rules: bool = False) -> Reply:
    query, model = understood.query, executor.model
    rules = sourced_rules(query, model)
    executor.plan([*(CiteRule(rule.name) for rule in rules), RunQuery(query)])
    passages = [executor.run(CiteRule(rule.name)) for rule in rules]
    reply = reply_to(executor.run(RunQuery(query)), model, understood.chart)
    reply.reading = " ".join([reply.reading, *understood.assumptions])
    for rule, passage in zip(rules, passages, strict=True):
        _credit(reply, rule, passage, quoted=quote_rules)
    return reply


def reply_to(result: Result, model: SemanticModel, kind: ChartKind | None = None) -> Reply:
    query = result.query
    spec, not_drawn = chart(result, kind)
    terms = Terms(result, model)
    reply = Reply(
        "answered",
        narrate(terms),
        reading=read_aloud(query, model),
        tables=[result.table],
        derived=[*result.digest.figures(), ("rows shown", len(result.table.rows))],
        notes=[column.words for column in result.shape.columns]
        + [describe(each, model) for each in conjuncts(query.where)],
        chart=spec,
        context=Context(query),
        plan=(RunQuery(query),),
    )
    for caveat in limits.of_the_periods(terms):
        reply.notice(caveat)
    return reply.notice(not_drawn) if not_drawn else reply


def cite_rules(query: Query, executor: Executor) -> Reply:
    """Say which rules an earlier query applied, and where each comes from."""
    if not (rules := sourced_rules(query, executor.model)):
        reading = read_aloud(query, executor.model)
        return Reply("declined").notice(f"The last answer applied no rule from a document. It was read as: {reading}")
    reply = Reply("answered", reading="The rule behind the last answer.")
    for rule in rules:
        _credit(reply, rule, executor.run(CiteRule(rule.name)), quoted=True)
    return reply


def explain_rule(why: WhyRule, executor: Executor) -> Reply:
    model = executor.model
    rule, which = model.rules[why.rule], describe(why.rows, model)
    breakdown, noun = break_down(rule, why.rows, model), model.entities[rule.table].words
    columns = result_columns(breakdown.query, breakdown.model)
    step = RunSql(compile_query(breakdown.query, breakdown.model))
    executor.plan([CiteRule(rule.name), step] if rule.source else [step])
    passage = executor.run(CiteRule(rule.name)) if rule.source else None
    table = executor.run(step)
    reply = Reply(
        "answered",
        reading=f'Each condition of the rule "{rule.words}" ({" ".join(rule.where.split())}), where {which}.',
        tables=[table],
        notes=[column.words for column in columns],
        context=Context(Query(rule.table, breakdown.query.select[:1], where=all_of(why.rows, Meets(rule.name)))),
    )
    if len(table.rows) != 1:
        _tally(reply, table, rule, noun, which)
    for row in sorted(table.rows, key=lambda row: not row[1])[:_ROWS_EXPLAINED]:
        name = plain(row[0]) if isinstance(row[0], str) else f"{capital(noun)} {plain(row[0])}"
        reply.sentences.append(f'{PARAGRAPH}{name} {"meets" if row[1] else "does not meet"} the rule "{rule.words}":')
        reply.sentences += [_verdict(condition, row, columns) for condition in breakdown.conditions]
    if passage:
        _credit(reply, rule, passage, quoted=True)
    return reply


def _tally(reply: Reply, table: Table, rule: Rule, noun: str, which: str) -> None:
    meeting = sum(bool(row[1]) for row in table.rows)
    reply.derived += [("rows shown", len(table.rows)), ("rows shown that meet the rule", meeting)]
    rows = ("first " if table.truncated else "") + counted(len(table.rows), noun)
    tally = f'Of the {rows} where {which}, {meeting:,} {"meets" if meeting == 1 else "meet"} the rule "{rule.words}".'
    reply.sentences.append(tally if table.rows else f"There is no {noun} where {which}.")


def _verdict(condition: Condition, row: list[Cell], columns: tuple[ResultColumn, ...]) -> str:
    def value(cell: Cell, column: ResultColumn) -> str:
        subject = "it" if len(condition.values) == 1 and condition.words.startswith(column.words) else column.words
        if isinstance(cell, int | float) and not isinstance(cell, bool) and column.kind != "key":
            return f"{subject} is {amount(cell, column.unit)}"
        return f"{subject} is {plain(cell)}"

    values = f" ({listed([value(row[at], columns[at]) for at in condition.values])})" if condition.values else ""
    return f"{LINE}- {'Met' if row[condition.met] else 'Not met'}: {condition.words}{values}."


def _credit(reply: Reply, rule: Rule, passage: Citation, *, quoted: bool) -> None:
    reply.notes.append(rule.words)
    if quoted:
        reply.quote(passage.snippet, passage, lead=f'The rule "{rule.words}" comes from')
    else:
        reply.cite(passage)
        reply.sentences.append(f'This applies the rule "{rule.words}" from {place(passage)}.')
