"""Tell a table's rows from what people put among them: blanks, repeated headings, totals and notes."""

import re
from collections.abc import Iterator
from itertools import accumulate, chain

from tieout.warehouse.options import Place, TableOptions
from tieout.warehouse.reading.cells import tidy
from tieout.warehouse.reading.layout import Layout, Row, kind_of
from tieout.warehouse.reading.numbers import read_number

TOTAL_WORDS = (
    "total|totals|totale|totaal|subtotal|sum|summe|gesamt|gesamtsumme|итого|всего|合计|合計|总计|小计|小計|합계"
)
REMEMBERED_ROWS = 200_000
"""A total is checked against the rows above it while there are at most this many."""

_HINT = re.compile("total|totaal|sum|gesamt|итого|всего|计|計|합계")
_TOTAL = re.compile(rf"\W*(grand|sub|overall)?[- ]?({TOTAL_WORDS})( general| général)?\W*", re.IGNORECASE)
_PART_TOTAL = re.compile(rf"(grand |sub-?)?({TOTAL_WORDS})\b.*|.* ({TOTAL_WORDS}):?", re.IGNORECASE)
_STATISTIC = re.compile(r"(average|avg|mean|median|count|min|max|minimum|maximum)\W*", re.IGNORECASE)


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
        self._named = [at for at, heading in enumerate(layout.headings) if heading] or list(range(self._width))
        self._kept: list[Row] = []
        self._held: list[Row] = []
        """Rows that are notes or totals if the table ends with them, and data if it goes on."""
        self._gaps = 0
        self._after_gap = False
        self._short = 0

    def __iter__(self) -> Iterator[Row]:
        layout, width, kept = self._layout, self._width, self._kept
        first = min(layout.usual or self._named)
        last = max(layout.usual or self._named)
        heading = layout.header[last].casefold() if layout.header else None
        for row in self._rows:
            self.number += 1
            ordinary = (
                len(row) == width
                and row[first].strip()
                and (end := row[last].strip())
                and end.casefold() != heading
                and not self._after_gap
                and not _HINT.search("".join(row[: first + 3] if all(row) else row).lower())
            )
            if not ordinary and not (row := self._sort(row)):
                if self.rest:
                    break
                continue
            if self._held:
                yield from self._release()
            if len(kept) <= REMEMBERED_ROWS:
                kept.append(row)
            yield row
        yield from self._finish()

    def _sort(self, row: Row) -> Row:
        """The row, at the table's width, if it is data."""
        cells = [tidy(cell) for cell in row]
        if not any(cells):
            self._gaps += bool(self._kept) and not self._after_gap
            self._after_gap = bool(self._kept)
            return self._set_aside("blank") if len(row) > 1 else []
        after_gap, self._after_gap = self._after_gap, False
        if (
            after_gap
            and self._gaps > 3
            and len(row) == self._width
            and all(cells)
            and not _HINT.search(cells[0].lower())
        ):
            return row if cells != self._layout.header else self._set_aside("repeated headings")
        cells += [""] * (self._width - len(cells))
        if [cell.casefold() for cell in cells[: self._width]] == [cell.casefold() for cell in self._layout.header]:
            return self._set_aside("repeated headings")
        if after_gap and self._gaps == 1 and self._starts_table(cells):
            self.rest, self.number = chain([row], self._rows), self.number - 1
            return []
        if any(cells[self._width :]):
            return self._too_long(cells)
        padded = row[: self._width] + [""] * (self._width - len(row))
        if self._options.total_rows != "keep" and self._is_total(cells):
            self._after_gap = True
            return self._set_aside("total")
        if self._is_note(cells):
            if not any(cells[at] for at in self._named) or self._is_misplaced(cells) or after_gap:
                self._after_gap = after_gap
                return self._hold(padded) if not self._is_misplaced(cells) else self._set_aside("note")
        elif self._options.total_rows != "keep" and self._could_be_total(cells):
            return self._hold(padded)
        self._short += len(row) <= max(self._named)
        return padded

    def _hold(self, row: Row) -> Row:
        self._held.append(row)
        return []

    def _release(self) -> list[Row]:
        held, self._held = self._held, []
        self._kept += held
        return held

    def _finish(self) -> Iterator[Row]:
        yield from self._release_last()
        if self._short:
            self._layout.notes.append(f"Rows that end early, whose last cells count as missing: {self._short:,}.")

    def _release_last(self) -> Iterator[Row]:
        for row in self._held:
            cells = [tidy(cell) for cell in row]
            labelled = any(map(_TOTAL.fullmatch, cells))
            if self._is_note(cells):
                self._set_aside("note")
            elif self._adds_up(cells, least=2, whole=True) or (labelled and self._options.total_rows == "skip"):
                self._set_aside("total")
            else:
                if labelled:
                    self.doubt = self.doubt or (
                        f"The last row of {self._place} is called a total, but is not the sum of the rows above it. "
                        f"Add {self._place.line(total_rows='skip')} (or `keep`) to tieout.yaml."
                    )
                self._kept.append(row)
                yield row

    def _set_aside(self, reason: str) -> Row:
        self._layout.set_aside[reason] += 1
        return []

    def _too_long(self, cells: Row) -> Row:
        if not self._options.long_rows:
            self.doubt = self.doubt or (
                f"Row {self.number:,} of {self._place} has {len(cells)} cells under {self._width} headings, most "
                f"likely from a separator in a value without quotes. Correct the file, or add "
                f"{self._place.line(long_rows='skip')} to tieout.yaml to leave such rows out."
            )
        return self._set_aside("more cells than headings")

    def _starts_table(self, cells: Row) -> bool:
        kinds = [kind_of(cell) for cell in cells]
        wordy = kinds.count("word") > 1 and "number" not in kinds and "date" not in kinds
        over_values = [at for at in self._layout.typed if cells[at]]
        return wordy and bool(over_values) and all(kinds[at] == "word" for at in over_values)

    def _is_note(self, cells: Row) -> bool:
        """One piece of text, alone in a table of several columns."""
        filled = [cell for cell in cells if cell]
        return len(filled) == 1 and len(self._layout.usual) > 1 and kind_of(filled[0]) == "word"

    def _is_misplaced(self, cells: Row) -> bool:
        """Whether its text is where no row of data has any, or is a sentence about the table."""
        at, text = next((at, cell) for at, cell in enumerate(cells) if cell)
        remark = re.match(r"(?i)[*#`]|(notes?|sources?)\s*:|(generated|exported|printed) |page \d|\(?\d+ rows?\b", text)
        return bool(remark) or (at in self._layout.typed and " " in text) or at not in self._named

    def _labels_and_gaps(self, cells: Row) -> tuple[Row, bool]:
        labels = [cell for cell in cells if kind_of(cell) in ("word", "date")]
        return labels, any(not cells[at] for at in self._layout.usual)

    def _is_total(self, cells: Row) -> bool:
        named = [at for at, cell in enumerate(cells) if _PART_TOTAL.fullmatch(cell) or _STATISTIC.fullmatch(cell)]
        named += [at for at, cell in enumerate(cells) if _TOTAL.fullmatch(cell)]
        if not named or not self._kept:
            return False
        labels, gaps = self._labels_and_gaps(cells)
        at, alone = named[-1], len(labels) == 1
        if alone and at in self._layout.typed:
            return True
        if _STATISTIC.fullmatch(cells[at]):
            return alone and bool(self._layout.set_aside["total"] or (gaps and self._gaps))
        exact = bool(_TOTAL.fullmatch(cells[at]))
        unlabelled = any(not cells[c] for c in self._layout.usual - self._layout.typed)
        if exact and alone and unlabelled:
            return True
        return (exact or alone) and self._adds_up(cells, least=1 if gaps else 2)

    def _could_be_total(self, cells: Row) -> bool:
        """As the last row: sums with no label, or a label with sums that do not add up."""
        labels, gaps = self._labels_and_gaps(cells)
        return bool(self._kept) and (bool(_TOTAL.fullmatch(labels[0])) if len(labels) == 1 else gaps and not labels)

    def _adds_up(self, cells: Row, least: int, *, whole: bool = False) -> bool:
        """Whether at least half of its numbers are sums of one run of rows just above it."""
        if len(self._kept) > REMEMBERED_ROWS:
            return self._labels_and_gaps(cells)[1] and not whole
        totals = {at: _amounts(cell) for at, cell in enumerate(cells) if kind_of(cell) == "number"}
        for rows in [self._kept] if whole else [self._kept[-50:], self._kept]:
            votes = [0] * len(rows)
            for at, total in totals.items():
                amounts = [_amounts(tidy(row[at])) for row in reversed(rows)]
                runs = {
                    run
                    for mark in (0, 1)
                    for run, sum_ in enumerate(accumulate(amount[mark] for amount in amounts))
                    if total[mark] and abs(sum_ - total[mark]) <= min(abs(total[mark]) / 1_000, 1)
                }
                for run in runs:
                    votes[run] += 1
            best = max(votes[len(rows) - 1 if whole else least - 1 :], default=0) if len(rows) >= least else 0
            if best and 2 * best >= len(totals):
                return True
        return False


def _amounts(cell: str) -> tuple[float, float]:
    """Its value with a decimal point and with a decimal comma, near enough to recognise a sum."""
    number = read_number(cell)
    if not number:
        return 0, 0
    sign = -1 if re.search(r"[(−]|(?<![eE])-", cell) else 1
    readings = (number.readings.get(mark) or next(iter(number.readings.values())) for mark in ("point", "comma"))
    point, comma = (
        sign * float(f"0{re.sub('[^0-9]', '', whole)}.{fraction}e{number.exponent or 0}")
        for whole, fraction in readings
    )
    return point, comma
