from decimal import Decimal
from random import Random

import pytest

from tieout.linking.numbers import number_links
from tieout.linking.tokens import tokenize


def numbers(text):
    return [(number.value, number.unit) for number in number_links(tokenize(text))]


def test_a_number_reads_back_with_or_without_separators():
    random = Random(1)
    for _ in range(500):
        whole = random.randrange(10 ** random.randint(1, 15)) * random.choice([1, -1])
        cents = Decimal(random.randrange(10 ** random.randint(1, 12))).scaleb(-2)
        for text, value in [(whole, whole), (f"{whole:,}", whole), (cents, float(cents)), (f"{cents:,}", float(cents))]:
            assert numbers(f"over {text}?") == numbers(f"over {text}.") == [(value, None)], text


@pytest.mark.parametrize(("suffix", "power"), [("k", 3), ("K", 3), ("m", 6), ("bn", 9)])
def test_a_letter_scales_a_whole_number(suffix, power):
    assert numbers(f"250{suffix}") == [(250 * 10**power, None)]


def test_a_letter_scales_a_decimal():
    assert numbers("74.13k or $1.5m") == [(74_130, None), (1_500_000, "money")]


@pytest.mark.parametrize(("suffix", "power"), [(" thousand", 3), (" million", 6), (" billion", 9)])
def test_a_scale_multiplies_exactly(suffix, power):
    random = Random(2)
    for _ in range(100):
        hundredths = random.randrange(1, 100_000)
        text, value = f"{hundredths / 100:.2f}{suffix}", hundredths * 10 ** (power - 2)
        assert numbers(text) == [(value, None)], text
        assert numbers(f"${text}") == [(value, "money")], text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("15%", [(15, "%")]),
        ("2.5 percent", [(2.5, "%")]),
        (".5", [(0.5, None)]),
        ("-$40", [(-40, "money")]),
        ("−3", [(-3, None)]),
        ("10-20", [(10, None), (20, None)]),
        ("1, 2 or 3", [(1, None), (2, None), (3, None)]),
        ("twelve", [(12, None)]),
        ("forty", [(40, None)]),
        ("two million", [(2_000_000, None)]),
        ("twice", [(2, "times")]),
        ("3 times", [(3, "times")]),
        ("3rd", [(3, "ordinal")]),
        ("second", [(2, "ordinal")]),
        ("5pm", [(17, "hour")]),
        ("12am", [(0, "hour")]),
        ("noon", [(12, "hour")]),
        ("B52", []),
    ],
)
def test_spellings(text, expected):
    assert numbers(text) == expected


@pytest.mark.parametrize(("text", "code"), [("$5", "USD"), ("€5", "EUR"), ("£5", "GBP"), ("5 euros", "EUR")])
def test_money_keeps_its_currency(text, code):
    assert [(number.value, number.currency) for number in number_links(tokenize(text))] == [(5, code)]


def test_no_text_gives_a_number_outside_its_tokens():
    pieces = [*"0159.,-$%€ ", " ", "k", "m", "bn", "th", "pm", "half ", "a ", "day", "million", "²", "٣", "9" * 40]
    random = Random(3)
    for _ in range(5_000):
        text = "".join(random.choices(pieces, k=random.randint(1, 8)))
        tokens = tokenize(text)
        assert all(0 <= number.start < number.end <= len(tokens) for number in number_links(tokens)), text
