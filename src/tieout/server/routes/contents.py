"""What the workspace holds, and the routes that change it."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, UploadFile

from tieout.answering.describing import Schema
from tieout.checking import Report
from tieout.desk.completion import Completion
from tieout.desk.documents import Document, DocumentSummary
from tieout.desk.uploads import Upload
from tieout.server.gate import require_admin
from tieout.server.site import Acting, Who
from tieout.store.audit import AuditEntry


async def _admin(caller: Who) -> None:
    require_admin(caller)


router = APIRouter()
_reading = APIRouter(tags=["Workspace"])
_admins = APIRouter(tags=["Admin"], dependencies=[Depends(_admin)])


@_reading.get("/schema")
def get_schema(workspace: Acting) -> Schema:
    """The semantic model: tables and their columns, relationships, metrics and rules."""
    return workspace.schema()


@_reading.get("/suggestions")
def get_suggestions(workspace: Acting) -> list[str]:
    """Questions that this workspace can answer."""
    return workspace.suggestions()


@_reading.get("/complete")
def complete(workspace: Acting, q: Annotated[str, Query(max_length=2000)]) -> list[Completion]:
    """Names and stored values that the end of a half-typed question may be the start of."""
    return workspace.desk.complete(q)


@_reading.get("/check")
def get_check(workspace: Acting) -> Report:
    """How every file was read, and what needs attention. Not for a caller with a role."""
    workspace.principal.require_whole("check the workspace")
    return workspace.check()


@_reading.get("/documents")
def list_documents(workspace: Acting) -> list[DocumentSummary]:
    return workspace.desk.documents()


@_reading.get("/document")
def get_document(workspace: Acting, source: str, quote: Annotated[str, Query(max_length=2000)] = "") -> Document:
    """A document's text. Pass a citation's `source`, and its `snippet` as the quote to have it placed."""
    return workspace.desk.document(source, quote)


@_admins.post("/documents/reindex")
def reindex_documents(workspace: Acting) -> list[DocumentSummary]:
    """Index what has changed now, and wait until it can be searched."""
    workspace.desk.reindex()
    return workspace.desk.documents()


@_admins.get("/files")
def list_uploads(workspace: Acting) -> list[Upload]:
    return workspace.desk.uploads()


@_admins.post("/files", status_code=201)
def upload_file(file: UploadFile, workspace: Acting, replace: bool = False) -> Upload:
    """Add a data file or a document. A different upload of the same name is a 409, unless `replace` is set."""
    return workspace.desk.upload(file.filename or "", file.file, replace=replace)


@_admins.delete("/files/{name}", status_code=204)
def remove_upload(name: str, workspace: Acting) -> None:
    workspace.desk.remove_upload(name)


@_admins.get("/audit")
def read_audit(
    workspace: Acting,
    name: str | None = None,
    before: Annotated[int | None, Query(ge=0, lt=2**31, description="The last `sequence` of the page before.")] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> list[AuditEntry]:
    """Who asked what, and which SQL ran. Newest first."""
    return workspace.desk.store.audit.read(name=name, before=before, limit=limit)


router.include_router(_reading)
router.include_router(_admins)
