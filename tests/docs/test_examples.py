"""Each page's examples, run in order in the sample folder, which is also `my-folder`."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pytest
import yaml

from tieout import Workspace
from tieout.cli import main
from tieout.demos import NAMES
from tieout.evaluation import load_suite
from tieout.semantic.config import load_config

from .pages import PAGES, PROJECT, blocks, questions

SAMPLE = Path(__file__).with_name("sample")
SERVER = re.compile(r"(?:http://)?(?:localhost|127\.0\.0\.1):8000")
COMMAND = re.compile(r"(?:\w+=\S+ )*(?:\.venv/bin/)?tieout ([^|>]*)")
NEVER_ENDS = re.compile(r"make |(?!.*--no-serve).*tieout (?:-w \S+ )?(?:serve|demo|chat|mcp)\b")
REACHES_OUT = re.compile(r"://|--model|_MODEL=|\b(?:docker|pip|pipx|uv|git|python)\b ")
SHELL = """set -euo pipefail; curl() { command curl --fail --silent --show-error --noproxy '*' "$@"; }\n"""


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    root = tmp_path_factory.mktemp("sample")
    with duckdb.connect() as connection:
        connection.execute(SAMPLE.with_suffix(".sql").read_text(encoding="utf-8"))
        for (table,) in connection.execute("SHOW TABLES").fetchall():
            connection.table(table).write_csv(str(root / f"{table}.csv"))
    shutil.copytree(SAMPLE, root, dirs_exist_ok=True)
    (root / "my-folder").symlink_to(root)
    return root


@pytest.fixture
def folder(loaded, monkeypatch, tmp_path):
    """With a store of its own. Pages share only the cache."""
    for name in [name for name in os.environ if name.startswith("TIEOUT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("TIEOUT_STATE_URL", f"sqlite:///{tmp_path}/state.db")
    monkeypatch.setenv("PATH", os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]))
    monkeypatch.chdir(loaded)
    before = {*loaded.iterdir(), loaded / ".tieout"}
    yield loaded
    for made in set(loaded.iterdir()) - before:
        made.unlink()
    shutil.rmtree(loaded / ".tieout" / "predictors", ignore_errors=True)
    shutil.copy(SAMPLE / "tieout.yaml", loaded)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_examples_run(page, folder, demo, needs, monkeypatch, capsys):
    for block in blocks(page):
        print(block.text, file=sys.stderr)  # A failure then shows which.
        if block.language == "json":
            json.loads(block.text)
        elif block.language == "yaml":
            check_yaml(block, folder)
        elif block.language == "sh":
            lines = block.text.replace("\\\n", "").splitlines()
            check_commands(lines)
            if block.runs:
                run_shell("\n".join(line for line in lines if not NEVER_ENDS.match(line)), needs)
        elif block.language == "console" and block.runs:
            command, _, shown = block.text.removeprefix("$ ").partition("\n")
            for name in (name for name in NAMES if f"tieout-demo-{name}" in command):
                command = command.replace(f"tieout-demo-{name}", str(demo(name)))
            assert " ".join(shown.split()) in " ".join(run_shell(command, needs).split())
        elif block.language == "python":
            run_python(block, monkeypatch)
    capsys.readouterr()
    assert main(["audit", "--json"]) == 0
    asked = [each for each in map(json.loads, capsys.readouterr().out.splitlines()) if each["action"] == "ask"]
    assert [each["request"] for each in asked if each["outcome"] != "answered"] == []


@pytest.mark.parametrize("page", [page for page in PAGES if any(questions(page))], ids=lambda page: page.name)
def test_quoted_questions_are_answered(page, folder, demo):
    unanswered, marked = [], list(questions(page))
    for name in dict.fromkeys(each[0] for each in marked):
        answers = []
        with Workspace.open(demo(name) if name else folder) as workspace:
            for question, follows in (each[1:] for each in marked if each[0] == name):
                answers.append(workspace.ask(question, thread=answers[-1].thread_id if follows else None))
        unanswered += [f"{each.question}: {each.text}" for each in answers if each.status != "answered"]
    assert not unanswered, "\n".join(unanswered)


def check_yaml(block, folder):
    """It stays in the folder, for the examples after it."""
    name = "cases.yaml" if "cases" in yaml.safe_load(block.text) else "tieout.yaml"
    (folder / name).write_text(block.text, encoding="utf-8")
    if name == "cases.yaml":
        load_suite(folder / name)
    elif block.runs:
        assert not REACHES_OUT.search(block.text), "Mark it as not run."
        assert main(["check"]) == 0
    else:
        load_config(folder)
        shutil.copy(SAMPLE / name, folder)


def check_commands(lines):
    """Whether they are run or not, their targets, commands and options must exist."""
    targets = re.findall(r"^([\w-]+):", (PROJECT / "Makefile").read_text(encoding="utf-8"), re.MULTILINE)
    for line in lines:
        if line.startswith("make "):
            assert line.split()[1] in targets
        elif command := COMMAND.match(line):
            assert main([*shlex.split(command[1], comments=True), "--help"]) == 0


def run_shell(script, needs):
    for program in ("curl", "jq"):
        needs(program not in script or shutil.which(program), program)
    with served(script.replace(".venv/bin/tieout", "tieout")) as local:
        return subprocess.run(["bash", "-c", SHELL + local], stdout=subprocess.PIPE, text=True, check=True).stdout


def run_python(block, monkeypatch):
    compile(block.text, "example", "exec")
    if block.runs:
        for name in re.findall(r'environ\["(\w+)"\]', block.text):
            monkeypatch.setenv(name, "made-up-key")
            monkeypatch.setenv("TIEOUT_API_KEY", "made-up-key")
        with served(block.text) as local, Workspace.open(".") as workspace:
            exec(local, {"workspace": workspace})


@contextmanager
def served(example):
    """The example, with a server of this test's own in place of the one that it names."""
    assert not REACHES_OUT.search(SERVER.sub("", example)), "Mark it as not run."
    if not SERVER.search(example):
        yield example
        return
    with subprocess.Popen(["tieout", "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield SERVER.sub(re.search(r"http://[\d.:]+", server.stdout.readline())[0], example)
        finally:
            server.terminate()
