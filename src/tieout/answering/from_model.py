"""Replies that come from a language model, once its evidence and text have been checked."""

import threading
from dataclasses import replace

from tieout.agent.casefile import Asks, Casefile, Conclusion, Declines, Exchange, Exhibit, Gathered, Written
from tieout.agent.choices import ModelUnavailable, NothingUsable
from tieout.agent.models import Models
from tieout.answer import Status
from tieout.answering.context import Context
from tieout.answering.dictation import Dictation
from tieout.answering.from_evidence import reply_from
from tieout.answering.from_predictions.predictors import Predictors
from tieout.answering.planning import Planner
from tieout.answering.reply import LINE, PARAGRAPH, Reply
from tieout.answering.wording import listed
from tieout.errors import DataInDoubt
from tieout.parser.intents import change_request, lesson, small_talk
from tieout.parser.outcome import Ambiguous
from tieout.semantic.rules import StaleRule

_NARRATED = 3


def consult(
    question: str, models: Models, planner: Planner, parsed: Reply | None, thread: str | None, rejected: list[str]
) -> Reply:
    """`parsed` is what the parser would reply, which stands where the model does no better."""
    if parsed is None and (small_talk(question) or lesson(question) or change_request(question, follows=bool(thread))):
        return planner.reply(question)
    executor = planner.executor
    # The model's steps can be stopped at its limits without cancelling the turn.
    cancel, executor.cancel = executor.cancel, threading.Event()
    executor.timeline.hand_over("model")
    case = _casefile(question, models, planner, thread, rejected)
    dictation = Dictation(case)
    try:
        reply = _reply(models.crew().work(case, dictation, cancel), case, dictation, parsed)
    except (DataInDoubt, StaleRule) as cause:
        reply = dictation.reply.notice(str(cause), PARAGRAPH)
        reply.status = "declined"
    except ModelUnavailable as error:
        reply = _without_the_model(error, case, dictation, parsed)
    finally:
        executor.cancel = cancel
    if reply.route == "model":
        reply.reading = f"Planned by {case.planned_by}. {reply.reading}".strip() if case.planned_by else reply.reading
        alone = len(dictation.used) == 1 and reply.status == "answered"
        context = reply.context if reply.context and (alone or reply.status == "clarify") else None
        reply.context = context or Context(unanswered=True)
    return reply


def _casefile(question: str, models: Models, planner: Planner, thread: str | None, rejected: list[str]) -> Casefile:
    knowledge, snapshot, principal = planner.knowledge, planner.snapshot, planner.principal
    kept = knowledge.store.threads.answers(principal, thread) if thread else []
    earlier = [each.answer for each in kept if not snapshot.scope or each.scope == snapshot.scope]
    predictors = Predictors(knowledge, principal, planner.executor.cancel, snapshot)
    return Casefile(
        question,
        planner.executor,
        snapshot.parser,
        snapshot.catalog,
        snapshot.warehouse.values,
        snapshot.library.sources,
        steps_left=models.settings.max_steps,
        history=[Exchange(each.question, each.text, tuple(table.sql for table in each.tables)) for each in earlier],
        rejected=rejected,
        predictors=predictors.targets(),
        predict=predictors.step,
        doubted=[each.query for each in planner.outcome.choices] if isinstance(planner.outcome, Ambiguous) else (),
    )


def _reply(conclusion: Conclusion, case: Casefile, dictation: Dictation, parsed: Reply | None) -> Reply:
    reply = dictation.reply
    match conclusion:
        case Written():
            # A result that the text only describes is still the answer's.
            dictation.use([] if dictation.used else [each for each in case.exhibits if not each.is_empty][-1:])
            _tell([each for each in dictation.used if each.id in case.withheld], dictation)
            cited = (step for step, found in case.searches.items() if set(found.citations) & set(reply.citations))
            reply.plan = (*(each.step for each in dictation.used), *cited)
        case Gathered(gap):
            return _narrated(gap, case, dictation, parsed)
        case Asks(question, options):
            reply.status, reply.context = "clarify", Context(unanswered=True, awaits_reply=True)
            reply.suggestions = [dictation.censor(each) for each in options]
            reply.notice(dictation.censor(question), PARAGRAPH)
            for number, option in enumerate(reply.suggestions, 1):
                reply.notice(f"{number}. {option}", LINE)
        case Declines(reason, by_model):
            if parsed and not by_model:
                return parsed
            reply.status = "declined"
            reply.notice(dictation.censor(reason) if by_model else reason, PARAGRAPH)
    return reply


def _narrated(gap: str, case: Casefile, dictation: Dictation, parsed: Reply | None) -> Reply:
    """The results that the model meant, or else the latest, and the best search, in the parser's kind of words."""
    reply, meant = dictation.reply, dictation.meant()
    latest = [each for each in reversed(case.exhibits) if not each.is_empty][:_NARRATED] or case.exhibits[-1:]
    exhibits = meant or latest
    if not gap and not meant and len(case.exhibits) > 1:
        gap = "The model's own answer did not tie out"
    searches = sorted(case.searches.items(), key=lambda each: -each[1].confidence)[:1]
    _tell(exhibits, dictation)
    searches = [(step, found) for step, found in searches if found.covered or not exhibits]
    for _, findings in searches:
        reply.add(reply_from([findings], case.executor.model))
    found = bool(exhibits or reply.spoken or any(findings.covered for _, findings in searches))
    reply.status = "answered" if found else "declined"
    if not gap:
        reply.plan = (*(each.step for each in dictation.used), *(step for step, _ in searches))
        return reply if found or not parsed else parsed
    left = [each.text for each in case.executor.timeline.todos if each.status != "done"]
    outcome = "so this is what I had found, and it may not answer the whole question" if found else "with no result"
    reply.notice(f"{gap}, {outcome}.", PARAGRAPH)
    return reply.notice(f"Still to do: {listed([each.rstrip('.') for each in left])}.") if left else reply


def _tell(exhibits: list[Exhibit], dictation: Dictation) -> None:
    for exhibit in exhibits:
        dictation.use([exhibit])
        first, *rest = dictation.part(exhibit).sentences
        lead = f"{exhibit.purpose.rstrip('.')}: " if exhibit.purpose else ""
        dictation.reply.add(Reply("answered", [lead + first.lstrip(LINE), *rest]))


def _without_the_model(error: ModelUnavailable, case: Casefile, dictation: Dictation, parsed: Reply | None) -> Reply:
    if dictation.reply.spoken or any(not each.is_empty for each in case.exhibits):
        return _narrated(f"{error} I stopped there", case, dictation, parsed)
    status: Status = "declined" if isinstance(error, NothingUsable) else "failed"
    if parsed is None:
        return replace(dictation.reply, status=status).notice(str(error))
    parsed.status = status if parsed.status == "declined" else parsed.status
    return parsed.notice(f"The language model could not help: {error}", PARAGRAPH)
