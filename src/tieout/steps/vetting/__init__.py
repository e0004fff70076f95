"""Check SQL that a language model wrote for what the guard lets through and would still be wrong.

Each check mends what is certain and says so, or raises Flawed with the remedy.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqlglot import exp

from tieout.semantic.model import Rule
from tieout.semantic.reading.constants import listed
from tieout.steps.plan import Data
from tieout.steps.vetting.definitions import expanded, rules_used, with_rules_as_fields
from tieout.steps.vetting.keys import check_joins
from tieout.steps.vetting.literals import check_constants, check_literals
from tieout.steps.vetting.multiplying import check_totals
from tieout.steps.vetting.naming import mend_columns, mend_tables
from tieout.steps.vetting.statement import Flawed, Statement, written
from tieout.warehouse.guard.syntax import parse_query

__all__ = ["Flawed", "Statement", "Vetted", "vet", "without_thoughts"]

_CHECKS = (mend_tables, mend_columns, check_literals, check_joins, check_totals)
_READ_OUT_CHARS = 300
_THOUGHTS = re.compile(r"<(think|thinking|reasoning)>.*?(</\1>|\Z)|\A(?:(?!<think).)*?</think(ing)?>", re.DOTALL | re.I)
_FENCED = re.compile(r"```(?:[a-z]*\n|sql\b)?(.*?)(?:```|\Z)", re.DOTALL | re.I)


@dataclass(frozen=True)
class Vetted:
    sql: str
    """Ready for the guard, with derived fields and rules written out."""
    statement: Statement
    """As mended, in the semantic model's names."""
    rules: tuple[Rule, ...]
    """Those that it applies."""

    def condition(self) -> str:
        """Its WHERE clause, with each rule's own condition in place of its name."""
        tree, rules = self.statement.tree.copy(), {rule.name: rule for rule in self.rules}
        if not isinstance(tree, exp.Select) or any(
            tree.args.get(name) for name in ("group", "having", "order", "limit")
        ):
            raise Flawed("Give only a condition, as it would follow WHERE.")
        for column in [each for each in tree.find_all(exp.Column) if each.name in rules]:
            column.replace(exp.paren(parse_query(f"SELECT {rules[column.name].where}").expressions[0]))
        return written(tree.args["where"].this)

    def reading(self) -> str:
        """The tables that it reads and the rows that it keeps."""
        tables = dict.fromkeys(each.entity.name for each in self.statement.all_sources() if each.entity)
        tests = [written(each.this) for each in self.statement.tree.find_all(exp.Where, exp.Having)]
        where = f", where {'; '.join(tests)}" if tests and sum(map(len, tests)) < _READ_OUT_CHARS else ""
        return f"From {listed(list(tables)) or 'the data'}{where}."


def vet(sql: str, data: Data, values: Callable[[str, str], Sequence[str]], known: str = "") -> Vetted:
    """`values` gives a stored text column's values, and `known` is the text that a constant may be taken from."""
    model = with_rules_as_fields(data.model)

    def has_rows(probe: Statement) -> bool:
        return bool(data.fetch_sql(expanded(probe), 1).rows)

    statement = Statement(parse_query(bare_sql(sql)), model, values, has_rows)
    check_constants(statement, known)
    for check in _CHECKS:
        check(statement)
    return Vetted(expanded(statement), statement, rules_used(statement))


def without_thoughts(text: str) -> str:
    """
    >>> without_thoughts("<think>Perhaps 7.</think>Yes."), without_thoughts("Hm.</think>No. <think>But")
    ('Yes.', 'No. ')
    """
    return _THOUGHTS.sub("", text)


def bare_sql(sql: str) -> str:
    r"""
    >>> bare_sql("<think>a ```b```</think>Here it is:\n```sql\nSELECT `a b` FROM t;\n```")
    'SELECT "a b" FROM t;'
    """
    text = without_thoughts(sql)
    text = fenced[1] if (fenced := _FENCED.search(text)) else text
    return re.sub(r"""('[^']*'|"[^"]*")|`([^`"]*)`""", lambda match: match[1] or f'"{match[2]}"', text).strip()
