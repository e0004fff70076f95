"""Workspaces with both data and documents: routing, and rules at work."""

import pytest

from tieout.answering import routing
from tieout.documents import Library
from tieout.errors import DataInDoubt
from tieout.parser.outcome import NotUnderstood, WhyRule
from tieout.semantic.query import Aggregate, Column, Compare, Meets, Query, Value

MEMBERS = """member_id,name,days_overdue,fines,on_plan
1,Ada,45,$12.50,No
2,Bo,45,$3.00,Yes
3,Cy,2,$80.00,No
4,Di,0,$0.00,No
"""
POLICY = """# Lending policy

## Suspension

A member is suspended when a loan is 30 or more days overdue with no plan, or when fines exceed $50.

## Late returns

A return counts as late when the book arrives after closing time on its due date.

## Referral

Members more than 90 days overdue are referred to the council.
"""
RULES = """version: 1
rules:
  suspended:
    table: members
    where: (days_overdue >= 30 AND on_plan = 'No') OR fines > 50
    source: policy.md
    quote: A member is suspended when a loan is 30 or more days overdue with no plan, or when fines exceed $50.
"""
NAME = Column("members", "name")
SUSPENDED = Query("members", (NAME,), where=Meets("suspended"))
COUNT = Query("members", (Aggregate("count", "members"),))
FILES = {"members.csv": MEMBERS, "policy.md": POLICY, "tieout.yaml": RULES}


@pytest.fixture(scope="module")
def workspace(open_workspace):
    return open_workspace(FILES)


@pytest.fixture
def no_search(monkeypatch):
    for name in ("search", "wait", "problems"):
        monkeypatch.setattr(Library, name, lambda *_: pytest.fail("The documents were searched."))


@pytest.mark.parametrize(
    ("question", "side"),
    [
        ("What counts as a late return?", 1),
        ("How is the fine calculated?", 1),
        ("When can we suspend a member?", 1),
        ("Who approves a refund?", 1),
        ("What's our policy on lost books?", 1),
        ("When is a member suspended?", 1),
        ("lost book policy", 1),
        ("premium by policy", -1),
        ("How many late returns?", -1),
        ("Can you show me the top 5 members?", -1),
        ("I need fines for each branch", -1),
        ("Which policies had the most claims?", -1),
        ('Who borrowed "How to Cook" in 2023?', -1),
    ],
)
def test_wording_leans_the_right_way(question, side):
    assert routing.lean(question).net * side >= 1


def test_a_question_about_meaning_goes_to_the_documents_even_when_it_parses(workspace, answer_to):
    answer = answer_to(workspace, COUNT, "What counts as a late return?")
    assert (answer.status, answer.tables) == ("answered", [])
    assert answer.text.startswith("From policy.md, Lending policy > Late returns:\n> A return counts as late")


def test_a_data_question_never_searches(workspace, answer_to, no_search):
    assert answer_to(workspace, COUNT, "How many late returns?").tables[0].rows == [[4]]
    declined = answer_to(workspace, NotUnderstood("No branch.", 0.6), "total fines of suspended members by branch")
    assert (declined.status, declined.text, declined.citations) == ("declined", "No branch.", [])


def test_a_declined_follow_up_or_fragment_stays_with_the_data(workspace, answer_to, no_search):
    thread = answer_to(workspace, COUNT, "how many members").thread_id
    assert answer_to(workspace, NotUnderstood("No.", 0.0), "who suspended them", thread).text == "No."
    assert answer_to(workspace, NotUnderstood("No.", 0.5), "members referred to the council").text == "No."


def test_what_the_documents_do_not_cover_is_declined_with_the_closest_passages(workspace):
    answer = workspace.ask("Can I bring a parrot into the car park?")
    assert answer.status == "declined"
    assert "closest" in answer.text
    assert answer.citations


def test_a_rule_is_cited_whenever_it_is_applied(workspace, answer_to, no_search):
    answer = answer_to(workspace, SUSPENDED, "Which members should be suspended?")
    assert sorted(answer.tables[0].rows) == [["Ada"], ["Cy"]]
    assert [each.header_path[-1] for each in answer.citations] == ["Suspension"]
    assert "> A member is suspended" in workspace.ask("what's the rule?", thread=answer.thread_id).text


def test_two_parts_about_one_rule(workspace, parser, no_search):
    parser.outcomes["Which members should be suspended"] = SUSPENDED
    answer = workspace.ask("Which members should be suspended, and what's the rule?")
    assert len(answer.tables[0].rows) == 2
    assert "> A member is suspended" in answer.text


def test_two_parts_become_two_steps(workspace, parser):
    parser.outcomes["How many members are there"] = COUNT
    events = list(workspace.stream("How many members are there, and what counts as a late return?"))
    assert [step.tool for step in events[0].steps] == ["query", "search"]
    assert events[-1].answer.tables[0].rows == [[4]]
    assert "> A return counts as late" in events[-1].answer.text


def test_policy_is_never_applied_by_guesswork(workspace, answer_to):
    for outcome in (NotUnderstood("No such word.", 0.4), Query("members", (NAME,))):
        answer = answer_to(workspace, outcome, "Which members should be referred to the council?")
        assert (answer.status, answer.tables) == ("declined", [])
        assert answer.text.startswith("No rule is defined")
        assert answer.citations[0].header_path[-1] == "Referral"


def test_a_rule_that_exists_is_not_called_undefined(workspace, answer_to, no_search):
    answer = answer_to(workspace, NotUnderstood("No branch.", 0.6), "Which members of my branch should be suspended?")
    assert answer.text == 'I know the rule "suspended", but could not apply it as asked. No branch.'


def test_a_workspace_of_documents_alone(open_workspace):
    workspace = open_workspace({"policy.md": POLICY})
    assert "holds 1 document" in workspace.ask("hello").text
    assert [workspace.ask(each).status for each in workspace.suggestions()] == ["answered"] * 3
    assert workspace.ask("members referred to the council").citations[0].header_path[-1] == "Referral"


def test_doubt_about_the_data_does_not_block_a_question_about_policy(workspace, parser, monkeypatch):
    def parse(*_, **__):
        raise DataInDoubt("The dates could be day first.")

    monkeypatch.setattr(parser, "parse", parse)
    assert workspace.ask("What counts as a late return?").status == "answered"
    assert workspace.ask("How many late returns?").text == "The dates could be day first."


def test_why_shows_each_condition_with_the_row_s_values(workspace, answer_to, no_search):
    answer = answer_to(workspace, WhyRule("suspended", Compare("=", NAME, Value("Bo"))), "why is Bo suspended?")
    assert answer.text.splitlines()[:4] == [
        'Bo does not meet the rule "suspended":',
        "- Met: days overdue is at least 30 days (it is 45 days).",
        "- Not met: on plan is No (it is Yes).",
        "- Not met: fines is above $50 (it is $3).",
    ]
    assert answer.citations[0].source == "policy.md"


def test_a_stale_rule_is_not_applied(open_workspace, answer_to):
    workspace = open_workspace(FILES)
    assert workspace.check().ok
    (workspace.root / "policy.md").write_text(POLICY.replace("$50", "$100"))
    for outcome in (SUSPENDED, WhyRule("suspended", Compare("=", NAME, Value("Cy")))):
        answer = answer_to(workspace, outcome, "list suspended members")
        assert (answer.status, answer.tables) == ("declined", [])
        assert "stale" in answer.text
    assert ["stale" in each.message for each in workspace.check().problems] == [True]


def test_a_drafted_rule_can_be_pasted_in_and_applied(open_workspace, answer_to):
    workspace = open_workspace({**FILES, "tieout.yaml": ""})
    drafts = workspace.suggest_rules()
    assert [(each.rule.name, each.rule.where, each.matches) for each in drafts] == [
        ("suspension", "days_overdue >= 30 OR fines > 50", 3),
        ("referral", "days_overdue > 90", 0),
    ]
    (workspace.root / "tieout.yaml").write_text("rules:\n" + "".join(each.yaml for each in drafts))
    assert workspace.check().ok
    assert workspace.suggest_rules() == []
    assert len(answer_to(workspace, Query("members", (NAME,), where=Meets("suspension"))).tables[0].rows) == 3


def test_a_threshold_is_not_drafted_on_a_flag(open_workspace):
    payments = "payment_id,amount,is_fraud\n" + "".join(f"{n},{700 * n}.50,{n % 2}\n" for n in range(1, 13))
    policy = "# Payments\n\n## Reporting\n\nA report must be filed for fraud of $5,000 or more.\n"
    drafts = open_workspace({"payments.csv": payments, "policy.md": policy}).suggest_rules()
    assert [each.rule.where for each in drafts] == ["amount >= 5000"]
