"""Follow on from a prediction: change the case, narrow the rows, or ask for another number of them."""

from dataclasses import replace
from typing import Any

from tieout.answering.context import Context
from tieout.answering.from_predictions.aims import Aim, Cue
from tieout.answering.from_predictions.described import CaseReader
from tieout.answering.from_predictions.manner import read_manner
from tieout.answering.from_predictions.predictors import Predictors
from tieout.answering.from_predictions.subjects import Subjects
from tieout.answering.from_predictions.words import Unread, Words
from tieout.linking.meanings import Operator
from tieout.linking.tokens import question_words
from tieout.semantic import query as q
from tieout.semantic.codec import dump_query, load_query
from tieout.steps.executor import Executor
from tieout.steps.predict import Predict, Predicted

VERSION = 1
_OPENERS = question_words("continuing") | {"what if", "if", "for", "in", "at", "with", "without", "excluding", "except"}
_OWN_QUESTION = frozenset({"how", "what", "which", "who", "when", "where", "list", "show", "total", "average", "count"})
_KEPT = ("outcome", "case", "top", "lowest", "bound", "total")


def remembered(evidence: Predicted) -> Context:
    """The rows shown are kept as a query too, so that "what is their total?" can be asked of them."""
    step, table = evidence.step, evidence.entity.name
    rows = dump_query(q.Query(table, step.by, where=step.rows))
    stored = {
        "version": VERSION,
        "target": step.card.report.target,
        "rows": rows,
        **{name: getattr(step, name) for name in _KEPT},
    }
    keys = tuple(value for each in evidence.result.predictions for value in each.key.values() if value is not None)
    if len(step.card.key) != 1 or not keys or step.total:
        return Context(prediction=stored)
    key = q.Column(table, step.card.key[0])
    return Context(q.Query(table, (key,), where=q.OneOf(key, keys)), prediction=stored)


def follow_up(
    question: str, words: Words, cues: list[Cue], stored: dict[str, Any], predictors: Predictors, executor: Executor
) -> Predict | None:
    """None when the question stands by itself."""
    if stored.get("version") != VERSION or stored["target"] not in predictors.targets():
        return None
    if any(cue.kind != "future" for cue in cues):
        return None
    predictor, query = predictors.open(stored["target"]), load_query(stored["rows"])
    card, entity = predictor.card, executor.model.entities[query.table]
    by = tuple(each for each in query.select if isinstance(each, q.Column))
    last = Predict(
        predictor,
        rows=query.where,
        by=by,
        warnings=predictors.warnings(card),
        **{name: _frozen(stored[name]) for name in _KEPT},
    )
    opener = [span for span in words.find(_OPENERS) if span.start == 0]
    words.take(*opener)
    words.take(
        *(
            span
            for span in words.find(_OPENERS - {"for", "in", "at", "with", "without", "excluding", "except"})
            if span.start - 1 in words.taken
        )
    )
    manner = read_manner(words, [], Aim(entity, entity.fields[card.column]))
    subjects = Subjects(entity, predictors.snapshot.parser, executor)
    if manner.total or manner.bound:
        return None
    changed = replace(last, top=manner.top or last.top, lowest=last.lowest or manner.lowest)
    if not subjects.content(words):
        return (
            changed
            if (words.taken - {at for span in opener for at in span.positions} and not words.tables()) or manner.top
            else None
        )
    sums_up = any(link.kind in ("count", "much", "aggregate", "share") for link in words.links(Operator))
    if not opener or sums_up or words.at(words.left()[0]) in _OWN_QUESTION:
        return None
    if last.case is not None:
        predictors.require_every_row(card)
        words.taken -= {0} if words.at(0) == "without" else set()
        found = CaseReader(words, card, executor.model).read()
        if found.unused:
            raise Unread(f'"{found.unused[0]}" is no input of this predictor, so it would not change the prediction.')
        return replace(last, case=tuple((dict(last.case) | found.given).items()))
    if subjects.identifies(words) and words.at(0) != "only":
        return replace(changed, rows=subjects.read(words, manner).rows)
    listing = q.Query(
        entity.name, tuple(q.Column(entity.name, name) for name in card.key or [card.column]), query.where
    )
    rows = subjects.parsed(question, listing)[0]
    return replace(changed, rows=rows) if rows != last.rows else None


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value
