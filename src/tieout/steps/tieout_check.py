"""The tie-out check: every figure in a sentence must match the evidence, and every quote its source."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

from tieout.answer import Citation, Figure, Table
from tieout.steps.cells import mention, to_cell
from tieout.steps.figures import FIGURE, as_iso, as_number, readings_of, same_figure

QUOTE_MARK = "> "

_DOWNWARD = re.compile(r"\b(fell|falls?|down|dropped|decreased?|declined?|lower|less|loss|below|minus)\b", re.I)
QUOTED = re.compile(r'“([^“”]+)”|(?<![\w"])"([^"]+)"(?!\w)')

Place = tuple[int, int]
"""A table and one of its rows, by position."""
Derived = tuple[str, Any] | tuple[str, Any, int]
"""How a value was worked out, the value, and the position of its table unless that is the first."""
Found = dict[str, Any]
"""A Figure's fields that say where it comes from."""


class DoesNotTieOut(Exception):
    """Holds the figure or quote that the evidence does not support."""

    def __init__(self, claim: str, fault: str = "has a quotation that is in no passage") -> None:
        super().__init__(claim)
        self.fault = fault
        """What is wrong with the sentence, without repeating the claim."""


@dataclass(frozen=True)
class Grounds:
    """Everything that an answer's text may draw on."""

    question: str
    tables: Sequence[Table] = ()
    derived: Sequence[Derived] = ()
    citations: Sequence[Citation] = ()
    notes: Sequence[str] = ()
    """The workspace's own words: the query's reading, definitions, file names and the causes of errors."""

    @cached_property
    def names(self) -> list[str]:
        """The texts of the tables that could name a row."""
        cells = dict.fromkeys(chain.from_iterable(chain.from_iterable(table.rows for table in self.tables)))
        return [cell for cell in cells if type(cell) is str and len(cell) > 1]

    def rows_named_in(self, sentence: str) -> set[Place]:
        if not (said := {name for name in self.names if name in sentence}):
            return set()
        numbered = enumerate(self.tables)
        return {(t, r) for t, table in numbered for r, row in enumerate(table.rows) if not said.isdisjoint(row)}


def tie_out(sentence: str, grounds: Grounds, offset: int = 0) -> tuple[Figure, ...]:
    """Where each of the sentence's figures comes from. Raises DoesNotTieOut.

    >>> grounds = Grounds("total?", [Table(columns=["total"], rows=[[1234567.891]], sql="")])
    >>> [(each.text, each.origin, each.row) for each in tie_out("It is $1.23M.", grounds)]
    [('$1.23M', 'cell', 0)]
    """
    if sentence.startswith(QUOTE_MARK):
        return _tie_out_quotation(sentence, grounds, offset)
    claims = list(FIGURE.finditer(sentence))
    if not claims and not QUOTED.search(sentence):
        return ()
    check = Check(sentence, grounds)
    check.quotes()
    return tuple(Figure(text=claim[0], start=offset + claim.start(), **check.origin(claim)) for claim in claims)


def _tie_out_quotation(quotation: str, grounds: Grounds, offset: int) -> tuple[Figure, ...]:
    words = _fold(" ".join(line.removeprefix(QUOTE_MARK.strip()) for line in quotation.splitlines()))
    for at, citation in enumerate(grounds.citations):
        if words in _fold(citation.snippet):
            claims = FIGURE.finditer(quotation)
            return tuple(Figure(text=c[0], start=offset + c.start(), origin="passage", citation=at) for c in claims)
    raise DoesNotTieOut(quotation)


class Check:
    def __init__(self, sentence: str, grounds: Grounds) -> None:
        self.sentence, self.grounds = sentence, grounds
        self.downward = bool(_DOWNWARD.search(sentence))
        self.named_rows = {(t, 0) for t, table in enumerate(grounds.tables) if len(table.rows) == 1}
        self.named_rows |= grounds.rows_named_in(sentence)

    def cells(self, rows: Iterable[Place]) -> Iterator[tuple[Any, Found]]:
        for t, r in rows:
            for c, cell in enumerate(self.grounds.tables[t].rows[r]):
                yield cell, {"origin": "cell", "table": t, "row": r, "column": c}

    def values(self) -> Iterator[tuple[Any, Found]]:
        """In order of likelihood: "5 customers" is the row count before it is some cell that holds 5."""
        yield from self.cells(sorted(self.named_rows))
        for derivation, value, *table in self.grounds.derived:
            yield to_cell(value), {"origin": "derived", "table": table[0] if table else 0, "derivation": derivation}
        yield from self.cells((t, r) for t, table in enumerate(self.grounds.tables) for r in range(len(table.rows)))

    def texts(self) -> Iterator[tuple[str, Found]]:
        for at, citation in enumerate(self.grounds.citations):
            page = f"page {citation.page}" if citation.page else ""
            whole = "\n".join((citation.snippet, citation.source, *citation.header_path, page))
            yield whole, {"origin": "passage", "citation": at}
        yield self.grounds.question, {"origin": "question"}
        headings = (heading for table in self.grounds.tables for heading in table.columns)
        yield from ((note, {"origin": "workspace"}) for note in (*self.grounds.notes, *headings))

    def quotes(self) -> None:
        for quote in QUOTED.finditer(self.sentence):
            words = _fold(quote[1] or quote[2]).casefold()
            if any(words.rstrip(".,;") in _fold(text).casefold() for text, _ in self.texts()):
                continue
            # A value may hold quote marks of its own, as a 12" pizza does.
            if not any(
                self.holds(value, quote.start()) or str(value).casefold() == words for value, _ in self.values()
            ):
                raise DoesNotTieOut(quote[0])

    def origin(self, claim: re.Match[str]) -> Found:
        matches = self.matcher(claim)
        for value, found in self.values():
            if value is not None and (matches(value) or self.holds(value, claim.start(), claim.end())):
                if not claim["digits"] and "row" in found:
                    self.named_rows.add((found["table"], found["row"]))
                return found
        for text, found in self.texts():
            if any(same_figure(claim, other) for other in FIGURE.finditer(text)):
                return found
        raise DoesNotTieOut(claim[0])

    def holds(self, value: Any, start: int, end: int | None = None) -> bool:
        """Whether this stretch of the sentence lies inside a mention of a text value, like the 7 of "Store 7"."""
        end = end or start + 1
        if type(value) is not str:
            return False
        value = mention(value)
        return self.sentence.find(value, max(0, end - len(value)), start + len(value)) >= 0

    def matcher(self, claim: re.Match[str]) -> Callable[[Any], bool]:
        if moment := as_iso(claim):
            return lambda value: type(value) is str and value.startswith(moment)
        if not claim["digits"]:
            return lambda value: False
        readings = readings_of(claim)
        if self.downward and not claim["minus"]:
            readings += [(-figure, slack) for figure, slack in readings]
        return lambda value: (
            (number := as_number(value)) is not None
            and any(abs(number - figure) <= slack for figure, slack in readings)
        )


def _fold(text: str) -> str:
    return " ".join(text.replace("*", "").split())
