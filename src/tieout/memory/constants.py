"""The constants written into a stored step, and the same step with others in their place."""

import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

from sqlglot import exp

from tieout.memory.plan import StoredStep
from tieout.warehouse.guard.syntax import parse_query, regenerate

Scalar = int | float | str | date
Use = Literal["equal", "bound", "limit", "other"]

_DAY = re.compile(r"(\d{4}-\d\d-\d\d)((?:[ T](?:00:00(?::00)?|23:59:59(?:\.9+)?))?)")
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,17})(\.\d+)?")
_HOLDS_A_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?:[01]\d(?:[0-3]\d)?)?(?!\d)")
_FORMATTING = (exp.TimeToStr, exp.StrToTime, exp.DateTrunc, exp.TimestampTrunc, exp.Concat, exp.DPipe, exp.GroupConcat)
_SEEN_THROUGH = (exp.Cast, exp.Paren, exp.Interval)
_QUERY_CONSTANTS: dict[tuple[str, str], Use] = {
    ("one_of", "values"): "equal",
    ("during", "start"): "bound",
    ("during", "end"): "bound",
    ("open_at", "day"): "equal",
    ("query", "limit"): "limit",
    ("matches", "text"): "other",
    ("Predict", "top"): "limit",
    ("Predict", "case"): "other",
}


@dataclass(frozen=True)
class Constant:
    value: Scalar
    use: Use
    context: Hashable
    """The expression around it. A Query repeats one wherever it is selected, filtered and sorted by."""

    @property
    def is_dated(self) -> bool:
        """Whether it is, or may be, a day, a month or a year."""
        return isinstance(self.value, date) or (self.use != "limit" and bool(_HOLDS_A_YEAR.match(str(self.value))))


Change = Callable[[Constant], Scalar]


def constants(step: StoredStep) -> list[Constant]:
    found: list[Constant] = []

    def note(constant: Constant) -> Scalar:
        found.append(constant)
        return constant.value

    substituted(step, note)
    return list(dict.fromkeys(found))


def substituted(step: StoredStep, change: Change) -> StoredStep:
    match step["kind"]:
        case "sql":
            return step | {"sql": _in_sql(step["sql"], change)}
        case "query" | "computation":
            changed: StoredStep = _in_query(step, None, "", change)
            return changed
    return step


def labels(step: StoredStep) -> Iterator[str]:
    """The step's other text: what it names, and what it calls its results."""
    if step["kind"] == "sql":
        return _sql_labels(step["sql"])
    held = {constant.value for constant in constants(step)}
    return (text for text in _texts(step) if text not in held)


def _sql_labels(sql: str) -> Iterator[str]:
    for node in parse_query(sql).find_all(exp.Identifier, exp.Literal):
        if isinstance(node, exp.Identifier) or (
            isinstance(node, exp.Literal) and node.is_string and _use(node) is None
        ):
            yield node.name


def _texts(part: Any) -> Iterator[str]:
    if isinstance(part, dict):
        yield from (text for key in _fragments(part) for text in _sql_labels(f"SELECT {part[key]}"))
        part = [each for key, each in part.items() if key not in ("type", "class", "kind", "date", *_fragments(part))]
    if isinstance(part, list):
        yield from (text for each in part for text in _texts(each))
    elif isinstance(part, str):
        yield part


def _in_sql(sql: str, change: Change) -> str:
    tree, changed = parse_query(sql), False
    for node, use, context in [
        (each, use, hash(_user(each))) for each in tree.find_all(exp.Literal) if (use := _use(each))
    ]:
        value, rest = _read(node.name)
        if (new := change(Constant(value, use, context))) != value:
            node.set("this", f"{new}{rest}")
            changed = True
    return regenerate(tree, len(sql)) if changed else sql


def _fragments(part: dict[str, Any]) -> list[str]:
    """The fields in which part of a computation holds SQL."""
    return [key for key in ("sql", "where") if "class" in part and isinstance(part.get(key), str)]


def _in_fragment(sql: str, change: Change) -> str:
    return _in_sql(f"SELECT {sql}", change).removeprefix("SELECT").strip()


def _read(text: str) -> tuple[Scalar, str]:
    """A literal's value, and the time of day that follows a date."""
    try:
        if day := _DAY.fullmatch(text):
            return date.fromisoformat(day[1]), day[2]
    except ValueError:
        pass
    if number := _NUMBER.fullmatch(text):
        return float(text) if number[1] else int(text), ""
    return text, ""


def _user(literal: exp.Expr) -> exp.Expr:
    """The expression that does something with a literal."""
    node = literal.parent
    while isinstance(node, _SEEN_THROUGH):
        node = node.parent
    return node or literal


def _use(literal: exp.Literal) -> Use | None:
    """None for a literal that only lays the result out."""
    user = _user(literal)
    if isinstance(user, exp.EQ | exp.NEQ | exp.In):
        return "equal"
    if isinstance(user, exp.GT | exp.GTE | exp.LT | exp.LTE | exp.Between):
        return "bound"
    if isinstance(user, exp.Limit):
        return "limit"
    if isinstance(literal.parent, exp.Interval):
        return "bound"
    if isinstance(user, exp.Group | exp.Ordered | exp.DataTypeParam) or literal.arg_key == "decimals":
        return None
    if not literal.is_string:
        return None if isinstance(user, exp.Mul | exp.Div) and literal.name in ("100", "100.0", "1.0") else "other"
    is_label = isinstance(user, _FORMATTING) or literal.arg_key in ("true", "default", "unit")
    return None if is_label and not _HOLDS_A_YEAR.match(literal.name) else "other"


def _in_query(part: Any, use: Use | None, context: str, change: Change) -> Any:
    """`use` is how a plain value here would be used, and None where plain text is a name."""
    match part:
        case list():
            return [_in_query(each, use, context, change) for each in part]
        case {"date": str(day)}:
            return {"date": str(change(Constant(date.fromisoformat(day), use or "other", context)))}
        case {"timestamp": str(moment)}:
            return {"timestamp": change(Constant(moment, "other", context))}
        case {"type": "value"}:
            return part | {"value": _in_query(part["value"], use or "other", context, change)}
        case dict():
            part = part | {key: _in_fragment(part[key], change) for key in _fragments(part)}
            kind = part.get("type") or part.get("class", "")
            compared: Use | None = None
            if kind == "compare":
                compared = "equal" if part["operator"] in ("=", "!=") else "bound"
            return {
                key: each
                if key in ("type", "version", "operator")
                else _in_query(each, _QUERY_CONSTANTS.get((kind, key), compared), repr(part), change)
                for key, each in part.items()
            }
        case bool() | None:
            return part
        case str():
            return change(Constant(part, use, context)) if use else part
    return change(Constant(part, use or "other", context))
