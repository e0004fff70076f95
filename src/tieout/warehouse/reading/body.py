"""Tell a table's rows from what people put among them: blanks, repeated headings, totals and notes."""

from collections.abc import Iterator
from itertools import chain

from tieout.warehouse.options import Place, TableOptions
from tieout.warehouse.reading.cells import tidy
from tieout.warehouse.reading.labels import HINT, PAGE, REMARK, TOTAL
from tieout.warehouse.reading.layout import Layout, Row, kind_of
from tieout.warehouse.reading.sums import MAX_WAITING_ROWS, RunningSums
from tieout.warehouse.reading.totals import Totals, labels_of


class Body:
    """Iterate once for the rows of the table; `layout.set_aside` then counts the others."""

    def __init__(self, rows: Iterator[Row], layout: Layout, place: Place, options: TableOptions, first: int) -> None:
        self.doubt: str | None = None
        self.rest: Iterator[Row] | None = None
        """The rows of another table, further down the same grid."""
        self.unproven: Row | None = None
        """The last row, if it is called a total but does not add up."""
        self.asides: dict[int, list[tuple[str, Row]]] = {}
        """Blank rows, notes and totals, each with that reason, by how many rows of the table come before them."""
        self.number = first
        """Of the row last read, as a spreadsheet would number it."""
        self._rows, self.layout, self.place, self.options = rows, layout, place, options
        self._width = len(layout.headings)
        self._header = [cell.casefold() for cell in layout.header]
        self._columns = {
            at for at, heading in enumerate(layout.headings) if heading or not layout.header
        } | layout.usual
        self._sums = RunningSums()
        self._totals = Totals(layout, self._sums)
        self._held: list[Row] = []
        """Rows that are notes or totals if the table ends with them, and data if it goes on."""
        self._gaps = 0
        self._after_gap = False
        self._short = 0
        self._count = 0

    def __iter__(self) -> Iterator[Row]:
        width, waiting, watched = self._width, self._sums.waiting, self.layout.usual or self._columns or {0}
        first, last = min(watched), max(watched)
        label = min(watched - self.layout.typed - {first}, default=first)
        heading = self._header[last] if self._header else None
        for row in self._rows:
            self.number += 1
            # Nearly every row passes this, so it has to be quick; what it turns away is looked at properly.
            ordinary = (
                len(row) == width
                and row[first].strip()
                and row[label]
                and (end := row[last].strip())
                and end.casefold() != heading
                and (not self._after_gap or self._gaps > 3)
                and not HINT.search("".join(row[: first + 3] if all(row) else row).lower())
            )
            if ordinary:
                self._after_gap = False
            elif not (row := self._sort(row)):
                if self.rest:
                    break
                continue
            if self._held:
                self._count += len(self._held)
                yield from self._held
                self._held = []
            if len(waiting) < MAX_WAITING_ROWS:
                waiting.append(row)
            self._count += 1
            yield row
        yield from self._last_rows()
        if self._short:
            self.layout.notes.append(f"Rows that end early, whose last cells count as missing: {self._short:,}.")

    def _last_rows(self) -> Iterator[Row]:
        held, self._held = self._held, []
        self._sums.take_back(held)
        later = [self.asides.pop(self._count + at + 1, []) for at in range(len(held))]
        for row, asides in zip(held, later, strict=True):
            if self._stays_at_the_end(row):
                self._count += 1
                yield row
            self.asides.setdefault(self._count, []).extend(asides)

    def _sort(self, row: Row) -> Row:
        """The row, at the table's width, if it is data; otherwise an empty one."""
        if not "".join(row).strip(" \t\0\x1a\u00a0"):
            self._gaps += self._sums.rows > 0 and not self._after_gap
            self._end_section()
            return self._set_aside("blank", [""] * self._width) if len(row) > 1 else []
        after_gap, self._after_gap = self._after_gap, False
        cells = [tidy(cell) for cell in row] + [""] * (self._width - len(row))
        if [cell.casefold() for cell in cells[: self._width]] == self._header:
            return self._set_aside("repeated headings")
        if after_gap and self._gaps == 1 and self._starts_table(cells):
            self.rest, self.number = chain([row], self._rows), self.number - 1
            return []
        if self._is_page_heading(cells):
            return self._set_aside("note")
        if any(cells[self._width :]):
            return self._too_long(cells)
        padded = row[: self._width] + [""] * (self._width - len(row))
        totals_go = self.options.total_rows != "keep" and self._sums.rows > 0
        if totals_go and (self._totals.is_labelled(cells, self._gaps > 0) or self._totals.is_bare(cells)):
            self._end_section()
            return self._set_aside("total", padded)
        if lone := self._lone_text(cells):
            self._totals.headings.add(lone[1].casefold().rstrip(":"))
            self._sums.start_section()
            self._after_gap = after_gap
            if self._is_remark(*lone):
                self.layout.footnotes.append(lone[1])
                return self._set_aside("note", padded)
        if (lone and after_gap) or (not lone and totals_go and self._totals.could_be_last(cells)):
            self._held.append(padded)
            if not self._sums.gave_up:
                self._sums.waiting.append(padded)
            return []
        self._short += len(row) <= max(self._columns, default=0)
        return padded

    def _end_section(self) -> None:
        self._after_gap = self._sums.rows > 0
        self._sums.start_section()

    def _set_aside(self, reason: str, row: Row | None = None) -> Row:
        if row:
            self.asides.setdefault(self._count + len(self._held), []).append((reason, row))
        self.layout.set_aside[reason] += 1
        return []

    def _too_long(self, cells: Row) -> Row:
        if not self.options.long_rows:
            self.doubt = self.doubt or (
                f"Row {self.number:,} of {self.place} has {len(cells)} cells under {self._width} headings, "
                "most likely from a separator in a value without quotes. Correct the file, or add "
                f"{self.place.line(long_rows='skip')} to tieout.yaml to leave such rows out."
            )
        return self._set_aside("more cells than headings")

    def _starts_table(self, cells: Row) -> bool:
        kinds = [kind_of(cell) for cell in cells]
        wordy = kinds.count("word") > 1 and "number" not in kinds and "date" not in kinds
        over_values = [at for at in self.layout.typed if cells[at]]
        return wordy and bool(over_values) and all(kinds[at] == "word" for at in over_values)

    def _is_page_heading(self, cells: Row) -> bool:
        """The title again, or the page's number, where a printed report starts a new page."""
        filled = [cell for cell in cells if cell]
        if not self.layout.missing(cells) or "number" in map(kind_of, filled):
            return False
        titled = self._count > 0 and all(cell in self.layout.titles for cell in filled)
        return titled or (len(filled) < 4 and any(map(PAGE.fullmatch, filled)))

    def _lone_text(self, cells: Row) -> tuple[int, str] | None:
        """One piece of text, alone in a table of several columns."""
        filled = [(at, cell) for at, cell in enumerate(cells) if cell]
        alone = len(filled) == 1 and len(self.layout.usual) > 1 and kind_of(filled[0][1]) == "word"
        return filled[0] if alone else None

    def _is_remark(self, at: int, text: str) -> bool:
        """Whether the text is about the table, or is where no row of data has any."""
        return bool(REMARK.match(text)) or (at in self.layout.typed and " " in text) or at not in self._columns

    def _stays_at_the_end(self, row: Row) -> bool:
        cells = [tidy(cell) for cell in row]
        if lone := self._lone_text(cells):
            self.layout.footnotes.append(lone[1])
            return bool(self._set_aside("note"))
        labelled = any(map(TOTAL.fullmatch, cells))
        least = 3 if labels_of(cells) and not labelled else 2
        matches = (match for match in self._sums.matches(cells) if match.from_top and match.rows >= least)
        sums = any(labelled or match.share >= 0.5 for match in matches)
        if sums or (labelled and self.options.total_rows == "skip"):
            return bool(self._set_aside("total", row))
        if labelled:
            self.unproven = row
        self._sums.waiting.append(row)
        return True
