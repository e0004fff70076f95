from itertools import pairwise
from random import Random

import pytest

from tieout.linking.tokens import tokenize


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Who HASN'T paid?", ["who", "has", "not", "paid", "?"]),
        ("who hasn’t paid", ["who", "has", "not", "paid"]),
        ("can't", ["can", "not"]),
        ("what's Ana's total", ["what", "is", "ana", "'s", "total"]),
        ("named “Blue Sky”", ["named", "blue sky"]),
        ("named 'O'Neil Ltd'", ["named", "o'neil ltd"]),
        ("days_late≥30", ["days", "late", ">=", "30"]),
        ("1,200.50, then 7.", ["1,200.50", ",", "then", "7", "."]),
        ("São Paulo", ["são", "paulo"]),
        (" \t\n", []),
    ],
)
def test_words(text, words):
    assert [token.word for token in tokenize(text)] == words


def test_tokens_of_any_text_are_in_order_and_point_at_what_was_typed():
    random = Random(1)
    for _ in range(3_000):
        text = "".join(random.choices("abnstİé売019 ,.'\"_-<=$\0\n\u0301🙂", k=random.randint(0, 20)))
        tokens = tokenize(text)
        assert all(token.word and token.text in text[token.start : token.end] for token in tokens), text
        assert all(before.end <= after.start for before, after in pairwise(tokens)), text
