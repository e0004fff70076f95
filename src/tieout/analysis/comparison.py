"""Read a measure in two periods, whole and member by member, and find where its change lies."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from tieout.analysis.attribution import Cell, Members, Move, Part, Split, best_split, parts_of, unsplit
from tieout.analysis.dimensions import Dimension
from tieout.analysis.forms import Form
from tieout.analysis.spans import Span
from tieout.analysis.subject import MAX_GROUPS, CannotAnalyse, Source, Subject, number
from tieout.errors import DataInDoubt
from tieout.semantic import query as q
from tieout.semantic.compiler import compile_query
from tieout.semantic.compiler.text import identifier
from tieout.semantic.kinds import unnamed
from tieout.semantic.results import headings
from tieout.warehouse.rows import Rows

_SIDES = ("before", "after")
_FEW_MEMBERS = 30


@dataclass(frozen=True)
class Comparison:
    source: Source
    subject: Subject
    form: Form
    before: Span
    after: Span

    def whole(self) -> tuple[Move, Rows]:
        members, rows = self._members(())
        return members.get((), Move(self._empty, self._empty)), rows

    def search(self, dimensions: list[Dimension], whole: Move) -> tuple[Split, Rows, list[Dimension]] | None:
        """The best split, the rows behind it, and the dimensions that could be compared."""
        read: dict[Dimension, tuple[Members, Rows]] = {}
        for dimension in dimensions:
            with suppress(DataInDoubt):
                members, rows = self._members(dimension.groups)
                # With no member in both periods, it only tells the periods apart, as a month's name does.
                lasting = any(move.before.rows and move.after.rows for move in members.values())
                if (
                    len(members) > 1
                    and not rows.truncated
                    and (lasting or not whole.before.rows or not whole.after.rows)
                ):
                    read[dimension] = members, rows
        adding = [(each, parts) for each, (members, _) in read.items() if (parts := parts_of(members, whole))]
        if adding:
            split = best_split(adding, whole)
            return split, read[split.dimension][1], [each for each, _ in adding]
        few = [unsplit(each, members) for each, (members, _) in read.items() if len(members) <= _FEW_MEMBERS]
        if not (few := [each for each in few if each.parts]):
            return None
        split = max(few, key=lambda each: abs(each.parts[0].effect) * each.parts[0].size ** 0.5)
        return split, read[split.dimension][1], [each.dimension for each in few]

    def by(self, dimension: Dimension, whole: Move) -> tuple[Split, Rows, list[Dimension]]:
        members, rows = self._members(dimension.groups)
        if rows.truncated:
            raise CannotAnalyse(f"There are too many values of {dimension.words} to compare. Name a broader grouping.")
        parts = parts_of(members, whole)
        return best_split([(dimension, parts)], whole) if parts else unsplit(dimension, members), rows, [dimension]

    def inside(self, dimension: Dimension, part: Part) -> "Comparison":
        pairs = list(zip(dimension.groups, part.member, strict=True))
        tests = (
            q.Missing(group) if value is None else q.Compare("=", group, q.Value(value))
            for group, value in (pairs[1:] or pairs)
        )
        return replace(self, subject=self.subject.within(q.All(tuple(tests))))

    def turnover(self) -> tuple[int, int] | None:
        """For a distinct count, how many values are only in the earlier period, and how many only in the later."""
        counted = unnamed(self.subject.measure)
        if not (isinstance(counted, q.Aggregate) and counted.distinct and counted.of is not None):
            return None
        sides = [q.Aggregate("count", counted.table, where=test) for test in self._tests]
        where = q.all_of(self.subject.where, counted.where, q.Either(self._tests), q.Not(q.Missing(counted.of)))
        each = q.Query(self.subject.table, (counted.of, *sides), where, (counted.of,), through=self.subject.through)
        was, now = map(identifier, headings(each, self.source.model)[1:])
        only = ", ".join(f"count(CASE WHEN {a} > 0 AND {b} = 0 THEN 1 END)" for a, b in ((was, now), (now, was)))
        sql = f"SELECT {only} FROM ({compile_query(each, self.source.model)}) AS counted"
        lost, gained = self.source.fetch_sql(sql, MAX_GROUPS).rows[0]
        return lost, gained

    @property
    def _tests(self) -> tuple[q.Filter, ...]:
        return tuple(self.source.during(self.subject.time, span) for span in (self.before, self.after))

    @property
    def _empty(self) -> Cell:
        return self._cell({})

    def _cell(self, values: dict[q.Expression, Any]) -> Cell:
        value, weight = number(values.get(self.subject.measure)), self.form.weight
        return Cell(
            0.0 if value is None and self.form.zero_when_empty else value,
            values.get(self.form.rows) or 0,
            None if weight is None else number(values.get(weight)) or 0.0,
        )

    def _members(self, groups: tuple[q.Expression, ...]) -> tuple[Members, Rows]:
        side = q.Named(q.Band(self.subject.time, tuple(zip(_SIDES, self._tests, strict=True))), "period")
        measures = tuple(dict.fromkeys(filter(None, (self.subject.measure, self.form.rows, self.form.weight))))
        query = self.subject.query(*groups, side, where=q.Either(self._tests))
        rows = self.source.fetch(replace(query, select=(*groups, side, *measures)))
        cells: dict[tuple[Any, ...], list[Cell]] = defaultdict(lambda: [self._empty] * 2)
        width = len(groups)
        for row in rows.rows:
            if row[width] in _SIDES:
                cell = self._cell(dict(zip(measures, row[width + 1 :], strict=True)))
                cells[row[:width]][_SIDES.index(row[width])] = cell
        # Rows come in any order, and ties between members must not depend on it.
        return {member: Move(*cells[member]) for member in sorted(cells, key=str)}, rows
