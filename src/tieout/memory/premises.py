"""Find the steps of a turn that its plan may have been written from, and tell when they bring back something else."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from tieout.answer import Cell, Citation, Table
from tieout.documents import Findings
from tieout.linking.numbers import number_links
from tieout.linking.tokens import fold, tokenize
from tieout.memory.codec import dump_step
from tieout.memory.constants import Constant
from tieout.memory.digests import digest
from tieout.memory.plan import Premise
from tieout.memory.rebinding import unexplained
from tieout.memory.wording import Wording
from tieout.steps.evidence import Computed, Evidence, Result
from tieout.steps.plan import Search, Step


def premises(plan: Sequence[Step], ran: Mapping[Step, Evidence], wording: Wording, as_of: date) -> list[Premise]:
    """Every search, since a passage can shape a query without leaving a constant in it, and every result that a
    later step may have taken a constant from. `ran` is in the order of running."""
    passages = (each.snippet for found in ran.values() if isinstance(found, Findings) for each in found.citations)
    quoted = {
        value
        for passage in passages
        for number in number_links(tokenize(passage))
        for value in (number.value, number.value / 100)
    }
    found: list[Premise] = []
    later: list[Constant] = []
    searched = ""
    for step, evidence in reversed([*ran.items()]):
        is_premise = isinstance(step, Search) or _lends(evidence, later, searched, quoted, wording)
        if is_premise:
            found.insert(0, Premise(step=dump_step(step), seen=seen(evidence)))
        if isinstance(step, Search):
            searched += f" {fold(step.question)} "
        elif is_premise or step in plan:
            later += unexplained([dump_step(step)], wording, as_of)
    return found


def seen(evidence: Evidence) -> str:
    match evidence:
        case Findings(citations):
            return digest(sorted((each.source, each.snippet) for each in citations))
        case Citation():
            return digest(evidence.snippet)
    # Sums of floats differ in their last digits from run to run, and rows with no ORDER BY in their order.
    return digest(sorted(repr([f"{c:.10g}" if isinstance(c, float) else c for c in row]) for row in _rows(evidence)))


def tables_of(evidence: Evidence) -> Sequence[Table]:
    match evidence:
        case Result():
            return [evidence.table]
        case Table():
            return [evidence]
        case Computed():
            return evidence.tables
    return []


def _rows(evidence: Evidence) -> Iterator[list[Cell]]:
    return (row for table in tables_of(evidence) for row in table.rows)


def _lends(evidence: Evidence, later: list[Constant], searched: str, quoted: set[float], wording: Wording) -> bool:
    cells = {cell for row in _rows(evidence) for cell in row}
    texts = {fold(cell) for cell in cells if isinstance(cell, str)} - {""}
    for constant in later:
        if isinstance(constant.value, str) and not constant.is_dated:
            if fold(constant.value) and any(fold(constant.value) in text for text in texts):
                return True
        # A number need not be a cell to come from one: it may be rounded, or twice an average.
        elif constant.value in cells or (cells and constant.use != "limit" and constant.value not in {1, *quoted}):
            return True
    return any(f" {text} " in searched and text not in fold(wording.question) for text in texts if len(text) > 2)
