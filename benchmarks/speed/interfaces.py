"""The four ways in, behind the same calls. Each runs in other processes than this one."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from measuring import TIEOUT, Timed, serving, timed

USERS = 8
_PATIENCE_S = 600


class Failed(Exception):
    """It gave an error, or did something other than what was to be timed."""


class Interface(ExitStack):
    """Started by `with`. It has only the calls in `offers`."""

    label: str
    offers: tuple[str, ...]

    def __init__(self, folder: Path, settings: Mapping[str, str] | None = None) -> None:
        super().__init__()
        self.folder = folder
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("TIEOUT_", "OPENAI_"))}
        self.environment = {**inherited, **(settings or {})}

    def __enter__(self) -> "Interface":
        try:
            self.start()
        except BaseException:
            self.close()
            raise
        return self

    def start(self) -> None:
        pass

    def call(self, name: str, *arguments: Any) -> Timed:
        return timed(getattr(self, name), *arguments)


class Python(Interface):
    label = "Python"
    offers = ("ask", "sql", "search", "train", "predict", "export")

    def start(self) -> None:
        command = [sys.executable, "-P", Path(__file__).with_name("driver.py")]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self._driver = self.enter_context(subprocess.Popen(command, cwd=self.folder, env=self.environment, **pipes))

    def call(self, name: str, *arguments: Any) -> Timed:
        print(json.dumps([name, *arguments]), file=self._driver.stdin, flush=True)
        reply = json.loads(self._driver.stdout.readline() or '{"error": "The process ended."}')
        if "error" in reply:
            raise Failed(reply["error"])
        return Timed(**reply)


class Cli(Interface):
    label = "CLI"
    offers = ("ask", "sql", "train", "help")

    def call(self, name: str, *arguments: Any) -> Timed:
        command = [*TIEOUT, "--help"] if name == "help" else [*TIEOUT, name, *arguments, "--json"]
        options = {"capture_output": True, "cwd": self.folder, "env": self.environment, "timeout": _PATIENCE_S}
        ms, done = timed(lambda: subprocess.run(command, **options))
        if done.returncode:
            raise Failed((done.stderr or done.stdout).decode())
        return Timed(ms, {} if name == "help" else json.loads(done.stdout))


class Http(Interface):
    label = "HTTP"
    offers = ("ask", "sql", "train", "predict", "export", "crowd")

    def start(self) -> None:
        server = self.enter_context(serving(self.folder, self.environment))
        client = httpx2.Client(base_url=f"{server.url.rstrip('/')}/api", timeout=_PATIENCE_S, trust_env=False)
        self._client = self.enter_context(client)

    def ask(self, question: str) -> Any:
        return self._send("POST", "/chat", json={"question": question}).json()

    def sql(self, query: str) -> Any:
        return self._send("POST", "/sql", json={"query": query}).json()

    def train(self, target: str) -> Any:
        return self._send("POST", "/predictors", json={"target": target}).json()

    def predict(self, request: dict[str, Any]) -> Any:
        return self._send("POST", "/predict", json=request).json()

    def export(self, answer_id: str, kind: str) -> Any:
        return {"bytes": len(self._send("GET", f"/answers/{answer_id}/export", params={"format": kind}).content)}

    def crowd(self, questions: list[str]) -> Any:
        with ThreadPoolExecutor(USERS) as users:
            return {"unanswered": [each["question"] for each in users.map(self.ask, questions) if not each["tables"]]}

    def _send(self, method: str, path: str, **options: Any) -> httpx2.Response:
        response = self._client.request(method, path, **options)
        if response.is_error:
            raise Failed(response.text)
        return response


class Mcp(Interface):
    label = "MCP"
    offers = ("ask", "sql", "search", "predict")

    def start(self) -> None:
        server = StdioServerParameters(
            command=TIEOUT[0], args=[*TIEOUT[1:], "mcp"], cwd=self.folder, env=self.environment
        )
        self._portal = self.enter_context(start_blocking_portal())
        self._client = self.enter_context(self._portal.wrap_async_context_manager(Client(server)))

    def ask(self, question: str) -> Any:
        return self._tool("ask", {"question": question})

    def sql(self, query: str) -> Any:
        return self._tool("run_sql", {"query": query})

    def search(self, question: str) -> Any:
        return self._tool("search_documents", {"query": question})

    def predict(self, request: dict[str, Any]) -> Any:
        return self._tool("predict", request)

    def _tool(self, name: str, arguments: dict[str, Any]) -> Any:
        result = self._portal.call(self._client.call_tool, name, arguments)
        if result.is_error:
            raise Failed(result.content[0].text)
        return result.structured_content


INTERFACES: dict[str, type[Interface]] = {"python": Python, "cli": Cli, "http": Http, "mcp": Mcp}
