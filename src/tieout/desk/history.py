"""Stored answers, as the principal may see them now."""

from typing import Any

from tieout.access import AccessDenied, Principal
from tieout.answer import Answer
from tieout.answering.knowledge import Knowledge
from tieout.errors import TieoutError
from tieout.store import NotFound
from tieout.store.threads import Kept, Pin, Threads, ThreadSummary, Verdict

WITHHELD = "This answer is withheld, because what you may see has changed since it was given. Ask again."


class Thread(ThreadSummary):
    answers: list[Answer]
    """Oldest first."""
    verdicts: dict[str, Verdict]
    """By answer id."""


class History:
    """An answer is shown only under the limits that it was given under, or under none."""

    def __init__(self, knowledge: Knowledge, principal: Principal) -> None:
        self._knowledge, self._principal = knowledge, principal

    @property
    def _threads(self) -> Threads:
        return self._knowledge.store.threads

    def thread(self, thread_id: str) -> Thread:
        summary, scope = self._threads.get(self._principal, thread_id), self._scope()
        kept = self._threads.answers(self._principal, thread_id)
        return Thread(
            **dict(summary),
            answers=[each.answer if scope in (None, each.scope) else _withheld(each.answer) for each in kept],
            verdicts={each.answer.id: each.verdict for each in kept if each.verdict},
        )

    def require(self, answer_id: str) -> Kept:
        kept = self._threads.answer(self._principal, answer_id)
        if self._scope() not in (None, kept.scope):
            raise AccessDenied(WITHHELD)
        return kept

    def trace(self, answer_id: str) -> list[Any]:
        """The turn's events as they were streamed, the last being `final`."""
        answer = self.require(answer_id).answer
        return [*self._threads.events(self._principal, answer_id), {"type": "final", "answer": answer}]

    def pin(self, answer_id: str, title: str = "") -> Pin:
        """The question is kept with what it followed, so that "only 2024" can be pinned too."""
        kept = self.require(answer_id)
        answer = kept.answer
        if answer.status != "answered" or not (answer.tables or answer.citations):
            raise TieoutError("Only an answer from the data or the documents can be pinned.")
        return self._threads.pin(self._principal, title or answer.question, kept)

    def pinned(self, pin_id: str) -> Pin:
        for pin in self._threads.pins(self._principal):
            if pin.id == pin_id:
                return pin
        raise NotFound(f'There is no pin "{pin_id[:80]}".')

    def _scope(self) -> str | None:
        return None if self._principal.role is None else self._knowledge.scope(self._principal)


def _withheld(answer: Answer) -> Answer:
    kept = answer.model_dump(include={"id", "thread_id", "question", "elapsed_ms", "route"})
    return Answer(**kept, status="declined", text=WITHHELD, suggestions=[answer.question])
