"""Text to tree and back, within stated limits and with no change of meaning."""

import sys

from sqlglot import exp
from sqlglot.errors import ParseError, SqlglotError
from sqlglot.tokenizer_core import Token, TokenType

from tieout.errors import LimitExceeded, QueryError, QueryRefused
from tieout.warehouse.guard import dialect

MAX_SQL_CHARS = 200_000
MAX_NESTING = 64
"""Brackets and CASE expressions inside one another."""
MAX_DEPTH = 900
"""Levels of the tree, which a chain like a + b + c adds to. DuckDB itself stops at 1,000."""

# On some broken SQL, sqlglot builds a tree with parts missing and then trips over it.
_MALFORMED = (AttributeError, IndexError, TypeError, ValueError)
_UNREADABLE = "The SQL could not be read: it has a syntax error."
_SET_OUT_CHARS = range(100, 20_000)
_SHALLOW_TOKENS = MAX_DEPTH // 4
_FRAMES_NEEDED = 5_000
_OPENERS = {TokenType.L_PAREN, TokenType.L_BRACKET, TokenType.L_BRACE, TokenType.CASE}
_CLOSERS = {TokenType.R_PAREN, TokenType.R_BRACKET, TokenType.R_BRACE, TokenType.END}
_QUERY_STARTS = {TokenType.SELECT, TokenType.WITH, TokenType.FROM, TokenType.VALUES, TokenType.L_PAREN}
_QUERY_STARTS |= {TokenType.PIVOT, TokenType.UNPIVOT, TokenType.TABLE}


class SqlTooLarge(QueryRefused, LimitExceeded):
    """The SQL is longer or deeper than the guard reads."""


def parse_query(sql: str) -> exp.Expr:
    if len(sql) > MAX_SQL_CHARS:
        raise SqlTooLarge(f"The SQL has {len(sql):,} characters; the limit is {MAX_SQL_CHARS:,}.")
    # sqlglot spends about 30 frames on a bracket, so Python's default of 1,000 is under MAX_NESTING.
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES_NEEDED))
    try:
        tokens = _one_query(dialect.tokenize(sql))
        _limit_nesting(tokens)
        tree = dialect.parse(tokens, sql)
        if len(tokens) > _SHALLOW_TOKENS:
            _limit_depth(tree)
    except dialect.TooIntricate:
        raise SqlTooLarge("The SQL nests too intricately to be read. Name some steps with WITH.") from None
    except SqlglotError as error:
        if isinstance(error.__cause__ or error.__context__, RecursionError):
            raise _too_deep() from None
        raise QueryError(f"The SQL could not be read: {_cause(error)}") from None
    except RecursionError:
        raise _too_deep() from None
    except _MALFORMED:
        raise QueryError(_UNREADABLE) from None
    return tree


def regenerate(tree: exp.Expr, written_chars: int) -> str:
    """SQL too long for one line is set out a clause to a line, for whoever reads it in an answer."""
    try:
        return dialect.generate(tree, pretty=written_chars in _SET_OUT_CHARS and dialect.survives_indenting(tree))
    except SqlglotError as error:
        raise QueryRefused(f"This SQL is not supported: {_cause(error)}") from None
    except RecursionError:
        raise _too_deep() from None
    except _MALFORMED:
        raise QueryError(_UNREADABLE) from None


def _one_query(tokens: list[Token]) -> list[Token]:
    while tokens and tokens[-1].token_type is TokenType.SEMICOLON:
        tokens.pop()
    if not tokens:
        raise QueryError("There is no SQL to run.")
    if any(token.token_type is TokenType.SEMICOLON for token in tokens):
        raise QueryRefused("Only one statement can run at a time.")
    if tokens[0].token_type not in _QUERY_STARTS:
        raise QueryRefused(f"Only a read-only SELECT can run, and this starts with {tokens[0].text[:40]}.")
    return tokens


def _limit_nesting(tokens: list[Token]) -> None:
    nesting = 0
    for token in tokens:
        nesting = max(0, nesting + (token.token_type in _OPENERS) - (token.token_type in _CLOSERS))
        if nesting > MAX_NESTING:
            raise SqlTooLarge(f"The SQL nests more than {MAX_NESTING} levels deep. Name some steps with WITH.")


def _limit_depth(tree: exp.Expr) -> None:
    level = [tree]
    for _ in range(MAX_DEPTH):
        level = [child for node in level for child in node.iter_expressions()]
        if not level:
            return
    raise _too_deep()


def _too_deep() -> SqlTooLarge:
    return SqlTooLarge(f"The SQL chains more than {MAX_DEPTH} operations. Use IN for a long list of alternatives.")


def _cause(error: SqlglotError) -> str:
    if isinstance(error, ParseError) and error.errors:
        first = error.errors[0]
        return f'syntax error near "{first["highlight"][:40]}" (line {first["line"]}, column {first["col"]}).'
    return str(error.__cause__ or error).partition("\n")[0][:200]
