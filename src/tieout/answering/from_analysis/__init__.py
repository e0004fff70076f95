"""Replies that explain why a figure moved, or forecast it."""

from typing import TYPE_CHECKING

from tieout.answering.context import Context
from tieout.answering.knowledge import Snapshot
from tieout.answering.reply import Reply
from tieout.language.vocabulary import section
from tieout.linking.tokens import fold
from tieout.steps.executor import Executor

if TYPE_CHECKING:
    from tieout.steps.explain import Explanation
    from tieout.steps.forecast import Forecast


def answer(question: str, snapshot: Snapshot, executor: Executor, context: Context) -> Reply | None:
    """None for any other kind of question, most of which are told by their words alone."""
    why, forecast, text = section("analysis", "why"), section("analysis", "forecast"), f" {fold(question)} "
    cues = (*why["asks"], *why["asks_alone"], *forecast["asks"], *forecast["hints"])
    if not snapshot.model.entities or not (context.analysis or any(f" {cue} " in text for cue in cues)):
        return None
    from tieout.answering.from_analysis.analyst import Analyst

    return Analyst(snapshot, executor, context).reply(question)


def narrate(evidence: "Explanation | Forecast") -> Reply:
    from tieout.answering.from_analysis.explanation import tell_explanation
    from tieout.answering.from_analysis.forecast import tell_forecast
    from tieout.steps.explain import Explanation

    return tell_explanation(evidence) if isinstance(evidence, Explanation) else tell_forecast(evidence)
