"""Health, for load balancers and containers. It needs no key, and answers even while files load."""

import asyncio
from typing import Literal

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from tieout.desk.readiness import State
from tieout.errors import TieoutError
from tieout.workspace import Workspace

_PATIENCE_S = 2.0

router = APIRouter(tags=["Session"])


class Health(BaseModel):
    status: Literal["ok", "degraded", "down"]
    """Down, with a 503, when the store cannot be used; degraded when another part has an error."""
    store: State = "ready"
    data: State = "loading"
    documents: State = "loading"
    predictors: State = "loading"
    model: Literal["ready", "none", "loading", "error"] = "loading"


class Doctor:
    """However many ask, one examination runs at a time."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._last = Health(status="ok")
        self._examining: asyncio.Future[Health] | None = None

    async def health(self) -> Health:
        if not self._examining or self._examining.done():
            self._examining = asyncio.ensure_future(asyncio.to_thread(self._examine))
        finished, _ = await asyncio.wait([self._examining], timeout=_PATIENCE_S)
        if not finished:
            return self._last.model_copy(update={"data": "loading"})
        self._last = finished.pop().result()
        return self._last

    def _examine(self) -> Health:
        parts = dict(self._workspace.desk.readiness()) | {"predictors": self._predictors(), "model": self._model()}
        status = "down" if parts["store"] == "error" else "degraded" if "error" in parts.values() else "ok"
        return Health.model_validate({"status": status, **parts})

    def _predictors(self) -> State:
        try:
            return "ready" if self._workspace.predictors() else "empty"
        except TieoutError:
            return "error"

    def _model(self) -> str:
        models = self._workspace.model_status()
        return "ready" if any(each.ready for each in models) else "error" if models else "none"


@router.get("/api/health", responses={503: {"model": Health}})
async def get_health(request: Request, response: Response) -> Health:
    """Whether the store, data, documents, predictors and model are ready."""
    health: Health = await request.app.state.doctor.health()
    response.status_code = 503 if health.status == "down" else 200
    return health
