"""What is wrong with an answer to a case, if anything."""

import re
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath

from tieout.answer import Answer, Citation, Table
from tieout.evaluation.cases import Case, Passage
from tieout.evaluation.results import Rows, holds
from tieout.evaluation.runs import Verdict
from tieout.linking.tokens import fold
from tieout.steps.tieout_check import DoesNotTieOut, Grounds, tie_out

CITATIONS_READ = 3
_SHOWN_CELLS = 6
_ASKS_FOR_A_RATIO = re.compile(r"[%/]|percent|\b(?:pct|rate|share|ratio|proportion|fraction|margin|growth)", re.I)


def judge(case: Case, answer: Answer, expected: list[Rows], tools: Collection[str]) -> tuple[Verdict, str]:
    """With the reason for any verdict but right. Any one of the expected tables will do."""
    if answer.status == "failed":
        return "failed", answer.text
    if answer.status != "answered" and case.kind != "refuse":
        return "abstained", answer.text
    faults = list(_faults(case, answer, expected, tools))
    return ("wrong", " ".join(faults)) if faults else ("right", "")


def _faults(case: Case, answer: Answer, expected: list[Rows], tools: Collection[str]) -> Iterator[str]:
    if case.kind == "refuse" and answer.status == "answered":
        yield "It should not have been answered."
    if expected:
        yield from _result_faults(case, answer, expected)
    cited = answer.citations[:CITATIONS_READ]
    if case.evidence and not any(_is_passage(each, passage) for each in cited for passage in case.evidence):
        places = ", ".join(" > ".join([each.source, *each.header_path[-1:]]) for each in cited)
        yield f"It does not cite the passage expected{f', but {places}' if cited else ''}."
    if unused := [tool for tool in case.tools if tool not in tools]:
        yield f"It did not use {', '.join(unused)}."
    for words in case.says:
        if f" {fold(words)} " not in f" {fold(answer.text)} ":
            yield f'It does not say "{words}".'


def _result_faults(case: Case, answer: Answer, expected: list[Rows]) -> Iterator[str]:
    if not answer.tables:
        yield "It has no result table."
        return
    table = answer.tables[0]
    ratio = "%" in table.units or bool(
        _ASKS_FOR_A_RATIO.search(" ".join([*case.before, case.question, case.sql or ""]))
    )
    right = [rows for rows in expected if holds(table.rows, rows, ordered=case.ordered, percentages=ratio)]
    if not right or table.truncated:
        reordered = any(holds(table.rows, rows, percentages=ratio) for rows in expected) and not table.truncated
        yield (
            "Its rows are in another order."
            if reordered
            else f"Expected {_sample(expected[0])}; got {_sample(table.rows)}."
        )
    elif not any(_states(answer, rows) for rows in right):
        yield f"Its text does not state {right[0][0][0]}."


def _states(answer: Answer, rows: Rows) -> bool:
    """A result that is one figure must be in the text too, however rounded."""
    figure = rows[0][0] if len(rows) == 1 and len(rows[0]) == 1 else None
    if type(figure) not in (int, float) or not figure:
        return True
    grounds = Grounds("", [Table(columns=["a", "b", "c"], rows=[[figure, -figure, figure / 100]], sql="")])
    for each in answer.figures:
        at = (each.table, each.row, each.column)
        if (
            at[0] == 0
            and at[1] == 0
            and at[2] is not None
            and holds([[answer.tables[0].rows[0][at[2]]]], rows, percentages=True)
        ):
            return True
        try:
            if tie_out(each.text, grounds):
                return True
        except DoesNotTieOut:
            continue
    return False


def _is_passage(citation: Citation, passage: Passage) -> bool:
    named = passage.source in (citation.source, PurePosixPath(citation.source).name)
    return (named or citation.source.endswith(f"/{passage.source}")) and fold(passage.text) in fold(citation.snippet)


def _sample(rows: Rows) -> str:
    if not rows:
        return "no rows"
    first = ", ".join(str(cell)[:40] for cell in rows[0][:_SHOWN_CELLS]) + ", …" * (len(rows[0]) > _SHOWN_CELLS)
    return first if len(rows) == 1 else f"{len(rows):,} rows, the first ({first})"
