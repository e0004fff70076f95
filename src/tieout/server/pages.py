"""The web app and the API's reference page. Neither loads anything from another host."""

import re
from importlib.resources import files
from pathlib import Path

from fastapi import APIRouter, Request
from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import Receive, Scope, Send

from tieout.server.gate import POLICY

STATIC = Path(__file__).with_name("static")

_PAGE = '<!doctype html><html lang="en"><meta charset="utf-8"><link rel="icon" href="data:,"><title>{}</title>{}</html>'
_UNBUILT = _PAGE.format(
    "tieout",
    '<p>The web app is not built. Run <code>make install</code>. The <a href="/docs">API</a> works without it.',
)
_REFERENCE = _PAGE.format(
    "tieout API",
    '<link rel="stylesheet" href="/docs/swagger-ui.css"><div id="api"></div>'
    '<script src="/docs/swagger-ui-bundle.js"></script><script src="/docs/start.js"></script>',
)
_START = 'SwaggerUIBundle({url: "/openapi.json", dom_id: "#api", validatorUrl: null, defaultModelsExpandDepth: 0});'
_NOT_THE_APPS = re.compile(r"(api|auth|mcp|docs|assets)(/|$)")

reference = APIRouter(prefix="/docs", include_in_schema=False)


@reference.get("")
async def swagger_page() -> HTMLResponse:
    policy = POLICY.replace("style-src 'self'", "style-src 'self' 'unsafe-inline'")
    return HTMLResponse(_REFERENCE, headers={"Content-Security-Policy": policy})


@reference.get("/{name}")
def swagger_file(name: str) -> Response:
    if name == "start.js":
        return Response(_START, media_type="text/javascript")
    if name not in ("swagger-ui.css", "swagger-ui-bundle.js"):
        raise HTTPException(404)
    return FileResponse(str(files("fastapi_offline") / "static" / name), headers={"Cache-Control": "max-age=86400"})


class WebApp(StaticFiles):
    """Answers whatever no route does. An address that names no file is one of the app's own, such as a thread's."""

    def __init__(self) -> None:
        super().__init__(directory=STATIC, check_dir=False)
        self.config_checked = True

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            await super().__call__(scope, receive, send)

    async def get_response(self, path: str, scope: Scope) -> Response:
        name = Path(path).as_posix()
        try:
            response = await super().get_response(path, scope)
        except HTTPException:
            is_page = not Path(path).suffix or "text/html" in Request(scope).headers.get("accept", "")
            if _NOT_THE_APPS.match(name) or not is_page or scope["method"] not in ("GET", "HEAD"):
                raise HTTPException(404, "There is nothing at this address. See /docs.") from None
            try:
                response = await super().get_response("index.html", scope)
            except HTTPException:
                return HTMLResponse(_UNBUILT)
        hashed = name.startswith("assets/")
        response.headers["Cache-Control"] = "public, max-age=31536000, immutable" if hashed else "no-cache"
        return response
