"""What a person works with besides questions: threads, pins, exports, documents and uploads."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event
from typing import IO

from tieout.access import Principal
from tieout.answering.knowledge import Knowledge, Snapshot
from tieout.desk import export, uploads
from tieout.desk.completion import Completion, complete
from tieout.desk.documents import Document, DocumentSummary, open_document, summarise
from tieout.desk.export import Kind
from tieout.desk.history import History
from tieout.desk.readiness import Readiness, readiness
from tieout.desk.records import Records, behind, table_of
from tieout.desk.uploads import Upload
from tieout.errors import ConfigError, TieoutError
from tieout.store import Store


class Desk:
    """Everything is read through the principal's snapshot, so it holds nothing that their role hides."""

    def __init__(self, knowledge: Knowledge, principal: Principal, cancel: Event | None = None) -> None:
        self._knowledge, self._principal, self._cancel = knowledge, principal, cancel
        self.history = History(knowledge, principal)

    @property
    def store(self) -> Store:
        return self._knowledge.store

    @contextmanager
    def audited(self, action: str, request: str) -> Iterator[list[str]]:
        """Log an act and the SQL added to the list, however it ends. What cannot be logged is not handed over."""
        ran: list[str] = []
        outcome = "failed"
        try:
            yield ran
            outcome = "done"
        except TieoutError as error:
            outcome = str(error)
            raise
        finally:
            self.store.audit.add(self._principal, action, request, outcome, ran)

    def readiness(self) -> Readiness:
        return readiness(self._knowledge)

    def export(self, answer_id: str, table: int, kind: Kind, folder: Path, max_rows: int) -> Path:
        """Write the whole of one of an answer's tables, past the row cap, to a file named after the question."""
        with self.audited("export", f"{kind} of table {table} of answer {answer_id}") as ran:
            answer = self.history.require(answer_id).answer
            ran.append(table_of(answer, table).sql)
            return export.write(answer, table, self._snapshot(), kind, folder, max_rows, self._cancel)

    def records(self, answer_id: str, table: int, row: int, column: int | None = None) -> Records:
        """The stored rows behind one row of an answer's table."""
        with self.audited("records", f"row {row} of table {table} of answer {answer_id}") as ran:
            return behind(self.history.require(answer_id), table, row, column, self._snapshot(), ran, self._cancel)

    def complete(self, typed: str, limit: int = 8) -> list[Completion]:
        """Names and values that the end of a half-typed question may be the start of."""
        return complete(typed, self._snapshot(), limit)

    def documents(self) -> list[DocumentSummary]:
        """Waits until they are read."""
        return summarise(self._snapshot())

    def document(self, source: str, quote: str = "") -> Document:
        """A document's text, and where in it the quote stands."""
        with self.audited("document", source):
            return open_document(self._knowledge.root, source, quote, self._snapshot())

    def reindex(self) -> None:
        self._principal.require_whole("index the documents")
        with self.audited("reindex", ""):
            self._knowledge.library.reindex()
            self._knowledge.library.wait()

    def uploads(self) -> list[Upload]:
        self._principal.require_whole("list uploaded files")
        return uploads.listed(self._knowledge.root)

    def upload(self, name: str, content: IO[bytes], *, replace: bool = False) -> Upload:
        self._principal.require_whole("upload files")
        files = {}
        with suppress(ConfigError):
            files = self._knowledge.config().files
        with self.audited("upload", name):
            stored = uploads.store(self._knowledge.root, name, content, files, replace=replace)
        self._knowledge.library.refresh()
        return stored

    def remove_upload(self, name: str) -> None:
        self._principal.require_whole("remove files")
        with self.audited("remove", name):
            uploads.remove(self._knowledge.root, name)
        self._knowledge.library.refresh()

    def _snapshot(self) -> Snapshot:
        return self._knowledge.current(self._principal)
