"""Decide each column's type from its cells, the same way for every kind of file."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from tieout.warehouse.options import ColumnOptions, Place, TableOptions, agreed
from tieout.warehouse.quoting import literal
from tieout.warehouse.reading import dates
from tieout.warehouse.reading.cells import (
    NULLS,
    Format,
    among_sql,
    heading_words,
    is_placeholder,
    maybe_untidy_sql,
    names_a_code,
    shape_sql,
    tidy,
    tidy_sql,
)
from tieout.warehouse.reading.numbers import MAX_DIGITS, Number, number_format, read_number
from tieout.warehouse.reading.sql import full_match

T = TypeVar("T")

STRAY_SHARE = 0.2
"""A column of amounts or dates with up to this share of other cells is still meant as amounts or dates."""
WHOLE_STRAY_SHARE = 0.02
"""Whole numbers among words are more often labels: sizes 8, 10 and XL."""

_QUANTITIES = frozenset(
    {"amount", "amt", "quantity", "qty", "price", "total", "count", "revenue", "sales", "cost", "balance", "salary"}
    | {"hour", "minute", "day", "month"}
)
_PHONE_OR_SERIAL = re.compile(rf"\+[0-9 ]{{9,}}|[0-9]{{{MAX_DIGITS + 1},}}")
_PHONE_OR_ADDRESS = re.compile(r"[0-9]{3}( [0-9]{3}){2}|[12][0-9]{2}([.][012][0-9]{2}){3}")
_CODE = re.compile(r"\S*[0-9]\S*")


@dataclass
class RawColumn:
    heading: str
    cells: Counter[str]
    """As written: every cell, or a sample."""
    empty_type: str = "VARCHAR"
    """Its type when no cell has a value."""
    stored_type: str | None = None
    """Set when the file's own type needs no reading."""
    declared_text: bool = False
    """The file could have stored numbers and chose text, so digits are codes."""
    unit_cell: str = ""
    """What stands over or under its heading, such as "$000"."""


@dataclass(frozen=True)
class Reading:
    """SQL over the raw cell."""

    format: Format
    value: str
    misfit: str = "false"
    """True of a cell that the sample did not prepare the format for."""


def read_columns(
    columns: Sequence[RawColumn], place: Place, options: TableOptions, *, sampled: bool, comma_likely: bool
) -> list[Reading]:
    """What one column proves about the way that the file writes dates and numbers settles the others."""

    def read(at: int, shown: Mapping[str, str]) -> Reading:
        own = options.for_column(columns[at].heading)
        own = own.model_copy(update={name: value for name, value in shown.items() if not getattr(own, name)})
        return _read_column(columns[at], f"c{at}", replace(place, column=columns[at].heading), own, sampled)

    readings = [read(at, {}) for at in range(len(columns))]
    shown = agreed([reading.format.shown for reading in readings])
    for at, reading in enumerate(readings):
        wanted = reading.format.wanted
        if wanted in shown:
            readings[at] = read(at, shown)
        elif wanted == "decimal_mark" and not comma_likely and reading.format.unit != "€":
            commas = any(other.format.shown.get("decimal_mark") == "comma" for other in readings)
            readings[at] = reading if commas else read(at, {"decimal_mark": "point"})
    return readings


def _read_column(column: RawColumn, raw: str, place: Place, options: ColumnOptions, sampled: bool) -> Reading:
    if column.stored_type:
        return Reading(Format(column.stored_type, raw), raw)
    tidied = {text: tidy(text) for text in column.cells}
    cell = raw if all(text == clean for text, clean in tidied.items()) else f"({tidy_sql(raw)})"
    nulls = NULLS | set(options.missing)
    missing = {text for text in tidied.values() if text in nulls or is_placeholder(text)}
    values: dict[str, int] = {}
    for text, clean in tidied.items():
        if clean not in missing:
            values[clean] = values.get(clean, 0) + column.cells[text]

    if not values and missing <= nulls and column.empty_type != "VARCHAR":
        return Reading(Format(column.empty_type, ""), f"NULL::{column.empty_type}")
    typed = None if options.type == "text" or options.digits or not values else _typed(values, cell, place, options)
    if typed is None or (column.declared_text and not options.type and _is_lossy(*typed)):
        value = _any_text_sql(raw, nulls) if sampled else _unless(cell, nulls & missing, cell)
        return Reading(Format("VARCHAR", ""), _padded(value, options.digits) if options.digits else value)
    format_, strays = typed
    if placeholders := missing - nulls:
        format_ = replace(format_, notes=(*format_.notes, f"{_listed(placeholders)} counted as missing."))
    return _typed_reading(format_, strays, raw, cell, missing - {""} if cell == raw else missing, place, options)


def _typed_reading(
    format_: Format, strays: list[str], raw: str, cell: str, missing: set[str], place: Place, options: ColumnOptions
) -> Reading:
    value = _unless(
        cell, missing, f"CASE WHEN {format_.fits} THEN {format_.convert} END" if strays else format_.convert
    )
    if strays and not options.type:
        return Reading(replace(format_, doubt=_stray_doubt(strays, format_, place), wanted=None), value)
    misfit = f"{raw} IS NOT NULL AND NOT coalesce({format_.fits}, false)"
    if missing:
        misfit += f" AND NOT {among_sql(cell, missing)}"
    if strays:  # They are to count as missing, and so are others like them.
        shapes = ", ".join(shape_sql(f"({literal(stray)})") for stray in strays)
        misfit += f" AND regexp_matches({cell}, '[0-9]') AND {shape_sql(cell)} NOT IN ({shapes})"
    return Reading(format_, value, misfit)


def _is_lossy(format_: Format, strays: Sequence[str]) -> bool:
    return bool(strays) or format_.type == "BIGINT"


def _unless(cell: str, missing: Collection[str], value: str) -> str:
    return f"CASE WHEN NOT {among_sql(cell, missing)} THEN {value} END" if missing else value


def _any_text_sql(raw: str, nulls: Collection[str]) -> str:
    """For cells that have not all been seen."""
    cell = f"({tidy_sql(raw)})"
    null = f"strlen({raw}) <= {max(len(text.encode()) for text in nulls)} AND {among_sql(raw, nulls)}"
    return f"CASE WHEN {maybe_untidy_sql(raw)} THEN {_unless(cell, nulls, cell)} WHEN {null} THEN NULL ELSE {raw} END"


def _padded(cell: str, digits: int) -> str:
    whole = f"split_part({cell}, '.', 1)"
    padded = f"lpad({whole}, greatest({digits}, length({whole}))::INT, '0')"
    return f"CASE WHEN {full_match(cell, '[0-9]+([.]0)?')} THEN {padded} ELSE {cell} END"


def _typed(
    cells: Mapping[str, int], cell: str, place: Place, options: ColumnOptions
) -> tuple[Format, list[str]] | None:
    """The column's format and the cells that do not have it, or None for text."""
    if not options.type and all(text.lower() in ("true", "false") for text in cells):
        fits = f"({cell} IN ('true', 'false', 'TRUE', 'FALSE') OR lower({cell}) IN ('true', 'false'))"
        return Format("BOOLEAN", f"TRY_CAST({cell} AS BOOLEAN)", fits), []
    if not options.type and all(map(dates.is_time, cells)):
        return dates.time_format(cells, cell), []
    found = None if options.type == "number" else _as_dates(cells, cell, place, options)
    return found or (None if options.type == "date" else _as_numbers(cells, cell, place, options))


def _as_dates(
    cells: Mapping[str, int], cell: str, place: Place, options: ColumnOptions
) -> tuple[Format, list[str]] | None:
    forced = options.type == "date"
    headed = forced or (dates.names_a_date(place.column) and not names_a_code(place.column))
    if (forced or (headed and "date" in heading_words(place.column))) and all(map(dates.is_serial, cells)):
        return dates.serial_format(cells, cell), []
    first = dates.read_moment(next(iter(cells)), headed=headed)
    likely = first.layout if first else dates.ISO
    moments, strays = _split(cells, lambda text: dates.read_moment(text, headed=headed, likely=likely), forced)
    if not moments or (not forced and dates.are_seasons(moments)):
        return None
    if strays and not (headed or all(m.layout != dates.YEAR_MONTH and "%y" not in m.layout for m in moments)):
        return None
    return dates.date_format(moments, cell, place, options.date_order, forced=forced), strays


def _as_numbers(
    cells: Mapping[str, int], cell: str, place: Place, options: ColumnOptions
) -> tuple[Format, list[str]] | None:
    forced = options.type == "number"
    numbers, strays = _split(cells, read_number, forced)
    if not numbers or (not forced and _are_codes(numbers, strays, cells, place.column)):
        return None
    format_ = number_format(numbers, cell, place, options.decimal_mark, mix=forced)
    if not forced and dates.may_be_serials(cells, place.column):
        note = f"It was read as numbers. If they are spreadsheet dates, add {place.line(type='date')} to tieout.yaml."
        format_ = replace(format_, notes=(*format_.notes, note))
    return format_, strays


def _split(cells: Mapping[str, int], read: Callable[[str], T | None], forced: bool) -> tuple[list[T], list[str]]:
    """The cells that read and those that do not; neither once too many do not."""
    total = sum(cells.values())
    allowed = total if forced else max(total * STRAY_SHARE, total >= 4)
    good, strays = [], []
    for text, count in cells.items():
        if (value := read(text)) is not None:
            good.append(value)
            continue
        strays.append(text)
        allowed -= count
        if allowed < 0:
            return [], []
    return good, strays


def _are_codes(numbers: Sequence[Number], strays: Sequence[str], cells: Mapping[str, int], heading: str) -> bool:
    """Whether reading them as numbers would lose something: a leading zero, a "+", a letter."""
    bare = all(number.is_bare for number in numbers)
    last_word = heading_words(heading)[-1:]
    # "Mobile" may head phone numbers, or the sales made on phones.
    amounts = any(n.unit or (last_word in (["mobile"], ["number"]) and "." in n.text) for n in numbers)
    if names_a_code(heading) and not amounts and (strays or not all(n.is_bare or _is_grouped(n) for n in numbers)):
        return True
    if any(_PHONE_OR_SERIAL.fullmatch(number.text) for number in numbers):
        return True
    measured = not _QUANTITIES.isdisjoint(last_word)
    if not measured and any(number.has_leading_zero for number in numbers):
        return True
    if not measured and all(_PHONE_OR_ADDRESS.fullmatch(number.text) for number in numbers):
        return True
    if not strays or not bare or measured:
        return False
    odd = sum(cells[text] for text in strays)
    return all(map(_CODE.fullmatch, strays)) or odd > max(1, WHOLE_STRAY_SHARE * sum(cells.values()))


def _is_grouped(number: Number) -> bool:
    """An id that a spreadsheet has dressed as 1,001 or 12.00."""
    return bool(re.fullmatch(r"[0-9]{1,3}(,[0-9]{3})+|[0-9]+\.0+", number.text))


def _stray_doubt(strays: Sequence[str], format_: Format, place: Place) -> str:
    kind = "date" if format_.type in ("DATE", "TIMESTAMP") else "number"
    return (
        f"{place} holds {kind}s, but also {_listed(strays)}. Correct the file, or add {place.line(type=kind)} to "
        "tieout.yaml to count such cells as missing (or `text`, to keep them all as written)."
    )


def _listed(texts: Sequence[str] | set[str]) -> str:
    shown = [f'"{text[:40]}"' for text in sorted(texts)[:3]]
    return ", ".join(shown) + (" and more" if len(texts) > 3 else "")
