"""Totals of one table's rows, each counted once in each group that it belongs to."""

from dataclasses import dataclass, replace

from tieout.errors import NotDefinedThen, QueryError
from tieout.semantic import query as q
from tieout.semantic.compiler import dates
from tieout.semantic.compiler.rows import Holds, Rows
from tieout.semantic.compiler.schema import Context
from tieout.semantic.compiler.text import Compound, Select, all_true, identifier, operand
from tieout.semantic.compiler.writer import Writer
from tieout.semantic.kinds import DATES, field_of, metric_of, unnamed
from tieout.semantic.model import MetricDefinition
from tieout.semantic.results import heading


@dataclass(frozen=True)
class Grouping:
    """Which rows count, and how they are grouped."""

    table: str
    where: tuple[q.Filter, ...]
    groups: tuple[q.Expression, ...]
    later: tuple[q.Expression, int] | None = None
    """A time group whose rows are to be labelled as a bucket this many later."""
    lists_own_groups: bool = False
    """Every group of `table` is a result, even one that no measure has rows for."""

    def also_by(self, groups: tuple[q.Expression, ...]) -> "Grouping":
        finer = tuple(dict.fromkeys((*self.groups, *map(unnamed, groups))))
        return replace(self, groups=finer, lists_own_groups=False)


class Groups(Writer):
    """A SELECT with one row for each group."""

    def __init__(self, context: Context, select: Select, name: str) -> None:
        super().__init__(context, select)
        self.name = name
        self.groups: dict[q.Expression, str] = {}
        """Each grouping value's SQL."""

    def may_have_no_rows(self, total: q.Aggregate) -> bool:
        return total.where is not None

    def term(self, expression: q.Expression, *, or_date: bool) -> str:
        # What a customer who has paid nothing still owes is what was billed, not "no value".
        sql, total = super().term(expression, or_date=or_date), unnamed(expression)
        if self.groups and isinstance(total, q.Aggregate) and total.function == "sum" and self.may_have_no_rows(total):
            return f"coalesce({sql}, 0)"
        return sql


class TableTotals(Groups):
    def __init__(self, context: Context, grouping: Grouping, table: str, required: Holds | None = None) -> None:
        self._rows = rows = Rows.of(context, table)
        super().__init__(context, rows.select, f"{table}_totals")
        self._tests = [*grouping.where, *self._conditions_of(grouping.groups), *([required] if required else [])]
        far = [group for group in grouping.groups if rows.steps_to_many(group)]
        self._steps = [step for group in far for step in rows.steps_to_many(group)]
        self._pairs = _Pairs(rows, far) if far else None
        inside = rows.bound_together(self._tests, self._steps) if far else []
        for group in grouping.groups:
            if self._pairs and group in far:
                self.groups[group] = self._pairs.value(
                    _label(self._pairs.rows, group, grouping), heading(group, self.model)
                )
            else:
                self.groups[group] = _label(rows, group, grouping)
        if self._pairs and inside:
            self._pairs.rows.keep(self._pairs.rows.condition(q.All(tuple(inside))))
        if outside := tuple(test for test in self._tests if test not in inside):
            rows.keep(rows.condition(q.All(outside)))
        self.select.group_by += self.groups.values()
        if self._pairs:
            self.select.last_source = self._pairs

    def _conditions_of(self, groups: tuple[q.Expression, ...]) -> list[Holds]:
        columns = (node for node in q.walk(groups, stop=(q.Query, q.Exists)) if isinstance(node, q.Column))
        return [
            Holds(f"applies_to of {column.table}.{column.name}", column.table, sql, column.via)
            for column in dict.fromkeys(columns)
            if (sql := field_of(column, self.model).applies_to)
        ]

    def keep(self, condition: str) -> None:
        self.select.having.append(condition)

    def known(self, expression: q.Expression) -> str | None:
        if isinstance(expression, q.Aggregate):
            call = self._call(expression)
            if expression.where is not None:
                call += f" FILTER (WHERE {self._counts(expression.where)})"
            # DuckDB's correlation with a value that never varies is NaN.
            return f"nullif({call}, CAST('NaN' AS DOUBLE))" if expression.function == "correlation" else call
        if isinstance(expression, q.Metric):
            metric, where = metric_of(expression, self.model), expression.where
            template = self.context.schema.definitions.template(
                metric.table, metric.sql, f"metric {metric.name}", "total" if where is None else "filtered total"
            )
            if template.looks_back and not metric.additive:
                self._require_whole_history(metric, where)
            return self._rows.joins.expand(template, (), "" if where is None else self._counts(where))
        return self.groups.get(expression)

    def _require_whole_history(self, metric: MetricDefinition, where: q.Filter | None) -> None:
        """Over one month's rows, a trailing ratio is not that month's ratio, though it would be taken for it."""
        for node in q.walk((*self.groups, *self._tests, where), stop=(q.Query, q.Exists)):
            if isinstance(node, q.Column) and node.table == metric.table and self.kind(node) in DATES:
                raise NotDefinedThen(
                    f"{metric.words} is defined as of {self.model.as_of}, so it cannot be split or limited by "
                    f"{field_of(node, self.model).words}."
                )

    def _call(self, total: q.Aggregate) -> str:
        if total.of is None:
            if total.function != "count":
                raise QueryError(f"{total.function} needs a value to aggregate.")
            return "count(*)"
        if total.function == "correlation" and total.against is not None:
            return f"corr({self._rows.number(total.of)}, {self._rows.number(total.against)})"
        return self._rows.call(total.function, total.of, total.fraction, total.distinct)

    def _counts(self, where: q.Filter) -> str:
        """Whether a row counts toward a total with its own filter, which stands side by side with the query's."""
        steps = self._rows.steps_to_many(where)
        if not steps:
            return self._rows.condition(where)
        test = q.All((*self._rows.bound_together(self._tests, [*steps, *self._steps]), where))
        return self._pairs.any_meets(test) if self._pairs else self._rows.condition(test)


def _label(rows: Rows, group: q.Expression, grouping: Grouping) -> str:
    if isinstance(group, q.Value):
        raise QueryError("A query cannot be grouped by a constant.")
    if grouping.later is None or grouping.later[0] != group:
        return rows.value(group)
    periods = grouping.later[1]
    if isinstance(group, q.TimeBucket):
        return dates.bucket(group.grain, *rows.typed(group.of), rows.model.fiscal_year_start, periods)
    return Compound(f"{operand(rows.value(group))} + {periods}")


class _Pairs:
    """For each of our rows, the distinct group values among its many related rows."""

    def __init__(self, outer: Rows, groups: list[q.Expression]) -> None:
        self.rows = outer.within_reach_of(groups)
        self._select = self.rows.select
        self._select.name = outer.joins.aliases.new(f"{heading(groups[0], outer.model)}_values")
        self._flags: set[str] = set()
        self._single_step = len({step for group in groups for step in outer.steps_to_many(group)}) == 1

    def value(self, sql: str, name: str) -> str:
        return self._select.export(sql, name)

    def any_meets(self, test: q.Filter) -> str:
        flag = self.value(f"CASE WHEN {self.rows.condition(test)} THEN 1 ELSE 0 END", "counts")
        self._flags.add(flag)
        return f"{flag} = 1"

    def __str__(self) -> str:
        links, name = self.rows.joins.links, identifier(self._select.name)
        if self.rows.joins.reads_outer or not self._single_step:
            self._select.where[:0] = (f"{inner} = {outer}" for inner, outer in links)
            return f"CROSS JOIN LATERAL ({self._once_each().body()}) AS {name}"
        on = all_true(f"{self.value(inner, 'link')} = {outer}" for inner, outer in links)
        return f"JOIN ({self._once_each().body()}) AS {name} ON {on}"

    def _once_each(self) -> Select:
        if not self._flags:
            return replace(self._select, distinct=True)
        columns = {self.value(sql, name): name for sql, name in self._select.columns}
        merged = Select(
            columns=[(f"max({sql})" if sql in self._flags else sql, name) for sql, name in columns.items()],
            group_by=[sql for sql in columns if sql not in self._flags],
        )
        merged.add(f"({self._select.body()}) AS {identifier(self._select.name)}")
        return merged
