"""Numbers, texts, days and periods as a person would write them."""

import re
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal

from tieout.semantic.kinds import MONTHS
from tieout.semantic.naming import singular
from tieout.semantic.query import Constant

_PLAIN_TEXT = re.compile(r"[^\W\d][\w&/'-]*( [\w&/'-]+)*")
_OUR_WORDS = re.compile(r"\b(and|or|not|is|by|where|missing|for|in|of|above|below|other)\b")


def listed(items: Sequence[str], conjunction: str = "and") -> str:
    """
    >>> listed(["a", "b", "c"], "or")
    'a, b or c'
    """
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else "".join(items)


def constant(value: Constant, unit: str | None = None, *, separators: bool = True) -> str:
    """
    >>> constant(-50000, "$"), constant(0.075, "%"), constant(1, "days"), constant("Smith, Jo"), constant(True)
    ('-$50,000', '7.5%', '1 day', '"Smith, Jo"', 'yes')
    """
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str):
        return value if _PLAIN_TEXT.fullmatch(value) and not _OUR_WORDS.search(value) else f'"{value}"'
    if isinstance(value, datetime):
        return f"{day(value)} {value.time().isoformat('auto' if value.second or value.microsecond else 'minutes')}"
    if isinstance(value, date):
        return day(value)
    size = (abs(Decimal(str(value))) * (100 if unit == "%" else 1)).normalize()
    sign, digits = "-" if value < 0 else "", format(size, ",f" if separators else "f")
    if unit is None or unit == "money":
        return sign + digits
    if unit == "%":
        return f"{sign}{digits}%"
    if unit.isalpha() or unit.islower():
        return f"{sign}{digits} {singular(unit) if size == 1 and unit.islower() else unit}"
    return f"{sign}{unit}{digits}"


def day(value: date) -> str:
    return f"{value.day} {MONTHS[value.month - 1]} {value.year}"


def ordinal(number: float) -> str:
    """
    >>> ordinal(1), ordinal(12), ordinal(93), ordinal(99.9)
    ('1st', '12th', '93rd', '99.9th')
    """
    suffixes: dict[float, str] = {} if 11 <= number % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}
    return f"{number:g}{suffixes.get(number % 10, 'th')}"


def period(start: date | None, end: date | None, fiscal_year_start: int = 1) -> str:
    """`end` is the first day after the period.

    >>> period(date(2024, 7, 1), date(2024, 10, 1)), period(date(2024, 3, 1), date(2024, 4, 16))
    ('in Q3 2024', 'from 1 March 2024 to 15 April 2024')
    """
    if start is None:
        return "on any date" if end is None else f"before {day(end)}"
    if end is None:
        return f"on or after {day(start)}"
    last = end - timedelta(days=1)
    if start == last:
        return f"on {day(start)}"
    if start.day != 1 or end.day != 1:
        return f"from {day(start)} to {day(last)}"
    months = (end.year - start.year) * 12 + end.month - start.month
    first_month, last_month = f"{MONTHS[start.month - 1]} {start.year}", f"{MONTHS[last.month - 1]} {last.year}"
    if months == 1:
        return f"in {first_month}"
    if start.month == end.month == 1:
        return f"in {start.year}" if months == 12 else f"in {start.year} to {last.year}"
    if months == 3 and start.month % 3 == 1 and fiscal_year_start == 1:
        return f"in Q{start.month // 3 + 1} {start.year}"
    if months == 12 and start.month == fiscal_year_start:
        return f"in FY{last.year} ({first_month} to {last_month})"
    return f"from {first_month} to {last_month}"
