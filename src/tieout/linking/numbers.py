"""Numbers as people type them: 1,200, $50k, 2.5 million, 15%, five, twice, 3rd."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache

from tieout.language.vocabulary import section
from tieout.linking.meanings import Number
from tieout.linking.tokens import Token

_NUMERAL = re.compile(r"(\d[\d,]{0,30}(?:\.\d{1,30})?)(k|m|mm|mn|b|bn|st|nd|rd|th)?")
_SPANS = ("minute", "hour", "day", "week", "month", "year")
_MULTIPLES = {"half": 0.5, "double": 2, "triple": 3}
_POWERS = {
    "hundred": 2,
    "k": 3,
    "thousand": 3,
    "grand": 3,
    "m": 6,
    "mm": 6,
    "mn": 6,
    "million": 6,
    "b": 9,
    "bn": 9,
    "billion": 9,
}


def number_links(tokens: list[Token]) -> Iterator[Number]:
    """
    >>> from tieout.linking.tokens import tokenize
    >>> [(n.value, n.unit) for n in number_links(tokenize("$1.5m, 15% or twice"))]
    [(1500000, 'money'), (15, '%'), (2, 'times')]
    """
    words = ["", "", *(token.word for token in tokens), "", "", ""]
    for at, token in enumerate(tokens):
        if hour := _hour(words[at + 2], words[at + 3]):
            yield Number(hour[0], "hour", start=at, end=at + hour[1], features={"operator:words": 1})
        number = _plain(token.word)
        if token.word in _MULTIPLES and words[at + 3] in ("the", "their", "its"):
            number = Number(_MULTIPLES[token.word], "times")
        if (
            token.word in ("a", "an")
            and words[at + 1] in ("than", "over", "under", "within", "least", "half")
            and words[at + 3] in _SPANS
        ):
            yield Number(
                0.5 if words[at + 1] == "half" else 1,
                start=at - (words[at + 1] == "half"),
                end=at + 1,
                features={"operator:words": 1},
            )
        if number is None:
            continue
        value, number.start, number.end = Decimal(str(number.value)), at, at + 1
        if words[at + 1] == "." and tokens[at - 1].end == token.start and token.word.isdigit():
            value, number.start = Decimal(f"0.{token.word}"), at - 1
        if words[number.end + 2] in _POWERS and (
            words[number.end + 2] not in ("m", "mm", "b") or words[at + 1] in _currencies()
        ):
            value, number.end = value.scaleb(_POWERS[words[number.end + 2]]), number.end + 1
        if words[number.start + 1] in _currencies() and not words[number.start + 1].isalpha():
            number.unit, number.currency, number.start = (
                "money",
                _currencies()[words[number.start + 1]],
                number.start - 1,
            )
        elif words[number.end + 2] in ("%", "percent", "pct"):
            number.unit, number.end = "%", number.end + 1
        elif words[number.end + 2] in _currencies() and words[number.end + 2] != "pounds":
            number.unit, number.currency, number.end = "money", _currencies()[words[number.end + 2]], number.end + 1
        elif words[number.end + 2] in ("times", "time"):
            number.unit, number.end = "times", number.end + 1
        if words[number.start + 1] == "-" and _is_minus(tokens, number.start - 1):
            value, number.start = -value, number.start - 1
        number.value = int(value) if value == value.to_integral_value() else float(value)
        if number.unit is None and 1900 <= value <= 2100 and words[at + 1] in ("in", "during", "since", "for"):
            number.features = {"number:year": 1.0}
        yield number


def _is_minus(tokens: list[Token], at: int) -> bool:
    return tokens[at].end == tokens[at + 1].start and (
        at == 0 or tokens[at - 1].end < tokens[at].start or tokens[at - 1].is_sign
    )


def _hour(word: str, following: str) -> tuple[int, int] | None:
    """A time of day on the hour, and how many tokens it takes."""
    if word in ("midnight", "noon", "midday"):
        return 12 * (word != "midnight"), 1
    match = re.fullmatch(r"(1[0-2]|[1-9]) ?([ap])m", word) or re.fullmatch(
        r"(1[0-2]|[1-9]) ([ap])m", f"{word} {following}"
    )
    return match and (int(match[1]) % 12 + 12 * (match[2] == "p"), 1 + (" " in match[0]))


def _plain(word: str) -> Number | None:
    if match := _NUMERAL.fullmatch(word):
        value = Decimal(match[1].replace(",", "")).scaleb(_POWERS.get(match[2], 0))
        exact = int(value) if value == value.to_integral_value() else float(value)
        return Number(exact, "ordinal" if match[2] in ("st", "nd", "rd", "th") else None)
    lists = section("questions", "numbers")
    if word in lists["words"]:
        return Number(lists["words"].index(word), features={"number:word": 1})
    if word in lists["tens"]:
        return Number(30 + 10 * lists["tens"].index(word))
    if word in lists["times"]:
        return Number(1 + lists["times"].index(word), "times")
    if word in lists["ordinals"][1:]:
        return Number(1 + lists["ordinals"].index(word), "ordinal", features={"number:word": 1})
    return {"single": Number(1, features={"number:single": 1}), "half": Number(50, "%"), "dozen": Number(12)}.get(word)


@cache
def _currencies() -> dict[str, str]:
    currencies = section("names", "currencies")
    return {name.lower(): code for code, names in currencies.items() for name in (code, *names)}


def currency_named(words: str) -> str | None:
    return _currencies().get(words)
