from datetime import date, timedelta

import duckdb
import pytest

from tieout import Workspace
from tieout.answering import from_model
from tieout.answering.from_evidence import reply_from
from tieout.answering.reply import Reply
from tieout.steps.plan import RunSql

REGIONS = ["North", "South", "East"]
FIRMS = ["Alder", "Birchwood", "Corvid", "Dunmore", "Elmhurst", "Foxglove", "Garnet"]
CONFIG = "version: 1\nas_of: 2024-06-20\n"


class Shop:
    """A real workspace whose language model is a list of steps. `truth` reads the files with DuckDB alone."""

    def __init__(self, root):
        self.root, self.script, self.told_rejected = root, None, []
        lines = ["order_id,customer,region,status,order_date,amount"]
        for n in range(120):
            day, status = date(2023, 7, 1) + timedelta(days=3 * n), "Cancelled" if n % 8 == 0 else "Completed"
            lines.append(f"{1000 + n},{FIRMS[n % 7]},{REGIONS[n % 3]},{status},{day},{20 + n * 37 % 483}.25")
        self.write("orders.csv", "\n".join(lines) + "\n")
        self.write("tieout.yaml", CONFIG)
        self.workspace = Workspace.open(root, model="openai:scripted")

    def write(self, name, text):
        (self.root / name).write_text(text)

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new))

    def add_order(self, amount, day="2024-05-15", customer="Alder", region="North"):
        text = (self.root / "orders.csv").read_text()
        self.write("orders.csv", f"{text}{5000 + len(text)},{customer},{region},Completed,{day},{amount}\n")

    def truth(self, sql):
        with duckdb.connect() as connection:
            connection.read_csv(str(self.root / "orders.csv")).create_view("orders")
            return [list(row) for row in connection.execute(sql).fetchall()]

    def plan(self, question, *steps, explored=(), by=None, thread=None):
        """The model runs `explored` and then the steps, and answers from the steps, the last giving the result."""
        self.script = [[RunSql(each) if isinstance(each, str) else each for each in part] for part in (explored, steps)]
        answer = (by or self.workspace).ask(question, thread=thread, route="model")
        assert (answer.status, answer.route) == ("answered", "model"), answer.text
        return answer

    def ask(self, question, by=None, thread=None):
        self.script = None
        answer = (by or self.workspace).ask(question, thread=thread)
        assert answer.status != "failed" and "withheld" not in answer.text, answer.text
        return answer

    def recalls(self, question, **options):
        return self.ask(question, **options).route == "memory"

    def consult(self, question, models, planner, parsed, thread, rejected):
        self.told_rejected = rejected
        if self.script is None:
            return parsed or Reply("declined").notice("No.")
        explored, steps = self.script
        evidence = {step: planner.executor.run(step) for step in (*explored, *steps)}
        reply = reply_from([evidence[step] for step in reversed(steps)], planner.executor.model)
        reply.route, reply.plan = "model", tuple(reversed(steps))
        return reply


def _opened(root, patch):
    shop = Shop(root)
    patch.setattr(from_model, "consult", shop.consult)
    with shop.workspace:
        yield shop


@pytest.fixture
def shop(tmp_path, monkeypatch):
    yield from _opened(tmp_path, monkeypatch)


@pytest.fixture(scope="module")
def _unchanging(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        yield from _opened(tmp_path_factory.mktemp("shop"), patch)


@pytest.fixture
def same_shop(_unchanging, monkeypatch):
    """With an empty memory, for a test that leaves the files alone."""
    monkeypatch.setattr(from_model, "consult", _unchanging.consult)
    yield _unchanging
    for each in _unchanging.workspace.remembered():
        _unchanging.workspace.forget(each.answer_id)
