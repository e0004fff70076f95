"""Read tieout.yaml, and say exactly where it is wrong."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import BaseModel, ValidationError

from tieout.errors import ConfigError
from tieout.semantic.config.format import FILE_NAME, VERSION, Config, Place, name_place, offer_nearest

MAX_DEPTH = 12
MAX_VALUES = 1_000_000

_NOTHING = frozenset({"", "~", "null"})
_EXPECTED = {
    "string_type": "should be a single piece of text",
    "string_too_short": "should not be empty",
    "dict_type": "should be `name: value` lines",
    "model_type": "should be `name: value` lines",
    "tuple_type": "should be a list, such as [a, b]",
    "bool_parsing": "should be true or false",
    "int_parsing": "should be a whole number",
    "missing": "is required",
}


def load_config(root: Path) -> Config:
    """The workspace's tieout.yaml, or an empty one when there is none."""
    lines: dict[Place, int] = {}
    node = _compose(root / FILE_NAME)
    written = (node and _plain(node, (), lines)) or {}
    if isinstance(written, dict) and written.get("version", str(VERSION)) != str(VERSION):
        raise ConfigError(
            f"{name_place(('version',), lines)}: this release reads version {VERSION}, not {written['version']}. "
            "Upgrade tieout if the file comes from a later one."
        )
    try:
        config = Config.model_validate(written)
    except ValidationError as error:
        causes = (f"{name_place(each['loc'], lines)}: {_explain(each)}" for each in error.errors())
        raise ConfigError("\n".join(causes)) from None
    config.remember_lines(lines)
    return config


def _compose(path: Path) -> yaml.Node | None:
    try:
        node: yaml.Node | None = yaml.compose(path.read_bytes(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except FileNotFoundError:
        return None
    except OSError as error:
        raise ConfigError(f"{FILE_NAME} cannot be read: {error.strerror}.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise ConfigError(
            f"{FILE_NAME}{line}: {error.problem}. Indent with spaces, and put quotes around a value "
            'that holds ": " or starts with a sign such as %, * or a quote.'
        ) from None
    except yaml.YAMLError:
        raise ConfigError(f"{FILE_NAME} is not UTF-8 text. Save it as UTF-8.") from None
    return node


def _plain(node: yaml.Node, place: Place, lines: dict[Place, int]) -> Any:
    """Dicts, lists and text. Types come from the format, since YAML's own would make No false and 010 eight."""
    if len(place) > MAX_DEPTH or len(lines) > MAX_VALUES:
        raise ConfigError(f"{FILE_NAME} nests over {MAX_DEPTH} levels or holds over {MAX_VALUES:,} values.")
    if isinstance(node, yaml.ScalarNode):
        return None if not node.style and node.value in _NOTHING else node.value
    if isinstance(node, yaml.SequenceNode):
        lines.update({(*place, at): item.start_mark.line + 1 for at, item in enumerate(node.value)})
        return [_plain(item, (*place, at), lines) for at, item in enumerate(node.value)]
    entries: dict[str, Any] = {}
    for key, value in node.value:
        name = key.value if isinstance(key, yaml.ScalarNode) else "?"
        lines[*place, name] = key.start_mark.line + 1
        _merge(entries, name, _plain(value, (*place, name), lines), place, lines)
    return entries


def _merge(entries: dict[str, Any], name: str, value: Any, place: Place, lines: dict[Place, int]) -> None:
    """A pasted `files:` or `rules:` adds to the one already there, where plain YAML would drop the first."""
    if isinstance(entries.get(name), dict) and isinstance(value, dict):
        for inner, each in value.items():
            _merge(entries[name], inner, each, (*place, name), lines)
    elif entries.get(name) in (None, value):
        entries[name] = value
    else:
        raise ConfigError(f"{name_place((*place, name), lines)}: is given twice, with different values. Keep one.")


def _explain(error: Mapping[str, Any]) -> str:
    if error["type"] == "extra_forbidden":
        return f"unknown key. {offer_nearest(str(error['loc'][-1]), _keys_at(error['loc'][:-1]))}"
    cause = _EXPECTED.get(error["type"]) or error["msg"].removeprefix("Value error, ").removeprefix("Input ")
    if error["input"] is None and error["type"] != "missing":
        return "has no value."
    quotable = isinstance(error["input"], str) and "://" not in error["input"]  # A url may hold a password.
    return f'{cause} (found "{error["input"][:60]}").' if quotable else f"{cause}."


def _keys_at(place: Place) -> list[str]:
    section: type[BaseModel] = Config
    parts = iter(place)
    for part in parts:
        section = next(_sections_in(section.model_fields[str(part)].annotation), section)
        next(parts, None)  # The entry's name or position.
    return [field.alias or name for name, field in section.model_fields.items()]


def _sections_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _sections_in(argument)
