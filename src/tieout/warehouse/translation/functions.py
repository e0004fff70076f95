"""Calls and conversions between typed values, by the rules of functions.toml."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from datetime import datetime, time
from functools import cache, reduce
from typing import cast

from sqlglot import exp

from tieout.errors import QueryError
from tieout.warehouse.guard.syntax import parse_query
from tieout.warehouse.translation.rules import Rule, rules
from tieout.warehouse.translation.scope import Clauses, Scope
from tieout.warehouse.translation.values import DAYS, NUMBERS, Dialect, Type, Value

NULL = Value("NULL", "null")
NO_CLAUSES = Clauses()
MARIADB_CONSTANT = "(RAND() < 0)"
"""The same on every row, in a way that its optimiser does not see through."""
_PLACEHOLDER = re.compile(r"\$(distinct|order|over|partition|window|[abc])")
_WIDENING: tuple[tuple[Type, ...], ...] = (("boolean", *NUMBERS), DAYS)
_TYPE_NAMES = {"integer": "BIGINT", "text": "VARCHAR"}
_UNITS = ("year", "quarter", "month", "week", "day", "hour", "minute", "second")
# The engines' regular expressions agree on classes, groups, counts and anchors, and on little else.
_UNCOMMON_PATTERN = re.compile(r"\\[^\WdswDSW]|\(\?[^:]|[*+?}]\?|\[:")
_DATE_CODES = {
    **{"Y": ("YYYY", "%Y"), "y": ("YY", "%y"), "m": ("MM", "%m"), "d": ("DD", "%d"), "j": ("DDD", "%j")},
    **{"-m": ("FMMM", "%c"), "-d": ("FMDD", "%e"), "G": ("IYYY", "%x"), "V": ("IW", "%v"), "%": ("%", "%%")},
    **{"A": ("FMDay", "%W"), "a": ("Dy", "%a"), "B": ("FMMonth", "%M"), "b": ("Mon", "%b"), "p": ("AM", "%p")},
    **{"H": ("HH24", "%H"), "I": ("HH12", "%h"), "M": ("MI", "%i"), "S": ("SS", "%s"), "f": ("US", "%f")},
}
"""For each of strftime's codes, PostgreSQL's, and that of MySQL and Trino."""


class Functions(ABC):
    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect

    @abstractmethod
    def value(self, node: exp.Expr, scope: Scope) -> Value: ...

    def text(self, text: str) -> Value:
        return Value(self.dialect.text(text), "text", text)

    def call(self, name: str, *arguments: Value, clauses: Clauses = NO_CLAUSES) -> Value:
        if special := self._special(name):
            return special(*arguments)
        self._require_common_meaning(name, arguments)
        known = [*(rules().get(f"{name}_over", ()) if clauses.frame is not None else ()), *rules().get(name, ())]
        rule = next((rule for rule in known if rule.fits(arguments)), None)
        if rule is None:  # A quoted constant takes whatever type is wanted of it.
            untyped = [NULL if each.type == "text" and each.constant is not None else each for each in arguments]
            rule = next((rule for rule in known if rule.fits(untyped)), None)
        if rule is None or not (rule.native(self.dialect) or "means" in rule.forms):
            types = ", ".join(each.type for each in arguments)
            what = f"Turning {types} into {name[4:]}" if name.startswith("_to_") else f"{name}({types})"
            raise self.dialect.refusal(what.lstrip("_"))
        given = [self._passed(value, wanted) for value, wanted in zip(arguments, rule.takes, strict=True)]
        if template := rule.native(self.dialect):
            gives = given[0].type if rule.gives == "same" else cast(Type, rule.gives)
            return Value(self._filled(name, rule, template, given, clauses), gives)
        scope = Scope(aliases=dict(zip("abc", given, strict=False)), clauses=clauses)
        return self.value(_definition(rule.forms["means"]), scope)

    def convert(self, value: Value, to: Type) -> Value:
        if value.type == to or to == "null":
            return value
        if value.type == "null":
            return self.call("_null", Value("NULL", to))
        if value.type == "text" and value.constant is not None and (read := self._read(value.constant, to)):
            return read
        if (value.type, to) == ("integer", "decimal"):
            return Value(value.sql, to)
        if value.type == "boolean" and to in ("decimal", "double"):
            return self.convert(self.convert(value, "integer"), to)
        return self.call(f"_to_{to}", value)

    def alike(self, *values: Value, to_compare: bool = False) -> list[Value]:
        """The values in the type that they have in common. Numbers, and days, can be compared as they are."""
        common = self.common_type(values)
        kept: Sequence[Type] = (NUMBERS if common in NUMBERS else DAYS) if to_compare else ()
        return [value if value.type in kept else self.convert(value, common) for value in values]

    def common_type(self, values: Sequence[Value]) -> Type:
        types = {value.type for value in values} - {"null"}
        if len(types) < 2:
            return types.pop() if types else "null"
        if "text" in types and types & set(NUMBERS):
            whole = all((each.constant or "").lstrip("-").isdigit() for each in values if each.type == "text")
            types |= set() if whole else {"double"}
        types -= {"text"}
        for family in (*_WIDENING, tuple(types)[:1]):
            if types <= set(family):
                return max(types, key=family.index)
        raise QueryError(f"Values of these types cannot be mixed: {', '.join(sorted(types))}.")

    def _passed(self, value: Value, wanted: str) -> Value:
        if wanted == "any" or value.type in {"number": NUMBERS, "decimal": NUMBERS, "day": DAYS}.get(wanted, ()):
            return value
        to = {"number": "double" if value.type == "text" else "integer", "day": "timestamp"}.get(wanted, wanted)
        return self.convert(value, cast(Type, to))

    def _filled(self, name: str, rule: Rule, template: str, given: Sequence[Value], clauses: Clauses) -> str:
        used = set(_PLACEHOLDER.findall(template))
        windowed = clauses.frame is not None
        if rule.aggregates:
            frames = {"over"} if clauses.frame else {"over", "partition"}
            if windowed and (not used & frames or clauses.distinct):
                raise self.dialect.refusal(f"{name.lstrip('_')}() over this window")
            if clauses.distinct and "distinct" not in used and name not in ("min", "max"):
                raise self.dialect.refusal(f"{name.lstrip('_')}(DISTINCT)")
        over = f" OVER ({f'{clauses.partition} {clauses.frame}'.strip()})" if windowed else ""
        parts = dict(zip("abc", (each.sql for each in given), strict=False))
        parts |= {"over": over, "window": over, "partition": clauses.partition, "order": clauses.order}
        if self.dialect.name == "mariadb" and clauses.frame == "":  # It will not rank with no order.
            parts["window"] = f" OVER ({clauses.partition} ORDER BY {MARIADB_CONSTANT})"
        parts["distinct"] = "DISTINCT " * clauses.distinct
        return _PLACEHOLDER.sub(lambda found: parts[found[1]], template)

    def _read(self, text: str, to: Type) -> Value | None:
        """A quoted constant as another type. It is read here, since each engine reads text in its own way."""
        text = text.strip()
        if to in NUMBERS and re.fullmatch(r"-?[0-9]+", text):
            return self.convert(Value(f"({text})", "integer", text), to)
        if to == "double" and text.lower() == "nan":
            return self.call("_nan")
        if to == "boolean" and text.lower() in ("true", "false"):
            return Value(text.upper(), to)
        try:
            if to == "time":
                return Value(f"TIME '{time.fromisoformat(text).replace(tzinfo=None)}'", to)
            if to in DAYS:
                moment = datetime.fromisoformat(re.sub(r"(?<=-)(\d)\b", r"0\1", text))
                if moment.tzinfo:
                    raise self.dialect.refusal("A time with a zone", "Give it in UTC, with none.")
                return Value(f"DATE '{moment.date()}'" if to == "date" else f"TIMESTAMP '{moment}'", to)
        except ValueError:
            raise QueryError(f'"{text[:40]}" is not a {to}. Write it as in 2024-12-31 or 23:59:00.') from None
        return None

    def _require_common_meaning(self, name: str, arguments: Sequence[Value]) -> None:
        second = arguments[1].constant if len(arguments) > 1 else ""
        if name.startswith("regexp_") and (second is None or _UNCOMMON_PATTERN.search(second)):
            advice = "Give a constant pattern with no flags, lazy counts, or escapes other than \\d, \\s and \\w."
            raise self.dialect.refusal("This regular expression", advice)
        if name in ("ltrim", "rtrim") and self.dialect.is_mysql and (second is None or len(second) > 1):
            raise self.dialect.refusal("Trimming several different characters")

    def _special(self, name: str) -> Callable[..., Value] | None:
        """The functions that take any number of arguments, or whose constant arguments choose a rule."""
        match name:
            case "coalesce":
                return lambda *values: self._plain(name, self.alike(*values))
            case "nullif":
                return self._nullif
            case "greatest" | "least":
                return lambda *values: self._extreme(name, self.alike(*values))
            case "concat":
                return lambda *values: self._concat_ws(self.text(""), *values)
            case "concat_ws":
                return self._concat_ws
            case "strftime":
                return self._strftime
            case "date_part" | "datepart":
                return lambda unit, *of: self.call(self.unit(unit), *of)
            case "date_trunc" | "datetrunc":
                return lambda unit, *of: self.call(f"_start_of_{self.unit(unit)}", *of)
            case "date_diff" | "datediff":
                return lambda unit, *of: self.call(f"_{self.unit(unit)}s_between", *of)
            case "typeof":
                return lambda value: self.text(_TYPE_NAMES.get(value.type, value.type.upper()))
        return None

    def unit(self, value: Value) -> str:
        unit = (value.constant or "").lower().removesuffix("s")
        if unit not in (*_UNITS, "dow", "isodow", "doy", "dayofweek", "dayofyear", "isoyear", "epoch"):
            raise self.dialect.refusal(f'The unit of time "{unit[:20]}"', f"Use one of {', '.join(_UNITS)}.")
        return unit

    def _plain(self, name: str, values: Sequence[Value]) -> Value:
        if len(values) == 1:
            return values[0]
        return Value(f"{name}({', '.join(each.sql for each in values)})", values[0].type)

    def _nullif(self, value: Value, other: Value) -> Value:
        first, second = self.alike(value, other, to_compare=True)
        if first == value:
            return self._plain("nullif", (first, second))
        return Value(f"CASE WHEN {first.sql} = {second.sql} THEN NULL ELSE {value.sql} END", value.type)

    def _extreme(self, name: str, values: list[Value]) -> Value:
        """Missing values are passed over, which MySQL and Trino do not do."""
        if self.dialect.name != "postgresql":
            return self._plain(name, [self._plain("coalesce", values[at:] + values[:at]) for at in range(len(values))])
        found = self._plain(name, [self.call("_sortable", each) for each in values])
        return Value(f'({found.sql} COLLATE "default")', "text") if found.type == "text" else found

    def _concat_ws(self, *values: Value) -> Value:
        return self._plain("concat_ws", [self.convert(each, "text") for each in values])

    def _strftime(self, moment: Value, form: Value) -> Value:
        moment, form = (form, moment) if form.type in DAYS else (moment, form)
        codes = re.findall(r"%(-?.)|([^%]+)", form.constant or "%?", re.DOTALL)
        if any(code and code not in _DATE_CODES for code, _ in codes):
            raise self.dialect.refusal("This date format", f"Use the codes %{', %'.join(_DATE_CODES)}.")
        if self.dialect.name == "postgresql":
            quoted = ('"' + re.sub(r'(["\\])', r"\\\1", plain) + '"' for _, plain in codes)
            parts = [
                _DATE_CODES[code][0] + '""' if code else each for (code, _), each in zip(codes, quoted, strict=True)
            ]
        else:
            parts = [_DATE_CODES[code][1] if code else plain for code, plain in codes]
        return self.call("_format", moment, self.text("".join(parts)))

    def joined(self, *values: Value) -> Value:
        return reduce(lambda a, b: self.call("_joined", a, b), (self.convert(each, "text") for each in values))


@cache
def _definition(sql: str) -> exp.Expr:
    definition: exp.Expr = parse_query(f"SELECT {sql}").expressions[0]
    return definition
