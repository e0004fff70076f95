"""Put the server together."""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, FastAPI, Security
from fastapi.security import APIKeyHeader, HTTPBearer
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.gzip import GZipMiddleware

from tieout.mcp_server import HttpApp
from tieout.server import pages
from tieout.server.callers import VISITOR, Callers
from tieout.server.errors import ErrorBody, handle_errors
from tieout.server.gate import Gate
from tieout.server.limits import Turns
from tieout.server.routes import answers, chat, contents, health, predictions, session, threads
from tieout.server.settings import ServerSettings, load_server_settings
from tieout.server.site import Site, workspace_of
from tieout.settings import load_settings
from tieout.store import StoreError
from tieout.workspace import Workspace

VISITORS_KEPT = timedelta(days=1)
_TURNS = 16
_MODEL_TURNS = 64
"""A model's turn is mostly waiting."""
_CHORES = 2
_ERRORS: dict[int | str, dict[str, Any]] = {
    status: {"model": ErrorBody, "description": "The code and message say why."} for status in ("4XX", "5XX")
}


def create_app(
    workspace: Workspace, settings: ServerSettings | None = None, *, host: str = "127.0.0.1", public: bool = False
) -> FastAPI:
    """An ASGI app for the open workspace. `host` is where it will listen; beyond loopback it needs keys."""
    settings, store = settings or load_server_settings(), workspace.desk.store
    callers = Callers(store.keys, settings, host=host, public=public)
    model = ", ".join(each.setting for each in workspace.model_status()) or None
    turns = _MODEL_TURNS if model else _TURNS
    site = Site(
        workspace,
        store,
        settings,
        callers,
        host,
        public,
        model,
        first_planner="model" if load_settings().route == "model" else "parser",
        turns=Turns(turns),
        chores=asyncio.Semaphore(_CHORES),
    )

    mcp = HttpApp(workspace_of, site.turns.taken)

    @asynccontextmanager
    async def running(app: FastAPI) -> AsyncIterator[None]:
        # The default has a thread for each core and four more, and a turn holds one throughout.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(2 * turns + 8, "tieout"))
        sweeping = asyncio.create_task(_sweep(site))
        try:
            async with mcp.running():
                yield
        finally:
            sweeping.cancel()

    app = _routes(lifespan=running)
    app.state.site, app.state.doctor = site, health.Doctor(workspace)
    app.router.add_route("/mcp", mcp)  # type: ignore[arg-type]
    app.router.default = pages.WebApp()
    handle_errors(app)
    app.add_middleware(GZipMiddleware, minimum_size=2_000, compresslevel=4)
    app.add_middleware(Gate, site=site)
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=["Content-Disposition", "Retry-After"],
        )
    return app


def openapi() -> dict[str, Any]:
    """The API's description, which needs no workspace."""
    return _routes().openapi()


def _routes(**options: Any) -> FastAPI:
    app = FastAPI(
        title="tieout",
        version=version("tieout"),
        summary="Every number ties out to a query result, and every rule to a quote.",
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        responses=_ERRORS,
        generate_unique_id_function=lambda route: route.name,
        **options,
    )
    # The gate checks the key. These only tell OpenAPI how to send one.
    schemes = (APIKeyHeader(name="X-API-Key", auto_error=False), HTTPBearer(auto_error=False))
    api = APIRouter(prefix="/api", dependencies=[Security(scheme) for scheme in schemes])
    for part in (chat, threads, answers, contents, predictions):
        api.include_router(part.router)
    for router in (api, health.router, session.router, pages.reference):
        app.include_router(router)
    return app


async def _sweep(site: Site) -> None:
    """Every hour, delete what is kept only for a while."""
    while True:
        now = datetime.now(UTC)
        with suppress(StoreError):
            if site.public:
                await asyncio.to_thread(site.store.forget_users, VISITOR, now - VISITORS_KEPT)
            if days := site.settings.audit_days:
                await asyncio.to_thread(site.store.audit.expire, now - timedelta(days))
        await asyncio.sleep(3600)
