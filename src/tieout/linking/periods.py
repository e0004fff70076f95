"""A small grammar of periods: dates, months, quarters, years, fiscal years, ranges, and periods counted from today."""

import calendar
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta

from tieout.language.vocabulary import section
from tieout.linking.meanings import Calendar, Period
from tieout.linking.tokens import Token
from tieout.months import MONTHS_IN
from tieout.semantic.kinds import WEEKDAYS
from tieout.semantic.query import Grain

PLACEHOLDER_YEAR = 2000
MAX_PERIOD_TOKENS = 16
_MONTH_NAMES = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
]
MONTHS = {name: n for n, full in enumerate(_MONTH_NAMES, 1) for name in (full, full[:3])} | {"sept": 9}
_MONTHS_IN = MONTHS_IN | {"half": 6}
_NTH = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4}

# Patterns are matched against tokens joined by single spaces.
_YEAR = r"(?P<year>(?:1[6-9]|2[01])\d\d)"
_MONTH = rf"(?P<month>{'|'.join(MONTHS)})(?: \.)?"
_DAY = r"(?:the )?(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_FISCAL_YEAR = r"(?:fy|fiscal|fiscal year|financial year) ?(?P<fy>(?:20)?\d\d)"
_OF_YEAR = rf"(?: (?:, |of |in |- |/ )?(?:{_YEAR}|{_FISCAL_YEAR}|(?P<which>this|last) year))?"
_NTH_PART = rf"(?:the )?(?P<nth>{'|'.join(_NTH)}|last|final) (?P<span>quarter|half)"
_PART = rf"(?:(?P<unit>[qh])(?P<n>[1-4])|{_NTH_PART}|quarter (?P<q>[1-4]))"
_ATOMS = tuple(
    re.compile(pattern)
    for pattern in (
        rf"(?:the )?(?:calendar )?(?:year )?(?:of )?{_YEAR}",
        rf"{_YEAR} [-/] (?P<month>[01]?\d)(?: [-/] {_DAY})?(?: 00 : 00 : 00)?",
        rf"{_DAY} (?:of |- )?{_MONTH}{_OF_YEAR}",
        rf"(?:the month of )?{_MONTH}(?: {_DAY})?{_OF_YEAR}",
        rf"{_YEAR} {_MONTH}",
        rf"(?P<month>[01]?\d) / {_YEAR}",
        rf"{_PART}{_OF_YEAR}",
        rf"{_YEAR} (?:- )?{_PART}",
        rf"{_FISCAL_YEAR}(?: (?:- )?{_PART})?",
    )
)
_DAY_ALONE = re.compile(_DAY)
_NUMERIC = re.compile(rf"(\d\d?) [-/.] (\d\d?) [-/.] {_YEAR}")
_SHORT_YEAR = re.compile(
    rf" (?:\d\d? / \d\d? / |\d\d? - \d\d? - |\d\d? \. \d\d? \. |[qh][1-4] (?:[-/] )?"
    rf"|\d\d?(?:st|nd|rd|th)? (?:{'|'.join(MONTHS)}) |\d\d? - (?:{'|'.join(MONTHS)}) - )$"
)
"""What comes before two digits that can only be a year."""
_RANGE = re.compile(r"(?:between (.+) and (.+)|(?:from |between )?(.+?) (?:to|through|thru|until|till|-) (.+))")
_UNIT = r"(?P<fiscal>fiscal |financial )?(?P<unit>day|week|month|quarter|year)"
_WHICH = r"(?P<which>this|current|last|past|previous|prior|next|latest|most recent|final)"
_ONE_AGO = re.compile(rf"(?:the )?{_WHICH} {_UNIT}(?P<data> (?:of|in) (?:the |our )?data)?")
_SEVERAL = re.compile(rf"(?:the )?(?P<which>last|past|previous|trailing|next|coming) (?P<n>\w+) {_UNIT}s?")
_TO_DATE = re.compile(rf"(?:{_YEAR} )?(?:(?P<short>[ymq])td|{_UNIT} (?:- )?to (?:- )?date)")
_AGO = re.compile(rf"(?P<n>\w+) {_UNIT}s? ago")
_A_YEAR_BACK = re.compile(rf"this {_UNIT} last year")
_MONTHS_OF = re.compile(rf"(?:the )?(?P<end>first|last|final) (?:(?P<n>\w+) months|month) of {_YEAR}")
_LAST_WORD = re.compile(
    rf"\d|^(?:{'|'.join(MONTHS)}|[ymq]td|date|data|ago|half|'s|tomorrow)$|day|week|month|quarter|year"
)
_DECADE = re.compile(r"(?:the )?((?:19|20)\d0) ?'?s")


@dataclass(frozen=True)
class Clock:
    today: date
    fiscal_year_start: int = 1


def period_links(tokens: list[Token], clock: Clock) -> Iterator[Period | Calendar]:
    words = [re.sub(r"\s*([-/:])\s*", r" \1 ", token.word) if token.quoted else token.word for token in tokens]
    words = [_full_year(words[:at], word, clock) for at, word in enumerate(words)]
    dated = [bool(_LAST_WORD.search(word)) for word in words]
    for start, word in enumerate(words):
        if days := _weekdays(word):
            yield Calendar(days, start=start, end=start + 1)
        for end in range(start + 1, min(start + MAX_PERIOD_TOKENS, len(tokens)) + 1):
            if not dated[end - 1]:
                continue
            text = " ".join(words[start:end])
            for period in read_period(text, clock):
                features = {"period:words": float(end - start - 1), "period:everyday": float(text in ("may", "mar"))}
                yield replace(period, start=start, end=end, features=period.features | features)


def _full_year(before: list[str], word: str, clock: Clock) -> str:
    """Two digits are the year within the next twenty, or else the last eighty."""
    if not re.fullmatch(r"'?\d\d", word) or not (
        word[0] == "'" or _SHORT_YEAR.search(" ".join(["", *before[-4:], ""]))
    ):
        return word
    limit = clock.today.year + 20
    return str(limit - (limit - int(word[-2:])) % 100)


def read_period(text: str, clock: Clock) -> list[Period]:
    """Every reading of the text, which is tokens joined by spaces; only 1/2/2024 and its like have two.

    >>> [(str(p.first), str(p.after)) for p in read_period("from nov 29 to dec 2 2019", Clock(date(2020, 1, 1)))]
    [('2019-11-29', '2019-12-03')]
    """
    try:
        if single := _single(text, clock):
            return [single]
        return _numeric(text) or _range(text, clock)
    except (ValueError, OverflowError):
        return []


def add_months(day: date, months: int) -> date:
    year, month = divmod(12 * day.year + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def shifted(period: Period, months: int) -> Period:
    """The same days of the calendar, some months later."""
    last = period.after - timedelta(days=1)
    after = add_months(period.after, months) if period.after.day == 1 else add_months(last, months) + timedelta(days=1)
    return replace(period, first=add_months(period.first, months), after=after, yearless=False)


def _weekdays(word: str) -> tuple[str, ...]:
    word = word.removesuffix("s")
    return {"weekend": WEEKDAYS[5:], "weekday": WEEKDAYS[:5]}.get(word) or tuple(
        d for d in WEEKDAYS if d.lower() == word
    )


def _months(first: date, count: int, grain: Grain | None) -> Period:
    return Period(first, add_months(first, count), grain)


def _day(day: date) -> Period:
    return Period(day, day + timedelta(days=1), "day")


def _single(text: str, clock: Clock) -> Period | None:
    for reader in (_atom, _relative, _months_of_a_year):
        with suppress(ValueError, OverflowError):
            if period := reader(text, clock):
                return period
    return None


def _count(word: str) -> int:
    return int(word) if word.isdigit() else int(section("questions", "numbers")["words"].index(word))


def _months_of_a_year(text: str, _: Clock) -> Period | None:
    match = _MONTHS_OF.fullmatch(text)
    if match is None or not 0 < (count := _count(match["n"] or "1")) <= 12:
        return None
    first = date(int(match["year"]), 1 if match["end"] == "first" else 13 - count, 1)
    return _months(first, count, "month" if count == 1 else None)


def _atom(text: str, clock: Clock) -> Period | None:
    if decade := _DECADE.fullmatch(text):
        return _months(date(int(decade[1]), 1, 1), 120, None)
    match = next(filter(None, (pattern.fullmatch(text) for pattern in _ATOMS)), None)
    if match is None:
        return None
    parts = {name: value for name, value in match.groupdict().items() if value}
    year_start = date(int(parts.get("year", PLACEHOLDER_YEAR)), 1, 1)
    if "fy" in parts:
        year_start = add_months(date(2000 + int(parts["fy"][-2:]), 1, 1), -((13 - clock.fiscal_year_start) % 12))
    elif "which" in parts:
        year_start = date(clock.today.year - (parts["which"] == "last"), 1, 1)
    period = _within_year(parts, year_start)
    period.yearless, period.relative = not parts.keys() & {"year", "fy", "which"}, "which" in parts
    if "fy" in parts:
        period.note = f"A fiscal year starts in {_MONTH_NAMES[clock.fiscal_year_start - 1].title()}."
        period.grain = period.grain if clock.fiscal_year_start == 1 or period.grain in ("day", "month") else None
    return period


def _within_year(parts: dict[str, str], year_start: date) -> Period:
    if "month" in parts:
        month = MONTHS.get(parts["month"]) or int(parts["month"])
        first = date(year_start.year + (month < year_start.month), month, 1)
        return _day(first.replace(day=int(parts["day"]))) if "day" in parts else _months(first, 1, "month")
    if not parts.keys() & {"unit", "span", "q"}:
        return _months(year_start, 12, "year")
    length = 6 if parts.get("unit") == "h" or parts.get("span") == "half" else 3
    nth = int(parts.get("n") or parts.get("q") or _NTH.get(parts["nth"], 12 // length))
    if nth * length > 12 or (parts.get("nth") == "last" and not parts.keys() & {"year", "fy", "which"}):
        raise ValueError
    return _months(add_months(year_start, (nth - 1) * length), length, "quarter" if length == 3 else None)


def _numeric(text: str) -> list[Period]:
    match = _NUMERIC.fullmatch(text)
    if match is None:
        return []
    a, b, year = map(int, match.groups())
    orders = [(m, d) for m, d in dict.fromkeys([(a, b), (b, a)]) if 1 <= m <= 12]
    return [_day(date(year, month, day)) for month, day in orders]


def _range(text: str, clock: Clock) -> list[Period]:
    match = _RANGE.fullmatch(text)
    if match is None:
        return []
    if match[1]:
        splits = [(match[1], match[2])]
    else:
        inner = re.sub(r"^(from|between) ", "", text)
        splits = [
            (inner[: cut.start()], inner[cut.end() :])
            for cut in re.finditer(r" (to|through|thru|until|till|-) ", inner)
        ]
    for left, right in splits:
        if spans := [span for first, last in _ends(left, right, clock) if (span := _joined(first, last))]:
            return spans
    return []


def _ends(left: str, right: str, clock: Clock) -> list[tuple[Period, Period]]:
    def read(text: str) -> list[Period]:
        single = _single(text, clock)
        return [single] if single else _numeric(text)

    firsts, lasts = read(left), read(right)
    if lasts and not firsts and lasts[0].grain == "day" and (day := _DAY_ALONE.fullmatch(left)):
        firsts = [replace(_day(lasts[0].first.replace(day=int(day["day"]))), yearless=lasts[0].yearless)]
    elif firsts and not lasts and firsts[0].grain == "day":
        lasts = read(f"{_MONTH_NAMES[firsts[0].first.month - 1]} {right}") if right[0].isdigit() else []
    if len(firsts) == len(lasts) == 2:
        return list(zip(firsts, lasts, strict=True))
    if len(firsts) + len(lasts) == 3 and _NUMERIC.fullmatch(left) and _NUMERIC.fullmatch(right):
        # The end that can be read only one way shows how the other was written.
        sure, written = (firsts[0], left) if len(firsts) == 1 else (lasts[0], right)
        if sure.first.day != sure.first.month:
            way = int(int(written.split()[0]) != sure.first.month)
            return [(firsts[min(way, len(firsts) - 1)], lasts[min(way, len(lasts) - 1)])]
    return [(first, last) for first in firsts for last in lasts]


def _joined(first: Period, last: Period) -> Period | None:
    yearless = first.yearless and last.yearless
    if first.yearless and not last.yearless:
        first = shifted(first, 12 * (last.first.year - PLACEHOLDER_YEAR))
        first = shifted(first, -12) if first.first >= last.after else first
    elif last.yearless:
        last = shifted(last, 12 * (first.first.year - PLACEHOLDER_YEAR))
        last = shifted(last, 12) if first.first >= last.after else last
    if first.first >= last.after:
        return None
    features = {"period:range": 1.0}
    return Period(
        first.first, last.after, None, yearless, first.relative or last.relative, ends=(first, last), features=features
    )


def _containing(unit: str, fiscal: bool, clock: Clock, steps: int = 0) -> Period:
    """The day, week, month, quarter or year that today is in, or one some steps from it."""
    today = clock.today
    if unit == "day":
        return _day(today + timedelta(days=steps))
    if unit == "week":
        monday = today - timedelta(days=today.weekday() - 7 * steps)
        return Period(monday, monday + timedelta(days=7), "week")
    length, year_start = _MONTHS_IN[unit], clock.fiscal_year_start if fiscal else 1
    first = add_months(today.replace(day=1), steps * length - (today.month - year_start) % length)
    grains: dict[str, Grain] = {"month": "month", "quarter": "quarter", "year": "year"}
    return _months(first, length, grains[unit] if year_start == 1 else None)


def _relative(text: str, clock: Clock) -> Period | None:
    period, tomorrow = None, clock.today + timedelta(days=1)
    if text in ("today", "yesterday", "tomorrow"):
        period = _containing("day", False, clock, {"today": 0, "yesterday": -1, "tomorrow": 1}[text])
    elif (match := _ONE_AGO.fullmatch(text)) and match["which"] == "past":
        return _relative(f"past 1 {match['unit']}", clock)
    elif match:
        steps = 0 if match["data"] else {"last": -1, "previous": -1, "prior": -1, "next": 1}.get(match["which"], 0)
        period = _containing(match["unit"], bool(match["fiscal"]), clock, steps)
        period.latest = bool(match["data"]) or match["which"] in ("latest", "most recent", "final")
    elif match := _SEVERAL.fullmatch(text):
        count = _count(match["n"])
        period = _several(count if match["which"] in ("next", "coming") else -count, match["unit"], clock)
    elif match := _AGO.fullmatch(text):
        period = _containing(match["unit"], False, clock, -_count(match["n"]))
    elif (match := _A_YEAR_BACK.fullmatch(text)) and match["unit"] != "year":
        period = shifted(_containing(match["unit"], False, clock), -12)
    elif match := _TO_DATE.fullmatch(text):
        unit = match["unit"] or {"y": "year", "m": "month", "q": "quarter"}[match["short"]]
        period = Period(_containing(unit, bool(match["fiscal"]), clock).first, tomorrow)
        period = shifted(period, 12 * (int(match["year"]) - clock.today.year)) if match["year"] else period
    return period and replace(period, relative=True)


def _several(count: int, unit: str, clock: Clock) -> Period:
    """A span that ends today or starts tomorrow."""
    if count == 0:
        raise ValueError
    tomorrow = clock.today + timedelta(days=1)
    days = {"day": 1, "week": 7}.get(unit)
    other = tomorrow + timedelta(days=days * count) if days else add_months(tomorrow, _MONTHS_IN[unit] * count)
    return Period(min(other, tomorrow), max(other, tomorrow))
