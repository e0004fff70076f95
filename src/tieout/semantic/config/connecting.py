"""Add a server database to a workspace: its address to tieout.yaml, and its password to .env."""

import os
import re
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

from tieout.errors import ConfigError
from tieout.progress import Progress, unwatched
from tieout.semantic.config.editing import add_to_config
from tieout.semantic.config.format import FILE_NAME
from tieout.semantic.config.loading import load_config
from tieout.settings import load_settings
from tieout.warehouse import SourceOptions, Warehouse
from tieout.warehouse.catalog import StoredTable
from tieout.warehouse.names import snake_case
from tieout.warehouse.servers.address import ENV_FILE, URL, read_address

_SECRET_SETTING = re.compile(r"(?<=[?&])(\w*password)=([^&]*)")


@dataclass(frozen=True)
class Connected:
    name: str
    tables: list[StoredTable]
    variables: list[str]
    """Those that were written to .env."""


def connect(root: Path, options: SourceOptions, name: str | None = None, progress: Progress = unwatched) -> Connected:
    """Nothing is written unless the server could be read. Connecting to the same address again renews its password."""
    address = read_address(options.url, name or "new", root)
    name = name or snake_case("_".join(address.path)) or address.engine
    url, secrets = _without_secrets(options.url.strip(), name)
    entry = options.model_copy(update={"url": url})
    known = load_config(root).sources.get(name)
    if known and any(getattr(known, key) != given for key, given in entry if given):
        raise ConfigError(f'{FILE_NAME} has another source called "{name}". Edit it there, or choose a --name.')
    with closing(Warehouse(root, load_settings(), progress)) as warehouse:
        sources = {name: (known or entry).model_copy(update={"url": options.url})}
        catalog = warehouse.refresh(load_config(root).files, sources, reread=True)
    tables = [table for table in catalog.tables.values() if table.source]
    if not tables:
        raise ConfigError(f"{catalog.skipped[-1]} Nothing was added.")
    if secrets:
        _save(root / ENV_FILE, secrets)
    if not known:
        add_to_config(root, {"sources": {name: entry.model_dump(mode="json", exclude_defaults=True)}})
    return Connected(name, tables, list(secrets))


def lacks_password(url: str) -> bool:
    found = URL.fullmatch(url)
    return bool(found and found["user"] and found["password"] is None and not _SECRET_SETTING.search(url))


def with_password(url: str, password: str) -> str:
    found = URL.fullmatch(url)
    assert found is not None
    return f"{url[: found.end('user')]}:{quote(password, safe='')}{url[found.end('user') :]}"


def _without_secrets(url: str, name: str) -> tuple[str, dict[str, str]]:
    """
    >>> _without_secrets("mysql://ann:p%40ss@db/shop", "shop")
    ('mysql://ann:${TIEOUT_SHOP_PASSWORD}@db/shop', {'TIEOUT_SHOP_PASSWORD': 'p@ss'})
    """
    secrets = {}

    def variable(setting: str, value: str) -> str:
        if not value or re.fullmatch(r"\$\{\w+\}", value):
            return value
        key = re.sub(
            r"[^A-Z0-9]",
            lambda sign: "_" if sign[0].isascii() else f"{ord(sign[0]):X}",
            f"tieout_{name}_{setting}".upper(),
        )
        secrets[key] = unquote(value)
        return f"${{{key}}}"

    if (found := URL.fullmatch(url)) and found["password"]:
        url = url[: found.start("password")] + variable("password", found["password"]) + url[found.end("password") :]
    return _SECRET_SETTING.sub(lambda each: f"{each[1]}={variable(each[1], each[2])}", url), secrets


def _save(path: Path, secrets: dict[str, str]) -> None:
    from dotenv import set_key

    try:
        os.close(os.open(path, os.O_CREAT, 0o600))
        path.chmod(path.stat().st_mode & 0o770)
        for key, secret in secrets.items():
            set_key(path.resolve(), key, secret)
    except OSError as error:
        raise ConfigError(f"The password could not be written to {path}: {error.strerror}.") from None
