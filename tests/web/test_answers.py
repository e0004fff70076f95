import csv
import gzip
import re
import sqlite3
from contextlib import closing

import openpyxl
from playwright.sync_api import expect

from tieout.server.pages import STATIC

from .shop import MARKUP, ORDERS, QUOTE, total

BY_REGION = "total amount by region"


def test_the_first_screen_is_light_and_charts_come_on_demand(app):
    def scripts():
        return [(STATIC / url[1:]).read_bytes() for url in app.requests if url.endswith(".js")]

    example = app.role("list", name="Example questions").get_by_role("button").first
    question = example.inner_text()
    assert 0 < sum(len(gzip.compress(each)) for each in scripts()) < 200_000
    assert not any(b"vega-lite" in each for each in scripts())
    app.audit()
    example.click()
    expect(app.answered(question).get_by_role("tab", name="SQL")).to_be_visible()
    expect(app.ask(BY_REGION).locator("svg.marks")).to_be_visible()
    assert any(b"vega-lite" in each for each in scripts())


def test_an_answer_shows_its_parts_and_switches_chart(app):
    answer = app.ask(BY_REGION)
    expect(answer.get_by_role("definition")).to_have_text(total())
    expect(answer.locator(".reading")).to_contain_text("amount by region")
    expect(answer.locator(".role-mark.mark-rect path")).to_have_count(3)
    for kind, mark, drawn in [("Pie", "arc", 3), ("Line", "line", 1), ("Area", "area", 1), ("Bar", "rect", 3)]:
        app.button(f"{kind} chart").click()
        expect(answer.locator(f".role-mark.mark-{mark} path")).to_have_count(drawn)
    answer.locator(".role-mark path").first.hover()
    expect(answer.locator(".chart-tip")).to_contain_text("Region")
    app.role("button", name=re.compile("Trace: Parser · Query")).click()
    app.role("list", name="Steps").locator("summary").click()
    expect(app.role("list", name="Steps")).to_contain_text('"rows": 3')
    app.audit()
    app.role("tab", name="SQL").click()
    expect(app.role("tabpanel")).to_contain_text("GROUP BY")


def test_a_figure_leads_to_its_cell_query_and_records(app):
    app.ask(BY_REGION)
    region = max(["East", "North", "West"], key=lambda each: float(total(region=each)[1:].replace(",", "")))
    figure = app.button(total(region=region))
    figure.press("Enter")
    expect(app.panel.locator("tr[aria-current] mark")).to_have_text(total(region=region))
    expect(app.panel.locator("tr[aria-current]")).to_contain_text(region)
    expect(app.panel.locator("pre")).to_contain_text("SUM(")
    app.audit()
    app.button("See the records").click()
    expect(app.panel).to_contain_text(f"{sum(each['region'] == region for each in ORDERS)} rows")
    app.page.keyboard.press("Escape")
    expect(app.panel).to_be_hidden()
    expect(figure).to_be_focused()

    app.last.locator(".role-mark path").first.click()
    expect(app.panel.get_by_role("definition").first).to_have_text(region)
    app.role("tab", name="Table").click()
    app.last.get_by_role("row", name="West").click()
    regions = app.role("table", name="Records").get_by_role("cell", name=re.compile("^(East|North|West)$"))
    expect(app.panel.get_by_role("definition").first).to_have_text("West")
    expect(regions.first).to_be_visible()
    assert set(regions.all_inner_texts()) == {"West"}


def test_a_thousand_rows_sort_and_scroll_with_few_in_the_page(app):
    answer = app.ask("list the orders")
    rows, heading = answer.locator("tbody tr[aria-rowindex]"), answer.get_by_role("columnheader", name="Amount")
    expect(answer).to_contain_text("The first 1,000 rows")
    shown = app.page.request.get(f"/api/threads/{app.page.url.split('/')[-1]}").json()["answers"][0]["tables"][0]
    amounts = [row[shown["columns"].index("amount")] for row in shown["rows"]]
    heading.click()
    expect(heading).to_have_attribute("aria-sort", "descending")
    expect(rows.first).to_contain_text(f"${max(amounts):,.2f}")
    rows.first.press("End")
    focused = answer.locator("tr:focus")
    expect(focused).to_have_attribute("aria-rowindex", "1001")
    expect(focused).to_contain_text(f"${min(amounts):,.2f}")
    expect(focused).to_be_in_viewport()
    assert rows.count() < 50
    focused.press("Enter")
    expect(app.panel).to_contain_text(f"${min(amounts):,.2f}")


def test_a_citation_is_highlighted_in_its_document(app):
    app.ask("show the unsigned orders").get_by_role("button", name="Approval").click()
    expect(app.panel.locator("mark")).to_have_text(QUOTE)
    expect(app.panel.locator("mark")).to_be_in_viewport()
    expect(app.panel).to_contain_text("<img src=/planted.png")
    app.audit()
    assert "/planted.png" not in app.requests


def test_exports_hold_the_whole_result(app, tmp_path):
    def export(name):
        app.button("Export", app.last).click()
        with app.page.expect_download() as download:
            app.role("button", name=name).click()
        download.value.save_as(file := tmp_path / download.value.suggested_filename)
        return file

    app.ask("list the orders")
    assert len(list(csv.reader(export(".csv").read_text(encoding="utf-8").splitlines()))) == len(ORDERS) + 1
    app.ask(f"what is the {BY_REGION}")
    rows = openpyxl.load_workbook(export(".xlsx")).worksheets[0].iter_rows(min_row=2, values_only=True)
    assert {name: f"${amount:,.2f}" for name, amount in rows} == {r: total(region=r) for r in ("East", "North", "West")}
    picture = export(".png")
    assert picture.name == "what-is-the-total-amount-by-region.png"
    assert picture.read_bytes().startswith(b"\x89PNG") and picture.stat().st_size > 10_000


def test_markup_in_the_data_stays_text(app):
    answer = app.ask("total amount by customer")
    expect(answer.locator("svg.marks")).to_contain_text("<img src=")
    answer.get_by_role("tab", name="Table").click()
    expect(answer.get_by_role("cell", name=MARKUP, exact=True)).to_be_visible()
    app.ask(MARKUP)
    expect(app.page.locator("main img, .prose :is(strong, a)")).to_have_count(0)
    assert "/planted.png" not in app.requests
    policy = app.page.request.get("/").headers["content-security-policy"]
    assert "default-src 'self'" in policy and "unsafe" not in policy


def test_a_predictor_is_trained_scored_and_explained(visit, shop):
    app = visit(shop, "/workspace/predictors", user={"admin": True})
    app.role("combobox", name="Column to predict").select_option("orders.returned")
    app.button("Train").click()
    expect(app.role("heading", name="orders.returned")).to_be_visible()
    (report,) = shop.workspace.predictors()
    expect(app.page.locator(".scores")).to_contain_text(f"ROC-AUC{report.metrics['roc_auc']:.3f}")
    app.audit()
    app.button("New question").click()
    answer = app.ask("which orders are most likely to be returned?")
    answer.get_by_role("tab", name="Contributions").click()
    expect(answer.get_by_role("list", name="Contributions").get_by_role("listitem").first).to_have_text(
        re.compile(r"amount.*\+\d", re.IGNORECASE)
    )
    app.audit()
    answer.get_by_role("tab", name="Table").click()
    answer.locator("tbody tr").first.click()
    expect(app.panel.get_by_role("list", name="Contributions")).to_be_visible()
    app.page.keyboard.press("Escape")
    answer = app.ask("would order 7 be returned if the amount was $950?")
    expect(answer.locator(".headline dt")).to_have_text(["Probability", "As stored"])
    expect(answer.get_by_role("definition")).to_have_text([re.compile(r"^[\d.]+%$")] * 2)


def test_layered_charts_are_drawn_and_a_change_has_a_direction(app):
    answer = app.ask("why did the total amount change in November 2025?")
    october, november = (sum(each["amount"] for each in ORDERS if each["order_date"][5:7] == n) for n in ("10", "11"))
    expect(answer.get_by_role("definition")).to_have_text(f"${abs(november - october):,.2f}")
    expect(answer.get_by_role("img", name="Up by" if november > october else "Down by")).to_be_visible()
    expect(answer.locator("svg.marks")).to_contain_text("October 2025")
    expect(app.ask("forecast the total amount for the next 2 months").locator("svg.marks")).to_contain_text("Forecast")


def test_cells_are_written_with_their_units_and_never_rounded_to_zero(visit, serve, tmp_path):
    (tmp_path / "loans.csv").write_text(
        "loan_id,balance,rate,drift\n10248,-$1234.5,7%,0.00000004\n10249,$20,12.25%,15.123456789\n10250,,,\n"
    )
    rows = visit(serve(tmp_path)).ask("show the loan id, balance, rate and drift of each loan").locator("tbody tr")
    expect(rows.filter(has_text="10248").get_by_role("cell")).to_have_text(["10248", "-$1,234.50", "7.00%", "4.0e-8"])
    expect(rows.filter(has_text="10249").get_by_role("cell")).to_have_text(["10249", "$20.00", "12.25%", "15.12"])
    expect(rows.filter(has_text="10250").get_by_role("cell")).to_have_text(["10250", "", "", ""])


def test_a_long_integer_keeps_every_digit(visit, serve, tmp_path):
    with closing(sqlite3.connect(tmp_path / "bank.sqlite")) as database, database:
        database.execute("CREATE TABLE accounts (account_id INTEGER, holder TEXT)")
        database.execute("INSERT INTO accounts VALUES (?, ?)", (2**62 + 1, f'Ann "A",{2**62 + 3}'))
    app, cells = visit(serve(tmp_path)), [str(2**62 + 1), f'Ann "A",{2**62 + 3}']
    row = app.ask("list the accounts").locator("tbody tr")
    assert sorted(row.get_by_role("cell").all_inner_texts()) == cells
    app.page.reload()
    expect(row).to_be_visible()
    assert sorted(row.get_by_role("cell").all_inner_texts()) == cells
