"""One request for one step, in constrained JSON. The answer is narrated without the model."""

import asyncio
import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pydantic_ai import Agent, NativeOutput, PromptedOutput, StructuredDict
from pydantic_ai.exceptions import UnexpectedModelBehavior
from pydantic_ai.messages import ModelMessage, ModelRequest, ModelResponse, SystemPromptPart, TextPart, UserPromptPart
from pydantic_ai.output import OutputSpec
from pydantic_ai.settings import ModelSettings

from tieout.agent import briefing
from tieout.agent.casefile import REPAIRS, Casefile, Conclusion, Declines, Exhibit, Gathered
from tieout.agent.choices import ModelUnavailable
from tieout.agent.masking import Mask
from tieout.agent.placeholders import check_placeholders
from tieout.agent.showing import show_error
from tieout.agent.tiny import grammar, prompt
from tieout.agent.tiny.agreement import objection
from tieout.agent.tiny.clues import Clues, find_clues, hints
from tieout.agent.tiny.rejoining import rejoined, with_groups_complete, without_repeats
from tieout.agent.wire import Wire
from tieout.errors import DataInDoubt, QueryError, QueryStopped
from tieout.parser.declines import is_nothing
from tieout.parser.dependence import dependence
from tieout.parser.ranker import fingerprint
from tieout.steps.vetting import Flawed, Vetted, bare_sql, vet

_SCHEMA_CHARS = 2_400
_REPLY_TOKENS = 200
_REMEDY_CHARS = 200
_CONSTRAINED = 3
"""How many of the attempts are held to a plain SELECT."""


async def attempt(case: Casefile, wire: Wire, mask: Mask, settings: ModelSettings) -> Conclusion:
    model = case.executor.model
    ways = await asyncio.to_thread(find_clues, case.question, case.parser)
    if not case.documents and (reason := _beyond(case, ways)):
        return Declines(f"{reason} A model as small as {wire.name} is not trusted to guess.", by_model=False)
    prefix, tables = await asyncio.to_thread(_prefix, case, mask)
    plain = grammar.plain_select(ways[0], model, mask.text)
    agent: Agent[None, str] = Agent(wire, retries=0)
    asked, remedy, usable = f"{tables}{case.question}{hints(ways[0], model)}", "", False
    for number in range(1 + REPAIRS):
        case.spend_step()
        wire.retrying = number > 0
        sampling = ModelSettings(
            temperature=0.6 if number else 0, seed=number, max_tokens=_REPLY_TOKENS, thinking=False
        )
        try:
            output = _output(case, wire, plain if plain and number < _CONSTRAINED else grammar.ANY_SELECT)
            run = agent.run(
                mask.text(asked + remedy),
                output_type=output,
                message_history=prefix,
                model_settings=settings | sampling,
            )
            step = (await run).output
        except UnexpectedModelBehavior:
            continue
        usable, text = True, str(step.get("input", ""))
        if step.get("tool") == "search" and case.documents:
            await asyncio.to_thread(case.search, case.question)
            return Gathered()
        if reason := _beyond(case, ways):
            return Declines(reason, by_model=False)
        sql = mask.restore_sql(text)
        try:
            check_placeholders(text, mask, case.executor.model)
            await asyncio.to_thread(_run, case, sql, [way for way in ways if not way.unread])
            return Gathered()
        except (DataInDoubt, QueryStopped):
            raise
        except QueryError as error:
            case.report_refusal(sql, error)
            remedy = "\n" + show_error(error, sql, case, mask).partition("\n")[0][:_REMEDY_CHARS]
    if not usable:
        raise ModelUnavailable(f"{wire.name} gave no usable reply.")
    return Declines(
        f"{wire.name} wrote no query that agrees with the question, in {1 + REPAIRS} tries.", by_model=False
    )


def _output(case: Casefile, wire: Wire, sql: str) -> OutputSpec[dict[str, Any]]:
    inputs = {"sql": sql} if case.executor.model.entities else {}
    inputs |= {"search": grammar.SEARCH_TEXT} if case.documents else {}
    text = {"type": "string", "pattern": f"^({'|'.join(inputs.values())})$"}
    properties = {"tool": {"type": "string", "enum": list(inputs)}, "input": text}
    step = StructuredDict({"type": "object", "properties": properties, "required": list(properties)}, "step")
    return NativeOutput(step) if wire.profile.get("supports_json_schema_output") else PromptedOutput(step)


def _beyond(case: Casefile, ways: list[Clues]) -> str | None:
    """Why no SQL could be checked against this question."""
    if all(way.unread or not way.slots for way in ways):
        return f"I found nothing in the data for {' or '.join(map(json.dumps, ways[0].unread[:3])) or 'that'}."
    wording = dependence(ways[0].tokens, ways[0].slots)
    if case.history and (wording.points_back or wording.leans or wording.continues):
        return "That builds on an earlier answer. Please ask it in full."
    return None


def _run(case: Casefile, sql: str, ways: list[Clues]) -> Exhibit:
    """Raises what is wrong with the SQL as written, unless joining its tables afresh puts that right."""
    errors: list[QueryError] = []
    for version in _versions(case, sql, ways[0]):
        try:
            vetted = vet(version, case.executor, case.values, case.question)
            if shorter := without_repeats(vetted.statement):
                vetted = vet(shorter, case.executor, case.values, case.question)
            if completed := with_groups_complete(vetted.statement, ways[0]):
                vetted = vet(completed, case.executor, case.values, case.question)
            if all(objections := [objection(vetted.statement, way) for way in ways]):
                raise Flawed(objections[0])
            _check_result(case, vetted)
            return case.run_sql(vetted)
        except (DataInDoubt, QueryStopped):
            raise
        except QueryError as error:
            errors.append(error)
    raise errors[0]


def _versions(case: Casefile, sql: str, clues: Clues) -> Iterator[str]:
    # A tiny model often runs on after the statement.
    statement = bare_sql(sql).partition(";")[0].partition("}")[0]
    statement = statement.removeprefix("'").removesuffix(
        "'" * (statement.startswith("'") and statement.count("'") % 2 == 0)
    )
    yield statement
    with suppress(QueryError):
        yield from rejoined(statement, clues, case.executor.model)


def _check_result(case: Casefile, vetted: Vetted) -> None:
    rows = case.executor.fetch_sql(vetted.sql)
    if is_nothing(rows):
        raise Flawed("That finds no rows.")
    if case.doubted and not any(
        fingerprint(case.executor.fetch(each)).agrees_with(fingerprint(rows)) for each in case.doubted
    ):
        raise Flawed("Check the query again.")


def _prefix(case: Casefile, mask: Mask) -> tuple[list[ModelMessage], str]:
    """What is the same for every question, and the tables for this one if they do not all fit in that."""
    model, named = case.executor.model, briefing.named_columns(case)
    briefing.hide_named_values(case, case.question, mask)
    whole = briefing.whole_schema(model, lambda each: prompt.in_brief(each, model), _SCHEMA_CHARS)
    tables = (
        ""
        if whole is not None
        else briefing.relevant_schema(case, lambda e: prompt.in_brief(e, model, named), _SCHEMA_CHARS // 2) + "\n"
    )
    system = "\n".join(filter(None, [prompt.TASK, prompt.SEARCH if case.documents else "", whole]))
    shown = [("search", *prompt.SEARCH_EXAMPLE)] if case.documents else []
    for question, sql in prompt.examples(model, case.parser.schema.graph) if model.entities else ():
        shown.append(("sql", question + hints(find_clues(question, case.parser)[0], model), sql))
    messages: list[ModelMessage] = [ModelRequest([SystemPromptPart(mask.text(system))])]
    for tool, question, text in shown:
        step = json.dumps({"tool": tool, "input": mask.text(text)}, ensure_ascii=False)
        messages += [ModelRequest([UserPromptPart(mask.text(question))]), ModelResponse([TextPart(step)])]
    return messages, tables
