"""Run a remembered plan, and say it in words."""

from typing import Any, assert_never, cast

from tieout.answering.from_data import answer_query
from tieout.answering.from_evidence import reply_from
from tieout.answering.knowledge import Knowledge, Snapshot
from tieout.answering.reply import Reply
from tieout.linking.meanings import Operator
from tieout.linking.operators import operator_links
from tieout.linking.tokens import tokenize
from tieout.memory.codec import load_step
from tieout.memory.plan import Plan, Stale
from tieout.memory.planbook import Planbook
from tieout.memory.premises import seen
from tieout.parser.outcome import ChartKind, Understood
from tieout.semantic.reading import read_aloud
from tieout.semantic.rules import sourced_rules
from tieout.steps.executor import Executor
from tieout.steps.plan import CiteRule, Computation, RunQuery, RunSql, Search, Step
from tieout.store.plans import Plans


class Replayer:
    """For one principal, with the plans of their scope."""

    def __init__(self, knowledge: Knowledge, snapshot: Snapshot) -> None:
        self._knowledge, self._snapshot = knowledge, snapshot
        self.book = Planbook(
            Plans(knowledge.store, snapshot.scope), snapshot.model, snapshot.parser.linker, snapshot.library
        )

    def _steps(self, plan: Plan) -> list[Step]:
        return [load_step(step, self._predictor) for step in plan.steps]

    def replay(self, plan: Plan, executor: Executor) -> Reply:
        """Raises Stale, before any step that rests on it is run, if a premise no longer brings back the same."""
        fresh = {}
        for premise in plan.premises:
            step = load_step(premise.step, self._predictor)
            fresh[step] = executor.run(step)
            if seen(fresh[step]) != premise.seen:
                changed = "the passages" if isinstance(step, Search) else "the results"
                raise Stale(f"{changed} that it was written from have changed")
        if query := plan.query:
            assumptions = (plan.assumptions,) if plan.assumptions else ()
            return answer_query(Understood(query, 1.0, assumptions, _chart_asked_for(plan.question)), executor)
        steps = self._steps(plan)
        rules = sourced_rules([step.query for step in steps if isinstance(step, RunQuery)], executor.model)
        steps = list(dict.fromkeys([*steps, *(CiteRule(rule.name) for rule in rules)]))
        executor.plan(steps)
        return reply_from([fresh[step] if step in fresh else executor.run(step) for step in steps], executor.model)

    def in_words(self, plan: Plan) -> str:
        return " ".join(map(self._in_words, self._steps(plan)))

    def _in_words(self, step: Step) -> str:
        match step:
            case RunQuery(query):
                return read_aloud(query, self._snapshot.model)
            case RunSql(sql):
                return " ".join(sql.split())
            case Search(question):
                return f'Search the documents for "{question}".'
            case CiteRule(rule):
                return f"Cite the rule {rule}."
            case Computation():
                return f"{step.label(self._snapshot.model)}."
            case _:
                assert_never(step)

    def _predictor(self, target: str, case: dict[str, Any] | None) -> Step:
        from tieout.answering.from_predictions.predictors import Predictors
        from tieout.predictions.results import PredictRequest

        predictors = Predictors(self._knowledge, self._snapshot.principal, snapshot=self._snapshot)
        return predictors.step(PredictRequest.checked(target=target, case=case))


def _chart_asked_for(question: str) -> ChartKind | None:
    charts = [
        each for each in operator_links(tokenize(question)) if isinstance(each, Operator) and each.kind == "chart"
    ]
    return cast(ChartKind, charts[0].variant) if charts else None
