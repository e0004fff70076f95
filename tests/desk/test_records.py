import pytest

from tieout import Workspace
from tieout.access import OWNER
from tieout.answer import Answer
from tieout.answering.context import Context, dump_context
from tieout.semantic import query as q
from tieout.semantic.compiler import compile_query

FILES = {
    "customers.csv": "customer_id,name,region\n1,Acme,West\n2,Acme,East\n3,Birch,\n",
    "orders.csv": "order_id,customer_id,placed,amount,status\n"
    "11,1,2024-01-15,10.10,paid\n12,1,2024-02-15,20.20,open\n13,2,2024-02-20,30.30,paid\n14,3,2024-03-15,40.40,paid\n",
    "tieout.yaml": "relationships: [{from: orders.customer_id, to: customers.customer_id}]\n"
    "metrics: {takings: {table: orders, sql: sum(amount), where: status = 'paid'}}",
}
NAME, REGION, ID = (q.Column("customers", name) for name in ("name", "region", "customer_id"))
AMOUNT, MONTH = q.Column("orders", "amount"), q.TimeBucket("month", q.Column("orders", "placed"))
TOTAL, COUNT = q.Aggregate("sum", "orders", AMOUNT), q.Aggregate("count", "orders")
OPEN = q.Compare("=", q.Column("orders", "status"), q.Value("open"))


def by(group, *measures, **more):
    return q.Query("orders", (group, *measures), **{"group_by": (group,), "order": (q.Sort(group),), **more})


@pytest.fixture
def workspace(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    with Workspace.open(tmp_path) as opened:
        yield opened


def answered(workspace, query, id):
    table = workspace.sql(compile_query(query, workspace._knowledge.current().model))
    fields = {"question": "?", "elapsed_ms": 1, "status": "answered", "route": "parser", "text": ""}
    answer = Answer(id=id, thread_id="t", tables=[table], **fields)
    workspace.desk.store.record(OWNER, answer, [], dump_context(Context(query)))
    return range(len(table.rows))


CASES = {
    "one total": (q.Query("orders", (TOTAL,), q.Not(OPEN)), [[11, 13, 14]]),
    "a missing group": (by(REGION, TOTAL), [[13], [11, 12], [14]]),
    "periods": (by(MONTH, COUNT), [[11], [12, 13], [14]]),
    "namesakes": (by(NAME, COUNT, group_by=(NAME, ID), order=(q.Sort(ID),)), [[11, 12], [13], [14]]),
    "a metric's own condition": (by(MONTH, q.Metric("takings")), [[11], [13], [14]]),
    "a filtered measure": (by(NAME, q.Aggregate("count", "orders", where=OPEN)), [[12], []]),
    "a running count": (by(MONTH, q.Running(COUNT)), [[11], [12, 13], [14]]),
    "listed rows": (
        q.Query("orders", (q.Column("orders", "status"),), order=(q.Sort(AMOUNT),), limit=3),
        [[11], [12], [13]],
    ),
}


def test_each_row_leads_to_the_records_that_give_it(workspace):
    for name, (query, expected) in CASES.items():
        found = [workspace.desk.records(name, 0, row) for row in answered(workspace, query, name)]
        assert (name, [each.reason for each in found]) == (name, [None] * len(expected))
        assert (name, [sorted(row[0] for row in each.table.rows) for each in found]) == (name, expected)
        assert [each.count for each in found] == [len(each) for each in expected]


def test_records_that_no_longer_give_the_figure_are_not_shown(workspace):
    answered(workspace, by(REGION, TOTAL), "a")
    (workspace.root / "orders.csv").write_text(FILES["orders.csv"].replace("30.30", "31.30"))
    changed, same = (workspace.desk.records("a", 0, row) for row in (0, 1))
    assert (changed.table, "Ask again" in changed.reason, same.count) == (None, True, 2)
