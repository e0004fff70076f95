"""Each expression of a checked query, as a typed value in the server's SQL."""

import re
from abc import abstractmethod
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

from sqlglot import exp

from tieout.months import MONTHS_IN
from tieout.warehouse.catalog import BeyondSource
from tieout.warehouse.guard.names import fold
from tieout.warehouse.guard.syntax import regenerate
from tieout.warehouse.translation.functions import MARIADB_CONSTANT, NULL, Functions
from tieout.warehouse.translation.rules import rules
from tieout.warehouse.translation.scope import Scope, SortKey
from tieout.warehouse.translation.values import DAYS, NUMBERS, Dialect, Type, Value

_COMPARISONS = {exp.EQ: "=", exp.NEQ: "<>", exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="}
_CASTS: dict[str, Type] = {
    **dict.fromkeys(("TINYINT", "SMALLINT", "INT", "BIGINT", "INT128"), "integer"),
    **dict.fromkeys(("TEXT", "VARCHAR", "CHAR", "BPCHAR"), "text"),
    **dict.fromkeys(("TIMESTAMP", "TIMESTAMPNTZ", "TIMESTAMPTZ", "DATETIME"), "timestamp"),
    **{
        "DOUBLE": "double",
        "FLOAT": "double",
        "DECIMAL": "decimal",
        "BOOLEAN": "boolean",
        "DATE": "date",
        "TIME": "time",
    },
}
_BY_POSITION = ("row_number", "ntile", "lag", "lead", "first_value", "last_value", "nth_value")
_SECONDS_IN = {"week": 604_800, "day": 86_400, "hour": 3_600, "minute": 60, "second": 1}
_ANY_VALUE = {"text": "''", "boolean": "FALSE", "time": "TIME '00:00:00'", **dict.fromkeys(DAYS, "DATE '2000-01-01'")}


def whole(number: int) -> Value:
    return Value(str(number) if number >= 0 else f"({number})", "integer", str(number))


class Expressions(Functions):
    def __init__(self, dialect: Dialect) -> None:
        super().__init__(dialect)
        self.joined_on: set[tuple[str, str]] = set()
        """The stored columns that are matched against another column."""

    @abstractmethod
    def subquery(self, node: exp.Expr, scope: Scope, *, beside: Value | None = None) -> Value:
        """The one column of a query. `beside` is the value that is looked for in it."""

    @abstractmethod
    def exists(self, node: exp.Expr, scope: Scope) -> Value: ...

    def value(self, node: exp.Expr, scope: Scope) -> Value:
        def of(key: str = "this") -> Value:
            return self.value(node.args[key], scope)

        match node:
            case exp.Column() if found := scope.find(node.table, node.name):
                return found
            case exp.Literal():
                return self.text(node.this) if node.is_string else self._number(node.this)
            case exp.Null():
                return NULL
            case exp.Boolean():
                return Value("TRUE" if node.this else "FALSE", "boolean", str(node.this).lower())
            case exp.Paren() | exp.Alias():
                return of()
            case exp.Subquery() | exp.Select():
                return self.subquery(node, scope)
            case exp.Anonymous() | exp.Window() | exp.Filter() | exp.WithinGroup():
                return self._call(node, scope)
            case exp.Case():
                return self._case(node, scope)
            case exp.Cast():
                return self._cast(node, of())
            case exp.Neg():
                value = self._passed(of(), "number")
                return Value(f"(-{value.sql})", value.type, value.constant and f"-{value.constant}")
            case exp.Add() | exp.Sub() | exp.Mul() | exp.Div() | exp.IntDiv() | exp.Mod():
                return self._arithmetic(node, scope)
            case exp.Pow():
                return self.call("pow", of(), of("expression"))
            case exp.DPipe():
                return self.joined(of(), of("expression"))
            case exp.Extract():
                return self._applied(self.unit(self.text(node.name)), [node.expression], scope)
            case exp.Substring():
                return self._applied("substr", [node.args.get(key) for key in ("this", "start", "length")], scope)
            case exp.StrPosition():
                return self.call("strpos", of(), of("substr"))
            case exp.Trim():
                name = {"LEADING": "ltrim", "TRAILING": "rtrim"}.get(node.args.get("position") or "", "trim")
                return self._applied(name, [node.this, node.expression], scope)
            case exp.CurrentDate():
                return self.call("today")
            case exp.CurrentTimestamp() | exp.Localtimestamp():
                return self.call("now")
            case exp.Tuple() if isinstance(node.parent, exp.Distinct) and len(node.expressions) == 2:
                return self._applied("_row", node.expressions, scope)
        return self._test(node, scope)

    def unknown(self, node: exp.Expr) -> BeyondSource:
        return self.dialect.refusal(regenerate(node.copy(), 0)[:60])

    def condition(self, node: exp.Expr, scope: Scope) -> str:
        return self.convert(self.value(node, scope), "boolean").sql

    def sort_key(self, node: exp.Ordered, value: Value) -> SortKey:
        return SortKey(value, bool(node.args.get("desc")), bool(node.args.get("nulls_first")))

    def order_by(self, keys: Iterable[SortKey], present: Collection[str] = ()) -> str:
        """Missing values come last. That is left unsaid of the `present` ones, so that an index can be used."""
        parts = []
        for key in (key for key in keys if key.value.constant is None and key.value.type != "null"):
            sql = self.call("_sortable", key.value).sql + " DESC" * key.descending
            if key.value.sql in present or (self.dialect.is_mysql and key.nulls_first != key.descending):
                parts.append(sql)
            elif self.dialect.is_mysql:
                parts.append(f"{key.value.sql} IS NULL{' DESC' * key.nulls_first}, {sql}")
            else:
                parts.append(f"{sql} NULLS {'FIRST' if key.nulls_first else 'LAST'}")
        return f" ORDER BY {', '.join(parts)}" if parts else ""

    def equal(self, left: Value, right: Value, scope: Scope) -> Value:
        if left.origin and right.origin:
            self.joined_on |= {left.origin, right.origin}
        left, right = self.alike(left, right, to_compare=True)
        return self._indexed("{} = {}", left, [right], scope)

    def same(self, left: Value, right: Value) -> Value:
        """Equal, or both missing."""
        left, right = self.alike(left, right, to_compare=True)
        if self.dialect.name == "mysql" or self.dialect.name == "mariadb" or left.constant or right.constant:
            return self.call("_same", left, right)
        # As a join's condition, IS NOT DISTINCT FROM would compare every row with every other.
        blank = _ANY_VALUE.get(left.type, "0" if left.type in NUMBERS else "''")
        equal = f"coalesce({left.sql}, {blank}) = coalesce({right.sql}, {blank})"
        return Value(f"({equal} AND ({left.sql} IS NULL) = ({right.sql} IS NULL))", "boolean")

    def _indexed(self, test: str, left: Value, others: Sequence[Value], scope: Scope) -> Value:
        """A test of equality, on the bare columns where that is possible."""
        exact = test.format(left.sql, ", ".join(each.sql for each in others))
        if not scope.filtering or left.stored is None or not left.stored[1].family:
            return Value(f"({exact})", "boolean")
        (sql, column), bare = left.stored, []
        for each in others:
            if each.stored and each.stored[1].family == column.family:
                bare.append(each.stored[0])
            elif each.constant is not None and column.literals and re.fullmatch(column.literals, each.constant):
                bare.append(each.sql)
            else:
                return Value(f"({exact})", "boolean")
        # MySQL's own test ignores case, so it only narrows the search.
        return Value(f"({test.format(sql, ', '.join(bare))}{f' AND {exact}' * self.dialect.is_mysql})", "boolean")

    def _test(self, node: exp.Expr, scope: Scope) -> Value:
        def of(key: str = "this") -> Value:
            return self.value(node.args[key], scope)

        match node:
            case exp.And() | exp.Or():
                sql = f" {node.key.upper()} ".join(self.condition(each, scope) for each in node.flatten(unnest=False))
                test = Value(f"({sql})", "boolean")
            case exp.Not():
                test = Value(f"(NOT {self.condition(node.this, scope)})", "boolean")
            case exp.Is(expression=exp.Null()):
                return Value(f"({of().sql} IS{' NOT' * bool(node.args.get('negate'))} NULL)", "boolean")
            case exp.Is(expression=exp.Boolean()):
                test = self.call("_same", self.convert(of(), "boolean"), of("expression"))
            case exp.NullSafeEQ():
                test = self.same(of(), of("expression"))
            case exp.NullSafeNEQ():
                test = Value(f"(NOT {self.same(of(), of('expression')).sql})", "boolean")
            case exp.EQ():
                test = self.equal(of(), of("expression"), scope)
            case exp.NEQ() | exp.LT() | exp.LTE() | exp.GT() | exp.GTE():
                test = self._compare(_COMPARISONS[type(node)], of(), of("expression"))
            case exp.Between() if not node.args.get("symmetric"):
                low, high = self._compare(">=", of(), of("low")), self._compare("<=", of(), of("high"))
                test = Value(f"({low.sql} AND {high.sql})", "boolean")
            case exp.In() if node.args.get("query"):
                test = self.subquery(node.args["query"], scope, beside=of())
            case exp.In() if node.expressions:
                left, *others = self.alike(
                    of(), *(self.value(each, scope) for each in node.expressions), to_compare=True
                )
                test = self._indexed("{} IN ({})", left, others, scope)
            case exp.Exists():
                test = self.exists(node.this, scope)
            case exp.Like() | exp.ILike():
                test = self._like(node, scope, None)
            case exp.Escape(this=exp.Like() | exp.ILike() as like):
                node, test = like, self._like(like, scope, of("expression"))
            case exp.RegexpFullMatch():
                test = self.call("regexp_full_match", of(), of("expression"))
            case exp.StartsWith():
                test = self.call("starts_with", of(), of("expression"))
            case _:
                raise self.unknown(node)
        return Value(f"(NOT {test.sql})", "boolean") if node.args.get("negate") else test

    def _compare(self, sign: str, left: Value, right: Value) -> Value:
        sides = self.alike(left, right, to_compare=True)
        left, right = sides if sign == "<>" else (self.call("_sortable", each) for each in sides)
        return Value(f"({left.sql} {sign} {right.sql})", "boolean")

    def _like(self, node: exp.Expr, scope: Scope, escape: Value | None) -> Value:
        text, pattern = self.value(node.this, scope), self.value(node.expression, scope)
        if escape is None:  # DuckDB has no escape character unless it is given one. The servers have the backslash.
            escape = self.text("!")
            if pattern.constant is None:
                pattern = self.call("replace", pattern, escape, self.text("!!"))
            else:
                pattern = self.text(pattern.constant.replace("!", "!!"))
        elif (mark := escape.constant) and pattern.constant:  # Trino lets only wildcards, and the mark, be escaped.
            escaped = re.compile(f"{re.escape(mark)}(.)", re.DOTALL)
            pattern = self.text(escaped.sub(lambda each: each[0 if each[1] in f"%_{mark}" else 1], pattern.constant))
        if isinstance(node, exp.ILike):
            text, pattern = self.call("lower", text), self.call("lower", pattern)
        return self.call("_like", text, pattern, escape)

    def _number(self, digits: str) -> Value:
        digits = digits.replace("_", "")
        if not re.fullmatch(r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?", digits):
            raise self.dialect.refusal(f"The number {digits[:40]}")
        if "e" in digits.lower():
            return replace(self.call("_to_double", Value(digits, "double")), constant=digits)
        return Value(digits, "integer" if digits.isdigit() else "decimal", digits)

    def _arithmetic(self, node: exp.Binary, scope: Scope) -> Value:
        first, second = node.left.unnest(), node.right.unnest()
        if isinstance(node, exp.Add) and isinstance(first, exp.Interval):
            first, second = second, first
        sign = -1 if isinstance(node, exp.Sub) else 1
        if isinstance(node, exp.Add | exp.Sub) and isinstance(second, exp.Interval):
            return self._shifted(self.value(first, scope), second, sign, scope)
        left, right = self.value(node.left, scope), self.value(node.right, scope)
        if isinstance(node, exp.Add) and right.type == "date":
            left, right = right, left
        if isinstance(node, exp.Add | exp.Sub) and left.type == "date" and right.type in ("integer", "null"):
            return self.call("_plus_days", left, Value(f"(-{right.sql})", "integer") if sign < 0 else right)
        if isinstance(node, exp.Sub) and self.common_type([left, right]) == "date":
            return self.call("_days_from", right, left)
        if {left.type, right.type} & {*DAYS, "time"}:
            raise self.dialect.refusal(
                "A length of time as a value", "Use date_diff(), or subtract epoch() from epoch()."
            )
        left, right = self._passed(left, "number"), self._passed(right, "number")
        type_ = self.common_type([left, right])
        if isinstance(node, exp.Div | exp.IntDiv | exp.Mod) and not (right.constant or "").strip("-0."):
            right = Value(f"nullif({right.sql}, 0)", right.type)
        if isinstance(node, exp.IntDiv) and type_ == "integer":
            return self.call("_whole_quotient", left, right)
        if isinstance(node, exp.Div | exp.IntDiv):
            return Value(f"({self.convert(left, 'double').sql} / {right.sql})", "double")
        if isinstance(node, exp.Mod) and type_ == "double":
            quotient = self.call("trunc", Value(f"({left.sql} / {right.sql})", "double"))
            return Value(f"({left.sql} - {right.sql} * {quotient.sql})", "double")
        if isinstance(node, exp.Mul) and type_ == "integer":  # Two 32-bit columns soon overflow.
            left = self.call("_widened", left)
        operator = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Mod: "%"}[type(node)]
        return Value(f"({left.sql} {operator} {right.sql})", type_)

    def _shifted(self, moment: Value, interval: exp.Interval, sign: int, scope: Scope) -> Value:
        count, unit = self.value(interval.this, scope), interval.text("unit")
        if count.type == "text":
            if not (found := re.fullmatch(r"\s*(-?[0-9]+)\s*([A-Za-z]+)\s*", f"{count.constant} {unit}")):
                raise self.dialect.refusal("This interval", "Give one whole number and one unit.")
            count, unit = whole(int(found[1])), found[2]
        unit = self.unit(self.text(unit))
        name, sizes = ("_plus_months", MONTHS_IN) if unit in MONTHS_IN else ("_plus_seconds", _SECONDS_IN)
        if unit not in sizes:
            raise self.dialect.refusal("This interval")
        steps = f"({self.call('_widened', count).sql} * {sign * sizes[unit]})"
        return self.call(name, moment, Value(steps, "integer"))

    def _case(self, node: exp.Case, scope: Scope) -> Value:
        branches = node.args["ifs"]
        if node.this:
            subject = self.value(node.this, scope)
            tests = [self._compare("=", subject, self.value(each.this, scope)).sql for each in branches]
        else:
            tests = [self.condition(each.this, scope) for each in branches]
        default = self.value(node.args["default"], scope) if node.args.get("default") else NULL
        *results, last = self.alike(*(self.value(each.args["true"], scope) for each in branches), default)
        whens = " ".join(f"WHEN {test} THEN {result.sql}" for test, result in zip(tests, results, strict=True))
        return Value(f"CASE {whens}{f' ELSE {last.sql}' * (default != NULL)} END", last.type)

    def _cast(self, node: exp.Cast, value: Value) -> Value:
        to = _CASTS.get(node.to.this.name)
        if to is None:
            raise self.dialect.refusal(f"The type {node.to.sql('duckdb')[:40]}")
        if isinstance(node, exp.TryCast) and value.type == "text" and to != "text":
            if f"_try_{to}" not in rules():
                raise self.dialect.refusal(f"TRY_CAST to {to}", "Use CAST.")
            return self.call(f"_try_{to}", value)
        if to != "decimal":
            return self.convert(value, to)
        given = [whole(int(each.name)) for each in node.to.expressions] or [whole(18), whole(3)]
        return self.call(
            "_to_decimal", self._passed(value, "integer" if value.type == "boolean" else "any"), *[*given, whole(0)][:2]
        )

    def _applied(self, name: str, nodes: Iterable[exp.Expr | None], scope: Scope) -> Value:
        return self.call(name, *(self.value(each, scope) for each in nodes if each), clauses=scope.clauses)

    def _call(self, node: exp.Expr, scope: Scope) -> Value:
        """A function with whatever is written around it, from the outside in."""
        clauses, where, windowed = scope.clauses, None, isinstance(node, exp.Window)
        if isinstance(node, exp.Window):
            partition, frame = self._window(node, scope)
            clauses, node = replace(clauses, partition=partition, frame=frame), node.this
        if isinstance(node, exp.Filter):
            where, node = node.expression.this, node.this
        name, nodes = node.name.lower(), [each for each in node.expressions if not isinstance(each, exp.Star)]
        if isinstance(node, exp.WithinGroup) and node.this.name.lower() == "percentile_cont":
            [key] = node.expression.expressions
            fraction = node.this.expressions[0].copy()
            fraction = exp.Sub(this=exp.Literal.number(1), expression=fraction) if key.args.get("desc") else fraction
            name, nodes = "quantile_cont", [key.this, fraction]
        elif not isinstance(node, exp.Anonymous):
            raise self.unknown(node)
        if name == "epoch" and len(nodes) == 1 and isinstance(gap := nodes[0].unnest(), exp.Sub):
            end = self.value(gap.left, scope)
            if not isinstance(gap.right, exp.Interval) and (start := self.value(gap.right, scope)).type in DAYS:
                return Value(f"({self.call(name, end).sql} - {self.call(name, start).sql})", "double")
        aggregates = any(rule.aggregates for rule in rules().get(name, ()))
        inner = scope.before_grouping() if aggregates and not windowed else scope
        if nodes and isinstance(nodes[-1], exp.Order):
            keys = [self.sort_key(each, self.value(each.this, inner)) for each in nodes[-1].expressions]
            if name not in ("string_agg", "group_concat", "listagg") or not nodes[-1].this:
                raise self.dialect.refusal(f"ORDER BY inside {name}()")
            clauses, nodes[-1] = replace(clauses, order=self.order_by(keys)), nodes[-1].this
        elif aggregates and nodes and not isinstance(nodes[0], exp.Distinct) and not clauses.order:
            clauses = replace(clauses, order=self.order_by(scope.order))
        if nodes and isinstance(nodes[0], exp.Distinct):
            clauses, nodes = replace(clauses, distinct=True), [*nodes[0].expressions, *nodes[1:]]
        arguments = [self.value(each, inner) for each in nodes]
        if where:  # MySQL has no FILTER, and every aggregate here passes over a missing first argument.
            first, *rest = arguments or [whole(1)]
            arguments = [Value(f"CASE WHEN {self.condition(where, inner)} THEN {first.sql} END", first.type), *rest]
        try:
            value = self.call("count" if name == "count_star" else name, *arguments, clauses=clauses)
        except (TypeError, IndexError):
            raise self.dialect.refusal(f"{name}() with {len(arguments)} arguments") from None
        if not aggregates or windowed:
            return value
        scope.totals.append(value)
        return scope.lift(value)

    def _window(self, node: exp.Window, scope: Scope) -> tuple[str, str]:
        parts: dict[str, Any] = {}
        by_position = node.this.name.lower() in _BY_POSITION or node.args.get("spec")
        for _ in range(len(scope.windows) + 1):
            parts = {key: each for key, each in node.args.items() if each} | parts
            node = scope.windows.get(fold(node.text("alias")), node)
        values = [self.value(each, scope) for each in parts.get("partition_by") or ()]
        keys = ", ".join(each.sql for each in values if each.constant is None)
        order = [
            self.sort_key(each, self.value(each.this, scope)) for each in parts.get("order", exp.Order()).expressions
        ]
        frame = self.order_by(order or (scope.order if by_position and scope.groups is None else ())).strip()
        if self.dialect.name == "mariadb" and not keys and not frame:
            keys = MARIADB_CONSTANT  # After a window with nothing to sort by, it forgets to sort for the next.
        if spec := parts.get("spec"):
            if spec.args.get("exclude") or spec.text("kind").upper() not in ("ROWS", "RANGE"):
                raise self.dialect.refusal("This window frame")
            start, end = (self._bound(spec, side) for side in ("start", "end"))
            frame += f" {spec.text('kind').upper()} BETWEEN {start} AND {end}"
        return f"PARTITION BY {keys}" if keys else "", frame

    def _bound(self, spec: exp.Expr, side: str) -> str:
        at = spec.args.get(side) or "CURRENT ROW"
        bound = f"{at if isinstance(at, str) else at.sql()} {spec.text(f'{side}_side')}".upper().strip()
        counted = "|[0-9]+" if spec.text("kind").upper() == "ROWS" else ""
        if not re.fullmatch(f"CURRENT ROW|(UNBOUNDED{counted}) (PRECEDING|FOLLOWING)", bound):
            raise self.dialect.refusal("This window frame", "Count whole ROWS.")
        return bound
