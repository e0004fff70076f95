"""The official client, against a running server and against `tieout mcp`."""

import asyncio
import json
import os
import sys
import threading
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tieout import mcp_server
from tieout.answer import Answer
from tieout.errors import QueryStopped
from tieout.server.limits import Turns
from tieout.steps.executor import Executor

TOOLS = ["ask", "describe_schema", "run_sql", "search_documents", "predict"]


@asynccontextmanager
async def connected(url, secret, **options):
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {secret}"}, timeout=120, trust_env=False) as http,
        Client(streamable_http_client(f"{url}/mcp", http_client=http), **options) as client,
    ):
        yield client


@pytest.fixture
def call(url, user):
    """Calls one tool over HTTP, by default as the same user each time."""
    usual = user()

    def call_tool(tool, caller=usual, **arguments):
        async def session():
            async with connected(url, caller.secret) as client:
                return await client.call_tool(tool, arguments)

        return asyncio.run(session())

    call_tool.user = usual
    return call_tool


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_conversation_over_http(url, user, mode):
    async def session():
        async with connected(url, user().secret, mode=mode) as client:
            first = await client.call_tool("ask", {"question": "how many orders?"})
            follow_up = {"question": "only West", "thread_id": first.structured_content["thread_id"]}
            return (await client.list_tools()).tools, first, await client.call_tool("ask", follow_up)

    tools, first, second = asyncio.run(session())
    assert [tool.name for tool in tools if tool.annotations.read_only_hint and tool.output_schema] == TOOLS
    assert [each.structured_content["tables"][0]["rows"] for each in (first, second)] == [[[1800]], [[1200]]]
    assert tools[0].output_schema["$defs"]["Table"]["properties"]["rows"]["items"] == {"type": "array"}
    assert json.loads(first.content[0].text) == first.structured_content
    assert first.structured_content.keys() == Answer.model_fields.keys()


def test_each_call_is_its_keys_own(call, user):
    west, count = user(role="west"), "SELECT count(*) FROM orders"
    assert [call("run_sql", each, query=count).structured_content["rows"] for each in (west, call.user)] == [
        [[1200]],
        [[1800]],
    ]
    theirs = call("ask", question="how many orders?").structured_content["thread_id"]
    assert "There is no thread" in call("ask", west, question="by region", thread_id=theirs).content[0].text


def test_a_call_takes_its_turn(shop_folder, serving, monkeypatch):
    taken, take = [], Turns.taken
    monkeypatch.setattr(Turns, "taken", lambda self: taken.append(self) or take(self))
    client = serving(shop_folder)
    call = {"name": "run_sql", "arguments": {"query": "SELECT 7"}}
    reply = client.post(
        "/mcp",
        json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call},
        headers={"Accept": "application/json, text/event-stream"},
    )
    assert reply.json()["result"]["structuredContent"]["rows"] == [[7]]
    assert taken == [client.app.state.site.turns]


def test_cancelling_a_call_cancels_its_query(url, user, monkeypatch):
    started, stopped = threading.Event(), threading.Event()

    def until_cancelled(executor, *arguments, **options):
        started.set()
        if executor.cancel.wait(60):
            stopped.set()
        raise QueryStopped("The query was cancelled.")

    async def session():
        async with connected(url, user().secret) as client:
            asking = asyncio.create_task(client.call_tool("ask", {"question": "how many orders?"}))
            await asyncio.to_thread(started.wait, 60)
            asking.cancel()
            return await asyncio.to_thread(stopped.wait, 30)

    monkeypatch.setattr(Executor, "fetch_sql", until_cancelled)
    assert asyncio.run(session())


def test_the_schema_is_described_briefly(call, monkeypatch):
    described = call("describe_schema").structured_content
    columns = {column["name"]: column for column in described["tables"][0]["columns"]}
    assert (columns["region"]["common"], columns["order_id"]["high"]) == (["West", "Secret East"], 1800)
    assert "policies/refunds.md" in described["documents"]
    monkeypatch.setattr(mcp_server, "_COLUMNS_DESCRIBED", 3)
    outline, named = (call("describe_schema", tables=each).structured_content for each in (None, ["Orders"]))
    assert (outline["tables"][0]["columns"], named["tables"]) == ([], described["tables"])


def test_documents_are_searched(call):
    found, missed = (
        call("search_documents", query=each).structured_content for each in ("When is a refund paid?", "zebra")
    )
    assert ("14 days" in found["quotation"]["snippet"], found["covered"], missed["covered"]) == (True, True, False)


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("run_sql", {"query": "DELETE FROM orders"}, "read-only"),
        ("run_sql", {"query": "SELECT amont FROM orders"}, 'Did you mean "amount"?'),
        ("run_sql", {}, "query"),
        ("describe_schema", {"tables": ["order"]}, 'Did you mean "orders"?'),
        ("search_documents", {"query": "x" * 3000}, "2000"),
        ("predict", {"target": "orders.nothing"}, "nothing"),
        ("predict", {"target": "orders.amount", "key": 1, "where": "true"}, "only one of key and where"),
    ],
)
def test_bad_input_is_a_tool_error_that_names_the_cause(call, tool, arguments, cause):
    result = call(tool, **arguments)
    assert result.is_error
    assert cause in result.content[0].text


def test_over_stdio_as_a_role(shop_folder):
    arguments = ["-m", "tieout", "-w", str(shop_folder), "mcp", "--role", "west"]

    async def session():
        async with Client(
            StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        ) as client:
            asked = await client.call_tool("ask", {"question": "how many orders?"})
            return (await client.list_tools()).tools, asked, await client.call_tool("describe_schema")

    tools, asked, described = asyncio.run(session())
    assert ([tool.name for tool in tools], asked.structured_content["tables"][0]["rows"]) == (TOOLS, [[1200]])
    assert "secret" not in described.content[0].text.lower()
