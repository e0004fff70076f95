"""What an answer says about how its data was loaded, and how many digits it gives."""

import random

import duckdb
import pytest

from tieout.parser.outcome import NotUnderstood
from tieout.semantic.query import Aggregate, Arithmetic, Column, Compare, Metric, Query, Share, Subquery
from tieout.warehouse.loads import NotNow
from tieout.warehouse.reading.loader import Loader

ORDERS = "order_id,amount,placed\n1,10,15/03/24\n2,n/a,16/03/24\n"
AMOUNT, WEIGHT, LAB = Column("orders", "amount"), Column("samples", "weight"), Column("samples", "lab")
TOTAL = Query("orders", (Aggregate("sum", "orders", AMOUNT),))
METRICS = """metrics:
  lightest: {table: samples, sql: min(weight)}
  typical: {table: samples, sql: sum(weight) / count(*)}
"""


def test_the_reading_has_what_was_assumed_about_the_columns_used_and_no_others(open_workspace, answer_to):
    workspace = open_workspace({"orders.csv": ORDERS})
    answer = answer_to(workspace, TOTAL)
    assert answer.reading.endswith('On "amount" of orders: "n/a" counted as missing.')
    assert "Two-digit" not in answer.reading
    assert ["Two-digit" in note for note in workspace.sql("SELECT placed FROM orders").notes] == [True]
    assert len(workspace.check().tables[0].notes) == 2


def test_a_stack_has_the_notes_of_its_files(open_workspace):
    workspace = open_workspace({"s_1.csv": "a,b,c\nx,1,2\ny,3,4\nz,5\n", "s_2.csv": "a,b,c\nx,1,2\n"})
    [note] = workspace.sql("SELECT count(*) FROM s").notes
    assert "end early" in note
    assert "s_1.csv" in note


def test_earlier_rows_are_never_served_silently(open_workspace, answer_to, monkeypatch):
    def full(*_):
        raise NotNow("the disk is full")

    workspace = open_workspace({"orders.csv": ORDERS, "staff.csv": "name,age\nAda,36\n"})
    (workspace.root / "orders.csv").write_text(ORDERS + "3,5,17/03/24\n")
    with monkeypatch.context() as patch:
        patch.setattr(Loader, "load", full)
        [warning] = workspace.sql("SELECT count(*) FROM orders").warnings
        assert warning.startswith("orders.csv has changed, but the disk is full")
        assert warning in answer_to(workspace, TOTAL).text
        assert warning in answer_to(workspace, NotUnderstood("There is no such order.")).text
        assert warning in [problem.message for problem in workspace.check().problems]
        assert warning not in answer_to(workspace, Query("staff", (Aggregate("count", "staff"),))).text
    assert answer_to(workspace, TOTAL).text == "The total amount is 15."


def test_check_lists_what_was_skipped(open_workspace):
    workspace = open_workspace({"orders.csv": ORDERS, "tieout.yaml": "files: {gone.csv: {header_row: 2}}"})
    assert ['No file matches "gone.csv"' in problem.message for problem in workspace.check().problems] == [True]


def test_quotients_are_rounded_in_the_table_and_nothing_else_is(open_workspace, answer_to):
    weights = [0.123456789012, 0.5, 0.25]
    rows = "".join(f"a,{weight}\n" for weight in weights)
    workspace = open_workspace({"samples.csv": f"lab,weight\n{rows}", "tieout.yaml": METRICS})
    mean, count = Aggregate("avg", "samples", WEIGHT), Aggregate("count", "samples")
    light = Aggregate("sum", "samples", WEIGHT, Compare("<", WEIGHT, Subquery(Query("samples", (mean,)))))
    select = (mean, Metric("typical"), Arithmetic("/", light, count), light, Metric("lightest"))
    [table] = answer_to(workspace, Query("samples", select)).tables
    assert table.rows == [[0.2912, 0.2912, 0.1245, pytest.approx(0.373456789012, abs=1e-15), weights[0]]]
    assert workspace.sql(table.sql).rows[0][0] == pytest.approx(sum(weights) / 3, abs=1e-15)


@pytest.mark.parametrize("seed", range(4))
def test_the_text_ties_out_to_the_rounded_table(open_workspace, answer_to, seed):
    chance = random.Random(seed)
    values = [1, 31] if not seed else [round(chance.random() * 10 ** (3 * seed - 6), 9) for _ in range(5)]
    rows = "".join(f"lab {chr(97 + at)},{value:.9f}\n" for at, value in enumerate(values))
    workspace = open_workspace({"samples.csv": f"lab,weight\n{rows}"})
    for measure in (Share(Aggregate("sum", "samples", WEIGHT)), Aggregate("avg", "samples", WEIGHT)):
        answer = answer_to(workspace, Query("samples", (LAB, measure), group_by=(LAB,)))
        assert [figure.origin for figure in answer.figures] == ["cell", "cell"]


@pytest.mark.parametrize("error", [duckdb.InvalidInputException("no widgets"), ImportError("no reader")])
def test_a_failure_that_is_not_the_files_fault_is_not_remembered(open_workspace, monkeypatch, error):
    def fail(**_):
        raise error

    with monkeypatch.context() as patch:
        patch.setattr("tieout.warehouse.reading.loader.connect", fail)
        workspace = open_workspace({"orders.csv": ORDERS})
        assert str(error) in workspace.check().problems[0].message
    with type(workspace).open(workspace.root) as again:
        assert again.sql("SELECT count(*) FROM orders").rows == [[2]]
