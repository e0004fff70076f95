"""Check that text compared with a column is among that column's values, and that no figure is made up."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rapidfuzz import fuzz, process
from sqlglot import exp

from tieout.semantic.model import Entity, Field
from tieout.steps.vetting.statement import Flawed, Statement, called
from tieout.warehouse.guard.syntax import parse_query
from tieout.warehouse.quoting import identifier

_OFFERED = 8
_SMALL = 12
"""Positions and months are selected as constants, to sort by."""
_NUMBER = re.compile(r"(?<![\w.-])\d+(?:\.\d+)?(?![\w-])")
_CASES = {"lower": str.lower, "upper": str.upper, "trim": str.strip}


def check_literals(statement: Statement) -> None:
    for compared, literal in list(_comparisons(statement.tree)):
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
            offered = "" if field.sensitive else _offer(text, alike or values)
            raise Flawed(f"No row of {entity.name} has the {field.name} '{text}'.{offered}")
    for test in list(statement.tree.find_all(exp.Like)):
        _mend_pattern(statement, test)


def check_constants(statement: Statement, known: str) -> None:
    """A number that is only selected would come back as a cell, and pass for evidence."""
    tested = [each.name for test in statement.tree.find_all(exp.Predicate) for each in test.find_all(exp.Literal)]
    allowed = set(_NUMBER.findall(" ".join([known.replace(",", ""), *tested])))
    for selected in (each for select in statement.selects() for each in select.expressions):
        constant = not selected.find(exp.Column, exp.Star, exp.Anonymous, exp.Query, exp.Cast, exp.Interval)
        texts = [selected.alias, *(each.name for each in selected.find_all(exp.Literal) if constant)]
        numbers = set(_NUMBER.findall(" ".join(texts).replace(",", ""))) - allowed
        if any(float(each) > _SMALL and not re.fullmatch(r"(19|20)\d\d", each) for each in numbers):
            raise Flawed("The query selects a number that comes from no column. Work it out from the data.")


def _comparisons(tree: exp.Expr) -> Iterator[tuple[exp.Expr, exp.Expr]]:
    for test in tree.find_all(exp.EQ, exp.NEQ, exp.In, exp.Case):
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
