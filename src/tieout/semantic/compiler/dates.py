"""SQL for time buckets, parts of dates, and the time between two dates."""

from tieout.errors import QueryError
from tieout.semantic.compiler.text import Compound, labelled, operand
from tieout.semantic.kinds import DATES
from tieout.semantic.query import Grain, Part, TimeUnit
from tieout.warehouse.catalog import Kind

_LENGTHS: dict[Grain, tuple[int, str]] = {
    "day": (1, "DAY"),
    "week": (7, "DAY"),
    "month": (1, "MONTH"),
    "quarter": (3, "MONTH"),
    "fiscal_quarter": (3, "MONTH"),
    "year": (12, "MONTH"),
    "fiscal_year": (12, "MONTH"),
}
_DAYS_IN = {"week": 7, "month": 30.4375, "year": 365.25}
_SECONDS_IN = {"minute": 60, "hour": 3600}


def day_of(sql: str, kind: Kind) -> str:
    if kind not in DATES:
        raise QueryError(f"A date is needed here, but {sql} holds {kind} values.")
    return f"CAST({sql} AS DATE)" if kind == "timestamp" else sql


def bucket(grain: Grain, sql: str, kind: Kind, fiscal_year_start: int, later: int = 0) -> str:
    """The label of the bucket that holds the date, or of the one that comes `later` buckets after it."""
    if grain == "year" and kind == "integer":
        return Compound(f"{operand(sql)} + {later}") if later else sql
    day = day_of(sql, kind)
    length, unit = _LENGTHS[grain]
    shift = later * length + ((13 - fiscal_year_start) % 12 if grain.startswith("fiscal") else 0)
    if shift:
        sql = f"{operand(sql)} + INTERVAL '{shift}' {unit}"
    match grain:
        case "day":
            return f"CAST({sql} AS DATE)" if shift else day
        case "week":
            return f"CAST(date_trunc('week', {sql}) AS DATE)"
        case "year":
            return f"year({sql})"
    start = f"date_trunc('{grain.removeprefix('fiscal_')}', {sql})"
    if grain == "month":
        return labelled(f"strftime({start}, '%Y-%m')", start)
    prefix = "'FY' || " if grain.startswith("fiscal") else ""
    quarter = f" || '-Q' || CAST(quarter({start}) AS TEXT)" if grain.endswith("quarter") else ""
    return labelled(Compound(f"{prefix}strftime({start}, '%Y'){quarter}"), start)


def part_number(part: Part, sql: str, kind: Kind) -> str:
    """Monday and January are 1."""
    if part == "year" and kind == "integer":
        return sql
    if kind not in (("timestamp", "time") if part == "hour" else DATES):
        raise QueryError(f"{sql} holds {kind} values, which have no {part}.")
    return f"{'isodow' if part == 'weekday' else part}({sql})"


def part_shown(part: Part, sql: str, kind: Kind) -> str:
    if part in ("weekday", "month") and kind in DATES:
        return f"strftime({sql}, '{'%A' if part == 'weekday' else '%B'}')"
    return part_number(part, sql, kind)


def between(unit: TimeUnit, start: tuple[str, Kind], end: tuple[str, Kind]) -> str:
    if unit == "day" or unit in _DAYS_IN:
        days = f"date_diff('day', {day_of(*start)}, {day_of(*end)})"
        return days if unit == "day" else Compound(f"{days} / {_DAYS_IN[unit]}")
    if not (start[1] == end[1] == "time" or (start[1] in DATES and end[1] in DATES)):
        raise QueryError(f"There is no elapsed time from {start[0]} to {end[0]}: both must be dates or times.")
    seconds = f"epoch({end[0]}) - epoch({start[0]})"
    return Compound(seconds if unit == "second" else f"({seconds}) / {_SECONDS_IN[unit]}")
