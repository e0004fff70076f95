"""Settings from the environment or a .env file."""

from typing import Any, Literal

from pydantic import PositiveFloat, PositiveInt, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from tieout.errors import ConfigError

Routing = Literal["auto", "parser", "model"]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TIEOUT_", env_file=".env", env_ignore_empty=True, extra="ignore")

    model: str | None = None
    research_model: str | None = None
    model_tier: Literal["auto", "tiny", "strong"] = "auto"
    model_timeout_s: PositiveFloat | None = None
    route: Routing = "auto"
    max_steps: PositiveInt = 20
    turn_budget_s: PositiveFloat | None = None
    prompt_tokens: PositiveInt = 8000
    tracing: bool = False
    state_url: str | None = None
    query_timeout_s: PositiveFloat = 30
    query_memory_mb: PositiveInt = 2048


def load_settings(**overrides: Any) -> Settings:
    """Read the settings; an override of None leaves its setting alone."""
    try:
        return Settings(**{name: value for name, value in overrides.items() if value is not None})
    except ValidationError as error:
        causes = (f"TIEOUT_{str(e['loc'][0]).upper()}: {e['msg']}" for e in error.errors())
        raise ConfigError("; ".join(causes)) from None
