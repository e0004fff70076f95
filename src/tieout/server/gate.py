"""The checks that every request passes before its body is read. A new route is behind them without asking."""

import ipaddress
import re
import secrets

from starlette._utils import get_route_path
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tieout.access import OWNER
from tieout.errors import TieoutError
from tieout.server.callers import VISITOR_COOKIE, Caller, is_loopback, presented_key, visitor
from tieout.server.errors import response_to
from tieout.server.limits import Allowances, limited
from tieout.server.site import Site

BODY_MB = 1
USER_RATE = 600
OWNER_RATE = 12_000
"""The owner's key may stand for a whole team or another program."""
STRANGER_RATE = 300
VISITOR_WORK_RATE = 30

POLICY = (
    "default-src 'self'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; font-src 'self'; "
    "connect-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_GUARDED = re.compile(r"/(api|mcp|auth)(/|$)")
_UNAUTHORIZED = "This needs a key. Send it as X-API-Key or as a bearer token, or sign in."


class Gate:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app, self._site, self._settings = app, site, site.settings
        self._allowances = Allowances()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request, path = HTTPConnection(scope), get_route_path(scope)
        known = request.cookies.get(VISITOR_COOKIE, "")
        token = known or (secrets.token_urlsafe(32) if self._site.public else "")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                if token != known and not path.startswith("/assets/"):  # Which shared caches may keep.
                    secure = "; Secure" * (scope["scheme"] == "https")
                    headers.append("Set-Cookie", f"{VISITOR_COOKIE}={token}; HttpOnly; Path=/; SameSite=Lax{secure}")
            await send(message)

        try:
            self._check_host(request, path)
            if _GUARDED.match(path):
                self._check_origin(request)
                if path != "/api/health":
                    await self._admit(request, path, token)
            receive = self._limit_body(request, path, receive)
        except (HTTPException, TieoutError) as refusal:
            await response_to(refusal)(scope, receive, send_with_headers)
        else:
            await self._app(scope, receive, send_with_headers)

    def _check_host(self, request: HTTPConnection, path: str) -> None:
        """Another site can point its own name at this machine. Its page then has no key, but may need none."""
        allowed = self._settings.allowed_hosts
        if not is_loopback(self._site.host) and (not allowed or path == "/api/health"):
            return
        host = request.headers.get("host", "")
        name = re.sub(r":\d+$", "", host).strip("[]").lower()
        if not is_loopback(name) and name not in allowed:
            raise HTTPException(403, f'This server does not answer to "{host[:80]}". See TIEOUT_ALLOWED_HOSTS.')

    def _check_origin(self, request: HTTPConnection) -> None:
        origin, allowed = request.headers.get("origin"), self._settings
        if origin is None:
            # A browser sends no Origin for another site's image or link, but does say whose it is.
            welcome = request.headers.get("sec-fetch-site", "none") in ("same-origin", "none")
        else:
            own = origin.lower().partition("://")[2] == request.headers.get("host", "?").lower()
            welcome = own or origin.lower() in allowed.cors_origins
        if not welcome:
            raise HTTPException(403, "Another site's page may not call this server. See TIEOUT_CORS_ORIGINS.")

    async def _admit(self, request: HTTPConnection, path: str, token: str) -> None:
        address, caller = _address(request), None
        signing_in = path.startswith("/auth")
        if self._site.public:
            caller = visitor(token)
        else:
            offers_key = bool(presented_key(request)) or (signing_in and request.scope["method"] == "POST")
            guessing = offers_key and self._site.callers.guessable
            if guessing:  # Before the key is looked at, or the refusal would only say which guesses were wrong.
                self._allowances.require(f"wrong {address}", STRANGER_RATE)
            caller = await run_in_threadpool(self._site.callers.identify, request)
            if guessing and (caller is None or signing_in):
                self._allowances.spend(f"wrong {address}", STRANGER_RATE)
        request.state.caller = caller
        if caller is None:
            if signing_in:
                return
            raise HTTPException(401, _UNAUTHORIZED, {"WWW-Authenticate": "Bearer"})
        self._spend(caller, address, request.scope["method"] == "POST" or path.endswith(("/export", "/records")))
        request.state.workspace = self._site.workspace.acting_for(caller.principal("mcp" if path == "/mcp" else "http"))

    def _spend(self, caller: Caller, address: str, is_work: bool) -> None:
        rate = self._settings.rate_limit
        if not caller.guest:
            usual = OWNER_RATE if caller.name == OWNER.name else USER_RATE
            self._allowances.spend(f"user {caller.name}", usual if rate is None else rate)
            return
        # A visitor can drop their cookie, so it is their address that counts.
        self._allowances.spend(f"visitor {address}", STRANGER_RATE if rate is None else rate)
        if is_work and rate is None:
            self._allowances.spend(f"work {address}", VISITOR_WORK_RATE)

    def _limit_body(self, request: HTTPConnection, path: str, receive: Receive) -> Receive:
        if (request.scope["method"], path) != ("POST", "/api/files"):
            return limited(request, receive, BODY_MB)
        require_admin(request.state.caller)
        return limited(request, receive, self._settings.upload_mb, "See TIEOUT_UPLOAD_MB.")


def require_admin(caller: Caller) -> None:
    if not caller.admin:
        advice = "The public demo is read-only." if caller.guest else "It takes a key made with --admin."
        raise HTTPException(403, f"You may not do that. {advice}")


def _address(request: HTTPConnection) -> str:
    """One subscriber holds a whole /64 of IPv6 addresses."""
    host = request.client.host if request.client else ""
    try:
        address = ipaddress.IPv6Address(host)
    except ValueError:
        return host
    return str(address.ipv4_mapped or int(address) >> 64)
