"""Say what a result shows: a headline and a few observations, all from its digest, with no language model."""

import re
from collections.abc import Iterator
from dataclasses import replace
from operator import itemgetter
from typing import Any

from tieout.answer import MAX_ROWS
from tieout.answering import limits
from tieout.answering.terms import Terms
from tieout.answering.wording import capital, counted, listed, percent
from tieout.semantic.naming import plural
from tieout.semantic.query import Aggregate, Band, Change, Running, Share, TimeBucket, walk
from tieout.semantic.reading.constants import ordinal
from tieout.steps.cells import to_cell
from tieout.steps.digest import Digest, Extreme, Row, Trend, is_number
from tieout.steps.periods import buckets_from

_NAMED_ROWS = 6
_ASIDES = 3
_NAMED_CURRENCIES = 8
_DESCRIBED_CURRENCIES = 4
_TELLING_RISE = 4.0


def narrate(terms: Terms) -> list[str]:
    said = (*_Narrator(terms.result, terms.model).findings(), *limits.of_the_result(terms))
    # A name may end in a full stop of its own.
    return [re.sub(r"([.…])\.$", r"\1", each) for each in said]


class _Narrator(Terms):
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
        elif shape.grouped and shape.labels == (shape.currency,) and self.digest.count <= _NAMED_CURRENCIES:
            yield from self.each_currency()
        elif self.digest.currencies and shape.measure is not None:
            yield from self.by_currency(shape.measure)
        elif self.digest.highest is None or not shape.grouped or not shape.labels or self.query.per:
            yield from self.listing()
        elif sides := self.sides():
            yield from self.comparison(sides)
        else:
            yield from self.series() if self.is_series() else self.ranking()
            yield from self.other_measures()

    def is_series(self) -> bool:
        shape = self.shape
        return shape.labels == (shape.period,) and not (self.limited or shape.ranked or shape.looks_back)

    # Kinds of result

    def nothing(self, noun: str) -> str:
        return f"No {plural(noun)} match." if self.query.having else f"There are no {plural(noun)}{self.scope()}."

    def totals(self) -> str:
        row, first = self.rows[0], self.selected[0]
        counts = [isinstance(each, Aggregate) and each.function == "count" for each in self.selected]
        noun, scope = self.model.entities[self.table].words, self.scope(self.table)
        counts_rows = len(row) == 1 and isinstance(first, Aggregate) and first == Aggregate("count", first.table)
        if counts_rows and row[0]:
            return f"There {'is' if row[0] == 1 else 'are'} {counted(row[0], noun)}{scope}."
        if counts_rows:
            return f"The count is 0: there are no {plural(noun)}{scope}."
        blank = [at for at, value in enumerate(row) if to_cell(value) is None]
        if blank and all(at in blank or (counts[at] and value == 0) for at, value in enumerate(row)):
            return f"There is no {self.words(blank[0])} to give: no {plural(noun)} match, or they have no value for it."
        if len(row) == 1 or not scope:
            return f"{capital(self.facts(row, range(len(row)), scoped=0))}."
        return f"For {plural(noun)}{scope}, {self.facts(row, range(len(row)))}."

    def one_row(self) -> Iterator[str]:
        row, at, naming = self.rows[0], self.shape.measure, self.naming_columns()
        rest = [each for each in range(len(row)) if each not in naming]
        leads = self.limited and self.shape.ranked and not self.shape.mixed
        if leads and at is not None and naming and is_number(row[at]):
            end = ("joint " if self.digest.tied_beyond else "") + self.end()
            what = f"{end} {self.subject(at)}{self.field_of_rivals()}"
            yield self.holds(Extreme(row[at], (row,), 1), what, self.value(at, row[at]))
            if others := self.worth_adding(row, [each for each in rest if each != at]):
                yield f"{capital(self.facts(row, others))}."
        elif naming and rest:
            if self.query.having and not self.limited:
                yield f"Only one {self.noun()} matches."
            yield f"For {self.name(row)}, {self.facts(row, rest, scoped=at)}."
        else:
            yield f"{capital(self.facts(row, range(len(row)), scoped=at))}."

    def field_of_rivals(self) -> str:
        """The filter of a listing, which the words for a stored column do not carry."""
        scope = "" if self.shape.grouped else self.scope()
        return f" among {self.speaker.rows(self.query.table)}{scope}" if scope else ""

    def worth_adding(self, row: Row, positions: list[int]) -> list[int]:
        """Of many columns, the keys and the blanks are left to the table."""
        telling = [at for at in positions if self.columns[at].kind != "key" and to_cell(row[at]) is not None]
        return telling if len(positions) > _ASIDES else positions

    def listing(self) -> Iterator[str]:
        count, at = counted(self.digest.count, self.noun()), self.shape.measure
        highest, lowest = self.digest.highest, self.digest.lowest
        if self.query.per and self.limited:
            within = self.speaker.groups(self.query.per)
            yield f"Here are {counted(self.digest.count, 'row')}, ranked within each {within}."
        else:
            opening = f"Here are {count}" if self.limited else f"There are {count}"
            opening += "" if self.limited and self.shape.grouped else self.scope()
            opening = f"{capital(count)} match" if self.query.having else opening
            blank = ", counting blank as one" if self.query.distinct and (None,) in self.rows else ""
            names = [
                self.name(row).removeprefix(f"{self.noun()} ") for row in self.rows[:_NAMED_ROWS] if self.shape.labels
            ]
            yield f"{opening}: {listed(names)}." if len(set(names)) == self.digest.count else f"{opening}{blank}."
            all_zero = highest and lowest and highest.value == lowest.value == 0
            if at is not None and self.digest.total is not None and not all_zero:
                yield f"Their {self.words(at)} {self.comes(at)} to {self.value(at, self.digest.total)}."
        if at is not None and highest and lowest:
            yield self.leader(at, highest, lowest)

    def sides(self) -> list[str]:
        """What to say after each figure, where two periods, two bands or a flag's two values are compared."""
        if self.digest.count != 2 or len(self.shape.labels) != 1 or self.limited or self.query.having:
            return []
        at, rows, sides = self.shape.labels[0], self.speaker.rows(self.table), []
        for value in (row[at] for row in self.rows):
            band = self.selected[at]
            if isinstance(band, Band) and (period := self.period_of(at, value)):
                sides.append(
                    period if self.is_own_date(band.of) else f"where {self.speaker.value(band.of)} is {period}"
                )
            elif (marked := self.marked(at, value)) and self.table == getattr(band, "table", None):
                sides.append(f"for {'those' if self.words(self.shape.measure or 0).endswith(rows) else rows} {marked}")
            elif isinstance(band, Band) and value is not None:
                sides.append(f"for {self.label(at, value)}")
        return sides if len(sides) == 2 else []

    def comparison(self, sides: list[str]) -> Iterator[str]:
        for at in self.measures():
            figures = [f"{self.value(at, row[at], row)} {side}" for row, side in zip(self.rows, sides, strict=True)]
            words = self.subject(at) if at == self.shape.measure else self.words(at)
            yield f"The {words} {self.be(at)} {', against '.join(figures)}."

    def measures(self) -> list[int]:
        """The main one first."""
        others = [at for at, column in enumerate(self.columns) if column.kind == "measure" and at != self.shape.measure]
        return [at for at in (self.shape.measure, *others) if at is not None][:_ASIDES]

    def ranking(self) -> Iterator[str]:
        at, highest, lowest = self.shape.measure, self.digest.highest, self.digest.lowest
        assert at is not None and highest and lowest
        groups, total = counted(self.digest.count, self.noun()), self.digest.total
        if self.query.having and not self.limited:
            yield f"{capital(groups)} match."
        yield self.leader(at, highest, lowest)
        if not self.limited and highest.value != lowest.value:
            other, end = (highest, "highest") if self.lowest_leads() else (lowest, "lowest")
            yield f"The {end} is {self.value(at, other.value)}, for {self.holders(other)}."
        if total is not None and not self.sets_periods_apart():
            which = "for these" if self.limited or self.query.having else "across the"
            has_blank = len(self.shape.labels) == 1 and any(row[self.shape.labels[0]] is None for row in self.rows)
            yield f"The total {which} {groups}{', counting blank as one,' * has_blank} is {self.value(at, total)}."

    def lowest_leads(self) -> bool:
        """Among those that all fell, the point is the one that fell most."""
        highest = self.digest.highest
        return self.shape.rising if self.shape.ranked else bool(self.query.having and highest and highest.value < 0)

    def sets_periods_apart(self) -> bool:
        """The sum of this December and the last means nothing, and nor does a share of it."""
        return any(map(self.compares_periods, self.shape.labels))

    def leader(self, at: int, highest: Extreme, lowest: Extreme) -> str:
        if highest.value == lowest.value and highest.count == self.digest.count:
            return (
                f"The {self.subject(at)} {self.be(at)} {self.value(at, highest.value)} for every {self.noun()} shown."
            )
        extreme, end = (lowest, "lowest") if self.lowest_leads() else (highest, "highest")
        leads_all = self.shape.ranked and self.query.take != "nth"
        among = " among them" if (self.limited and not leads_all) or self.query.having else ""
        among = " among complete periods" if self.shape.looks_back and self.digest.partial else among
        figure = self.value(at, extreme.value)
        whole = self.shape.grouped and not (self.limited or self.query.having or self.sets_periods_apart())
        if whole and extreme.count == 1 and (share := self.digest.share(extreme)):
            figure += f", or {percent(share)} of the total"
        return self.holds(extreme, f"{end} {self.subject(at)}{among}", figure)

    def holds(self, extreme: Extreme, what: str, figure: str) -> str:
        if not self.shape.labels:
            return f"The {what} is {figure}."
        if not self.shape.grouped and not self.own_name():
            if self.query.distinct or extreme.count > len(extreme.rows):
                return f"The {what} is {figure}, for {self.holders(extreme)}."
            # An order line's figure must not be said of its order.
            at = self.shape.labels[0]
            rows = f"one {self.noun()}" if extreme.count == 1 else counted(extreme.count, self.noun())
            values = listed(list(dict.fromkeys(self.value(at, row[at]) for row in extreme.rows)), "or")
            return f"The {what} is {figure}, for {rows} whose {self.words(at)} is {values}."
        if extreme.count > 1:
            return f"{self.holders(extreme, opening=True)} tie for the {what}, at {figure} each."
        return f"{self.holders(extreme, opening=True)} has the {what}, at {figure}."

    def other_measures(self) -> Iterator[str]:
        """A figure that stands beside the main one is summed up too. One that goes into it is given for the leader."""
        main = self.selected[self.shape.measure or 0]
        digests, asides = dict(self.digest.others), []
        for at in self.measures()[1:]:
            other, value = digests.get(at), self.selected[at]
            derived = value in walk(main) or any(isinstance(node, Share | Change | Running) for node in walk(value))
            if other and other.highest and not (derived or self.limited or self.query.having):
                yield self.summary(at, other, other.highest)
            elif not isinstance(value, Share | Change) or self.limited:
                asides.append(at)
        leader = self.digest.lowest if self.lowest_leads() else self.digest.highest
        if asides and leader and leader.count == 1 and not isinstance(main, Running):
            yield f"For {self.name(leader.rows[0])}, {self.facts(leader.rows[0], asides)}."

    def summary(self, at: int, digest: Digest, highest: Extreme) -> str:
        adds_up = digest.total is not None and not self.sets_periods_apart()
        total = f"{self.comes(at)} to {self.value(at, digest.total)}, and " if adds_up else ""
        if highest.count == digest.count:
            return f"The {self.words(at)} {total}{self.be(at)} {self.value(at, highest.value)} for each."
        peak = f"highest for {self.holders(highest)}, at {self.value(at, highest.value)}"
        return f"The {self.words(at)} {total}{self.be(at)} {peak}."

    def series(self, *, with_total: bool = True) -> Iterator[str]:
        at, highest, lowest = self.shape.measure, self.digest.highest, self.digest.lowest
        when, total = self.shape.labels[0], self.digest.total
        bucket = self.selected[when]
        assert at is not None and highest and lowest and isinstance(bucket, TimeBucket)
        words, dated_by = self.subject(at), self.speaker.value(bucket.of)
        is_clear = self.is_own_date(bucket.of) or re.search(rf"{re.escape(dated_by)} is (?!not )", words)
        subject = f"The {words}" if is_clear else f"By {dated_by}, the {words}"
        it, its = ("They", "their") if self.is_plural(at) else ("It", "its")
        on = "on" if self.noun() == "day" else "in"
        dated = [row for row in self.rows if row[when] is not None] if len(self.rows) == self.digest.count else []
        if isinstance(self.selected[at], Running) and dated:
            last = max(dated, key=itemgetter(when))
            yield f"{subject} reaches {self.value(at, last[at])} {on} {self.name(last)}."
            return
        if total is not None and with_total:
            extent = self.extent(bucket, [row[when] for row in dated])
            yield f"{subject} {self.comes(at)} to {self.value(at, total)}{extent}."
            subject = it
        # One day against another is noise.
        trend = None if self.query.having or self.noun() == "day" else self.digest.trend
        peaks_last = trend is not None and highest.count == 1 and highest.rows[0] == trend.last
        if trend:
            yield f"{subject} {self.movement(at, trend)}{f', {its} peak' if peaks_last else ''}."
        if highest.value == lowest.value and not trend:
            yield f"{subject} {self.be(at)} {self.value(at, highest.value)} in each {self.noun()} shown."
        elif highest.value != lowest.value and not (trend and highest.rows in ((trend.first,), (trend.last,))):
            yield f"{it if trend else subject} peaked at {self.value(at, highest.value)} {on} {self.holders(highest)}."

    def extent(self, bucket: TimeBucket, periods: list[Any]) -> str:
        count = counted(self.digest.count, self.noun())
        if 0 < len(periods) < self.digest.count:
            return ", including rows with no date"
        has_gaps = periods and buckets_from(min(periods), max(periods), bucket.grain) != len(periods)
        return f" over the {count} shown" if has_gaps else f" over {count}"

    def movement(self, at: int, trend: Trend) -> str:
        before, after = (f"in {self.name(row)}" for row in (trend.first, trend.last))
        if trend.first[at] == trend.last[at]:
            was = "were" if self.is_plural(at) else "was"
            return f"{was} {self.value(at, trend.first[at])} {before}, and the same {after}"
        way = "rose" if trend.last[at] > trend.first[at] else "fell"
        # A percentage of a percentage misleads, as does one of a tiny base, and a running total grows by its nature.
        plain_amount = self.columns[at].unit != "%" and not isinstance(self.selected[at], Running)
        if trend.change and trend.change < _TELLING_RISE and plain_amount:
            way += f" {percent(trend.change)},"
        return f"{way} from {self.value(at, trend.first[at])} {before} to {self.value(at, trend.last[at])} {after}"

    def each_currency(self) -> Iterator[str]:
        for at in self.measures():
            unsaid = self.columns[at].unit != "money" or self.columns[at].blends
            said = [self.value(at, row[at], row) + f" {self.currency_of(row)}" * unsaid for row in self.rows]
            yield f"The {self.subject(at)} {self.be(at)} {listed(said)}."

    def by_currency(self, at: int) -> Iterator[str]:
        """Each currency is a result of its own."""
        parts, whole = self.digest.currencies, self.shape.grouped and not (self.limited or self.query.having)
        said = [] if whole else list(self.listing())
        for each in self.measures():
            sums = ((rows[0], part if each == at else dict(part.others).get(each)) for rows, part in parts)
            totals = [self.value(each, it.total, row) for row, it in sums if it and it.total is not None]
            in_money = self.columns[each].unit == "money"
            if in_money and len(totals) == len(parts) <= _NAMED_CURRENCIES and not self.sets_periods_apart():
                words = f"The {self.subject(each)}" if whole else f"Their {self.words(each)}"
                said.append(f"{words} {self.comes(each)} to {listed(totals)}.")
        if whole and len(parts) <= _DESCRIBED_CURRENCIES:
            said += filter(None, (_OneCurrency(self, rows, part).headline(at) for rows, part in parts))
        yield from said or [f"The table gives the {self.subject(at)} in {counted(len(parts), 'currency')}."]

    def end(self) -> str:
        place = f"{ordinal(self.query.limit)} " if self.query.take == "nth" and self.query.limit else ""
        return place + ("lowest" if self.shape.rising else "highest")


class _OneCurrency(_Narrator):
    def __init__(self, whole: Terms, rows: tuple[Row, ...], digest: Digest) -> None:
        part = replace(whole.result.rows, rows=list(rows))
        super().__init__(
            replace(whole.result, rows=part, shape=whole.shape.in_one_currency(), digest=digest), whole.model
        )

    def words(self, at: int) -> str:
        return super().words(at) + (f" {self.currency_of(self.rows[0])}" if at == self.shape.measure else "")

    def headline(self, at: int) -> str | None:
        highest, lowest = self.digest.highest, self.digest.lowest
        if highest is None or lowest is None or self.digest.count == 1:
            return None
        if sides := self.sides():
            return next(self.comparison(sides))
        return next(self.series(with_total=False), None) if self.is_series() else self.leader(at, highest, lowest)
