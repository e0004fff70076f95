"""A plan as it is stored. Every later release must read it: a field is never renamed, and a new one has a default."""

import importlib
import json
from dataclasses import fields
from datetime import date
from typing import Any, Literal, assert_never

from pydantic import BaseModel, ValidationError

from tieout.errors import QueryError, TieoutError
from tieout.semantic.codec import _dump as dump_part
from tieout.semantic.codec import _load as load_part
from tieout.semantic.codec import dump_query, load_query
from tieout.steps.plan import CiteRule, Computation, RunQuery, RunSql, Search, Step

StoredStep = dict[str, Any]
_STEPS_PACKAGE = "tieout.steps."


class Stale(TieoutError):
    """A plan cannot be replayed. The message completes "it is not used, because ..."."""


class Premise(BaseModel, frozen=True, defer_build=True):
    """A step that others may have been written from: they hold only while it brings back the same."""

    step: StoredStep
    seen: str
    """A digest of what it brought back."""


class Plan(BaseModel, frozen=True, defer_build=True):
    version: Literal[1] = 1
    question: str
    planner: Literal["parser", "model"]
    steps: list[StoredStep]
    """The main result's first."""
    premises: list[Premise] = []
    tables: list[str]
    definitions: dict[str, str]
    """A digest of each definition that it relies on, by its place in the semantic model."""
    as_of: date
    extent: str
    """A digest of how far the dates of its tables reached."""
    values: list[str] = []
    """Texts that it compares with, and that the data held."""
    extremes: bool = False
    """It holds a number that was the lowest or highest of a column."""
    assumptions: str = ""
    first: bool
    """It answered the first question of a thread."""
    source: str | None = None
    """The answer whose plan this one replayed."""


def load_plan(stored: Any) -> Plan:
    try:
        return Plan.model_validate(stored)
    except ValidationError:
        raise Stale("it was saved by a newer tieout") from None


def dump_step(step: Step) -> StoredStep:
    """Raises Stale for a computation that holds more than query parts and plain values."""
    match step:
        case RunQuery(query):
            return {"kind": "query", "query": dump_query(query)}
        case RunSql(sql):
            return {"kind": "sql", "sql": sql}
        case Search(question):
            return {"kind": "search", "question": question}
        case CiteRule(rule):
            return {"kind": "cite", "rule": rule}
        case Computation():
            given = {field.name: dump_part(getattr(step, field.name)) for field in fields(step)}  # type: ignore[arg-type]
            stored = {
                "kind": "computation",
                "module": type(step).__module__,
                "name": type(step).__name__,
                "given": given,
            }
            try:
                if load_step(json.loads(json.dumps(stored))) == step:
                    return stored
            except TypeError:
                pass
            raise Stale("one of its steps cannot be stored")
        case _:
            assert_never(step)


def load_step(stored: StoredStep) -> Step:
    try:
        match stored:
            case {"kind": "query", "query": query}:
                return RunQuery(load_query(query))
            case {"kind": "sql", "sql": str(sql)}:
                return RunSql(sql)
            case {"kind": "search", "question": str(question)}:
                return Search(question)
            case {"kind": "cite", "rule": str(rule)}:
                return CiteRule(rule)
            case {"module": str(module), "name": str(name), "given": dict(given)} if module.startswith(_STEPS_PACKAGE):
                kind = getattr(importlib.import_module(module), name)
                if issubclass(kind, Computation):
                    computation: Computation[Any] = kind(**{key: load_part(part) for key, part in given.items()})
                    return computation
    except (AttributeError, ImportError, KeyError, QueryError, TypeError, ValueError):
        pass
    raise Stale("this version of tieout cannot read one of its steps")
