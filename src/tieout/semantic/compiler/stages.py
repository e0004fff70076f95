"""The steps from rows to results: totals, then whatever compares one result with others."""

from dataclasses import replace

from tieout.errors import QueryError
from tieout.semantic import query as q
from tieout.semantic.compiler.groups import Grouping, Groups, TableTotals
from tieout.semantic.compiler.rows import Holds, Rows
from tieout.semantic.compiler.schema import Context
from tieout.semantic.compiler.text import Compound, Select, all_true, identifier, operand
from tieout.semantic.compiler.writer import Writer
from tieout.semantic.kinds import TOTALS, field_of, kind_of, metric_of, totals_in, unnamed
from tieout.semantic.model import SemanticModel
from tieout.semantic.results import heading

_COMPARISONS = (q.Across, q.Share, q.Running, q.Change)
_FINEST_FIRST = ("day", "week", "month", "quarter", "fiscal_quarter", "year", "fiscal_year")


def depth(node: object) -> int:
    """How many SELECTs a value needs on top of the rows or totals, since window functions do not nest."""
    outermost = (
        each for each in q.walk(node, stop=(*_COMPARISONS, *TOTALS, q.Query)) if isinstance(each, _COMPARISONS)
    )
    return max((1 + depth((each.of, getattr(each, "within", ()))) for each in outermost), default=0)


def results(context: Context, grouping: Grouping, needs: object, *, grouped: bool = True) -> Writer:
    """A SELECT that can give every value in `needs`, with no result left out yet."""
    writer = _totals(context, grouping, needs) if grouped else _rows(context, grouping)
    for level in range(depth(needs)):
        writer = Comparisons(writer, grouping, level)
    return writer


def _rows(context: Context, grouping: Grouping) -> Writer:
    rows = Rows.of(context, grouping.table)
    if grouping.where:
        rows.keep(rows.condition(q.All(grouping.where)))
    return rows


def _totals(context: Context, grouping: Grouping, needs: object) -> Groups:
    by_origin: dict[object, list[q.Aggregate | q.Metric | q.Rollup]] = {}
    for total in dict.fromkeys(totals_in(needs)):
        by_origin.setdefault(_origin(total, context.schema.model), []).append(total)
    parts = [(_part(context, grouping, totals), totals) for totals in by_origin.values()]
    if not parts or (grouping.lists_own_groups and (grouping.table, None) not in by_origin):
        parts.insert(0, (TableTotals(context, grouping, grouping.table), []))
    return parts[0][0] if len(parts) == 1 else Combined(context, grouping, parts)


def _origin(total: q.Aggregate | q.Metric | q.Rollup, model: SemanticModel) -> object:
    """Totals with the same origin are computed in one SELECT."""
    if isinstance(total, q.Metric):
        metric = metric_of(total, model)
        return metric.table, metric.where
    return (total.table, None) if isinstance(total, q.Aggregate) else total


def _part(context: Context, grouping: Grouping, totals: list[q.Aggregate | q.Metric | q.Rollup]) -> Groups:
    total = totals[0]
    if isinstance(total, q.Rollup):
        return RolledUp(context, grouping, total)
    if isinstance(total, q.Aggregate):
        return TableTotals(context, grouping, total.table)
    metric = metric_of(total, context.schema.model)
    required = Holds(f"where of the metric {metric.name}", metric.table, metric.where) if metric.where else None
    return TableTotals(context, grouping, metric.table, required)


class Outer(Writer):
    """A SELECT from the results of another."""

    def __init__(self, inner: Writer, name: str) -> None:
        super().__init__(inner.context, Select())
        self._inner = inner
        self.select.read(self.context.step(inner.select, name))
        for group in inner.groups if isinstance(inner, Groups) else ():
            self.value(group)

    def known(self, expression: q.Expression) -> str | None:
        if isinstance(expression, q.Value):
            return None
        return self._inner.select.export(self._inner.value(expression), heading(expression, self.model))


class RolledUp(Groups):
    def __init__(self, context: Context, grouping: Grouping, rollup: q.Rollup) -> None:
        if not rollup.per:
            raise QueryError("An aggregate of an aggregate needs something to be per.")
        name = "per_" + heading(rollup.per[0], context.schema.model)
        self._each = Outer(results(context, grouping.also_by(rollup.per), rollup.of), name)
        super().__init__(context, self._each.select, "rolled_up")
        self.groups = {group: self._each.value(group) for group in grouping.groups}
        self.select.group_by += self.groups.values()

    def keep(self, condition: str) -> None:
        self.select.having.append(condition)

    def known(self, expression: q.Expression) -> str | None:
        if isinstance(expression, q.Rollup):
            return self._each.call(expression.function, expression.of)
        return self.groups.get(expression)


class Combined(Groups):
    """Totals of different tables, side by side for every group that any of them has."""

    def __init__(
        self, context: Context, grouping: Grouping, parts: list[tuple[Groups, list[q.Aggregate | q.Metric | q.Rollup]]]
    ) -> None:
        super().__init__(context, Select(), "combined")
        self._totals: dict[q.Expression, str] = {}
        labels: dict[Select, list[str]] = {}
        for part, totals in parts:
            step = context.step(part.select, part.name)
            labels[step] = [step.export(sql, heading(group, self.model)) for group, sql in part.groups.items()]
            for total in totals:
                sql = step.export(part.value(total), heading(total, self.model))
                self._totals[total] = f"coalesce({sql}, 0)" if grouping.groups and self._is_count(total) else sql
        if grouping.groups:
            self._list_groups(grouping, labels)
        for step, own in labels.items():
            on = " AND ".join(map("{} IS NOT DISTINCT FROM {}".format, own, self.groups.values()))
            self.select.read(step, "LEFT JOIN" if on else "CROSS JOIN", on)

    def _list_groups(self, grouping: Grouping, labels: dict[Select, list[str]]) -> None:
        names = [f"group_{number}" for number in range(1, len(grouping.groups) + 1)]
        lists = (
            Select(columns=list(zip(own, names, strict=True)), sources=[("FROM", identifier(step.name), "")]).body()
            for step, own in labels.items()
        )
        alias = identifier(self.context.step(Select(), "all_groups").name)
        self.select.add(f"({' UNION '.join(lists)}) AS {alias}")
        self.groups = {group: f"{alias}.{name}" for group, name in zip(grouping.groups, names, strict=True)}

    def _is_count(self, total: q.Aggregate | q.Metric | q.Rollup) -> bool:
        if isinstance(total, q.Metric):
            metric = metric_of(total, self.model)
            return self.context.schema.definitions.template(metric.table, metric.sql, metric.name, "total").counts
        return total.function == "count"

    def may_have_no_rows(self, total: q.Aggregate) -> bool:
        return True

    def known(self, expression: q.Expression) -> str | None:
        return (self._totals if isinstance(expression, TOTALS) else self.groups).get(expression)


class Comparisons(Outer):
    """Shares, running totals, changes and other values that look beyond their own result."""

    def __init__(self, inner: Writer, grouping: Grouping, level: int) -> None:
        self._grouping = grouping
        self._level = level
        self._earlier: dict[q.Change, str] = {}
        super().__init__(inner, "compared" if level else "totals" if isinstance(inner, Groups) else "matching")

    def known(self, expression: q.Expression) -> str | None:
        if depth(expression) <= self._level:
            return super().known(expression)
        match expression:
            case q.Across(function, of, within):
                return f"{self.call(function, of)} OVER ({self._partition(within)})"
            case q.Share(of, within):
                part = self.number(of)
                return Compound(f"{operand(part)} / nullif(sum({part}) OVER ({self._partition(within)}), 0)")
            case q.Running(of):
                time = _time_group(self._grouping, self.model)
                others = self._partition(tuple(group for group in self._grouping.groups if group != time))
                window = f"{others} ORDER BY {', '.join(self.sort_keys(time))}".lstrip()
                return f"sum({self.number(of)}) OVER ({window})"
            case q.Change(of, relative):
                before = self._before(expression)
                change = f"{operand(self.number(of))} - {before}"
                return Compound(f"({change}) / nullif(abs({before}), 0)" if relative else change)
        return None

    def _partition(self, within: tuple[q.Expression, ...]) -> str:
        return f"PARTITION BY {', '.join(map(self.value, within))}" if within else ""

    def _before(self, change: q.Change) -> str:
        """The measure in the earlier bucket, from the same totals with each bucket labelled as the later one."""
        change = replace(change, relative=False)
        if change not in self._earlier:
            time = _time_group(self._grouping, self.model)
            if self._grouping.later is not None:
                raise QueryError("A change in a change cannot be worked out.")
            if not _has_earlier(time, self.model):
                raise QueryError("A change needs groups by day, week, month, quarter or year.")
            day = time.of if isinstance(time, q.TimeBucket | q.DatePart) else time
            where = tuple(test for test in self._grouping.where if not _is_period_of(test, day))
            earlier = results(
                self.context, replace(self._grouping, where=where, later=(time, change.periods)), change.of
            )
            step = self.context.step(earlier.select, "earlier")
            on = all_true(
                f"{step.export(earlier.value(group), heading(group, self.model))} "
                f"{'=' if group == time else 'IS NOT DISTINCT FROM'} {self.value(group)}"
                for group in self._grouping.groups
            )
            self.select.read(step, "LEFT JOIN", on)
            self._earlier[change] = step.export(earlier.number(change.of), heading(change.of, self.model))
        return self._earlier[change]


def _time_group(grouping: Grouping, model: SemanticModel) -> q.Expression:
    buckets = [group for group in grouping.groups if isinstance(group, q.TimeBucket)]
    if len({unnamed(bucket.of) for bucket in buckets}) == 1:
        return min(buckets, key=lambda bucket: _FINEST_FIRST.index(bucket.grain))
    times: list[q.Expression] = [*buckets] or [
        group
        for group in grouping.groups
        if isinstance(group, q.DatePart) or (isinstance(group, q.Column) and field_of(group, model).role == "time")
    ]
    if len(times) != 1:
        raise QueryError("A change or a running total needs the results grouped by time, on one date.")
    return times[0]


def _has_earlier(time: q.Expression, model: SemanticModel) -> bool:
    if isinstance(time, q.DatePart):
        return time.part == "year"
    return isinstance(time, q.TimeBucket) or kind_of(time, model) in ("integer", "date")


def _is_period_of(test: q.Filter, day: q.Expression) -> bool:
    if isinstance(test, q.Either):
        return bool(test.of) and all(_is_period_of(part, day) for part in test.of)
    return isinstance(test, q.During) and unnamed(test.of) == unnamed(day)
