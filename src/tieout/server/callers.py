"""Who is calling: by a key, by a session's cookie, as a visitor, or as the owner of a server that has no keys."""

import hashlib
import hmac
import ipaddress
from dataclasses import dataclass

from starlette.requests import HTTPConnection

from tieout.access import OWNER, Principal
from tieout.errors import ConfigError
from tieout.server.settings import ServerSettings
from tieout.store.keys import SHARED, Key, Keys
from tieout.store.text import storable

VISITOR = "visitor:"
"""No key's name can start so."""
VISITOR_COOKIE = "tieout_visitor"
_UNGUESSABLE_CHARS = 32


@dataclass(frozen=True)
class Caller:
    name: str
    role: str | None = None
    admin: bool = False
    guest: bool = False

    def principal(self, via: str) -> Principal:
        return Principal(self.name, self.role, via=via, guest=self.guest)


class Callers:
    """Every method may read the store, so none belongs on the event loop."""

    def __init__(self, keys: Keys, settings: ServerSettings, *, host: str, public: bool) -> None:
        self._keys, self._shared, self._public = keys, settings.api_key.get_secret_value(), public
        self._locked = bool(self._shared)
        self.guessable = 0 < len(self._shared) < _UNGUESSABLE_CHARS
        """Slowing guesses also stops right keys from that address, so it is done only when there is need."""
        if public and self._shared:
            raise ConfigError("--public lets anyone in, and TIEOUT_API_KEY is set to keep them out. Choose one.")
        others = [name for name in (host, *settings.allowed_hosts) if not is_loopback(name)]
        if others and not public:
            if not self._shared and all(key.revoked_at for key in keys.all()):
                raise ConfigError(
                    f"Serving on {others[0] or 'every address'} would let other machines in, and there is no key to "
                    "ask them for. Make one with `tieout keys create NAME`, or set TIEOUT_API_KEY."
                )
            self._locked = True

    def need_keys(self) -> bool:
        """The first key that is made locks a running server."""
        self._locked = self._locked or (not self._public and self._keys.ever_made())
        return self._locked

    def identify(self, request: HTTPConnection) -> Caller | None:
        if not self.need_keys():
            return Caller(OWNER.name, admin=True)
        if secret := presented_key(request):
            key = self._find(secret)
        else:
            token = request.cookies.get(session_cookie(request))
            key = self._keys.in_session(token, self._shared) if token else None
        return _holder(key) if key else None

    def sign_in(self, secret: str) -> tuple[Caller, str] | None:
        """The caller, and the token for their cookie."""
        key = None if self._public else self._find(secret.strip())
        return (_holder(key), self._keys.start_session(key, self._shared)) if key else None

    def sign_out(self, request: HTTPConnection) -> None:
        if token := request.cookies.get(session_cookie(request)):
            self._keys.end_session(token, self._shared)

    def _find(self, secret: str) -> Key | None:
        if self._shared and hmac.compare_digest(storable(secret).encode(), storable(self._shared).encode()):
            return SHARED
        return self._keys.find(secret)


def _holder(key: Key) -> Caller:
    return Caller(key.name, key.role, key.admin)


def visitor(token: str) -> Caller:
    """The name is a digest, so that the audit log does not hold what would open their threads."""
    return Caller(VISITOR + hashlib.sha256(storable(token).encode()).hexdigest()[:32], guest=True)


def presented_key(request: HTTPConnection) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return request.headers.get("x-api-key") or (token.strip() if scheme.lower() == "bearer" else "")


def session_cookie(request: HTTPConnection) -> str:
    """Browsers share cookies between ports, so two servers on one machine would sign each other out."""
    port = request.headers.get("host", "").rpartition(":")[2]
    return f"tieout_session_{port}" if port.isdecimal() else "tieout_session"


def is_loopback(host: str) -> bool:
    """
    >>> [is_loopback(host) for host in ("localhost", "127.0.0.2", "::1", "0.0.0.0", "", "localhost.example.com")]
    [True, True, True, False, False, False]
    """
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
