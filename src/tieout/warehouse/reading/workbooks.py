"""Every sheet of an Excel or OpenDocument workbook."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import timedelta
from itertools import chain, groupby, islice
from pathlib import Path
from typing import IO, Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
)

from tieout.warehouse.loads import Unreadable
from tieout.warehouse.options import FileOptions, Place, TableOptions
from tieout.warehouse.reading.cells import Stored
from tieout.warehouse.reading.labels import totalled
from tieout.warehouse.reading.layout import HEAD_ROWS, Row, kind_of
from tieout.warehouse.reading.writer import Writer

MAX_UNPACKED_MB = 1_024
MAX_SHEET_CELLS = 60_000_000
"""A sheet is held as a full rectangle, at 32 bytes a cell, however few of them are filled."""

Merges = list[tuple[tuple[int, int], tuple[int, int]]]

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})([0-9]{1,7})"[^>]*(?<!/)>')
_DIMENSION = re.compile(rb'dimension ref="[A-Z]+[0-9]+:([A-Z]{1,3})([0-9]{1,7})"')
_UNCALCULATED = re.compile(rb"</f><v ?/>|</f><v></v>|</f></c>")
_NOTES = re.compile(r"notes?|read ?me|info|about|instructions?|cover|help|contents", re.IGNORECASE)


def read_workbook(path: Path, place: Place, options: FileOptions, writer: Writer) -> None:
    uncalculated = _inspect(path)
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            for about in book.sheets_metadata:
                own = options.for_table(about.name)
                if about.typ == SheetTypeEnum.WorkSheet and not own.ignore:
                    _read_sheet(
                        *_open_sheet(book, about.name),
                        Place(place.file, about.name),
                        own,
                        writer,
                    )
    except PasswordError:
        raise Unreadable("it is protected by a password; save a copy without one") from None
    except CalamineError as error:
        raise Unreadable(f"it is damaged, or is not a workbook ({error})") from None
    except BaseException as error:
        if type(error).__name__ != "PanicException":  # How Rust gives up; the class cannot be imported.
            raise
        raise Unreadable(f"it is damaged ({error})") from None
    if not writer.parts and not options.tables:
        raise Unreadable("no sheet holds a table")
    if uncalculated:
        writer.doubt_gaps(
            f"{place} has formulas that were never calculated, so their cells have no values. "
            "Open it in a spreadsheet program and save it again."
        )


def _read_sheet(sheet: CalamineSheet, merges: Merges, place: Place, options: TableOptions, writer: Writer) -> None:
    if sheet.start is None:
        return
    rows = _rows(sheet, merges)
    head = list(islice(rows, HEAD_ROWS))
    columns, share = _main_block(head) if options.header_row is None else (list(range(len(head[0]))), 1.0)
    if options.header_row is None and _is_report(place.table, [[row[at] for at in columns] for row in head], share):
        writer.skipped.append(f"{place} is laid out as a report or as notes, not as one table. `header_row` reads it.")
        return
    rows = chain(head, rows)
    writer.add_grid(rows if share == 1 else ([row[at] for at in columns] for row in rows), place, options)
    if share < 1:
        writer.note("Cells beside the table were left out.")


def _is_report(name: str, head: list[Row], share: float) -> bool:
    """Whether the sheet is prose, a dashboard, or several small summaries side by side."""
    counts = [count for row in head if (count := sum(map(bool, row)))]
    width = sum(map(any, zip(*head, strict=True)))
    if max(counts, default=0) == 1 and (width > 1 or len(counts) == 1 or _NOTES.fullmatch(name.strip())):
        return True
    sparse = sum(counts) < len(counts) * width / 2
    return share < 0.5 or (share < 0.9 and sparse) or sum(row.count("Row Labels") for row in head) > 1


def _open_sheet(book: CalamineWorkbook, name: str) -> tuple[CalamineSheet, Merges]:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        return sheet, sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False), []


def _rows(sheet: CalamineSheet, merges: Merges) -> Iterator[Row]:
    """A label merged down several rows belongs to each of them. A merged number does not: it would be summed twice."""
    assert sheet.start
    merged: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in merges:
        if bottom > top and left >= sheet.start[1]:
            merged.setdefault(top, []).append((left - sheet.start[1], bottom))
    carried: dict[int, tuple[str, int]] = {}
    for number, cells in enumerate(sheet.iter_rows()):
        row = [cell if type(cell) is str else _text(cell) for cell in cells]
        if carried and any(row):
            carried = {at: entry for at, entry in carried.items() if entry[1] >= number}
            for at, (label, _) in carried.items():
                row[at] = label
        for at, bottom in merged.get(number, ()):
            if at < len(row) and not isinstance(cells[at], int | float):
                carried[at] = row[at], bottom
        yield row


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        # Fifteen digits is what a spreadsheet shows; the rest is noise, as in 759.1500000000001.
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e18 else Stored(f"{cell:.15g}")
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(cell)


def _main_block(head: list[Row]) -> tuple[list[int], float]:
    """The columns of the largest table, and its share of the cells. An empty column parts it from its neighbours."""
    filled = [{number for number, row in enumerate(head) if row[at]} for at in range(len(head[0]))]
    blocks = [list(block) for used, block in groupby(range(len(filled)), lambda at: bool(filled[at])) if used]
    if not blocks or _holds_only_sections(head, blocks[0]):
        return list(range(len(filled))), 1.0
    rows = [set().union(*(filled[at] for at in block)) for block in blocks]
    main = max(zip(blocks, rows, strict=True), key=lambda pair: sum(len(filled[at]) for at in pair[0]))[1]
    beside = {
        at for block, own in zip(blocks, rows, strict=True) if len(own & main) < 0.8 * len(own | main) for at in block
    }
    columns = [at for at in range(len(filled)) if at not in beside]
    return columns, sum(len(filled[at]) for at in columns) / sum(map(len, filled))


def _holds_only_sections(head: list[Row], block: list[int]) -> bool:
    """Whether these columns are the headings and totals of a report that has empty columns for spacing."""
    texts = {text for row in head for at in block if (text := row[at].strip())}
    return any(totalled(text) in texts for text in texts) and "number" not in map(kind_of, texts)


def _inspect(path: Path) -> bool:
    """Refuse what would not fit in memory, and say whether any formula lacks its result."""
    if not zipfile.is_zipfile(path):
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            if (megabytes := sum(item.file_size for item in archive.infolist()) / 2**20) > MAX_UNPACKED_MB:
                raise Unreadable(
                    f"it unpacks to {megabytes:,.0f} MB, and the limit is {MAX_UNPACKED_MB:,} MB; save it as CSV"
                )
            sheets = [name for name in archive.namelist() if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name)]
            return any([_inspect_sheet(archive.open(name)) for name in sheets])  # noqa: C419
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
        raise Unreadable(f"it is damaged ({error})") from None


def _inspect_sheet(xml: IO[bytes]) -> bool:
    uncalculated, measure, width, height = False, None, 0, 0
    with xml:
        while block := xml.read(2**24) + xml.readline(2**10):
            uncalculated = uncalculated or (b"</f>" in block and bool(_UNCALCULATED.search(block)))
            if measure is None:  # A declared size also counts cells that are only formatted.
                declared = _DIMENSION.search(block, 0, 4_096)
                measure = not declared or _column_number(declared[1]) * int(declared[2]) > MAX_SHEET_CELLS
            if measure and (cells := _FILLED_CELL.findall(block)):
                width = max(width, *map(_column_number, {letters for letters, _ in cells}))
                height = max(height, int(cells[-1][1]))
    if width * height > MAX_SHEET_CELLS:
        raise Unreadable(
            f"a sheet spans {height:,} rows by {width:,} columns, and the limit is {MAX_SHEET_CELLS:,} cells; "
            "clear any stray cell far from the table, or save it as CSV"
        )
    return uncalculated


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))
