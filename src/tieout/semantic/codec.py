"""A Query as JSON, for storing.

A node is an object whose "type" is its name in snake case, with each field that differs from its default.
A date is {"date": "2024-07-01"} and a timestamp {"timestamp": "2024-07-01T09:30:00"}. Stored queries must
load in every later release, so a node or field is never renamed, and a new field has a default.
"""

import re
from dataclasses import fields
from datetime import date, datetime
from typing import Any

from tieout.errors import QueryError
from tieout.semantic.query import Node, Query

VERSION = 1

_NAMES: dict[type, str] = {node: re.sub(r"(?<!^)(?=[A-Z])", "_", node.__name__).lower() for node in Node.__args__}
_NODES = {name: node for node, name in _NAMES.items()}


def dump_query(query: Query) -> dict[str, Any]:
    """
    >>> from tieout.semantic.query import Aggregate
    >>> dump_query(Query("sales", (Aggregate("count", "sales"),)))["select"]
    [{'type': 'aggregate', 'function': 'count', 'table': 'sales'}]
    """
    return {"version": VERSION, **_dump(query)}


def load_query(value: Any) -> Query:
    if not isinstance(value, dict) or value.get("type") != "query":
        raise QueryError("The stored value is not a query.")
    if value.get("version") != VERSION:
        raise QueryError("The stored query was written by a newer tieout. Upgrade to read it.")
    try:
        query: Query = _load({name: part for name, part in value.items() if name != "version"})
    except (KeyError, TypeError, ValueError) as error:
        raise QueryError(f"The stored query cannot be read by this version of tieout: {error}") from error
    return query


def _dump(node: Any) -> Any:
    if type(node) in _NAMES:
        given = ((field, getattr(node, field.name)) for field in fields(node))
        return {"type": _NAMES[type(node)]} | {
            field.name: _dump(value) for field, value in given if value != field.default
        }
    if isinstance(node, tuple):
        return [_dump(item) for item in node]
    if isinstance(node, date):
        return {"timestamp" if isinstance(node, datetime) else "date": node.isoformat()}
    return node


def _load(value: Any) -> Any:
    match value:
        case list():
            return tuple(map(_load, value))
        case {"type": name, **parts}:
            return _NODES[name](**{str(field): _load(part) for field, part in parts.items()})
        case {"date": text}:
            return date.fromisoformat(text)
        case dict():
            return datetime.fromisoformat(value["timestamp"])
    return value
