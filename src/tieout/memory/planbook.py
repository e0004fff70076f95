"""The plans of one scope, read against the workspace as it is now."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from tieout.documents import Library
from tieout.embeddings import EmbeddingsUnavailable
from tieout.errors import QueryError
from tieout.linking.linker import Linker
from tieout.memory import basis
from tieout.memory.agreement import MIN_SIMILARITY, agree, similarity
from tieout.memory.constants import constants
from tieout.memory.plan import Plan, Stale, load_plan
from tieout.memory.rebinding import rebound
from tieout.memory.verdicts import State
from tieout.memory.wording import Reader, Wording, as_asked
from tieout.semantic.model import SemanticModel
from tieout.semantic.rules import StaleRule, cite_rule
from tieout.store.plans import Entry, Plans, now

MARGIN = 0.05
"""How much nearer in meaning a plan must be than a different one of the same standing."""

_readers: WeakKeyDictionary[Linker, Reader] = WeakKeyDictionary()


@dataclass(frozen=True)
class Match:
    entry: Entry
    plan: Plan
    """With the literals of the question that was asked."""
    exact: bool
    """The question was asked in the very same words."""
    adapted: bool
    """It had other literals."""
    similarity: float

    @property
    def standing(self) -> tuple[bool, bool, bool]:
        return self.entry.state == "verified", self.exact, not self.adapted


@dataclass(frozen=True)
class Recalled:
    best: Match | None = None
    rejected: tuple[Match, ...] = ()


class Planbook:
    def __init__(self, plans: Plans, model: SemanticModel, linker: Linker, library: Library) -> None:
        self._plans, self.model, self._values, self._library = plans, model, linker.values, library
        if linker not in _readers:
            _readers[linker] = Reader(model, linker)
        self._reader = _readers[linker]

    def read(self, question: str) -> Wording:
        return self._reader.read(question, self.model.as_of)

    def recall(self, question: str) -> Recalled:
        asked = self.read(question)
        matches = list(self._matches(asked))
        rejected = tuple(each for each in matches if each.entry.state == "rejected")
        usable = [each for each in matches if each.entry.state != "rejected" and not _is_overruled(each, rejected)]
        usable.sort(key=lambda each: (each.standing, each.similarity), reverse=True)
        if not usable:
            return Recalled(None, rejected)
        best = usable[0]
        rivals = [each for each in usable if each.standing == best.standing and each.plan.steps != best.plan.steps]
        is_clear = all(best.similarity - each.similarity >= MARGIN for each in rivals)
        return Recalled(best if is_clear else None, rejected)

    def brought_up_to_date(self, entry: Entry) -> Plan:
        """Its plan, for its own question as of now. Raises Stale."""
        plan = load_plan(entry.plan)
        match = self._match(entry, plan, self.read(plan.question), exact=True)
        assert match
        return match.plan

    def reworded(self, plan: Plan, question: str) -> Plan:
        """The same steps as the plan for another question."""
        definitions = basis.definitions(question, plan.steps, plan.tables, self.model)
        return plan.model_copy(update={"question": question, "definitions": definitions})

    def file(self, answer_id: str, owner: str, state: State, plan: Plan) -> None:
        """It replaces the plan for the same question, though only a person replaces what a person judged.
        A rejection replaces only what it rejects."""
        wording = self._reader.read(plan.question, plan.as_of)
        texts = [each.value for step in plan.steps for each in constants(step) if isinstance(each.value, str)]
        values = [] if state == "rejected" else basis.held(texts, plan.tables, self.model, self._values)
        plan, asked, replacing = plan.model_copy(update={"values": values}), as_asked(plan.question), []
        for entry in self._plans.like(asked, wording.gist):
            same_steps = entry.asked == asked and self._steps_now(entry) == plan.steps
            if state == "kept":
                gives_way = entry.asked == asked and entry.state == "kept"
            elif state == "verified":
                gives_way = same_steps or (entry.asked == asked and entry.state != "rejected")
            else:
                gives_way = same_steps or (entry.answer_id == plan.source and entry.state == "kept")
            replacing += [entry.answer_id] * gives_way
        stored = plan.model_dump(mode="json")
        self._plans.put(
            Entry(answer_id, owner, self._plans.scope, state, asked, wording.gist, stored, now()), replacing
        )

    def _steps_now(self, entry: Entry) -> object:
        try:
            return self.brought_up_to_date(entry).steps
        except (Stale, QueryError):
            return None

    def _matches(self, asked: Wording) -> Iterator[Match]:
        typed = as_asked(asked.question)
        for entry in self._plans.like(typed, asked.gist):
            with suppress(Stale, QueryError, EmbeddingsUnavailable):
                if match := self._match(entry, load_plan(entry.plan), asked, exact=entry.asked == typed):
                    yield match

    def _match(self, entry: Entry, plan: Plan, asked: Wording, *, exact: bool) -> Match | None:
        stored = self._reader.read(plan.question, plan.as_of)
        if exact:
            pairs = list(zip(stored.literals, self.read(plan.question).literals, strict=False))
        elif (agreed := agree(stored, asked)) is None:
            return None
        else:
            pairs = agreed
        self.require_current(plan)
        reach = basis.extent(plan.tables, self.model, amounts=plan.extremes)
        if plan.extremes and reach != plan.extent:
            raise Stale("it holds a number that was the lowest or highest in the data")
        try:
            fitted = rebound(plan, stored, pairs, self.model.as_of, data_moved=reach != plan.extent)
        except Stale:
            if entry.state != "rejected" or not exact:
                raise
            fitted = plan  # The same steps are still not to be given for the same words.
        fitted = fitted.model_copy(update={"extent": reach})
        closeness = 1.0 if exact else similarity(stored, asked, pairs)
        if closeness < MIN_SIMILARITY:
            return None
        adapted = not exact and any(old.literal != new.literal and old.said != new.said for old, new in pairs)
        return Match(entry, fitted, exact, adapted, closeness)

    def require_current(self, plan: Plan) -> None:
        """Raises Stale if a definition, a value or a rule that it relies on has changed."""
        current = basis.definitions(plan.question, plan.steps, plan.tables, self.model)
        if changed := sorted({place for place, _ in current.items() ^ plan.definitions.items()}):
            raise Stale(f"the definition of {changed[-1]} has changed")
        if gone := set(plan.values) - set(basis.held(plan.values, plan.tables, self.model, self._values)):
            raise Stale(f'the data no longer holds "{min(gone)}"')
        # A model copies a rule's thresholds into its SQL, where nothing would look for the passage behind them.
        for rule in self.model.rules.values() if plan.planner == "model" else ():
            try:
                if rule.source and f"rules.{rule.name}" in plan.definitions:
                    cite_rule(rule, self._library)
            except StaleRule:
                raise Stale(f'the rule "{rule.words}" is stale') from None


def _is_overruled(match: Match, rejected: tuple[Match, ...]) -> bool:
    """What was verified for these very words stands against what was rejected for others."""
    certain = match.exact and match.entry.state == "verified"
    return any(each.plan.steps == match.plan.steps and (each.exact or not certain) for each in rejected)
