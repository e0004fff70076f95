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
    return {"version": VERSION, **dump_part(query)}


def load_query(value: Any) -> Query:
    if not isinstance(value, dict) or value.get("type") != "query":
        raise QueryError("The stored value is not a query.")
    if value.get("version") != VERSION:
        raise QueryError("The stored query was written by a newer tieout. Upgrade to read it.")
    try:
        query: Query = load_part({name: part for name, part in value.items() if name != "version"})
    except (KeyError, TypeError, ValueError) as error:
        raise QueryError(f"The stored query cannot be read by this version of tieout: {error}") from error
    return query


def dump_part(node: Any) -> Any:
    """A node or a constant, for a stored value that has a version of its own."""
    if type(node) in _NAMES:
        given = ((field, getattr(node, field.name)) for field in fields(node))
        return {"type": _NAMES[type(node)]} | {
            field.name: dump_part(value) for field, value in given if value != field.default
        }
    if isinstance(node, tuple):
        return [dump_part(item) for item in node]
    if isinstance(node, date):
        return {"timestamp" if isinstance(node, datetime) else "date": node.isoformat()}
    return node


def load_part(value: Any) -> Any:
    """Raises KeyError, TypeError or ValueError for what `dump_part` did not write."""
    match value:
        case list():
            return tuple(map(load_part, value))
        case {"type": name, **parts}:
            return _NODES[name](**{str(field): load_part(part) for field, part in parts.items()})
        case {"date": text}:
            return date.fromisoformat(text)
        case dict():
            return datetime.fromisoformat(value["timestamp"])
    return value
