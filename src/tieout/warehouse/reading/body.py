"""Tell a table's rows from what people put among them: blanks, repeated headings, totals and notes."""

import re
from collections.abc import Iterator
from itertools import chain

from tieout.warehouse.options import Place, TableOptions
from tieout.warehouse.reading.cells import tidy
from tieout.warehouse.reading.layout import Layout, Row, kind_of
from tieout.warehouse.reading.sums import MAX_WAITING_ROWS, RunningSums

TOTAL_WORDS = (
    "total|totals|totale|totaal|subtotal|sum|summe|gesamt|gesamtsumme|итого|всего|合计|合計|总计|小计|小計|합계"
)

_HINT = re.compile("total|totaal|sum|gesamt|итого|всего|计|計|합계|^all |^overall")
_TOTAL = re.compile(rf"\W*(grand|sub|overall)?[- ]?({TOTAL_WORDS})( general| général)?\W*", re.IGNORECASE)
_PART_TOTAL = re.compile(rf"(grand |sub-?)?({TOTAL_WORDS})\b.*|.* ({TOTAL_WORDS}):?|all .+|overall", re.IGNORECASE)
_STATISTIC = re.compile(r"(average|avg|mean|median|count|min|max|minimum|maximum)\W*", re.IGNORECASE)
_REMARK = re.compile(r"[*#`]|(notes?|sources?) ?:|(generated|exported|printed) |page \d|\(?\d+ rows?\b", re.IGNORECASE)


class Body:
    """Iterate once for the rows of the table; `layout.set_aside` then counts the others."""

    def __init__(self, rows: Iterator[Row], layout: Layout, place: Place, options: TableOptions, first: int) -> None:
        self.doubt: str | None = None
        self.rest: Iterator[Row] | None = None
        """The rows of another table, further down the same grid."""
        self.number = first
        """Of the row last read, as a spreadsheet would number it."""
        self._rows, self._layout, self._place, self._options = rows, layout, place, options
        self._width = len(layout.headings)
        self._header = [cell.casefold() for cell in layout.header]
        self._columns = {
            at for at, heading in enumerate(layout.headings) if heading or not layout.header
        } | layout.usual
        self._sums = RunningSums()
        self._held: list[Row] = []
        """Rows that are notes or totals if the table ends with them, and data if it goes on."""
        self._gaps = 0
        self._after_gap = False
        self._short = 0

    def __iter__(self) -> Iterator[Row]:
        width, waiting, watched = self._width, self._sums.waiting, self._layout.usual or self._columns or {0}
        first, last = min(watched), max(watched)
        label = min(watched - self._layout.typed - {first}, default=first)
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
                and not _HINT.search("".join(row[: first + 3] if all(row) else row).lower())
            )
            if ordinary:
                self._after_gap = False
            elif not (row := self._sort(row)):
                if self.rest:
                    break
                continue
            if self._held:
                waiting += self._held
                yield from self._held
                self._held = []
            if len(waiting) < MAX_WAITING_ROWS:
                waiting.append(row)
            yield row
        yield from filter(self._stays_at_the_end, self._held)
        if self._short:
            self._layout.notes.append(f"Rows that end early, whose last cells count as missing: {self._short:,}.")

    def _sort(self, row: Row) -> Row:
        """The row, at the table's width, if it is data; otherwise an empty one."""
        if not "".join(row).strip(" \t\0\x1a\u00a0"):
            self._gaps += self._sums.rows > 0 and not self._after_gap
            self._end_section()
            return self._set_aside("blank") if len(row) > 1 else []
        after_gap, self._after_gap = self._after_gap, False
        cells = [tidy(cell) for cell in row] + [""] * (self._width - len(row))
        if [cell.casefold() for cell in cells[: self._width]] == self._header:
            return self._set_aside("repeated headings")
        if after_gap and self._gaps == 1 and self._starts_table(cells):
            self.rest, self.number = chain([row], self._rows), self.number - 1
            return []
        if any(cells[self._width :]):
            return self._too_long(cells)
        padded = row[: self._width] + [""] * (self._width - len(row))
        totals_go = self._options.total_rows != "keep" and self._sums.rows > 0
        if totals_go and self._is_total(cells):
            self._end_section()
            return self._set_aside("total")
        if lone := self._lone_text(cells):
            self._sums.start_section()
            self._after_gap = after_gap
            if self._is_remark(*lone):
                return self._set_aside("note")
        if (lone and after_gap) or (not lone and totals_go and self._could_be_total(cells)):
            self._held.append(padded)
            return []
        self._short += len(row) <= max(self._columns, default=0)
        return padded

    def _end_section(self) -> None:
        self._after_gap = self._sums.rows > 0
        self._sums.start_section()

    def _set_aside(self, reason: str) -> Row:
        self._layout.set_aside[reason] += 1
        return []

    def _too_long(self, cells: Row) -> Row:
        if not self._options.long_rows:
            self.doubt = self.doubt or (
                f"Row {self.number:,} of {self._place} has {len(cells)} cells under {self._width} headings, "
                "most likely from a separator in a value without quotes. Correct the file, or add "
                f"{self._place.line(long_rows='skip')} to tieout.yaml to leave such rows out."
            )
        return self._set_aside("more cells than headings")

    def _starts_table(self, cells: Row) -> bool:
        kinds = [kind_of(cell) for cell in cells]
        wordy = kinds.count("word") > 1 and "number" not in kinds and "date" not in kinds
        over_values = [at for at in self._layout.typed if cells[at]]
        return wordy and bool(over_values) and all(kinds[at] == "word" for at in over_values)

    def _lone_text(self, cells: Row) -> tuple[int, str] | None:
        """One piece of text, alone in a table of several columns."""
        filled = [(at, cell) for at, cell in enumerate(cells) if cell]
        alone = len(filled) == 1 and len(self._layout.usual) > 1 and kind_of(filled[0][1]) == "word"
        return filled[0] if alone else None

    def _is_remark(self, at: int, text: str) -> bool:
        """Whether the text is about the table, or is where no row of data has any."""
        return bool(_REMARK.match(text)) or (at in self._layout.typed and " " in text) or at not in self._columns

    def _lacks_labels(self, cells: Row) -> bool:
        return any(not cells[at] for at in self._layout.usual - self._layout.typed)

    def _has_gaps(self, cells: Row) -> bool:
        return any(not cells[at] for at in self._layout.usual)

    def _is_total(self, cells: Row) -> bool:
        """It takes more than its label, since Total and Total Wine are also companies."""
        patterns = (_TOTAL, _PART_TOTAL, _STATISTIC)
        named = next(((p, at) for p in patterns for at, cell in enumerate(cells) if p.fullmatch(cell)), None)
        if not named:
            return False
        pattern, at = named
        exact, alone, gaps = pattern is _TOTAL, len(_labels(cells)) == 1, self._has_gaps(cells)
        if alone and (at in self._layout.typed or (exact and self._lacks_labels(cells))):
            return True
        if pattern is _STATISTIC:
            return alone and bool(self._layout.set_aside["total"] or (gaps and self._gaps))
        if not (exact or alone):
            return False
        if self._sums.gave_up:
            return gaps
        needed = 0.5 if exact or gaps else 1
        several = sum(kind_of(cell) == "number" for cell in cells) > 1
        return any(m.share >= needed and (m.rows > 1 or exact or gaps or several) for m in self._sums.matches(cells))

    def _could_be_total(self, cells: Row) -> bool:
        """As the last row: sums under some other label or none, or a total that does not add up."""
        labels = _labels(cells)
        if len(labels) == 1 and kind_of(labels[0]) == "word":
            return bool(_TOTAL.fullmatch(labels[0])) or self._lacks_labels(cells)
        return not labels and self._has_gaps(cells)

    def _stays_at_the_end(self, row: Row) -> bool:
        cells = [tidy(cell) for cell in row]
        if self._lone_text(cells):
            return bool(self._set_aside("note"))
        labelled = any(map(_TOTAL.fullmatch, cells))
        least = 3 if _labels(cells) and not labelled else 2
        matches = (match for match in self._sums.matches(cells) if match.from_top and match.rows >= least)
        sums = any(labelled or match.share >= 0.5 for match in matches)
        if sums or (labelled and self._options.total_rows == "skip"):
            return bool(self._set_aside("total"))
        if labelled:
            self.doubt = self.doubt or (
                f"The last row of {self._place} is called a total, but is not the sum of the rows above it. "
                f"Add {self._place.line(total_rows='skip')} (or `keep`) to tieout.yaml."
            )
        self._sums.waiting.append(row)
        return True


def _labels(cells: Row) -> Row:
    return [cell for cell in cells if kind_of(cell) in ("word", "date")]
