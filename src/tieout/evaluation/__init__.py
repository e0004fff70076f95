"""Ask a team's golden questions, and score the answers."""

from tieout.evaluation.cases import Case, Suite, load_suite
from tieout.evaluation.runner import evaluate
from tieout.evaluation.runs import Comparison, Outcome, Run, Summary, compare, load_run

__all__ = ["Case", "Comparison", "Outcome", "Run", "Suite", "Summary", "compare", "evaluate", "load_run", "load_suite"]
