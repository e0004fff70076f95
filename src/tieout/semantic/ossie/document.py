"""The parts of an Ossie document that tieout reads. Whatever else it holds is passed over."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from tieout.errors import ConfigError
from tieout.semantic.config.sections import Listed, Texts

SPEC_VERSION = "0.2.0.dev0"
VENDOR = "TIEOUT"
"""Its extensions hold what Ossie has no place for, as the keys of tieout.yaml."""
MAX_BYTES = 20 * 2**20


def _by_dialect(written: Any) -> Any:
    if isinstance(written, str):
        return {"ANSI_SQL": written}
    listed: Any = written.get("dialects") if isinstance(written, dict) else written
    with suppress(TypeError, KeyError):
        return {str(each["dialect"]).upper(): each["expression"] for each in listed}
    raise ValueError("should list dialects, each with its expression")


class _Context(BaseModel):
    synonyms: Texts = ()


class _Extension(BaseModel):
    vendor_name: str = ""
    data: Any = None


class Part(BaseModel):
    name: str = ""
    description: str | None = None
    ai_context: _Context | str | None = None
    custom_extensions: Annotated[tuple[_Extension, ...], Listed] = ()

    @property
    def ours(self) -> dict[str, Any]:
        with suppress(StopIteration, TypeError, ValueError):
            return dict(json.loads(next(each.data for each in self.custom_extensions if each.vendor_name == VENDOR)))
        return {}

    @property
    def described(self) -> dict[str, Any]:
        synonyms = list(self.ai_context.synonyms) if isinstance(self.ai_context, _Context) else []
        given = {"synonyms": synonyms, "description": (self.description or "").strip()}
        return {key: value for key, value in given.items() if value}


class Defined(Part):
    """A field or a metric."""

    name: str = Field(min_length=1)
    expression: Annotated[dict[str, str], BeforeValidator(_by_dialect)]


class Dataset(Part):
    name: str = Field(min_length=1)
    source: str
    primary_key: Texts = ()
    fields: Annotated[tuple[Defined, ...], Listed] = ()


class Link(Part):
    start: str = Field(alias="from")
    to: str
    from_columns: Texts = Field(min_length=1)
    to_columns: Texts = Field(min_length=1)


class Model(Part):
    datasets: tuple[Dataset, ...]
    relationships: Annotated[tuple[Link, ...], Listed] = ()
    metrics: Annotated[tuple[Defined, ...], Listed] = ()


def read_models(path: Path) -> list[Model]:
    """With or without the `semantic_model:` wrapper."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ConfigError(f"{path} is larger than {MAX_BYTES // 2**20} MB.")
        text = path.read_text("utf-8-sig")
        written = json.loads(text) if path.suffix.lower() == ".json" else yaml.load(text, yaml.BaseLoader)
    except OSError as error:
        raise ConfigError(f"{path} cannot be read: {error.strerror}.") from None
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        raise ConfigError(f"{path} is not YAML or JSON: {' '.join(str(error).split())[:200]}") from None
    models = written.get("semantic_model", written) if isinstance(written, dict) else written
    try:
        return [Model.model_validate(each) for each in (models if isinstance(models, list) else [models])]
    except ValidationError as error:
        first = error.errors()[0]
        place = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in first["loc"]).lstrip(".")
        cause = first["msg"].removeprefix("Value error, ") if place else "it has no datasets"
        raise ConfigError(f"{path} is not an Ossie model: {f'{place}: ' * bool(place)}{cause}.") from None
