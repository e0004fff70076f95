"""The words for the parts of one result: its figures, its rows and its filter."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from tieout.answering.wording import amount, capital, counted, is_money, listed, period, plain
from tieout.semantic import query as q
from tieout.semantic.kinds import metric_of, totals_in, unnamed
from tieout.semantic.model import Field, SemanticModel
from tieout.semantic.naming import singular
from tieout.semantic.query import Column, DatePart, Joined, TimeBucket, walk
from tieout.semantic.reading import speaker
from tieout.semantic.reading.constants import period as span
from tieout.semantic.reading.dating import is_own_date
from tieout.semantic.units import is_flag
from tieout.steps.cells import to_cell
from tieout.steps.digest import Extreme, Row, is_number
from tieout.steps.evidence import Result

_NAMED_COLUMNS = 6


class Terms:
    def __init__(self, result: Result, model: SemanticModel) -> None:
        self.result, self.model, self.speaker = result, model, speaker(model)
        self.query, self.shape, self.digest = result.query, result.shape, result.digest
        self.rows, self.columns = result.rows.rows, result.shape.columns
        self.selected = [unnamed(each) for each in self.query.select]
        self.limited = self.query.limit is not None and (
            bool(self.query.per) or self.query.take != "first" or self.digest.count >= self.query.limit
        )
        """Rows may have been left out by the limit, so the result is not all there is."""

    # Figures

    @cached_property
    def _words(self) -> list[str]:
        spoken = [self.speaker.value(each) for each in self.query.select]
        if self.query.group_by:  # No group has "the highest lowest price".
            spoken = [re.sub(r"^highest ", "maximum ", re.sub(r"^lowest ", "minimum ", each)) for each in spoken]
        return [
            said if spoken.count(said) == 1 else each.words for said, each in zip(spoken, self.columns, strict=True)
        ]

    def words(self, at: int) -> str:
        return self._words[at]

    def is_plural(self, at: int) -> bool:
        """As "total sales" are, though "average days" and the "number of orders" are not."""
        value, words = self.query.select[at], self.words(at)
        of = value.of if isinstance(value, q.Aggregate) and value.function == "sum" and not value.where else value
        return isinstance(of, Column) and singular(words) != words and " of " not in words

    def be(self, at: int) -> str:
        return "are" if self.is_plural(at) else "is"

    def comes(self, at: int) -> str:
        return "come" if self.is_plural(at) else "comes"

    def value(self, at: int, value: Any, row: Row | None = None) -> str:
        """With the currency of `row`, or of all the rows, where the result has a column for that."""
        column, currency = self.columns[at], self.shape.currency
        if not is_number(value) or not (column.kind == "measure" or column.unit):
            return period(value) if isinstance(self.selected[at], TimeBucket) else plain(value)
        if currency is None or column.blends or column.unit != "money" or (row is None and column.currency):
            return amount(value, None if column.unit == self.words(at) else column.unit)
        row = row or self.rows[0]
        if isinstance(code := row[currency], str) and is_money(code):
            return amount(value, code)
        return f"{amount(value, column.unit)} {self.currency_of(row)}"

    def currency_of(self, row: Row) -> str:
        code = None if self.shape.currency is None else to_cell(row[self.shape.currency])
        return "with no currency" if code is None else f"in {plain(code)}"

    def facts(self, row: Row, positions: Iterable[int], *, scoped: int | None = None) -> str:
        """The filter is said with the column `scoped`."""
        said = []
        for at in list(positions)[:_NAMED_COLUMNS]:
            if marked := self.marked(at, row[at]):
                said.append(f"it is {marked}")
            else:
                words = self.subject(at) if at == scoped else self.words(at)
                said.append(f"the {words} {self.be(at)} {self.value(at, row[at], row)}")
        return listed(said)

    def marked(self, at: int, value: Any) -> str | None:
        flag = self.selected[at]
        return self.speaker.marked(flag, value) if isinstance(flag, Column) else None

    # The filter

    @cached_property
    def table(self) -> str:
        """Whose rows the main figure is of."""
        for total in walk(self.figure, stop=(q.Aggregate, q.Metric, q.Query)):
            if isinstance(total, q.Aggregate | q.Metric):
                return total.table if isinstance(total, q.Aggregate) else metric_of(total, self.model).table
        return self.query.table

    @cached_property
    def figure(self) -> q.Expression | None:
        return self.selected[self.shape.measure or 0] if self.shape.grouped else None

    def is_own_date(self, date: q.Expression) -> bool:
        return is_own_date(date, self.table, self.figure, self.model)

    def scope(self, table: str | None = None) -> str:
        """The filter, to follow the plural of a table's rows. The reading always has all of it."""
        return self.speaker.restriction(self._filter, table or self.query.table, self.figure, of_rows=True)

    def subject(self, at: int) -> str:
        """A figure's words, with the filter that it is under."""
        value, words = self.query.select[at], self.words(at)
        if self._filter is None or not self.shape.grouped:
            return words
        is_named = isinstance(value, q.Named) and value.words == words
        if not is_named and any(not isinstance(each, q.Rollup) and each.where for each in totals_in(value)):
            return f"{words} (among {self.speaker.rows(self.table)}{self.scope(self.table)})"
        of_rows = words == f"number of {self.speaker.rows(self.table)}"
        return words + self.speaker.restriction(self._filter, self.table, self.selected[at], of_rows=of_rows)

    @cached_property
    def _filter(self) -> q.Filter | None:
        """Less the tests that only pick the groups which are compared, since the rows' names say that."""
        groups = {*map(unnamed, self.query.group_by)}
        groups |= {each.of for each in groups if isinstance(each, q.Band)}

        def picks_groups(test: q.Filter) -> bool:
            match test:
                case q.OneOf(of) | q.During(of) | q.Compare("=", of, q.Value()):
                    return of in groups
                case q.Either(parts):
                    return all(picks_groups(part.of if isinstance(part, q.Not) else part) for part in parts)
            return False

        tests = q.conjuncts(self.query.where)
        return q.all_of(*(test for test in tests if self.limited or not self.rows or not picks_groups(test)))

    # Rows

    def period_of(self, at: int, value: Any) -> str | None:
        """Where the value names one of the periods that are compared: "in March 2024"."""
        band = self.selected[at]
        test = dict(band.ranges).get(value) if isinstance(band, q.Band) else None
        return span(test.start, test.end, self.model.fiscal_year_start) if isinstance(test, q.During) else None

    def compares_periods(self, at: int) -> bool:
        band = self.selected[at]
        return isinstance(band, q.Band) and all(isinstance(test, q.During) for _, test in band.ranges)

    def label(self, at: int, value: Any) -> str:
        """A value that names a row, with its column's words where it would mean nothing alone."""
        expression, words = self.selected[at], self.words(at)
        if to_cell(value) is None or not str(value).strip():
            return f"blank {words}"
        if isinstance(expression, TimeBucket):
            return f"the week of {plain(value)}" if expression.grain == "week" else period(value)
        if self.compares_periods(at):
            return period(value)
        if isinstance(value, bool) or is_flag(expression, self.model):
            yes = self.field(expression).yes if isinstance(expression, Column) else None
            return f"{words} ({plain(value if yes is None or isinstance(value, str) else value == yes)})"
        if (isinstance(expression, DatePart) and expression.part == "year") or words == "year":
            return plain(value)
        if is_number(value) and self.columns[at].unit:
            return f"{words} of {self.value(at, value)}"
        if is_number(value) or (isinstance(value, str) and sum(map(str.isalpha, value)) < 2):
            return f"{self.kind_of(at)} {plain(value)}"
        return plain(value)

    def own_name(self) -> list[int]:
        """The columns of a listing that hold each row's label or key."""
        entity = self.model.entities[self.query.table]
        for names in (entity.label, entity.key):
            columns = tuple(Column(entity.name, name) for name in names)
            if Joined(columns) in self.selected:
                return [self.selected.index(Joined(columns))]
            if columns and set(columns) <= set(self.selected):
                return [self.selected.index(column) for column in columns]
        return []

    def naming_columns(self) -> list[int]:
        if not self.shape.grouped:
            return self.own_name() or list(self.shape.labels[:1])
        # "Acme" says all that "customer 17 / Acme" does.
        named = {self.kind_of(at) for at in self.shape.labels if self.columns[at].kind != "key"}
        parts = {part for each in self.selected if isinstance(each, Joined) for part in each.parts}
        labels = [at for at in self.shape.labels if self.selected[at] not in parts]
        return [at for at in labels if self.columns[at].kind != "key" or self.kind_of(at) not in named][:3]

    def name(self, row: Row, *, opening: bool = False) -> str:
        naming = self.naming_columns()
        dated = [at for at in naming if row[at] is not None and (at == self.shape.period or self.compares_periods(at))]
        dated = dated[:1] if len(naming) > len(dated) else []
        naming = [at for at in naming if at not in dated]
        text = (" / " if self.shape.grouped else " ").join(self.label(at, row[at]) for at in naming)
        for at in dated:
            text += f" {'on' if self.kind_of(at) == 'day' else 'in'} {self.label(at, row[at])}"
        is_stored = isinstance(first := row[naming[0]], str) and bool(first) and text.startswith(first)
        return capital(text) if opening and not is_stored else text

    def holders(self, extreme: Extreme, *, opening: bool = False) -> str:
        if extreme.count > len(extreme.rows):
            return counted(extreme.count, self.noun())
        return listed([self.name(row, opening=opening and at == 0) for at, row in enumerate(extreme.rows)])

    def field(self, column: Column) -> Field:
        return self.model.field(column.table, column.name)

    def kind_of(self, at: int) -> str:
        """What a value of this column stands for: a "customer", for a customer's name or id."""
        expression = self.selected[at]
        if isinstance(expression, TimeBucket):
            return expression.grain.replace("_", " ")
        if self.compares_periods(at):
            return "period"
        columns = [node for node in walk(expression) if isinstance(node, Column)]
        if columns and self.columns[at].kind in ("category", "key") and not isinstance(expression, DatePart):
            entity = self.model.entities[columns[0].table]
            if columns[0].via is None and (columns[0].name in entity.label or (columns[0].name,) == entity.key):
                return entity.words
            for link in self.model.relationships:
                if (link.table, link.columns) == (entity.name, (columns[0].name,)) and link.to_table != link.table:
                    return self.model.entities[link.to_table].words
        return singular(self.words(at).removesuffix(" id").removesuffix(" name"))

    def noun(self) -> str:
        """What one row of the result is."""
        if not self.shape.grouped and not self.query.distinct:
            return self.model.entities[self.query.table].words
        described = range(len(self.selected)) if not self.shape.grouped else self.shape.labels
        kinds = {self.kind_of(at) for at in described}
        if len(kinds) != 1:
            return "combination" if kinds else "group"
        kind = kinds.pop()
        return kind if kind[-1:].isalpha() and not is_flag(self.selected[described[0]], self.model) else "group"
