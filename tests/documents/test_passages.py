import random

from hypothesis import given, settings
from hypothesis import strategies as st

from tieout.answer import MAX_SNIPPET_CHARS
from tieout.documents.blocks import Block, squeeze
from tieout.documents.passages import split_passages

WORDS = st.sampled_from(["pay", "Pay", "due.", "30.", "e.g.", "now?", "-", "if:", "期限。", "x" * 700, "well-known"])


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(WORDS, min_size=1, max_size=200).map(" ".join), max_size=6))
def test_passages_are_short_verbatim_and_lose_nothing(paragraphs):
    texts = [passage.text for passage in split_passages("a", [Block(text) for text in paragraphs])]
    assert all(0 < len(text) <= MAX_SNIPPET_CHARS and squeeze(text) in " ".join(paragraphs) for text in texts)
    assert "".join("".join(texts).split()) == "".join("".join(paragraphs).split())


def test_an_insertion_changes_only_nearby_passages_of_a_long_section():
    seeded = random.Random(1)
    blocks = [Block(f"Order {n} is due in {seeded.randrange(10**9)} days.") for n in range(2_000)]
    before = {passage.wording for passage in split_passages("a", blocks)}
    for at in range(0, 2_000, 250):
        after = {passage.wording for passage in split_passages("a", [*blocks[:at], Block("New rule."), *blocks[at:]])}
        assert 1 <= len(after - before) <= 4
