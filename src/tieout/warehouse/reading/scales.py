"""Amounts that a title or a row of units says are in thousands or millions."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from tieout.warehouse.options import Place, TableOptions
from tieout.warehouse.reading.cells import heading_words, names_a_code
from tieout.warehouse.reading.dates import MONTHS
from tieout.warehouse.reading.formats import RawColumn, Reading
from tieout.warehouse.reading.numbers import CURRENCY, MAX_DIGITS
from tieout.warehouse.reading.sql import decimal_type

_FACTORS = {"t": 10**3, "k": 10**3, "0": 10**3, "m": 10**6, "b": 10**9}
_SIZE = "thousands?|millions?|billions?|['’]?000['’]?s?"
_NAMES = {"dollars": "$", "euros": "€", "pounds": "£"}
_MONEY = rf"(?:u\.?s\.? )?(?:{'|'.join(_NAMES)})|{CURRENCY}"
_OF_MONEY = rf"(?:{_MONEY}) ?(?:in )?(?:{_SIZE}|k|mm?|mn|mio|bn?)|(?:{_SIZE}) (?:of )?(?:{_MONEY})|[km](?:{CURRENCY})"
_STATEMENT = re.compile(
    r"(?:unaudited[,;] )?(?:(?:all )?(?:amounts|figures|values|numbers) (?:are )?(?:shown |stated |expressed )?)?"
    rf"(?:in )?(?P<scale>{_OF_MONEY}|{_SIZE})(?:[,;]? (?:except|unless|unaudited)(?P<exceptions>.*))?\.?",
    re.IGNORECASE,
)
_ENDING = re.compile(rf"(?:\bin|[,:–-]) (?P<scale>{_OF_MONEY})$", re.IGNORECASE)
_MENTION = re.compile(rf"(?<!\w)(?:{_OF_MONEY}|{_SIZE})(?!\w)", re.IGNORECASE)
_BRACKETED = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_AMOUNTS = (
    frozenset(
        "actual actuals amount asset assets balance budget capex cash cogs cost costs credit debit debt ebit ebitda "  # noqa: SIM905
        "equity expense expenses forecast fy gross income interest liabilities loss net of operating opex plan profit "
        "q revenue revenues sales spend tax total turnover value variance ytd".split()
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
    currency: str | None = None
    words: str = ""
    exceptions: str = ""
    subject: str = ""
    """What its title says outside the brackets."""
    certain: bool = True


def title_scale(titles: Sequence[str], footnotes: Sequence[str]) -> Scale | None:
    """Certain only where a title states it alone or in brackets, and nothing states another.

    >>> found = (title_scale([text], []) for text in ("(in $ thousands)", "EUR '000", "Sales (millions)", "Sales, £m"))
    >>> [(each.factor, each.currency, each.certain) for each in found]
    [(1000, '$', True), (1000, 'EUR', True), (1000000, None, True), (1000000, '£', False)]
    >>> [title_scale([text], []) for text in ("Deals over $5m", "Length (m)", "Thousands of customers")]
    [None, None, None]
    """
    stated = [scale for title in titles for scale in _stated(title)]
    hints = [_scale(found) for title in titles if (found := _ENDING.search(title.strip()))]
    hints += [scale for note in footnotes for scale in _stated(re.sub(r"(?i)^(notes?:|\*+)", "", note))]
    if not (scales := stated + hints):
        return None
    return replace(scales[0], certain=bool(stated) and len({scale.factor for scale in scales}) == 1)


def scaled(
    columns: Sequence[RawColumn], readings: Sequence[Reading], title: Scale | None, place: Place, options: TableOptions
) -> list[Reading]:
    """A title speaks for the amounts, and not for the years, prices or counts beside them."""
    numbers = {at: columns[at].heading for at, reading in enumerate(readings) if _is_number(reading)}
    others = [heading for heading in numbers.values() if not _names_an_amount(heading)]
    if title and not title.currency and any(_mentions(title.subject, heading) for heading in others):
        title = replace(title, certain=False)
    result = list(readings)
    for at, heading in numbers.items():
        reading, own = readings[at], next(_stated(columns[at].unit_cell), None)
        if factor := options.for_column(heading).scale:
            result[at] = _times(reading, Scale(factor, said.currency if (said := own or title) else None))
        elif _MENTION.search(heading):  # The heading tells the reader, so its values stay as they are written.
            continue
        elif own:
            result[at] = _times(reading, own)
        elif not title or _is_exempt(heading) or _mentions(title.exceptions, heading):
            continue
        elif title.certain and _names_an_amount(heading):
            result[at] = _times(reading, title)
        elif not reading.format.doubt:
            column = replace(place, column=heading)
            doubt = (
                f'{place} says "{title.words}", which may or may not go for "{heading}". '
                f"Add {column.line(scale=title.factor)} (or `1`) to tieout.yaml."
            )
            result[at] = replace(reading, format=replace(reading.format, doubt=doubt))
    return result


def _stated(text: str) -> Iterator[Scale]:
    """The scales that are the whole of the text, or of a pair of brackets in it."""
    for piece in (text, *_BRACKETED.findall(text)):
        if found := _STATEMENT.fullmatch(piece.strip()):
            subject = "" if piece is text else _BRACKETED.sub("", text)
            yield replace(_scale(found), exceptions=found["exceptions"] or "", subject=subject)


def _scale(found: re.Match[str]) -> Scale:
    words = found["scale"]
    money = re.search(_MONEY, words, re.IGNORECASE)
    size = re.sub(rf"(?i)\bin |\bof |{_MONEY}|\W", "", words)
    currency = money and _NAMES.get(money[0].split()[-1].lower(), money[0].upper())
    return Scale(_FACTORS[size[0].lower()], currency, words)


def _mentions(text: str, heading: str) -> bool:
    return {word.rstrip("s") for word in heading_words(heading)} <= {word.rstrip("s") for word in heading_words(text)}


def _is_number(reading: Reading) -> bool:
    return reading.format.type.startswith(("BIGINT", "DECIMAL", "DOUBLE")) and reading.format.unit != "%"


def _is_exempt(heading: str) -> bool:
    words = set(heading_words(heading))
    return names_a_code(heading) or "%" in heading or bool(words & _UNSCALED) or words <= _PERIODS


def _names_an_amount(heading: str) -> bool:
    """Whether it has only words for money or for a statement's periods."""
    return _AMOUNTS.issuperset(re.findall(r"[^\W\d]+", " ".join(heading_words(heading))))


def _times(reading: Reading, scale: Scale) -> Reading:
    if scale.factor == 1:
        return reading
    old, type_ = reading.format, reading.format.type
    if type_ != "DOUBLE":
        places = re.search(r",(\d+)", type_)
        type_ = decimal_type(int(places[1]) if places else 0, MAX_DIGITS + len(str(scale.factor)))
    cause = f', as the file says "{scale.words}"' if scale.words else ""
    note = f"Its values were multiplied by {scale.factor:,}{cause}."
    format_ = replace(old, type=type_, unit=old.unit or scale.currency, canonical=False, notes=(*old.notes, note))
    value = f"CAST(CAST({reading.value} AS {type_}) * {scale.factor} AS {type_})"
    return replace(reading, format=format_, value=value)
