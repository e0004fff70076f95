"""The numbers, periods and stored values in a question. They embed almost alike, so they are compared exactly."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date

from tieout.linking.meanings import Period
from tieout.linking.numbers import number_links
from tieout.linking.periods import Clock, period_links
from tieout.linking.tokens import Token
from tieout.linking.values import Values


@dataclass(frozen=True)
class Quantity:
    value: int | float
    unit: str
    """Empty for a plain number, and for an amount in the workspace's only currency."""


@dataclass(frozen=True)
class Span:
    first: date
    after: date
    yearless: bool
    latest: bool
    """With either of these, the data decides the dates, and those here only tell one such period from another."""
    grain: str | None = field(compare=False)


@dataclass(frozen=True)
class Stored:
    values: tuple[str, ...]
    columns: tuple[str, ...]


Literal = Quantity | Span | Stored


def literals(
    tokens: list[Token], clock: Clock, values: Values, currency: str | None
) -> Iterator[tuple[int, int, Literal]]:
    """Each with its first token and the one past its last. Of two on the same tokens, the likelier comes first."""
    periods = [each for each in period_links(tokens, clock) if isinstance(each, Period)]
    for period in periods:
        # 1/2/2024 reads two ways, and so is left as the numbers that were typed.
        alone = sum((other.start, other.end) == (period.start, period.end) for other in periods) == 1
        if alone and tokens[period.start].word not in ("the", "of"):
            span = Span(period.first, period.after, period.yearless, period.latest, period.grain)
            yield period.start, period.end, span
    for number in number_links(tokens):
        unit = number.currency or number.unit or ""
        # A leading zero makes a code: 007 is not 7.
        typed = tokens[number.start].word
        if typed not in ("single", "a", "an") and not (typed[0] == "0" and typed.isdigit() and len(typed) > 1):
            yield number.start, number.end, Quantity(number.value, "" if unit == currency else unit)
    found: dict[tuple[int, int], dict[str, tuple[object, ...]]] = {}
    for link in values.links(tokens):
        if "value:whole" in link.features:
            found.setdefault((link.start, link.end), {})[f"{link.table}.{link.column.name}"] = link.values
    for (start, end), held in found.items():
        # The index ignores punctuation, and a grade of A+ is not a grade of A-.
        if end == len(tokens) or tokens[end].word not in ("+", "-", "#") or tokens[end].start > tokens[end - 1].end:
            spellings = {str(value) for each in held.values() for value in each}
            yield start, end, Stored(tuple(sorted(spellings)), tuple(sorted(held)))
