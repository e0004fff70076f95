import json

import pytest
from typer.testing import CliRunner

from tieout import Workspace
from tieout.agent import ollama
from tieout.cli.commands import app
from tieout.errors import ConfigError

from ..mock_models import USAGE, Reply

PROVIDERS = ["openai", "anthropic", "google", "groq", "ollama"]
GB = 2**30
TOTAL = [("sql", {"sql": "SELECT sum(total) AS total FROM orders"}), "Orders come to 1,803.50 [r1]."]


def downloaded(size, gigabytes, *abilities, context=None):
    shown = {"size": gigabytes * GB, "details": {"parameter_size": size}, "capabilities": list(abilities)}
    return shown | {"parameters": f"num_ctx {context}" if context else ""}


@pytest.fixture(autouse=True)
def strong_local_models(mock_models):
    mock_models.ollama = {"main": downloaded("32B", 1, "completion", "tools", context=32768)}


@pytest.mark.parametrize("provider", PROVIDERS)
def test_each_protocol_streams_a_tool_call_and_an_answer(provider, mock_models, open_with, turn):
    mock_models.script(*TOTAL)
    answer, events = turn(open_with(f"{provider}:main"))
    assert (answer.route, answer.text, answer.tables[0].rows) == ("model", "Orders come to 1,803.50.", [[1803.5]])
    first, second = mock_models.requests
    assert "made-up-key" in str(first.headers)
    assert first.body.get("stream") or "stream" in first.path
    assert "1803.5" in second.text
    used = [each.output for each in events if each.type == "tool_end" and each.tool == "model"]
    assert [(each["input_tokens"], each["output_tokens"]) for each in used] == [USAGE] * 2


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        (Reply(status=429), "rate limited"),
        (Reply(status=500), "HTTP 500"),
        (Reply("Well", stall_after=0), "in time"),
        (Reply("Well, let me see about that one now", stall_after=3), "in time"),
    ],
    ids=["429", "500", "stall", "stall-midway"],
)
def test_a_failure_falls_back_at_once(provider, failure, cause, mock_models, open_with, turn):
    mock_models.script(failure)
    mock_models.script(*TOTAL, model="spare")
    timeout_s = 1.5 if cause == "in time" else 60
    answer, events = turn(open_with(f"{provider}:main,openai:spare", model_timeout_s=timeout_s))
    assert answer.text == "Orders come to 1,803.50."
    assert "openai:spare" in answer.reading
    assert len(mock_models.requests) == 3
    assert cause in next(each.error for each in events if each.type == "tool_end")


def test_unusable_output_falls_back_and_the_failed_model_then_rests(mock_models, open_with, turn):
    mock_models.script(("no_such_tool", {}))
    mock_models.script(*TOTAL, *TOTAL, model="spare")
    workspace = open_with("openai:main,openai:spare")
    assert turn(workspace)[0].text == "Orders come to 1,803.50."
    mock_models.requests.clear()
    turn(workspace)
    assert {each.body["model"] for each in mock_models.requests} == {"spare"}


def test_the_last_model_is_retried_and_its_failure_names_no_secret(mock_models, open_with, turn):
    mock_models.script(Reply(status=500), Reply(status=401, error="Incorrect API key: made-up-key"))
    answer, events = turn(open_with())
    assert (answer.status, answer.text) == ("failed", "openai:main refused the key (HTTP 401).")
    assert "made-up-key" not in str(events)


def test_a_missing_key_is_named_and_the_parser_still_answers(mock_models, open_with, turn, monkeypatch):
    monkeypatch.delenv("GROQ_API_KEY")
    workspace = open_with("groq:main", route="auto")
    assert turn(workspace, "How many orders are there?")[0].tables[0].rows == [[4]]
    answer, _ = turn(workspace, "How many orders went by zeppelin?")
    assert answer.status == "failed"
    assert "GROQ_API_KEY" in answer.text


def test_a_key_alone_turns_no_model_on(mock_models, open_with, turn):
    answer, _ = turn(open_with(None, route="auto"), "How many orders went by zeppelin?")
    assert (answer.status, answer.route, mock_models.requests) == ("declined", "parser", [])


def test_a_wrong_setting_is_refused_on_opening(tmp_path, monkeypatch):
    with pytest.raises(ConfigError, match="not provider:name"):
        Workspace.open(tmp_path, model="gpt")
    monkeypatch.setenv("TIEOUT_ROUTE", "model")
    with pytest.raises(ConfigError, match="needs a model"):
        Workspace.open(tmp_path)


@pytest.mark.parametrize(
    ("video_gb", "picked", "tier", "why"),
    [
        (0, "medium", "tiny", "OLLAMA_CONTEXT_LENGTH"),
        (3, "small", "tiny", "3.0 GB of video memory"),
        (60_000, "huge", "strong", "calls tools"),
    ],
)
def test_auto_picks_the_best_that_fits(video_gb, picked, tier, why, mock_models, monkeypatch):
    monkeypatch.setattr(ollama, "video_memory", lambda: video_gb * GB)
    mock_models.ollama = {
        "small": downloaded("1.7B", 1, "completion"),
        "medium": downloaded("8B", 2.6, "completion", "tools"),
        "huge": downloaded("700B", 40_000, "completion", "tools", context=32768),
        "embedder": downloaded("9B", 1, "embedding"),
        "far:cloud": downloaded("900B", 0, "completion", "tools"),
    }
    (status,) = json.loads(CliRunner().invoke(app, ["models", "--model", "ollama:auto", "--json"]).output)
    assert (status["model"], status["tier"], status["masked"]) == (f"ollama:{picked}", tier, False)
    assert why in status["why"]


def test_models_says_what_is_missing(mock_models):
    shown = CliRunner().invoke(app, ["models", "--model", "ollama:absent,openai:small-3b"]).output
    assert "ollama pull absent" in shown
    assert "openai:small-3b: tiny tier; personal details are masked" in shown
