"""The dates and periods that a sentence may name, given those in the evidence."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, timedelta

from tieout.semantic.kinds import MONTHS
from tieout.semantic.reading.constants import day
from tieout.steps.figures import as_iso

ISO = re.compile(r"\b(\d{4})-(\d\d)(?:-(\d\d))?")
PART_OF_YEAR = re.compile(r"Q[1-4]|H[12]|FY\d{2,4}")


def spelled_dates(values: Iterable[object]) -> list[str]:
    """The dates in some values, in each way that a sentence may name them."""
    found = (each for value in values for each in ISO.finditer(str(value)))
    return list(dict.fromkeys(spelling for each in found for spelling in _spellings(each)))


def bounds_a_period(claim: re.Match[str]) -> bool:
    """Whether it is the first or last day of a month."""
    with suppress(ValueError, OverflowError):
        named = date.fromisoformat(as_iso(claim) or "")
        return 1 in (named.day, (named + timedelta(1)).day)
    return False


def _spellings(found: re.Match[str]) -> Iterator[str]:
    with suppress(ValueError, OverflowError):
        first = date(int(found[1]), int(found[2]), int(found[3] or 1))
        for each in (first, first - timedelta(1)):  # A period often ends before a date.
            yield f"{day(each)}; {MONTHS[each.month - 1]} {each.year}; {each}; day {each.day}"
