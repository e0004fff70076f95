import threading

import duckdb
import pytest

from tieout.access import OWNER
from tieout.errors import QueryStopped
from tieout.semantic import query as q
from tieout.steps import fetching, whole
from tieout.steps.executor import Executor
from tieout.steps.fetching import Fetcher
from tieout.steps.plan import RunQuery
from tieout.workspace import Workspace

METER, DAY, AMOUNT, RATE = (q.Column("readings", name) for name in ("meter", "day", "amount", "rate"))
TOTAL, COUNT = q.Aggregate("sum", "readings", AMOUNT), q.Aggregate("count", "readings")
MONTH = q.TimeBucket("month", DAY)
LONG = {
    "ranked": q.Query("readings", (METER, TOTAL), group_by=(METER,), order=(q.Sort(TOTAL, True),)),
    "by name": q.Query("readings", (METER, TOTAL), group_by=(METER,)),
    "many ties": q.Query("readings", (METER, COUNT), group_by=(METER,), order=(q.Sort(METER, True),)),
    "periods": q.Query("readings", (METER, MONTH, TOTAL), group_by=(METER, MONTH)),
    "a date": q.Query("readings", (METER, q.Aggregate("max", "readings", DAY)), group_by=(METER,)),
    "infinities": q.Query("readings", (METER, q.Aggregate("max", "readings", RATE)), group_by=(METER,)),
    "few are left": q.Query("readings", (METER, TOTAL), q.Compare("<", METER, q.Value("m11")), group_by=(METER,)),
    "none is left": q.Query("readings", (METER, TOTAL), q.Compare("<", METER, q.Value("a")), group_by=(METER,)),
}


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    root = tmp_path_factory.mktemp("readings")
    with duckdb.connect(root / "data.duckdb") as db:
        db.execute("""CREATE TABLE readings AS SELECT n AS reading_id, 'm' || n % 3001 AS meter,
            DATE '2024-01-10' + (n // 100)::INT AS day, (nullif(n * 7919 % 1013, 5) / 4)::DECIMAL(9, 2) AS amount,
            CASE WHEN n % 500 = 0 THEN 'inf'::DOUBLE ELSE n / 8 END AS rate FROM range(7000) AS r(n)""")
    with Workspace.open(root) as workspace:
        yield workspace._knowledge.current(OWNER)


def fetch(snapshot, query, *, stops=False):
    ran = []

    def run(sql, most):
        if stops and ran:
            raise QueryStopped("Too slow.")
        ran.append(sql)
        return snapshot.warehouse.run(sql, max_rows=most)

    return Fetcher(snapshot.model, snapshot.catalog, run).result(query), ran


@pytest.mark.parametrize("query", LONG.values(), ids=LONG)
def test_many_groups_are_summed_up_in_one_statement_as_if_all_were_fetched(snapshot, monkeypatch, query):
    found, [statement] = fetch(snapshot, query)
    monkeypatch.setattr(whole, "likely_groups", lambda *_: 0)
    expected, [plain] = fetch(snapshot, query)
    assert statement != plain
    assert (found.table, found.digest, found.rows.count) == (expected.table, expected.digest, len(expected.rows.rows))
    monkeypatch.setattr(fetching, "_GROUPS_FETCHED", 1_000)  # More groups than were expected.
    assert fetch(snapshot, query)[0].digest == expected.digest


def test_infinities_do_not_hide_the_highest_of_a_listing(snapshot):
    facts = fetch(snapshot, q.Query("readings", (METER, RATE)))[0].digest
    assert (facts.count, facts.highest.value, facts.lowest.value) == (7000, 6999 / 8, 1 / 8)


def test_rows_that_are_too_many_to_count_are_still_shown(snapshot):
    found, _ = fetch(snapshot, q.Query("readings", (METER, AMOUNT)), stops=True)
    assert (len(found.table.rows), found.digest.more, found.digest.total) == (1000, True, None)


def test_a_step_is_run_once_and_constants_of_different_types_are_told_apart(snapshot):
    events = []
    executor = Executor(snapshot.model, snapshot.warehouse, snapshot.library, OWNER, events.append, threading.Event())
    steps = [RunQuery(q.Query("readings", (COUNT, q.Named(q.Value(each), "one")))) for each in (1, True, 1)]
    ones = [executor.run(step).table.rows[0][1] for step in steps]
    assert list(map(repr, ones)) == ["1", "True", "1"]
    assert len(executor.ran) == sum(event.type == "tool_start" for event in events) == 2
