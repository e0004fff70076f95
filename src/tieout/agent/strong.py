"""The tier for models that call tools: a loop over steps, a researcher for the documents, and a checked answer."""

import asyncio
import json
import re
from collections.abc import AsyncIterable, Awaitable, Callable
from typing import Any

from pydantic_ai import Agent, ModelRetry, RunContext, ToolOutput, UsageLimits
from pydantic_ai.exceptions import AgentRunError
from pydantic_ai.messages import AgentStreamEvent, PartDeltaEvent, PartStartEvent, TextPart, TextPartDelta
from pydantic_ai.settings import ModelSettings

from tieout.agent import briefing
from tieout.agent.casefile import REPAIRS, Asks, Casefile, Conclusion, Declines, Gathered, Listener, Written
from tieout.agent.choices import ModelUnavailable, NothingUsable
from tieout.agent.instructions import ANALYST, ON_A_SERVER, RESEARCHER
from tieout.agent.masking import Mask
from tieout.agent.showing import show_passage
from tieout.agent.tools import Shown, Tools
from tieout.agent.wire import Wire
from tieout.semantic.model import Entity

_SCHEMA_CHARS = 1
"""For each token of the prompt's budget, which gives the schema about a third of it."""
_NAMES_CHARS = 600
_HISTORY = 4
_HISTORY_CHARS = 700
_NUMBER = re.compile(r"\d[\d,.]{2,}")
_CONSTANT = re.compile(rf"'(?:[^']|'')*'?|\b{_NUMBER.pattern}")
_SEARCHES = 6
_OPTIONS = 4
_RELIED_ON = 6

Researchers = Callable[[], Awaitable[list[tuple[Wire, Mask, ModelSettings]]]]


async def investigate(
    case: Casefile, listener: Listener, wire: Wire, mask: Mask, settings: ModelSettings, researchers: Researchers
) -> Conclusion:
    tools = Tools(case, mask, listener)

    async def research(question: str) -> Shown:
        """Have a researcher search the documents several times, and return the passages that settle a question."""
        case.spend_step()
        asked = mask.restore(question)
        with case.executor.timeline.subagent(listener.censor(asked)):
            for each in [*await researchers(), (wire, mask, settings)]:
                if (ids := await _research(case, listener, asked, *each)) is not None:
                    passages = [each for each in case.passages if case.passage_id(each) in ids[:_RELIED_ON]]
                    return {"passages": mask.data([show_passage(each, case) for each in passages])}
            return await asyncio.to_thread(tools.passages, question)

    def clarify(question: str, options: list[str]) -> Asks:
        """Ask the user one short question, offering up to four replies."""
        return Asks(mask.restore(question), tuple(map(mask.restore, options[:_OPTIONS])))

    def decline(reason: str) -> Declines:
        """Say in a sentence what the workspace lacks, and what it has that is nearest."""
        return Declines(mask.restore(reason))

    instructions, prompt = await asyncio.to_thread(_briefing, case, mask, wire.budget_tokens * _SCHEMA_CHARS)
    agent: Agent[None, str | Asks | Declines] = Agent(
        wire,
        instructions=instructions,
        tools=[*tools.offered(), *([research] if case.documents else [])],
        output_type=[str, ToolOutput(clarify, name="clarify"), ToolOutput(decline, name="decline")],
        model_settings=settings,
        retries=REPAIRS,
    )
    complaints: list[str] = []

    @agent.output_validator
    def tie_out(output: str | Asks | Declines) -> str | Asks | Declines:
        if isinstance(output, str) and (complaint := listener.conclude()):
            complaints.append(complaint)
            # A complaint would tell the model whether it had guessed a result that was kept from it.
            if len(complaints) == 1 and not case.withheld:
                raise ModelRetry(complaint)
        elif isinstance(output, str):
            complaints.clear()
        return output

    async def take_down(_: RunContext[None], events: AsyncIterable[AgentStreamEvent]) -> None:
        async for event in events:
            match event:
                case (
                    PartStartEvent(part=TextPart(content=text))
                    | PartDeltaEvent(delta=TextPartDelta(content_delta=text))
                ):
                    listener.hear(text)

    wire.on_request = lambda: listener.begin(mask.restore)
    limits = UsageLimits(request_limit=case.steps_left + 2 * REPAIRS)
    output = (await agent.run(prompt, event_stream_handler=take_down, usage_limits=limits)).output
    if not isinstance(output, str):
        return output
    if complaints and not case.exhibits and not case.searches:
        raise NothingUsable(f"{wire.name} gave no answer that rests on the workspace's data or documents.")
    return Gathered() if complaints else Written()


async def _research(
    case: Casefile, listener: Listener, question: str, wire: Wire, mask: Mask, settings: ModelSettings
) -> list[str] | None:
    """The ids of the passages that it relies on, or None if this model failed."""
    searches = Tools(case, mask, listener)

    def search(text: str) -> Shown:
        """Find the passages that are closest to a question."""
        return searches.passages(text)

    def report(ids: list[str]) -> list[str]:
        """Hand in the passages that you rely on."""
        return ids

    output = ToolOutput(report, name="report")
    agent = Agent(wire.fork(), instructions=RESEARCHER, tools=[search], output_type=output, model_settings=settings)
    try:
        limits = UsageLimits(request_limit=_SEARCHES, tool_calls_limit=2 * _SEARCHES)
        return (await agent.run(mask.text(question), usage_limits=limits)).output
    except (ModelUnavailable, AgentRunError):
        return None


def _briefing(case: Casefile, mask: Mask, schema_chars: int) -> tuple[str, str]:
    """What is the same for every question, and what is particular to this one."""
    model, named = case.executor.model, briefing.named_columns(case)
    hints = briefing.hints(case, mask)
    fiscal = f" Fiscal years start in month {model.fiscal_year_start}." if model.fiscal_year_start > 1 else ""
    stable = [f"as_of is {model.as_of}.{fiscal}", _names("Documents", list(case.documents))]
    stable += [_names("Predictors", list(case.predictors))]
    stable += [ON_A_SERVER] if any(table.source for table in case.catalog.tables.values()) else []
    particular: list[str] = []

    def describe(entity: Entity) -> str:
        return briefing.in_full(entity, model, named)

    if (whole := briefing.whole_schema(model, lambda each: briefing.in_full(each, model), schema_chars)) is not None:
        stable.append(whole)
    else:
        stable.append(_names("Tables", list(model.entities)))
        particular.append(f"The tables that seem relevant:\n{briefing.relevant_schema(case, describe, schema_chars)}")
    if earlier := [_exchange(case, mask, at) for at in range(len(case.history))[-_HISTORY:]]:
        particular.append(f"Earlier in this thread, oldest first:\n{json.dumps(earlier, ensure_ascii=False)}")
    particular += [f"Matches for the question's words: {'; '.join(hints)}."] if hints else []
    particular += [f"A person rejected this as an answer to it: {each[:_HISTORY_CHARS]}" for each in case.rejected[:2]]
    particular.append(f"Question: {case.question}")
    return f"{ANALYST}\n\n" + mask.text("\n".join(filter(None, stable))), mask.text("\n\n".join(particular))


def _exchange(case: Casefile, mask: Mask, at: int) -> dict[str, Any]:
    """An earlier turn's masks are gone, so what they hid has to be found again."""
    exchange, sensitivity = case.history[at], case.sensitivity
    sql, text = " ".join("".join(exchange.sql[:1]).split())[:_HISTORY_CHARS], exchange.text[:_HISTORY_CHARS]
    if mask.on and any(sensitivity.reads(each) for each in exchange.sql):
        sql, text = _CONSTANT.sub("…", sql), "(masked)"
    elif mask.on and sensitivity.has_numbers and not exchange.sql:
        text = _NUMBER.sub("…", text)
    for each in (exchange.question, text):
        briefing.hide_named_values(case, each, mask)
    said = {"question": exchange.question, "answer": text, "sql": sql}
    return {name: mask.text(each)[:_HISTORY_CHARS] for name, each in said.items() if each}


def _names(heading: str, names: list[str]) -> str:
    kept = briefing.within((f"{name}, " for name in names), _NAMES_CHARS)
    more = f", and {len(names) - len(kept):,} more" if len(kept) < len(names) else ""
    return f"{heading}: {''.join(kept).removesuffix(', ')}{more}." if names else ""
