import asyncio
import json
import socket
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tieout import Workspace
from tieout.access import OWNER
from tieout.answer import Answer
from tieout.errors import QueryStopped
from tieout.store.audit import audit_row
from tieout.store.schema import audit
from tieout.warehouse import Warehouse

QUESTION = "total amount by region"
CALLS = [
    ("ask", {"question": QUESTION}),
    ("run_sql", {"query": "SELECT DISTINCT region FROM orders"}),
    ("search_documents", {"query": "When is the bonus paid?"}),
    ("describe_schema", {}),
]
EVENTS = {"Accept": "text/event-stream"}


def events_of(response):
    sent = [block for block in response.text.strip().split("\n\n") if not block.startswith(":")]
    blocks = [dict(line.split(": ", 1) for line in block.splitlines()) for block in sent]
    events = [json.loads(block["data"]) for block in blocks]
    assert [block["event"] for block in blocks] == [event["type"] for event in events]
    return events


def eventually(found):
    deadline = time.monotonic() + 60
    while not (value := found()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def test_an_answer_is_the_same_as_from_python(user, shop, ask):
    own = {"id", "thread_id", "elapsed_ms", "route"}
    served = Answer.model_validate(ask(user(), QUESTION))
    assert served.status == "answered"
    assert served.model_dump(exclude=own) == shop.ask(QUESTION).model_dump(exclude=own)


def test_the_stream_the_trace_and_the_history_agree(user):
    client = user()
    response = client.post("/api/chat", json={"question": QUESTION}, headers=EVENTS)
    assert response.headers["content-type"].startswith("text/event-stream")
    opening, *events = events_of(response)
    assert (opening["type"], opening["steps"]) == ("plan", [])
    answer = events[-1]["answer"]
    assert [event["type"] for event in events[:3]] == ["plan", "tool_start", "tool_end"]
    assert "".join(event["text"] for event in events if event["type"] == "token") == answer["text"]
    assert client.get(f"/api/answers/{answer['id']}/trace").json() == events
    assert client.get(f"/api/threads/{answer['thread_id']}").json()["answers"] == [answer]


def test_the_model_can_be_asked_instead(shop_folder, serving, mock_models):
    mock_models.script(("sql", {"sql": "SELECT count(*) AS orders FROM orders"}), "There are 1,800 orders [r1].")
    with Workspace.open(shop_folder, model="openai:main") as workspace:
        client = serving(workspace)
        assert (client.get("/auth/session").json()["model"], client.get("/api/health").json()["model"]) == (
            "openai:main",
            "ready",
        )
        response = client.post("/api/chat", json={"question": "how many orders", "route": "model"}, headers=EVENTS)
        answer = events_of(response)[-1]["answer"]
        assert (answer["route"], answer["tables"][0]["rows"]) == ("model", [[1800]])
        pin = client.post("/api/pins", json={"answer_id": answer["id"]}).json()
        mock_models.script(("sql", {"sql": "SELECT count(*) AS orders FROM orders"}), "There are 1,800 orders [r1].")
        assert client.post(f"/api/pins/{pin['id']}/run").json()["route"] == "model"


def test_a_stream_for_an_unknown_thread_is_a_404(user):
    assert user().post("/api/chat", json={"question": "hi", "thread_id": "no"}, headers=EVENTS).status_code == 404


@contextmanager
def hanging_up(client, path, body, accept="application/json"):
    body = json.dumps(body)
    with socket.create_connection((client.base_url.host, client.base_url.port)) as connection:
        connection.sendall(
            f"POST {path} HTTP/1.1\r\nHost: localhost\r\nX-API-Key: {client.secret}\r\nAccept: {accept}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        yield


@pytest.mark.parametrize(
    ("path", "body"), [("/api/sql", {"query": "SELECT 41 + 1"}), ("/api/predict", {"target": "orders.amount"})]
)
def test_a_disconnect_cancels_sql_and_predictions(user, shop, monkeypatch, path, body):
    client, cancels = user(), []
    if "target" in body:
        shop.train(body["target"])

    def until_cancelled(self, sql, principal, *, cancel, **options):
        cancels.append(cancel)
        cancel.wait(60)
        raise QueryStopped("The query was cancelled.")

    monkeypatch.setattr(Warehouse, "run" if "query" in body else "arrays", until_cancelled)
    with hanging_up(client, path, body):
        eventually(lambda: cancels)
    assert cancels[0].wait(30)
    [entry] = eventually(lambda: shop.desk.store.audit.read(name=client.key.name))
    assert "cancelled" in entry.outcome
    assert "query" in body or "orders" in entry.sql[0]


@pytest.mark.parametrize("accept", ["text/event-stream", "application/json"])
def test_a_disconnect_cancels_the_turn(user, shop, ask, monkeypatch, accept):
    client, run, started = user(), Warehouse.run, []
    ask(client, "how many orders")

    def endless(self, sql, principal=None, **options):
        if options.get("cancel"):
            started.append(sql)
            sql = "SELECT sum(a.amount * b.amount * c.amount * d.amount) FROM orders a, orders b, orders c, orders d"
        return run(self, sql, *filter(None, [principal]), **options)

    monkeypatch.setattr(Warehouse, "run", endless)
    with hanging_up(client, "/api/chat", {"question": QUESTION}, accept):
        eventually(lambda: started)
        assert client.get("/api/health").is_success
    logged = eventually(lambda: shop.desk.store.audit.read(name=client.key.name)[:-1])
    assert [(entry.request, entry.outcome) for entry in logged] == [(QUESTION, "cancelled")]
    assert len(client.get("/api/threads").json()) == 1


def test_the_official_mcp_client_works_under_its_keys_role_and_is_audited(user, shop, url):
    west = user(role="west")

    async def converse():
        async with (
            httpx2.AsyncClient(
                headers={"Authorization": f"Bearer {west.secret}"}, timeout=120, trust_env=False
            ) as http,
            Client(streamable_http_client(f"{url}/mcp", http_client=http)) as mcp,
        ):
            return [await mcp.call_tool(name, arguments) for name, arguments in CALLS]

    results = asyncio.run(converse())
    assert results[0].structured_content["tables"][0]["rows"] == [["West", 29_700]]
    assert results[1].structured_content["rows"] == [["West"]]
    assert not any(each.is_error or "secret" in each.model_dump_json().lower() for each in results)
    logged = shop.desk.store.audit.read(name=west.key.name)[::-1]
    assert [(entry.action, entry.via) for entry in logged] == [("ask", "mcp"), ("sql", "mcp"), ("search", "mcp")]


def test_the_audit_log_holds_who_asked_what_and_which_sql_ran(user, ask):
    ana, admin = user(role="west"), user(admin=True)
    answer = ask(ana, QUESTION)
    table = ana.post("/api/sql", json={"query": "select count(*) from orders"}).json()
    ana.post("/api/sql", json={"query": "DELETE FROM orders"})
    ana.get(f"/api/answers/{answer['id']}/export")
    ana.delete("/api/threads")
    export, refused, sql, asked = admin.get("/api/audit", params={"name": ana.key.name}).json()
    assert asked.items() >= {"role": "west", "via": "http", "request": QUESTION, "answer_id": answer["id"]}.items()
    assert answer["tables"][0]["sql"] in asked["sql"] and export["sql"] == [answer["tables"][0]["sql"]]
    assert (sql["request"], sql["outcome"], sql["sql"]) == ("select count(*) from orders", "done", [table["sql"]])
    assert refused["sql"] == [] and refused["outcome"] != "done"
    assert admin.get("/api/audit", params={"name": ana.key.name, "before": sql["sequence"]}).json() == [asked]


@pytest.mark.parametrize(("days", "kept"), [(None, ["new", "recent", "old"]), (30, ["new", "recent"])])
def test_the_audit_log_is_kept_for_as_long_as_is_set(shop_folder, serving, days, kept):
    with Workspace.open(shop_folder) as workspace:
        store = workspace.desk.store
        for request, age in (("old", 31), ("recent", 29), ("new", 0)):
            row = audit_row(OWNER, "sql", request, "done", ()) | {"at": datetime.now(UTC) - timedelta(age)}
            store.write(lambda connection, row=row: connection.execute(audit.insert(), row))
        assert serving(workspace, audit_days=days).get("/auth/session").is_success
        eventually(lambda: [entry.request for entry in store.audit.read()] == kept)
