"""A step as JSON. Stored steps must load in every later release, so the names here never change."""

import importlib
from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from datetime import date
from typing import Any, assert_never

from tieout.errors import QueryError
from tieout.memory.plan import Stale, StoredStep
from tieout.semantic import codec
from tieout.semantic.query import Node
from tieout.steps.plan import CiteRule, Computation, RunQuery, RunSql, Search, Step

OpenPredictor = Callable[[str, dict[str, Any] | None], Any]
"""From a target, and any described case, to the step that scores with that target's predictor as it is now."""

# What computations are made of, each with the module that it is in. They are slow to import.
_CLASSES = {
    "ExplainChange": "tieout.steps.explain",
    "ForecastSeries": "tieout.steps.forecast",
    "Predict": "tieout.steps.predict",
    "Subject": "tieout.analysis.subject",
    "Span": "tieout.analysis.spans",
    "Dimension": "tieout.analysis.dimensions",
    "MetricDefinition": "tieout.semantic.model",
    "Rule": "tieout.semantic.model",
}


def dump_step(step: Step) -> StoredStep:
    """Raises Stale for a computation that is made of something with no stored form."""
    match step:
        case RunQuery(query):
            return {"kind": "query", "query": codec.dump_query(query)}
        case RunSql(sql):
            return {"kind": "sql", "sql": sql}
        case Search(question):
            return {"kind": "search", "question": question}
        case CiteRule(rule):
            return {"kind": "cite", "rule": rule}
        case Computation():
            return {"kind": "computation", "computation": _dump(step)}
        case _:
            assert_never(step)


def load_step(stored: StoredStep, open_predictor: OpenPredictor) -> Step:
    try:
        match stored:
            case {"kind": "query", "query": query}:
                return RunQuery(codec.load_query(query))
            case {"kind": "sql", "sql": str(sql)}:
                return RunSql(sql)
            case {"kind": "search", "question": str(question)}:
                return Search(question)
            case {"kind": "cite", "rule": str(rule)}:
                return CiteRule(rule)
            case {"kind": "computation", "computation": {"class": "Predict", "predictor": target, **parts}}:
                given = {str(name): _load(part) for name, part in parts.items()}
                scoring: Step = replace(
                    open_predictor(target, dict(given["case"]) if "case" in given else None), **given
                )
                return scoring
            case {"kind": "computation", "computation": computation}:
                computing: Step = _load(computation)
                return computing
    except (KeyError, QueryError, TypeError, ValueError):
        pass
    raise Stale("this version of tieout cannot read one of its steps")


def _dump(part: Any) -> Any:
    if isinstance(part, Node | date):
        return codec.dump_part(part)
    if isinstance(part, tuple):
        return [_dump(each) for each in part]
    if part is None or isinstance(part, bool | int | float | str):
        return part
    if (name := type(part).__name__) not in _CLASSES or not is_dataclass(part):
        raise Stale("one of its steps cannot be stored")
    given = {field.name: getattr(part, field.name) for field in fields(part)}
    if name == "Predict":  # A predictor is retrained, and what there is to warn of changes with it.
        given |= {"predictor": given["predictor"].card.report.target, "warnings": ()}
    return {"class": name} | {
        each.name: _dump(given[each.name]) for each in fields(part) if given[each.name] != each.default
    }


def _load(part: Any) -> Any:
    match part:
        case list():
            return tuple(map(_load, part))
        case {"class": name, **parts}:
            kind = getattr(importlib.import_module(_CLASSES[name]), name)
            return kind(**{str(field): _load(each) for field, each in parts.items()})
        case dict():
            return codec.load_part(part)
    return part
