"""Amounts that a title or a heading says are in thousands or millions."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from tieout.warehouse.options import Place, TableOptions
from tieout.warehouse.reading.cells import heading_words, names_a_code
from tieout.warehouse.reading.dates import MONTHS
from tieout.warehouse.reading.formats import RawColumn, Reading
from tieout.warehouse.reading.numbers import CURRENCY

_FACTORS = {"t": 10**3, "k": 10**3, "0": 10**3, "m": 10**6, "b": 10**9}
_WORD = "thousands?|millions?|billions?"
_ZEROS = "['’]?000['’]?s?"
_SHORT = "k|mm?|mn|mio|bn?"
_NAMES = {"dollars": "$", "euros": "€", "pounds": "£"}
_MONEY = rf"(?:u\.?s\.? )?(?:{'|'.join(_NAMES)})|{CURRENCY}"
_SCALE = re.compile(
    rf"(?<![\w$])(?:in )?(?:(?:{_MONEY}) ?(?:in )?(?:{_WORD}|{_ZEROS}|{_SHORT})"
    rf"|(?:{_WORD}|{_ZEROS}) (?:of )?(?:{_MONEY})"
    rf"|[km](?:{CURRENCY})|(?<=in )(?:{_WORD}|{_ZEROS})(?! of)|(?<=[(\[])(?:{_WORD}|{_ZEROS})(?=[)\]])|['’]000s?|000s)"
    r"(?![\w'’]|[,.]?\d)",
    re.IGNORECASE,
)
_AFTER_NUMBER = re.compile(r"\d[ ,.]?$")
_AMOUNTS = (
    frozenset(
        "actual actuals amount asset assets balance budget capex cash cogs cost costs credit debit debt ebit ebitda "  # noqa: SIM905
        "equity expense expenses forecast fy gross income interest liabilities loss net opex plan profit q revenue "
        "revenues sales spend tax total turnover value variance ytd".split()
    )
    | {name for month in MONTHS for name in (month, month[:3])}
)
_UNSCALED = frozenset(
    "age count days employees fte headcount hours eps pct per percent percentage price qty quantity rank rate ratio "  # noqa: SIM905
    "score share units".split()
)
_PERIODS = frozenset({"year", "month", "quarter", "week", "day", "period", "fy", "fiscal"})


@dataclass(frozen=True)
class Scale:
    factor: int
    currency: str | None
    words: str


def scale_in(text: str) -> Scale | None:
    """
    >>> [(s.factor, s.currency) for s in map(scale_in, ("(in $ thousands)", "Sales, £m", "EUR '000", "(millions)"))]
    [(1000, '$'), (1000000, '£'), (1000, 'EUR'), (1000000, None)]
    >>> [scale_in(text) for text in ("Deals over $5m", "Length (m)", "Over 10 000s", "Thousands of customers")]
    [None, None, None, None]
    """
    if not (found := _SCALE.search(text)):
        return None
    if found[0][0] in "0'’" and _AFTER_NUMBER.search(text[: found.start()]):  # The zeros end a number.
        return None
    money = re.search(_MONEY, found[0], re.IGNORECASE)
    size = re.sub(rf"(?i)\bin |\bof |{_MONEY}|[\W]", "", found[0])
    currency = money and _NAMES.get(money[0].split()[-1].lower(), money[0].upper())
    return Scale(_FACTORS[size[0].lower()], currency, found[0])


def title_scale(titles: Iterable[str]) -> Scale | None:
    scales = [scale for title in titles if (scale := scale_in(title))]
    return scales[0] if len({scale.factor for scale in scales}) == 1 else None


def scaled(
    columns: Sequence[RawColumn], readings: Sequence[Reading], title: Scale | None, place: Place, options: TableOptions
) -> list[Reading]:
    """A title speaks for the amounts, and not for the years, prices or counts beside them."""
    numbers = [at for at, reading in enumerate(readings) if _is_number(reading)]
    open_ = [at for at in numbers if title and not _is_exempt(columns[at].heading)]
    result = list(readings)
    for at in numbers:
        heading, reading = columns[at].heading, readings[at]
        own = scale_in(heading) or scale_in(columns[at].unit_cell)
        scale = own or (title if at in open_ else None)
        if factor := options.for_column(heading).scale:
            result[at] = _times(reading, Scale(factor, scale.currency if scale else None, ""))
        elif scale and (own or len(open_) == 1 or reading.format.unit or _names_an_amount(heading)):
            result[at] = _times(reading, scale)
        elif scale and not reading.format.doubt:
            column = replace(place, column=heading)
            doubt = (
                f'The title of {place} says "{scale.words}", which may or may not go for "{heading}". '
                f"Add {column.line(scale=scale.factor)} (or `1`) to tieout.yaml."
            )
            result[at] = replace(reading, format=replace(reading.format, doubt=doubt))
    return result


def without_scale(heading: str) -> str:
    """
    >>> without_scale("Revenue ($000)"), without_scale("Cost, in EUR millions"), without_scale("£m")
    ('Revenue', 'Cost', '£m')
    """
    scale = scale_in(heading)
    rest = re.sub(r"[(\[]\s*[)\]]", "", heading.replace(scale.words, "")).strip(" ,-–:") if scale else ""
    return rest or heading


def _is_number(reading: Reading) -> bool:
    return reading.format.type.startswith(("BIGINT", "DECIMAL", "DOUBLE")) and reading.format.unit != "%"


def _is_exempt(heading: str) -> bool:
    words = set(heading_words(heading))
    return names_a_code(heading) or "%" in heading or bool(words & _UNSCALED) or words <= _PERIODS


def _names_an_amount(heading: str) -> bool:
    words = re.findall(r"\d+|[^\W\d]+", " ".join(heading_words(heading)))
    return any(word in _AMOUNTS or re.fullmatch(r"(19|20)\d\d", word) for word in words)


def _times(reading: Reading, scale: Scale) -> Reading:
    if scale.factor == 1:
        return reading
    old = reading.format
    cause = f', as the file says "{scale.words}"' if scale.words else ""
    note = f"Its values were multiplied by {scale.factor:,}{cause}."
    format_ = replace(old, unit=old.unit or scale.currency, canonical=False, notes=(*old.notes, note))
    return replace(
        reading, format=format_, value=f"CAST(({reading.value}) * {scale.factor} AS {old.type})", scaled=True
    )
