"""Where a server is and how to log in. No message from here quotes the URL."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qsl, quote, unquote

from tieout.errors import ConfigError

ENV_FILE = ".env"
_ENGINES = {
    "postgresql": "postgresql",
    "postgres": "postgresql",
    "mysql": "mysql",
    "mariadb": "mysql",
    "trino": "trino",
}
_PORTS = {"postgresql": 5432, "mysql": 3306, "trino": 8080}
_FILES = ("ssl_ca", "ssl_cert", "ssl_key", "sslrootcert", "sslcert", "sslkey", "sslcrl")
_VARIABLE = re.compile(r"\$\{(\w+)\}")
# The password runs to the last @ that a host could follow, so one that was pasted in unescaped is still read whole.
URL = re.compile(
    r"(?P<scheme>[a-z]+)(?:\+\w+)?://(?:(?P<user>[^:/?]*)(?::(?P<password>.*))?@)?"
    r"(?P<host>\[[\w:.]+\]|[\w.%${}-]*)(?::(?P<port>\d{1,5}|\$\{\w+\}))?(?:/(?P<path>[^?@]*))?(?:\?(?P<query>[^@]*))?",
    re.DOTALL,
)


@dataclass(frozen=True)
class Address:
    engine: str
    host: str
    port: int
    user: str
    path: tuple[str, ...]
    """The database; for Trino, the catalog and the schema."""
    password: str = field(default="", repr=False)
    settings: dict[str, str] = field(default_factory=dict, repr=False)

    @property
    def place(self) -> str:
        return f"{self.host or 'this machine'}:{self.port}"

    def scrubbed(self, message: str) -> str:
        secrets = (self.password, *(value for name, value in self.settings.items() if "password" in name))
        for secret in filter(None, secrets):
            message = message.replace(secret, "***").replace(quote(secret, safe=""), "***")
        return message


def read_address(url: str, source: str, root: Path) -> Address:
    """
    >>> read_address("postgres://ann:p@s/s#@db.example.com/sales", "shop", Path())
    Address(engine='postgresql', host='db.example.com', port=5432, user='ann', path=('sales',))
    """

    def filled(text: str) -> str:
        return _VARIABLE.sub(lambda found: _variable(found[1], source, root), text)

    whole = "://" not in url
    found = URL.fullmatch((filled(url) if whole else url).strip())
    if found is None or found["scheme"] not in _ENGINES:
        raise ConfigError(
            f'The url of the source "{source}" cannot be read. Write it as '
            "postgresql://USER:PASSWORD@HOST:PORT/DATABASE, or likewise with mysql:// or trino://."
        )
    # Variables are filled in part by part, so their values need no escaping.
    fill = str if whole else filled
    user, password, host, port = (fill(unquote(found[part] or "")) for part in ("user", "password", "host", "port"))
    settings = {name: fill(value) for name, value in parse_qsl(found["query"] or "")}
    settings |= {name: _file(value, name, source, root) for name, value in settings.items() if name in _FILES}
    path = tuple(fill(unquote(part)) for part in (found["path"] or "").split("/") if part)
    engine = _ENGINES[found["scheme"]]
    if port and not (port.isdecimal() and 0 < int(port) < 2**16):
        raise ConfigError(f'The port of the source "{source}" should be a number from 1 to 65535.')
    if not host and engine != "postgresql":
        raise ConfigError(f'The url of the source "{source}" names no host.')
    user, password = settings.pop("user", user), settings.pop("password", password)
    usual_port = 443 if engine == "trino" and password else _PORTS[engine]
    return Address(engine, host.strip("[]"), int(port or usual_port), user, path, password, settings)


def _file(given: str, setting: str, source: str, root: Path) -> str:
    """A relative path starts from the workspace, or else from the current directory."""
    if (setting, given) == ("sslrootcert", "system"):
        return given
    for file in (root / Path(given).expanduser(), Path(given).absolute()):
        if os.access(file, os.R_OK):
            return str(file)
    raise ConfigError(f'The {setting} of the source "{source}" names a file that cannot be read: {given[:200]}')


def _variable(name: str, source: str, root: Path) -> str:
    if name in os.environ:
        return os.environ[name]
    from dotenv import dotenv_values

    for file in (root / ENV_FILE, Path(ENV_FILE)):
        if os.access(file, os.R_OK) and (value := dotenv_values(file, interpolate=False).get(name)) is not None:
            return value
    raise ConfigError(
        f'The source "{source}" needs ${{{name}}}. Set it in the environment, or in the workspace\'s .env.'
    )
