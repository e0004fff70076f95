"""Replies that come from a predictor. Nothing heavy is imported until a question may be asking for one."""

import re
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from tieout.language.vocabulary import section
from tieout.predictions import FOLDER

if TYPE_CHECKING:
    from tieout.answering.context import Context
    from tieout.answering.from_predictions.narration import narrate
    from tieout.answering.from_predictions.predictors import Predictors
    from tieout.answering.knowledge import Knowledge, Snapshot
    from tieout.answering.reply import Reply
    from tieout.steps.executor import Executor

__all__ = ["Predictors", "answer", "narrate"]

_HOMES = {"Predictors": "predictors", "narrate": "narration"}


def answer(
    question: str, knowledge: "Knowledge", snapshot: "Snapshot", executor: "Executor", context: "Context"
) -> "Reply | None":
    """None when the question asks for no prediction, and is for another planner."""
    any_predictor = bool(snapshot.config.predictors) or (knowledge.root / FOLDER).exists()
    if not snapshot.model.entities or not (context.prediction or _may_ask(any_predictor).search(question)):
        return None
    from tieout.answering.from_predictions.asking import answer_in_parts
    from tieout.answering.from_predictions.predictors import Predictors

    predictors = Predictors(knowledge, snapshot.principal, executor.cancel, snapshot)
    return answer_in_parts(question, predictors, executor, context)


@cache
def _may_ask(any_predictor: bool) -> re.Pattern[str]:
    """With no predictor, only the cues that could call for a decline matter."""
    kinds = section("predictions", "cues")
    wanted = (kind for kind in kinds if any_predictor or kind not in ("assess", "hedge", "about"))
    cues = "|".join(re.escape(cue) for kind in wanted for cue in kinds[kind])
    openers = rf"|^\W*(?:{'|'.join(section('predictions', 'cases')['openers'])})\b" if any_predictor else ""
    return re.compile(rf"\b(?:{cues}|won['’]t)\b|['’]ll\b{openers}", re.IGNORECASE)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
