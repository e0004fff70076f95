"""Numbers as people write them: $1,234.50, (12), 1.234,5 €, 15%."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from tieout.warehouse.options import Place
from tieout.warehouse.quoting import literal
from tieout.warehouse.reading.cells import Format, Stored
from tieout.warehouse.reading.sql import decimal_type, full_match

MAX_SCALE = 10
"""More decimal places than this are the output of a calculation, and are kept as floating point."""
MAX_DIGITS = 18

_CODES = "USD|EUR|GBP|JPY|CNY|INR|CAD|AUD|NZD|CHF|SEK|NOK|DKK|PLN|CZK|BRL|MXN|ZAR|NGN|KES|SGD|HKD|AED|SAR|KRW|TRY"
_SIGNS = r"(?:US|CA|AU|NZ|HK|[ACRS])?\$|[€£¥￥₹₩₦₽₺₪₫₱฿]"
CURRENCY = f"{_SIGNS}|{_CODES}"
_MEASURES = "kg|g|lbs?|oz|km|m|cm|mm|mi|ft|ml|kWh|pcs|units?|hrs?|hours?|mins?|days?|months?|years?"
_WIDE, _NARROW = "０１２３４５６７８９．，－％−–’", "0123456789.,-%--'"
_TO_NARROW = str.maketrans(_WIDE, _NARROW)
_PLAIN = re.compile(r"-?(0|[1-9][0-9]*)(?:\.([0-9]+))?")
_WRITTEN = re.compile(
    rf"(?P<before>[-+(]? ?(?:(?P<lead>{_SIGNS}|(?:{_CODES}|Rs\.?|kr\.?)(?= )) ?[-(]? ?)?)"
    r"(?P<digits>[0-9](?:[0-9.,' ]*[0-9])?|[.,][0-9]+)(?P<exponent>[eE][-+]?[0-9]{1,3})?"
    rf"(?P<after>\)?(?: ?(?P<trail>%|{_SIGNS}|(?<= )(?:{_CODES}|kr|zł|Kč|{_MEASURES})|kg))? ?[-)]?)"
)
_BODY = r"(?:[0-9][0-9.,' ]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?"
_ACCOUNTING_ZERO = re.compile(rf"({_SIGNS}) ?-|- ?({_SIGNS})")
_WHOLE = {
    # The second form is India's 12,34,567.
    "point": r"[1-9][0-9]{0,2}(?:[,' ][0-9]{3})+|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}",
    "comma": r"[1-9][0-9]{0,2}(?:[.' ][0-9]{3})+",
}
_AMBIGUOUS = re.compile("-?[1-9][0-9]{0,2}[.,][0-9]{3}")
_MARKS = {"point": ".", "comma": ","}
_DIGITS = {mark: re.compile(rf"({_WHOLE[mark]}|[0-9]*)(?:[{sign}]([0-9]+))?") for mark, sign in _MARKS.items()}


class Number(NamedTuple):
    text: str
    readings: dict[str, tuple[str, str]]
    """The whole part and the fraction, by each decimal mark under which the digits make sense."""
    before: str = ""
    after: str = ""
    unit: str | None = None
    exponent: int | None = None

    def under(self, mark: str) -> tuple[str, str]:
        """Its reading with this mark, or its only one."""
        return self.readings.get(mark) or next(iter(self.readings.values()))

    @property
    def is_ambiguous(self) -> bool:
        return len(self.readings) == 2 and self.readings["point"] != self.readings["comma"]

    @property
    def is_bare(self) -> bool:
        """Digits only, as an id would be, or as pandas writes one: 12.0."""
        return self.text.removeprefix("-").removesuffix(".0").isdecimal()

    @property
    def has_leading_zero(self) -> bool:
        return len(self.text) > 1 and self.text[0] == "0" and self.text.isdecimal()


def read_number(cell: str) -> Number | None:
    """
    >>> read_number("($1,234.50)").readings, read_number("1.234").is_ambiguous, read_number("12-3")
    ({'point': ('1,234', '50')}, True, None)
    """
    if plain := _PLAIN.fullmatch(cell):
        whole, fraction = plain.groups("")
        if not fraction:
            return Number(cell, {"point": (whole, ""), "comma": (whole, "")})
        if len(fraction) != 3 or type(cell) is Stored:
            return Number(cell, {"point": (whole, fraction)})
    if zero := _ACCOUNTING_ZERO.fullmatch(cell):
        return Number(cell, {"point": ("", ""), "comma": ("", "")}, before=cell, unit=zero[1] or zero[2])
    found = _WRITTEN.fullmatch(cell.translate(_TO_NARROW))
    if not found or (found["lead"] and found["trail"] == "%"):
        return None
    signs = re.sub(r"[^-+()]", "", found["before"] + found["after"])
    parts = {mark: pattern.fullmatch(found["digits"]) for mark, pattern in _DIGITS.items()}
    readings = {mark: (part[1], part[2] or "") for mark, part in parts.items() if part}
    if not readings or signs not in ("", "-", "+", "()"):
        return None
    exponent = int(found["exponent"][1:]) if found["exponent"] else None
    if exponent is not None and len(readings) == 2:
        del readings["comma" if "," not in cell else "point"]
    before = found["before"].removeprefix("-")
    return Number(cell, readings, before, found["after"], found["trail"] or found["lead"], exponent)


def marks_shown(numbers: Iterable[Number]) -> set[str]:
    """The decimal marks that some number can only be read with."""
    return {next(iter(n.readings)) for n in numbers if len(n.readings) == 1 and type(n.text) is not Stored}


def number_format(numbers: Collection[Number], cell: str, place: Place, mark: str | None, *, mix: bool) -> Format:
    """`mark` decides when the numbers do not; `mix` allows several units in one column."""
    shown = marks_shown(numbers)
    mark = next(iter(shown)) if len(shown) == 1 else mark
    if "comma" in shown and any(type(n.text) is Stored and _AMBIGUOUS.fullmatch(n.text) for n in numbers):
        mark = None  # SQL cannot tell a stored 1.234 from a typed one.
    style = _Style.of(numbers, mark or "point")
    if any(not n.text.isascii() and n.text.translate(_TO_NARROW) != n.text for n in numbers):
        cell = f"translate({cell}, {literal(_WIDE)}, {literal(_NARROW)})"
    undecided = None if mark else next((number.text for number in numbers if number.is_ambiguous), None)
    doubt = None if mix else _unit_doubt(numbers, style.units, place, style.mark)
    if undecided:
        doubt = (
            f'In {place}, "{undecided}" could have a decimal mark or a thousands separator, and no other number '
            f"settles it. Add {place.line(decimal_mark='point')} (or `comma`) to tieout.yaml."
        )
    unit = next(iter(style.units)) if len(style.units) == 1 else None
    measure = bool(unit and re.fullmatch(_MEASURES, unit))
    return Format(
        style.type,
        style.convert(cell),
        style.fits(cell),
        # Printing a decimal of over 18 digits takes twice as long as matching a pattern.
        canonical=style.is_plain and style.scale == 0 and not style.ambiguous,
        unit=None if measure else unit,
        doubt=doubt,
        notes=(f"Its values are in {unit}.",) if measure else (),
        shown={"decimal_mark": next(iter(shown))} if len(shown) == 1 else {},
        wanted="decimal_mark" if undecided else None,
    )


@dataclass(frozen=True)
class _Style:
    """What a column's numbers have in common."""

    mark: str
    """For those that could be read with either."""
    proven: set[str]
    """The marks that some number needs."""
    ambiguous: bool
    scale: int | None
    """None for floating point."""
    affixes: set[tuple[str, str]]
    units: set[str]
    grouped: bool
    padded: bool
    exponents: set[tuple[int, int]]
    """Each power seen, with the number of places before it."""

    @classmethod
    def of(cls, numbers: Collection[Number], mark: str) -> "_Style":
        digits, scale = _size(numbers, mark)
        wholes = {number.under(mark)[0] for number in numbers}
        return cls(
            mark,
            proven={next(iter(number.readings)) for number in numbers if len(number.readings) == 1},
            ambiguous=any(number.is_ambiguous for number in numbers),
            scale=scale if scale <= MAX_SCALE and digits <= MAX_DIGITS else None,
            affixes={(number.before, number.after) for number in numbers},
            units={number.unit for number in numbers if number.unit},
            grouped=any(whole and not whole.isdecimal() for whole in wholes),
            padded=any(whole != "0" and whole[:1] in ("", "0") for whole in wholes),
            exponents={(n.exponent, len(n.under(mark)[1])) for n in numbers if n.exponent is not None},
        )

    @property
    def is_plain(self) -> bool:
        return self.affixes == {("", "")} and self.proven | {self.mark} == {"point"} and not self.grouped

    @property
    def type(self) -> str:
        return self._type(2 if "%" in self.units else 0)

    def _type(self, more_places: int) -> str:
        if self.scale is None:
            return "DOUBLE"
        return decimal_type(self.scale + more_places) if self.scale + more_places else "BIGINT"

    def convert(self, cell: str) -> str:
        plain = cell if self.is_plain else _plain_sql(cell, self.proven | {self.mark}, self.mark)
        value = f"TRY_CAST({plain} AS {self._type(0)})"
        if "%" in self.units:
            return f"CAST({value} * CASE WHEN contains({cell}, '%') THEN 0.01 ELSE 1.00 END AS {self.type})"
        return value

    def fits(self, cell: str) -> str:
        """Numbers written like these, with no more digits than the type holds, that tell nothing new of the mark."""
        body = "|".join(self._digits(mark) for mark in sorted(self.proven | {self.mark}))
        forms = [f"-?{_escape(before)}(?:{body}){_escape(after)}" for before, after in sorted(self.affixes)]
        forms += [_escape(before) for before, _ in sorted(self.affixes) if _ACCOUNTING_ZERO.fullmatch(before)]
        fits = full_match(cell, "|".join(forms))
        if self.padded or self.scale is None:  # The pattern then allows a sign with no digits at all.
            fits += f" AND {self.convert(cell)} IS NOT NULL"
        if not self.proven and (self.ambiguous or self.grouped):
            either = f"|{_AMBIGUOUS.pattern}" if self.ambiguous else ""
            fits += " AND " + full_match(cell, f"[^0-9]*(?:[0-9 ']*{either})[^0-9]*")
        return fits

    def _digits(self, mark: str) -> str:
        sign = f"[{_MARKS[mark]}]"
        groups = f"|{_WHOLE[mark]}" if self.grouped else ""
        if self.scale is None:
            return f"(?:[0-9]*{groups})(?:{sign}[0-9]+)?(?:[eE][-+]?[0-9]{{1,3}})?"
        whole = f"[0-9]{{0,{MAX_DIGITS}}}" if self.padded else f"0|[1-9][0-9]{{0,{MAX_DIGITS - 1}}}"
        fraction = f"(?:{sign}[0-9]{{0,{self.scale}}}0*)?" if self.proven or self.ambiguous else ""
        # An exponent can add any number of places, so only those already seen are known to fit.
        powers = (
            f"|[0-9]*(?:{sign}[0-9]{{0,{places}}})?[eE]{'-' if power < 0 else '[-+]?'}0*{abs(power)}"
            for power, places in sorted(self.exponents)
        )
        return f"(?:{whole}{groups}){fraction}{''.join(powers)}"


def _size(numbers: Iterable[Number], mark: str) -> tuple[int, int]:
    """The most digits before the mark, and after it. 14.00 keeps its cents; 14.0 is a whole number."""
    digits = scale = 0
    for number in numbers:
        whole, fraction = number.under(mark)
        if number.exponent is not None:
            value = Decimal(f"{re.sub(r'[^0-9]', '', whole)}.{fraction}e{number.exponent}")
            whole, _, fraction = f"{value.normalize():f}".partition(".")
        digits = max(digits, len(whole))
        if len(fraction) > scale and fraction != "0":
            scale = max(scale, len(fraction.rstrip("0")), min(len(fraction), 2))
    return digits, scale


def _plain_sql(cell: str, marks: set[str], preferred: str) -> str:
    """The number as DuckDB reads one: a sign, digits and a point."""
    digits = f"regexp_extract({cell}, {literal(_BODY)})"
    under = {"point": f"translate({digits}, ','' ', '')", "comma": f"translate({digits}, ',.'' ', '.')"}
    value = under[preferred]
    for other in marks - {preferred}:
        written = f"regexp_replace(rtrim({digits}), '[eE].*', '')"
        value = f"CASE WHEN {full_match(written, _DIGITS[preferred].pattern)} THEN {value} ELSE {under[other]} END"
    return f"CASE WHEN regexp_matches({cell}, '[(]|(^|[^eE])-') THEN '-0' ELSE '0' END || {value}"


def _escape(text: str) -> str:
    return re.sub(r"[$()+.]", r"\\\g<0>", text)


def _unit_doubt(numbers: Collection[Number], units: set[str], place: Place, mark: str) -> str | None:
    mixed = sorted({unit.removesuffix("s") for unit in units})
    if mixed == ["%"] and any(not n.unit and n.under(mark)[0] not in ("", "0", "1") for n in numbers):
        mixed.append("plain numbers")
    if len(mixed) < 2:
        return None
    return (
        f"{place} mixes {' and '.join(mixed)}, so its values cannot be added or compared. Correct the file, or add "
        f"{place.line(type='text')} to tieout.yaml (or `number`, to take them as they are)."
    )
