"""What all requests to one server share, and what a route can ask for."""

import asyncio
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from tieout.answer import Route
from tieout.server.callers import Caller, Callers
from tieout.server.limits import Turns
from tieout.server.settings import ServerSettings
from tieout.store import Store
from tieout.workspace import Workspace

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


async def disconnected(request: Request) -> None:
    """Returns when the client has gone."""
    while (await request.receive())["type"] != "http.disconnect":
        pass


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
