"""Write raw cells to a DuckDB file in the cache as typed, profiled tables."""

import csv
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path

import duckdb

from tieout.warehouse.catalog import StoredColumn, StoredTable
from tieout.warehouse.loads import Part, Unreadable
from tieout.warehouse.options import Place, TableOptions, agreed
from tieout.warehouse.quoting import identifier
from tieout.warehouse.reading.body import Body
from tieout.warehouse.reading.casing import MERGED, examples, merge_casings
from tieout.warehouse.reading.cells import Format, is_placeholder, shape_sql
from tieout.warehouse.reading.formats import RawColumn, Reading, read_columns
from tieout.warehouse.reading.layout import HEAD_ROWS, Layout, Row, column_names, find_layout
from tieout.warehouse.reading.profiles import describe
from tieout.warehouse.reading.reports import flatten
from tieout.warehouse.reading.scales import Scale, scaled, title_scale
from tieout.warehouse.reading.sql import read_csv

SAMPLE_ROWS = 1_000
"""Types are inferred from this many rows, then checked against every row as the table is written."""
MAX_COLUMNS = 2_000
VIEW_TIMEOUT_S = 30
_MISFIT = "tieout: a cell does not fit"
_MAX_ROUNDS = 8


class Irregular(Exception):
    """A file that was being read by DuckDB alone has rows that need sorting out."""


@dataclass
class RawTable:
    place: Place
    source: str
    """SQL for the cells, as text columns c0, c1 and so on."""
    columns: list[RawColumn]
    sampled: bool
    comma_likely: bool = False
    """Whether the file looks as if it comes from where 1.234 is a thousand and more."""
    irregular: str = "false"
    """SQL that is true of a row that might not be data."""
    unnamed: list[int] = field(default_factory=list)
    """Columns with no heading, which are dropped when empty."""
    scale: Scale | None = None
    """What its title says that its amounts are in."""
    doubts: dict[int, str] = field(default_factory=dict)
    """What its layout leaves open, by column."""

    def titled(self, layout: Layout) -> "RawTable":
        """With what stands around its headings. Columns for sections come before those of the layout."""
        units = [""] * (len(self.columns) - len(layout.headings)) + layout.units + [""] * len(self.columns)
        columns = [replace(column, unit_cell=unit) for column, unit in zip(self.columns, units, strict=False)]
        return replace(self, columns=columns, scale=title_scale(layout.titles, layout.footnotes))


class Writer:
    def __init__(self, db: duckdb.DuckDBPyConnection, scratch: Path) -> None:
        self.db = db
        self.scratch = scratch
        self.parts: list[Part] = []
        self.values: dict[str, dict[str, list[str]]] = {}
        self.skipped: list[str] = []
        self.merges_casings = True
        """False for a database, whose own queries tell them apart."""

    def add_grid(self, rows: Iterator[Row], place: Place, options: TableOptions, *, comma_likely: bool = False) -> None:
        """Add the table in a sheet or a delimited file, and any others under it."""
        rest: Iterator[Row] | None = rows
        header_row, number, count = options.header_row, 0, 0
        while rest and (layout := find_layout(head := list(islice(rest, HEAD_ROWS + (header_row or 0))), header_row)):
            body = Body(chain(head[layout.start :], rest), layout, place, options, number + layout.start)
            flat = flatten(body)
            raw = self.spool(flat.headings, flat.rows, place).titled(layout)
            count += 1
            self.add(replace(raw, comma_likely=comma_likely, doubts=flat.column_doubts), options)
            self.amend(set_aside=dict(+layout.set_aside), notes=tuple(layout.notes), doubt=body.doubt or flat.doubt)
            self.parts[-1] = replace(self.parts[-1], position=count)
            if flat.results:
                results = self.spool(list(flat.results), [list(flat.results.values())], place)
                self.add(replace(results, comma_likely=comma_likely, scale=raw.scale), options)
                self.parts[-1] = replace(self.parts[-1], position=count, suffix="results")
            rest, header_row, number = body.rest, None, body.number
        if not count:
            raise Unreadable("it is empty" if header_row is None else f"it has no row {header_row} for its headings")

    def spool(self, headings: Sequence[str], rows: Iterable[Sequence[str]], place: Place) -> RawTable:
        """Pass rows from Python to DuckDB through a plain CSV file, which is its fastest way in."""
        if len(headings) > MAX_COLUMNS:
            raise Unreadable(f"it has {len(headings):,} columns, and the limit is {MAX_COLUMNS:,}")
        path, rows = self.scratch / "rows.csv", iter(rows)
        sample = list(islice(rows, SAMPLE_ROWS))
        with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
            writer = csv.writer(file)
            longest = max(map(writer.writerow, chain(sample, rows)), default=0)
        source = read_csv(path, len(headings), new_line=r"\r\n", max_line_size=max(4 * longest + 100, 2**21))
        return raw_table(headings, sample, place, source, sampled=len(sample) == SAMPLE_ROWS)

    def add(self, raw: RawTable, options: TableOptions) -> Part:
        if raw.sampled:
            self._sample_blanks(raw)
        kept = [at for at, column in enumerate(raw.columns) if at not in raw.unnamed or "".join(column.cells).strip()]
        kept = kept or [0]
        readings = _read(raw, options)
        names = column_names([options.for_column(column.heading).name or column.heading for column in raw.columns])
        for _ in range(_MAX_ROUNDS):
            try:
                rows = self.create(_select(raw, readings, names, kept))
            except duckdb.InvalidInputException as error:
                if _MISFIT not in str(error).partition("\n")[0]:
                    raise
                self._sample_misfits(raw, readings)
                readings = _read(raw, options)
            else:
                formats = {names[at]: readings[at].format for at in kept}
                exact = [names[at] for at in kept if options.for_column(raw.columns[at].heading).letter_case]
                return self.register(raw.place.table, rows, formats, exact)
        at = self._sample_misfits(raw, readings)[0]
        place = replace(raw.place, column=raw.columns[at].heading)
        raise Unreadable(f"{place} is written in too many ways; add {place.line(type='text')} to tieout.yaml")

    def create(self, select: str) -> int:
        """Store the next table, and count its rows."""
        [(rows,)] = self.db.execute(f"CREATE OR REPLACE TABLE cache.t{len(self.parts)} AS {select}").fetchall()
        return int(rows)

    def register(self, label: str, rows: int, formats: dict[str, Format], exact: Collection[str] = ()) -> Part:
        """Profile the table just created, with one spelling for each value outside the `exact` columns."""
        stored_as = f"t{len(self.parts)}"
        table = f"cache.{stored_as}"
        described = describe(self.db, table, {name: f.type for name, f in formats.items()}, rows)
        columns = []
        for at, (name, format_) in enumerate(formats.items()):
            found, merged = described[at], []
            if self.merges_casings and name not in exact:
                merged = merge_casings(self.db, table, name, found.values, found.profile.distinct)
            if merged:
                [found] = described[at : at + 1] = describe(self.db, table, {name: format_.type}, rows)
            notes = (*format_.notes, *[MERGED] * bool(merged))
            column = StoredColumn(name, found.kind, found.profile, format_.unit, format_.doubt, notes=notes)
            columns.append(replace(column, merged=examples(merged)))
        self.values[stored_as] = {name: d.values for name, d in zip(formats, described, strict=True) if d.values}
        shown = agreed(format_.shown for format_ in formats.values())
        wanted = tuple(sorted({format_.wanted for format_ in formats.values() if format_.wanted}))
        types = tuple(format_.type for format_ in formats.values())
        self.parts.append(Part(label, stored_as, StoredTable((), tuple(columns), rows, ()), types, shown, wanted))
        return self.parts[-1]

    def amend(self, **facts: object) -> None:
        """Add what its reader knows to the table just added."""
        self.parts[-1] = replace(self.parts[-1], table=replace(self.parts[-1].table, **facts))  # type: ignore[arg-type]

    def note(self, *notes: str) -> None:
        self.amend(notes=self.parts[-1].table.notes + notes)

    def doubt_gaps(self, cause: str) -> None:
        """Put in doubt every column that has missing values."""
        for at, part in enumerate(self.parts):
            columns = tuple(replace(c, doubt=cause) if c.profile.missing else c for c in part.table.columns)
            self.parts[at] = replace(part, table=replace(part.table, columns=columns))

    def _sample_blanks(self, raw: RawTable) -> None:
        """Look through the whole file for the columns that have no values in the sample."""
        columns = [at for at, c in enumerate(raw.columns) if not c.stored_type and all(map(is_placeholder, c.cells))]
        if not columns:
            return
        picks = (f"approx_top_k(c{at}, 200) || [min(c{at}), max(c{at})]" for at in columns)
        [found] = self.db.execute(f"SELECT {', '.join(picks)} FROM {raw.source}").fetchall()
        for at, cells in zip(columns, found, strict=True):
            raw.columns[at].cells.update(cell for cell in cells or () if cell)

    def _sample_misfits(self, raw: RawTable, readings: Sequence[Reading]) -> list[int]:
        """Add to the sample the first and last cell of each shape that did not fit."""
        misfits = _misfits(readings)
        cases = [f"CASE WHEN {misfit} THEN c{at}::VARCHAR END" for at, misfit in enumerate(misfits)]
        cases.append(f"CASE WHEN {raw.irregular} THEN '' END")
        rows = f"{_converted(raw, readings)} WHERE {' OR '.join([raw.irregular, *misfits])}"
        found = self.db.execute(
            f"""SELECT * FROM (
                SELECT position, min(cell) AS low, max(cell) FROM (
                    SELECT unnest(cells) AS cell, unnest(range({len(cases)})) AS position
                    FROM (SELECT [{", ".join(cases)}] AS cells FROM {rows})
                ) WHERE cell IS NOT NULL GROUP BY position, {shape_sql("cell")}
            ) QUALIFY row_number() OVER (PARTITION BY position ORDER BY hash(low)) <= {SAMPLE_ROWS}"""
        ).fetchall()
        for at, low, high in found:
            if at == len(readings):
                raise Irregular
            raw.columns[at].cells.update({low, high})
        return [at for at, _, _ in found]


def raw_table(
    headings: Sequence[str], sample: Sequence[Sequence[str]], place: Place, source: str, *, sampled: bool
) -> RawTable:
    cells = list(zip(*sample, strict=True)) or [() for _ in headings]
    columns = [RawColumn(name, Counter(column)) for name, column in zip(column_names(headings), cells, strict=True)]
    return RawTable(place, source, columns, sampled, unnamed=[at for at, heading in enumerate(headings) if not heading])


def _read(raw: RawTable, options: TableOptions) -> list[Reading]:
    readings = read_columns(raw.columns, raw.place, options, sampled=raw.sampled, comma_likely=raw.comma_likely)
    for at, doubt in raw.doubts.items():
        readings[at] = replace(readings[at], format=replace(readings[at].format, doubt=doubt, wanted=None))
    return scaled(raw.columns, readings, raw.scale, raw.place, options)


def _converted(raw: RawTable, readings: Sequence[Reading]) -> str:
    """Each raw cell c0 with its value v0. Names come later, so that a heading such as "c1" cannot be mistaken."""
    values = ", ".join(f"{reading.value} AS v{at}" for at, reading in enumerate(readings))
    return f"(SELECT *, {values} FROM {raw.source})"


def _misfits(readings: Sequence[Reading]) -> list[str]:
    # A value that prints as its cell has lost nothing, and finding that out is three times quicker than a pattern.
    return [
        f"CASE WHEN v{at}::VARCHAR = c{at} THEN false ELSE {reading.misfit} END"
        if reading.format.canonical and reading.misfit != "false"
        else f"({reading.misfit})"
        for at, reading in enumerate(readings)
    ]


def _select(raw: RawTable, readings: Sequence[Reading], names: Sequence[str], kept: Sequence[int]) -> str:
    values = [f"v{at}" for at in kept]
    if raw.sampled:
        wrong = " OR ".join([raw.irregular, *_misfits(readings)])
        values[0] = f"CASE WHEN {wrong} THEN error('{_MISFIT}') ELSE {values[0]} END"
    columns = ", ".join(f"{value} AS {identifier(names[at])}" for value, at in zip(values, kept, strict=True))
    return f"SELECT {columns} FROM {_converted(raw, readings)}"
