"""A question's words, crossed off as each is accounted for. Whatever is left over was not understood."""

from collections.abc import Collection, Iterable, Iterator
from copy import copy
from dataclasses import replace
from functools import cache
from typing import NamedTuple, Self, TypeVar

from tieout.answering.wording import listed
from tieout.errors import TieoutError
from tieout.language.lexicon import look_up
from tieout.language.vocabulary import section
from tieout.linking.linker import Linked
from tieout.linking.meanings import GUESSED, Phrase, Stored, Table, Term
from tieout.linking.tokens import spelled
from tieout.semantic.model import SemanticModel
from tieout.semantic.query import Column

P = TypeVar("P", bound=Phrase)

_LONGEST_PHRASE = 6
_MARKS = frozenset("?.,!:;-=()")
_GUESSES = frozenset({*GUESSED, "value:word_derived"})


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

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


@cache
def phrases(table: str, name: str) -> frozenset[str]:
    return frozenset(section("predictions", table)[name])


class Words:
    def __init__(self, linked: Linked) -> None:
        sound = (link for link in linked.links if _GUESSES.isdisjoint(link.features))
        self.tokens, self._links = linked.tokens, sorted(sound, key=lambda link: link.start - link.end)
        self.notes = linked.notes
        """What was assumed in reading them."""
        self.taken: set[int] = set()
        self._stretches: dict[str, list[Span]] = {}
        self._unspaced: dict[str, list[Span]] = {}
        for span, text in (each for start in range(len(self.tokens)) for each in self._from(start)):
            self._stretches.setdefault(text, []).append(span)
            self._unspaced.setdefault(text.replace(" ", ""), []).append(span)

    def fork(self) -> Self:
        other = copy(self)
        other.taken = set(self.taken)
        return other

    def at(self, position: int) -> str:
        """Empty beyond either end."""
        return self.tokens[position].word if 0 <= position < len(self.tokens) else ""

    def said(self, span: Span) -> str:
        """As it was typed."""
        tokens = self.tokens[span.start : span.end]
        return spelled([replace(each, text=f'"{each.text}"') if each.quoted else each for each in tokens])

    def text(self, span: Span) -> str:
        """In lower case, with hyphens as spaces."""
        return " ".join(self.at(at) for at in span.positions if self.at(at) != "-")

    def quoted(self, positions: Collection[int]) -> str:
        joined = {*positions, *(at + 1 for at in positions if self.at(at + 1) == "-" and at + 2 in positions)}
        return listed([f'"{self.said(span).replace(chr(34), "")}"' for span in self.runs(joined)])

    def is_idle(self, position: int, idle: Collection[str]) -> bool:
        return not self.tokens[position].quoted and (self.at(position) in idle or self.at(position) in _MARKS)

    def is_form_of(self, position: int, bases: frozenset[str]) -> bool:
        return not bases.isdisjoint(look_up(self.at(position)).bases)

    def take(self, *spans: Span) -> None:
        self.taken.update(at for span in spans for at in span.positions)

    def is_free(self, span: Span) -> bool:
        return self.taken.isdisjoint(span.positions)

    def left(self) -> list[int]:
        return [at for at in range(len(self.tokens)) if at not in self.taken]

    def links(self, kind: type[P]) -> list[P]:
        """Those not yet crossed off, the longest first, less the linker's far-fetched guesses."""
        return [link for link in self._links if isinstance(link, kind) and self.is_free(Span.of(link))]

    def tables(self, names: Collection[str] | None = None) -> list[Table]:
        """A word for any table's rows, like "records", stands for none while it is also one table's name."""
        links = self.links(Table)
        spelled_out = {Span.of(link) for link in links if "name:exact" in link.features}
        links = [link for link in links if "name:exact" in link.features or Span.of(link) not in spelled_out]
        return [link for link in links if names is None or link.table in names]

    def whole_terms(self) -> list[Term]:
        """Keys named as the things that they identify: "customers" for a customer id."""
        return [link for link in self.links(Term) if link.whole and "name:thesaurus" not in link.features]

    def nouns(self) -> list[Table | Term]:
        return [*self.tables(), *self.whole_terms()]

    def terms(self, column: Column) -> list[Term]:
        named = (link for link in self._links if isinstance(link, Term) and link.table == column.table)
        return [link for link in named if link.expression == column and self.is_free(Span.of(link))]

    def values(self) -> list[Stored]:
        return self.links(Stored)

    def whole_values(self) -> list[Stored]:
        return [link for link in self.values() if "value:whole" in link.features]

    def names_a_row(self, link: Stored, model: SemanticModel) -> bool:
        entity = model.entities[link.table]
        return "value:whole" in link.features and link.column.name in (*entity.key, *entity.label)

    def said_as(self, name: str) -> list[Span]:
        """Where the phrases of a list under [asking] stand, other than inside the data's own names and values."""
        spans = self.find(phrases("asking", name))
        return [span for span in spans if not self.is_in_a_name(span)]

    def is_in_a_name(self, span: Span) -> bool:
        names = [*self.exact_names(), *map(Span.of, self.whole_terms())]
        return any(name.holds(span) for name in names)

    def run_together(self, text: str) -> list[Span]:
        """Where words spell this with more or fewer spaces."""
        return [span for span in self._unspaced.get(text.replace(" ", ""), ()) if self.is_free(span)]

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
        spans = [span for text in self._stretches.keys() & wanted for span in self._stretches[text]]
        found: list[Span] = []
        for span in sorted(filter(self.is_free, spans), key=lambda each: (each.start, -each.end)):
            if not found or span.start >= found[-1].end:
                found.append(span)
        return found

    def skip(self, position: int, step: int, over: Iterable[str]) -> int:
        """The first position from this one, going either way, whose word is not one of these or a hyphen."""
        over = {*over, "-"}
        while self.at(position) in over:
            position += step
        return position

    def _from(self, start: int) -> Iterator[tuple[Span, str]]:
        said: list[str] = []
        for at in range(start, min(start + _LONGEST_PHRASE, len(self.tokens))):
            if self.tokens[at].quoted or (at == start and self.at(at) == "-"):
                return
            if self.at(at) != "-":
                said.append(self.at(at))
                yield Span(start, at + 1), " ".join(said)


def is_whole_name(link: Phrase) -> bool:
    return "name:unsaid" not in link.features and "name:said_elsewhere" not in link.features
