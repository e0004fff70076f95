"""A person's say over memory: verify an answer's plan, reject it, forget it, and see what is remembered."""

import threading
from contextlib import suppress
from datetime import UTC
from typing import cast

from tieout.access import AccessDenied, Principal
from tieout.answering import conversation
from tieout.answering.context import load_context
from tieout.answering.knowledge import Knowledge, Snapshot
from tieout.answering.replaying import Replayer
from tieout.errors import TieoutError
from tieout.memory import Remembered, UnknownAnswer, Verdict
from tieout.memory.follow_ups import is_self_contained
from tieout.memory.plan import Plan, Stale, load_plan
from tieout.memory.verdicts import State
from tieout.parser.outcome import Understood
from tieout.steps.executor import Executor
from tieout.store.plans import Entry, Plans, Recorded, verified


class Feedback:
    def __init__(self, knowledge: Knowledge, principal: Principal) -> None:
        self._knowledge, self._principal = knowledge, principal
        self._snapshot = knowledge.current(principal)
        self._plans, self._replayer = Plans(knowledge.store, self._snapshot.scope), Replayer(knowledge, self._snapshot)

    def verify(self, answer_id: str) -> Verdict:
        try:
            plan = self._plan_of(answer_id)
            self._require_replayable(plan)
        except Stale as cause:
            self._plans.remove(answer_id, "rejected")
            return Verdict(remembered=False, message=f"Nothing was remembered, because {cause}.")
        self._replayer.book.file(answer_id, self._principal.name, "verified", plan)
        return Verdict(
            remembered=True, message=f'From now on, "{plan.question}" is answered this way, on current data.'
        )

    def reject(self, answer_id: str) -> Verdict:
        try:
            plan = self._plan_of(answer_id)
        except Stale as cause:
            self._plans.remove(answer_id)
            return Verdict(remembered=False, message=f"Nothing was remembered, because {cause}.")
        self._replayer.book.file(answer_id, self._principal.name, "rejected", plan)
        return Verdict(remembered=True, message=f'"{plan.question}" will not be answered this way again.')

    def forget(self, answer_id: str) -> bool:
        self._refuse_guests()
        # With no role, that includes what `tieout check` reports of other scopes.
        entries = self._entries() + (verified(self._knowledge.store) if self._principal.role is None else [])
        scopes = [entry.role for entry in entries if entry.answer_id == answer_id]
        return bool(scopes) and Plans(self._knowledge.store, scopes[0]).remove(answer_id)

    def remembered(self) -> list[Remembered]:
        return [self._described(entry) for entry in self._entries()]

    def _entries(self) -> list[Entry]:
        return self._plans.visible_to(self._principal)

    def _described(self, entry: Entry) -> Remembered:
        reading, stale = "", None
        try:
            plan = self._replayer.book.brought_up_to_date(entry)
            reading = self._replayer.in_words(plan)
        except TieoutError as cause:
            stale = str(cause)
        return Remembered(
            answer_id=entry.answer_id,
            question=str(entry.plan.get("question", "")),
            state=cast(State, entry.state),
            reading=reading,
            by=entry.owner,
            changed_at=entry.changed_at.replace(tzinfo=entry.changed_at.tzinfo or UTC),
            stale=stale,
        )

    def _refuse_guests(self) -> None:
        if self._principal.guest:
            raise AccessDenied("A visitor may not change what this workspace remembers.")

    def _plan_of(self, answer_id: str) -> Plan:
        """The plan behind an answer, under the question that it was really an answer to."""
        self._refuse_guests()
        recorded = self._plans.recorded(self._principal, answer_id)
        if not recorded or recorded[0].scope != self._plans.scope:
            raise UnknownAnswer(f'There is no answer "{answer_id[:80]}" in your threads.')
        if recorded[0].plan is None:
            raise Stale("that answer has no plan to run again")
        plan, book = load_plan(recorded[0].plan), self._replayer.book
        book.require_current(plan)
        if len(recorded) > 1 and self._is_a_pick(plan, recorded[1]):
            plan = book.reworded(plan, recorded[1].answer["question"])
            return plan.model_copy(update={"first": len(recorded) == 2, "assumptions": ""})
        return plan

    def _is_a_pick(self, plan: Plan, before: Recorded) -> bool:
        context = load_context(before.context, self._snapshot.model)
        return before.answer["status"] == "clarify" and bool(
            conversation.picked(plan.question, context, self._snapshot)
        )

    def _require_replayable(self, plan: Plan) -> None:
        snapshot, query = self._snapshot, plan.query
        if not plan.tables or (plan.planner == "parser" and query is None):
            raise Stale("that kind of answer is worked out afresh each time")
        wording = self._replayer.book.read(plan.question)
        if is_self_contained(plan, wording, snapshot.parser, snapshot.model):
            return
        alone = snapshot.parser.parse(plan.question, previous=None, run=_executor(snapshot).fetch)
        if not (isinstance(alone, Understood) and alone.query == query):
            raise Stale("that question builds on an earlier one. Ask it in full, in a new thread, and verify that")


def unusable_verified(knowledge: Knowledge) -> tuple[int, list[str]]:
    """Runs every verified question, in any scope. Gives how many there are, and what is wrong with any."""
    entries, problems = verified(knowledge.store), []
    for entry in entries:
        try:
            snapshot = _snapshot_for(entry, knowledge)
            replayer = Replayer(knowledge, snapshot)
            replayer.replay(replayer.book.brought_up_to_date(entry), _executor(snapshot))
        except TieoutError as cause:
            problems.append(
                f'The verified question "{entry.plan.get("question")}" is not used, because {str(cause).rstrip(".")}. '
                f"Ask it and verify the new answer, or run `tieout memory forget {entry.answer_id}`."
            )
    return len(entries), problems


def _snapshot_for(entry: Entry, knowledge: Knowledge) -> Snapshot:
    for role in (None, *knowledge.config().roles):
        with suppress(AccessDenied):
            if knowledge.scope(principal := Principal(entry.owner, role)) == entry.role:
                return knowledge.current(principal)
    raise Stale("the role that it was verified under has changed")


def _executor(snapshot: Snapshot) -> Executor:
    return Executor(
        snapshot.model, snapshot.warehouse, snapshot.library, snapshot.principal, lambda event: None, threading.Event()
    )
