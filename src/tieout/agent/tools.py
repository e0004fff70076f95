"""The strong tier's tools. Each runs the same steps as the parser, and its docstring is what the model reads."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

from pydantic_ai import ModelRetry

from tieout.agent.casefile import Casefile, Exhibit, Listener, rows_where
from tieout.agent.looking import look_up
from tieout.agent.masking import Mask
from tieout.agent.placeholders import check_placeholders
from tieout.agent.showing import show_error, show_exhibit, show_passage
from tieout.answer import Cell
from tieout.errors import DataInDoubt, QueryStopped, TieoutError
from tieout.events import Todo
from tieout.parser.outcome import Ambiguous, NotUnderstood, Understood
from tieout.semantic.reading import read_aloud
from tieout.semantic.rules import StaleRule, sourced_rules
from tieout.steps.evidence import Computed
from tieout.steps.explain import explain_step
from tieout.steps.forecast import forecast_step
from tieout.steps.plan import Computation, RunQuery

Shown = dict[str, Any]

_PASSAGES = 4
_TODOS = 10


class Tools:
    def __init__(self, case: Casefile, mask: Mask, listener: Listener) -> None:
        self._case, self._mask, self._listener = case, mask, listener
        self._model, self._executor = case.executor.model, case.executor

    def offered(self) -> list[Callable[..., Any]]:
        """Only those that this workspace has a use for."""
        entities = self._model.entities.values()
        tools: list[Callable[..., Any]] = [self.plan]
        tools += [self.query, self.sql, self.look_up] if entities else []
        tools += [self.explain, self.forecast] if any(each.time for each in entities) else []
        tools += [self.predict] if self._case.predictors else []
        return tools + ([self.search] if self._case.documents else [])

    def plan(self, todos: list[Todo]) -> str:
        """Show the user your whole to-do list. Send it again, beside other calls, whenever it changes."""
        said = [Todo(text=self._words(each.text), status=each.status) for each in todos[:_TODOS]]
        self._executor.timeline.plan({}, said)
        return "Shown."

    def query(self, question: str) -> Shown:
        """Answer one short, self-contained question about the tables, such as a count, total, ranking or trend."""
        with self._step():
            outcome = self._case.parser.parse(self._mask.restore(question), previous=None, run=self._executor.fetch)
            if not isinstance(outcome, Understood):
                reason = outcome.reason if isinstance(outcome, NotUnderstood) and not self._mask.on else ""
                unsure = (
                    "It can be read in several ways." if isinstance(outcome, Ambiguous) else "It was not understood."
                )
                return {"not_answered": f"{reason or unsure} Use sql."}
            rules, step = self._case.cite(sourced_rules(outcome.query, self._model)), RunQuery(outcome.query)
            exhibit = self._case.file(Exhibit("", step, self._executor.run(step), "", outcome.assumptions, rules))
            shown = self._show(exhibit)
            return {"reading": self._mask.text(read_aloud(outcome.query, self._model)), **shown}

    def sql(self, sql: str, purpose: str = "") -> Shown:
        """Run one SELECT.

        Args:
            purpose: What the result shows, in a few words for the user.
        """
        restored = self._mask.restore_sql(sql)
        with self._step(restored):
            check_placeholders(sql, self._mask, self._model)
            return self._show(self._case.run_sql(self._case.vet(restored), self._words(purpose)))

    def look_up(self, text: str = "", table: str | None = None, column: str | None = None) -> Shown:
        """Find tables, columns and values by text. Add a table to describe it, and a column to list its values."""
        given = {"text": self._mask.restore(text), "table": table, "column": column}
        with self._step(), self._executor.timeline.call("look_up", "Look up names and values", given):
            return look_up(self._case, self._mask, self._mask.restore(text), table, column)

    def search(self, text: str) -> Shown:
        """Find the passages of the documents that are closest to a question."""
        with self._step():
            return self.passages(text)

    def passages(self, text: str) -> Shown:
        found = self._case.search(self._mask.restore(text)).citations[:_PASSAGES]
        return {"passages": self._mask.data([show_passage(each, self._case) for each in found])}

    def predict(
        self,
        target: str,
        where: str | None = None,
        case: dict[str, Cell] | None = None,
        top: int = 10,
        lowest: bool = False,
    ) -> Shown:
        """Score and rank stored rows, or one described case, with reasons.

        Args:
            target: A listed predictor, as TABLE.COLUMN.
            where: A SQL condition on that table, choosing the rows.
            case: In place of where, {column: value} of a case. Leave out what was not stated.
        """
        from tieout.predictions.results import PredictRequest

        stated = case and {name: self._mask.restore(v) if isinstance(v, str) else v for name, v in case.items()}
        with self._step(where or ""):
            assert self._case.predict
            where = self._condition(target.rpartition(".")[0], where)
            request = PredictRequest.checked(target=target, where=where, case=stated or None, top=top, lowest=lowest)
            return self._compute(self._case.predict(request))

    def explain(
        self,
        table: str,
        measure: str,
        start: str,
        end: str,
        baseline_start: str | None = None,
        baseline_end: str | None = None,
        time: str | None = None,
        where: str | None = None,
    ) -> Shown:
        """Find what accounts for a figure's change against a baseline, by default the period before.

        Args:
            measure: A metric's name or a SQL aggregate.
            start: The period's first day, in ISO form.
            end: Its last day.
        """
        with self._step(where or ""):
            period = {"baseline_start": baseline_start, "baseline_end": baseline_end}
            where = self._condition(table, where)
            return self._compute(
                explain_step(self._model, table, measure, start, end, time=time, where=where, **period)
            )

    def forecast(
        self,
        table: str,
        measure: str,
        horizon: int = 3,
        grain: Literal["day", "week", "month", "quarter", "year"] = "month",
        time: str | None = None,
        where: str | None = None,
    ) -> Shown:
        """Forecast a metric or SQL aggregate for the next periods, with intervals."""
        with self._step(where or ""):
            where = self._condition(table, where)
            step = forecast_step(self._model, table, measure, grain=grain, horizon=horizon, time=time, where=where)
            return self._compute(step)

    @contextmanager
    def _step(self, sql: str = "") -> Iterator[None]:
        """What the model can put right goes back to it. Data in doubt and a stale rule are not its to work around."""
        self._case.spend_step()
        try:
            yield
        except (DataInDoubt, StaleRule):
            raise
        except TieoutError as error:
            if isinstance(error, QueryStopped) and self._executor.cancel.is_set():
                raise
            raise ModelRetry(show_error(error, sql, self._case, self._mask)) from None

    def _condition(self, table: str, where: str | None) -> str | None:
        if where and (entity := self._model.entities.get(table)):
            check_placeholders(rows_where(entity, where), self._mask, self._model)
        return self._case.vet_condition(table, self._mask.restore_sql(where)) if where else None

    def _compute(self, step: Computation[Any]) -> Shown:
        computed: Computed = self._executor.run(step)
        return self._show(self._case.file(Exhibit("", step, computed)))

    def _show(self, exhibit: Exhibit) -> Shown:
        return show_exhibit(exhibit, self._case, self._mask, self._listener.summary(exhibit))

    def _words(self, text: str) -> str:
        return self._listener.censor(self._mask.restore(text))[:200]
