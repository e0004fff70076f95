"""Trace each figure of a model's sentence to the cell, passage or arithmetic that bears it out."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from itertools import permutations
from typing import Any

from tieout.answer import Figure
from tieout.steps.cells import to_cell
from tieout.steps.claims.naming import mentions, said_of
from tieout.steps.claims.periods import ISO, PART_OF_YEAR, bounds_a_period
from tieout.steps.claims.spelled import in_digits
from tieout.steps.figures import FIGURE, as_iso, as_number, readings_of, same_figure
from tieout.steps.tieout_check import QUOTE_MARK, QUOTED, Check, DoesNotTieOut, Found, Grounds, tie_out

Candidates = Iterator[tuple[Any, Found]]

_HEDGE = r"(?:about|around|roughly|approximately|nearly|almost|some|over|under|cerca de|~) ?"
_HEDGED = re.compile(rf"{_HEDGE}$", re.I)
_ASSERTED = re.compile(
    r"(?:\b(?:is|are|was|were|has|have|had|total\w*|c[ao]mes? to|é|são|foi)|:) (?:about |likely )?$", re.I
)
_RANKED = re.compile(r"\b(?:top|bottom|first|last|next|other) $", re.I)
_DOWN = r"fell|fall\w*|down|drop\w*|decreas\w+|declin\w+|shr[aiu]nk|caiu|queda"
_DOWNWARD = re.compile(
    rf"\b({_DOWN}|lower|less|los\w+|below|minus|miss\w*|short\w*|behind|under|reduc\w+|fewer)\b", re.I
)
_FELL_BY = re.compile(rf"\b(?:{_DOWN}) (?:by )?(?:{_HEDGE})?$", re.I)
_ROSE_BY = re.compile(rf"\b(?:rose|grew|up|increased|gained|subiu) (?:by )?(?:{_HEDGE})?$", re.I)
_CHANGE = re.compile(r"growth|change|yoy|mom|delta|minus", re.I)
_PARTS = re.compile(r"(\d+)-(\d+|[a-z]+)")
_SOURCE = re.compile(
    r"\b\w+://[^\s\"”)]*[\w/]|\bwww\.[^\s\"”)]*\w|[\w.+-]+@[\w.-]*\w|\b[\w-]+\.(?:pdf|md|docx?|html?|txt)\b", re.I
)
_UNIT = re.compile(r" (?:(hour|day|week|month|year)s?|dollars|euros|pounds)\b")
_OPERANDS = 5


@dataclass(frozen=True)
class Claims:
    figures: tuple[Figure, ...]
    tables: tuple[int, ...]
    citations: tuple[int, ...]
    """Those that the sentence draws on, by position."""


def check_claims(sentence: str, grounds: Grounds, before: str = "", earlier: Sequence[str] = ()) -> Claims:
    """Raises DoesNotTieOut. `before` is the sentence before it, and `earlier` the thread's earlier answers."""
    if sentence.startswith(QUOTE_MARK):
        figures = tie_out(sentence, grounds)
        return Claims(figures, (), _holding([sentence.removeprefix(QUOTE_MARK)], grounds))
    check = ModelCheck(sentence, grounds, before, earlier)
    check.quotes()
    figures = check.figures()
    spelled = (
        ModelCheck(digits, grounds, before, earlier).figures() if (digits := in_digits(sentence)) != sentence else ()
    )
    evidence = [grounds.question, *grounds.names, *(f"{e.source} {e.snippet}" for e in grounds.citations)]
    sources = _SOURCE.findall(sentence)
    if not all(any(each.lower() in text.lower() for text in evidence) for each in sources):
        raise DoesNotTieOut(sentence, "names a document or address that is not in the evidence")
    tables = [each.table for each in (*figures, *spelled) if each.table is not None]
    citations = [each.citation for each in (*figures, *spelled) if each.citation is not None]
    citations += _holding([*(each[1] or each[2] for each in QUOTED.finditer(sentence)), *sources], grounds)
    named = [each.table for each in check.named[:1]]
    return Claims(figures, tuple(dict.fromkeys(tables or named)), tuple(dict.fromkeys(citations)))


class ModelCheck(Check):
    def __init__(self, sentence: str, grounds: Grounds, before: str = "", earlier: Sequence[str] = ()) -> None:
        super().__init__(sentence, grounds)
        self.before, self.earlier = before, earlier
        self.named = mentions(sentence, grounds.tables)
        self.amounts = [each.start() for each in FIGURE.finditer(sentence) if self.is_amount(each)]

    def figures(self) -> tuple[Figure, ...]:
        found = []
        for number, claim in enumerate(FIGURE.finditer(self.sentence), 1):
            try:
                found.append(Figure(text=claim[0], start=claim.start(), **self.origin(claim)))
            except DoesNotTieOut as error:
                raise DoesNotTieOut(claim[0], f"has a figure, number {number} in it, that {error.fault}") from None
        return tuple(found)

    def origin(self, claim: re.Match[str]) -> Found:
        inside = (each for each in self.named if each.start <= claim.start() and claim.end() <= each.end)
        if name := next(inside, None):
            return _cell(name.table, name.row, name.column)
        return self.amount(claim) if claim["digits"] else self.period_or_code(claim)

    def is_amount(self, claim: re.Match[str]) -> bool:
        is_name = any(each.start <= claim.start() < each.end for each in self.named)
        return bool(claim["digits"]) and not is_name and not re.fullmatch(r"(19|20)\d\d", claim[0])

    def is_asserted(self, claim: re.Match[str]) -> bool:
        """ "There are 500" states a result, while "over 500" only repeats a condition."""
        return self.is_amount(claim) and bool(_ASSERTED.search(self.sentence[: claim.start()]))

    def amount(self, claim: re.Match[str]) -> Found:
        rows = said_of(claim.start(), self.sentence, self.named, self.amounts)
        cells = [found for value, found in self.every_cell() if self.matches(claim, value, found)]
        fitting = [each for each in cells if each["row"] in rows.get(each["table"], (each["row"],))]
        certain = [
            each for each in fitting if each["table"] in rows or len(self.grounds.tables[each["table"]].rows) == 1
        ]
        derived = [found for value, found in self.derived() if self.matches(claim, value, found)]
        counts = [each for each in derived if each["derivation"].startswith("rows")]
        written = list(self.written(claim))
        quoted = [each for each in written if each["origin"] != "workspace"]
        if found := [*certain, *counts, *quoted, *fitting, *(derived if not cells else ()), *written]:
            return found[0]
        if cells:
            raise DoesNotTieOut(claim[0], "belongs to another row than the one named")
        most = max((len(table.rows) for table in self.grounds.tables), default=0)
        if claim[0].isdigit() and int(claim[0]) <= most and _RANKED.search(self.sentence[: claim.start()]):
            return {"origin": "workspace"}
        if found := [each for value, each in self.worked_out() if self.matches(claim, value, each)]:
            return found[0]
        raise DoesNotTieOut(claim[0], "is in no result or passage with that sign and size")

    def period_or_code(self, claim: re.Match[str]) -> Found:
        with suppress(DoesNotTieOut):
            return super().origin(claim)
        if parts := _PARTS.fullmatch(claim[0]):  # "A 30-day limit", or "2023-2024".
            numbers = [each for each in parts.groups() if each.isdigit()]
            return [ModelCheck(each, self.grounds, earlier=self.earlier).figures()[0] for each in numbers][
                -1
            ].model_dump(exclude={"text", "start"})
        year = claim["year"] or claim["of_year"]
        dated = any(isinstance(value, str) and ISO.match(value) for value, _ in self.every_cell())
        is_span = claim["quarter"] or bounds_a_period(claim) or not (claim["day"] or dated)
        if year and is_span:
            ModelCheck(year.removeprefix("FY"), self.grounds, earlier=self.earlier).figures()
        elif not PART_OF_YEAR.fullmatch(claim[0]) and not any(claim[0] in text for text in self.earlier):
            raise DoesNotTieOut(claim[0], "is a date or code that is in no result or passage")
        return {"origin": "workspace"}

    def matches(self, claim: re.Match[str], value: Any, found: Found) -> bool:
        if (number := as_number(value)) is None:
            return isinstance(value, str) and self.holds(value, claim.start(), claim.end())
        lead, table = (
            self.sentence[: claim.start()],
            self.grounds.tables[found["table"]] if self.grounds.tables else None,
        )
        about = found.get("derivation") or (table.columns[found["column"]] if table else "")
        if number > 0 and _FELL_BY.search(lead) and _CHANGE.search(about):
            return False
        if number < 0 and not claim["minus"] and _DOWNWARD.search(self.sentence) and not _ROSE_BY.search(lead):
            number = -number
        readings = readings_of(claim)
        if abs(number) <= 1 and ("derivation" in found or not table or "100" not in table.sql):
            readings = readings[:1]  # It is a fraction, and not yet a percentage.
        return any(abs(number - figure) <= max(slack, _roundness(claim, figure, lead)) for figure, slack in readings)

    def every_cell(self) -> Candidates:
        return self.cells((t, r) for t, table in enumerate(self.grounds.tables) for r in range(len(table.rows)))

    def derived(self) -> Candidates:
        for derivation, value, *table in self.grounds.derived:
            yield to_cell(value), _derived(table[0] if table else 0, derivation)

    def written(self, claim: re.Match[str]) -> Iterator[Found]:
        """The question and the SQL give conditions, and never results."""
        wanted = {figure for figure, _ in readings_of(claim)}
        texts = [(text, found) for text, found in self.texts() if "citation" in found or not self.is_asserted(claim)]
        for text, found in (*texts, *((each, {"origin": "workspace"}) for each in self.earlier)):
            for other in (each for each in FIGURE.finditer(text) if len({_unit(claim), _unit(each)} - {None}) < 2):
                if (
                    same_figure(claim, other)
                    or (other["digits"] and not other["scale"] and readings_of(other)[0][0] in wanted)
                    or (not as_iso(other) and (parts := _PARTS.fullmatch(other[0])) and claim[0] in parts.groups())
                ):
                    yield found

    def worked_out(self) -> Candidates:
        """A whole column's total; and sums, differences, ratios and shares of the cells that have just been stated."""
        totals = dict(self.totals())
        yield from (
            (total, _derived(t, f"sum of {self.grounds.tables[t].columns[c]}")) for (t, c), total in totals.items()
        )
        claims = [each for each in FIGURE.finditer(f"{self.before} {self.sentence}") if each["digits"]]
        matched = ((each[0], self.stated_cell(each)) for each in claims if not re.fullmatch(r"(19|20)\d\d", each[0]))
        stated = [(text, *cell) for text, cell in matched if cell][-_OPERANDS:]
        for text, value, found in stated:
            if total := totals.get((found["table"], found["column"])):
                yield value / total, _derived(found["table"], f"{text} as a share of its column's sum")
        for (first, a, found), (second, b, _) in permutations(stated, 2):
            ways = {"plus": a + b, "minus": a - b, "divided by": a / b, "as a change from": (a - b) / abs(b)}
            yield from ((value, _derived(found["table"], f"{first} {way} {second}")) for way, value in ways.items())

    def stated_cell(self, claim: re.Match[str]) -> tuple[float, Found] | None:
        numbers = ((value, found) for value, found in self.every_cell() if type(value) in (int, float) and value)
        readings = readings_of(claim)
        return next(
            ((v, found) for v, found in numbers if any(abs(Decimal(repr(v)) - a) <= b for a, b in readings)), None
        )

    def totals(self) -> Iterator[tuple[tuple[int, int], float]]:
        for t, table in enumerate(self.grounds.tables):
            for c, column in enumerate(zip(*table.rows, strict=True) if not table.truncated else ()):
                if len(column) > 1 and all(type(cell) in (int, float) for cell in column):
                    yield (t, c), sum(column)


def _roundness(claim: re.Match[str], figure: Decimal, lead: str) -> Decimal:
    """How far a number ending in zeros may be from what it stands for: "113,000", or "about 600"."""
    digits = claim["digits"].replace(",", "")
    kept = len(digits.rstrip("0"))
    if "." in digits or kept in (0, len(digits)) or (kept < 3 and not _HEDGED.search(lead)):
        return Decimal(0)
    return min(abs(figure) / 20, abs(figure) / int(digits[:kept]) / 2)


def _unit(figure: re.Match[str]) -> str | None:
    if re.search(r"[$€£¥₹]", figure[0]):
        return "money"
    after = _UNIT.match(figure.string, figure.end())
    return after and (after[1] or "money")


def _holding(quotations: list[str], grounds: Grounds) -> tuple[int, ...]:
    def folded(text: str) -> str:
        return " ".join(text.casefold().replace("*", "").split()).rstrip(".,;")

    texts = [folded(f"{each.source} {each.snippet}") for each in grounds.citations]
    holders = (next((at for at, text in enumerate(texts) if folded(words) in text), None) for words in quotations)
    return tuple(at for at in holders if at is not None)


def _cell(table: int, row: int, column: int) -> Found:
    return {"origin": "cell", "table": table, "row": row, "column": column}


def _derived(table: int, derivation: str) -> Found:
    return {"origin": "derived", "table": table, "derivation": derivation}
