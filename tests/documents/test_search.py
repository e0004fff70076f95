from concurrent.futures import ThreadPoolExecutor

import pytest

from tieout.documents import Findings, Library
from tieout.documents.index import Index
from tieout.documents.models import ACCURATE, FAST, RERANKER
from tieout.documents.vectors import pack

HANDBOOK = """# Handbook
## Lodging
Book through the travel desk. The desk is open on weekdays and answers within a day. Loyalty points are yours to keep.

Hotels may cost at most $220 a night.

Laundry is covered on trips of over a week. Minibar items are personal. Parking at the venue is paid in full.

## Credit holds
Finance reviews accounts each Monday.

An account goes on hold when:

- it is 60 days past due, and
- no payment plan is in place

## Suppliers
New suppliers send form W-9 first. Purchases over $50,000 go to the board.

## Cards
| Role | Monthly limit |
|---|---|
| Director | $4,000 |
| Analyst | $500 |
"""


@pytest.fixture(scope="module")
def root(tmp_path_factory, pdf):
    root = tmp_path_factory.mktemp("library #1?")
    (root / "handbook.md").write_text(HANDBOOK)
    (root / "contracts").mkdir()
    for name, days in (("acme", 30), ("globex", 90)):
        clause = f"Either party may end this agreement on {days} days of written notice."
        (root / "contracts" / f"{name}.pdf").write_bytes(pdf([("Recitals follow.", 700)], [(clause, 600)]))
    (root / "ids.txt").write_text("\n\n".join(f"Cost centre KX-{n} belongs to team {n * 7}." for n in range(400, 460)))
    return root


@pytest.fixture(scope="module")
def library(root):
    library = Library(root)
    yield library
    library.close()


@pytest.mark.parametrize(
    ("question", "quoted"),
    [
        ("What's the most I can spend on a room?", "Hotels may cost at most $220 a night."),
        ("When does an account go on hold?", "on hold when:\n- it is 60 days past due, and\n- no payment plan"),
        ("What is an analyst's monthly card limit?", "Role | Monthly limit\nDirector | $4,000\nAnalyst | $500"),
        ("Who sends a W9?", "form W-9"),
        ("Who approves purchases over 50k?", "go to the board"),
        ("Which team owns KX-437?", "KX-437 belongs to team 3059"),
        ("How much notice ends the Acme agreement?", "30 days"),
        ("How much notice ends the Globex agreement?", "90 days"),
    ],
)
def test_the_answering_words_are_quoted(library, question, quoted):
    findings = library.search(question)
    assert findings.covered
    assert quoted in findings.quotation.snippet
    assert findings.quotation.snippet in findings.citations[0].snippet


def test_the_quotation_is_narrower_than_its_citation(library):
    findings = library.search("What may a hotel cost per night?")
    assert findings.quotation.snippet == "Hotels may cost at most $220 a night."
    assert findings.citations[0].header_path == ("Handbook", "Lodging")
    assert "Minibar" in findings.citations[0].snippet


def test_a_pdf_is_cited_by_path_and_page(library):
    first = library.search("How much notice ends the Acme agreement?").citations[0]
    assert (first.source, first.page) == ("contracts/acme.pdf", 2)


def test_citations_fill_their_room_without_overlapping(library, root):
    citations = library.search("Which team owns cost centre KX-430?").citations
    lines = [line for citation in citations for line in citation.snippet.splitlines()]
    assert 750 < len(citations[0].snippet) <= 800
    assert len(lines) == len(set(lines))
    assert all(each.snippet.replace("\n", "\n\n") in (root / each.source).read_text() for each in citations)


@pytest.mark.parametrize("question", ["When do my stock options vest?", "What is the capital of Peru?"])
def test_an_uncovered_question_gets_only_the_closest_passages(library, question):
    findings = library.search(question)
    assert (findings.covered, findings.quotation, len(findings.citations)) == (False, None, 3)


@pytest.mark.parametrize("question", ["", '" OR NEAR( * ^ name:', "zq\x00x \udcff 🙂", "what is it?", "zorp " * 5_000])
def test_odd_questions_are_only_text(library, question):
    assert not library.search(question).covered


def test_threads_get_the_same_findings(library):
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(library.search, ["Who sends a W9?"] * 4))) == 1


def test_the_fast_model_finds_the_same_passage(tmp_path, open_library):
    (tmp_path / "handbook.md").write_text(HANDBOOK)
    library = open_library()
    library.wait()
    with Index.writing(tmp_path) as index:
        assert index.model() == ACCURATE.name
        index.use_model(FAST.name)
        index.put_vectors([(key, *pack(FAST, index.around(at, 0)[at].wording)) for key, at in index.unembedded()])
    assert "$220" in library.search("What may a hotel cost per night?").quotation.snippet


def test_no_documents_means_no_findings_and_no_files(tmp_path, open_library):
    library = open_library()
    assert (library.search("Anything?"), library.problems(), list(library.passages())) == (Findings(), [], [])
    assert not list(tmp_path.iterdir())


def test_the_built_graph_gives_the_rerankers_published_scores():
    question = "How many people live in Berlin?"
    published = {
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.": 8.6,
        "Berlin is well known for its museums.": -4.3,
    }
    for passage, score in published.items():
        assert RERANKER.encoder().run((question, passage))[0] == pytest.approx(score, abs=0.5)


def test_a_subject_that_no_document_has_is_not_carried_by_the_other_words(library):
    assert not library.search("What pension does a director get?").covered
    assert library.search("What do the documents say about the limit of a director?").covered


def test_a_view_finds_only_its_documents_and_judges_as_if_they_were_all(library, tmp_path, open_library):
    (tmp_path / "handbook.md").write_text(HANDBOOK)
    view, alone = library.within("staff", ["handbook.md"]), open_library()
    for question in ("How much notice ends the Acme agreement?", "Which team does a hotel's cost belong to?"):
        assert view.search(question) == alone.search(question)
    assert (view.sources, view.locate("ids.txt", "Cost centre")) == (("handbook.md",), None)
    assert library.within("staff", []).search("hotels") == Findings()
