"""Runs of days, and the calendar periods that a series is counted in."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal, Self

from tieout.months import MONTHS_IN
from tieout.semantic.reading.constants import day, period

Unit = Literal["day", "week", "month", "quarter", "year"]
UNITS: tuple[Unit, ...] = ("day", "week", "month", "quarter", "year")
DAY = timedelta(days=1)


@dataclass(frozen=True)
class Span:
    first: date
    after: date
    """The first day past it."""

    @classmethod
    def numbered(cls, number: int, unit: Unit) -> Self:
        """The period that `number_of` gives this number."""
        return cls(_start(number, unit), _start(number + 1, unit))

    @classmethod
    def covering(cls, numbers: range, unit: Unit) -> Self:
        return cls(_start(numbers.start, unit), _start(numbers.stop, unit))

    @property
    def last(self) -> date:
        return self.after - DAY

    @property
    def middle(self) -> date:
        return self.first + self.days // 2 * DAY

    @property
    def days(self) -> int:
        return (self.after - self.first).days

    @property
    def months(self) -> int:
        """Its length in whole calendar months, or 0 when it is not made of them."""
        whole = self.first.day == self.after.day == 1
        return number_of(self.after, "month") - number_of(self.first, "month") if whole else 0

    @property
    def words(self) -> str:
        """
        >>> Span(date(2024, 7, 1), date(2024, 10, 1)).words, Span(date(2024, 3, 1), date(2024, 3, 16)).words
        ('Q3 2024', '1 March 2024 to 15 March 2024')
        """
        return self.when.partition(" ")[2]

    @property
    def first_day(self) -> str:
        return day(self.first)

    @property
    def when(self) -> str:
        """Its words after the preposition that suits them: "in March 2024"."""
        return period(self.first, self.after)

    def count(self, weekdays: Collection[int]) -> int:
        """How many of its days are on one of these, from 0 for Monday."""
        return sum((self.first.weekday() + day) % 7 in weekdays for day in range(self.days))

    def overlaps(self, other: "Span") -> bool:
        return self.first < other.after and other.first < self.after

    def starts_late_for(self, period: "Span") -> bool:
        """Data that starts after a holiday weekend still covers its first month."""
        return (self.first - period.first).days > min(4, period.days // 7)

    def months_later(self, months: int) -> "Span":
        return Span(_months_later(self.first, months), _months_later(self.after, months))

    def days_later(self, days: int) -> "Span":
        return Span(self.first + days * DAY, self.after + days * DAY)

    def previous(self) -> "Span":
        """What it is naturally compared with: the period before, or the same part of the month or year before.

        >>> Span(date(2024, 1, 1), date(2024, 5, 11)).previous().words
        '1 January 2023 to 10 May 2023'
        """
        if self.months:
            to_date = self.first.month == 1 and self.months not in (1, 3, 6) and self.months < 12
            return self.months_later(-12 if to_date else -self.months)
        reach = number_of(self.last, "month") - number_of(self.first, "month")
        if self.first.day != 1 or self.days in (1, 7) or reach > 11:
            return self.days_later(-self.days)
        return self.months_later(-1 if not reach else -12 if self.first.month == 1 else -max(3, reach + 1))

    def year_earlier(self) -> "Span":
        """A week or less keeps its weekdays."""
        return self.days_later(-364) if self.days <= 7 else self.months_later(-12)


def number_of(day: date, unit: Unit) -> int:
    """Periods of one unit are numbered consecutively. Weeks start on Monday."""
    if unit in MONTHS_IN:
        return (12 * day.year + day.month - 1) // MONTHS_IN[unit]
    return (day.toordinal() - 1) // (7 if unit == "week" else 1)


def complete_periods(covered: Span, unit: Unit) -> range:
    first = number_of(covered.first, unit)
    return range(first + covered.starts_late_for(Span.numbered(first, unit)), number_of(covered.after, unit))


def next_periods(covered: Span, unit: Unit, count: int) -> range:
    """A period that is more than half over is the present one, and the next come after it."""
    start = number_of(covered.after, unit)
    start += Span.numbered(start, unit).middle < covered.after
    return range(start, start + count)


def bucket_label(number: int, unit: Unit) -> str | int:
    """As a query's time bucket shows it.

    >>> [bucket_label(number_of(date(2024, 8, 15), unit), unit) for unit in UNITS]
    ['2024-08-15', '2024-08-12', '2024-08', '2024-Q3', 2024]
    """
    first = _start(number, unit)
    if unit == "quarter":
        return f"{first.year}-Q{number % 4 + 1}"
    return first.year if unit == "year" else first.isoformat()[: 7 if unit == "month" else 10]


def _start(number: int, unit: Unit) -> date:
    if unit in MONTHS_IN:
        year, month = divmod(number * MONTHS_IN[unit], 12)
        return date(year, month + 1, 1)
    return date.fromordinal(1 + number * (7 if unit == "week" else 1))


def _months_later(day: date, months: int) -> date:
    month = Span.numbered(number_of(day, "month") + months, "month")
    return min(month.first + (day.day - 1) * DAY, month.after)
