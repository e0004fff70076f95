"""Follow on from a prediction: change the case, narrow the rows, or ask for another number of them."""

from dataclasses import replace
from typing import Any

from tieout.answering.context import Context
from tieout.answering.from_predictions.cues import Cue
from tieout.answering.from_predictions.described import ONE_ROW_AT_A_TIME, read_changes
from tieout.answering.from_predictions.manner import read_manner
from tieout.answering.from_predictions.mentions import Aim
from tieout.answering.from_predictions.predictors import Predictors
from tieout.answering.from_predictions.subjects import Subjects, supposes
from tieout.answering.from_predictions.words import Unread, Words, phrases
from tieout.linking.meanings import Operator
from tieout.semantic import query as q
from tieout.semantic.codec import dump_query, load_query
from tieout.steps.executor import Executor
from tieout.steps.predict import Predict, Predicted
from tieout.steps.predict_tables import short_name

VERSION = 1
_KEPT = ("outcome", "case", "top", "lowest", "bound", "total")


def remembered(evidence: Predicted) -> Context:
    """The rows shown are kept as a query too, so that "what is their total?" can be asked of them."""
    step, table = evidence.step, evidence.entity.name
    stored = {name: getattr(step, name) for name in _KEPT}
    stored |= {"version": VERSION, "target": step.card.report.target}
    stored |= {"weight": step.weight, "one_row": evidence.result.scored == 1 and not step.is_described}
    stored["rows"] = dump_query(q.Query(table, step.by or step.within, where=step.rows))
    stored["within"] = bool(step.within)
    keys = tuple(value for each in evidence.result.predictions for value in each.key.values() if value is not None)
    if len(step.card.key) != 1 or not keys or step.total or step.bound:
        return Context(prediction=stored)
    key = q.Column(table, step.card.key[0])
    return Context(q.Query(table, (key,), where=q.OneOf(key, keys)), prediction=stored)


def suggestions(evidence: Predicted) -> list[str]:
    name, result = short_name(evidence.entity.fields[evidence.step.card.column]), evidence.result
    keys = [*result.predictions[0].key.values()] if result.scored > 1 and result.predictions else []
    first = [f"Predict {name} for {evidence.entity.words} {keys[0]}"] if len(keys) == 1 else []
    return [*first, f"How good is the {name} model?"]


def follow_up(
    question: str, words: Words, cues: list[Cue], stored: dict[str, Any], predictors: Predictors, executor: Executor
) -> Predict | None:
    """None when the question stands by itself."""
    usable = stored.get("version") == VERSION and stored["target"] in predictors.targets()
    if not usable or any(cue.kind != "future" for cue in cues):
        return None
    last = _restored(stored, predictors)
    card, entity = last.card, executor.model.entities[last.card.table]
    subjects, first = Subjects(entity, predictors.snapshot.parser, executor), words.at(0)
    for span in words.find(phrases("asking", "continuing")):
        if span.start == len(words.taken):
            words.take(span)
    opening = len(words.taken)
    continues = opening or first in phrases("asking", "continuing_conditions")
    manner = read_manner(words, [], Aim(entity, entity.fields[card.column]))
    changed = replace(last, top=manner.top or last.top, lowest=manner.lowest if manner.ranked else last.lowest)
    if manner.total or manner.bound:
        return None
    if not subjects.content(words):
        is_bare = len(words.taken) > opening and not words.tables()
        return changed if is_bare or (manner.top and last.case is None and continues) else None
    sums_up = any(link.kind in ("count", "much", "aggregate") for link in words.links(Operator))
    if not continues or sums_up or words.at(words.left()[0]) in phrases("asking", "own_question"):
        return None
    if not last.is_described and subjects.identifies(words) and first != "only":
        if not supposes(words):
            return replace(changed, rows=subjects.read(words, manner).rows)
        last = replace(last, rows=subjects.named(words), case=None)
    if last.case is not None or supposes(words) or (stored.get("one_row") and words.find({"with", "without"})):
        if last.case is None and last.rows is None:
            raise Unread(ONE_ROW_AT_A_TIME)
        changes = dict(last.case or ()) | read_changes(words, card, executor.model)
        return replace(last, case=tuple(changes.items()), by=(), within=(), total=False, weight=None)
    listing = q.Query(entity.name, tuple(q.Column(entity.name, name) for name in card.key or [card.column]), last.rows)
    rows = subjects.parsed(question, listing)[0]
    return replace(changed, rows=rows) if rows != last.rows else None


def _restored(stored: dict[str, Any], predictors: Predictors) -> Predict:
    def frozen(value: Any) -> Any:
        return tuple(map(frozen, value)) if isinstance(value, list | tuple) else value

    predictor, query = predictors.open(stored["target"]), load_query(stored["rows"])
    by = tuple(each for each in query.select if isinstance(each, q.Column))
    kept = {name: frozen(stored[name]) for name in _KEPT}
    return Predict(
        predictor,
        rows=query.where,
        by=() if stored.get("within") else by,
        within=by if stored.get("within") else (),
        weight=stored.get("weight"),
        warnings=predictors.warnings(predictor.card),
        **kept,
    )
