"""A loopback server that speaks each provider's wire protocol, and replies from a script."""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

USAGE = (111, 22)


@dataclass
class Reply:
    text: str = ""
    calls: tuple = ()
    """Each a tool's name and its arguments."""
    status: int = 200
    error: str = "It went wrong."
    stall_after: int | None = None
    """How many pieces to send before waiting for `Mock.resume`."""


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        return json.dumps(self.body, ensure_ascii=False)

    @property
    def results(self):
        """What the tools have returned so far, in Chat Completions."""
        return [each["content"] for each in self.body["messages"] if each["role"] == "tool"]


@dataclass
class Mock:
    url: str = ""
    scripts: dict = field(default_factory=dict)
    requests: list = field(default_factory=list)
    ollama: dict = field(default_factory=dict)
    """What /api/show says, by name, with the model's size."""
    stalled: threading.Event = field(default_factory=threading.Event)
    resume: threading.Event = field(default_factory=threading.Event)

    def script(self, *replies, model="main"):
        """A reply is a Reply, a text, a call, a list of calls, or a function of the request. The last one repeats."""
        self.scripts[model] = list(replies)

    def next_reply(self, request):
        self.requests.append(request)
        script = self.scripts[request.body.get("model") or request.path.split("/")[-1].partition(":")[0]]
        reply = script.pop(0) if len(script) > 1 else script[0]
        reply = reply(request) if callable(reply) else reply
        if isinstance(reply, tuple | list):
            return Reply(calls=reply if isinstance(reply, list) else [reply])
        return Reply(reply) if isinstance(reply, str) else reply


def _pieces(text):
    return [text[at : at + 7] for at in range(0, len(text), 7)]


def _chat_completions(reply, number, stream):
    head = {"id": "c", "created": 1, "model": "main"}
    usage = {"prompt_tokens": USAGE[0], "completion_tokens": USAGE[1], "total_tokens": sum(USAGE)}
    calls = [
        {
            "index": at,
            "id": f"c{number}_{at}",
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(args)},
        }
        for at, (name, args) in enumerate(reply.calls)
    ]
    finish = "tool_calls" if calls else "stop"
    if not stream:
        message = {"role": "assistant", "content": reply.text, "tool_calls": calls or None}
        choice = {"index": 0, "message": message, "finish_reason": finish}
        return head | {"object": "chat.completion", "choices": [choice], "usage": usage}
    head |= {"object": "chat.completion.chunk"}
    deltas = [{"content": piece} for piece in _pieces(reply.text)] + [{"tool_calls": [call]} for call in calls]
    chunks = [head | {"choices": [{"index": 0, "delta": {"role": "assistant"} | delta}]} for delta in deltas]
    last = {
        "choices": [{"index": 0, "delta": {}, "finish_reason": finish}],
        "usage": usage,
        "x_groq": {"id": "c", "usage": usage},
    }
    return [*(f"data: {json.dumps(each)}" for each in (*chunks, head | last)), "data: [DONE]"]


def _messages(reply, number, stream):
    message = {"id": "m", "type": "message", "role": "assistant", "model": "main", "content": []}
    events = [("message_start", {"message": message | {"usage": {"input_tokens": USAGE[0], "output_tokens": 0}}})]
    blocks = [({"type": "text", "text": ""}, [{"type": "text_delta", "text": each} for each in _pieces(reply.text)])]
    blocks = blocks * bool(reply.text) + [
        (
            {"type": "tool_use", "id": f"t{number}_{at}", "name": name, "input": {}},
            [{"type": "input_json_delta", "partial_json": json.dumps(args)}],
        )
        for at, (name, args) in enumerate(reply.calls)
    ]
    for index, (block, deltas) in enumerate(blocks):
        events.append(("content_block_start", {"index": index, "content_block": block}))
        events += [("content_block_delta", {"index": index, "delta": delta}) for delta in deltas]
        events.append(("content_block_stop", {"index": index}))
    stop = {"stop_reason": "tool_use" if reply.calls else "end_turn"}
    events += [("message_delta", {"delta": stop, "usage": {"output_tokens": USAGE[1]}}), ("message_stop", {})]
    return [f"event: {name}\ndata: {json.dumps({'type': name} | data)}" for name, data in events]


def _generate_content(reply, number, stream):
    parts = [{"text": each} for each in _pieces(reply.text)]
    parts += [{"functionCall": {"name": name, "args": args}} for name, args in reply.calls]
    chunks = [
        {"candidates": [{"content": {"role": "model", "parts": [each]}}], "modelVersion": "main"} for each in parts
    ]
    chunks[-1]["candidates"][0]["finishReason"] = "STOP"
    chunks[-1]["usageMetadata"] = {"promptTokenCount": USAGE[0], "candidatesTokenCount": USAGE[1]}
    return [f"data: {json.dumps(each)}" for each in chunks]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        models = self.server.mock.ollama
        self.send_json({"models": [{"name": name, "context_length": 4096} | each for name, each in models.items()]})

    def do_POST(self):
        mock, body = self.server.mock, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.startswith("/api/"):
            return self.send_json(mock.ollama[body["model"]])
        reply = mock.next_reply(Request(self.path, {k.lower(): v for k, v in self.headers.items()}, body))
        if reply.status != 200:
            return self.send_json(
                {"error": {"message": reply.error, "code": reply.status, "type": "error"}}, reply.status
            )
        write = (
            _messages
            if "/messages" in self.path
            else _generate_content
            if "Content" in self.path
            else _chat_completions
        )
        pieces = write(reply, len(mock.requests), body.get("stream"))
        if isinstance(pieces, dict):
            return self.send_json(pieces)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for at, piece in enumerate(pieces):
            if at == reply.stall_after:
                mock.stalled.set()
                mock.resume.wait(60)
            self.wfile.write(f"{piece}\n\n".encode())
        return None

    def send_json(self, value, status=200):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def log_message(self, *args):
        pass


@contextmanager
def serving_mock():
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    server.handle_error = lambda *args: None  # A client may hang up.
    mock = server.mock = Mock(f"http://127.0.0.1:{server.server_port}")
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield mock
    finally:
        mock.resume.set()
        server.shutdown()
        server.server_close()


@pytest.fixture
def mock_models(monkeypatch):
    """Every provider's address points at it, and every key is a made-up one."""
    with serving_mock() as mock:
        for name in ("ANTHROPIC", "GOOGLE_GEMINI", "GROQ", "OLLAMA"):
            monkeypatch.setenv(f"{name}_BASE_URL", mock.url)
        monkeypatch.setenv("OPENAI_BASE_URL", f"{mock.url}/v1")
        for name in ("OPENAI", "ANTHROPIC", "GOOGLE", "GROQ", "OLLAMA"):
            monkeypatch.setenv(f"{name}_API_KEY", "made-up-key")
        for name in ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS", "GEMINI_API_KEY"):
            monkeypatch.delenv(name, raising=False)
        yield mock
