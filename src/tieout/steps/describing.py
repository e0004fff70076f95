"""Make out what a table shows from its values and its SQL, when no Query says."""

import re

from tieout.answer import Table
from tieout.semantic.naming import split_name
from tieout.semantic.query import Column, Query
from tieout.semantic.results import ColumnKind, ResultColumn
from tieout.steps.digest import digest, is_number
from tieout.steps.evidence import Result
from tieout.steps.shape import Shape
from tieout.warehouse.rows import Rows

_MOMENT = re.compile(r"\d{4}-(\d\d|Q\d)(-\d\d(T[\d:.]+)?)?")
_KEY_WORDS = {"id", "key", "code", "no", "zip"}
_TIME_WORDS = {"year", "quarter", "month", "week"}
_FUNCTIONS = {"count_star": "count", "sum": "total", "avg": "average", "max": "highest", "min": "lowest"}


def described(table: Table) -> Result:
    """A Result that can be narrated and charted. Of a truncated table, it says only how many rows are shown."""
    columns = tuple(_column(name, [row[at] for row in table.rows]) for at, name in enumerate(table.columns))
    measures = [at for at, column in enumerate(columns) if column.kind == "measure"]
    labels = tuple(at for at in range(len(columns)) if at not in measures)
    orders = {at: way for at in measures if (way := _order([row[at] for row in table.rows]))}
    period = next((at for at in labels if columns[at].kind == "time"), None)
    grouped = bool(re.search(r"\bGROUP BY\b", table.sql))
    measure = next(iter(orders), measures[-1] if measures else None)
    ranked = measure in orders and period is None
    rising = ranked and orders[measure or 0] > 0
    shape = Shape(columns, grouped, labels, measure, period if grouped else None, 0, False, ranked, rising)
    rows = Rows(tuple(table.columns), [tuple(row) for row in table.rows], table.truncated, table.sql)
    return Result(Query("", tuple(Column("", name) for name in table.columns)), rows, table, shape, digest(rows, shape))


def _column(name: str, cells: list[object]) -> ResultColumn:
    """
    >>> [_column(name, [1]).words for name in ("unitPrice", "sum(o.unit_price)", "count_star()")]
    ['unit price', 'total unit price', 'count']
    """
    words = list(split_name(name))
    if call := re.fullmatch(r'(\w+)\((?:DISTINCT )?(?:\w+\.)?"?([\w ]*)"?\)', name):
        words = [_FUNCTIONS.get(call[1].lower(), call[1].lower()), *split_name(call[2])]
    present = [cell for cell in cells if cell is not None]
    kind: ColumnKind = "category"
    if present and all(isinstance(cell, str) and _MOMENT.fullmatch(cell) for cell in present):
        kind = "time"
    elif present and all(map(is_number, present)):
        whole = not call and all(isinstance(cell, int) for cell in present)
        last = words[-1] if whole and words and "per" not in words else ""
        kind = "key" if last in _KEY_WORDS else "time" if last in _TIME_WORDS else "measure"
    return ResultColumn(name, " ".join(words) or "value", kind, None, additive=False, ordered=kind == "time")


def _order(cells: list[object]) -> int:
    """1 if the values rise, -1 if they fall, or else 0."""
    values = [float(cell) for cell in cells if isinstance(cell, int | float)]
    if len(set(values)) < 2:
        return 0
    return -1 if values == sorted(values, reverse=True) else int(values == sorted(values))
