"""The models that TIEOUT_MODEL names, and the accounts that they are reached with."""

import re
from dataclasses import dataclass
from typing import Literal, cast, get_args

from pydantic import AliasChoices, BaseModel, Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from tieout.errors import ConfigError, TieoutError

Provider = Literal["openai", "anthropic", "google", "groq", "ollama"]
Tier = Literal["tiny", "strong"]

STRONG_FROM_BILLIONS = 7
_SIZE = re.compile(r"(?<![a-z\d.])(\d+(?:\.\d+)?)([bm])(?![a-z\d])", re.I)


class ModelUnavailable(TieoutError):
    """A model could not be reached, or gave nothing usable."""


class NothingUsable(ModelUnavailable):
    """A model replied, and none of it could be used."""


class Accounts(BaseSettings):
    """The providers' own variables. They are read only once TIEOUT_MODEL names that provider's model."""

    model_config = SettingsConfigDict(env_file=".env", env_ignore_empty=True, extra="ignore")

    openai_api_key: SecretStr | None = None
    openai_base_url: str | None = None
    anthropic_api_key: SecretStr | None = None
    anthropic_base_url: str | None = None
    google_api_key: SecretStr | None = Field(
        default=None, validation_alias=AliasChoices("google_api_key", "gemini_api_key")
    )
    google_base_url: str | None = Field(default=None, validation_alias="google_gemini_base_url")
    groq_api_key: SecretStr | None = None
    groq_base_url: str | None = None
    ollama_api_key: SecretStr | None = None
    ollama_base_url: str | None = Field(default=None, validation_alias=AliasChoices("ollama_base_url", "ollama_host"))

    def key(self, provider: Provider) -> str | None:
        secret: SecretStr | None = getattr(self, f"{provider}_api_key")
        return secret.get_secret_value() if secret else None

    def url(self, provider: Provider) -> str | None:
        return cast(str | None, getattr(self, f"{provider}_base_url"))


@dataclass(frozen=True)
class Choice:
    provider: Provider
    name: str

    def __str__(self) -> str:
        return f"{self.provider}:{self.name}"


@dataclass(frozen=True)
class Pick:
    """A choice, once it is known which model that is and what it can do."""

    choice: Choice
    tier: Tier
    why: str
    local: bool = False
    """It runs on this machine, so nothing is masked."""
    context_tokens: int | None = None


class ModelStatus(BaseModel):
    setting: str
    """As written in TIEOUT_MODEL."""
    ready: bool
    why: str
    """Why this model and tier, or what stops it."""
    model: str | None = None
    tier: Tier | None = None
    masked: bool = True


def read_choices(written: str | None, setting: str = "TIEOUT_MODEL") -> tuple[Choice, ...]:
    """
    >>> [each.name for each in read_choices("openai:one, ollama:other:8b")]
    ['one', 'other:8b']
    """
    choices = []
    for each in filter(None, map(str.strip, (written or "").split(","))):
        provider, _, name = (part.strip() for part in each.partition(":"))
        if provider.lower() not in get_args(Provider) or not name:
            raise ConfigError(
                f'{setting}: "{each[:60]}" is not provider:name. The providers are {", ".join(get_args(Provider))}.'
            )
        choices.append(Choice(cast(Provider, provider.lower()), name))
    return tuple(choices)


def billions(name: str) -> float | None:
    """The number of parameters that a name states.

    >>> billions("small-1.7B-instruct"), billions("134.52M"), billions("mix-30b-a3b"), billions("large-4o")
    (1.7, 0.13452, 30.0, None)
    """
    sizes = [(unit.lower() == "b", float(size)) for size, unit in _SIZE.findall(name)]
    # A few millions are a context length: no model that small can write.
    found = [size if is_billions else size / 1000 for is_billions, size in sizes if is_billions or size > 50]
    return round(max(found), 6) if found else None
