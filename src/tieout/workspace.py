"""The front door: a folder of data and documents that answers questions."""

import asyncio
import copy
import logging
import os
import queue
import threading
from collections.abc import AsyncGenerator, Callable, Generator, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from tieout.access import OWNER, Principal
from tieout.answer import Answer, Table
from tieout.answering.knowledge import Knowledge
from tieout.answering.snapshot import Snapshot
from tieout.errors import ConfigError, TieoutError
from tieout.events import Emit, ErrorEvent, Event, FinalEvent
from tieout.progress import Progress, unwatched
from tieout.saving import write_whole
from tieout.semantic.config import FILE_NAME, Config, apply_config, render_config
from tieout.settings import Routing, Settings, load_settings
from tieout.steps.cells import to_table
from tieout.tracing import traced

if TYPE_CHECKING:
    from tieout.agent.choices import ModelStatus
    from tieout.agent.models import Models
    from tieout.answering.describing import Schema
    from tieout.answering.feedback import Feedback
    from tieout.answering.from_predictions import Predictors
    from tieout.checking import Report
    from tieout.desk import Desk
    from tieout.documents import Findings
    from tieout.memory import Remembered, Verdict
    from tieout.predictions.results import Predictions, PredictorReport
    from tieout.semantic.drafting import RuleDraft
    from tieout.semantic.ossie import Imported

_NOT_INFERRED = ("sources", "files", "predictors", "roles")

Result = TypeVar("Result")
log = logging.getLogger(__name__)


class Workspace:
    """Safe to share between threads. A changed file or tieout.yaml is picked up before the next answer."""

    def __init__(self, knowledge: Knowledge, models: "Models | None", settings: Settings) -> None:
        self.root = knowledge.root
        self.principal = OWNER
        self._knowledge, self._models, self._settings = knowledge, models, settings
        self._running: list[threading.Event] = []
        self._closed = threading.Event()
        self._cancel: threading.Event | None = None

    @classmethod
    def open(cls, folder: str | os.PathLike[str], *, model: str | None = None, progress: Progress = unwatched) -> Self:
        """Load what has changed since the folder was last opened."""
        root = Path(folder).expanduser().resolve()
        if not root.is_dir():
            cause = "is a file. Open the folder that holds it" if root.exists() else "does not exist"
            raise ConfigError(f"The workspace folder {os.fspath(folder)} {cause}.")
        settings = load_settings(model=model)
        models = None
        if settings.model:
            from tieout.agent.models import Models

            models = Models(settings)
        elif settings.route == "model":
            raise ConfigError("TIEOUT_ROUTE=model needs a model. Name one in TIEOUT_MODEL, as provider:name.")
        workspace = cls(Knowledge(root, settings, progress), models, settings)
        try:
            # A wrong tieout.yaml is reported by each use, so that `check` and `init` can still help to mend it.
            with suppress(ConfigError):
                workspace._knowledge.load_files()
        except BaseException:
            workspace.close()
            raise
        return workspace

    def acting_for(self, principal: Principal) -> Self:
        """The same open workspace, as that principal may see it and with their threads. Closing either closes both."""
        view = copy.copy(self)
        view.principal = principal
        return view

    def ask(self, question: str, *, thread: str | None = None, route: Routing | None = None) -> Answer:
        """Pass an earlier answer's `thread_id` as `thread` to follow on from it. `route` overrides TIEOUT_ROUTE."""
        return self._take_turn(question, thread, route, lambda event: None)

    async def ask_async(self, question: str, *, thread: str | None = None, route: Routing | None = None) -> Answer:
        """Cancelling the task cancels the query."""
        return await self.call_async(lambda view: view.ask(question, thread=thread, route=route))

    async def call_async(self, work: Callable[[Self], Result]) -> Result:
        """Run `work(workspace)` in a thread, as for `sql` or `predict`. Cancelling the task cancels its queries."""
        view = copy.copy(self)
        view._cancel = cancel = threading.Event()
        try:
            return await asyncio.to_thread(work, view)
        finally:
            cancel.set()

    def stream(
        self, question: str, *, thread: str | None = None, route: Routing | None = None
    ) -> Generator[Event, None, None]:
        """Events as they happen, the last being one `final` or `error`. Closing the stream cancels the query."""
        events: queue.SimpleQueue[Event] = queue.SimpleQueue()
        with self._in_background(question, thread, route, events.put):
            while not isinstance(event := events.get(), FinalEvent | ErrorEvent):
                yield event
        yield event

    async def stream_async(
        self, question: str, *, thread: str | None = None, route: Routing | None = None
    ) -> AsyncGenerator[Event, None]:
        loop = asyncio.get_running_loop()
        events: asyncio.Queue[Event] = asyncio.Queue()

        def deliver(event: Event) -> None:
            with suppress(RuntimeError):  # The loop has closed, so nobody is listening.
                loop.call_soon_threadsafe(events.put_nowait, event)

        with self._in_background(question, thread, route, deliver):
            while not isinstance(event := await events.get(), FinalEvent | ErrorEvent):
                yield event
        yield event

    def sql(self, query: str) -> Table:
        """Run one read-only statement through the guard."""
        with self._in_use() as cancel, self._audited("sql", query) as ran:
            table = to_table(self._knowledge.warehouse_for(self.principal).run(query, self.principal, cancel=cancel))
            ran.append(table.sql)
            return table

    def search(self, question: str) -> "Findings":
        """The passages that best answer a question."""
        with self._audited("search", question):
            return self._snapshot().library.search(question, self.principal)

    def schema(self) -> "Schema":
        """The tables, metrics, rules and documents that can be asked about."""
        from tieout.answering.describing import describe

        return describe(self._snapshot())

    def suggestions(self) -> list[str]:
        """Questions that this workspace can answer."""
        from tieout.answering.suggesting import to_begin

        snapshot = self._snapshot()
        return to_begin(snapshot, snapshot.library)

    def train(self, target: str) -> "PredictorReport":
        """Learn to predict TABLE.COLUMN from the table's other columns, and save that as a new version."""
        with self._predicting("train", target) as predictors:
            return predictors.train(target)

    def train_declared(self) -> "list[PredictorReport]":
        """Train each predictor of tieout.yaml that is untrained or stale, and report them all."""
        with self._predicting("train", "") as predictors:
            return predictors.train_declared()

    def predictors(self) -> "list[PredictorReport]":
        with self._predicting() as predictors:
            return predictors.reports()

    def predict(self, target: str, **request: Any) -> "Predictions":
        """Takes `key`, `where` or `case`; and `top`, `lowest` and `outcome`."""
        from tieout.predictions.results import PredictRequest

        with self._predicting("predict", f"{target} {request}") as predictors:
            return predictors.predict(PredictRequest.checked(target=target, **request))

    def model_status(self) -> "list[ModelStatus]":
        """Each configured model in fallback order, with how it would be used. No hosted provider is contacted."""
        return self._models.status() if self._models else []

    def verify(self, answer_id: str) -> "Verdict":
        """Answer its question, and paraphrases of it, the same way from now on."""
        with self._feedback("verify", answer_id) as feedback:
            return feedback.verify(answer_id)

    def reject(self, answer_id: str) -> "Verdict":
        """Do not answer its question that way again."""
        with self._feedback("reject", answer_id) as feedback:
            return feedback.reject(answer_id)

    def forget(self, answer_id: str) -> bool:
        """Drop an answer's plan from memory, with any verdict on it. False if there was none."""
        with self._feedback("forget", answer_id) as feedback:
            return feedback.forget(answer_id)

    def remembered(self) -> "list[Remembered]":
        with self._feedback() as feedback:
            return feedback.remembered()

    @contextmanager
    def rehearsal(self) -> Iterator[Self]:
        """The same workspace, with threads and memory that are thrown away afterwards. Do not close it."""
        from tieout.memory.scratch import scratch_copy

        with scratch_copy(self._knowledge.store) as store:
            view = copy.copy(self)
            view._knowledge = self._knowledge.using(store)
            yield view

    @property
    def desk(self) -> "Desk":
        """The principal's threads, pins, exports and uploads, and what else a served workspace needs."""
        from tieout.desk import Desk

        with self._in_use():
            return Desk(self._knowledge, self.principal, self._cancel)

    def init(self, *, overwrite: bool = False) -> Path:
        """Write the inferred model as tieout.yaml. Overwriting keeps a copy of the old file beside it."""
        from tieout.semantic.inference import infer

        self.principal.require_whole(f"write {FILE_NAME}")
        path = self.root / FILE_NAME
        if path.exists() and not overwrite:
            raise ConfigError(f"{FILE_NAME} already exists and was left alone. Ask to overwrite it to start afresh.")
        with self._in_use():
            config, warehouse = Config(), self._knowledge.warehouse
            with suppress(ConfigError):
                written = self._knowledge.config()
                config = Config(**{name: kept for name in _NOT_INFERRED if (kept := getattr(written, name))})
            warehouse.refresh(config.files, config.sources)
            _replace(path, render_config(apply_config(config, infer(warehouse), warehouse), config))
        return path

    def check(self) -> "Report":
        """How every file was read, and whatever is wrong with the files, the documents or tieout.yaml."""
        from tieout.checking import check

        self.principal.require_whole("check the workspace")
        with self._in_use():
            return check(self._knowledge)

    def suggest_rules(self) -> "list[RuleDraft]":
        """Draft a rule from each sentence of the documents whose threshold fits a column. None is applied."""
        from tieout.semantic.drafting import draft_rules

        self.principal.require_whole("draft rules")
        with self._in_use():
            knowledge = self._knowledge
            knowledge.library.refresh()
            return draft_rules(knowledge.library.passages(), knowledge.current().model, knowledge.warehouse)

    def export_ossie(self) -> str:
        """The semantic model as an Apache Ossie document."""
        from tieout.semantic.ossie import export_ossie

        self.principal.require_whole("export the semantic model")
        return export_ossie(self._snapshot().model, self.root.name)

    def import_ossie(self, file: str | os.PathLike[str]) -> "Imported":
        """Add an Apache Ossie document's definitions to tieout.yaml, keeping those that are there."""
        from tieout.semantic.ossie import import_ossie

        self.principal.require_whole(f"write {FILE_NAME}")
        snapshot = self._snapshot()
        return import_ossie(Path(file), snapshot.configured, snapshot.config, snapshot.warehouse)

    def close(self) -> None:
        """Cancels any question still running."""
        self._closed.set()
        for cancel in tuple(self._running):
            cancel.set()
        if self._models:
            self._models.close()
        self._knowledge.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @contextmanager
    def _in_use(self, cancel: threading.Event | None = None) -> Iterator[threading.Event]:
        cancel = cancel or self._cancel or threading.Event()
        self._running.append(cancel)
        try:
            if self._closed.is_set():
                raise TieoutError("This workspace is closed. Open it again with Workspace.open.")
            yield cancel
        finally:
            self._running.remove(cancel)

    def _snapshot(self) -> Snapshot:
        with self._in_use():
            snapshot = self._knowledge.current(self.principal)
            snapshot.library.refresh()
            return snapshot

    def _audited(self, action: str, request: str) -> AbstractContextManager[list[str]]:
        """Whoever holds the folder can read its files unlogged, so only those who came through a server are logged."""
        return self.desk.audited(action, request) if self.principal.via and action else nullcontext([])

    @contextmanager
    def _feedback(self, action: str = "", answer_id: str = "") -> "Iterator[Feedback]":
        from tieout.answering.feedback import Feedback

        with self._in_use(), self._audited(action, answer_id):
            yield Feedback(self._knowledge, self.principal)

    @contextmanager
    def _predicting(self, action: str = "", request: str = "") -> "Iterator[Predictors]":
        from tieout.answering.from_predictions import Predictors

        with self._in_use() as cancel, self._audited(action, request) as ran:
            predictors = Predictors(self._knowledge, self.principal, cancel)
            try:
                yield predictors
            finally:
                ran += predictors.ran

    def _take_turn(
        self,
        question: str,
        thread: str | None,
        route: Routing | None,
        emit: Emit,
        cancel: threading.Event | None = None,
    ) -> Answer:
        from tieout.answering.turn import Turn  # It brings the parser, which `sql`, `init` and `check` do not need.

        with self._in_use(cancel) as cancel, traced(emit) if self._settings.tracing else nullcontext(emit) as listener:
            turn = Turn(self._knowledge, self._models, self.principal, listener, cancel)
            return turn.take(question, thread, route or self._settings.route)

    @contextmanager
    def _in_background(self, question: str, thread: str | None, route: Routing | None, emit: Emit) -> Iterator[None]:
        cancel = threading.Event()

        def work() -> None:
            try:
                self._take_turn(question, thread, route, emit, cancel)
            except TieoutError as error:
                emit(ErrorEvent(message=str(error)))
            except Exception as error:
                if not cancel.is_set():
                    log.exception("A turn failed.")
                emit(ErrorEvent(message=f"tieout hit a bug of its own ({type(error).__name__}). See the log."))

        threading.Thread(target=work, name="tieout-turn", daemon=True).start()
        try:
            yield
        finally:
            cancel.set()


def _replace(path: Path, text: str) -> None:
    """Keeps a copy of the old file."""
    try:
        if path.exists():
            copies = (path.with_name(f"{path.name}.bak{number or ''}") for number in range(10_000))
            write_whole(next(each for each in copies if not each.exists()), path.read_bytes())
        write_whole(path, text.encode())
    except OSError as error:
        raise ConfigError(f"{path.name} could not be written: {error.strerror}.") from None
