"""The front door: a folder of data and documents that answers questions."""

import asyncio
import copy
import logging
import os
import queue
import threading
from collections.abc import AsyncGenerator, Generator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

from tieout.access import OWNER, Principal
from tieout.answer import Answer, Table
from tieout.answering.knowledge import Knowledge
from tieout.errors import ConfigError, TieoutError
from tieout.events import Emit, ErrorEvent, Event, FinalEvent
from tieout.progress import Progress, unwatched
from tieout.saving import write_whole
from tieout.semantic.config import FILE_NAME, Config, apply_config, render_config
from tieout.settings import load_settings
from tieout.steps.cells import to_table

if TYPE_CHECKING:
    from tieout.checking import Report
    from tieout.semantic.drafting import RuleDraft

log = logging.getLogger(__name__)


class Workspace:
    """Safe to share between threads. A changed file or tieout.yaml is picked up before the next answer."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.root = knowledge.root
        self.principal = OWNER
        self._knowledge = knowledge
        self._running: set[threading.Event] = set()
        self._closed = threading.Event()

    @classmethod
    def open(cls, folder: str | os.PathLike[str], *, model: str | None = None, progress: Progress = unwatched) -> Self:
        """Load what has changed since the folder was last opened."""
        root = Path(folder).expanduser().resolve()
        if not root.is_dir():
            cause = "is a file. Open the folder that holds it" if root.exists() else "does not exist"
            raise ConfigError(f"The workspace folder {os.fspath(folder)} {cause}.")
        settings = load_settings(model=model)
        if settings.model or settings.route == "model":
            asked = f'The model "{settings.model}"' if settings.model else "TIEOUT_ROUTE=model"
            raise ConfigError(
                f"{asked} cannot be used: this version of tieout has no model planner. Remove that setting "
                "(TIEOUT_MODEL, --model or model=), and questions are answered with no language model."
            )
        workspace = cls(Knowledge(root, settings, progress))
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

    def ask(self, question: str, *, thread: str | None = None) -> Answer:
        """Pass an earlier answer's `thread_id` as `thread` to follow on from it."""
        return self._take_turn(question, thread, lambda event: None, threading.Event())

    async def ask_async(self, question: str, *, thread: str | None = None) -> Answer:
        """Cancelling the task cancels the query."""
        cancel = threading.Event()
        try:
            return await asyncio.to_thread(self._take_turn, question, thread, lambda event: None, cancel)
        finally:
            cancel.set()

    def stream(self, question: str, *, thread: str | None = None) -> Generator[Event, None, None]:
        """Events as they happen, the last being one `final` or `error`. Closing the stream cancels the query."""
        events: queue.SimpleQueue[Event] = queue.SimpleQueue()
        with self._in_background(question, thread, events.put):
            while not isinstance(event := events.get(), FinalEvent | ErrorEvent):
                yield event
        yield event

    async def stream_async(self, question: str, *, thread: str | None = None) -> AsyncGenerator[Event, None]:
        loop = asyncio.get_running_loop()
        events: asyncio.Queue[Event] = asyncio.Queue()

        def deliver(event: Event) -> None:
            with suppress(RuntimeError):  # The loop has closed, so nobody is listening.
                loop.call_soon_threadsafe(events.put_nowait, event)

        with self._in_background(question, thread, deliver):
            while not isinstance(event := await events.get(), FinalEvent | ErrorEvent):
                yield event
        yield event

    def sql(self, query: str) -> Table:
        """Run one read-only statement through the guard."""
        with self._in_use(threading.Event()) as cancel:
            self._knowledge.load_files()
            return to_table(self._knowledge.warehouse.run(query, self.principal, cancel=cancel))

    def suggestions(self) -> list[str]:
        """Questions that this workspace can answer."""
        from tieout.answering.suggesting import to_begin

        with self._in_use(threading.Event()):
            self._knowledge.library.refresh()
            return to_begin(self._knowledge.current(self.principal), self._knowledge.library)

    def init(self, *, overwrite: bool = False) -> Path:
        """Write the inferred model as tieout.yaml. Overwriting keeps a copy of the old file beside it."""
        from tieout.semantic.inference import infer

        path = self.root / FILE_NAME
        if path.exists() and not overwrite:
            raise ConfigError(f"{FILE_NAME} already exists and was left alone. Ask to overwrite it to start afresh.")
        with self._in_use(threading.Event()):
            config, warehouse = Config(), self._knowledge.warehouse
            with suppress(ConfigError):
                config = Config(files=self._knowledge.config().files)
            warehouse.refresh(config.files)
            _replace(path, render_config(apply_config(config, infer(warehouse), warehouse), config))
        return path

    def check(self) -> "Report":
        """How every file was read, and whatever is wrong with the files, the documents or tieout.yaml."""
        from tieout.checking import check

        with self._in_use(threading.Event()):
            return check(self._knowledge)

    def suggest_rules(self) -> "list[RuleDraft]":
        """Draft a rule from each sentence of the documents whose threshold fits a column. None is applied."""
        from tieout.semantic.drafting import draft_rules

        with self._in_use(threading.Event()):
            knowledge = self._knowledge
            knowledge.library.refresh()
            return draft_rules(knowledge.library.passages(), knowledge.current().model, knowledge.warehouse)

    def close(self) -> None:
        """Cancels any question still running."""
        self._closed.set()
        for cancel in tuple(self._running):
            cancel.set()
        self._knowledge.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @contextmanager
    def _in_use(self, cancel: threading.Event) -> Iterator[threading.Event]:
        self._running.add(cancel)
        try:
            if self._closed.is_set():
                raise TieoutError("This workspace is closed. Open it again with Workspace.open.")
            yield cancel
        finally:
            self._running.discard(cancel)

    def _take_turn(self, question: str, thread: str | None, emit: Emit, cancel: threading.Event) -> Answer:
        from tieout.answering.turn import Turn  # It brings the parser, which `sql`, `init` and `check` do not need.

        with self._in_use(cancel):
            return Turn(self._knowledge, self.principal, emit, cancel).take(question, thread)

    @contextmanager
    def _in_background(self, question: str, thread: str | None, emit: Emit) -> Iterator[None]:
        cancel = threading.Event()

        def work() -> None:
            try:
                self._take_turn(question, thread, emit, cancel)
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
