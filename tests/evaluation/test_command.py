import json

import pytest

from tieout import Workspace
from tieout.answering import from_model
from tieout.answering.from_evidence import reply_from
from tieout.cli import main
from tieout.evaluation import Case, evaluate, load_run
from tieout.steps.plan import RunSql

SALES = "order_id,region,amount\n1,North,10.5\n2,North,20\n3,South,5\n4,East,40\n"
POLICY = "# Refunds\n\nA refund over $500 needs the approval of the controller.\n\n# Shipping\n\nWe ship on Mondays.\n"
CASES = """
- {id: total, question: total amount, sql: SELECT sum(amount) FROM orders, tools: [query]}
- id: follow-up
  before: [total amount by region]
  question: only North
  accept: [[[30.5]]]
- id: policy
  question: Who must approve a refund over $500?
  evidence: [{source: policy.md, text: approval of the controller}]
  says: [controller]
- {id: refusal, question: delete every order, kind: refuse}
- {id: wrong value, question: how many orders, sql: SELECT count(*) + 1 FROM orders}
- {id: wrong order, question: top 2 regions by amount, accept: [[[North], [East]]], ordered: true}
- {id: wrong tool, question: how many orders, tools: [search]}
- {id: wrong passage, question: "Who must approve a refund over $500?", evidence: [{source: other.md}]}
- {id: not refused, question: total amount, kind: refuse}
- {id: abstained, question: average zorbosity of the flanges, sql: SELECT 1}
- {id: broken, question: total amount, sql: SELECT sum(nothing) FROM orders}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("evaluated")
    (root / "orders.csv").write_text(SALES)
    (root / "policy.md").write_text(POLICY)
    return root


@pytest.fixture
def run(folder, tmp_path, capsys):
    def run_(cases, *options, name="cases.yaml"):
        if cases is not None:
            (tmp_path / name).write_text(cases)
        code = main(["eval", str(tmp_path / name), "-w", str(folder), *map(str, options)])
        return code, *capsys.readouterr()

    return run_


def test_every_verdict_and_the_thresholds(run, folder, tmp_path):
    code, out, _ = run(CASES, "--save", tmp_path / "run.json")
    assert code == 0
    assert "11 cases: 4 right, 5 wrong, 1 abstained, 1 failed." in out
    assert "Expected 5; got 4." in out and "in another order" in out and "reference SQL did not run" in out
    saved = load_run(tmp_path / "run.json")
    assert [each.verdict for each in saved.outcomes] == 4 * ["right"] + 5 * ["wrong"] + ["abstained", "failed"]
    assert (saved.summary.right_percent, saved.summary.wrong_percent) == pytest.approx((300 / 9, 600 / 11))
    assert run(None, "--min-right", 33, "--max-wrong", 55, name="run.json")[0] == 0
    code, _, err = run(None, "--min-right", 34, "--max-wrong", 54, name="run.json")
    assert code == 1 and "at least 34%" in err and "at most 54%" in err
    with Workspace.open(folder) as workspace:
        assert workspace.desk.store.threads.search(workspace.principal) == []


def test_a_file_may_set_its_own_threshold(run):
    cases = "max_wrong: 0\ncases: [{question: how many orders, accept: [[[5]]]}]"
    assert (run(cases)[0], run(cases, "--max-wrong", 100)[0]) == (1, 0)


def test_two_runs_are_compared(run, tmp_path):
    cases = (
        "[{id: a, question: how many orders, accept: [[[%d]]]}, {id: %s, question: total amount, accept: [[[75.5]]]}]"
    )
    run(cases % (4, "b"), "--save", tmp_path / "old.json")
    code, out, _ = run(cases % (5, "c"), "--against", tmp_path / "old.json", "--save", tmp_path / "new.json")
    assert code == 1 and "right, now wrong: a" in out
    code, out, _ = run(None, "--against", tmp_path / "new.json", "--json", name="old.json")
    comparison = json.loads(out)["comparison"]
    assert (code, len(comparison["better"]), comparison["added"], comparison["removed"]) == (0, 1, ["b"], ["c"])


def test_a_suite_is_read_in_place_and_its_cases_are_no_table(tmp_path, capsys):
    for name in ("one", "two"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "orders.csv").write_text(SALES)
        cases = [
            {
                "id": 1,
                "kind": "data",
                "question": "how many orders",
                "sql": "select count(*) from t",
                "accept": [[[4]]],
            },
            {"id": 2, "kind": "data", "question": "how many orders", "sql": "select count(*) from cases"},
        ]
        (tmp_path / name / "cases.jsonl").write_text("\n".join(map(json.dumps, cases)))
    assert main(["eval", str(tmp_path), "--json"]) == 0
    outcomes = json.loads(capsys.readouterr().out)["outcomes"]
    assert [(each["id"], each["verdict"]) for each in outcomes][1:3] == [("one: 2", "failed"), ("two: 1", "right")]
    assert not list(tmp_path.rglob(".tieout"))


@pytest.mark.parametrize(
    ("cases", "cause"),
    [
        (None, "No such file"),
        ("", "no cases"),
        ("just words", "must be a list"),
        ("- question: [", "cannot be read"),
        ("- {question: a}", "case 1: it expects nothing"),
        ("- {question: a, sql: b}\n- {question: b, sqll: c}", "case 2: sqll: there is no such field"),
        ("- {question: a, tools: [hammer]}", "case 1: tools.0"),
        ("- {question: a, sql: b}\n- {question: a, sql: c}", 'two cases called "a"'),
        ("- {question: a, accept: [[[1], [1, 2]]]}", "the same columns"),
    ],
)
def test_a_bad_file_is_named(run, cases, cause):
    code, _, err = run(cases)
    assert code == 1 and cause in err


def test_saving_overwrites_only_a_run(run, tmp_path):
    (other := tmp_path / "package.json").write_text("{}")
    assert run(CASES, "--save", other)[0] == 1 and other.read_text() == "{}"


def test_a_run_uses_what_people_taught_and_leaves_nothing(tmp_path, monkeypatch):
    def consult(question, models, planner, parsed, thread, rejected):
        for retry in (False, True):
            with planner.executor.timeline.call("model", "Ask", {}) as output:
                output |= {"input_tokens": 100, "output_tokens": 7, "retry": retry}
        step = RunSql("SELECT max(amount) AS most FROM orders")
        reply = reply_from([planner.executor.run(step)], planner.executor.model)
        reply.route, reply.plan = "model", (step,)
        return reply

    monkeypatch.setattr(from_model, "consult", consult)
    (tmp_path / "orders.csv").write_text(SALES)
    with Workspace.open(tmp_path, model="openai:scripted") as workspace:
        workspace.ask('"hefty" means amount over 15')
        workspace.verify(workspace.ask("total amount").id)
        workspace.ask("the zorbosity")
        before = workspace.remembered(), workspace.desk.store.threads.search(workspace.principal)
        cases = [
            Case(question="how many hefty orders", accept=[[[2]]]),
            Case(question="total amount", before=["forget hefty"], accept=[[[75.5]]]),
            Case(id="once", question="the zorbosity", accept=[[[40]]]),
            Case(id="again", question="the zorbosity", accept=[[[40]]]),
        ]
        run = evaluate(workspace, cases)
        assert (workspace.remembered(), workspace.desk.store.threads.search(workspace.principal)) == before
        assert workspace.ask("how many hefty orders").tables[0].rows == [[2]]
    assert [each.route for each in run.outcomes] == ["parser", "memory", "model", "model"]
    assert (run.summary.right, run.summary.retries, run.summary.input_tokens, run.summary.output_tokens) == (
        4,
        2,
        400,
        28,
    )
