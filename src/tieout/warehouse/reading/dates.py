"""Dates and times as people write them: 2024-03-15, 15/03/24, Mar 15, 2024 3:04 PM."""

import re
from collections.abc import Collection
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from tieout.warehouse.options import Place
from tieout.warehouse.reading.cells import Format, heading_words
from tieout.warehouse.reading.sql import full_match, literal

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_PIECES = {
    "%Y": "(?P<year>[0-9]{4})",
    "%y": "(?P<year>[0-9]{2})",
    "%m": "(?P<month>[0-9]{1,2})",
    "%d": "(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?",
    "%b": f"(?P<month>{'|'.join(MONTHS)}|sept|{'|'.join(month[:3] for month in MONTHS)})[.]?",
    "%1": "(?P<first>[0-9]{1,2})",
    "%2": "(?P<second>[0-9]{1,2})",
    "%M": "(?P<month>[0-9]{2})",
    "%D": "(?P<day>[0-9]{2})",
    "%a": "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?",
}
ISO, COMPACT, YEAR_MONTH = "%Y-%M-%D", "%Y%M%D", "%Y-%M"
_LAYOUTS = (
    *(ISO, "%Y[-/]%m[-/]%d", "%Y[.]%m[.]%d", "%Y年%m月%d日"),
    *("%1[-/]%2[-/]%Y", "%1[-/]%2[-/]%y", "%1[.] ?%2[.] ?%Y", "%1[.]%2[.]%y"),
    *("%a%d[-/ .]*%b[-/ ,]*%Y", "%d[-/ ]?%b[-/ ]?%y", "%a%b[- ]%d[-, ]+%Y", "%Y[- ]%b[- ]%d"),
    *(YEAR_MONTH, "%Y/%M", "%m/%Y", "%b[-/ ,]+%Y", "%Y[- ]%b"),
)
_IF_HEADED = (COMPACT, "%b[- ']+%y")
"""Layouts that are dates only under a heading that says so."""
_CLOCK = "(?P<hour>[0-9]{1,2}):(?P<minute>[0-5][0-9])(?::(?P<seconds>[0-5][0-9](?:[.,][0-9]+)?))? ?(?P<half>[ap]m)?"
_ZONE = " ?(?P<zone>z|utc|gmt|[-+][0-9]{2}(?::?[0-9]{2})?)?"
_TIME = re.compile(_CLOCK, re.IGNORECASE)
_DATE_WORDS = frozenset({"date", "dt", "dob", "datum", "fecha", "day", "month", "period", "datetime", "birthday"})
_SERIAL_DAYS = range(10_000, 73_051)  # 1927 to 2099, in a spreadsheet's count of days.


class Moment(NamedTuple):
    text: str
    layout: str
    orders: frozenset[str]
    """For 01/02/2024 and its like, the orders under which it is a date. Empty when order makes no difference."""
    clock: str
    """Empty for a date, else "midnight" or "time"."""
    zone: str
    twelve_hour: bool


def names_a_date(heading: str) -> bool:
    words = heading_words(heading)
    return not _DATE_WORDS.isdisjoint(words) or (len(words) > 1 and words[-1] in ("at", "on"))


@lru_cache
def _pattern(layout: str) -> re.Pattern[str]:
    day = re.sub(r"%.", lambda piece: _PIECES[piece[0]], layout)
    return re.compile(f"(?i){day}(?:(?:t|,? | at ){_CLOCK}{_ZONE})?")


def read_moment(cell: str, *, headed: bool = False, likely: str = ISO) -> Moment | None:
    """
    >>> sorted(read_moment("01/02/2024").orders), sorted(read_moment("1/13/24 9:05").orders), read_moment("2024-02-30")
    (['day_first', 'month_first'], ['month_first'], None)
    """
    if not (6 <= len(cell) <= 50 and (cell[-1].isdigit() or cell[-1] in "mMzZCT日")):
        return None
    for layout in (likely, *_LAYOUTS, *(_IF_HEADED if headed else ())):
        if found := _pattern(layout).fullmatch(cell):
            return _checked(cell, layout, found.groupdict(""), headed)
    return None


def _checked(cell: str, layout: str, parts: dict[str, str], headed: bool) -> Moment | None:
    year = int(parts["year"]) + (2000 if "%y" in layout else 0)
    orders: set[str] = set()
    if "first" in parts:
        first, second = int(parts["first"]), int(parts["second"])
        if "." in cell[:3] and "%y" in layout and len(cell) < 8 and not headed:
            return None  # 1.2.10 is a version.
        orders |= {"day_first"} if _exists(year, second, first) else set()
        orders |= {"month_first"} if _exists(year, first, second) else set()
        if not orders:
            return None
        orders = set() if first == second else orders
    elif not _exists(year, _month(parts["month"]), int(parts.get("day", 1))):
        return None
    hour = int(parts["hour"] or 0)
    if hour > (12 if parts["half"] else 23) or (
        "day" not in parts and "first" not in parts and not 1900 <= year < 2100
    ):
        return None
    zone = re.search("[1-9]", parts["zone"])
    hour = hour % 12 + (12 if parts["half"].lower() == "pm" else 0) if parts["half"] else hour
    ticking = hour or zone or (parts["minute"] + parts["seconds"]).strip("0.,")
    clock = "time" if ticking else "midnight" if parts["hour"] else ""
    return Moment(cell, layout, frozenset(orders), clock, parts["zone"], bool(parts["half"]))


def _month(text: str) -> int:
    return int(text) if text.isdigit() else [month[:3] for month in MONTHS].index(text[:3].lower()) + 1


def _exists(year: int, month: int, day: int) -> bool:
    try:
        date(year, month, day)
    except ValueError:
        return False
    return True


def are_seasons(moments: Collection[Moment]) -> bool:
    """2010-11 and 2011-12 are financial years, not November and December."""
    return all(m.layout == YEAR_MONTH and (int(m.text[:4]) + 1) % 100 == int(m.text[5:7]) for m in moments)


def date_format(moments: Collection[Moment], cell: str, place: Place, order: str | None, *, forced: bool) -> Format:
    """`order` decides when the dates do not."""
    proofs = {next(iter(moment.orders)): moment.text for moment in moments if len(moment.orders) == 1}
    ambiguous = next((moment.text for moment in moments if len(moment.orders) == 2), None)
    layouts = sorted({moment.layout for moment in moments})
    notes, doubt, wanted = [], None, None
    if len(proofs) == 1:
        order = next(iter(proofs))
    elif proofs and not (forced and order):
        doubt = (
            f'{place} has dates written both ways, "{proofs["day_first"]}" and "{proofs["month_first"]}". '
            f"Correct the file, or add {place.line(type='text')} to tieout.yaml."
        )
    elif ambiguous and not order and not any("%1[-/]" in layout for layout in layouts):
        notes.append(f'"{ambiguous}" was read day first, as dates with points are written.')
    elif ambiguous and not order:
        wanted = "date_order"
        doubt = (
            f'In {place}, "{ambiguous}" could be day first or month first, and no other date settles it. '
            f"Add {place.line(date_order='day_first')} (or `month_first`) to tieout.yaml."
        )
    clocks = {moment.clock for moment in moments}
    zoned = any(moment.zone for moment in moments)
    type_ = "TIMESTAMP" if "time" in clocks else "DATE"
    latest = date.today().year + (0 if {"birth", "dob", "born"} & set(heading_words(place.column)) else 30)
    if any("%y" in layout for layout in layouts):
        notes.append(f"Two-digit years were read as {latest - 99} to {latest}.")
    if zoned and type_ == "TIMESTAMP":
        notes.append("Times with a zone were converted to UTC.")
    if layouts == [ISO] and not zoned and all(_is_iso(moment) for moment in moments):
        convert, fits = _iso_sql(cell, type_, clocks)
    else:
        cases = (
            f"WHEN {full_match(cell, _pattern(layout).pattern)} THEN "
            + _layout_sql(cell, layout, order or "day_first", latest, clocks != {""}, zoned)
            for layout in layouts
        )
        moment = f"TRY(CASE {' '.join(cases)} END)"
        convert = f"CAST({moment} AS {type_})"
        fits = f"{moment} IS NOT NULL" if type_ == "TIMESTAMP" else f"{moment} = {convert}"
    shown = {"date_order": next(iter(proofs))} if len(proofs) == 1 else {}
    return Format(type_, convert, fits, doubt=doubt, notes=tuple(notes), shown=shown, wanted=wanted)


def _is_iso(moment: Moment) -> bool:
    return (
        not moment.twelve_hour
        and "," not in moment.text
        and moment.text[10:12] not in (" a", " A")
        and (moment.text[10:11] != "t")
    )


def _iso_sql(cell: str, type_: str, clocks: set[str]) -> tuple[str, str]:
    """DuckDB's cast, which is several times faster than a pattern, held to what it reads without loss."""
    convert = f"TRY_CAST({cell} AS {type_})"
    if clocks == {""}:
        return convert, f"strlen({cell}) = 10 AND {cell}[5] = '-' AND {convert} IS NOT NULL"
    clock = "[0-9]{1,2}:[0-9]{2}(:[0-9]{2}([.][0-9]+)?)?" if type_ == "TIMESTAMP" else "0?0:00(:00([.]0+)?)?"
    return convert, f"{full_match(cell, f'[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}([ T]{clock})?')} AND {convert} IS NOT NULL"


def _layout_sql(cell: str, layout: str, order: str, latest_year: int, timed: bool, zoned: bool) -> str:
    pattern = _pattern(layout)
    parts = _parts_sql(cell, pattern)
    if "first" in parts:
        names = ("day", "month") if order == "day_first" else ("month", "day")
        parts |= dict(zip(names, (parts["first"], parts["second"]), strict=True))
    year, month, day = (f"{parts.get(name, 1)}::INT" for name in ("year", "month", "day"))
    if "%y" in layout:
        year = f"{latest_year} - ({latest_year} - {year}) % 100"
    if "%b" in layout:
        month = f"list_position({[name[:3] for name in MONTHS]}, lower({parts['month']}[:3]))"
    moment = f"make_date({year}, {month}, {day})"
    if timed:
        moment = f"({moment} + coalesce({_clock_sql(parts)}, TIME '00:00'))"
    if zoned:
        offset = f"rpad(regexp_replace({parts['zone']}, '[^0-9]', '', 'g'), 4, '0')::INT"
        sign = f"CASE WHEN prefix({parts['zone']}, '-') THEN 1 ELSE -1 END"
        moment = f"{moment} + to_minutes({sign} * ({offset} // 100 * 60 + {offset} % 100))"
    return moment


def _parts_sql(cell: str, pattern: re.Pattern[str]) -> dict[str, str]:
    found = f"regexp_extract({cell}, {literal(pattern.pattern)} || '$', {list(pattern.groupindex)})"
    return {name: f"{found}['{name}']" for name in pattern.groupindex}


def _clock_sql(parts: dict[str, str]) -> str:
    hour = f"nullif({parts['hour']}, '')::INT"
    hour = f"CASE lower({parts['half']}) WHEN 'am' THEN {hour} % 12 WHEN 'pm' THEN {hour} % 12 + 12 ELSE {hour} END"
    seconds = f"('0' || replace({parts['seconds']}, ',', '.'))::DOUBLE"
    return f"make_time({hour}, nullif({parts['minute']}, '')::INT, {seconds})"


def is_time(cell: str) -> bool:
    found = _TIME.fullmatch(cell)
    return bool(found and int(found["hour"]) <= (12 if found["half"] else 23))


def time_format(cell: str) -> Format:
    convert = f"TRY({_clock_sql(_parts_sql(cell, re.compile(f'(?i)^{_CLOCK}')))})"
    return Format("TIME", convert, f"{convert} IS NOT NULL")


def is_serial(cell: str) -> bool:
    """Whether it could be a date that lost its format in a spreadsheet."""
    return bool(re.fullmatch(r"[0-9]{5}(\.[0-9]+)?", cell)) and int(cell[:5]) in _SERIAL_DAYS


def serial_format(cells: Collection[str], cell: str) -> Format:
    timed = any(float(text) % 1 for text in cells)
    type_ = "TIMESTAMP" if timed else "DATE"
    convert = f"CAST(TIMESTAMP '1899-12-30' + to_seconds(round(TRY_CAST({cell} AS DOUBLE) * 86400)) AS {type_})"
    fits = full_match(cell, "[1-7][0-9]{4}([.][0-9]+)?" if timed else "[1-7][0-9]{4}([.]0+)?")
    return Format(type_, f"TRY({convert})", fits, notes=("Its numbers were read as spreadsheet dates.",))
