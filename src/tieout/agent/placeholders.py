"""Keep a model's SQL from taking apart the value that a placeholder stands for."""

from sqlglot import exp

from tieout.agent.masking import Mask
from tieout.errors import QueryError
from tieout.semantic.model import SemanticModel
from tieout.semantic.privacy import is_sensitive
from tieout.steps.vetting import Flawed, bare_sql
from tieout.steps.vetting.statement import Statement, ancestors, called
from tieout.warehouse.guard.syntax import parse_query

_MATCHING = (exp.EQ, exp.NEQ, exp.In, exp.Like, exp.ILike)
_RECASING = ("lower", "upper", "trim")


def check_placeholders(sql: str, mask: Mask, model: SemanticModel) -> None:
    """`sql` is as the model wrote it. Once restored, a value is a constant like any other, and nothing masks it."""
    if not mask.kinds_in(sql):
        return
    try:
        statement = Statement(parse_query(bare_sql(mask.quote_sql(sql))), model)
    except QueryError:
        return  # Vetting says what is wrong with it.
    for literal in statement.tree.find_all(exp.Literal):
        if mask.kinds_in(literal.name) and not _is_compared(literal, statement, mask):
            raise Flawed("A placeholder can only be compared with a column that holds such values.")


def _is_compared(literal: exp.Literal, statement: Statement, mask: Mask) -> bool:
    wrappers = (exp.Paren, exp.Cast, exp.DPipe)
    test = next(each for each in ancestors(literal) if not (isinstance(each, wrappers) or called(each) in _RECASING))
    if not isinstance(test, exp.Predicate):
        return False
    origins = [statement.origin(each) for each in test.find_all(exp.Column)]
    chosen = any(each.name.strip("%") and not mask.kinds_in(each.name) for each in test.find_all(exp.Literal))
    # A card number or an address may be looked for in any text.
    is_sought = isinstance(test, _MATCHING) and "HIDDEN" not in mask.kinds_in(literal.name)
    return bool(origins) and not chosen and all(each and (is_sought or is_sensitive(each[1])) for each in origins)
