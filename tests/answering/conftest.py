from pathlib import Path

import pytest

from tieout import Workspace
from tieout.answering.knowledge import Snapshot
from tieout.parser.outcome import NotUnderstood, Understood
from tieout.semantic.query import Query


class ScriptedParser:
    """Gives the outcome that a test sets for each question. Everything below it is real."""

    def __init__(self):
        self.outcomes, self.previous = {}, []

    def parse(self, question, *, previous, run, unanswered=None):
        self.previous.append(previous)
        outcome = self.outcomes.get(question, NotUnderstood("I did not follow."))
        return Understood(outcome, 0.95) if isinstance(outcome, Query) else outcome

    def suggest(self, after=None):
        return ["a follow-up"] if after else ["a first question"]

    def pick(self, reply, labels):
        return int(reply) - 1 if reply.isdigit() else None


@pytest.fixture(scope="module")
def parser():
    scripted = ScriptedParser()

    def with_a_real_linker(snapshot):
        scripted.linker, scripted.schema = snapshot.meaning.parser.linker, snapshot.meaning.parser.schema
        return scripted

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Snapshot, "parser", property(with_a_real_linker))
        yield scripted


@pytest.fixture(scope="module")
def open_workspace(tmp_path_factory, parser):
    opened = []

    def open_(files):
        root = tmp_path_factory.mktemp("workspace")
        for name, text in files.items():
            Path(root, name).write_bytes(text if isinstance(text, bytes) else text.encode())
        opened.append(Workspace.open(root))
        return opened[-1]

    yield open_
    for workspace in opened:
        workspace.close()


@pytest.fixture(scope="module")
def answer_to(parser):
    def answer(workspace, outcome, question="the question", thread=None):
        parser.outcomes[question] = outcome
        given = workspace.ask(question, thread=thread)
        assert "withheld" not in given.text
        return given

    return answer
