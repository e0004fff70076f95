"""Predictors: their scores, their predictions, and training them."""

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from tieout.predictions.results import Predictions, PredictorReport, PredictRequest
from tieout.server.gate import require_admin
from tieout.server.site import Acting, ThisSite, Who, attend

router = APIRouter(tags=["Predictions"])


class Scoring(PredictRequest, defer_build=False):
    """Give `key`, `where` or `case`; with none, every row is ranked. A `case` beside one row changes its inputs."""


class Training(BaseModel):
    target: str = Field(description="TABLE.COLUMN")


@router.get("/predictors")
def list_predictors(workspace: Acting) -> list[PredictorReport]:
    """The trained predictors that the caller may use, with their scores."""
    return workspace.predictors()


@router.post("/predictors", tags=["Admin"])
async def train_predictor(body: Training, workspace: Acting, caller: Who, site: ThisSite) -> PredictorReport:
    require_admin(caller)
    async with site.chores:
        return await run_in_threadpool(workspace.train, body.target)


@router.post("/predict")
async def predict(body: Scoring, request: Request, site: ThisSite) -> Predictions:
    """Score one row, the rows that meet a condition, or a case that is described."""
    return await attend(request, site.turns.taken(), lambda workspace: workspace.predict(**dict(body)))
