"""Learn about the whole of a long result while fetching little more than the rows that are shown."""

import math
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from tieout.answer import MAX_ROWS
from tieout.semantic import query as q
from tieout.semantic.kinds import field_of, unnamed
from tieout.semantic.model import SemanticModel
from tieout.warehouse.rows import Rows

Row = tuple[Any, ...]
Run = Callable[[str, int], Rows]

NAMED_TIES = 3
_USUAL_GROUPS = 12
_MORE_THAN_A_SCAN = re.compile(r"\b(WITH|JOIN|GROUP|ORDER|DISTINCT|OVER|LIMIT)\b|\(\s*SELECT")


@dataclass(frozen=True)
class Whole:
    """What a truncated result comes to."""

    count: int
    total: Any = None
    telling: tuple[Row, ...] = ()
    """Among these are rows with the highest and the lowest measure, and one of the first and of the last period."""
    highs: int = 0
    """How many rows have the highest measure."""
    lows: int = 0


def is_number(value: Any) -> bool:
    kind = type(value)
    return kind is int or (kind is Decimal and value.is_finite()) or (kind is float and math.isfinite(value))


def likely_groups(query: q.Query, model: SemanticModel) -> float:
    """Roughly how many groups or distinct rows there are before any filter. It only chooses how to fetch them."""
    by_table: dict[str, float] = defaultdict(lambda: 1)
    others = 1
    for key in map(unnamed, query.select if query.distinct else query.group_by):
        for part in q.walk(key) if isinstance(key, q.Joined) else [key]:
            if isinstance(part, q.Column):
                field = field_of(part, model)
                by_table[part.table] *= field.profile.distinct if field.profile else _USUAL_GROUPS
            else:
                others *= MAX_ROWS if isinstance(part, q.TimeBucket) and part.grain == "day" else _USUAL_GROUPS
    groups = others * math.prod(min(count, model.entities[table].rows) for table, count in by_table.items())
    return min(groups, max(model.entities[table].rows for table in (query.table, *by_table)))


def with_first_rows(sql: str, width: int, at: int | None, period: int | None, run: Run) -> tuple[Rows, Whole]:
    """In one statement, which works the result out once. The measure is column `at`, which must hold numbers."""
    found = run(_outline_sql(sql, _names(width), at, period), MAX_ROWS + 4 * NAMED_TIES)
    telling = [row[:width] for row in found.rows]
    count, total = found.rows[0][width : width + 2] if telling else (0, None)
    ties = {} if at is None else {row[at]: row[-1] for row in found.rows if is_number(row[at])}
    whole = Whole(count, total, tuple(telling), *(ties[end(ties)] for end in (max, min) if ties))
    shown = telling[:MAX_ROWS]
    return replace(found, rows=shown, truncated=count > MAX_ROWS, left_out=count - len(shown)), whole


def of_listing(sql: str, width: int, at: int, run: Run, *, floats: bool) -> Whole:
    """For the rows of a table, which may be too many to number. Its first rows have shown column `at` to be numbers."""
    names, measure = _names(width), _finite(at) if floats else f"c{at}"
    picks = " UNION ".join(
        f"(SELECT * FROM whole_result ORDER BY {measure} {way} NULLS LAST LIMIT {NAMED_TIES})"
        for way in ("DESC", "ASC")
    )
    ties = ", ".join(f"count(*) FILTER (c{at} = (SELECT {end}({measure}) FROM whole_result))" for end in ("max", "min"))
    # Scanning one table again for the column that is needed is quicker than keeping a copy of every column.
    kept = "" if _MORE_THAN_A_SCAN.search(sql) else "NOT "
    found = run(
        f"WITH whole_result({names}) AS {kept}MATERIALIZED ({sql}) SELECT * "
        f"FROM (SELECT count(*), sum({measure}), {ties} FROM whole_result) AS totals(n, total, highs, lows) "
        f"CROSS JOIN ({picks}) AS telling ORDER BY {names}",
        2 * NAMED_TIES,
    ).rows
    count, total, highs, lows = found[0][:4]
    if total is not None and not is_number(total):  # PostgreSQL's decimals can be NaN, which sorts above the highest.
        return Whole(count)
    return Whole(count, total, tuple(row[4:] for row in found), highs, lows)


def count_of(sql: str, run: Run) -> int:
    count: int = run(f"SELECT count(*) FROM ({sql}) AS result", 1).rows[0][0]
    return count


def _outline_sql(sql: str, names: str, at: int | None, period: int | None) -> str:
    """The first rows and the telling ones, each with the count, the total and how many rows share its measure."""
    ends = {} if at is None else {"measure": _finite(at)}
    if ends and period is not None:
        ends["period"] = f"CASE WHEN isfinite(c{at}) THEN c{period} END"
    values = "".join(f", {value} AS {name}" for name, value in ends.items())
    # Numbered in a SELECT of its own, since any other window may disturb the order.
    numbered = f"SELECT *, row_number() OVER () AS place{values} FROM ({sql}) AS result({names})"
    totals = "".join(f", min({name}) OVER () AS least_{name}, max({name}) OVER () AS most_{name}" for name in ends)
    totals += ", sum(measure) OVER () AS total" * bool(ends)
    summed = f"SELECT *, count(*) OVER () AS n{totals} FROM ({numbered}) AS numbered"
    shown = f"place <= {MAX_ROWS}"
    if not ends:
        return f"SELECT {names}, n, NULL FROM ({summed}) AS summed WHERE {shown} ORDER BY place"
    at_an_end = {name: f"{name} IN (least_{name}, most_{name})" for name in ends}
    named = (
        f"({test} AND row_number() OVER (PARTITION BY {name} ORDER BY place) <= {NAMED_TIES})"
        for name, test in at_an_end.items()
    )
    return (
        f"SELECT {names}, n, CASE WHEN place = 1 THEN total END, count(*) OVER (PARTITION BY measure) "
        f"FROM ({summed}) AS summed WHERE {' OR '.join([shown, *at_an_end.values()])} "
        f"QUALIFY {' OR '.join([shown, *named])} ORDER BY place"
    )


def _names(width: int) -> str:
    return ", ".join(f"c{position}" for position in range(width))


def _finite(at: int) -> str:
    return f"CASE WHEN isfinite(c{at}) THEN c{at} END"
