"""Read a measure in two periods, whole and member by member, and find where its change lies."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from operator import itemgetter
from typing import Any

from tieout.analysis.attribution import (
    FEW_MEMBERS,
    Cell,
    Members,
    Move,
    Part,
    Split,
    best_split,
    merged,
    parts_of,
    unsplit,
)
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
_CELLS_IN_A_QUERY = 2_500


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

    def search(self, dimensions: list[Dimension], whole: Move) -> tuple[Split, list[Dimension]] | None:
        """The best split, and the dimensions that could be compared."""
        read = {each: members for each, members in self._survey(dimensions, whole) if _is_telling(members, whole)}
        adding = [(each, parts) for each in dimensions if each in read and (parts := parts_of(read[each], whole))]
        if adding:
            return best_split(adding, whole), [each for each, _ in adding]
        few = [unsplit(each, members) for each, members in read.items() if len(members) <= FEW_MEMBERS]
        if not (few := [each for each in few if each.parts]):
            return None
        split = max(few, key=lambda each: abs(each.parts[0].effect) * each.parts[0].size ** 0.5)
        return split, [each.dimension for each in few]

    def rows_by(self, dimension: Dimension) -> Rows:
        """The query behind a split."""
        return self._members(dimension.groups)[1]

    def by(self, dimension: Dimension, whole: Move) -> Split:
        members, rows = self._members(dimension.groups)
        if rows.truncated:
            raise CannotAnalyse(f"There are too many values of {dimension.words} to compare. Name a broader grouping.")
        parts = parts_of(members, whole)
        return best_split([(dimension, parts)], whole) if parts else unsplit(dimension, members)

    def _survey(self, dimensions: list[Dimension], whole: Move) -> Iterator[tuple[Dimension, Members]]:
        """Small dimensions share a query, whose cells are summed up for each, if the measure's cells add up."""
        for batch in _batches(dimensions) if self.form.adds or self.form.weight else ([each] for each in dimensions):
            cells = self._read(batch) if len(batch) > 1 else None
            if cells is None or parts_of(cells, whole) is None:
                yield from ((each, members) for each in batch if (members := self._read([each])) is not None)
                continue
            start = 0
            for dimension in batch:
                moves, end = defaultdict(list), start + len(dimension.groups)
                for cell, move in cells.items():
                    moves[cell[start:end]].append(move)
                yield dimension, {member: merged(moves[member]) for member in sorted(moves, key=str)}
                start = end

    def _read(self, dimensions: list[Dimension]) -> Members | None:
        try:
            members, rows = self._members(tuple(group for each in dimensions for group in each.groups))
        except DataInDoubt:
            return None
        return None if rows.truncated else members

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
        where = q.all_of(self.subject.where, counted.where, self._either, q.Not(q.Missing(counted.of)))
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
    def _either(self) -> q.Filter:
        if self.before.after == self.after.first:
            return self.source.during(self.subject.time, Span(self.before.first, self.after.after))
        return q.Either(self._tests)

    @cached_property
    def _empty(self) -> Cell:
        return self._cell(None, None, None)

    def _cell(self, measure: Any, rows: Any, weight: Any) -> Cell:
        value = number(measure)
        return Cell(
            0.0 if value is None and self.form.zero_when_empty else value,
            rows or 0,
            None if self.form.weight is None else number(weight) or 0.0,
        )

    def _members(self, groups: tuple[q.Expression, ...]) -> tuple[Members, Rows]:
        side = q.Named(q.Band(self.subject.time, tuple(zip(_SIDES, self._tests, strict=True))), "period")
        wanted = (self.subject.measure, self.form.rows, self.form.weight or self.form.rows)
        measures = tuple(dict.fromkeys(wanted))
        query = self.subject.query(*groups, side, where=self._either)
        rows = self.source.fetch(replace(query, select=(*groups, side, *measures)))
        cells: dict[tuple[Any, ...], list[Cell]] = defaultdict(lambda: [self._empty] * 2)
        width = len(groups)
        figures = itemgetter(*(width + 1 + measures.index(each) for each in wanted))
        for row in rows.rows:
            if row[width] in _SIDES:
                cells[row[:width]][_SIDES.index(row[width])] = self._cell(*figures(row))
        # Rows come in any order, and ties between members must not depend on it.
        return {member: Move(*cells[member]) for member in sorted(cells, key=str)}, rows


def _batches(dimensions: list[Dimension]) -> list[list[Dimension]]:
    batches: list[list[Dimension]] = []
    for dimension in dimensions:
        room = (b for b in batches if math.prod(each.members for each in (*b, dimension)) <= _CELLS_IN_A_QUERY)
        if batch := next(room, None):
            batch.append(dimension)
        else:
            batches.append([dimension])
    return batches


def _is_telling(members: Members, whole: Move) -> bool:
    """A dimension whose members are each in one period only tells the periods apart, as a month's name does."""
    if not whole.before.rows or not whole.after.rows:
        return len(members) > 1
    lasting = sum(min(m.before.rows / whole.before.rows, m.after.rows / whole.after.rows) for m in members.values())
    return len(members) > 1 and lasting > (0.05 if len(members) <= FEW_MEMBERS else 0)
