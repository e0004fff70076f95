"""Say what a result shows: a headline and a few observations, all from its digest, with no language model."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from tieout.answer import MAX_ROWS
from tieout.answering.wording import amount, capital, counted, listed, percent, period, plain
from tieout.semantic.kinds import unnamed
from tieout.semantic.model import Field, SemanticModel
from tieout.semantic.naming import plural, singular
from tieout.semantic.query import (
    Aggregate,
    Column,
    DatePart,
    During,
    Exists,
    Joined,
    Meets,
    Not,
    Running,
    TimeBucket,
    walk,
)
from tieout.semantic.reading import describe
from tieout.semantic.reading.constants import ordinal
from tieout.semantic.reading.constants import period as span
from tieout.semantic.units import is_flag
from tieout.steps.cells import to_cell
from tieout.steps.digest import Extreme, Row, Trend, is_number
from tieout.steps.evidence import Result

_NAMED_ROWS = 6
_NAMED_COLUMNS = 6
_SCOPE_CHARS = 90
_TELLING_RISE = 4.0


def narrate(result: Result, model: SemanticModel) -> list[str]:
    narrator = _Narrator(result, model)
    # A name may end in a full stop of its own.
    return [re.sub(r"([.…])\.$", r"\1", each) for each in (*narrator.findings(), *narrator.limits())]


class _Narrator:
    def __init__(self, result: Result, model: SemanticModel) -> None:
        self.model, self.query, self.shape, self.digest = model, result.query, result.shape, result.digest
        self.rows, self.columns, self.truncated = result.rows.rows, result.shape.columns, result.table.truncated
        self.selected = [unnamed(each) for each in self.query.select]
        self.limited = self.query.limit is not None and (
            bool(self.query.per) or self.query.take != "first" or self.digest.count >= self.query.limit
        )
        """Rows may have been left out by the limit, so the result is not all there is."""

    def findings(self) -> Iterator[str]:
        shape = self.shape
        if not self.rows:
            yield self.nothing(self.noun() if self.query.having else self.model.entities[self.query.table].words)
        elif self.digest.more:
            yield f"Here are the first {counted(MAX_ROWS, self.noun())}{self.scope()}."
        elif shape.grouped and not self.query.group_by:
            yield self.totals()
        elif self.digest.count == 1:
            yield from self.one_row()
        elif self.digest.highest is None or not shape.grouped or not shape.labels or self.query.per:
            yield from self.listing()
        elif shape.labels == (shape.period,) and not (self.limited or shape.ranked or shape.looks_back):
            yield from self.series()
        else:
            yield from self.ranking()

    def limits(self) -> Iterator[str]:
        if self.digest.partial and self.shape.period is not None:
            names = [self.label(self.shape.period, each) for each in self.digest.partial]
            yield f"The data covers only part of {listed(names, 'and of')}."
        if tied := self.digest.tied_beyond:
            verb = "ties" if tied == 1 else "tie"
            yield f"{counted(tied, 'more ' + self.noun())} {verb} with the last one shown."
        if self.digest.more:
            yield "There are more, which were not counted."
        elif self.truncated:
            yield f"The table shows the first {MAX_ROWS:,} of {self.digest.count:,} rows."

    # Kinds of result

    def nothing(self, noun: str) -> str:
        return f"No {plural(noun)} match." if self.query.having else f"There are no {plural(noun)}{self.scope()}."

    def totals(self) -> str:
        row, first = self.rows[0], self.selected[0]
        counts = [isinstance(each, Aggregate) and each.function == "count" for each in self.selected]
        noun = self.model.entities[first.table if isinstance(first, Aggregate) else self.query.table].words
        counts_rows = len(row) == 1 and isinstance(first, Aggregate) and first == Aggregate("count", first.table)
        if counts_rows and row[0]:
            return f"There {'is' if row[0] == 1 else 'are'} {counted(row[0], noun)}{self.scope()}."
        if counts_rows:
            return f"The count is 0: there are no {plural(noun)}{self.scope()}."
        blank = [at for at, value in enumerate(row) if to_cell(value) is None]
        if blank and all(at in blank or (counts[at] and value == 0) for at, value in enumerate(row)):
            return f"There is no {self.words(blank[0])} to give: no {plural(noun)} match, or they have no value for it."
        if len(row) == 1:
            scope = self.scope()
            if scope.startswith((" meeting", " matching", " with ")):
                scope = f" for {plural(self.model.entities[self.query.table].words)}{scope}"
            return f"The {self.words(0)}{scope} is {self.value(0, row[0])}."
        return f"{capital(self.facts(row, range(len(row))))}."

    def one_row(self) -> Iterator[str]:
        row, at, naming = self.rows[0], self.shape.measure, self.naming_columns()
        rest = [each for each in range(len(row)) if each not in naming]
        if self.limited and self.shape.ranked and at is not None and naming and is_number(row[at]):
            end = ("joint " if self.digest.tied_beyond else "") + self.end()
            yield self.holds(Extreme(row[at], (row,), 1), f"{end} {self.words(at)}", self.value(at, row[at]))
            if others := [each for each in rest if each != at]:
                yield f"{capital(self.facts(row, others))}."
        elif naming and rest:
            yield f"For {self.name(row)}, {self.facts(row, rest)}."
        else:
            yield f"{capital(self.facts(row, range(len(row))))}."

    def listing(self) -> Iterator[str]:
        count, at = counted(self.digest.count, self.noun()), self.shape.measure
        if self.query.per and self.limited:
            within = listed([describe(each, self.model) for each in self.query.per])
            yield f"Here are {counted(self.digest.count, 'row')}, ranked within each {within}."
        else:
            opening = f"Here are {count}" if self.limited else f"There are {count}{self.scope()}"
            opening = f"{capital(count)} match" if self.query.having else opening
            blank = ", counting blank as one" if self.query.distinct and (None,) in self.rows else ""
            names = [
                self.name(row).removeprefix(f"{self.noun()} ") for row in self.rows[:_NAMED_ROWS] if self.shape.labels
            ]
            yield f"{opening}: {listed(names)}." if len(set(names)) == self.digest.count else f"{opening}{blank}."
            if at is not None and self.digest.total is not None:
                yield f"Their {self.words(at)} comes to {self.value(at, self.digest.total)}."
        if at is not None and self.digest.highest and self.digest.lowest:
            yield self.leader(at, self.digest.highest, self.digest.lowest)

    def ranking(self) -> Iterator[str]:
        at, highest, lowest = self.shape.measure, self.digest.highest, self.digest.lowest
        assert at is not None and highest and lowest
        groups, total = counted(self.digest.count, self.noun()), self.digest.total
        if self.query.having and not self.limited:
            yield f"{capital(groups)} match."
        yield self.leader(at, highest, lowest)
        if not self.limited and highest.value != lowest.value:
            other, end = (highest, "highest") if self.shape.rising else (lowest, "lowest")
            yield f"The {end} is {self.value(at, other.value)}, for {self.holders(other)}."
        if total is not None:
            which = "for these" if self.limited or self.query.having else "across the"
            yield f"The total {which} {groups} is {self.value(at, total)}."

    def leader(self, at: int, highest: Extreme, lowest: Extreme) -> str:
        if highest.value == lowest.value and highest.count == self.digest.count:
            return f"The {self.words(at)} is {self.value(at, highest.value)} for every {self.noun()} shown."
        extreme, end = (lowest, "lowest") if self.shape.rising else (highest, "highest")
        leads_all = self.shape.ranked and self.query.take != "nth"
        among = " among them" if (self.limited and not leads_all) or self.query.having else ""
        among = " among complete periods" if self.shape.looks_back and self.digest.partial else among
        figure = self.value(at, extreme.value)
        whole = self.shape.grouped and not self.limited and not self.query.having
        if whole and extreme.count == 1 and (share := self.digest.share(extreme)):
            figure += f", or {percent(share)} of the total"
        return self.holds(extreme, f"{end} {self.words(at)}{among}", figure)

    def holds(self, extreme: Extreme, what: str, figure: str) -> str:
        if not self.shape.labels:
            return f"The {what} is {figure}."
        if not self.shape.grouped and not self.own_name():
            # An order line's figure must not be said of its order.
            row = f"{self.noun()} for" if extreme.count == 1 else f"{plural(self.noun())} for"
            where = self.holders(extreme) if extreme.count > len(extreme.rows) else f"the {row} {self.holders(extreme)}"
            return f"The {what} is {figure}, on {where}."
        if extreme.count > 1:
            return f"{self.holders(extreme, opening=True)} tie for the {what}, at {figure} each."
        return f"{self.holders(extreme, opening=True)} has the {what}, at {figure}."

    def series(self) -> Iterator[str]:
        at, highest, lowest = self.shape.measure, self.digest.highest, self.digest.lowest
        assert at is not None and highest and lowest
        subject, total = f"The {self.words(at)}", self.digest.total
        if total is not None:
            yield f"{subject} comes to {self.value(at, total)} over {counted(self.digest.count, self.noun())}."
            subject = "It"
        # One day against another is noise.
        trend = None if self.query.having or self.noun() == "day" else self.digest.trend
        peaks_last = trend is not None and highest.count == 1 and highest.rows[0] == trend.last
        if trend:
            yield f"{subject} {self.movement(at, trend)}{', its peak' if peaks_last else ''}."
        if highest.value == lowest.value and not trend:
            yield f"{subject} is {self.value(at, highest.value)} in each."
        elif highest.value != lowest.value and not (trend and highest.rows in ((trend.first,), (trend.last,))):
            subject, on = "It" if trend else subject, "on" if self.noun() == "day" else "in"
            yield f"{subject} peaked at {self.value(at, highest.value)} {on} {self.holders(highest)}."

    def movement(self, at: int, trend: Trend) -> str:
        before, after = (f"in {self.name(row)}" for row in (trend.first, trend.last))
        if trend.first[at] == trend.last[at]:
            return f"was {self.value(at, trend.first[at])} {before}, and the same {after}"
        way = "rose" if trend.last[at] > trend.first[at] else "fell"
        # A percentage of a percentage misleads, as does one of a tiny base, and a running total grows by its nature.
        plain_amount = self.columns[at].unit != "%" and not isinstance(self.selected[at], Running)
        if trend.change and trend.change < _TELLING_RISE and plain_amount:
            way += f" {percent(trend.change)},"
        return f"{way} from {self.value(at, trend.first[at])} {before} to {self.value(at, trend.last[at])} {after}"

    # Phrases

    def end(self) -> str:
        place = f"{ordinal(self.query.limit)} " if self.query.take == "nth" and self.query.limit else ""
        return place + ("lowest" if self.shape.rising else "highest")

    def words(self, at: int) -> str:
        return self.columns[at].words

    def value(self, at: int, value: Any) -> str:
        column = self.columns[at]
        if is_number(value) and (column.kind == "measure" or column.unit):
            return amount(value, column.unit)
        return period(value) if isinstance(self.selected[at], TimeBucket) else plain(value)

    def facts(self, row: Row, positions: Iterable[int]) -> str:
        said = [f"the {self.words(at)} is {self.value(at, row[at])}" for at in list(positions)[:_NAMED_COLUMNS]]
        return listed(said)

    def label(self, at: int, value: Any) -> str:
        """A value that names a row, with its column's words where it would mean nothing alone."""
        expression, words = self.selected[at], self.words(at)
        if to_cell(value) is None or not str(value).strip():
            return f"blank {words}"
        if isinstance(expression, TimeBucket):
            return f"the week of {plain(value)}" if expression.grain == "week" else period(value)
        if isinstance(value, bool) or is_flag(expression, self.model):
            yes = self.field(expression).yes if isinstance(expression, Column) else None
            return f"{words} ({plain(value if yes is None or isinstance(value, str) else value == yes)})"
        if isinstance(expression, DatePart) and expression.part == "year":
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
        return [at for at in self.shape.labels if self.columns[at].kind != "key" or self.kind_of(at) not in named][:3]

    def name(self, row: Row, *, opening: bool = False) -> str:
        naming = self.naming_columns()
        text = " / ".join(self.label(at, row[at]) for at in naming)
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

    def scope(self) -> str:
        """The filter in words, where that is short enough to sit in a sentence. The reading always has it."""
        match self.query.where:
            case None:
                return ""
            case During(_, start, end):
                return f" {span(start, end, self.model.fiscal_year_start)}"
            case Meets(rule):
                return f' meeting the rule "{self.model.rules[rule].words}"'
        words = describe(self.query.where, self.model)
        if len(words) > _SCOPE_CHARS:
            return " matching those conditions"
        has = f"the {self.model.entities[self.query.table].words} has "
        return (
            f" with {words.removeprefix(has)}"
            if isinstance(self.query.where, Exists | Not) and words.startswith(has)
            else f" where {words}"
        )
