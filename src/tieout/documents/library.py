"""A workspace's documents, kept indexed and ready to cite."""

import copy
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from tieout.access import OWNER, AccessDenied, Principal
from tieout.answer import Citation
from tieout.documents.findings import Findings
from tieout.documents.index import Index, index_path
from tieout.documents.indexing import Indexer, IndexingFailed
from tieout.documents.passages import Passage, split_passages
from tieout.documents.quotes import QuoteFinder
from tieout.documents.readers import find_documents, read_document
from tieout.folder import FileStamp
from tieout.progress import Progress, unwatched

if TYPE_CHECKING:
    from tieout.documents.retrieval import Retriever


class DocumentProblem(NamedTuple):
    source: str
    cause: str
    """Completes a sentence that starts with the source: "is encrypted; save a copy with no password"."""


@dataclass
class _Found:
    """Shared by a library and its views."""

    files: dict[str, FileStamp] | None = None


def grants(pattern: str, source: str) -> bool:
    """Whether a path, folder or pattern takes in a document. A `*` stays within one name.

    >>> [grants(each, "hr/2025/pay.md") for each in ("hr", "*", "hr/*/*.md", "hr/*.md", "*.md", "h")]
    [True, True, True, False, False, False]
    """
    wanted, parts = pattern.removeprefix("./").rstrip("/").split("/"), source.split("/")
    return len(wanted) <= len(parts) and all(
        part == each or ("*" in each and fnmatchcase(part, each.replace("[", "[[]")))
        for part, each in zip(parts, wanted, strict=False)
    )


class Library:
    """Thread-safe. Indexing starts at the first `refresh`, or when something first needs it."""

    def __init__(self, root: Path, progress: Progress = unwatched) -> None:
        self._root = root.resolve()
        self._progress = progress
        self._indexer = Indexer(self._root, progress)
        self._lock = threading.Lock()
        self._loading = threading.Lock()
        self._found = _Found()
        self._role: str | None = None
        self._patterns: Sequence[str] | None = None
        self._finders: dict[str, tuple[FileStamp, QuoteFinder]] = {}
        self._retriever: Retriever | None = None

    def within(self, role: str, patterns: Sequence[str]) -> "Library":
        """The same library with only the documents that these patterns grant, now and as files come and go."""
        view = copy.copy(self)
        view._role, view._patterns, view._retriever = role, patterns, None
        return view

    def shows(self, source: str) -> bool:
        """Whether a document of this name would be in the library."""
        return self._patterns is None or any(grants(pattern, source) for pattern in self._patterns)

    @property
    def sources(self) -> tuple[str, ...]:
        """The documents found at the last refresh, readable or not."""
        return tuple(filter(self.shows, find_documents(self._root) if self._files is None else self._files))

    def refresh(self) -> None:
        """Notice changed files and start indexing them, without waiting."""
        with self._lock:
            files = find_documents(self._root)
            if files != self._files and not (self._files is None and self._is_current(files)):
                self._indexer.request()
            self._found.files = files

    def reindex(self) -> None:
        """Look again, and retry an indexing that failed, without waiting."""
        self.refresh()
        if self._files:
            self._indexer.request()

    def state(self) -> Literal["ready", "empty", "loading", "error"]:
        """As of the last refresh. Never waits."""
        if not self.sources:
            return "empty"
        if self._files is None or self._indexer.busy:
            return "loading"
        return "error" if self._indexer.failed else "ready"

    def wait(self) -> None:
        """Until the files are indexed. Raises EmbeddingsUnavailable or IndexingFailed if they cannot be."""
        self._start().wait_until_indexed()
        if self._files and not self._is_embedded():  # Another process is in the middle of a change.
            self._indexer.request()
            self._indexer.wait_until_indexed()

    def problems(self) -> list[DocumentProblem]:
        """The documents that cannot be searched, wholly or in part. Waits until they are read, but needs no model."""
        self._start().wait_until_read()
        if not self._files:
            return []
        with self._reading() as index:
            return [DocumentProblem(*problem) for problem in index.problems()]

    def passages(self) -> Iterator[Citation]:
        """Every passage in reading order. Waits until the documents are read, but needs no model."""
        self._start().wait_until_read()
        for source in self.sources:
            with self._reading([source]) as index:
                passages = index.passages_of(source)
            yield from (passage.cite() for passage in passages)

    def search(self, question: str, principal: Principal = OWNER) -> Findings:
        """Waits for the index. A principal with a role may search only that role's view."""
        from tieout.documents.models import MODELS, RERANKER
        from tieout.documents.ranking import rank
        from tieout.documents.retrieval import Retriever

        if principal.role not in (None, self._role):
            raise AccessDenied(f'The role "{principal.role}" may not search every document.')
        self._start()
        if not self.sources:
            return Findings()
        self.wait()
        with self._reading() as index:
            if not index.count(1):
                return Findings()
            for model in (MODELS[index.model()], RERANKER):
                model.prepare(self._progress)
            with self._loading:
                if not self._retriever or self._retriever.revision != index.revision():
                    self._retriever = Retriever(index)
                retriever = self._retriever
            return rank(index, question, retriever.retrieve(index, question))

    def locate(self, source: str, quote: str) -> Citation | None:
        """The passage that holds these words in the file as it is now. Needs neither the index nor a model."""
        if not self.shows(source) or (source not in (self._files or ()) and source not in find_documents(self._root)):
            return None
        try:
            stamp = FileStamp.of((self._root / source).stat())
        except OSError:
            return None
        known, finder = self._finders.get(source, (None, None))
        if finder is None or known != stamp:
            finder = QuoteFinder(self._current_passages(source, stamp))
            self._finders[source] = (stamp, finder)
        return finder.find(quote)

    def close(self) -> None:
        """Stop indexing at once; what is done is kept."""
        self._indexer.close()

    @property
    def _files(self) -> dict[str, FileStamp] | None:
        return self._found.files

    def _start(self) -> Indexer:
        if self._files is None:
            self.refresh()
        elif self._files and not index_path(self._root).exists():
            self._indexer.request()
        return self._indexer

    def _is_current(self, files: dict[str, FileStamp]) -> bool:
        with suppress(sqlite3.Error), Index.reading(self._root) as index:
            return index.is_embedded() and index.stamps() == files
        return not files

    def _is_embedded(self) -> bool:
        with suppress(sqlite3.Error), Index.reading(self._root) as index:
            return index.is_embedded()
        return False

    def _current_passages(self, source: str, stamp: FileStamp) -> list[Passage]:
        with suppress(sqlite3.Error), Index.reading(self._root) as index:
            if index.stamps().get(source) == stamp:
                return index.passages_of(source)
        return split_passages(source, read_document(self._root / source).blocks)

    @contextmanager
    def _reading(self, only: Sequence[str] | None = None) -> Iterator[Index]:
        if only is None and self._patterns is not None:
            only = self.sources
        try:
            with Index.reading(self._root, only) as index:
                yield index
        except sqlite3.Error as error:
            raise IndexingFailed(error) from error
