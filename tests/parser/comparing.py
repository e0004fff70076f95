from collections import Counter
from datetime import date
from decimal import Decimal
from itertools import permutations


def same_rows(found, expected, *, ordered=False):
    """Whether some choice of the found columns holds the expected rows. An answer may show more than was asked."""
    found, expected = ([tuple(map(_plain, row)) for row in rows] for rows in (found, expected))
    if not expected or len(found) != len(expected):
        return False
    gather = list if ordered else Counter
    return any(
        gather(tuple(row[at] for at in chosen) for row in found) == gather(expected)
        for chosen in permutations(range(len(found[0])), len(expected[0]))
    )


def _plain(cell):
    if isinstance(cell, int | float | Decimal):
        # The nudge keeps a sum that ends in a 5 from rounding either way with the order of its terms.
        return round(float(cell) + 1.234e-7, 4)
    return cell.isoformat() if isinstance(cell, date) else cell
