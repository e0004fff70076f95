"""The tie-out check: every figure in a sentence must match the evidence, and every quote its source."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from functools import cached_property
from typing import Any

from tieout.answer import Citation, Figure, Table
from tieout.semantic.kinds import MONTHS
from tieout.steps.cells import mention, to_cell

QUOTE_MARK = "> "

_MONTHS = ["", *(name[:3] for name in MONTHS)]
_MONTH = "|".join(_MONTHS[1:])
_FIGURE = re.compile(
    rf"""(?<!\w)(?:
        (?:(?P<day>\d\d?)\ )?(?P<month>{_MONTH})[a-z]*\ (?P<year>\d{{4}})(?:\ (?P<clock>\d\d:\d\d(?::\d\d)?))?(?!\w)
      | Q(?P<quarter>[1-4])\ (?P<of_year>(?:FY)?\d{{4}})(?!\w)
      | (?P<minus>[-−])?(?:[A-Z]{{0,2}}[$€£¥₹])?(?P<digits>\d{{1,3}}(?:,\d{{3}})+(?:\.\d+)?|\d+(?:\.\d+)?|\.\d+)
        (?P<scale>\ ?%|[kKMB]|bn|\ (?:percent|thousand|million|billion))?(?!\w|[-:/.]\w)
      | (?:\w+[-:/.])*?\w*\d\w*(?:[-:/.]\w+)*
    )""",
    re.VERBOSE,
)
_SCALES = {"k": 3, "thousand": 3, "m": 6, "million": 6, "b": 9, "bn": 9, "billion": 9}
_DOWNWARD = re.compile(r"\b(fell|falls?|down|dropped|decreased?|declined?|lower|less|loss|below|minus)\b", re.I)
_QUOTED = re.compile(r'“([^“”]+)”|(?<![\w"])"([^"]+)"(?!\w)')

Place = tuple[int, int]
"""A table and one of its rows, by position."""
Derived = tuple[str, Any] | tuple[str, Any, int]
"""How a value was worked out, the value, and the position of its table unless that is the first."""
Found = dict[str, Any]
"""A Figure's fields that say where it comes from."""


class DoesNotTieOut(Exception):
    """Holds the figure or quote that the evidence does not support."""

    def __init__(self, claim: str, fault: str = "has a figure or quotation that is in no result or passage") -> None:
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
    def rows_by_text(self) -> dict[str, list[Place]]:
        """The rows that each text of the tables could name."""
        rows = defaultdict(list)
        for t, table in enumerate(self.tables):
            for r, row in enumerate(table.rows):
                for cell in row:
                    if type(cell) is str and len(cell) > 1:
                        rows[cell].append((t, r))
        return rows


def tie_out(sentence: str, grounds: Grounds, offset: int = 0) -> tuple[Figure, ...]:
    """Where each of the sentence's figures comes from. Raises DoesNotTieOut.

    >>> grounds = Grounds("total?", [Table(columns=["total"], rows=[[1234567.891]], sql="")])
    >>> [(each.text, each.origin, each.row) for each in tie_out("It is $1.23M.", grounds)]
    [('$1.23M', 'cell', 0)]
    """
    if sentence.startswith(QUOTE_MARK):
        return _tie_out_quotation(sentence, grounds, offset)
    claims = list(_FIGURE.finditer(sentence))
    if not claims and not _QUOTED.search(sentence):
        return ()
    check = _Check(sentence, grounds)
    check.quotes()
    return tuple(Figure(text=claim[0], start=offset + claim.start(), **check.origin(claim)) for claim in claims)


def tied_figures(sentence: str, grounds: Grounds) -> Iterator[Figure]:
    """Those of its figures that tie out."""
    check = _Check(sentence, grounds)
    for claim in _FIGURE.finditer(sentence):
        with suppress(DoesNotTieOut):
            yield Figure(text=claim[0], start=claim.start(), **check.origin(claim))


def censored(text: str, grounds: Grounds) -> str:
    """For a label or a question, where a gap does less harm than withholding the whole.

    >>> censored('Is "it" over 90 or 250?', Grounds("over 90"))
    'Is it over 90 or …?'
    """
    text = _QUOTED.sub(lambda quote: quote[1] or quote[2], text)
    tied = {figure.start for figure in tied_figures(text, grounds)}
    return _FIGURE.sub(lambda claim: claim[0] if claim.start() in tied else "…", text)


def quotes_in(sentence: str) -> list[str]:
    if sentence.startswith(QUOTE_MARK):
        return [sentence.removeprefix(QUOTE_MARK)]
    return [(quote[1] or quote[2]).rstrip(".,;") for quote in _QUOTED.finditer(sentence)]


def _tie_out_quotation(quotation: str, grounds: Grounds, offset: int) -> tuple[Figure, ...]:
    words = _fold(" ".join(line.removeprefix(QUOTE_MARK.strip()) for line in quotation.splitlines()))
    for at, citation in enumerate(grounds.citations):
        if words in _fold(citation.snippet):
            claims = _FIGURE.finditer(quotation)
            return tuple(Figure(text=c[0], start=offset + c.start(), origin="passage", citation=at) for c in claims)
    raise DoesNotTieOut(quotation)


class _Check:
    def __init__(self, sentence: str, grounds: Grounds) -> None:
        self.sentence, self.grounds = sentence, grounds
        self.downward = bool(_DOWNWARD.search(sentence))
        self.named_rows = {(t, 0) for t, table in enumerate(grounds.tables) if len(table.rows) == 1}
        self.named_rows.update(*(rows for text, rows in grounds.rows_by_text.items() if text in sentence))

    def cells(self, rows: Iterable[Place]) -> Iterator[tuple[Any, Found]]:
        for t, r in rows:
            for c, cell in enumerate(self.grounds.tables[t].rows[r]):
                yield cell, {"origin": "cell", "table": t, "row": r, "column": c}

    def values(self, *, every: bool = True) -> Iterator[tuple[Any, Found]]:
        """In order of likelihood: "5 customers" is the row count before it is some cell that holds 5."""
        yield from self.cells(sorted(self.named_rows))
        for derivation, value, *table in self.grounds.derived:
            yield to_cell(value), {"origin": "derived", "table": table[0] if table else 0, "derivation": derivation}
        if every:
            tables = enumerate(self.grounds.tables)
            yield from self.cells((t, r) for t, table in tables for r in range(len(table.rows)))

    def texts(self) -> Iterator[tuple[str, Found]]:
        for at, citation in enumerate(self.grounds.citations):
            page = f"page {citation.page}" if citation.page else ""
            whole = "\n".join((citation.snippet, citation.source, *citation.header_path, page))
            yield whole, {"origin": "passage", "citation": at}
        yield self.grounds.question, {"origin": "question"}
        headings = (heading for table in self.grounds.tables for heading in table.columns)
        yield from ((note, {"origin": "workspace"}) for note in (*self.grounds.notes, *headings))

    def quotes(self) -> None:
        for quote in _QUOTED.finditer(self.sentence):
            words = _fold(quote[1] or quote[2]).casefold()
            if any(words.rstrip(".,;") in _fold(text).casefold() for text, _ in self.texts()):
                continue
            # A value may hold quote marks of its own, as a 12" pizza does.
            if not any(
                self.holds(value, quote.start()) or str(value).casefold() == words for value, _ in self.values()
            ):
                raise DoesNotTieOut(quote[0])

    def origin(self, claim: re.Match[str]) -> Found:
        """A number of the question or a passage is taken for that, before a cell of a row that is not named."""
        texts = (found for text, found in self.texts() if any(_same_figure(claim, e) for e in _FIGURE.finditer(text)))
        if found := self.value_of(claim, every=False):
            return found
        written = next(texts, None)
        if written and written["origin"] != "workspace" and claim["digits"]:
            return written
        if found := self.value_of(claim, every=True) or written:
            return found
        raise DoesNotTieOut(claim[0])

    def value_of(self, claim: re.Match[str], *, every: bool) -> Found | None:
        matches = self.matcher(claim)
        for value, found in self.values(every=every):
            if value is not None and (matches(value) or self.holds(value, claim.start(), claim.end())):
                if not claim["digits"] and "row" in found:
                    self.named_rows.add((found["table"], found["row"]))
                return found
        return None

    def holds(self, value: Any, start: int, end: int | None = None) -> bool:
        """Whether this stretch of the sentence lies inside a mention of a text value, like the 7 of "Store 7"."""
        end = end or start + 1
        if type(value) is not str:
            return False
        value = mention(value)
        return self.sentence.find(value, max(0, end - len(value)), start + len(value)) >= 0

    def matcher(self, claim: re.Match[str]) -> Callable[[Any], bool]:
        if moment := _iso(claim):
            return lambda value: type(value) is str and value.startswith(moment)
        if not claim["digits"]:
            return lambda value: False
        readings = _readings(claim)
        if self.downward and not claim["minus"]:
            readings += [(-figure, slack) for figure, slack in readings]
        return lambda value: (
            (number := _number(value)) is not None and any(abs(number - figure) <= slack for figure, slack in readings)
        )


def _readings(claim: re.Match[str]) -> list[tuple[Decimal, Decimal]]:
    """The values that a written number may stand for, each with how far rounding may have moved it."""
    figure = Decimal(("-" if claim["minus"] else "") + claim["digits"].replace(",", ""))
    slack = Decimal("0.500001").scaleb(-len(claim["digits"].partition(".")[2]))
    scale = (claim["scale"] or "").strip().lower()
    powers = (-2, 0) if scale in ("%", "percent") else (_SCALES.get(scale, 0),)
    return [(figure.scaleb(power) if power else figure, slack.scaleb(power)) for power in powers]


def _number(value: Any) -> Decimal | None:
    if type(value) in (int, float):
        return Decimal(repr(value))
    try:  # Decimals too long for JSON are text.
        return Decimal(value) if type(value) is str and len(value) > 15 and value[-1].isdigit() else None
    except InvalidOperation:
        return None


def _iso(claim: re.Match[str]) -> str | None:
    if claim["quarter"]:
        return f"{claim['of_year']}-Q{claim['quarter']}"
    if not claim["month"]:
        return None
    day = f"-{int(claim['day']):02}" if claim["day"] else ""
    return f"{claim['year']}-{_MONTHS.index(claim['month']):02}{day}{'T' + claim['clock'] if claim['clock'] else ''}"


def _same_figure(claim: re.Match[str], other: re.Match[str]) -> bool:
    if claim["digits"] and other["digits"]:
        return _readings(claim)[0][0] == _readings(other)[0][0]
    return (_iso(claim) or claim[0]).casefold() == (_iso(other) or other[0]).casefold() or claim[0] == other["year"]


def _fold(text: str) -> str:
    return " ".join(text.replace("*", "").split())
