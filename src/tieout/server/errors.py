"""The one shape that every error takes."""

import re
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from tieout.access import AccessDenied
from tieout.answering.turn import UnknownThread
from tieout.desk.uploads import NameTaken
from tieout.errors import ConfigError, TieoutError
from tieout.predictions.results import NoPredictor
from tieout.store import NotFound, StoreError
from tieout.store.text import storable

_STATUSES: tuple[tuple[type[TieoutError], int], ...] = (
    (AccessDenied, 403),
    (NotFound, 404),
    (UnknownThread, 404),
    (NoPredictor, 404),
    (NameTaken, 409),
    (ConfigError, 409),
    (StoreError, 503),
)
# Python's own phrases for some of these differ between its versions.
_CODES = {400: "bad_request", 413: "too_large", 422: "invalid", 429: "rate_limited", 500: "bug", 503: "unavailable"}


class Failure(BaseModel):
    code: str
    message: str
    """Names the cause and the next move."""


class ErrorBody(BaseModel):
    error: Failure


def failure(status: int, message: str, headers: Mapping[str, str] | None = None, code: str = "") -> JSONResponse:
    code = code or _CODES.get(status) or re.sub(r"\W+", "_", HTTPStatus(status).phrase.lower())
    return JSONResponse(ErrorBody(error=Failure(code=code, message=storable(message))).model_dump(), status, headers)


def response_to(error: Exception) -> JSONResponse:
    match error:
        case HTTPException():
            return failure(error.status_code, str(error.detail), error.headers)
        case RequestValidationError():
            causes = (f"{'.'.join(map(str, each['loc']))[:80]}: {each['msg']}" for each in error.errors()[:5])
            return failure(422, "; ".join(causes))
        case TieoutError():
            status = next((status for kind, status in _STATUSES if isinstance(error, kind)), 400)
            return failure(status, str(error), code="misconfigured" if isinstance(error, ConfigError) else "")
    return failure(500, f"tieout hit a bug of its own ({type(error).__name__}). The server's log has the details.")


def handle_errors(app: FastAPI) -> None:
    async def handle(request: Request, error: Exception) -> JSONResponse:
        return response_to(error)

    for kind in (HTTPException, RequestValidationError, TieoutError, Exception):
        app.add_exception_handler(kind, handle)
