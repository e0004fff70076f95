import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tieout import TieoutError, Workspace
from tieout.answering.turn import MAX_QUESTION_CHARS
from tieout.parser.outcome import Ambiguous, ChangeRequest, NotUnderstood, SmallTalk, Taught, Understood
from tieout.semantic.model import Rule
from tieout.semantic.query import Aggregate, Column, Meets, Metric, Query
from tieout.warehouse import Warehouse

ORDERS = "order_id,region,amount\n1,North,0.10\n2,South,0.20\n"
TOTAL = Query("orders", (Aggregate("sum", "orders", Column("orders", "amount")),))
COUNT = Query("orders", (Aggregate("count", "orders"),))
ENDLESS = "(WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT max(n) FROM r)"


@pytest.fixture(scope="module")
def workspace(open_workspace, parser):
    parser.outcomes |= {"total": TOTAL, "count": COUNT}
    return open_workspace({"orders.csv": ORDERS})


def test_the_events_tell_the_turn_and_end_with_the_answer(workspace):
    events = list(workspace.stream("total"))
    assert [event.type for event in events] == ["plan", "tool_start", "tool_end", "token", "final"]
    plan, start, end, token, final = events
    assert plan.steps[0].call_id == start.call_id == end.call_id
    assert (token.text, list(token.figures)) == (final.answer.text, final.answer.figures)
    assert [(each.text, each.table, each.row, each.column) for each in token.figures] == [("0.30", 0, 0, 0)]
    assert final.answer.tables[0].rows == workspace.sql(final.answer.tables[0].sql).rows == [[0.3]]


def test_the_async_twins(workspace):
    async def both():
        return await workspace.ask_async("count"), [event async for event in workspace.stream_async("count")]

    answer, events = asyncio.run(both())
    assert answer.tables[0].rows == events[-1].answer.tables[0].rows == [[2]]


def test_concurrent_questions_get_their_own_answers(workspace):
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(workspace.ask, ["total", "count"] * 12))
    assert [each.tables[0].rows for each in answers] == [[[0.3]], [[2]]] * 12


@pytest.mark.parametrize("way", ["stream", "stream_async", "ask_async"])
def test_walking_away_cancels_the_query(workspace, monkeypatch, way):
    started, stopped, run = threading.Event(), threading.Event(), Warehouse.run

    def endless(self, sql, *arguments, **options):
        started.set()
        try:
            return run(self, f"SELECT {ENDLESS}", *arguments, **options)
        finally:
            stopped.set()

    workspace.ask("count")
    monkeypatch.setattr(Warehouse, "run", endless)

    async def abandon():
        task = asyncio.create_task(workspace.ask_async("total") if way == "ask_async" else read_all())
        await asyncio.to_thread(started.wait, 10)
        task.cancel()

    async def read_all():
        return [event async for event in workspace.stream_async("total")]

    began = time.monotonic()
    if way == "stream":
        stream = workspace.stream("total")
        next(stream), started.wait(10), stream.close()
    else:
        asyncio.run(abandon())
    assert stopped.wait(15)
    assert time.monotonic() - began < 15  # The deadline is 30 s.
    monkeypatch.undo()
    assert workspace.ask("count").status == "answered"


@pytest.mark.parametrize(("amends", "kept"), [(True, TOTAL), (False, None)])
def test_a_follow_up_gets_the_last_query_after_a_decline_only_if_that_amended_it(workspace, parser, amends, kept):
    parser.outcomes["gibberish"] = NotUnderstood("I did not follow.", amends=amends)
    thread = workspace.ask("total").thread_id
    declined = workspace.ask("gibberish", thread=thread)
    workspace.ask("count", thread=thread)
    workspace.ask("count")
    assert parser.previous[-4:] == [None, TOTAL, kept, None]
    assert (declined.status, declined.text, declined.suggestions) == (
        "declined",
        "I did not follow.",
        ["a first question"],
    )


def test_the_next_turn_picks_a_choice(workspace, answer_to):
    for reply in (lambda asked: "2", lambda asked: asked.suggestions[1]):
        asked = answer_to(workspace, Ambiguous((Understood(TOTAL, 0.5), Understood(COUNT, 0.5))))
        assert asked.status == "clarify"
        assert asked.text.splitlines()[1:] == [f"{n}. {each}" for n, each in enumerate(asked.suggestions, 1)]
        assert workspace.ask(reply(asked), thread=asked.thread_id).tables[0].rows == [[2]]


def test_a_taught_word_holds_for_the_workspace_until_forgotten(workspace, parser, answer_to):
    assert answer_to(workspace, Taught(Rule("big", "orders", "amount > 0.15", "big"))).status == "answered"
    parser.outcomes["how many big"] = Query("orders", COUNT.select, where=Meets("big"))
    with Workspace.open(workspace.root) as reopened:
        assert reopened.ask("how many big").tables[0].rows == [[1]]
        assert reopened.ask("Forget big").text == '"big" is forgotten.'
    assert workspace.ask("how many big").status == "failed"


def test_small_talk_and_change_requests(workspace, answer_to):
    assert "holds 2 orders" in answer_to(workspace, SmallTalk("help")).text
    refused = answer_to(workspace, ChangeRequest())
    assert (refused.status, refused.suggestions) == ("declined", ["a first question"])


def test_changes_to_files_and_to_tieout_yaml_are_picked_up(open_workspace, parser, answer_to):
    workspace = open_workspace({"orders.csv": ORDERS})
    thread = answer_to(workspace, TOTAL).thread_id
    (workspace.root / "orders.csv").write_text(ORDERS + "3,East,1\n")
    assert answer_to(workspace, TOTAL).tables[0].rows == [[1.3]]

    (workspace.root / "tieout.yaml").write_text("metric: {}")
    broken = answer_to(workspace, TOTAL)
    assert (broken.status, broken.text) == (
        "failed",
        'tieout.yaml, line 1, metric: unknown key. Did you mean "metrics"?',
    )
    (workspace.root / "tieout.yaml").write_text("metrics: {twice: {table: orders, sql: 2 * sum(amount)}}")
    assert answer_to(workspace, Query("orders", (Metric("twice"),))).tables[0].rows == [[2.6]]

    (workspace.root / "tieout.yaml").unlink()
    (workspace.root / "orders.csv").write_text("order_id,region\n1,North\n")
    answer_to(workspace, COUNT, thread=thread)
    assert parser.previous[-1] is None


def test_an_unreadable_file_is_mentioned_and_never_answered_around(open_workspace, answer_to):
    workspace = open_workspace({"orders.csv": ORDERS, "refunds.parquet": b"PAR1 cut short"})
    other = answer_to(workspace, TOTAL, "total of the orders")
    assert other.status == "answered"
    assert "refunds.parquet could not be read" in other.text
    for outcome in (TOTAL, NotUnderstood("No such word.")):
        named = answer_to(workspace, outcome, "total refund")
        assert (named.status, named.tables) == ("declined", [])
        assert "refunds.parquet" in named.text


def test_dates_in_doubt_are_a_decline_with_the_cause(open_workspace, answer_to):
    workspace = open_workspace({"orders.csv": "order_id,day\n1,03/04/2024\n2,07/11/2024\n3,09/02/2024\n"})
    answer = answer_to(workspace, Query("orders", (Aggregate("max", "orders", Column("orders", "day")),)))
    assert answer.status == "declined"
    assert "tieout.yaml" in answer.text


def test_bad_requests_get_clear_messages(workspace, open_workspace, tmp_path):
    assert "empty" in workspace.ask("  ").text
    assert "limit is 2,000" in workspace.ask("x" * (MAX_QUESTION_CHARS + 1)).text
    assert workspace.ask("a\0b \ud800").model_dump_json()
    assert "no data files or documents" in open_workspace({}).ask("total").text
    with pytest.raises(TieoutError, match='no thread "nope"'):
        workspace.ask("total", thread="nope")
    assert [event.type for event in workspace.stream("total", thread="nope")] == ["error"]
    with pytest.raises(TieoutError, match="does not exist"):
        Workspace.open(tmp_path / "missing")
