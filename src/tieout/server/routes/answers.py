"""What can be done with an answer: trace it, judge it, export it, and look behind its rows."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from pydantic import BaseModel, Field
from starlette.responses import FileResponse

from tieout.answer import Answer
from tieout.desk.export import Kind
from tieout.desk.records import Records
from tieout.events import Event
from tieout.server.site import Acting, ThisSite, attend
from tieout.store.threads import Verdict

Position = Annotated[int, Query(ge=0, le=1_000_000)]

_MEDIA_TYPES = {"csv": "text/csv", "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}
_VISITOR_EXPORT_ROWS = 50_000

router = APIRouter(prefix="/answers/{answer_id}", tags=["Answers"])


class Feedback(BaseModel):
    verdict: Verdict | None = Field(description="Null withdraws it.")


class Judged(Feedback):
    remembered: bool
    """Whether it changes how the question is answered from now on."""
    message: str


def _scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="tieout-export-") as folder:
        yield Path(folder)


@router.get("")
def get_answer(answer_id: str, workspace: Acting) -> Answer:
    return workspace.desk.history.require(answer_id).answer


@router.get("/trace")
def get_trace(answer_id: str, workspace: Acting) -> list[Annotated[Event, Field(discriminator="type")]]:
    """The turn's events as they were streamed, with each step's input, output and latency."""
    return workspace.desk.history.trace(answer_id)


@router.post("/feedback")
def give_feedback(answer_id: str, body: Feedback, workspace: Acting) -> Judged:
    """A verified plan is reused for those in the caller's role, and a rejected one is not."""
    workspace.desk.history.require(answer_id)
    if workspace.principal.guest:
        remembered, message = False, "Noted. The public demo does not learn from its visitors."
    elif body.verdict is None:
        workspace.forget(answer_id)
        remembered, message = False, "Withdrawn."
    else:
        outcome = (workspace.verify if body.verdict == "verified" else workspace.reject)(answer_id)
        remembered, message = outcome.remembered, outcome.message
    workspace.desk.store.threads.judge(workspace.principal, answer_id, body.verdict)
    return Judged(verdict=body.verdict, remembered=remembered, message=message)


@router.get(
    "/export", response_class=FileResponse, responses={200: {"content": {each: {} for each in _MEDIA_TYPES.values()}}}
)
async def export_table(
    answer_id: str,
    request: Request,
    site: ThisSite,
    folder: Annotated[Path, Depends(_scratch)],
    format: Kind = "csv",
    table: Position = 0,
) -> FileResponse:
    """The whole result, past the 1,000 rows that an answer holds."""
    max_rows = min(site.settings.export_rows, _VISITOR_EXPORT_ROWS) if site.public else site.settings.export_rows
    file = await attend(request, site.chores, lambda view: view.desk.export(answer_id, table, format, folder, max_rows))
    return FileResponse(file, media_type=_MEDIA_TYPES[format], filename=file.name)


@router.get("/records")
async def get_records(
    answer_id: str,
    request: Request,
    site: ThisSite,
    row: Position,
    table: Position = 0,
    column: Annotated[int | None, Query(ge=0, description="Which measure, when the row has several.")] = None,
) -> Records:
    """The stored rows behind one row of a result."""
    return await attend(request, site.turns.taken(), lambda view: view.desk.records(answer_id, table, row, column))
