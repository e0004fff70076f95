import io
import json
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import tieout.demos
from tieout.cli import main
from tieout.cli.commands import app
from tieout.settings import Settings
from tieout.workspace import Workspace

ORDERS = "order_id,region,amount\n10001,North,1200.10\n10002,South,300.20\n10003,North,50.00\n"
PROJECT = Path(__file__).parents[2]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    folder = tmp_path / "shop"
    folder.mkdir()
    (folder / "orders.csv").write_text(ORDERS)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def tieout_says(capsys):
    def run(*args, code=0):
        assert main([str(arg) for arg in args]) == code, capsys.readouterr()
        out, err = capsys.readouterr()
        return out or err

    return run


def test_ask_shows_the_answer_its_table_and_its_sql(folder, tieout_says):
    shown = tieout_says("ask", "total amount by region")
    assert all(part in shown for part in ["1,250.10", "300.20", "█", "Reading", "SELECT"])


def test_ask_follows_on_in_a_thread(folder, tieout_says):
    first = json.loads(tieout_says("ask", "--json", "total amount"))
    second = json.loads(tieout_says("ask", "--json", "--thread", first["thread_id"], "by", "region"))
    assert first["tables"][0]["rows"] == [[1550.3]]
    assert sorted(second["tables"][0]["rows"]) == [["North", 1250.1], ["South", 300.2]]


def test_a_stream_is_one_event_a_line_or_the_same_text(folder, tieout_says):
    events = [json.loads(line) for line in tieout_says("ask", "--json", "--stream", "total amount").splitlines()]
    assert [event["type"] for event in events].index("final") == len(events) - 1
    assert tieout_says("ask", "--stream", "total amount").startswith(events[-1]["answer"]["text"])


def test_only_a_failed_answer_exits_non_zero(folder, tieout_says):
    assert json.loads(tieout_says("ask", "--json", "average rainfall on Mars"))["status"] == "declined"
    (folder / "tieout.yaml").write_text("metrics: [")
    assert json.loads(tieout_says("ask", "--json", "total amount", code=1))["status"] == "failed"


def test_the_workspace_may_be_named_before_or_after_the_command(folder, tieout_says, monkeypatch):
    monkeypatch.chdir(folder.parent)
    query = "-- the total\nSELECT sum(amount) AS total FROM orders"
    before, after = tieout_says("-w", folder, "sql", "--json", query), tieout_says("sql", query, "--json", "-w", folder)
    assert before == after
    assert json.loads(after)["rows"] == [[1550.3]]


def test_sql_reads_stdin(folder, tieout_says, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("SELECT order_id, amount FROM orders ORDER BY 1"))
    assert tieout_says("sql", "-").splitlines()[2] == "   10001  1,200.10"


@pytest.mark.parametrize(
    ("args", "code", "cause"),
    [
        (["sql", "DELETE FROM orders"], 1, "read-only"),
        (["sql", "--json", 'FROM "\x1b[2J"'], 1, r'no table "\x1b[2J"'),
        (["ask", "-w", "nowhere", "hello"], 1, "nowhere does not exist"),
        (["ask", "--stream", "--thread", "lost", "hello"], 1, 'no thread "lost"'),
        (["demo", "nosuch"], 1, "Choose from: fraud, receivables, retail"),
        (["ask"], 2, "Missing argument"),
    ],
)
def test_an_error_is_one_line(folder, tieout_says, args, code, cause):
    (line,) = tieout_says(*args, code=code).splitlines()
    assert line.startswith("error: ")
    assert cause in line


def test_init_leaves_an_existing_file_alone_unless_told(folder, tieout_says):
    tieout_says("init")
    assert "orders" in yaml.safe_load((folder / "tieout.yaml").read_text())["tables"]
    assert "--overwrite" in tieout_says("init", code=1)
    tieout_says("init", "--overwrite")
    assert "no problems" in tieout_says("check")


def test_check_fails_on_an_unreadable_file(folder, tieout_says):
    (folder / "broken.parquet").write_text("not parquet")
    assert "error: broken.parquet could not be read" in tieout_says("check", code=1)


def test_suggested_rules_can_be_pasted(folder, tieout_says):
    (folder / "policy.md").write_text("# Approval\n\nOrders with an amount over $1,000 need a manager's approval.\n")
    (folder / "tieout.yaml").write_text(tieout_says("rules", "suggest"))
    assert "1 definition: no problems" in tieout_says("check")


def test_chat_keeps_its_thread_through_a_cancelled_turn(folder, tieout_says, monkeypatch):
    ask = Workspace.ask

    def interruptible(workspace, question, thread):
        if question == "slow":
            raise KeyboardInterrupt
        return ask(workspace, question, thread=thread)

    monkeypatch.setattr(Workspace, "ask", interruptible)
    monkeypatch.setattr(sys, "stdin", io.StringIO("total amount\nslow\nby region\n"))
    before, after = tieout_says("chat").split("Cancelled.")
    assert "1,550.30" in before
    assert "1,250.10" in after


@pytest.fixture
def tiny_demo(monkeypatch):
    monkeypatch.setattr(tieout.demos, "generate", lambda name, into, progress: (into / "orders.csv").write_text(ORDERS))


def test_a_demo_is_generated_once_and_keeps_later_edits(tmp_path, tieout_says, tiny_demo):
    assert "Generated" in tieout_says("demo", "--into", tmp_path / "demo", "--no-serve")
    (tmp_path / "demo" / "orders.csv").write_text("edited")
    assert "Using" in tieout_says("demo", "--into", tmp_path / "demo", "--no-serve")
    assert (tmp_path / "demo" / "orders.csv").read_text() == "edited"


def test_a_demo_never_goes_into_a_folder_that_holds_something_else(folder, tieout_says):
    assert "left alone" in tieout_says("demo", "--into", folder, code=1)
    assert [each.name for each in folder.iterdir()] == ["orders.csv"]


def test_an_interrupted_demo_can_be_run_again(tmp_path, tieout_says, monkeypatch, tiny_demo):
    def interrupted(name, into, progress):
        (into / "half.csv").touch()
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(tieout.demos, "generate", interrupted)
        tieout_says("demo", "--into", tmp_path, "--no-serve", code=130)
    tieout_says("demo", "--into", tmp_path, "--no-serve")
    assert [each.name for each in tmp_path.glob("[!.]*")] == ["orders.csv"]


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "tieout", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not {line.rpartition(" ")[2] for line in imports.splitlines()} & {"duckdb", "pydantic", "rich", "sqlglot"}


def test_every_command_and_setting_is_documented():
    manual, example = (PROJECT / "docs/cli.md").read_text("utf-8"), (PROJECT / ".env.example").read_text("utf-8")
    assert all(f"`tieout {command.name or command.callback.__name__}" in manual for command in app.registered_commands)
    assert all(f"TIEOUT_{name.upper()}=" in example for name in Settings.model_fields)


def test_sql_and_check_say_what_was_assumed(folder, tieout_says, capsys):
    (folder / "orders.csv").write_text(ORDERS + "10004,South,n/a\n")
    note = 'On "amount" of orders: "n/a" counted as missing.'
    assert main(["sql", "SELECT sum(amount) FROM orders"]) == 0
    assert capsys.readouterr().err == f"note: {note}\n"
    assert note in tieout_says("check")


@pytest.mark.skipif(sys.platform == "win32", reason="needs resource limits")
def test_on_a_full_disk_an_answer_comes_from_the_earlier_rows_and_says_so(folder, tieout_says):
    tieout_says("ask", "total amount")
    (folder / "orders.csv").write_text(ORDERS + "10004,South,1.00\n")
    script = "import resource, tieout.cli; resource.setrlimit(resource.RLIMIT_FSIZE, (0, -1)); tieout.cli.main()"
    command = [sys.executable, "-B", "-c", script, "ask", "--json", "total amount"]
    text = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["text"]
    assert all(part in text for part in ["1,550.30", "earlier rows", "not saved"])
    assert "1,551.30" in tieout_says("ask", "total amount")
