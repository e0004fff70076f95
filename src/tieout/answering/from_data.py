"""Replies that come from the data: a query's result, and why a row meets a rule."""

from tieout.answer import Citation
from tieout.answering.chart import chart
from tieout.answering.context import Context
from tieout.answering.narrate import narrate
from tieout.answering.reply import LINE, PARAGRAPH, Reply
from tieout.answering.wording import amount, capital, counted, listed, place, plain
from tieout.parser.outcome import Understood, WhyRule
from tieout.semantic.compiler import compile_query
from tieout.semantic.model import Rule
from tieout.semantic.query import Meets, Query, all_of
from tieout.semantic.reading import describe, read_aloud
from tieout.semantic.results import result_columns
from tieout.semantic.rules import Breakdown, break_down, sourced_rules
from tieout.steps.executor import Executor
from tieout.steps.plan import CiteRule, RunQuery, RunSql

_ROWS_EXPLAINED = 3


def answer_query(understood: Understood, executor: Executor, *, quote_rules: bool = False) -> Reply:
    query, model = understood.query, executor.model
    rules = sourced_rules(query, model)
    executor.plan([*(CiteRule(rule.name) for rule in rules), RunQuery(query)])
    passages = [executor.run(CiteRule(rule.name)) for rule in rules]
    result = executor.run(RunQuery(query))
    spec, not_drawn = chart(result, understood.chart)
    reply = Reply(
        "answered",
        narrate(result, model),
        reading=" ".join([read_aloud(query, model), *understood.assumptions]),
        tables=[result.table],
        derived=[*result.digest.figures(), ("rows shown", len(result.table.rows))],
        notes=[*(column.words for column in result.shape.columns), *_phrases(query, executor)],
        chart=spec,
        context=Context(query),
    )
    if not_drawn:
        reply.notice(not_drawn)
    for rule, passage in zip(rules, passages, strict=True):
        _credit(reply, rule, passage, quoted=quote_rules)
    return reply


def cite_rules(query: Query, executor: Executor) -> Reply:
    """Say which rules a query applied, and where each comes from."""
    reply = Reply("answered", reading="The rule behind the last answer.")
    for rule in sourced_rules(query, executor.model):
        _credit(reply, rule, executor.run(CiteRule(rule.name)), quoted=True)
    return reply


def explain_rule(why: WhyRule, executor: Executor) -> Reply:
    rule = executor.model.rules[why.rule]
    breakdown = break_down(rule, why.rows, executor.model)
    step = RunSql(compile_query(breakdown.query, breakdown.model))
    executor.plan([*([CiteRule(rule.name)] if rule.source else []), step])
    passage = executor.run(CiteRule(rule.name)) if rule.source else None
    table, rows = executor.run(step), describe(why.rows, executor.model)
    noun = executor.model.entities[rule.table].words
    reply = Reply(
        "answered",
        reading=f'Each condition of the rule "{rule.words}" ({" ".join(rule.where.split())}), where {rows}.',
        tables=[table],
        notes=[each.words for each in breakdown.conditions]
        + [each.words for each in result_columns(breakdown.query, breakdown.model)],
        context=Context(Query(rule.table, breakdown.query.select[:1], where=all_of(why.rows, Meets(rule.name)))),
    )
    if len(table.rows) != 1:
        meeting = sum(bool(row[1]) for row in table.rows)
        reply.derived = [("rows shown", len(table.rows)), ("rows shown that meet the rule", meeting)]
        first = "first " if table.truncated else ""
        summary = f'Of the {first}{counted(len(table.rows), noun)} where {rows}, {meeting:,} meet{"s" * (meeting == 1)} "{rule.words}".'
        reply.sentences.append(summary if table.rows else f"No {noun} matches: {rows}.")
    for row in sorted(table.rows, key=lambda row: not row[1])[:_ROWS_EXPLAINED]:
        reply.sentences += _verdict(row, rule, noun, breakdown)
    if passage:
        _credit(reply, rule, passage, quoted=True)
    return reply


def _verdict(row: list, rule: Rule, noun: str, breakdown: Breakdown) -> list[str]:  # type: ignore[type-arg]
    columns = result_columns(breakdown.query, breakdown.model)

    def value(at: int) -> str:
        is_amount = type(row[at]) in (int, float) and columns[at].kind != "key"
        return f"{columns[at].words} is {amount(row[at], columns[at].unit) if is_amount else plain(row[at])}"

    name = row[0] if isinstance(row[0], str) else f"{capital(noun)} {plain(row[0])}"
    lines = [f'{PARAGRAPH}{plain(name)} {"meets" if row[1] else "does not meet"} the rule "{rule.words}":']
    for condition in breakdown.conditions:
        values = f" ({listed([value(at) for at in condition.values])})" if condition.values else ""
        lines.append(f"{LINE}- {'Met' if row[condition.met] else 'Not met'}: {condition.words}{values}.")
    return lines


def _credit(reply: Reply, rule: Rule, passage: Citation, *, quoted: bool) -> None:
    reply.notes.append(rule.words)
    if quoted:
        reply.quote(passage.snippet, passage, lead=f'The rule "{rule.words}" comes from')
    else:
        reply.cite(passage)
        reply.sentences.append(f'This applies the rule "{rule.words}" from {place(passage)}.')


def _phrases(query: Query, executor: Executor) -> list[str]:
    """The query's own words, which narration borrows."""
    parts = [*([query.where] if query.where else []), *query.per]
    return [describe(part, executor.model) for part in parts] + [executor.model.entities[query.table].words]
