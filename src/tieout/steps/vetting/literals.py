"""Check that text compared with a column is among that column's values, and that no figure is made up."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from rapidfuzz import fuzz, process
from sqlglot import exp

from tieout.semantic.model import Entity, Field
from tieout.semantic.privacy import is_sensitive
from tieout.steps.vetting.statement import Flawed, Statement, called
from tieout.warehouse.guard.syntax import parse_query
from tieout.warehouse.quoting import identifier

_OFFERED = 8
_SMALL = 12
"""Positions and months are selected as constants, to sort by."""
_YEARS = range(1900, 2100)
_MAX_DEPTH = 10
_NUMBER = re.compile(r"(?<![\w.-])\d+(?:\.\d+)?(?![\w-])")
_CASES: dict[str, Callable[[str], str]] = {"lower": str.lower, "upper": str.upper, "trim": str.strip}


def check_literals(statement: Statement) -> None:
    for compared, literal in list(_comparisons(statement.tree)):
        if called(compared) in ("coalesce", "ifnull") and literal not in compared.expressions:
            compared = compared.expressions[0] if compared.expressions else compared
        recased = _CASES.get(called(compared))
        origin = statement.origin(compared.expressions[0] if recased and compared.expressions else compared)
        if origin is None or origin[1].kind != "text":
            continue
        entity, field = origin
        stored = statement.values(entity.name, field.name) if field.sql is None else field.values
        values, text = list(dict.fromkeys(map(recased, stored))) if recased else stored, literal.name
        if not text or text in values:
            continue
        if len(alike := [value for value in values if _folded(value) == _folded(text)]) == 1:
            literal.replace(exp.Literal.string(alike[0]))
            statement.mended.append(f'Read "{text}" as "{alike[0]}".')
        elif alike or not _is_stored(statement, entity, field, text, called(compared)):
            offered = "" if is_sensitive(field) else _offer(text, alike or values)
            raise Flawed(f"No row of {entity.name} has the {field.name} '{text}'.{offered}")
    for test in list(statement.tree.find_all(exp.Like)):
        _mend_pattern(statement, test)


def check_constants(statement: Statement, known: str) -> None:
    """A number that is only selected would come back as a cell, and pass for evidence."""
    allowed = {100, *map(float, _NUMBER.findall(known.replace(",", "")))}
    branches = [statement.tree]
    for query in (each.unnest() for each in branches):
        branches += [query.this, query.expression] if isinstance(query, exp.SetOperation) else []
        for selected in query.expressions if isinstance(query, exp.Select) else ():
            for number in _constants(statement, selected):
                if number > _SMALL and number not in allowed and number not in _YEARS:
                    raise Flawed("The query selects a number that comes from no column. Work it out from the data.")


def _constants(statement: Statement, node: exp.Expr | None, depth: int = 0) -> list[float]:
    """The numbers that an expression is made of, if it is made of nothing else."""
    if isinstance(node, exp.Column) and depth < _MAX_DEPTH and (holders := statement.holders(node)):
        return _constants(statement, statement.behind(holders[0], node.name), depth + 1)
    if isinstance(node, exp.Literal):
        return [float(text)] if _NUMBER.fullmatch(text := node.name.replace(",", "")) else []
    if isinstance(node, exp.Alias | exp.Paren | exp.Cast | exp.Neg):
        return _constants(statement, node.this, depth)
    if node and (isinstance(node, exp.Binary) or called(node) in ("max", "min", "avg", "any_value", "round")):
        parts = [_constants(statement, each, depth) for each in node.iter_expressions()]
        return [number for part in parts for number in part] if all(parts) else []
    return []


def _comparisons(tree: exp.Expr) -> Iterator[tuple[exp.Expr, exp.Expr]]:
    for test in tree.find_all(exp.EQ, exp.NEQ, exp.In, exp.Case, exp.Like, exp.ILike):
        if isinstance(test, exp.Like | exp.ILike) and re.search("[%_]", test.expression.name):
            continue
        if isinstance(test, exp.In):
            pairs = [(test.this, each) for each in test.expressions]
        elif isinstance(test, exp.Case):
            pairs = [(test.this, each.this) for each in test.args["ifs"] if test.this]
        else:
            pairs = [(test.this, test.expression), (test.expression, test.this)]
        yield from ((compared, literal) for compared, literal in pairs if literal.is_string)


def _mend_pattern(statement: Statement, test: exp.Like) -> None:
    """LIKE ignores case in the dialects that models know best."""
    origin, pattern = statement.origin(test.this), test.expression
    if origin and origin[1].sql is None and pattern.is_string:
        values, text = statement.values(origin[0].name, origin[1].name), pattern.name.strip("%")
        if not any(text in value for value in values) and any(text.lower() in value.lower() for value in values):
            test.replace(exp.ILike(**test.args))


def _is_stored(statement: Statement, entity: Entity, field: Field, text: str, function: str) -> bool:
    """The known values may be a sample, so the data has the last word."""
    column, value = identifier(field.name), exp.Literal.string(text).sql("duckdb")
    probe = f"SELECT 1 FROM {identifier(*entity.path)} WHERE {function}({column}) = {value} LIMIT 1"
    return statement.has_rows(replace(statement, tree=parse_query(probe)))


def _offer(text: str, values: Sequence[str]) -> str:
    if len(values) > _OFFERED:
        nearest = process.extract(text, values, scorer=fuzz.WRatio, processor=str.lower, limit=_OFFERED)
        return f" The nearest values are {', '.join(repr(value) for value, _, _ in nearest)}."
    return f" Its values are {', '.join(map(repr, values))}." if values else ""


def _folded(text: str) -> str:
    return " ".join(text.replace("_", " ").casefold().split())
