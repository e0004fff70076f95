import asyncio
import re

import pytest
from fastapi.routing import iter_route_contexts
from starlette.exceptions import HTTPException

from tieout import Workspace
from tieout.errors import ConfigError
from tieout.server import ServerSettings, pages
from tieout.server.limits import Allowances, Turns

OPEN = {"/api/health", "/auth/session", "/docs", "/docs/{name}", "/openapi.json"}


def calls(app):
    for route in iter_route_contexts(app.routes):
        for method in sorted(route.methods or {"GET", "POST", "DELETE"}):
            yield method, route.path


def filled(path):
    return re.sub(r"\{\w+\}", "x", path)


@pytest.mark.parametrize("headers", [{}, {"X-API-Key": "wrong"}, {"Cookie": "tieout_session_8000=wrong"}])
def test_every_route_needs_a_key(shop, serving, headers):
    client = serving(shop, api_key="right")
    guarded = [(method, path) for method, path in calls(client.app) if path not in OPEN]
    assert len(guarded) > 30 and ("POST", "/mcp") in guarded
    for method, path in guarded:
        response = client.request(method, filled(path), headers=headers)
        assert (path, response.status_code, response.json()["error"]["code"]) == (path, 401, "unauthorized")


@pytest.mark.parametrize("path", ["/api//threads", "/%61pi/threads", "/api/health/%2e%2e/threads", "/API/threads"])
def test_no_spelling_of_a_path_gets_round_the_key(shop, serving, path):
    response = serving(shop).get(path)
    assert response.status_code == 401 or response.headers["content-type"].startswith("text/html")


def test_only_an_admin_reaches_the_admin_routes(shop, user, serving):
    paths = serving(shop).get("/openapi.json").json()["paths"]
    theirs = [(method, path) for path in paths for method, about in paths[path].items() if "Admin" in about["tags"]]
    assert len(theirs) >= 6
    member = user()
    for method, path in theirs:
        assert (path, member.request(method, filled(path), json={"target": "a.b"}).status_code) == (path, 403)


def test_a_key_goes_in_either_header(shop, serving):
    client = serving(shop, api_key="right")
    for headers in ({"X-API-Key": "right"}, {"Authorization": "bearer right"}):
        assert client.get("/api/threads", headers=headers).status_code == 200
    assert client.get("/api/threads", headers={"X-API-Key": "é".encode()}).status_code == 401


def test_the_first_key_locks_a_running_server_and_revoking_it_does_not_open_it(tmp_path, serving):
    with Workspace.open(tmp_path) as workspace:
        client, keys = serving(workspace), workspace.desk.store.keys
        assert client.get("/api/threads").status_code == 200
        key, secret = keys.make("ana")
        assert [client.get("/api/threads", headers=h).status_code for h in ({}, {"X-API-Key": secret})] == [401, 200]
        keys.revoke(key.id)
        assert client.get("/api/threads", headers={"X-API-Key": secret}).status_code == 401
        assert serving(workspace).get("/api/threads").status_code == 401


@pytest.mark.parametrize("beyond", [{"host": "0.0.0.0"}, {"host": ""}, {"allowed_hosts": "bi.example.com"}])
def test_it_refuses_to_serve_other_machines_without_a_key(tmp_path, serving, beyond):
    with pytest.raises(ConfigError, match="tieout keys create"):
        serving(tmp_path, **beyond)
    assert serving(tmp_path, api_key="k", **beyond).get("/api/threads").status_code == 401


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "[::1]:8000"}, 200),
        ({"Origin": "http://localhost:8000", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "other.example", "Origin": "http://other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://localhost:3000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_another_sites_page_cannot_call_it(shop, serving, headers, status):
    client = serving(shop, api_key="k")
    response = client.get("/api/threads", headers=headers | {"X-API-Key": "k"})
    assert (response.status_code, response.headers.get("access-control-allow-origin")) == (status, None)
    if status != 200:
        assert client.post("/mcp", headers=headers | {"X-API-Key": "k"}, json={}).status_code == status


def test_a_listed_origin_may_call_it_with_a_key(shop, serving):
    client, origin = serving(shop, api_key="k", cors_origins="https://BI.example/"), "https://bi.example"
    asking = {"Origin": origin, "Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "x-api-key"}
    assert client.options("/api/chat", headers=asking).headers["access-control-allow-origin"] == origin
    response = client.get("/api/threads", headers={"Origin": origin, "X-API-Key": "k"})
    assert (response.status_code, response.headers["access-control-allow-origin"]) == (200, origin)
    assert "access-control-allow-credentials" not in response.headers
    with pytest.raises(ValueError, match="each origin in full"):
        ServerSettings(cors_origins="*")


def test_a_browser_trades_its_key_for_a_cookie_that_ends_with_it(shop, serving):
    client, keys = serving(shop), shop.desk.store.keys
    assert client.get("/auth/session").json().items() >= {"signed_in": False, "workspace": None}.items()
    assert client.post("/auth/session", json={"key": "wrong"}).status_code == 401
    key, secret = keys.make("wendy", role="west")
    response = client.post("/auth/session", json={"key": secret})
    cookie = response.headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=strict" in cookie and secret not in cookie
    assert client.get("/auth/session").json().items() >= {"name": "wendy", "role": "west", "admin": False}.items()
    client.delete("/auth/session")
    assert client.get("/api/threads", headers={"Cookie": cookie.partition(";")[0]}).status_code == 401
    client.post("/auth/session", json={"key": secret})
    assert client.get("/api/threads").status_code == 200
    keys.revoke(key.id)
    assert client.get("/api/threads").status_code == 401


def test_each_user_has_their_own_rate_limit(shop, user, serving):
    client, (one, other) = serving(shop, rate_limit=3), ({"X-API-Key": user().secret} for _ in range(2))
    responses = [client.get("/api/threads", headers=one) for _ in range(4)]
    assert [each.status_code for each in responses] == [200, 200, 200, 429]
    assert 0 < int(responses[-1].headers["retry-after"]) <= 20
    assert client.get("/api/threads", headers=other).status_code == 200


def test_guessing_keys_is_slowed(shop, serving, monkeypatch):
    monkeypatch.setattr("tieout.server.gate.STRANGER_RATE", 2)
    client = serving(shop, api_key="right")
    statuses = [client.get("/api/threads", headers={"X-API-Key": key}).status_code for key in ("a", "b", "right")]
    assert statuses == [401, 401, 429]


def test_an_allowance_refills_with_time():
    now = [0.0]
    allowances = Allowances(lambda: now[0])
    for _ in range(60):
        allowances.spend("ana", 60)
    with pytest.raises(HTTPException):
        allowances.spend("ana", 60)
    now[0] += 1
    allowances.spend("ana", 60)
    with pytest.raises(HTTPException):
        allowances.spend("ana", 60)


@pytest.mark.parametrize(("head_start_s", "admitted"), [(600, 2), (0, 4)])
def test_slow_turns_make_way_up_to_the_cap(head_start_s, admitted):
    async def count():
        turns, inside, finish = Turns(4, 2, head_start_s), [], asyncio.Event()

        async def turn():
            async with turns.taken():
                inside.append(None)
                await finish.wait()

        everyone = asyncio.gather(*(turn() for _ in range(9)))
        for _ in range(50):
            await asyncio.sleep(0)
        at_once = len(inside)
        finish.set()
        await everyone
        return at_once, len(inside)

    assert asyncio.run(count()) == (admitted, 9)


@pytest.mark.parametrize("path", ["/api/chat", "/mcp"])
@pytest.mark.parametrize("declared", [True, False])
def test_a_long_body_is_refused(user, path, declared):
    body = b'{"question": "' + b"a" * 1_100_000 + b'"}'
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    response = user().post(path, content=body if declared else iter([body]), headers=headers)
    assert response.status_code == 413 and "limit of 1 MB" in response.text


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "words"),
    [
        ("POST", "/api/chat", b"{}", 422, "body.question"),
        ("POST", "/api/chat", b"{", 422, "JSON"),
        ("POST", "/api/chat", b'{"question": "hi", "thread_id": "\\u0000"}', 404, "no thread"),
        ("POST", "/api/sql", b'{"query": "DROP TABLE orders"}', 400, "DROP"),
        ("GET", "/api/answers/%00/trace", b"", 404, "no answer"),
        ("GET", "/api/nothing", b"", 404, "/docs"),
        ("PUT", "/api/chat", b"", 405, "Not Allowed"),
    ],
)
def test_errors_have_one_shape(user, method, path, body, status, words):
    response = user().request(method, path, content=body, headers={"Content-Type": "application/json"})
    assert (response.status_code, list(response.json())) == (status, ["error"])
    assert words in response.json()["error"]["message"]


def test_the_apps_own_addresses_survive_a_reload(shop, serving, tmp_path, monkeypatch):
    monkeypatch.setattr(pages, "STATIC", tmp_path / "static")
    client = serving(shop)
    assert "make install" in client.get("/").text
    (tmp_path / "static" / "assets").mkdir(parents=True)
    (tmp_path / "static" / "index.html").write_text("the app")
    (tmp_path / "static" / "assets" / "a1.js").write_text("1")
    (tmp_path / "outside.txt").write_text("outside")
    for path in ("/", "/t/abc", "/workspace/documents/a.pdf", "/%2e%2e/outside.txt"):
        page = client.get(path, headers={"Accept": "text/html"})
        assert (page.text, page.headers["cache-control"]) == ("the app", "no-cache")
        assert "default-src 'self'" in page.headers["content-security-policy"]
    assert "immutable" in client.get("/assets/a1.js").headers["cache-control"]
    assert client.get("/assets/gone.js").status_code == 404


def test_the_reference_page_loads_only_from_this_server(shop, serving):
    client = serving(shop)
    sources = re.findall(r'(?:src|href)="(?!data:)([^"]+)', client.get("/docs").text)
    assert len(sources) == 3 and all(each.startswith("/docs/") and client.get(each).is_success for each in sources)


def test_health_needs_no_key_and_says_what_is_wrong(tmp_path_factory, shop, shop_folder, serving):
    assert serving(shop).get("/api/health").status_code == 200
    health = serving(shop_folder).get("/api/health").json()
    assert health.items() >= {"status": "ok", "data": "ready", "predictors": "empty", "model": "none"}.items()
    broken = tmp_path_factory.mktemp("broken")
    (broken / "tieout.yaml").write_text("nonsense: [")
    health = serving(broken).get("/api/health").json()
    assert health.items() >= {"status": "degraded", "data": "error", "documents": "empty"}.items()
