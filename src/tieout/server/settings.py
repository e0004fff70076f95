"""The server's settings, from the environment or a .env file."""

from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import Field, NonNegativeInt, PositiveInt, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode

from tieout.errors import ConfigError
from tieout.settings import Settings


class ServerSettings(BaseSettings):
    model_config = Settings.model_config

    api_key: SecretStr = SecretStr("")
    allowed_hosts: Annotated[tuple[str, ...], NoDecode] = ()
    cors_origins: Annotated[tuple[str, ...], NoDecode] = ()
    rate_limit: NonNegativeInt | None = None
    """Requests a minute for each user; 0 is no limit. The default depends on who is asking."""
    upload_mb: PositiveInt = 200
    export_rows: PositiveInt = 5_000_000
    audit_days: Annotated[int, Field(ge=1, le=36_500)] | None = None
    """How long the audit log keeps an entry. None is for ever."""

    @field_validator("allowed_hosts", "cors_origins", mode="before")
    @classmethod
    def _split(cls, value: Any) -> list[str]:
        items = value.split(",") if isinstance(value, str) else value
        return [item.strip().rstrip("/").lower() for item in items if item.strip()]

    @field_validator("allowed_hosts")
    @classmethod
    def _are_names(cls, hosts: tuple[str, ...]) -> tuple[str, ...]:
        if any(sign in host for host in hosts for sign in "/*"):
            raise ValueError("list each host by its name, such as tieout.example.com")
        return tuple(urlsplit(f"//{host}").hostname or host for host in hosts)

    @field_validator("cors_origins")
    @classmethod
    def _are_origins(cls, origins: tuple[str, ...]) -> tuple[str, ...]:
        for origin in map(urlsplit, origins):
            if origin.scheme not in ("http", "https") or not origin.hostname or origin.path or "*" in origin.netloc:
                raise ValueError("list each origin in full, such as https://bi.example.com")
        return origins


def load_server_settings() -> ServerSettings:
    try:
        return ServerSettings()
    except ValidationError as error:
        raise ConfigError("; ".join(f"TIEOUT_{str(e['loc'][0]).upper()}: {e['msg']}" for e in error.errors())) from None
