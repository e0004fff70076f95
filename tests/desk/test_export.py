import csv
from datetime import datetime

import openpyxl
import pytest

from tieout import Workspace
from tieout.access import OWNER
from tieout.answer import Answer
from tieout.errors import LimitExceeded
from tieout.warehouse.connection import connect

TEXTS = ["=1+1", "@SUM(A1)", "+1+1", "-2+3", "{=1+1}", "http://example.com", "007", 'Zoë, "Z"\nLtd', "<r><t>&</t></r>"]


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    root = tmp_path_factory.mktemp("export")
    with connect() as db:
        db.sql(
            """SELECT n, ($texts)[n % 9 + 1] AS "=note", (-n / 4)::DECIMAL(9, 2) AS amount, DATE '2024-03-01' AS day,
            TIMESTAMP '2024-03-01 09:30:00' AS seen, 12345678901234567 + n AS account, nullif(n, 0) > 1 AS late
            FROM range(1500) AS t(n)""",
            params={"texts": TEXTS},
        ).write_parquet(str(root / "notes.parquet"))
    with Workspace.open(root) as opened:
        yield opened


@pytest.fixture
def export(workspace, tmp_path):
    def export(rows, kind, max_rows=10_000, **changes):
        table = workspace.sql(f"SELECT * FROM notes ORDER BY n LIMIT {rows}").model_copy(update=changes)
        fields = {"question": "=A1 notes", "elapsed_ms": 1, "status": "answered", "route": "parser", "text": ""}
        answer = Answer(id=tmp_path.name, thread_id="t", tables=[table], **fields)
        workspace.desk.store.record(OWNER, answer, [], {})
        return workspace.desk.export(answer.id, 0, kind, tmp_path, max_rows)

    return export


@pytest.mark.parametrize("rows", [9, 1500])
def test_xlsx_has_real_numbers_and_dates_and_no_formula(export, rows):
    book = openpyxl.load_workbook(export(rows, "xlsx"))
    heading, *body = book["Result"].values
    assert (heading[:2], len(body)) == (("n", "=note"), rows)
    assert body[1][2:] == (-0.25, datetime(2024, 3, 1), datetime(2024, 3, 1, 9, 30), "12345678901234568", False)
    assert [row[1] for row in body[:9]] == TEXTS and body[0][-1] is None
    assert not any(cell.data_type == "f" or cell.hyperlink for sheet in book for row in sheet for cell in row)
    assert next(book["About"].values) == ("Question", "=A1 notes")


@pytest.mark.parametrize("rows", [9, 1500])
def test_csv_keeps_numbers_and_disarms_formulas(export, rows):
    with export(rows, "csv").open(encoding="utf-8-sig", newline="") as file:
        heading, *body = csv.reader(file)
    assert (heading[1], len(body)) == ("'=note", rows)
    assert body[1][2:6] == ["-0.25", "2024-03-01", "2024-03-01 09:30:00", "12345678901234568"]
    assert [row[1] for row in body[:9]] == [f"'{text}" for text in TEXTS[:4]] + TEXTS[4:]


def test_rows_that_do_not_fit_a_sheet_go_on_the_next(export, monkeypatch):
    monkeypatch.setattr("tieout.desk.export._SHEET_ROWS", 5)
    book = openpyxl.load_workbook(export(9, "xlsx"))
    assert [[row[0] for row in sheet.values] for sheet in book.worksheets[:2]] == [
        ["n", 0, 1, 2, 3, 4],
        ["n", 5, 6, 7, 8],
    ]


def test_a_result_with_no_rows_has_its_headings(export):
    assert export(0, "csv").read_text("utf-8-sig").startswith("n,'=note,amount")


def test_an_export_over_the_limit_is_refused_and_not_cut_short(export):
    with pytest.raises(LimitExceeded, match="more than 1,200 rows"):
        export(1500, "xlsx", max_rows=1200)


def test_the_query_under_a_computed_table_is_not_passed_off_as_it(export):
    file = export(1500, "xlsx", sql="SELECT n FROM notes")
    sheet = openpyxl.load_workbook(file)["Result"]
    assert (file.name, sheet.max_row, sheet.max_column) == ("a1_notes_partial.xlsx", 1001, 7)
