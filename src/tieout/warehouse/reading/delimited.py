"""CSV and its relatives."""

import csv
import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import duckdb

from tieout.warehouse.loads import Unreadable
from tieout.warehouse.options import FileOptions, Place
from tieout.warehouse.quoting import literal
from tieout.warehouse.reading.body import Body
from tieout.warehouse.reading.labels import TOTAL_WORDS
from tieout.warehouse.reading.layout import HEAD_ROWS, Layout, Row, find_layout
from tieout.warehouse.reading.numbers import read_number
from tieout.warehouse.reading.reports import is_report
from tieout.warehouse.reading.sql import read_csv
from tieout.warehouse.reading.text import encoding_notes, open_text
from tieout.warehouse.reading.writer import MAX_COLUMNS, SAMPLE_ROWS, Irregular, Writer, raw_table

SEPARATORS = "\t;|,"
"""In order of preference when several fit, since a comma can also be a decimal mark."""
MAX_CELL_CHARS = 50_000_000
DIRECT_BYTES = 100_000


def read_delimited(path: Path, place: Place, options: FileOptions, writer: Writer) -> None:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARS))
    with suppress(Irregular, UnicodeError, csv.Error, duckdb.InvalidInputException, duckdb.ConversionException):
        return _read_directly(path, place, options, writer)
    with open_text(path, options.encoding) as file:
        separator = _separator(list(islice(file, HEAD_ROWS)), options)
        for strict in (True, False):
            file.seek(0)
            with suppress(csv.Error):
                writer.add_grid(_rows(file, separator, strict), place, options, comma_likely=separator == ";")
                return writer.note(*encoding_notes(file, options))
            writer.parts.clear()
    raise Unreadable(f"a cell is longer than the limit of {MAX_CELL_CHARS:,} characters")


def _read_directly(path: Path, place: Place, options: FileOptions, writer: Writer) -> None:
    """Leave a long UTF-8 file to DuckDB, for as long as every row is plainly data."""
    size = path.stat().st_size
    if options.encoding or size < DIRECT_BYTES or not str(path).isprintable():
        raise Irregular
    # A cell that the sample did not foresee costs two more passes, so a larger file is worth a larger sample.
    wanted = min(SAMPLE_ROWS + size // 50_000, 20 * SAMPLE_ROWS)
    with path.open(encoding="utf-8-sig", newline="") as file:
        lines = list(islice(file, HEAD_ROWS))
        separator = _separator(lines, options)
        head = list(islice(csv.reader(chain(lines, file), delimiter=separator, strict=True), wanted))
    layout = find_layout(head[:HEAD_ROWS], options.header_row)
    if not layout or len(head) < wanted or not 1 < len(layout.headings) <= MAX_COLUMNS or "\0" in lines[0]:
        raise Irregular
    preamble, rows = dict(layout.set_aside), [row for row in head[layout.start :] if row]
    with_last = [*rows, _last_row(path, separator) or rows[-1]]
    quoted_oddly = any(f'{separator} "' in line for line in lines) or "\n" in "".join(chain(*head[: layout.start]))
    body = Body(iter(with_last), layout, place, options, 0)
    if quoted_oddly or list(body) != with_last or body.unproven or is_report(rows, body):
        raise Irregular
    full = [at for at, cells in enumerate(zip(*rows, strict=True)) if all(cells)]
    if not all(with_last[-1][at] for at in full):
        raise Irregular
    source = read_csv(path, len(layout.headings), delim=separator, skip=layout.start)
    raw = raw_table(layout.headings, rows, place, source, sampled=True)
    raw = replace(raw, comma_likely=separator == ";", irregular=_irregular_sql(layout, full))
    writer.add(raw.titled(layout), options)
    writer.amend(set_aside=preamble, notes=tuple(layout.notes))


def _last_row(path: Path, separator: str) -> Row:
    """Where totals and notes are; none if the last line is only the end of a quoted cell."""
    with path.open("rb") as file:
        file.seek(-DIRECT_BYTES, os.SEEK_END)
        last = b"".join(file.read().rstrip(b"\r\n").splitlines()[-1:])
    return [] if last.count(b'"') % 2 else next(csv.reader([last.decode()], delimiter=separator), [])


def _irregular_sql(layout: Layout, full: list[int]) -> str:
    """True of blank rows, notes, repeated headings and totals, and seldom of anything else."""
    cells = [f"c{at}" for at in range(len(layout.headings))]
    texts = [cell for at, cell in enumerate(cells) if at not in layout.typed]
    watched = [cells[at] for at in full[1:4]] if len(full) > 2 else cells
    signs = [" AND ".join(f"coalesce({cell} < '!', true)" for cell in watched)]
    if layout.header:
        at = max(layout.usual, default=0)
        signs.append(f"c{at} = {literal(layout.header[at])}")
    signs += [f"{cell} = '{label}'" for cell in texts[:2] for label in ("Total", "Subtotal")]
    gaps = " OR ".join(f"c{at} IS NULL" for at in full) if len(texts) > 1 or len(full) > 2 else "true"
    total = literal(rf"(?i)(^|[| ])(sub-?)?({TOTAL_WORDS})($|[| :])")
    signs.append(
        f"CASE WHEN {gaps or 'false'} THEN regexp_matches(concat_ws('|', {', '.join(cells[:4])}), {total}) END"
    )
    return f"({' OR '.join(f'({sign})' for sign in signs)})"


def _separator(lines: list[str], options: FileOptions) -> str:
    """The one that splits the most lines into the same number of cells."""
    if options.separator:
        return options.separator
    if lines and (declared := re.fullmatch(r'"?sep=([^"\r\n])"?\s*', lines[0], re.IGNORECASE)):
        return declared[1]

    def fit(separator: str) -> tuple[int, int]:
        rows = [row for row in csv.reader(lines, delimiter=separator, skipinitialspace=True) if "".join(row).strip()]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        width, count = max(widths.items(), key=lambda pair: (pair[1], pair[0]), default=(1, 0))
        # A list of single values can have commas in some of them, but not in its heading.
        single = rows and len(rows[0]) == 1 and count and not _has_headings(rows, width)
        return (0, 0) if single else (count, width if separator != "," else width // 2 + 1)

    best = max(SEPARATORS, key=fit)
    return best if fit(best)[0] else next((s for s in ",\t|\x1f" if not any(s in line for line in lines)), "\x1f")


def _has_headings(rows: list[Row], width: int) -> bool:
    """Whether, under a title, the rows of this width are a table with words at its top."""
    start = next(at for at, row in enumerate(rows) if len(row) == width)
    share = sum(len(row) > 1 for row in rows[start:]) / len(rows[start:])
    if width > 2:
        return share >= 0.5 and (width > 3 or not read_number(rows[start][0]))
    valued = any(read_number(cell) for row in rows[start + 1 : start + 3] for cell in row)
    return share >= (0.5 if valued else 0.9) and not read_number(rows[start][0])


def _rows(lines: Iterator[str], separator: str, strict: bool) -> Iterator[Row]:
    """A stray quote is forgiven only while it cannot have swallowed the rows after it."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    if strict:
        yield from reader
        return
    for number, row in enumerate(reader, 1):
        if reader.line_num != number or (row and row[-1].endswith("\n")):
            raise Unreadable(f"line {number:,} opens a quote that is not closed properly")
        yield row
