"""How many digits an answer's table gives to values that have no exact decimal form."""

import math
from dataclasses import replace

from tieout.semantic import query as q
from tieout.warehouse.rows import Rows

DECIMALS = 4
SIGNIFICANT_DIGITS = 3
_EXACT = ("count", "sum", "min", "max")


def with_quotients_rounded(query: q.Query, rows: Rows) -> Rows:
    """Averages and ratios get four decimals, or three significant digits if that is more. Sums stay exact."""
    quotients = {at for at, value in enumerate(query.select) if any(map(_divides, q.walk(value)))}
    if not quotients:
        return rows
    rounded = [tuple(_rounded(cell) if at in quotients else cell for at, cell in enumerate(row)) for row in rows.rows]
    return replace(rows, rows=rounded)


def _divides(node: q.Node) -> bool:
    if isinstance(node, q.Aggregate | q.Rollup | q.Across):
        return node.function not in _EXACT
    return isinstance(node, q.Share | q.Change | q.DateDiff | q.Metric) or getattr(node, "operator", None) == "/"


def _rounded(cell: object) -> object:
    """
    >>> _rounded(2 / 3), _rounded(2 / 30000)
    (0.6667, 6.67e-05)
    """
    if not isinstance(cell, float) or not math.isfinite(cell) or not cell:
        return cell
    return round(cell, max(DECIMALS, SIGNIFICANT_DIGITS - 1 - math.floor(math.log10(abs(cell)))))
