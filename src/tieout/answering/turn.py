"""One turn of a thread, from the question to the recorded Answer."""

import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from tieout.access import AccessDenied, Principal
from tieout.answer import Answer
from tieout.answering import suggesting
from tieout.answering.context import Context, dump_context, load_context
from tieout.answering.from_memory import Memory
from tieout.answering.knowledge import Knowledge, Snapshot
from tieout.answering.planning import Planner
from tieout.answering.reply import PARAGRAPH, WITHHELD, Reply, gate
from tieout.answering.wording import listed
from tieout.errors import DataInDoubt, QueryStopped, TieoutError
from tieout.events import CitationEvent, Emit, Event, FinalEvent, TokenEvent
from tieout.semantic.rules import StaleRule
from tieout.settings import Routing
from tieout.steps.executor import Executor
from tieout.steps.timeline import elapsed_ms
from tieout.store import StoreError
from tieout.warehouse.catalog import BeyondSource, Catalog, SourceChanged

if TYPE_CHECKING:
    from tieout.agent.models import Models

MAX_QUESTION_CHARS = 2_000
_NAMED_FILES = 3


class UnknownThread(TieoutError):
    """The thread does not exist, or is someone else's."""


class Turn:
    def __init__(
        self, knowledge: Knowledge, models: "Models | None", principal: Principal, emit: Emit, cancel: threading.Event
    ) -> None:
        self._knowledge, self._models, self._principal = knowledge, models, principal
        self._listener, self._cancel = emit, cancel
        self._trace: list[Event] = []
        self._ran: list[str] = []
        self._scope = ""
        self._memory: Memory | None = None

    def take(self, question: str, thread: str | None, route: Routing) -> Answer:
        """Emits every event up to `final`. Raises for an unknown thread, a cancelled turn or an unusable store."""
        started, store = time.perf_counter(), self._knowledge.store
        stored = None if thread is None else store.last_context(self._principal, thread)
        if thread is not None and stored is None:
            raise UnknownThread(
                f'There is no thread "{thread[:80]}" in this workspace. Ask without one to start afresh.'
            )
        question = question.encode(errors="replace").decode().replace("\0", " ")
        with self._audited_if_cut_short(question[:MAX_QUESTION_CHARS]):
            reply = self._reply(question.strip(), thread if stored else None, stored, route)
            if self._cancel.is_set():
                raise QueryStopped("The question was cancelled.")
        tokens = self._stream(reply, question[:MAX_QUESTION_CHARS])
        answer = Answer(
            id=uuid.uuid4().hex,
            thread_id=thread or uuid.uuid4().hex,
            question=question[:MAX_QUESTION_CHARS],
            elapsed_ms=elapsed_ms(started),
            status=reply.status,
            route=reply.route,
            text="".join(token.text for token in tokens),
            reading=reply.reading,
            figures=[figure for token in tokens for figure in token.figures],
            tables=reply.tables,
            citations=reply.citations,
            chart=reply.chart,
            suggestions=reply.suggestions,
        )
        context = (
            stored
            if stored and reply.context is None
            else dump_context(reply.context or Context()) | {"scope": self._scope}
        )
        whole = WITHHELD not in answer.text
        answer = self._record(
            answer, context, self._memory.remember(reply, answer.id) if self._memory and whole else None
        )
        self._listener(FinalEvent(answer=answer))
        return answer

    def _stream(self, reply: Reply, question: str) -> list[TokenEvent]:
        announced = {event.citation for event in self._trace if isinstance(event, CitationEvent)}
        for citation in (each for each in reply.citations if each not in announced):
            self._emit(CitationEvent(citation=citation))
        tokens = gate(reply, question)
        for token in tokens[len(reply.spoken) :]:
            self._emit(token)
        return tokens

    def _record(self, answer: Answer, context: object, plan: object) -> Answer:
        """A full disk does not cost the answer, which then says that it was not saved."""
        trace = [event.model_dump(mode="json") for event in self._trace]
        try:
            self._knowledge.store.record(
                self._principal, answer, trace, context, plan, scope=self._scope, sql=self._ran
            )
        except StoreError as error:
            warning = f"{PARAGRAPH}Warning: this answer was not saved, so a follow-up will not build on it. {error}"
            self._emit(TokenEvent(text=warning))
            return answer.model_copy(update={"text": answer.text + warning})
        return answer

    @contextmanager
    def _audited_if_cut_short(self, question: str) -> Iterator[None]:
        """A turn that ends with no answer may already have streamed results."""
        try:
            yield
        except BaseException:
            outcome = "cancelled" if self._cancel.is_set() else "failed"
            with suppress(StoreError):
                self._knowledge.store.audit.add(self._principal, "ask", question, outcome, self._ran)
            raise

    def _emit(self, event: Event) -> None:
        self._trace.append(event)
        self._listener(event)

    def _reply(
        self, question: str, thread: str | None, stored: object, route: Routing, *, again: bool = False
    ) -> Reply:
        if len(question) > MAX_QUESTION_CHARS:
            return Reply("declined").notice(
                f"That question has {len(question):,} characters, and the limit is {MAX_QUESTION_CHARS:,}. "
                "Ask it more briefly, or in parts."
            )
        try:
            snapshot = self._knowledge.current(self._principal)
            self._scope = snapshot.scope
            if snapshot.scope and isinstance(stored, dict) and stored.get("scope") != snapshot.scope:
                stored = None  # It was said under other limits, and may name what is now hidden.
            snapshot.library.refresh()
            reply = self._plan(question, snapshot, thread, load_context(stored, snapshot.model), route)
            if reply.status != "clarify" and not reply.suggestions:
                reply.suggestions = suggesting.after(reply, snapshot)
        except TieoutError as error:
            if isinstance(error, SourceChanged) and not again:  # The next refresh reads the server afresh.
                return self._reply(question, thread, stored, route, again=True)
            return Reply("declined" if isinstance(error, AccessDenied | BeyondSource) else "failed").notice(str(error))
        reply.reading = " ".join([reply.reading, *(note for table in reply.tables for note in table.notes)])
        _mention_stale(reply, snapshot.catalog)
        _mention_unreadable(reply, snapshot.catalog)
        return reply

    def _plan(self, question: str, snapshot: Snapshot, thread: str | None, context: Context, route: Routing) -> Reply:
        """Memory first, then the parser, and a model for what they leave."""
        if not question:
            return Reply("declined").notice("The question is empty. Ask about your data or documents in plain words.")
        knowledge, principal, models = self._knowledge, self._principal, None if route == "parser" else self._models
        if route == "model" and not models:
            return Reply("failed").notice("No model is configured. Name one in TIEOUT_MODEL, as provider:name.")
        executor = Executor(snapshot.model, snapshot.warehouse, snapshot.library, principal, self._emit, self._cancel)
        self._ran = executor.ran
        memory = Memory(knowledge, snapshot, executor, principal, question, first=thread is None)
        self._memory = memory if route != "parser" else None
        planner, reply = Planner(knowledge, snapshot, executor, context, principal), None
        try:
            if not (models and (route == "model" or context.awaits_reply)):
                if route == "auto" and (reply := memory.recall()):
                    return reply
                parsed = planner.reply(question)
                reply = memory.unless_rejected(parsed) if route == "auto" else parsed
                if not models or (reply is parsed and not planner.unsure):
                    return reply
        except (DataInDoubt, StaleRule) as cause:
            return Reply("declined").notice(str(cause))
        from tieout.answering.from_model import consult

        return consult(question, models, planner, reply, thread, memory.rejected())


def _mention_stale(reply: Reply, catalog: Catalog) -> None:
    warnings = [warning for table in reply.tables for warning in table.warnings]
    if not reply.tables and not reply.citations:  # "There is no such customer" may be true only of the earlier rows.
        warnings = catalog.stale()
    for warning in dict.fromkeys(warnings):
        reply.notice(f"Warning: {warning}", PARAGRAPH)


def _mention_unreadable(reply: Reply, catalog: Catalog) -> None:
    files = [each.file for each in catalog.unreadable]
    if files and not any(file in sentence for file in files for sentence in reply.sentences):
        more = [f"{len(files) - _NAMED_FILES} more"] if len(files) > _NAMED_FILES else []
        names, verb = listed([*files[:_NAMED_FILES], *more]), "is" if len(files) == 1 else "are"
        reply.notice(f"Note: {names} could not be read and {verb} left out. `tieout check` says why.", PARAGRAPH)
