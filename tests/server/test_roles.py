import pytest
from starlette.testclient import TestClient

from tieout import Workspace
from tieout.errors import ConfigError

QUESTIONS = ("total amount by region", "list the orders", "average margin", "when is the bonus paid?")


def everything_shown(client, ask):
    shown = {path: client.get(f"/api/{path}").text for path in ("schema", "documents", "complete?q=sec", "check")}
    shown["sql"] = client.post("/api/sql", json={"query": "SELECT * FROM orders"}).text
    shown["document"] = str(client.get("/api/document?source=board/secret.md").json().get("blocks"))
    for question in QUESTIONS:
        answer = ask(client, question)
        shown[question] = client.get(f"/api/answers/{answer['id']}/trace").text
        if answer["tables"]:
            for path in ("export", "records?row=0"):
                shown[f"{path} of {question}"] = client.get(f"/api/answers/{answer['id']}/{path}").text
    return shown


def test_a_role_sees_no_hidden_row_column_or_document_by_any_route(user, ask):
    whole = everything_shown(user(), ask)  # First, so that memory holds their plans.
    assert [path for path, text in whole.items() if "secret" not in text.lower()] == ["check"]
    west = user(role="west")
    limited = everything_shown(west, ask) | {
        path: west.get(f"/api/{path}").text for path in ("suggestions", "predictors")
    }
    assert [path for path, text in limited.items() if "secret" in text.lower()] == []
    assert west.get("/api/check").status_code == 403
    assert limited["export of list the orders"].count("\n") == 1 + 1200


def test_a_key_whose_role_is_gone_sees_nothing(user):
    client = user(role="retired")
    assert client.get("/api/schema").status_code == 403
    assert client.post("/api/sql", json={"query": "SELECT * FROM orders"}).status_code == 403


def test_narrowing_a_role_withholds_its_earlier_answers(shop_folder, serving, ask):
    with Workspace.open(shop_folder) as workspace:
        client, keys = serving(workspace), workspace.desk.store.keys
        client.headers["X-API-Key"] = keys.make("ana")[1]
        unlimited = ask(client, "total amount by customer")
        thread = unlimited["thread_id"]
        client.headers["X-API-Key"] = keys.make("ana", role="west")[1]
        western = ask(client, "average amount by customer", thread)
        withheld, shown = client.get(f"/api/threads/{thread}").json()["answers"]
        assert (withheld["status"], "Secret" in str(withheld), shown) == ("declined", False, western)

        config = shop_folder / "tieout.yaml"
        config.write_text(config.read_text().replace("region = 'West'", "customer = 'Acme Ltd'"))
        assert "Birch" in str(western) and "Birch" not in client.get(f"/api/threads/{thread}").text
        for path in ("", "/trace", "/export", "/records?row=0"):
            assert client.get(f"/api/answers/{western['id']}{path}").status_code == 403

        client.headers["X-API-Key"] = keys.make("ana")[1]
        assert client.get(f"/api/threads/{thread}").json()["answers"] == [unlimited, western]


def test_visitors_keep_their_own_threads_and_change_nothing(shop, serving, ask):
    one = serving(shop, host="0.0.0.0", public=True)
    other = TestClient(one.app, base_url=one.base_url)
    answer = ask(one, "total amount by region")
    assert [len(each.get("/api/threads").json()) for each in (one, other)] == [1, 0]
    assert other.get(f"/api/answers/{answer['id']}").status_code == 404
    assert one.post("/api/files", files={"file": ("a.csv", b"a\n1")}).status_code == 403
    assert one.get("/api/audit").status_code == 403
    assert not one.post(f"/api/answers/{answer['id']}/feedback", json={"verdict": "rejected"}).json()["remembered"]
    ask(one, "a whale is an order with amount over 40")
    assert shop.desk.store.taught() == {}


def test_a_visitor_cannot_shed_the_rate_limit_with_their_cookie(shop, serving, monkeypatch):
    monkeypatch.setattr("tieout.server.gate.VISITOR_WORK_RATE", 2)
    client, statuses = serving(shop, public=True), []
    for _ in range(3):
        client.cookies.clear()
        statuses.append(client.post("/api/sql", json={"query": "SELECT 1"}).status_code)
    assert statuses == [200, 200, 429]
    with pytest.raises(ConfigError, match="Choose one"):
        serving(shop, public=True, api_key="k")


def test_predictions_are_served_only_for_the_rows_that_a_role_sees(shop_folder, serving):
    orders = shop_folder / "orders.csv"
    heading, *rows = orders.read_text().splitlines()
    orders.write_text(
        "\n".join([f"{heading},late", *(f"{row},{n % 50 > 25 or n % 11 == 0}" for n, row in enumerate(rows, 1))])
    )
    config = shop_folder / "tieout.yaml"
    config.write_text(config.read_text() + "predictors: {orders.late: {exclude: [secret_margin]}}")
    with Workspace.open(shop_folder) as workspace:
        client = serving(workspace, api_key="admin")
        client.headers["X-API-Key"] = "admin"
        trained = client.post("/api/predictors", json={"target": "orders.late"})
        assert trained.is_success and trained.json()["metrics"]["roc_auc"] > 0.8, trained.text
        assert client.get("/api/health").json()["predictors"] == "ready"
        hidden = {"target": "orders.late", "key": 2}
        assert client.post("/api/predict", json=hidden).json()["scored"] == 1
        client.headers["X-API-Key"] = workspace.desk.store.keys.make("wendy", role="west")[1]
        refused, ranked = (client.post("/api/predict", json=body) for body in (hidden, {"target": "orders.late"}))
        assert (refused.status_code, ranked.json()["scored"]) == (400, 1200)
