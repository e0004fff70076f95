"""The process that brings a workspace's index up to date.

It reads one JSON line, `[root, documents to give up on, whether it may download models]`, and reports in JSON lines,
`[kind, *details]`. Each document and batch of vectors is committed as it is done, so it may be killed at any moment.
"""

import faulthandler
import hashlib
import json
import os
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

from filelock import FileLock

from tieout.documents.blocks import Contents
from tieout.documents.index import Index, index_path
from tieout.documents.models import RERANKER, choose_model
from tieout.documents.passages import split_passages
from tieout.documents.readers import find_documents, read_document
from tieout.documents.vectors import pack
from tieout.embeddings import EmbeddingsUnavailable
from tieout.folder import FileStamp

READ_TIMEOUT_S = 300
MEMORY_MB = 4096
BATCH = 32
MAX_THREADS = 8
GAVE_UP = f"could not be read within {READ_TIMEOUT_S} s and {MEMORY_MB} MB of memory; it may be damaged"


def report(kind: str, *details: object) -> None:
    print(json.dumps([kind, *details]), flush=True)


def update(root: Path, fatal: list[str], may_download: bool) -> None:
    with Index.writing(root) as index:
        _read_changed(index, root, fatal)
        report("read")
        _embed_new(index, may_download)
        index.finish()


def _read_changed(index: Index, root: Path, fatal: list[str]) -> None:
    files, known = find_documents(root), index.stamps()
    for source in known.keys() - files.keys():
        index.remove(source)
    changed = [source for source, stamp in files.items() if known.get(source) != stamp]
    for done, source in enumerate(changed):
        report("progress", "Reading documents", done, len(changed))
        digest = _digest(root / source)
        if digest and digest == index.digest(source):
            index.restamp(source, files[source])
            continue
        contents = Contents([], GAVE_UP) if source in fatal else _read(root, source)
        passages = split_passages(source, contents.blocks)
        # A file saved in the middle of this has no digest that is sure to match its passages.
        index.put(
            source,
            files[source],
            digest if _unchanged(root / source, files[source]) else "",
            passages,
            contents.problem,
        )
    if changed:
        report("progress", "Reading documents", len(changed), len(changed))


def _read(root: Path, source: str) -> Contents:
    report("reading", source)
    faulthandler.dump_traceback_later(READ_TIMEOUT_S, exit=True)
    contents = read_document(root / source)
    faulthandler.cancel_dump_traceback_later()
    report("reading", None)
    return contents


def _digest(path: Path) -> str:
    with suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


def _unchanged(path: Path, stamp: FileStamp) -> bool:
    with suppress(OSError):
        return FileStamp.of(path.stat()) == stamp
    return False


def _embed_new(index: Index, may_download: bool) -> None:
    model = choose_model(index.count(), index.model())
    index.use_model(model.name)
    if not (pending := index.unembedded()):
        return
    if not may_download and not model.is_prepared():
        raise EmbeddingsUnavailable(f"The model {model.name} has not been downloaded yet.")
    if may_download:
        for needed in (model, RERANKER):
            needed.prepare(partial(report, "progress"))
    with ThreadPoolExecutor(min(MAX_THREADS, os.cpu_count() or 1)) as pool:
        for done in range(0, len(pending), BATCH):
            report("progress", "Indexing passages", done, len(pending))
            digests, ids = zip(*pending[done : done + BATCH], strict=True)
            packed = pool.map(partial(pack, model), [index.around(each, 0)[each].wording for each in ids])
            index.put_vectors([(digest, *vectors) for digest, vectors in zip(digests, packed, strict=True)])
    report("progress", "Indexing passages", len(pending), len(pending))


def _yield_to_questions() -> None:
    if sys.platform != "win32":
        import resource

        os.nice(10)
        with suppress(ValueError):  # The limit is already lower, or the system has none.
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_MB << 20, MEMORY_MB << 20))


def _update_or_rebuild(root: Path, fatal: list[str], may_download: bool) -> None:
    path = index_path(root)
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        try:
            update(root, fatal, may_download)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise
            for damaged in path.parent.glob(f"{path.name}*"):
                damaged.unlink()
            update(root, fatal, may_download)


def main() -> None:
    _yield_to_questions()
    root, fatal, may_download = json.loads(sys.stdin.readline())
    try:
        _update_or_rebuild(Path(root), fatal, may_download)
    except EmbeddingsUnavailable as error:
        report("unavailable", str(error))
    except Exception as error:
        report("failed", f"{type(error).__name__}: {error}")


if __name__ == "__main__":
    main()
