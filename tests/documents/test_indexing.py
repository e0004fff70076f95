import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tieout.documents import IndexingFailed, indexing
from tieout.documents.index import Index, index_path
from tieout.embeddings import EmbeddingsUnavailable
from tieout.errors import TieoutError


class Watcher(list):
    def __call__(self, *report):
        self.append(report)

    def embedded(self):
        """How many passages were embedded since the last look."""
        totals = [total for task, _, total in self if task == "Indexing passages"]
        self.clear()
        return max(totals, default=0)


def policy(sections):
    return "".join(f"# Rule {n}\nForm {n} is due in {n} days.\n" for n in range(sections))


def after_change(library):
    library.refresh()
    library.wait()
    return [citation.snippet for citation in library.passages()]


def test_only_what_changed_is_embedded(tmp_path, open_library):
    (tmp_path / "a.md").write_text(policy(5))
    library = open_library(watcher := Watcher())
    assert (len(after_change(library)), watcher.embedded()) == (5, 5)

    (tmp_path / "a.md").write_text(policy(5).replace("in 3 days", "in 9 days"))
    assert ("Form 3 is due in 9 days." in after_change(library), watcher.embedded()) == (True, 1)
    assert library.search("When is form 3 due?").quotation.snippet == "Form 3 is due in 9 days."

    (tmp_path / "a.md").rename(tmp_path / "b.md")
    assert (len(after_change(library)), watcher.embedded()) == (5, 0)
    assert library.search("When is form 3 due?").citations[0].source == "b.md"

    (tmp_path / "b.md").touch()
    assert (len(after_change(library)), watcher.embedded()) == (5, 0)

    (tmp_path / "b.md").unlink()
    assert (after_change(library), library.search("When is form 3 due?").citations) == ([], ())


def test_reopening_starts_no_process(tmp_path, open_library, monkeypatch):
    (tmp_path / "a.md").write_text(policy(1))
    open_library().wait()
    monkeypatch.setattr(indexing, "WORKER", ("no-such-program",))
    assert open_library().search("When is form 0 due?").covered


def test_work_survives_an_interruption_and_two_libraries_share_the_rest(tmp_path, open_library):
    (tmp_path / "a.md").write_text(policy(200))
    under_way = threading.Event()
    first = open_library(lambda task, done, total: task == "Indexing passages" and done and under_way.set())
    threading.Thread(target=lambda: under_way.wait() and first.close(), daemon=True).start()
    with pytest.raises(TieoutError, match="closed"):
        first.wait()
    watchers = Watcher(), Watcher()
    assert [len(after_change(library)) for library in [open_library(each) for each in watchers]] == [200, 200]
    idle, busy = sorted(watcher.embedded() for watcher in watchers)
    assert idle == 0 < busy < 200


def test_a_script_exits_cleanly_while_indexing(tmp_path):
    (tmp_path / "a.md").write_text(policy(5_000))
    script = (
        "import pathlib, threading, tieout.documents\n"
        "begun = threading.Event()\n"
        "tieout.documents.Library(pathlib.Path(), lambda *_: begun.set()).refresh()\n"
        "begun.wait()"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, timeout=20)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_bad_documents_are_named_and_stop_nothing(tmp_path, open_library, pdf, monkeypatch):
    crashing = (
        "import os; from tieout.documents import worker; read = worker.read_document\n"
        "worker.read_document = lambda path: os._exit(1) if path.name == 'crash.md' else read(path)\n"
        "worker.main()"
    )
    monkeypatch.setattr(indexing, "WORKER", (sys.executable, "-c", crashing))
    for name, content in {"crash.md": b"x", "scan.pdf": pdf(None), "good.md": policy(1).encode()}.items():
        (tmp_path / name).write_bytes(content)
    library = open_library()
    assert [(each.source, each.cause[:9]) for each in library.problems()] == [
        ("crash.md", "could not"),
        ("scan.pdf", "is a scan"),
    ]
    assert library.search("When is form 0 due?").covered


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems do not allow such names.")
def test_a_name_in_another_encoding_stops_nothing(tmp_path, open_library):
    (tmp_path / "caf\udce9.md").write_text("Tea is free.")
    library = open_library()
    assert list(library.passages()) == []
    assert [(each.source, "rename" in each.cause) for each in library.problems()] == [("caf?.md", True)]


def test_a_damaged_or_deleted_index_is_rebuilt(tmp_path, open_library):
    (tmp_path / "a.md").write_text(policy(2))
    open_library().wait()
    index_path(tmp_path).write_bytes(b"junk" * 2_000)
    library = open_library()
    assert len(after_change(library)) == 2
    shutil.rmtree(tmp_path / ".tieout")
    assert library.search("When is form 1 due?").covered


def test_a_change_that_another_process_left_half_done_is_finished(tmp_path, open_library):
    (tmp_path / "a.md").write_text(policy(2))
    library = open_library()
    library.wait()
    with Index.writing(tmp_path) as index:
        index.use_model("")
    assert library.search("When is form 1 due?").covered


def test_a_cache_that_cannot_be_written_is_reported_and_retried(tmp_path, open_library):
    (tmp_path / "a.md").write_text(policy(1))
    (tmp_path / ".tieout").write_text("in the way")
    library = open_library()
    with pytest.raises(IndexingFailed, match="can be written"):
        library.wait()
    (tmp_path / ".tieout").unlink()
    assert len(after_change(library)) == 1


@pytest.fixture
def broken_hub(tmp_path_factory, monkeypatch):
    """An empty model cache, and a local hub that refuses everything. Gives the paths asked of it."""
    asked = []

    class Refuse(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            self.send_error(503)

    with HTTPServer(("127.0.0.1", 0), Refuse) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        for name in ("HF_HOME", "HF_HUB_CACHE", "HF_ASSETS_CACHE"):
            monkeypatch.setenv(name, str(tmp_path_factory.mktemp("models")))
        yield asked
        server.shutdown()


def test_without_a_model_search_says_why_and_the_rest_works(tmp_path, open_library, broken_hub):
    (tmp_path / "a.md").write_text(policy(2))
    library = open_library()
    assert (library.problems(), len(list(library.passages()))) == ([], 2)
    assert library.locate("a.md", "due in 1 days").header_path == ("Rule 1",)
    assert broken_hub == []
    with pytest.raises(EmbeddingsUnavailable, match=r"could not be downloaded.*HF_ENDPOINT"):
        library.search("When is form 1 due?")
