"""What all requests to one server share, and what a route can ask for."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Annotated, TypeVar

from fastapi import Depends, HTTPException, Request

from tieout.answer import Route
from tieout.server.callers import Caller, Callers
from tieout.server.limits import Turns
from tieout.server.settings import ServerSettings
from tieout.store import Store
from tieout.workspace import Workspace

Result = TypeVar("Result")

GRACE_S = 5
"""How long answers under way get to finish when the server is stopped."""


@dataclass(frozen=True)
class Site:
    workspace: Workspace
    """Acts for the owner, so no route answers from it."""
    store: Store
    settings: ServerSettings
    callers: Callers
    host: str
    """The address that is listened on."""
    public: bool
    model: str | None
    first_planner: Route
    turns: Turns
    chores: asyncio.Semaphore
    """For exports and training."""


async def attend(
    request: Request, admitted: AbstractAsyncContextManager[object], work: Callable[[Workspace], Result]
) -> Result:
    """Do the caller's work once it is admitted. If they disconnect, it is cancelled, waiting or not."""

    async def in_turn() -> Result:
        async with admitted:
            return await workspace_of(request).call_async(work)

    async def disconnected() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    working, leaving = asyncio.ensure_future(in_turn()), asyncio.ensure_future(disconnected())
    try:
        await asyncio.wait((working, leaving), return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise HTTPException(400, "The client disconnected.")
        return working.result()
    finally:
        working.cancel()
        leaving.cancel()


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


async def _caller(request: Request) -> Caller | None:
    caller: Caller | None = request.state.caller
    return caller


def workspace_of(request: Request) -> Workspace:
    """Acting for the caller whom the gate let in."""
    workspace: Workspace = request.state.workspace
    return workspace


async def _acting(request: Request) -> Workspace:
    return workspace_of(request)


ThisSite = Annotated[Site, Depends(_site)]
Who = Annotated[Caller, Depends(_caller)]
Anyone = Annotated[Caller | None, Depends(_caller)]
Acting = Annotated[Workspace, Depends(_acting)]
