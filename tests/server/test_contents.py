import pytest

SALES = b"region,amount\nNorth,5\nSouth,7\n"


def upload(client, name, content=SALES, **params):
    return client.post("/api/files", files={"file": (name, content)}, params=params)


def test_an_empty_folder_goes_from_first_upload_to_first_answer(tmp_path, serving, ask):
    client = serving(tmp_path)
    assert client.get("/api/schema").json()["tables"] == []
    assert upload(client, "../../Q3 Sales.CSV").json()["path"] == "tieout-uploads/Q3 Sales.csv"
    assert [table["name"] for table in client.get("/api/check").json()["tables"]] == ["q3_sales"]
    assert ask(client, "total amount")["tables"][0]["rows"] == [[12]]

    assert upload(client, "Q3 Sales.csv").status_code == 201
    assert upload(client, "q3 sales.csv", SALES + b"East,1\n").status_code == 409
    assert upload(client, "q3 sales.csv", SALES + b"East,1\n", replace=True).status_code == 201
    assert ask(client, "total amount")["tables"][0]["rows"] == [[13]]
    assert [each["name"] for each in client.get("/api/files").json()] == ["Q3 Sales.csv"]
    assert client.delete("/api/files/Q3 Sales.csv").status_code == 204
    assert client.get("/api/schema").json()["tables"] == []


def test_a_bad_upload_is_refused_with_its_cause_and_leaves_nothing(tmp_path, serving):
    (tmp_path / "sales_1.csv").write_bytes(SALES)
    client = serving(tmp_path, upload_mb=2)
    for name, content, words in [
        ("tieout.yaml", b"roles: {}", "kind of file"),
        ("empty.csv", b"", "is empty"),
        ("sales_2.csv", SALES, "already in the workspace, as sales_1.csv"),
        ("Sales 1.xlsx", b"other", "would take the name"),
        ("x.xlsx", b"not excel", "x.xlsx could not be read: it is damaged"),
        ("quote.csv", b'a,b\nx,"1\ny,2\n', "line 2 opens a quote"),
        ("x.pdf", b"not a PDF", "x.pdf could not be read"),
        ("sales.csv", SALES + b"East,1\n", "would not be stacked with sales_1.csv"),
        ("large.csv", b"a" * 2_100_000, "TIEOUT_UPLOAD_MB"),
    ]:
        assert words in upload(client, name, content, replace=True).json()["error"]["message"]
    assert list((tmp_path / "tieout-uploads").iterdir()) == []
    assert (
        client.delete("/api/files/..%2Fsales_1.csv").status_code == client.delete("/api/files/sales_1.csv").status_code
    )
    assert (tmp_path / "sales_1.csv").read_bytes() == SALES


def test_an_upload_joins_the_stack_of_the_earlier_months(tmp_path, serving, ask):
    (tmp_path / "sales_2026_12.csv").write_bytes(SALES)
    client = serving(tmp_path)
    assert upload(client, "sales_2027_01.csv", b"region,amount\nEast,1\n").status_code == 201
    assert ask(client, "total amount")["tables"][0]["rows"] == [[13]]


def test_a_citation_is_placed_in_its_document(user, ask):
    client = user(admin=True)
    listed = client.post("/api/documents/reindex").json()
    assert [(each["source"], each["passages"]) for each in listed] == [
        ("board/secret.md", 1),
        ("policies/refunds.md", 1),
    ]
    citation = ask(client, "When is a refund paid?")["citations"][0]
    document = client.get("/api/document", params={"source": citation["source"], "quote": citation["snippet"]}).json()
    marked = [document["blocks"][at["block"]]["text"][at["start"] : at["end"]] for at in document["highlights"]]
    assert " ".join(marked).split() == citation["snippet"].split()
    for source in ("tieout.yaml", "orders.csv", "policies/../board/secret.md", "\0"):
        assert client.get("/api/document", params={"source": source}).status_code == 404


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("orders of ACM", ("Acme Ltd", "value", 3)),
        ("orders of birch & ", ("Birch & Co", "value", 8)),
        ("total by cust", ("customer", "column", 4)),
        ("sales to cor", ("Secret Corp", "value", 3)),
        ("total by ", None),
        ("", None),
    ],
)
def test_names_and_values_are_completed(user, typed, expected):
    found = user().get("/api/complete", params={"q": typed}).json()
    assert next(((each["text"], each["kind"], each["replaces"]) for each in found), None) == expected
