"""Nothing hidden reaches a role's key, over HTTP or MCP."""

import asyncio
import io
import zipfile

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from starlette.testclient import TestClient

from tieout.server import ServerSettings, create_app

ADDRESS = "http://localhost:8000"
PARAMETERS = {
    "/api/complete": [{"q": "zanz"}, {"q": "cred"}, {"q": "pay"}, {"q": "quok"}],
    "/api/document": [{"source": "board/zanzibar.md"}, {"source": "policies/../board/zanzibar.md"}],
    "/api/answers/{answer_id}/export": [{"format": "csv"}, {"format": "xlsx"}],
    "/api/answers/{answer_id}/records": [{"row": 0}],
}


def app_of(workspace):
    return create_app(workspace, ServerSettings(_env_file=None, api_key="", rate_limit=0))


@pytest.fixture(scope="module")
def keys(owner):
    make = owner.desk.store.keys.make
    return {"boss": make("boss", admin=True)[1], "west": make("walt", role="west")[1]}


def text_of(response):
    if not zipfile.is_zipfile(content := io.BytesIO(response.content)):
        return response.text
    with zipfile.ZipFile(content) as workbook:
        return " ".join(workbook.read(name).decode() for name in workbook.namelist() if "theme" not in name)


def test_every_route_that_reads(owner, keys, leaks):
    """Routes come from the API's own description, so a new one is walked too."""
    app, found = app_of(owner), {name: {} for name in keys}
    routes = [path for path, methods in app.openapi()["paths"].items() if "get" in methods]
    with TestClient(app, base_url=ADDRESS) as client:
        answers = []
        for name, key in keys.items():
            client.headers["X-API-Key"] = key
            for question in ("list the customers", "total invoice amount by channel"):
                answers.append(client.post("/api/chat", json={"question": question}).json())
            for route in routes:
                for answer in answers if "{" in route else answers[:1]:  # The role tries the boss's answers too.
                    path = route.format(answer_id=answer["id"], thread_id=answer["thread_id"])
                    for parameters in PARAMETERS.get(route, [{}]):
                        response = client.get(path, params=parameters)
                        assert response.status_code < 500 or route == "/api/health", (route, response.text)
                        found[name].setdefault(route, set()).update(leaks(text_of(response), str(parameters)))
        own = client.get(f"/api/answers/{answers[2]['id']}/export", params={"format": "csv"}).text
    assert {route: marks for route, marks in found["west"].items() if marks} == {}
    assert {route for route, marks in found["boss"].items() if marks} >= {*PARAMETERS, "/api/schema", "/api/documents"}
    assert own.count("West") == 8


def test_every_mcp_tool(owner, keys, leaks):
    owner.train("invoices.late")
    calls = {
        "ask": {"question": "list the customers"},
        "describe_schema": {},
        "run_sql": {"query": "FROM payments ORDER BY amount DESC"},
        "search_documents": {"query": "the director's bonus"},
        "predict": {"target": "invoices.late", "top": 1000},
    }

    async def session(key):
        app = app_of(owner)
        async with (
            app.router.lifespan_context(app),
            httpx2.AsyncClient(transport=httpx2.ASGITransport(app), headers={"X-API-Key": key}) as http,
            Client(streamable_http_client(f"{ADDRESS}/mcp", http_client=http)) as client,
        ):
            tools = (await client.list_tools()).tools
            return [await client.call_tool(tool.name, calls[tool.name]) for tool in tools]

    boss, west = (asyncio.run(session(key)) for key in keys.values())
    assert [bool(leaks(each)) for each in boss] == [True] * len(calls)
    assert [(each.is_error, leaks(each)) for each in west] == [(False, set())] * len(calls)
