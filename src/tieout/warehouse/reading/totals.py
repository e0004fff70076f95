"""Whether a row is a total of rows above it. It takes more than its label: Total and Total Wine are also companies."""

from tieout.warehouse.reading.cells import names_a_code
from tieout.warehouse.reading.labels import CARRIED, PART_TOTAL, STATISTIC, TITLED_TOTAL, TOTAL, totalled
from tieout.warehouse.reading.layout import Layout, Row, kind_of
from tieout.warehouse.reading.sums import RunningSums

_SHORT_ROWS = 5_000
"""Further down a table that has had no total, a row with no label is not worth adding up all the others for."""


class Totals:
    """Its methods take a row's tidied cells."""

    def __init__(self, layout: Layout, sums: RunningSums) -> None:
        self.headings: set[str] = set()
        """The texts so far that stood alone on a row, in lower case."""
        self._layout, self._sums = layout, sums

    def is_labelled(self, cells: Row, after_blanks: bool) -> bool:
        patterns = (TOTAL, PART_TOTAL, STATISTIC)
        named = next(((p, at) for p in patterns for at, cell in enumerate(cells) if p.fullmatch(cell)), None)
        if not named:
            return False
        pattern, at = named
        label, earlier, missing = cells[at], self._layout.set_aside["total"], self._layout.missing(cells)
        others = [other for other in labels_of(cells) if other != label]
        exact, alone, gaps = pattern is TOTAL, not others, bool(missing)
        name = totalled(label)
        if alone and name.casefold() in self.headings:
            return True
        if not (numbers := _numbers(cells)) and pattern is PART_TOTAL and not any(cells[at + 1 :]):
            return False
        if CARRIED.fullmatch(label) and all(kind_of(other) == "date" for other in others):
            return any(match.share >= 0.5 and match.rows > 1 for match in self._sums.matches(cells))
        if alone and (at in self._layout.typed or TITLED_TOTAL.match(label) or (exact and self._lacks_labels(cells))):
            return True
        if pattern is STATISTIC:
            return alone and bool(earlier or (gaps and after_blanks))
        if earlier and alone and gaps and all(number.endswith("%") for number in numbers):
            return True
        if earlier and exact and others and all(TOTAL.fullmatch(each) or STATISTIC.fullmatch(each) for each in others):
            return True
        of_group = bool(name) and gaps and self._sums.labelled(at, name) > 0
        if of_group and alone and len(missing) > 1:
            return True
        in_group = bool(name) and name.casefold() in map(str.casefold, others)
        if not (exact or alone or of_group or in_group):
            return False
        if self._sums.gave_up:
            return gaps
        needed, telling = 0.5 if exact or gaps else 1, exact or gaps or len(numbers) > 1 or in_group
        return any(match.share >= needed and (match.rows > 1 or telling) for match in self._sums.matches(cells))

    def is_bare(self, cells: Row) -> bool:
        """The sums of a group under its name alone, under asterisks, or under nothing."""
        earlier, missing = self._layout.set_aside["total"], self._layout.missing(cells)
        if not missing or (not earlier and self._sums.rows > _SHORT_ROWS):
            return False
        if any(cell and names_a_code(heading) for cell, heading in zip(cells, self._layout.headings, strict=False)):
            return False
        starred = any(set(cell) == {"*"} for cell in cells)
        labels = [label for label in labels_of(cells) if label.strip("*")]
        if len(labels) > 1 or "date" in map(kind_of, labels):
            return False
        if labels and cells.index(labels[0]) > max(missing):
            return False
        plain = len(missing) > 1 or starred
        if not (plain or labels or len(_numbers(cells)) > 1):
            return False
        least = 1 if (plain and not labels) or starred or (earlier and (plain or labels)) else 2
        matches = [m for m in self._sums.matches(cells) if m.share >= (0.5 if plain else 1) and m.rows >= least]
        return any(not labels or m.rows == self._sums.labelled(cells.index(labels[0]), labels[0]) for m in matches)

    def could_be_last(self, cells: Row) -> bool:
        """As the last row: sums under some other label or none, or a total that does not add up."""
        labels = labels_of(cells)
        if len(labels) == 1 and kind_of(labels[0]) == "word":
            return bool(TOTAL.fullmatch(labels[0])) or self._lacks_labels(cells)
        return not labels and bool(self._layout.missing(cells))

    def _lacks_labels(self, cells: Row) -> bool:
        return not self._layout.typed.issuperset(self._layout.missing(cells))


def labels_of(cells: Row) -> Row:
    return [cell for cell in cells if kind_of(cell) in ("word", "date")]


def _numbers(cells: Row) -> Row:
    return [cell for cell in cells if kind_of(cell) == "number"]
