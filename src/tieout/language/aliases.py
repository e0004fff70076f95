"""What people say for the words of a schema that they have not seen."""

from functools import cache
from importlib.resources import files

from tieout.language.lexicon import look_up

_OPERATORS = frozenset({"most", "least", "top", "best", "worst", "average", "mean", "total", "not", "no", "how", "per"})


def aliases_of(head: str) -> tuple[list[str], list[str]]:
    """The words and phrases that mean the same, and those that would do if nothing were closer.

    >>> "bet" in aliases_of("wager")[0], aliases_of("xyzzy")
    (True, ([], []))
    """
    lists = _lines().get(head, "\t").split("\t")
    same, loose = ([said for said in each.split(",") if said and _only_names(said, head)] for each in lists)
    return same, loose


def _only_names(said: str, head: str) -> bool:
    """The "highest" of "highest paid" has to be read for itself."""
    added = set(said.split()) - set(head.split())
    superlatives = (word for word in added if word.endswith("est") and len(look_up(word).bases) > 1)
    return _OPERATORS.isdisjoint(added) and not any(superlatives)


@cache
def _lines() -> dict[str, str]:
    text = (files(__package__) / "data/aliases.tsv").read_text("utf-8")
    return dict(line.split("\t", 1) for line in text.splitlines())
