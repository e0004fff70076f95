"""How many digits an answer's table gives to values that have no exact decimal form."""

import math
import re
from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal

from tieout.answer import MAX_ROWS
from tieout.semantic import query as q
from tieout.semantic.model import SemanticModel
from tieout.warehouse.rows import Rows

DECIMALS = 4
SIGNIFICANT_DIGITS = 3
_HALF = Decimal("0.5")
_EXACT = ("count", "sum", "min", "max")
_DIVIDING_SQL = re.compile(r"/|\b(avg|mean|median|quantile|percentile|stddev|var|covar|corr|regr)\w*\s*\(", re.I)
_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")


def with_quotients_rounded(query: q.Query, rows: Rows, model: SemanticModel) -> Rows:
    """Averages and ratios get four decimals, or three significant digits if that is more. Sums stay exact."""
    quotients = {at for at, value in enumerate(query.select) if _divides(value, model)}
    if not quotients:
        return rows
    shown = [
        tuple(_rounded(cell) if at in quotients else cell for at, cell in enumerate(row))
        for row in rows.rows[:MAX_ROWS]
    ]
    return replace(rows, rows=shown, truncated=rows.truncated or len(rows.rows) > MAX_ROWS)


def _divides(value: q.Expression | None, model: SemanticModel) -> bool:
    """Filters are not looked into: a sum of the amounts above the average is still a sum."""
    match value:
        case q.Aggregate() | q.Rollup() | q.Across():
            return value.function not in _EXACT or _divides(value.of, model)
        case q.Arithmetic(operator, left, right):
            return operator == "/" or _divides(left, model) or _divides(right, model)
        case q.Change(of, relative):
            return relative or _divides(of, model)
        case q.Named(of) | q.Running(of):
            return _divides(of, model)
        case q.Subquery(inner):
            return _divides(inner.select[0], model)
        case q.Metric(name):
            return _is_dividing(model.metrics[name].sql)
        case q.Column(table, name):
            return _is_dividing(model.field(table, name).sql or "")
    return isinstance(value, q.Share | q.DateDiff)


def _is_dividing(sql: str) -> bool:
    return bool(_DIVIDING_SQL.search(_QUOTED.sub("", sql)))


def _rounded(cell: object) -> object:
    """A value that lies on the half is exact with one digit more, and keeps it.

    >>> _rounded(2 / 3), _rounded(2 / 30000), _rounded(1 / 32), _rounded(28.426249999999996), _rounded(0.123451)
    (0.6667, 6.67e-05, 0.03125, 28.42625, 0.1235)
    """
    if not isinstance(cell, float) or not math.isfinite(cell) or cell.is_integer():
        return cell
    exact = Decimal(repr(cell))
    places = max(DECIMALS, SIGNIFICANT_DIGITS - 1 - exact.adjusted())
    if abs((clean := Decimal(f"{cell:.14g}")).scaleb(places) % 1) == _HALF:
        return float(clean)
    return float(exact.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP))
