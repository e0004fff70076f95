"""Reduce evidence to what a model needs to see."""

import json
import re
from typing import Any

from tieout.agent.casefile import ROWS_SHOWN, Casefile, Exhibit
from tieout.agent.masking import Mask
from tieout.answer import Citation, Table
from tieout.errors import TieoutError
from tieout.steps.cells import mention
from tieout.steps.evidence import Computed, Result
from tieout.steps.vetting import Flawed

_TABLE_CHARS = 2_400
_COLUMNS = 30
_EMPTY = "Nothing matches. Before you say so, check each filter's values and dates."
_WITHHELD = (
    "It ran. Its result depends on a masked column, so only the user sees it. If it is part of the answer, say what "
    "it is of and give its id: its figures are added for you."
)
_QUOTED = re.compile(r"'[^\n]*'|\"[^\n]*\"|\d[\d.,-]{2,}")


def show_exhibit(exhibit: Exhibit, case: Casefile, mask: Mask, summary: str) -> dict[str, Any]:
    evidence, shown = exhibit.evidence, {"id": exhibit.id}
    if mask.on and _tells_of_masked_values(exhibit, case):
        case.withheld.add(exhibit.id)
        return {**shown, "note": _WITHHELD}
    hidden = [_hidden(exhibit, table, case) if mask.on else set() for table in exhibit.tables]
    tables = [_table(table, columns, mask) for table, columns in zip(exhibit.tables, hidden, strict=True)]
    about: dict[str, Any] = {"assumed": exhibit.assumptions, "note": _EMPTY if exhibit.is_empty else None}
    about["rules"] = [show_passage(passage, case) for passage in exhibit.rules]
    if not any(hidden):
        about["summary"] = summary if not isinstance(evidence, Table) or len(evidence.rows) > ROWS_SHOWN else None
    if isinstance(evidence, Result):
        counted = len(evidence.table.rows) > ROWS_SHOWN and not evidence.digest.more
        about["rows_in_all"] = evidence.digest.count if counted else None
    return {**shown, **mask.data({name: said for name, said in about.items() if said}), "tables": tables}


def show_passage(passage: Citation, case: Casefile) -> dict[str, str]:
    where = " > ".join([passage.source, *passage.header_path])
    return {"id": case.passage_id(passage), "from": where, "text": passage.snippet}


def show_error(error: TieoutError, sql: str, case: Casefile, mask: Mask) -> str:
    """A database repeats the value that it could not convert."""
    if mask.on and not isinstance(error, Flawed) and case.sensitivity.reads(sql):
        return mask.text(_QUOTED.sub("…", str(error)))
    return mask.text(str(error))


def _tells_of_masked_values(exhibit: Exhibit, case: Casefile) -> bool:
    """Masking its cells would not do: the number of rows, and which cells are equal or empty, would still show."""
    if isinstance(exhibit.evidence, Computed):
        return case.sensitivity.is_named_in(exhibit.evidence.reading)
    return any(case.sensitivity.is_probed(table.sql, case.is_given) for table in exhibit.tables)


def _hidden(exhibit: Exhibit, table: Table, case: Casefile) -> set[int]:
    if not isinstance(exhibit.evidence, Computed):
        return case.sensitivity.columns(table)
    # No SQL says where a computed cell comes from.
    words = json.dumps([[each.columns, each.rows] for each in exhibit.tables])
    return set(range(len(table.columns))) if case.sensitivity.is_named_in(words) else set()


def _table(table: Table, hidden: set[int], mask: Mask) -> dict[str, Any]:
    rows, room = [], _TABLE_CHARS
    for row in table.rows[:ROWS_SHOWN]:
        cells = [mask.hide(cell) if at in hidden else mask.data(cell) for at, cell in enumerate(row[:_COLUMNS])]
        rows.append([mention(cell) if isinstance(cell, str) else _rounded(cell) for cell in cells])
        if (room := room - len(json.dumps(rows[-1]))) < 0:
            break
    pivoted = "PIVOT" in table.sql.upper()  # Its headings are values.
    headings = [
        mask.hide(name) if pivoted and at in hidden else mask.text(name) for at, name in enumerate(table.columns)
    ]
    shown: dict[str, Any] = {"columns": headings[:_COLUMNS], "rows": rows}
    if len(rows) < len(table.rows):
        shown["more"] = f"These are the first of {len(table.rows):,}{' or more' * table.truncated} rows."
    return shown


def _rounded(cell: Any) -> Any:
    return (round(cell, 4) if abs(cell) >= 1 else float(f"{cell:.4g}")) if isinstance(cell, float) else cell
