"""The caller's threads and pinned questions."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, StringConstraints

from tieout.desk.history import Thread
from tieout.server.site import Acting
from tieout.store.text import MAX_TITLE_CHARS
from tieout.store.threads import Pin, ThreadSummary

Title = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_TITLE_CHARS)]

router = APIRouter()
_threads = APIRouter(prefix="/threads", tags=["Threads"])
_pins = APIRouter(prefix="/pins", tags=["Pins"])


class NewThread(BaseModel):
    title: Title = ""


class NewTitle(BaseModel):
    title: Annotated[Title, StringConstraints(pattern=r"[^\s\x00-\x1f]")]


class NewPin(BaseModel):
    answer_id: str
    title: Title = ""


class Cleared(BaseModel):
    deleted: int


@_threads.get("")
def list_threads(
    workspace: Acting,
    q: Annotated[str, Query(max_length=200, description="Words that its title or questions must hold.")] = "",
    limit: Annotated[int, Query(ge=1, le=1000)] = 200,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> list[ThreadSummary]:
    """The most recently used first."""
    return workspace.desk.store.threads.search(workspace.principal, q, limit, offset)


@_threads.post("", status_code=201)
def create_thread(workspace: Acting, body: NewThread | None = None) -> ThreadSummary:
    """Optional: a question with no `thread_id` starts a thread by itself."""
    return workspace.desk.store.threads.create(workspace.principal, body.title if body else "")


@_threads.delete("")
def clear_threads(workspace: Acting) -> Cleared:
    """Delete all the caller's threads. Pins and the audit log stay."""
    return Cleared(deleted=workspace.desk.store.threads.clear(workspace.principal))


@_threads.get("/{thread_id}")
def get_thread(thread_id: str, workspace: Acting) -> Thread:
    return workspace.desk.history.thread(thread_id)


@_threads.patch("/{thread_id}")
def rename_thread(thread_id: str, body: NewTitle, workspace: Acting) -> ThreadSummary:
    return workspace.desk.store.threads.rename(workspace.principal, thread_id, body.title)


@_threads.delete("/{thread_id}", status_code=204)
def delete_thread(thread_id: str, workspace: Acting) -> None:
    workspace.desk.store.threads.delete(workspace.principal, thread_id)


@_pins.get("")
def list_pins(workspace: Acting) -> list[Pin]:
    return workspace.desk.store.threads.pins(workspace.principal)


@_pins.post("", status_code=201)
def create_pin(body: NewPin, workspace: Acting) -> Pin:
    """Pin an answer's question, with whatever it followed on from."""
    return workspace.desk.history.pin(body.answer_id, body.title)


@_pins.patch("/{pin_id}")
def rename_pin(pin_id: str, body: NewTitle, workspace: Acting) -> Pin:
    pin = workspace.desk.history.pinned(pin_id)
    return pin.model_copy(update={"title": rename_thread(pin.id, body, workspace).title})


@_pins.delete("/{pin_id}", status_code=204)
def delete_pin(pin_id: str, workspace: Acting) -> None:
    delete_thread(workspace.desk.history.pinned(pin_id).id, workspace)


router.include_router(_threads)
router.include_router(_pins)
