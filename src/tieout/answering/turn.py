"""One turn of a thread, from the question to the recorded Answer."""

import threading
import time
import uuid

from tieout.access import Principal
from tieout.answer import Answer
from tieout.answering import suggesting
from tieout.answering.context import Context, dump_context, load_context
from tieout.answering.knowledge import Knowledge, Snapshot
from tieout.answering.planning import Planner
from tieout.answering.reply import PARAGRAPH, Reply, gate
from tieout.answering.wording import listed
from tieout.errors import DataInDoubt, QueryStopped, TieoutError
from tieout.events import CitationEvent, Emit, Event, FinalEvent, TokenEvent
from tieout.semantic.rules import StaleRule
from tieout.steps.executor import Executor
from tieout.store import StoreError
from tieout.warehouse.catalog import Catalog

MAX_QUESTION_CHARS = 2_000
_NAMED_FILES = 3


class UnknownThread(TieoutError):
    """The thread does not exist, or is someone else's."""


class Turn:
    def __init__(self, knowledge: Knowledge, principal: Principal, emit: Emit, cancel: threading.Event) -> None:
        self._knowledge, self._principal, self._listener, self._cancel = knowledge, principal, emit, cancel
        self._trace: list[Event] = []

    def take(self, question: str, thread: str | None) -> Answer:
        """Emits every event up to `final`. Raises for an unknown thread, a cancelled turn or an unusable store."""
        started, store = time.perf_counter(), self._knowledge.store
        stored = None if thread is None else store.last_context(self._principal, thread)
        if thread is not None and stored is None:
            raise UnknownThread(
                f'There is no thread "{thread[:80]}" in this workspace. Ask without one to start afresh.'
            )
        question = question.encode(errors="replace").decode().replace("\0", " ")
        reply = self._reply(question.strip(), stored)
        if self._cancel.is_set():
            raise QueryStopped("The question was cancelled.")
        for citation in reply.citations:
            self._emit(CitationEvent(citation=citation))
        tokens = gate(reply, question[:MAX_QUESTION_CHARS])
        for token in tokens:
            self._emit(token)
        answer = Answer(
            id=uuid.uuid4().hex,
            thread_id=thread or uuid.uuid4().hex,
            question=question[:MAX_QUESTION_CHARS],
            elapsed_ms=round(1000 * (time.perf_counter() - started), 1),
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
        context = stored if stored and reply.context is None else dump_context(reply.context or Context())
        answer = self._record(answer, context)
        self._listener(FinalEvent(answer=answer))
        return answer

    def _record(self, answer: Answer, context: object) -> Answer:
        """A full disk does not cost the answer, which then says that it was not saved."""
        trace = [event.model_dump(mode="json") for event in self._trace]
        try:
            self._knowledge.store.record(self._principal, answer, trace, context)
        except StoreError as error:
            warning = f"{PARAGRAPH}Warning: this answer was not saved, so a follow-up will not build on it. {error}"
            self._emit(TokenEvent(text=warning))
            return answer.model_copy(update={"text": answer.text + warning})
        return answer

    def _emit(self, event: Event) -> None:
        self._trace.append(event)
        self._listener(event)

    def _reply(self, question: str, stored: object) -> Reply:
        if len(question) > MAX_QUESTION_CHARS:
            return Reply("declined").notice(
                f"That question has {len(question):,} characters, and the limit is {MAX_QUESTION_CHARS:,}. "
                "Ask it more briefly, or in parts."
            )
        try:
            snapshot = self._knowledge.current(self._principal)
            self._knowledge.library.refresh()
            reply = self._plan(question, snapshot, load_context(stored, snapshot.model))
            if reply.status != "clarify" and not reply.suggestions:
                reply.suggestions = self._suggest(reply, snapshot)
        except TieoutError as error:
            return Reply("failed").notice(str(error))
        reply.reading = " ".join([reply.reading, *(note for table in reply.tables for note in table.notes)])
        _mention_stale(reply, self._knowledge.warehouse.catalog)
        _mention_unreadable(reply, self._knowledge.warehouse.catalog)
        return reply

    def _suggest(self, reply: Reply, snapshot: Snapshot) -> list[str]:
        if reply.tables and reply.context:
            return suggesting.about_data(snapshot, reply.context.query)
        # The first citation of an answer has just been quoted.
        nearby = reply.citations[1:] if reply.status == "answered" else reply.citations
        return suggesting.about_documents(nearby) or suggesting.to_begin(snapshot, self._knowledge.library)

    def _plan(self, question: str, snapshot: Snapshot, context: Context) -> Reply:
        if not question:
            return Reply("declined").notice("The question is empty. Ask about your data or documents in plain words.")
        knowledge = self._knowledge
        executor = Executor(
            snapshot.model, knowledge.warehouse, knowledge.library, self._principal, self._emit, self._cancel
        )
        try:
            return Planner(knowledge, snapshot, executor, context, self._principal).reply(question)
        except (DataInDoubt, StaleRule) as cause:
            return Reply("declined").notice(str(cause))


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
