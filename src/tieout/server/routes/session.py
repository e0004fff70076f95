"""A browser's session. These routes need no key, and so are not under /api."""

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from tieout.server.callers import Caller, session_cookie
from tieout.server.site import Anyone, Site, ThisSite
from tieout.store.keys import SESSION_LIFE

router = APIRouter(tags=["Session"])


class SignIn(BaseModel):
    key: str


class Session(BaseModel):
    signed_in: bool
    needs_key: bool
    public: bool
    version: str
    name: str | None = None
    role: str | None = None
    admin: bool = False
    """May upload, re-index, train and read the audit log."""
    workspace: str | None = None
    """The folder's name."""
    model: str | None = None
    upload_mb: int | None = None


@router.get("/auth/session")
def get_session(request: Request, caller: Anyone, site: ThisSite) -> Session:
    """Who the caller is. Being signed out is not an error."""
    return _session(request, caller, site)


@router.post("/auth/session")
def sign_in(body: SignIn, request: Request, response: Response, site: ThisSite) -> Session:
    """Trade a key for an HttpOnly cookie."""
    if not (found := site.callers.sign_in(body.key)):
        raise HTTPException(401, "That key is not known, or was revoked.", {"WWW-Authenticate": "Bearer"})
    caller, token = found
    site.callers.sign_out(request)
    site.store.audit.add(caller.principal("http"), "sign_in", "")
    response.set_cookie(
        session_cookie(request),
        token,
        max_age=int(SESSION_LIFE.total_seconds()),
        httponly=True,
        samesite="strict",
        secure=request.scope["scheme"] == "https" or request.headers.get("origin", "").startswith("https:"),
    )
    return _session(request, caller, site)


@router.delete("/auth/session", status_code=204)
def sign_out(request: Request, response: Response, site: ThisSite) -> None:
    site.callers.sign_out(request)
    response.delete_cookie(session_cookie(request), httponly=True, samesite="strict")


def _session(request: Request, caller: Caller | None, site: Site) -> Session:
    anyone = Session(
        signed_in=caller is not None,
        needs_key=site.callers.need_keys(),
        public=site.public,
        version=request.app.version,
    )
    if caller is None:
        return anyone
    own = {"name": caller.name, "role": caller.role, "admin": caller.admin, "workspace": site.workspace.root.name}
    return anyone.model_copy(
        update=own | {"model": site.model, "upload_mb": site.settings.upload_mb if caller.admin else None}
    )
