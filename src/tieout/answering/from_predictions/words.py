"""A question's words, crossed off as each is accounted for. Whatever is left over was not understood."""

from collections.abc import Collection, Iterable, Iterator
from copy import copy
from functools import cache
from typing import NamedTuple, Self, TypeVar

from tieout.errors import TieoutError
from tieout.language.vocabulary import section
from tieout.linking.linker import Linked
from tieout.linking.meanings import Number, Phrase, Stored, Table, Term
from tieout.linking.tokens import spelled
from tieout.semantic.query import Column

P = TypeVar("P", bound=Phrase)

_GUESSES = frozenset({"name:synonym", "name:broader", "name:narrower", "name:embedded", "value:word_derived"})


class Unread(TieoutError):
    """The question asks for a prediction, and part of it could not be read."""


class Span(NamedTuple):
    start: int
    end: int

    @classmethod
    def of(cls, link: Phrase) -> "Span":
        return cls(link.start, link.end)

    @property
    def positions(self) -> range:
        return range(self.start, self.end)

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


@cache
def phrases(table: str, name: str) -> frozenset[str]:
    return frozenset(section("predictions", table)[name])


class Words:
    def __init__(self, linked: Linked) -> None:
        self.tokens, self._links = linked.tokens, linked.links
        self.taken: set[int] = set()

    def fork(self) -> Self:
        other = copy(self)
        other.taken = set(self.taken)
        return other

    def at(self, position: int) -> str:
        """Empty beyond either end."""
        return self.tokens[position].word if 0 <= position < len(self.tokens) else ""

    def said(self, span: Span) -> str:
        return spelled(self.tokens[span.start : span.end])

    def take(self, *spans: Span) -> None:
        self.taken.update(at for span in spans for at in span.positions)

    def is_free(self, span: Span) -> bool:
        return self.taken.isdisjoint(span.positions)

    def left(self) -> list[int]:
        return [at for at in range(len(self.tokens)) if at not in self.taken]

    def links(self, kind: type[P]) -> list[P]:
        """Those not yet crossed off, the longest first, less the linker's far-fetched guesses."""
        found = [each for each in self._links if isinstance(each, kind) and _GUESSES.isdisjoint(each.features)]
        return sorted((each for each in found if self.is_free(Span.of(each))), key=lambda each: each.start - each.end)

    def tables(self, *names: str) -> list[Table]:
        return [link for link in self.links(Table) if link.table in names or not names]

    def terms(self, column: Column) -> list[Term]:
        return [link for link in self.links(Term) if link.expression == column]

    def values(self) -> list[Stored]:
        return self.links(Stored)

    def hours(self) -> list[tuple[Span, int]]:
        return [(Span.of(link), int(link.value)) for link in self.links(Number) if link.unit == "hour"]

    def exact_names(self) -> list[Span]:
        """Where a column or a stored value is spelled out."""
        links = (*self.links(Term), *self.values())
        return [Span.of(link) for link in links if {"name:exact", "value:whole"} & link.features.keys()]

    def is_exact_table(self, position: int) -> bool:
        return any(link.start <= position < link.end and "name:exact" in link.features for link in self.tables())

    def runs(self, positions: Iterable[int]) -> list[Span]:
        """The stretches of neighbouring positions."""
        runs: list[Span] = []
        for at in sorted(positions):
            runs.append(Span(runs.pop().start if runs and runs[-1].end == at else at, at + 1))
        return runs

    def find(self, wanted: Collection[str]) -> list[Span]:
        """Where these phrases stand, in order, preferring the longest. Hyphens count as spaces."""
        found: list[Span] = []
        for start in self.left():
            if not found or start >= found[-1].end:
                found += [span for span, text in self._from(start) if text in wanted][-1:]
        return found

    def skip(self, position: int, step: int, over: Iterable[str]) -> int:
        """The first position from this one, going either way, whose word is not one of these or a hyphen."""
        over = {*over, "-"}
        while self.at(position) in over:
            position += step
        return position

    def _from(self, start: int) -> Iterator[tuple[Span, str]]:
        said: list[str] = []
        for at in range(start, min(start + 6, len(self.tokens))):
            if at in self.taken or self.tokens[at].quoted or (at == start and self.at(at) == "-"):
                return
            if self.at(at) != "-":
                said.append(self.at(at))
                yield Span(start, at + 1), " ".join(said)


def is_whole_name(link: Phrase) -> bool:
    return "name:unsaid" not in link.features and "name:said_elsewhere" not in link.features
