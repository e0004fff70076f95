"""Ask a question again in words that the schema does not use."""

import tomllib
from functools import cache
from pathlib import Path
from random import Random

from tieout.linking.linker import Linked
from tieout.semantic.naming import plural, singular

MAX_WORDS = 2


@cache
def _rewordings() -> dict[str, list[str]]:
    words = tomllib.loads(Path(__file__).with_name("rewordings.toml").read_text("utf-8"))["words"]
    return {word: others.split(", ") for word, others in words.items()}


def reworded(question: str, linked: Linked, seed: int) -> str | None:
    """The question with some of the words that name a table or column replaced, if any can be."""
    random = Random(seed)
    names = {at for link in linked.links if "name:exact" in link.features for at in range(link.start, link.end)}
    tokens = [
        token
        for at, token in enumerate(linked.tokens)
        if at in names and singular(token.text) in _rewordings() and question[token.start : token.end] == token.text
    ]
    words = sorted({singular(token.text) for token in tokens})
    chosen = random.sample(words, min(len(words), random.randint(1, MAX_WORDS)))
    others = {word: random.choice(_rewordings()[word]) for word in chosen}
    for token in reversed(tokens):
        if other := others.get(singular(token.text)):
            head, of, rest = other.partition(" of ")
            other = other if singular(token.text) == token.text else plural(head) + of + rest
            question = question[: token.start] + other + question[token.end :]
    return question if others else None
