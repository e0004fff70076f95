"""A risk assessment: the subject's history, its riskiest rows with reasons, and what the documents say of those."""

from collections import defaultdict

from tieout.answering.reply import PARAGRAPH, Reply
from tieout.answering.wording import amount, capital, counted, listed, plain
from tieout.predictions.inputs import Input
from tieout.semantic import query as q
from tieout.semantic.naming import singular, split_name
from tieout.steps.evidence import Result
from tieout.steps.executor import Executor
from tieout.steps.plan import RunQuery, Search
from tieout.steps.predict import Predicted
from tieout.steps.predict_tables import input_of, reasons, short_name

_INDICATORS = 3


def add_assessment(reply: Reply, evidence: Predicted, executor: Executor, *, has_documents: bool) -> None:
    if evidence.result.scored > 1:
        history = executor.run(RunQuery(_history(evidence)))
        reply.tables.append(history.table)
        reply.sentences[:1] = [_in_words(history, evidence), PARAGRAPH + reply.sentences[0]]
    if has_documents and evidence.result.scored:
        _cite_indicators(reply, evidence, executor)


def _history(evidence: Predicted) -> q.Query:
    entity, step = evidence.entity, evidence.step
    table, target = entity.name, q.Column(entity.name, step.card.column)
    recorded = q.Aggregate("avg", table, target)
    if step.outcome is not None:
        recorded = q.Aggregate("count", table, where=q.Compare("=", target, q.Value(step.outcome)))
    figures = {"rows": q.Aggregate("count", table), "recorded": recorded}
    if entity.measure and entity.fields[entity.measure].additive:
        figures["total"] = q.Aggregate("sum", table, q.Column(table, entity.measure))
    if entity.time and entity.fields[entity.time].kind in ("date", "timestamp"):
        day = q.TimeBucket("day", q.Column(table, entity.time))
        figures |= {"first": q.Aggregate("min", table, day), "last": q.Aggregate("max", table, day)}
    return q.Query(table, tuple(q.Named(value, words) for words, value in figures.items()), where=step.rows)


def _in_words(history: Result, evidence: Predicted) -> str:
    entity, facts = evidence.entity, dict(zip(history.rows.columns, history.rows.rows[0], strict=True))
    field, outcome = entity.fields[evidence.step.card.column], evidence.step.outcome
    words = f"History: {counted(facts['rows'], entity.words)}"
    if facts.get("total") is not None and entity.measure:
        words += f" totalling {amount(facts['total'], entity.fields[entity.measure].unit)}"
    if facts.get("first") is not None:
        words += f", from {plain(facts['first'])} to {plain(facts['last'])}"
    if outcome is not None:
        label = short_name(field) if outcome == field.yes else f"{field.words} {plain(outcome)}"
        return (
            f"{words}, of which {facts['recorded']:,} {'is' if facts['recorded'] == 1 else 'are'} recorded as {label}."
        )
    if facts["recorded"] is None:
        return f"{words}."
    return f"{words}. {capital(field.words)} has averaged {amount(facts['recorded'], field.unit)}."


def _cite_indicators(reply: Reply, evidence: Predicted, executor: Executor) -> None:
    """For the inputs that raise the shown rows' scores most, where a document speaks of them."""
    raised: dict[Input, float] = defaultdict(float)
    for reason in (each for prediction in evidence.result.predictions for each in reasons(prediction)):
        raised[input_of(evidence.step.card, reason)] += reason.effect
    topic = evidence.what.removeprefix("probability of ").removeprefix("probability that ")
    inputs = sorted((each for each in raised if raised[each] > 0), key=lambda each: -raised[each])[:_INDICATORS]
    searches = {each.words: Search(f"Is {each.words} an indicator of {topic}?") for each in inputs}
    executor.plan(list(searches.values()))
    silent = []
    for words, search in searches.items():
        findings = executor.run(search)
        quotation = findings.quotation if findings.covered else None
        if not quotation or not _stems(words) & _stems(quotation.snippet):
            silent.append(words)
        elif findings.citations[0] not in reply.citations:
            reply.quote(quotation.snippet, findings.citations[0], lead=f"On {words}, from", where=quotation)
    if not reply.citations:
        findings = executor.run(Search(f"What are the indicators of {topic}?"))
        if findings.covered and findings.quotation:
            reply.quote(findings.quotation.snippet, findings.citations[0], where=findings.quotation)
    if silent:
        reply.notice(f"I found nothing in the documents on {listed(silent)} as an indicator.", PARAGRAPH)


def _stems(text: str) -> set[str]:
    return {singular(word) for word in split_name(text) if len(word) > 2} - {"the", "from", "per"}
