"""Write values the way a finance person would."""

import math
import re
from datetime import date, datetime, time
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any

from tieout.answer import Citation
from tieout.semantic.kinds import MONTHS
from tieout.semantic.naming import plural, singular
from tieout.semantic.reading.constants import day
from tieout.semantic.reading.constants import listed as listed
from tieout.steps.cells import mention, to_cell
from tieout.steps.digest import Number, is_number

_SIGNIFICANT_DIGITS = 3
_WIDE = Context(prec=400, rounding=ROUND_HALF_UP)


def amount(value: Number, unit: str | None = None, *, places: int = 2) -> str:
    """
    >>> amount(-1234.5, "$"), amount(1200, "EUR"), amount(0.12345, "%"), amount(1, "days"), amount(0.000456789)
    ('-$1,234.50', '1,200 EUR', '12.35%', '1 day', '0.000457')
    """
    exact = Decimal(str(value))
    sign, size = "-" if exact < 0 else "", exact.copy_abs()
    if unit == "%":
        return f"{sign}{_digits(size * 100, places)}%"
    digits = _digits(size, places, money=is_money(unit))
    if unit is None or unit == "money":
        return sign + digits
    if is_money(unit):
        return f"{sign}{digits} {unit}" if unit.isalpha() else f"{sign}{unit}{digits}"
    return f"{sign}{digits} {singular(unit) if size == 1 else unit}"


def is_money(unit: str | None) -> bool:
    return unit is not None and bool(re.fullmatch(r"money|[A-Z]{3}|[A-Z]{0,2}[$£¥₠-₿¢฿]", unit))


def _digits(size: Decimal, places: int, *, money: bool = False) -> str:
    if 0 < size < 1:
        places = max(places, min(places + 1, _SIGNIFICANT_DIGITS) - 1 - math.floor(size.log10()))
    text = f"{size.quantize(Decimal(1).scaleb(-places), context=_WIDE):,f}"
    whole, _, fraction = text.partition(".")
    if not (fraction := fraction.rstrip("0")):
        return whole
    return f"{whole}.{fraction.ljust(2, '0') if money else fraction}"


def percent(fraction: float) -> str:
    return amount(abs(fraction), "%", places=1)


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "category"), counted(1200, "category")
    ('1 category', '1,200 categories')
    """
    return f"{count:,} {noun if count == 1 else plural(noun)}"


def plain(value: Any) -> str:
    """A value that is not an amount.

    >>> plain(date(2024, 3, 5)), plain(datetime(2024, 3, 5, 9, 30)), plain(True), plain(10248)
    ('5 March 2024', '5 March 2024 09:30', 'yes', '10248')
    """
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, date):
        clock = f" {value:%H:%M}" if isinstance(value, datetime) and value.time() != time() else ""
        return day(value) + clock
    if is_number(value) and not isinstance(value, int):
        return format(Decimal(str(value)).normalize(_WIDE), "f")
    cell = to_cell(value)
    return "blank" if cell is None or not str(cell).strip() else mention(str(cell))


def period(bucket: Any) -> str:
    """
    >>> period("2024-07"), period("FY2025-Q1"), period(2024)
    ('July 2024', 'Q1 FY2025', '2024')
    """
    if month := re.fullmatch(r"(\d{4})-(\d\d)", str(bucket)):
        return f"{MONTHS[int(month[2]) - 1]} {month[1]}"
    if quarter := re.fullmatch(r"(\w+)-(Q\d)", str(bucket)):
        return f"{quarter[2]} {quarter[1]}"
    return plain(bucket)


def place(citation: Citation) -> str:
    """
    >>> place(Citation(source="policy.pdf", header_path=("Credit", "Holds"), page=3, snippet=""))
    'policy.pdf, Credit > Holds, page 3'
    """
    parts = (citation.source, " > ".join(citation.header_path), f"page {citation.page}" if citation.page else "")
    return ", ".join(filter(None, parts))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
