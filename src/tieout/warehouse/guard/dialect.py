"""sqlglot's DuckDB dialect, made to write back what it read.

sqlglot is a translator: it maps calls, types and operators to portable nodes and writes a near equivalent. That can
change a result or a column's heading, and would hide from the allow-list the name of the function that really runs.
"""

from collections.abc import Callable
from typing import Any, ClassVar

from sqlglot import ErrorLevel, exp
from sqlglot.dialects.duckdb import DuckDB
from sqlglot.generator import Generator as PlainGenerator
from sqlglot.generators.duckdb import DuckDBGenerator
from sqlglot.parsers.duckdb import DuckDBParser
from sqlglot.tokenizer_core import Token, TokenType

_CALLS_WITH_KEYWORDS = ("CAST", "TRY_CAST", "EXTRACT", "OVERLAY", "POSITION", "SUBSTRING", "TRIM")
_DUCKDB_CATALOGS = ("memory", "system", "temp")
_QUOTED = (TokenType.IDENTIFIER, TokenType.STRING)
_MAX_REREAD_TOKENS = 100_000


class TooIntricate(Exception):
    """Parsing was given up."""


class _Verbatim(DuckDB):
    NORMALIZE_NOT_NULL = False

    def to_json_path(self, path: exp.Expr | None) -> exp.Expr | None:
        return path


def _power(operator: str) -> Callable[..., exp.Pow]:
    def build(**operands: Any) -> exp.Pow:
        node = exp.Pow(**operands)
        node.meta["operator"] = operator
        return node

    return build


class _Parser(DuckDBParser):
    FUNCTIONS: ClassVar = {}
    TYPE_CONVERTERS: ClassVar = {}
    FUNCTION_PARSERS: ClassVar = {name: DuckDBParser.FUNCTION_PARSERS[name] for name in _CALLS_WITH_KEYWORDS}
    NO_PAREN_FUNCTION_PARSERS: ClassVar = {
        name: parse for name, parse in DuckDBParser.NO_PAREN_FUNCTION_PARSERS.items() if name != "IF"
    }
    EXPONENT: ClassVar[dict[TokenType, Any]] = {TokenType.CARET: _power("^"), TokenType.DSTAR: _power("**")}

    _reread = 0

    def _warn_unsupported(self) -> None:
        self.raise_error("Unsupported syntax")

    def _retreat(self, index: int) -> None:
        """Some nestings make the parser try every reading of every level, which would never end."""
        self._reread += max(0, self._index - index)
        if self._reread > _MAX_REREAD_TOKENS:
            raise TooIntricate
        super()._retreat(index)

    def _parse_types(self, check_func: bool = False, *args: Any, **kwargs: Any) -> exp.Expr | None:
        start = self._index
        if check_func and self._next.token_type is TokenType.L_PAREN:
            return None  # A call such as date(x), which sqlglot would first read to its end as a type.
        node = super()._parse_types(check_func, *args, **kwargs)
        if not isinstance(node, exp.DataType):
            return node
        words = self._tokens[start : self._index]
        if all(word.text.isalnum() and word.token_type not in _QUOTED for word in words):
            node.meta["spelling"] = " ".join(word.text for word in words)
        if check_func and self._curr.token_type is TokenType.STRING:
            # Closed here, or sqlglot applies the two casts of TIMESTAMP '...'::DATE in the wrong order.
            return exp.Cast(this=self._parse_primary(), to=node)
        return node

    def _negate_range(self, this: exp.Expr | None = None) -> exp.Expr | None:
        node = super()._negate_range(this)
        if isinstance(node, exp.Not):
            node.meta["infix"] = True
        return node

    def _parse_interval_span(self, this: exp.Expr, *args: Any, **kwargs: Any) -> exp.Interval:
        start = self._index
        node = super()._parse_interval_span(this, *args, **kwargs)
        if isinstance(this, exp.Literal):
            node.set("this", this)
            node.set("fraction_in_string", None)
            if self._index == start:
                node.set("unit", None)
        return node

    def _parse_extract(self) -> exp.Expr:
        part = self._parse_var_or_string()
        if not self._match(TokenType.FROM):
            self.raise_error("Expected FROM")
        return self.expression(exp.Extract(this=part, expression=self._parse_assignment()))

    def _parse_is(self, this: exp.Expr | None) -> exp.Expr | None:
        node = super()._parse_is(this)
        if isinstance(node, exp.Not) and isinstance(node.this, exp.Is):
            node = node.this.pop()
            node.set("negate", True)
        return node

    def _parse_in(self, this: exp.Expr | None, alias: bool = False) -> exp.In:
        if self._curr.token_type is TokenType.L_BRACKET:
            return self.expression(exp.In(this=this, field=self._parse_column()))
        return super()._parse_in(this, alias)

    def _parse_map(self) -> Any:
        if self._curr.token_type is TokenType.L_PAREN:
            return exp.Anonymous(this="map", expressions=self._parse_wrapped_csv(self._parse_assignment))
        if self._curr.token_type is TokenType.L_BRACE:
            return super()._parse_map()
        return exp.column(self._prev.text)

    def _parse_simplified_pivot(self, is_unpivot: bool | None = None) -> Any:
        pivot = super()._parse_simplified_pivot(is_unpivot)
        if not pivot.expressions:
            self.raise_error("Expected ON")  # sqlglot would write it back as an UNPIVOT.
        if self._curr.token_type in (TokenType.ORDER_BY, TokenType.LIMIT):
            return self._parse_query_modifiers(exp.select("*").from_(exp.Subquery(this=pivot), copy=False))
        return pivot


class _Generator(DuckDBGenerator):
    MULTI_ARG_DISTINCT = True
    SUPPORTS_BETWEEN_FLAGS = True
    TRANSFORMS: ClassVar = {
        **{node: write for node, write in DuckDBGenerator.TRANSFORMS.items() if node is not exp.Pow},
        exp.IgnoreNulls: PlainGenerator.ignorenulls_sql,
        exp.RespectNulls: PlainGenerator.respectnulls_sql,
        exp.WithinGroup: PlainGenerator.withingroup_sql,
        exp.Join: PlainGenerator.join_sql,
        exp.Pow: lambda self, node: f"{self.sql(node, 'this')} {node.meta['operator']} {self.sql(node, 'expression')}",
        exp.StrPosition: lambda self, node: f"POSITION({self.sql(node, 'substr')} IN {self.sql(node, 'this')})",
        exp.StartsWith: lambda self, node: self.binary(node, "^@"),
        exp.Extract: lambda self, node: f"EXTRACT({self.sql(node, 'this')} FROM {self.sql(node, 'expression')})",
        exp.CurrentDate: lambda *_: "current_date",
        exp.CurrentTimestamp: lambda *_: "current_timestamp",
    }

    def not_sql(self, expression: exp.Not) -> str:
        """Moved to the front, the NOT of `a NOT IN (1) = b` would take in more than it did."""
        test = expression.this
        if not expression.meta.get("infix"):
            return super().not_sql(expression)
        if isinstance(test, exp.In | exp.Between) and not test.args.get("unnest"):
            return f"{self.sql(test.this.pop())} NOT{self.sql(test)}"
        return f"({super().not_sql(expression)})"

    def paren_sql(self, expression: exp.Paren) -> str:
        """This and `case_sql` spend fewer lines than sqlglot does when it indents."""
        inner = self.sql(expression, "this")
        return f"(\n{self.indent(inner)}\n)" if self.pretty and "\n" in inner else f"({inner})"

    def case_sql(self, expression: exp.Case) -> str:
        lines = [f"CASE {self.sql(expression, 'this')}".rstrip()]
        lines += (f"WHEN {self.sql(each, 'this')} THEN {self.sql(each, 'true')}" for each in expression.args["ifs"])
        lines += [f"ELSE {default}", "END"] if (default := self.sql(expression, "default")) else ["END"]
        if self.pretty and self.too_wide(lines):
            return self.indent("\n".join(lines), skip_first=True, skip_last=True)
        return " ".join(lines)

    def datatype_sql(self, expression: exp.DataType) -> str:
        return expression.meta.get("spelling") or super().datatype_sql(expression)

    def table_parts(self, expression: exp.Table) -> str:
        """The tables of a file called temp.sqlite are in a schema that DuckDB would take for its own catalog."""
        ambiguous = expression.db.lower() in _DUCKDB_CATALOGS
        return "memory." * ambiguous + super().table_parts(expression)


_DIALECT = _Verbatim()


def tokenize(sql: str) -> list[Token]:
    return _DIALECT.tokenize(sql)


def parse(tokens: list[Token], sql: str) -> exp.Expr:
    (tree,) = _Parser(dialect=_DIALECT).parse(tokens, sql)
    assert tree is not None
    return tree


def generate(tree: exp.Expr, *, pretty: bool) -> str:
    generator = _Generator(dialect=_DIALECT, comments=False, unsupported_level=ErrorLevel.RAISE, pretty=pretty)
    return generator.generate(tree, copy=False)


def survives_indenting(tree: exp.Expr) -> bool:
    """Indenting works on lines of text, so it could reach into a string or a name that has line breaks."""
    texts = (value for node in tree.walk() for value in node.args.values() if isinstance(value, str))
    return all(text.isprintable() and _Generator.SENTINEL_LINE_BREAK not in text for text in texts)
