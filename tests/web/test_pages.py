import re

import pytest
from playwright.sync_api import expect

from .shop import ORDERS, QUOTE, total

SALES = "region,amount\nEast,10.50\nWest,20.00\nEast,5.25\nTotal,35.75\n"
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


def choose(app, name, text):
    with app.page.expect_file_chooser() as chooser:
        app.button("Choose files").click()
    chooser.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": text.encode()})


def test_an_empty_folder_leads_from_first_drop_to_first_answer(visit, serve, tmp_path):
    app = visit(serve(tmp_path))
    expect(app.role("heading", name="Start with your own files")).to_be_visible()
    app.audit()
    app.page.evaluate(DROP, ["Sales.csv", SALES])
    app.role("list", name="Example questions").get_by_role("button", name="amount").first.click()
    expect(app.last.get_by_role("definition")).to_have_text("35.75")

    app.role("link", name="Workspace").click()
    expect(app.role("table", name="Data").get_by_role("row", name="Sales.csv")).to_contain_text("Set aside")
    choose(app, "notes.md", "# Notes\n\nPrices include tax.\n")
    app.role("table", name="Documents").get_by_role("button", name="notes.md").click()
    expect(app.panel).to_contain_text("Prices include tax.")
    choose(app, "twice.csv", "name,size\nA,1\nA,1\nB,2\n")
    expect(app.role("heading", name="Needs attention")).to_be_visible()
    expect(app.page.locator(".notice")).to_contain_text("duplicate row")
    app.audit()
    app.button("Remove twice.csv").click()
    app.button("Remove").click()
    expect(app.page.get_by_text("Nothing needs attention")).to_be_visible()

    app.expected = "status of 4"
    choose(app, "tool.exe", "MZ")
    expect(app.page.get_by_text("tool.exe was not added")).to_be_visible()
    choose(app, "Sales.csv", "region,amount\nNorth,7\n")
    app.button("Replace it").click()
    expect(app.role("table", name="Data").get_by_role("row", name="Sales.csv")).not_to_contain_text("Set aside")


def test_tables_metrics_and_rules_can_be_browsed(visit, shop):
    app = visit(shop, "/workspace", user={})
    app.role("link", name="orders", exact=True).click()
    expect(app.role("table", name="Columns").get_by_role("row", name="amount")).to_contain_text("Measure · $")
    expect(app.role("table", name="orders")).to_contain_text(ORDERS[0]["customer"])
    app.audit()
    app.role("tab", name="Tables").press("ArrowRight")
    expect(app.role("tabpanel")).to_contain_text("sum(amount)")
    app.page.keyboard.press("ArrowRight")
    app.button("policy.md").click()
    expect(app.panel.locator("mark")).to_have_text(QUOTE)
    app.audit()
    app.page.go_back()
    app.button("Ask: Takings").click()
    expect(app.last.get_by_role("definition")).to_have_text(total())


def test_the_board_runs_its_pins_again_and_the_page_outlasts_the_server(visit, serve, tmp_path):
    (tmp_path / "sales.csv").write_text(SALES)
    site = serve(tmp_path)
    app = visit(site, "/board")
    expect(app.role("heading", name="Nothing is pinned yet")).to_be_visible()
    app.button("New question").click()
    app.ask("total amount")
    app.button("Pin", app.ask("only East")).click()
    expect(app.button("Pinned")).to_be_visible()
    app.role("link", name="Board").click()
    expect(app.last.get_by_role("heading")).to_have_text(re.compile("amount.*East"))
    expect(app.last.get_by_role("definition")).to_have_text("15.75")
    (tmp_path / "sales.csv").write_text("region,amount\nEast,100.25\nEast,1.00\nWest,3.00\n")
    app.button("Run again").click()
    expect(app.last.get_by_role("definition")).to_have_text("101.25")
    app.button("Rename", app.last).click()
    app.role("textbox", name="Title").fill("Eastern sales")
    app.page.keyboard.press("Enter")
    expect(app.last).to_contain_text("Eastern sales")
    app.audit()

    app.expected = "net::ERR_"
    expect(app.last).to_have_attribute("aria-busy", "false")
    site.stop()
    app.button("Run again").click()
    expect(app.role("alert")).to_contain_text("You are offline")
    expect(app.last).to_contain_text("These figures are from the last run.")
    site.start()
    expect(app.role("alert")).to_be_hidden()
    expect(app.last).not_to_contain_text("These figures are from the last run.")
    app.button("Unpin").click()
    expect(app.role("heading", name="Nothing is pinned yet")).to_be_visible()


def test_signing_in_and_out(visit, shop):
    app, (_, secret) = visit(shop, "/workspace/files"), shop.new_key(role="west")
    app.expected = "401"
    key = app.page.get_by_label("Access key")
    key.fill("wrong")
    key.press("Enter")
    expect(app.role("alert")).to_contain_text("not known")
    app.audit()
    key.fill(secret)
    key.press("Enter")
    expect(app.role("tabpanel")).to_contain_text("only to those who can see all")
    expect(app.button("Choose files")).to_have_count(0)
    assert app.page.evaluate("[document.cookie, localStorage.length, sessionStorage.length]") == ["", 0, 0]
    app.button("New question").click()
    expect(app.ask("total amount").get_by_role("definition")).to_have_text(total(region="West"))
    app.button("Settings").click()
    app.button("Sign out").click()
    expect(key).to_be_visible()

    key.fill(secret)
    key.press("Enter")
    expect(app.role("list", name="Example questions")).to_be_visible()
    app.page.context.clear_cookies()
    app.send("total amount")
    expect(key).to_be_visible()


def test_language_and_theme_follow_the_browser_until_chosen(visit, shop):
    app = visit(shop, user={}, locale="pt-BR", color_scheme="dark")
    page = app.page.locator("body")
    expect(app.role("heading", name="O que você quer saber?")).to_be_visible()
    expect(app.page.locator("html")).to_have_attribute("lang", "pt-BR")
    dark = page.evaluate("body => getComputedStyle(body).backgroundColor")
    assert max(map(int, re.findall(r"\d+", dark))) < 40
    for choice in ("Claro", "English"):
        app.button("Configurações").click()
        app.button(choice).click()
    app.page.reload()
    expect(app.role("heading", name="What would you like to know?")).to_be_visible()
    expect(page).not_to_have_css("background-color", dark)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_works_on_a_phone(visit, shop, scheme):
    phone = {"viewport": {"width": 360, "height": 720}, "is_mobile": True, "has_touch": True}
    app = visit(shop, user={"admin": True}, color_scheme=scheme, **phone)
    app.question.fill("total amount by month")
    app.button("Ask").tap()
    app.button("Pin").tap()
    expect(app.last.locator("svg.marks")).to_be_visible()
    app.audit()
    app.last.get_by_role("definition").get_by_role("button").tap()
    expect(app.panel.get_by_role("table")).to_be_in_viewport()
    app.audit()
    app.button("Close").tap()
    for place in ("Board", "Workspace"):
        app.button("Menu").tap()
        app.role("link", name=place).tap()
        expect(app.role("heading", level=1)).to_have_text(place)
        expect(app.panel).to_be_hidden()
        app.audit()
