"""Hold a tiny model's SQL to the question: it must use every linked word, and do nothing that no word asks for."""

from sqlglot import exp

from tieout.agent.tiny.agreement import additions, omissions
from tieout.agent.tiny.agreement.sides import Asked, Done
from tieout.agent.tiny.clues import Clues
from tieout.steps.vetting.statement import Statement

_CHECKS = (
    omissions.words,
    omissions.operators,
    omissions.ranking,
    additions.filters,
    additions.totals,
    additions.groups,
)


def objection(statement: Statement, clues: Clues) -> str | None:
    """The first way in which they disagree, as a hint for the next attempt."""
    if not isinstance(statement.tree, exp.Select):
        return "Write one SELECT."
    done = Done(statement, statement.tree, clues.graph)
    asked = Asked(clues, statement.model, done.grain)
    return next((found for check in _CHECKS for found in check(asked, done)), None)
