"""What happens during a turn. The stream, the trace and the history are all made of these."""

from collections.abc import Callable
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from tieout.answer import Answer, Citation, Figure, Route

Tool = Literal["query", "sql", "search", "cite", "predict", "explain", "forecast", "look_up", "model"]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class PlannedStep(_Frozen):
    call_id: str
    tool: Tool
    label: str


class Todo(_Frozen):
    text: str
    status: Literal["pending", "in_progress", "done"] = "pending"


class PlanEvent(_Frozen):
    """The turn's steps so far. A later plan replaces an earlier one."""

    type: Literal["plan"] = "plan"
    route: Route
    steps: tuple[PlannedStep, ...]
    todos: tuple[Todo, ...] = ()
    """What a model means to do."""


class ToolStartEvent(_Frozen):
    type: Literal["tool_start"] = "tool_start"
    call_id: str
    tool: Tool
    label: str
    input: dict[str, Any]
    parent: str | None = None
    """The call id of the subagent that made this call."""


class ToolEndEvent(_Frozen):
    type: Literal["tool_end"] = "tool_end"
    call_id: str
    tool: Tool
    elapsed_ms: float
    output: dict[str, Any] = {}
    error: str | None = None
    parent: str | None = None


class SubagentStartEvent(_Frozen):
    type: Literal["subagent_start"] = "subagent_start"
    call_id: str
    task: str


class SubagentEndEvent(_Frozen):
    type: Literal["subagent_end"] = "subagent_end"
    call_id: str
    elapsed_ms: float


class CitationEvent(_Frozen):
    type: Literal["citation"] = "citation"
    citation: Citation


class TokenEvent(_Frozen):
    """A piece of text that has tied out. Joined in order, the pieces are the answer's text."""

    type: Literal["token"] = "token"
    text: str
    figures: tuple[Figure, ...] = ()


class FinalEvent(_Frozen):
    type: Literal["final"] = "final"
    answer: Answer


class ErrorEvent(_Frozen):
    """The turn ended with no Answer at all."""

    type: Literal["error"] = "error"
    message: str


Event = (
    PlanEvent
    | ToolStartEvent
    | ToolEndEvent
    | SubagentStartEvent
    | SubagentEndEvent
    | CitationEvent
    | TokenEvent
    | FinalEvent
    | ErrorEvent
)
Emit = Callable[[Event], None]
