"""SQL for the values and conditions that mean the same over rows, groups and results."""

import re
from abc import ABC, abstractmethod
from datetime import date

from tieout.errors import QueryError
from tieout.semantic import query as q
from tieout.semantic.compiler import dates
from tieout.semantic.compiler.schema import Context
from tieout.semantic.compiler.text import Compound, Select, all_true, any_true, literal, operand
from tieout.semantic.kinds import DATES, NUMBERS, field_of, kind_of, natural_order, unnamed
from tieout.warehouse.catalog import Kind

_FUNCTIONS = {"stddev": "stddev_samp", "variance": "var_samp"}
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_OPERATORS = {"=": "=", "!=": "<>", "<": "<", "<=": "<=", ">": ">", ">=": ">="}
_FAMILIES: dict[Kind, Kind] = {"decimal": "integer", "boolean": "integer", "timestamp": "date"}


class Writer(ABC):
    """Writes into one SELECT. A condition's SQL is always safe to put beside AND."""

    def __init__(self, context: Context, select: Select) -> None:
        self.context = context
        self.model = context.schema.model
        self.select = select

    @abstractmethod
    def known(self, expression: q.Expression) -> str | None:
        """The SQL of what this SELECT has to hand, such as a column or a total."""

    def keep(self, condition: str) -> None:
        """Keep only the results that meet a condition."""
        self.select.where.append(condition)

    def kind(self, expression: q.Expression) -> Kind:
        return kind_of(expression, self.model)

    def typed(self, expression: q.Expression) -> tuple[str, Kind]:
        return self.value(expression), self.kind(expression)

    def value(self, expression: q.Expression) -> str:
        if (sql := self.known(expression)) is not None:
            return sql
        match expression:
            case q.Value(value):
                return literal(value)
            case q.Named(of):
                return self.value(of)
            case q.Arithmetic():
                return self._arithmetic(expression)
            case q.Joined(parts):
                return f"nullif(concat_ws(' ', {', '.join(map(self._text, parts))}), '')"
            case q.TimeBucket(grain, of):
                return dates.bucket(grain, *self.typed(of), self.model.fiscal_year_start)
            case q.DatePart(part, of):
                return dates.part_shown(part, *self.typed(of))
            case q.DateDiff(unit, start, end):
                return dates.between(unit, self.typed(start), self.typed(end))
            case q.Band(_, ranges) if ranges:
                cases = " ".join(f"WHEN {self.condition(test)} THEN {literal(label)}" for label, test in ranges)
                return f"CASE {cases} END"
            case q.Subquery(query):
                return f"({self.context.subquery(query)})"
            case q.Column(table, name):
                raise QueryError(f"{table}.{name} has no single value for a group. Group by it, or aggregate it.")
        raise QueryError(f"{type(expression).__name__} cannot be used in this part of a query.")

    def number(self, expression: q.Expression, *, or_date: bool = False) -> str:
        """A value to do sums with. Yes counts as 1 and no as 0."""
        sql, kind = self.typed(expression)
        if kind == "boolean":
            return f"CAST({sql} AS INTEGER)"
        if (yes := self._yes(expression)) is not None and yes != 1:
            return f"CAST({operand(sql)} = {literal(yes)} AS INTEGER)"
        if kind in (*NUMBERS, "other") or (or_date and kind in DATES):
            return sql
        raise QueryError(f"A number is needed here, but {sql} holds {kind} values.")

    def term(self, expression: q.Expression, *, or_date: bool) -> str:
        """One side of a piece of arithmetic."""
        return operand(self.number(expression, or_date=or_date))

    def call(
        self, function: q.Function, of: q.Expression, fraction: float | None = None, distinct: bool = False
    ) -> str:
        """An aggregate function of one value."""
        if function in ("count", "min", "max"):
            argument = self.value(of)
        else:
            argument = self.number(of, or_date=function in ("avg", "median", "percentile"))
        if function in ("median", "percentile") and self.kind(of) == "decimal":
            # Between 1.01 and 1.02, DuckDB's median of a DECIMAL is 1.01.
            argument = f"CAST({argument} AS DOUBLE)"
        argument = f"DISTINCT {argument}" if distinct else argument
        if function == "correlation":
            raise QueryError("A correlation needs two values.")
        if function != "percentile":
            return f"{_FUNCTIONS.get(function, function)}({argument})"
        if fraction is None or not 0 <= fraction <= 1:
            raise QueryError("A percentile needs a fraction from 0 to 1.")
        return f"quantile_cont({argument}, {literal(fraction)})"

    def sort_keys(self, expression: q.Expression) -> list[str]:
        """What to sort by, for a value to come in its natural order."""
        sql = self.value(expression)
        labels = natural_order(expression, self.model)
        if not labels:
            return [sql]
        places = " ".join(f"WHEN {literal(label)} THEN {place}" for place, label in enumerate(labels, 1))
        rank = f"CASE {self._text(expression)} {places} END"
        # A column may hold values that its field does not list.
        return [rank, sql] if isinstance(unnamed(expression), q.Column) else [rank]

    def _arithmetic(self, node: q.Arithmetic) -> str:
        left = self.term(node.left, or_date=node.operator in "+-")
        right = self.term(node.right, or_date=node.operator == "-" and self.kind(node.left) in DATES)
        if self.kind(node.right) in DATES:
            return dates.between("day", self.typed(node.right), self.typed(node.left))
        if node.operator == "/" and not (isinstance(node.right, q.Value) and node.right.value):
            right = f"nullif({right}, 0)"
        return Compound(f"{left} {node.operator} {right}")

    def _text(self, expression: q.Expression) -> str:
        sql, kind = self.typed(expression)
        return operand(sql) if kind == "text" else f"CAST({sql} AS TEXT)"

    def _yes(self, expression: q.Expression) -> q.Constant | None:
        column = unnamed(expression)
        return field_of(column, self.model).yes if isinstance(column, q.Column) else None

    def condition(self, test: q.Filter) -> str:
        match test:
            case q.All(parts):
                return all_true(map(self.condition, parts))
            case q.Either(parts):
                return any_true([self.condition(part) for part in parts])
            case q.Not(of):
                return self._negation(of)
            case q.Compare(operator, left, right):
                return self._compare(operator, left, right)
            case q.OneOf(of, values):
                return self._one_of(of, values)
            case q.Matches():
                return self._matches(test)
            case q.Missing(of):
                sql = operand(self.value(of))
                return f"({sql} IS NULL OR {sql} = '')" if self.kind(of) == "text" else f"{sql} IS NULL"
            case q.During():
                return self._during(test)
            case q.OpenAt(opened, closed, day):
                start, end = operand(dates.day_of(*self.typed(opened))), operand(dates.day_of(*self.typed(closed)))
                return f"{start} <= {literal(day)} AND ({end} IS NULL OR {end} > {literal(day)})"
            case q.Among(of, query):
                sql, kind = self.typed(of)
                other = self.kind(q.Subquery(query))
                if (kind == "text") == (other == "text"):
                    return f"{operand(self._beside(sql, kind, other))} IN ({self.context.subquery(query)})"
                found = f"SELECT CAST(item AS TEXT) FROM ({self.context.subquery(query)}) AS found(item)"
                return f"{self._text(of)} IN ({found})"
        raise QueryError(f"{type(test).__name__} is about rows, so it belongs in `where`.")

    def _negation(self, test: q.Filter) -> str:
        match test:
            case q.Not(of):
                return self.condition(of)
            case q.Missing(of) if self.kind(of) != "text":
                return f"{operand(self.value(of))} IS NOT NULL"
            case q.Missing(of):
                return f"{operand(self.value(of))} <> ''"
            case q.Compare("=", left, q.Value(str() as text)) if self.kind(left) == "text":
                return f"{operand(self.value(left))} IS DISTINCT FROM {literal(text)}"
        return f"NOT coalesce({self.condition(test)}, FALSE)"

    def _compare(self, operator: q.Operator, left: q.Expression, right: q.Expression) -> str:
        if isinstance(right, q.Value):
            yes = self._yes(left)
            if isinstance(right.value, bool) and yes is not None and self.kind(left) != "boolean":
                same = right.value == (operator == "=")
                return f"{operand(self.value(left))} {'=' if same else '<>'} {literal(yes)}"
            sql, constant = self._against(left, right.value, ordering=operator not in ("=", "!="))
            return f"{sql} {_OPERATORS[operator]} {constant}"
        (first, first_kind), (second, second_kind) = self.typed(left), self.typed(right)
        first, second = self._beside(first, first_kind, second_kind), self._beside(second, second_kind, first_kind)
        return f"{operand(first)} {_OPERATORS[operator]} {operand(second)}"

    def _beside(self, sql: str, kind: Kind, other: Kind) -> str:
        """A value in the form that compares with one of another kind."""
        if kind == "timestamp" and other == "date":
            return dates.day_of(sql, kind)
        if kind == "text" and other in NUMBERS:
            return f"TRY_CAST({sql} AS DOUBLE)"
        alike = _FAMILIES.get(kind, kind) == _FAMILIES.get(other, other) or "other" in (kind, other)
        if alike or (kind in NUMBERS and other == "text"):
            return sql
        raise QueryError(f"{sql} holds {kind} values, which cannot be compared with {other} values.")

    def _against(self, expression: q.Expression, value: q.Constant, *, ordering: bool) -> tuple[str, str]:
        """An expression and a constant, in forms that compare."""
        inner, kind = unnamed(expression), self.kind(expression)
        if isinstance(inner, q.DatePart) and kind == "text" and (ordering or not isinstance(value, str)):
            names = natural_order(inner, self.model)
            number = names.index(value) + 1 if value in names else value
            if isinstance(number, int):
                return dates.part_number(inner.part, *self.typed(inner.of)), literal(number)
        sql = self.value(expression)
        if not isinstance(value, str):
            return operand(self._beside(sql, kind, self.kind(q.Value(value)))), literal(value)
        if kind in NUMBERS and not _NUMBER.fullmatch(value):
            raise QueryError(f'{sql} holds numbers, and "{value}" is not one.')
        return operand(sql), value if kind in NUMBERS else literal(value)

    def _one_of(self, expression: q.Expression, values: tuple[q.Constant, ...]) -> str:
        lists: dict[str, list[str]] = {}
        for value in values:
            sql, constant = self._against(expression, value, ordering=False)
            lists.setdefault(sql, []).append(constant)
        return any_true([f"{sql} IN ({', '.join(constants)})" for sql, constants in lists.items()])

    def _matches(self, test: q.Matches) -> str:
        escaped = re.sub(r"([%_!\\])", r"!\1", test.text)
        before = "%" if test.where in ("anywhere", "end") else ""
        after = "%" if test.where in ("anywhere", "start") else ""
        escape = " ESCAPE '!'" if escaped != test.text else ""
        return f"{self._text(test.of)} ILIKE {literal(before + escaped + after)}{escape}"

    def _during(self, test: q.During) -> str:
        sql, kind = operand(self.value(test.of)), self.kind(test.of)
        bounds = [(sign, day) for sign, day in ((">=", test.start), ("<", test.end)) if day is not None]
        if kind == "integer" and all(day == date(day.year, 1, 1) for _, day in bounds):
            limits = [f"{sql} {sign} {day.year}" for sign, day in bounds]
        elif kind in DATES:
            limits = [f"{sql} {sign} {literal(day)}" for sign, day in bounds]
        else:
            raise QueryError(f"{sql} holds {kind} values, so it cannot tell what falls in that period.")
        return " AND ".join(limits) or f"{sql} IS NOT NULL"
