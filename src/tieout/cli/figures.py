"""Write a column of values for reading. JSON output has them exact."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal

from tieout.answer import Cell
from tieout.cli.terminal import one_line
from tieout.semantic.naming import split_name

_MAX_EXACT_PLACES = 6
_LABEL_WORDS = {"id", "key", "code", "no", "nr", "num", "number", "ref", "sku", "zip", "zipcode", "postcode", "phone"}
_AMOUNT_WORDS = {"count", "sum", "total", "per", "distinct", "many"}
_WIDE = Context(prec=400, rounding=ROUND_HALF_UP)


def is_numeric(values: Sequence[Cell]) -> bool:
    return {type(value) for value in values} - {type(None)} in ({int}, {float}, {int, float})


def write_column(heading: str, values: Sequence[Cell]) -> list[str]:
    """Amounts get separators and the same number of places; ids and years stay as they are.

    >>> write_column("revenue", [1234.5, 7, None]), write_column("OrderID", [10248]), write_column("year", [2024])
    (['1,234.50', '7.00', ''], ['10248'], ['2024'])
    """
    if not is_numeric(values):
        return [_plain(value) for value in values]
    numbers = [Decimal(str(value)) for value in values if value is not None]
    places = _places(numbers)
    separator = "" if not places and _is_label(heading, numbers) else ","
    return ["" if value is None else _figure(Decimal(str(value)), places, separator) for value in values]


def _plain(value: Cell) -> str:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else one_line(str(value))


def _places(numbers: list[Decimal]) -> int:
    needed = max(-int(number.normalize(_WIDE).as_tuple().exponent) for number in numbers)
    if needed <= 0:
        return 0
    if needed <= _MAX_EXACT_PLACES:
        return max(needed, 2)
    return 2 if max(map(abs, numbers)) >= 10 else 4


def _is_label(heading: str, numbers: list[Decimal]) -> bool:
    words = split_name(heading)
    if not words or _AMOUNT_WORDS.intersection(words) or "number of" in " ".join(words):
        return False
    is_year = {"year", "yr", "fy"}.intersection(words) and all(1000 <= number <= 2999 for number in numbers)
    return bool(is_year) or words[-1] in _LABEL_WORDS or words[0] == "id"


def _figure(number: Decimal, places: int, separator: str) -> str:
    rounded = number.quantize(Decimal(1).scaleb(-places), context=_WIDE)
    return f"{number:.3g}" if number and not rounded else f"{rounded:{separator}f}"
