import zipfile
from datetime import date, datetime
from decimal import Decimal as D

import pytest
from openpyxl import Workbook

from tieout.errors import DataInDoubt
from tieout.warehouse.reading import workbooks


def save(folder, sheets, name="t.xlsx", edit=None):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    if edit:
        edit(book.worksheets[0])
    book.save(folder.path(name))
    return folder.load()


def test_cells_keep_their_values(folder):
    rows = [["a", 0.1 + 0.2, datetime(2024, 1, 2), "007", True], ["b", "1,234.5", "2024-01-03", 12, False]]
    save(folder, {"Data": [["name", "amount", "day", "zip", "paid"], *rows], "Empty": []})
    assert folder.rows() == [
        ("a", D("0.3"), date(2024, 1, 2), "007", True),
        ("b", D("1234.5"), date(2024, 1, 3), "12", False),
    ]


def test_every_sheet_is_a_table_and_reports_are_named_as_skipped(folder):
    table = [["name", "n"], ["a", 1]]
    catalog = save(folder, {"Open Items": table, "Paid": table, "Notes": [["Read me"], ["Ask Sam"]]}, "Q3 Sales.xlsx")
    assert list(catalog.tables) == ["q3_sales_open_items", "q3_sales_paid"]
    assert '"Notes" in Q3 Sales.xlsx' in catalog.skipped[0]


def test_monthly_sheets_stack(folder):
    save(folder, {"Jan": [["name", "n"], ["a", 1]], "Feb": [["name", "n"], ["b", 2]]})
    assert folder.rows() == [("a", 1, "January", "t.xlsx: Jan"), ("b", 2, "February", "t.xlsx: Feb")]


def test_a_summary_beside_the_table_is_left_out(folder):
    rows = [["name", "n", None, "Total", 45], *([f"r{n}", n] for n in range(10))]
    assert [column.name for column in save(folder, {"Data": rows}).tables["t"].columns] == ["name", "n"]


def test_merged_labels_belong_to_each_row_even_in_a_table_that_starts_further_in(folder):
    rows = [[], [], [None, "region", "n"], [None, "East", 1], [None, None, 2], [None, "West", 3]]
    save(folder, {"Data": rows}, edit=lambda sheet: sheet.merge_cells("B4:B5"))
    assert folder.rows() == [("East", 1), ("East", 2), ("West", 3)]


def test_formulas_without_results_are_a_doubt(folder):
    save(folder, {"Data": [["name", "n", "double"], ["a", 1, "=B2*2"]]})
    assert folder.rows("SELECT n FROM t") == [(1,)]
    with pytest.raises(DataInDoubt, match="never calculated"):
        folder.rows("SELECT double FROM t")


def test_a_stray_cell_in_the_far_corner_is_refused_before_it_fills_memory(folder):
    catalog = save(folder, {"Data": [["name", "n"], ["a", 1]]}, edit=lambda sheet: sheet.cell(1_048_576, 16_384, "x"))
    assert "1,048,576 rows by 16,384 columns" in catalog.unreadable[0].cause


def test_the_limit_on_unpacked_size(folder, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_MB", 1)
    with zipfile.ZipFile(folder.path("t.xlsx"), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 3 * 2**20)
    assert "unpacks to 3 MB, and the limit is 1 MB" in folder.load().unreadable[0].cause


def test_open_document(folder):
    spaces = "".join(f' xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    word = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'.format
    number = '<table:table-cell office:value-type="float" office:value="1.5"/>'
    rows = "".join(
        f"<table:table-row>{cells}</table:table-row>" for cells in (word("name") + word("n"), word("a") + number)
    )
    sheet = f'<table:table table:name="S">{rows}</table:table>'
    body = f"<office:body><office:spreadsheet>{sheet}</office:spreadsheet></office:body>"
    with zipfile.ZipFile(folder.path("t.ods"), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f"<office:document-content{spaces}>{body}</office:document-content>")
    folder.load()
    assert folder.rows() == [("a", D("1.5"))]


def test_a_report_with_empty_columns_for_spacing(folder):
    rows = [
        [None, None, "Type", None, "Amount"],
        *(["Acme"], [None, None, "Invoice", None, 100], ["Total Acme", None, None, None, 100]),
        *(["Bolt"], [None, None, "Invoice", None, 50], ["Total Bolt", None, None, None, 50]),
    ]
    save(folder, {"Data": rows})
    assert folder.rows() == [("Acme", "Invoice", 100), ("Bolt", "Invoice", 50)]
