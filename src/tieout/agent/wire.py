"""The last stop before a request leaves: it is kept within its budget, and recorded as sent."""

import json
import re
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import replace
from typing import Any

from pydantic_ai import RunContext
from pydantic_ai.exceptions import AgentRunError, ModelAPIError, ModelHTTPError, ModelRequestTimeout, ModelTimeoutError
from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    RetryPromptPart,
    SystemPromptPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models import Model, ModelRequestParameters, StreamedResponse
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.settings import ModelSettings
from pydantic_ai.usage import RequestUsage

from tieout.agent.choices import ModelUnavailable, Pick
from tieout.steps.timeline import Timeline

_TOKEN = re.compile(r"[A-Za-z]{1,7}|[!-/:-@\[-`{-~]{1,2}|\S")
_TOKENS_PER_PART = 15
_KEPT_CHARS = 40
_CAUSES = {401: "refused the key", 403: "refused the key", 404: "is not known to its provider", 429: "is rate limited"}


class TakesNoTools(ModelUnavailable):
    """The server refused a request for offering tools."""


class Wire(WrapperModel):
    """Serves one turn."""

    def __init__(self, model: Model, picked: Pick, timeline: Timeline, budget_tokens: int) -> None:
        super().__init__(model)
        self.picked, self.name, self.retrying = picked, str(picked.choice), False
        self.on_request: Callable[[], None] = lambda: None
        self._timeline = timeline
        self.budget_tokens = min(budget_tokens, (picked.context_tokens or 10**9) * 3 // 4)

    def fork(self) -> "Wire":
        """For another conversation with the same model."""
        return Wire(self.wrapped, self.picked, self._timeline, self.budget_tokens)

    async def request(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> ModelResponse:
        with self._recorded(messages, model_request_parameters) as (sent, output):
            response = await super().request(sent, model_settings, model_request_parameters)
            output |= _tokens(response.usage)
            return response

    @asynccontextmanager
    async def request_stream(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
        run_context: RunContext[Any] | None = None,
    ) -> AsyncGenerator[StreamedResponse]:
        with self._recorded(messages, model_request_parameters) as (sent, output):
            async with super().request_stream(sent, model_settings, model_request_parameters, run_context) as stream:
                yield stream
            output |= _tokens(stream.usage)

    @contextmanager
    def _recorded(
        self, messages: list[ModelMessage], parameters: ModelRequestParameters
    ) -> Iterator[tuple[list[ModelMessage], dict[str, Any]]]:
        """A request repeats those before it and the model's own replies, so only what is new is recorded."""
        instructions = "\n\n".join(part.content for part in parameters.instruction_parts or ())
        tools = [(t.name, t.description, t.parameters_json_schema) for t in parameters.tool_defs.values()]
        sent = _shortened(messages, self.budget_tokens - count_tokens(instructions + json.dumps(tools)))
        given: dict[str, Any] = {"model": self.name, "messages": _texts(sent[-1])}
        if len(sent) == 1:
            given |= {"instructions": instructions, "tools": [name for name, *_ in tools]}
        retry = self.retrying or any(isinstance(part, RetryPromptPart) for part in sent[-1].parts)
        self.on_request()
        with self._timeline.call("model", f"Ask {self.name}", given) as output:
            output["retry"] = retry
            try:
                yield sent, output
            except ModelAPIError as error:
                raise explained(error, self.name) from None


def explained(error: AgentRunError, name: str) -> ModelUnavailable:
    """A provider's own words are left out, since they may repeat the key or the prompt."""
    if isinstance(error, ModelHTTPError):
        if error.status_code == 400 and "tool" in str(error.body).lower() and "support" in str(error.body).lower():
            return TakesNoTools(f"{name} does not call tools.")
        return ModelUnavailable(f"{name} {_CAUSES.get(error.status_code, 'failed')} (HTTP {error.status_code}).")
    if isinstance(error, ModelTimeoutError | ModelRequestTimeout):
        return ModelUnavailable(f"{name} did not answer in time (TIEOUT_MODEL_TIMEOUT_S).")
    reached = not isinstance(error, ModelAPIError) or "Response" in type(error).__name__
    return ModelUnavailable(f"{name} {'gave no usable reply' if reached else 'could not be reached'}.")


def _tokens(usage: RequestUsage) -> dict[str, int]:
    return {name: getattr(usage, name) for name in ("input_tokens", "output_tokens", "cache_read_tokens")}


def _texts(message: ModelMessage) -> list[str]:
    texts = []
    for part in message.parts:
        match part:
            case UserPromptPart() | SystemPromptPart():
                texts.append(str(part.content))
            case ToolReturnPart():
                texts.append(part.model_response_str())
            case RetryPromptPart():
                texts.append(part.model_response())
            case _:
                texts.append(str(getattr(part, "args", None) or getattr(part, "content", "")))
    return texts


def _shortened(messages: list[ModelMessage], budget_tokens: int) -> list[ModelMessage]:
    """The oldest results give way first. The model can have one again by repeating its call."""
    sizes = (_TOKENS_PER_PART + count_tokens(text) for message in messages for text in _texts(message))
    excess, sent = sum(sizes) - budget_tokens, list(messages)
    for position, message in enumerate(messages[:-1]):
        if isinstance(message, ModelRequest) and excess > 0:
            parts = list(message.parts)
            for at, part in enumerate(parts):
                if excess > 0 and isinstance(part, ToolReturnPart) and len(text := part.model_response_str()) > 200:
                    stub = f"{text[:_KEPT_CHARS]} (cut; repeat the call to see it)"
                    parts[at] = ToolReturnPart(part.tool_name, stub, part.tool_call_id)
                    excess -= count_tokens(text) - count_tokens(stub)
            sent[position] = replace(message, parts=parts)
    return sent


def count_tokens(text: str) -> int:
    """An estimate on the high side, as some tokenizers give each digit a token.

    >>> count_tokens('{"temperature": 2024}')
    9
    """
    return len(_TOKEN.findall(text))
