"""An answer's whole result as CSV or xlsx, with real numbers and dates, and text that stays text."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from datetime import UTC, date, datetime, time
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from threading import Event
from typing import Any, Literal

from tieout.answer import Answer, Cell, Table
from tieout.answering.knowledge import Snapshot
from tieout.errors import LimitExceeded
from tieout.steps.cells import to_cell
from tieout.warehouse.names import snake_case
from tieout.warehouse.rows import Rows

Kind = Literal["csv", "xlsx"]

_NAME_CHARS = 50
_SHEET_ROWS = 1_048_575
"""Below the headings. Further rows go on further sheets."""
_CSV_BATCH_ROWS = 2_000
_CELL_CHARS = 32_767
_EXCEL_DIGITS = 15
_FIRST_EXCEL_DAY = date(1900, 3, 1)
# What a spreadsheet takes for the start of a formula, with the full-width forms that some locales accept.
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_PLAIN_NUMBER = re.compile(r"-\d+(?:\.\d+)?")
_MOMENTS: tuple[tuple[re.Pattern[str], Callable[[str], date]], ...] = (
    (re.compile(r"\d{4}-\d\d-\d\d"), date.fromisoformat),
    (re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{6})?(?:[+-]\d\d:\d\d)?"), datetime.fromisoformat),
)


def write(
    answer: Answer, position: int, snapshot: Snapshot, kind: Kind, folder: Path, max_rows: int, cancel: Event | None
) -> Path:
    """A table that was cut short is queried again. A whole one is written as it was shown."""
    table, name = answer.tables[position], snake_case(answer.question)[:_NAME_CHARS].strip("_") or "answer"
    name += f"_{position + 1}" if position else ""
    with closing(snapshot.warehouse.batches(table.sql, snapshot.principal, cancel=cancel)) as batches:
        first = next(batches) if table.truncated and table.sql else None
        if first and list(first.columns) == table.columns:
            rows = _within(chain([first], batches), max_rows)
        else:
            rows = zip(*map(_with_dates, zip(*table.rows, strict=True)), strict=True)
            name += "_partial" * table.truncated  # It was worked out from a query's result, and the rest was not kept.
        into = folder / f"{name}.{kind}"
        if kind == "csv":
            _write_csv(table, rows, into)
        else:
            _write_xlsx(answer, table, rows, into)
    return into


def _within(batches: Iterable[Rows], max_rows: int) -> Iterator[Sequence[Any]]:
    count = 0
    for batch in batches:
        if (count := count + len(batch.rows)) > max_rows:
            raise LimitExceeded(
                f"The result has more than {max_rows:,} rows. Narrow the question, or raise TIEOUT_EXPORT_ROWS."
            )
        yield from batch.rows


def _with_dates(cells: Sequence[Cell]) -> Sequence[Any]:
    """An Answer holds dates as ISO text."""
    for pattern, parse in _MOMENTS:
        if all(each is None or (isinstance(each, str) and pattern.fullmatch(each)) for each in cells):
            with suppress(ValueError):
                return [None if each is None else parse(str(each)) for each in cells]
    return cells


def _write_csv(table: Table, rows: Iterator[Sequence[Any]], into: Path) -> None:
    # Without the byte order mark, Excel reads UTF-8 as the local code page.
    with into.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_csv_cell, table.columns))
        while batch := list(islice(rows, _CSV_BATCH_ROWS)):
            writer.writerows(zip(*map(_csv_column, zip(*batch, strict=True)), strict=True))


def _csv_column(values: tuple[Any, ...]) -> Iterable[Any]:
    """A text or a date that repeats is converted once. Numbers are not, since 1.0 and 1.00 are equal."""
    types = set(map(type, values)) - {type(None)}
    if types <= {int}:
        return values
    if types <= {str, date}:
        return map({each: None if each is None else str(_csv_cell(each)) for each in set(values)}.get, values)
    if types == {Decimal}:
        return [format(each, "f") if each is not None and each.is_finite() else None for each in values]
    return map(_csv_cell, values)


def _csv_cell(value: Any) -> Any:
    """
    >>> [_csv_cell(each) for each in ("=1+1", "-5", -5, Decimal("1E+3"), datetime(2024, 3, 1, 9, 30))]
    ["'=1+1", '-5', -5, '1000', '2024-03-01 09:30:00']
    """
    if value is None or type(value) in (int, date):
        return value
    if isinstance(value, Decimal) and value.is_finite():
        return format(value, "f")
    cell = str(value) if isinstance(value, datetime) else to_cell(value)
    if isinstance(cell, str) and _FORMULA.match(cell) and not _PLAIN_NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell


def _write_xlsx(answer: Answer, table: Table, rows: Iterator[Sequence[Any]], into: Path) -> None:
    import xlsxwriter  # type: ignore[import-untyped]

    with xlsxwriter.Workbook(into, {"constant_memory": True, "tmpdir": into.parent, "remove_timezone": True}) as book:
        sheets = _Sheets(book, table)
        for row in rows:
            sheets.add(row)
        about = book.add_worksheet("About")
        about.set_column(0, 0, 12, sheets.bold)
        about.set_column(1, 1, 100, book.add_format({"text_wrap": True}))
        facts = [("Question", answer.question), ("Read as", answer.reading), ("SQL", table.sql)]
        facts += [("Warning", each) for each in table.warnings]
        for at, fact in enumerate([*facts, ("Exported", f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC")]):
            for column, text in enumerate(fact):
                about.write_string(at, column, text)


class _Sheets:
    def __init__(self, book: Any, table: Table) -> None:
        self._book, self._table = book, table
        self.bold = book.add_format({"bold": True, "valign": "top"})
        shapes = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm:ss", time: "hh:mm:ss"}
        self._moments = {kind: book.add_format({"num_format": shape}) for kind, shape in shapes.items()}
        percent, self._whole = (book.add_format({"num_format": shape}) for shape in ("0.00%", "0"))
        self._numbers = {at: percent for at, unit in enumerate(table.units) if unit == "%"}
        self._start()

    def _start(self) -> None:
        number = len(self._book.worksheets()) + 1
        self._sheet, self._row = self._book.add_worksheet("Result" if number == 1 else f"Result {number}"), 0
        self._sheet.freeze_panes(1, 0)
        for at, name in enumerate(self._table.columns):
            widest = max(len(str(each)) for each in (name, *(row[at] for row in self._table.rows[:100])))
            self._sheet.set_column(at, at, min(max(widest + 2, 12), 50))
            self._write(at, name, self.bold)

    def add(self, row: Sequence[Any]) -> None:
        if self._row == _SHEET_ROWS:
            self._start()
        self._row += 1
        for at, value in enumerate(row):
            if value is not None:
                self._write(at, value)

    def _write(self, at: int, value: Any, style: Any = None) -> None:
        sheet, row = self._sheet, self._row
        if type(value) in self._moments and _fits_excel(value):
            sheet.write_datetime(row, at, value, self._moments[type(value)])
            return
        cell = to_cell(value)
        if isinstance(cell, bool):
            sheet.write_boolean(row, at, cell)
        elif isinstance(cell, float):
            sheet.write_number(row, at, cell, self._numbers.get(at))
        elif isinstance(cell, int) and abs(cell) < 10**_EXCEL_DIGITS:  # Excel would round a longer account number.
            sheet.write_number(row, at, cell, self._numbers.get(at, self._whole))
        elif cell is not None:
            if len(text := str(cell)) > _CELL_CHARS:
                raise LimitExceeded(f"A cell holds more than the {_CELL_CHARS:,} characters of an xlsx cell. Use CSV.")
            if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would write this as XML, unescaped.
                sheet.write_rich_string(row, at, text[0], text[1], text[2:])
            else:
                sheet.write_string(row, at, text, style)


def _fits_excel(moment: date | time) -> bool:
    if getattr(moment, "tzinfo", None) and moment.utcoffset():  # type: ignore[union-attr]
        return False
    return isinstance(moment, time) or moment.toordinal() >= _FIRST_EXCEL_DAY.toordinal()
