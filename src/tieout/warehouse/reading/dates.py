"""Dates and times as people write them: 2024-03-15, 15/03/24, Mar 15, 2024 3:04 PM."""

import re
from collections.abc import Collection, Iterable
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from tieout.warehouse.options import Place
from tieout.warehouse.reading.cells import Format, heading_words
from tieout.warehouse.reading.sql import full_match, literals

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
_CLOCK = (
    "(?P<hour>[0-9]{1,2}):(?P<minute>[0-5][0-9])(?::(?P<seconds>[0-5][0-9])(?:[.,](?P<fraction>[0-9]{1,9}))?)?"
    "(?: ?(?P<half>[ap]m))?"
)
_ZONE = "(?: ?(?:z|utc|gmt|(?P<offset>[-+][01][0-9](?::?[0-5][0-9])?)))?"
_DIRECTIVES = {
    **{"month": "%m", "day": "%d", "first": "%1", "second": "%2"},
    **{"minute": "%M", "seconds": "%S", "fraction": "%f", "half": "%p", "offset": "%z"},
}
_ISO_DAY = re.compile("[0-9]{4}-[0-9]{2}-[0-9]{2}")
_TIME = re.compile(_CLOCK, re.IGNORECASE)
_DATE_WORDS = frozenset({"date", "dt", "dob", "datum", "fecha", "day", "month", "period", "datetime", "birthday"})
_SERIAL_DAYS = range(10_000, 73_051)  # 1927 to 2099, in a spreadsheet's count of days.
_RECENT_SERIAL_DAYS = range(36_526, 51_136)  # 2000 to 2039.


class Moment(NamedTuple):
    text: str
    layout: str
    spelling: str
    """As strptime would have it, with %1 and %2 for a day and a month in an order not yet known."""
    orders: frozenset[str]
    """For 01/02/2024 and its like, the orders under which it is a date. Empty when order makes no difference."""
    timed: bool
    """Whether it has a time other than midnight."""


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
    if _ISO_DAY.fullmatch(cell):  # By far the commonest, and five times quicker this way.
        return Moment(cell, ISO, "%Y-%m-%d", frozenset(), False) if _exists(*map(int, cell.split("-"))) else None
    for layout in (likely, *_LAYOUTS, *(_IF_HEADED if headed else ())):
        if found := _pattern(layout).fullmatch(cell):
            return _checked(found, layout, headed)
    return None


def _checked(found: re.Match[str], layout: str, headed: bool) -> Moment | None:
    cell, parts = found[0], found.groupdict("")
    year = int(parts["year"]) + (2000 if "%y" in layout else 0)
    orders: set[str] = set()
    if "first" in parts:
        first, second = int(parts["first"]), int(parts["second"])
        orders |= {"day_first"} if _exists(year, second, first) else set()
        orders |= {"month_first"} if _exists(year, first, second) else set()
        if not orders or (len(cell) < 8 and "." in cell and not headed):  # 1.2.10 is a version.
            return None
        orders = set() if first == second else orders
    elif not _exists(year, _month(parts["month"]), int(parts.get("day", 1))) or (
        ("day" not in parts or layout == COMPACT) and not 1900 <= year < 2100
    ):
        return None
    if not _is_on_the_clock(parts):
        return None
    hour = int(parts["hour"] or 0)
    hour = hour % 12 + 12 * (parts["half"].lower() == "pm") if parts["half"] else hour
    timed = hour > 0 or bool((parts["minute"] + parts["seconds"] + parts["fraction"] + parts["offset"]).strip("0:+-"))
    return Moment(cell, layout, _spelling(found), frozenset(orders), timed)


def _is_on_the_clock(parts: dict[str, str]) -> bool:
    return int(parts["hour"] or 0) in (range(1, 13) if parts["half"] else range(24))


def _spelling(found: re.Match[str]) -> str:
    """
    >>> read_moment("Sept 3rd, 2024 9:05 pm").spelling
    '%bt %drd, %Y %I:%M %p'
    """
    cell, end = found[0], 0
    pieces: list[str] = []
    for name, text in found.groupdict().items():
        if not text:
            continue
        if name == "month" and not text.isdigit():
            directive = "%B" if text.lower() in MONTHS else f"%b{text[3:]}"
        elif name == "year":
            directive = "%Y" if len(text) == 4 else "%y"
        elif name == "hour":
            directive = "%I" if found["half"] else "%H"
        else:
            directive = "%n" if name == "fraction" and len(text) > 6 else _DIRECTIVES[name]
        pieces += cell[end : found.start(name)], directive
        end = found.end(name)
    return "".join(pieces) + cell[end:]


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
    spellings = {moment.spelling for moment in moments}
    type_ = "TIMESTAMP" if any(moment.timed for moment in moments) else "DATE"
    born = not {"birth", "dob", "born", "birthday", "birthdate"}.isdisjoint(heading_words(place.column))
    latest = min(date.today().year + (0 if born else 30), 2068)
    if any("%y" in spelling for spelling in spellings):
        notes.append(f"Two-digit years were read as {latest - 99} to {latest}.")
    if type_ == "TIMESTAMP" and any("%z" in spelling for spelling in spellings):
        notes.append("Times with a zone were converted to UTC.")
    iso = layouts == [ISO] and spellings <= {"%Y-%m-%d", "%Y-%m-%d %H:%M:%S"}
    if iso and type_ == "TIMESTAMP":
        convert = f"TRY_CAST({cell} AS TIMESTAMP)"
        fits = f"{convert}::VARCHAR IN ({cell}, {cell} || ' 00:00:00')"
    elif iso and spellings == {"%Y-%m-%d"}:  # The cast is several times faster than strptime.
        convert = f"TRY_CAST({cell} AS DATE)"
        fits = f"strlen({cell}) = 10 AND {cell}[5] = '-' AND {convert} IS NOT NULL"
    else:
        convert, fits = _strptime_sql(cell, spellings, order or "day_first", latest, type_)
    if not order and any("%1" in spelling for spelling in spellings):  # A date that would say more must be seen.
        either = f"day({convert}) {'<= 12' if ambiguous else f'= month({convert})'}"
        fits += f" AND ({either} OR NOT regexp_matches({cell}, '^[0-9]{{1,2}}[-/.] ?[0-9]{{1,2}}[-/.]'))"
    shown = {"date_order": next(iter(proofs))} if len(proofs) == 1 else {}
    return Format(type_, convert, fits, iso, doubt=doubt, notes=tuple(notes), shown=shown, wanted=wanted)


def _strptime_sql(cell: str, spellings: set[str], order: str, latest_year: int, type_: str) -> tuple[str, str]:
    first, second = ("%d", "%m") if order == "day_first" else ("%m", "%d")
    formats = sorted(spelling.replace("%1", first).replace("%2", second) for spelling in spellings)

    def parsed(chosen: list[str]) -> str:
        return f"try_strptime({cell}, [{literals(chosen)}])::TIMESTAMP"

    # %Y reads 24 as the year 24, so two-digit years are tried first, and one that turns up unannounced does not fit.
    short, full = [f for f in formats if "%y" in f], [f for f in formats if "%y" not in f]
    tries = [f"{parsed(short)} - to_years(100 * (year({parsed(short)}) > {latest_year})::INT)"] if short else []
    tries += [parsed([f for f in full if ("%z" in f) == zoned]) for zoned in {"%z" in f for f in full}]
    moment = f"coalesce({', '.join(tries)})"
    once = parsed(short) if not full else moment
    fits = f"({once} >= DATE '1000-01-01' OR ({once} IS NOT NULL AND regexp_matches({cell}, '0[0-9]{{3}}')))"
    if type_ == "DATE" and any("%M" in spelling for spelling in spellings):
        fits += f" AND {once} = {once}::DATE"
    return f"CAST({moment} AS {type_})", fits


def is_time(cell: str) -> bool:
    found = _TIME.fullmatch(cell)
    return bool(found and _is_on_the_clock(found.groupdict("")))


def time_format(cells: Collection[str], cell: str) -> Format:
    spellings = {_spelling(found) for text in cells if (found := _TIME.fullmatch(text))}
    convert = f"try_strptime({cell}, [{literals(sorted(spellings))}])::TIMESTAMP::TIME"
    return Format("TIME", convert, f"{convert} IS NOT NULL")


def is_serial(cell: str) -> bool:
    """Whether it could be a date that lost its format in a spreadsheet."""
    return bool(re.fullmatch(r"[0-9]{5}(\.[0-9]+)?", cell)) and int(cell[:5]) in _SERIAL_DAYS


def may_be_serials(cells: Iterable[str], heading: str) -> bool:
    """Under "Issued" or "Due", 45292 may be a day or an amount.

    >>> may_be_serials(["45292"], "Issued"), may_be_serials(["45292"], "Salary"), may_be_serials(["12000"], "Due")
    (True, False, False)
    """
    suggestive = names_a_date(heading) or re.search(r"(\w{3}ed|\bdue)$", " ".join(heading_words(heading)))
    return bool(suggestive) and all(is_serial(cell) and int(cell[:5]) in _RECENT_SERIAL_DAYS for cell in cells)


def serial_format(cells: Collection[str], cell: str) -> Format:
    timed = any(float(text) % 1 for text in cells)
    type_ = "TIMESTAMP" if timed else "DATE"
    convert = f"CAST(TIMESTAMP '1899-12-30' + to_seconds(round(TRY_CAST({cell} AS DOUBLE) * 86400)) AS {type_})"
    fits = full_match(cell, "[1-7][0-9]{4}([.][0-9]+)?" if timed else "[1-7][0-9]{4}([.]0+)?")
    return Format(type_, f"TRY({convert})", fits, notes=("Its numbers were read as spreadsheet dates.",))
