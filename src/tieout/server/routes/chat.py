"""Ask a question, or run a pinned one, for an Answer or a stream of events."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Any, Literal

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field
from sse_starlette import EventSourceResponse, ServerSentEvent
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from tieout.answer import Answer, Table
from tieout.events import Event, PlanEvent
from tieout.server.site import GRACE_S, Acting, Site, ThisSite, attend
from tieout.workspace import Workspace

_STREAM = "text/event-stream"
_OR_EVENTS: dict[int | str, dict[str, Any]] = {
    200: {
        "model": Answer,
        "description": f"The Answer or, with `Accept: {_STREAM}`, an empty plan and then the trace's events.",
        "content": {_STREAM: {}},
    }
}

router = APIRouter(tags=["Asking"])


class Question(BaseModel):
    question: str = Field(examples=["How many rows does each table have?"])
    thread_id: str | None = Field(None, examples=[None], description="Follow on from an earlier answer.")
    route: Literal["parser", "model"] | None = Field(None, examples=[None], description="Use only this planner.")


class Statement(BaseModel):
    query: str = Field(examples=["SELECT 1 AS one"])


@router.post("/chat", responses=_OR_EVENTS)
async def ask(body: Question, request: Request, workspace: Acting, site: ThisSite) -> Response:
    """Ask a question. Disconnecting cancels it."""
    if body.thread_id is not None and _wants_events(request):  # Once a stream has begun, it is too late for a 404.
        await run_in_threadpool(site.store.threads.get, workspace.principal, body.thread_id)
    return await _answer(body, request, workspace, site)


@router.post("/pins/{pin_id}/run", responses=_OR_EVENTS)
async def run_pin(pin_id: str, request: Request, workspace: Acting, site: ThisSite) -> Response:
    """Answer a pinned question from the data as it is now."""
    pin = await run_in_threadpool(workspace.desk.history.pinned, pin_id)
    asked = Question(question=pin.question, thread_id=pin.id, route="model" if pin.by_model else None)
    return await _answer(asked, request, workspace, site)


@router.post("/sql")
async def run_sql(body: Statement, request: Request, site: ThisSite) -> Table:
    """Run one read-only statement through the guard. Disconnecting cancels it."""
    return await attend(request, site.turns.taken(), lambda workspace: workspace.sql(body.query))


def _wants_events(request: Request) -> bool:
    return _STREAM in request.headers.get("accept", "")


async def _answer(asked: Question, request: Request, workspace: Workspace, site: Site) -> Response:
    question, thread, route = asked.question, asked.thread_id, asked.route

    async def events() -> AsyncIterator[ServerSentEvent]:
        # Before the wait for a turn, so that a client knows at once that its question was taken.
        yield _framed(PlanEvent(route=route or site.first_planner, steps=()))
        async with site.turns.taken(), aclosing(workspace.stream_async(question, thread=thread, route=route)) as stream:
            async for event in stream:
                yield _framed(event)

    if _wants_events(request):
        return EventSourceResponse(events(), sep="\n", shutdown_grace_period=GRACE_S)
    answer = await attend(request, site.turns.taken(), lambda view: view.ask(question, thread=thread, route=route))
    return Response(answer.model_dump_json(), media_type="application/json")


def _framed(event: Event) -> ServerSentEvent:
    return ServerSentEvent(event.model_dump_json(), event=event.type, sep="\n")
