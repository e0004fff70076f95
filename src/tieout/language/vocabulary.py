"""The word lists in data/, which know business English and no particular business."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def section(file: str, name: str) -> dict[str, Any]:
    """One table of a TOML file, with every text split at its commas into a tuple."""
    return {key: _split(value) for key, value in _load(file)[name].items()}


@cache
def name_words(name: str) -> frozenset[str]:
    """One of the lists in names.toml."""
    return frozenset(section("names", "lists")[name])


@cache
def _load(file: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / f"data/{file}.toml").read_text("utf-8"))


def _split(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _split(each) for key, each in value.items()}
    if isinstance(value, list):
        return tuple(map(_split, value))
    return tuple(filter(None, (" ".join(part.split()) for part in value.split(","))))
