"""Memory's part in a turn: replay a remembered plan, hold back a rejected one, and keep what the model worked out."""

import logging
from contextlib import suppress
from functools import cached_property
from typing import Any

from tieout.access import Principal
from tieout.answering import conversation
from tieout.answering.context import Context
from tieout.answering.knowledge import Knowledge, Snapshot
from tieout.answering.replaying import Replayer
from tieout.answering.reply import PARAGRAPH, Reply
from tieout.documents import Findings
from tieout.errors import QueryError, QueryStopped, TieoutError
from tieout.memory.drafting import models_plan, parsers_plan
from tieout.memory.follow_ups import is_self_contained, stands_alone
from tieout.memory.plan import Plan, Stale
from tieout.memory.planbook import Match, Recalled
from tieout.memory.rebinding import unexplained
from tieout.parser.declines import is_nothing
from tieout.parser.outcome import Ambiguous, Understood
from tieout.semantic.query import Query
from tieout.semantic.reading import read_aloud
from tieout.semantic.rules import StaleRule
from tieout.steps.executor import Executor
from tieout.steps.plan import CiteRule, RunQuery, Search, Step
from tieout.store.plans import Plans
from tieout.warehouse.rows import Rows

log = logging.getLogger(__name__)


class Memory:
    """Serves one turn. `first` says that the question opens its thread."""

    def __init__(
        self,
        knowledge: Knowledge,
        snapshot: Snapshot,
        executor: Executor,
        principal: Principal,
        question: str,
        *,
        first: bool,
    ) -> None:
        self._knowledge, self._snapshot, self._executor = knowledge, snapshot, executor
        self._principal, self._question, self._first = principal, question, first
        self._plans = Plans(knowledge.store, snapshot.scope)
        self._replayed: Match | None = None
        self._before_the_model: set[Step] = set()

    def recall(self) -> Reply | None:
        """None on a miss, which leaves the question to the other planners."""
        match = self._recalled.best
        if match is None or not self._stands_alone:
            return None
        self._executor.timeline.hand_over("memory")
        try:
            reply = self._replayer.replay(match.plan, self._executor)
        except (QueryStopped, StaleRule):
            raise
        except TieoutError:
            reply = None
        # Nothing for a changed literal may mean that it does not belong where the old one was.
        if reply is None or reply.status != "answered" or (match.adapted and any(map(is_nothing, reply.tables[:1]))):
            self._executor.timeline.hand_over("parser")
            return None
        self._replayed, reply.route = match, "memory"
        reply.reading = f"{self._provenance(match)} {reply.reading}".strip()
        return reply

    def unless_rejected(self, reply: Reply) -> Reply:
        """The parser's reply, or what to say instead if a person has rejected it."""
        self._before_the_model = set(self._executor.evidence)
        if not self._recalled.rejected:
            return reply
        offered = [each.query for each in reply.context.choices] if reply.context else []
        for match in self._recalled.rejected:
            if match.plan.query in offered:
                return self._instead_of(match)
        if (plan := self._plan_of(reply)) is None:
            return reply
        for match in self._recalled.rejected:
            if (match.plan.steps, match.plan.premises) == (plan.steps, plan.premises):
                return self._instead_of(match)
        return reply

    def rejected(self) -> list[str]:
        """What people have rejected as an answer to this question, for a model to steer clear of."""
        readings = []
        for match in self._recalled.rejected:
            with suppress(TieoutError):  # Its predictor may be gone.
                readings.append(self._replayer.in_words(match.plan))
        return readings

    def remember(self, reply: Reply, answer_id: str) -> dict[str, Any] | None:
        """Keeps a model's plan. Gives any plan as JSON to record with the answer, for a later verdict on it."""
        if self._principal.guest or (plan := self._plan_of(reply)) is None:
            return None
        try:
            if reply.route == "model" and reply.tables and not is_nothing(reply.tables[0]):
                snapshot, book = self._snapshot, self._replayer.book
                if is_self_contained(plan, book.read(plan.question), snapshot.parser, snapshot.model):
                    book.file(answer_id, self._principal.name, "kept", plan)
        except TieoutError as error:
            log.warning("A plan was not kept: %s", error)
        return plan.model_dump(mode="json")

    @cached_property
    def _replayer(self) -> Replayer:
        return Replayer(self._knowledge, self._snapshot)

    @cached_property
    def _recalled(self) -> Recalled:
        return self._replayer.book.recall(self._question) if self._plans.any() else Recalled()

    @cached_property
    def _stands_alone(self) -> bool:
        return self._first or stands_alone(self._question, self._snapshot.parser)

    def _provenance(self, match: Match) -> str:
        """Someone else's question is quoted only once they have verified its answer."""
        verified = match.entry.state == "verified"
        whose = f"that {match.entry.owner} verified" if verified else "that a model made"
        question = f'"{match.plan.question}"' if verified or match.entry.owner == self._principal.name else ""
        asked = "this question" if match.exact else question or "a question like this one"
        return f"{'Adapted' if match.adapted else 'Ran'} the plan {whose} for {asked}."

    def _plan_of(self, reply: Reply) -> Plan | None:
        if reply.status != "answered":
            return None
        model, ran = self._snapshot.model, self._executor.evidence
        if self._replayed:
            return self._as_replayed(self._replayed)
        try:
            if reply.route == "model":
                return self._models_plan(reply) if reply.plan else None
            cited = [step for step, found in ran.items() if isinstance(found, Findings) and _is_cited(found, reply)]
            steps = [*(reply.plan or [step for step in ran if not isinstance(step, Search | CiteRule)]), *cited]
            if not steps:
                return None
            plan = parsers_plan(self._question, list(dict.fromkeys(steps)), ran, model, first=self._first)
        except (Stale, QueryError):
            return None
        if isinstance(steps[0], RunQuery):
            assumptions = reply.reading.removeprefix(read_aloud(steps[0].query, model)).strip()
            notes = " ".join(note for table in reply.tables for note in table.notes)
            return plan.model_copy(update={"assumptions": assumptions.removesuffix(notes).strip()})
        return plan

    def _models_plan(self, reply: Reply) -> Plan:
        model, wording, ran = self._snapshot.model, self._replayer.book.read(self._question), self._executor.evidence
        own = {step: each for step, each in ran.items() if step in reply.plan or step not in self._before_the_model}
        plan = models_plan(wording, reply.plan, own, model, first=self._first)
        if len(own) < len(ran) and unexplained(plan.steps, wording, model.as_of):
            # The executor serves a repeated search from its memo, so the model may have seen the parser's after all.
            own = {step: each for step, each in ran.items() if step in own or isinstance(step, Search)}
            return models_plan(wording, reply.plan, own, model, first=self._first)
        return plan

    def _as_replayed(self, match: Match) -> Plan:
        plan = self._replayer.book.reworded(match.plan, self._question)
        return plan.model_copy(update={"source": match.entry.answer_id, "first": True})

    def _instead_of(self, match: Match) -> Reply:
        if choices := self._other_readings():
            other = conversation.clarify(choices, Context(unanswered=True), self._snapshot.model)
            other.sentences[0] = "My first reading of that was rejected. Do you mean one of these, or can you rephrase?"
            return other
        declined = Reply("declined", context=Context(unanswered=True) if self._stands_alone else None)
        return declined.notice(
            f"My only reading of that was rejected by {match.entry.owner}: {self._replayer.in_words(match.plan)}"
        ).notice(f"Say more exactly what you want, or run `tieout memory forget {match.entry.answer_id}`.", PARAGRAPH)

    def _other_readings(self) -> tuple[Understood, ...]:
        """With the likeliest gone, the next looks surer than it is, so each is only offered."""
        fetch = self._executor.fetch
        wrong = [fetch(query).rows for match in self._recalled.rejected if (query := match.plan.query)]
        if not wrong or not self._stands_alone:
            return ()

        def run(query: Query) -> Rows:
            if fetch(query).rows in wrong:
                raise QueryError("That reading was rejected.")
            return fetch(query)

        outcome = self._snapshot.parser.parse(self._question, previous=None, run=run)
        readings = outcome.choices if isinstance(outcome, Ambiguous) else (outcome,)
        return tuple(each for each in readings if isinstance(each, Understood) and fetch(each.query).rows not in wrong)


def _is_cited(findings: Findings, reply: Reply) -> bool:
    return findings.covered and not set(findings.citations[:1]).isdisjoint(reply.citations)
