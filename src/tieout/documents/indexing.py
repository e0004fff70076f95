"""Keep the index up to date in the background.

The work is done in a low-priority process, not a thread: it then holds no lock of this interpreter while a data
question runs, can be killed at exit, and takes only itself down when a damaged file crashes a native library.
"""

import atexit
import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

from tieout.embeddings import EmbeddingsUnavailable
from tieout.errors import TieoutError
from tieout.progress import Progress

WORKER = (sys.executable, "-P", "-m", "tieout.documents.worker")
FAULTS = ("SIGSEGV", "SIGBUS", "SIGABRT", "SIGILL", "SIGFPE", "SIGTRAP")
CRASHES = frozenset({1, *(-each for each in signal.Signals if each.name in FAULTS)})
"""Exit codes that the document being read is to blame for; 1 is the worker's own deadline."""


class IndexingFailed(TieoutError):
    """The index could not be written or read."""

    def __init__(self, cause: object) -> None:
        super().__init__(
            f"The documents could not be indexed ({cause}). Check that .tieout/cache can be written and that the disk "
            "has room, then ask again. That folder is safe to delete."
        )


class Indexer:
    def __init__(self, root: Path, progress: Progress) -> None:
        self._root = root
        self._progress = progress
        self._changed = threading.Condition()
        self._process: subprocess.Popen[str] | None = None
        self._requested = self._running = self._closed = self._may_download = False
        self._read = True
        self._failure: TieoutError | None = None
        atexit.register(self.close)

    def request(self) -> None:
        """Start a run, or another one after the current run, which may have missed the change."""
        with self._changed:
            self._requested, self._read, self._failure = True, False, None
            if not self._running:
                self._running = True
                threading.Thread(target=self._run_while_requested, name="tieout-indexer", daemon=True).start()

    @property
    def busy(self) -> bool:
        return self._running

    @property
    def failed(self) -> bool:
        return self._failure is not None

    def wait_until_read(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._read or not self._running)
            self._raise(None if self._read else self._failure)

    def wait_until_indexed(self) -> None:
        """Only now may models be downloaded: a README beside the data must not cost half a gigabyte unasked."""
        with self._changed:
            self._may_download = True
            self._changed.wait_for(lambda: not self._running)
            if self._failure:
                self.request()
                self._changed.wait_for(lambda: not self._running)
            self._raise(self._failure)

    def _raise(self, failure: TieoutError | None) -> None:
        if self._closed:
            raise TieoutError("This workspace has been closed; open it again.")
        if failure:
            raise failure.with_traceback(None)

    def close(self) -> None:
        atexit.unregister(self.close)
        with self._changed:
            self._closed = True
            process = self._process
        if process:
            process.kill()
            process.wait()

    def _run_while_requested(self) -> None:
        while self._take_request():
            try:
                self._run([])
            except TieoutError as error:
                self._failure = error
            except Exception as error:  # Such as from the progress callback; whoever waits must hear of it.
                self._failure = IndexingFailed(error)

    def _take_request(self) -> bool:
        with self._changed:
            self._running = self._requested and not self._closed
            self._requested = False
            if self._running:
                self._failure = None
            self._changed.notify_all()
            return self._running

    def _run(self, fatal: list[str]) -> None:
        with self._start() as process:
            try:
                reading = self._follow(process, fatal)
            except BaseException:
                process.kill()
                raise
        if reading and process.returncode in CRASHES:
            self._run([*fatal, reading])
        elif process.returncode:
            raise IndexingFailed(f"the indexing process ended with code {process.returncode}")

    def _start(self) -> subprocess.Popen[str]:
        with self._changed:
            if self._closed:
                raise IndexingFailed("the workspace was closed")
            self._process = subprocess.Popen(
                WORKER,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                text=True,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "OPENBLAS_NUM_THREADS": "1"},
                process_group=0,  # Ctrl-C cancels a question, not the indexing.
            )
            return self._process

    def _follow(self, process: subprocess.Popen[str], fatal: list[str]) -> str | None:
        """Pass on the worker's reports until it ends. Returns the document it was still reading, if any."""
        assert process.stdin and process.stdout
        print(json.dumps([str(self._root), fatal, self._may_download]), file=process.stdin, flush=True)
        reading = None
        for line in process.stdout:
            match json.loads(line) if line.startswith('["') else None:
                case ["progress", task, done, total]:
                    self._progress(task, done, total)
                case ["reading", source]:
                    reading = source
                case ["read"]:
                    with self._changed:
                        self._read = not self._requested
                        self._changed.notify_all()
                case ["unavailable", message]:
                    raise EmbeddingsUnavailable(message)
                case ["failed", cause]:
                    raise IndexingFailed(cause)
        return reading
