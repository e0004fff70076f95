"""Totals of one table's rows, each counted once in each group that it belongs to."""

from dataclasses import dataclass, replace

from tieout.errors import QueryError
from tieout.semantic import query as q
from tieout.semantic.compiler import dates
from tieout.semantic.compiler.rows import Holds, Rows
from tieout.semantic.compiler.schema import Context
from tieout.semantic.compiler.text import Compound, Select, all_true, identifier, operand
from tieout.semantic.compiler.writer import Writer
from tieout.semantic.kinds import field_of, metric_of, unnamed
from tieout.semantic.results import heading


@dataclass(frozen=True)
class Grouping:
    """Which rows count, and how they are grouped."""

    table: str
    where: tuple[q.Filter, ...]
    groups: tuple[q.Expression, ...]
    later: tuple[q.Expression, int] | None = None
    """A time group whose rows are to be labelled as a bucket this many later."""

    def also_by(self, groups: tuple[q.Expression, ...]) -> "Grouping":
        return replace(self, groups=tuple(dict.fromkeys((*self.groups, *map(unnamed, groups)))))


class Groups(Writer):
    """A SELECT with one row for each group."""

    def __init__(self, context: Context, select: Select, groups: dict[q.Expression, str]) -> None:
        super().__init__(context, select)
        self.groups = groups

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
        super().__init__(context, rows.select, {})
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
            return call if expression.where is None else f"{call} FILTER (WHERE {self._counts(expression.where)})"
        if isinstance(expression, q.Metric):
            metric, where = metric_of(expression, self.model), expression.where
            template = self.context.schema.definitions.template(
                metric.table, metric.sql, f"metric {metric.name}", "total" if where is None else "filtered total"
            )
            return self._rows.joins.expand(template, (), "" if where is None else self._counts(where))
        return self.groups.get(expression)

    def _call(self, total: q.Aggregate) -> str:
        if total.of is None:
            if total.function != "count":
                raise QueryError(f"{total.function} needs a value to aggregate.")
            return "count(*)"
        if total.function == "correlation" and total.against is not None:
            pair = f"{self._rows.number(total.of)}, {self._rows.number(total.against)}"
            # DuckDB's answer for a value that never varies is NaN.
            return f"corr({pair})" if total.where else f"nullif(corr({pair}), CAST('NaN' AS DOUBLE))"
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
        self._single_step = len({step for group in groups for step in outer.steps_to_many(group)}) == 1

    def value(self, sql: str, name: str) -> str:
        self._select.group_by.append(sql)
        return self._select.export(sql, name)

    def any_meets(self, test: q.Filter) -> str:
        return f"{self._select.export(f'max(CASE WHEN {self.rows.condition(test)} THEN 1 ELSE 0 END)', 'counts')} = 1"

    def __str__(self) -> str:
        links, name = self.rows.joins.links, identifier(self._select.name)
        if self.rows.joins.reads_outer or not self._single_step:
            self._select.where[:0] = (f"{inner} = {outer}" for inner, outer in links)
            return f"CROSS JOIN LATERAL ({self._body()}) AS {name}"
        on = all_true(f"{self.value(inner, 'link')} = {outer}" for inner, outer in links)
        return f"JOIN ({self._body()}) AS {name} ON {on}"

    def _body(self) -> str:
        if all(sql in self._select.group_by for sql, _ in self._select.columns):
            return replace(self._select, distinct=True, group_by=[]).body()
        return self._select.body()
