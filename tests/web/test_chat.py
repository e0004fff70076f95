import re

import pytest
from playwright.sync_api import expect

from ..mock_models import Reply
from .shop import MARKUP, ORDERS, total, write_shop


def test_names_and_values_are_completed_while_typing(app):
    app.question.press_sequentially("total amo")
    expect(app.role("option", name=re.compile("^amount Column"))).to_be_visible()
    app.question.press("Tab")
    app.question.press_sequentially("for cob")
    expect(app.role("option", name="Cobalt Works")).to_be_visible()
    app.audit()
    app.question.press("ArrowDown")
    app.question.press("Enter")
    expect(app.question).to_have_value("total amount for Cobalt Works ")
    app.question.press("Enter")
    expect(app.last.get_by_role("definition")).to_have_text(total(customer="Cobalt Works"))

    follow_up = app.role("list", name="Ask next").get_by_role("button").first
    question = follow_up.inner_text()
    follow_up.click()
    expect(app.answered(question).locator(".reading")).to_contain_text("Cobalt Works")


def test_threads_have_addresses_and_can_be_judged_found_renamed_and_deleted(app):
    app.ask("how many orders are there")
    address = app.page.url
    app.button("Verify").click()
    expect(app.button("Verified")).to_have_attribute("aria-pressed", "true")
    app.ask("only West")
    app.button("Reject", app.last).click()
    expect(app.button("Rejected")).to_be_visible()
    app.page.reload()
    expect(app.role("definition")).to_have_text(["1,200", str(sum(each["region"] == "West" for each in ORDERS))])
    expect(app.page.locator(".answer-foot [aria-pressed=true]")).to_have_text(["Verified", "Rejected"])
    app.button("Rejected").click()
    app.button("Verified").click()
    expect(app.page.locator(".answer-foot [aria-pressed=true]")).to_have_count(0)

    app.button("New question").click()
    expect(app.question).to_be_focused()
    expect(app.ask("average salary of the pilots")).to_contain_text("No answer from this workspace")
    threads = app.page.locator(".threads").get_by_role("link")
    expect(threads).to_have_count(2)
    app.role("searchbox").fill("west")
    expect(threads).to_have_text(["how many orders are there"])
    app.role("searchbox").fill("")
    threads.last.press("Enter")
    expect(app.page).to_have_url(address)

    app.button("Options for how many orders are there").press("Enter")
    app.page.keyboard.press("ArrowDown")
    app.page.keyboard.press("Enter")
    app.role("textbox", name="Title").fill("Order count")
    app.page.keyboard.press("Enter")
    expect(app.role("heading", level=1)).to_have_text("Order count")
    app.button("Options for Order count").press("Enter")
    app.button("Delete").click()
    app.audit()
    app.button("Delete", app.panel).click()
    expect(threads).to_have_text(["average salary of the pilots"])
    app.expected = "404"
    app.page.goto(address)
    expect(app.role("heading", name="There is no such thread")).to_be_visible()
    app.button("Settings").click()
    app.button("Delete all threads").click()
    app.button("Delete", app.panel).click()
    expect(app.page.get_by_text("Your questions will be kept here.")).to_be_visible()


def test_a_clarification_is_answered_with_a_button(visit, serve, tmp_path):
    (tmp_path / "trips.csv").write_text(
        "trip_id,origin,destination\n1,Oslo,Rome\n2,Oslo,Lima\n3,Rome,Oslo\n4,Lima,Rome\n"
    )
    app = visit(serve(tmp_path))
    app.ask("how many Oslo trips")
    choices = app.role("list", name="Choices").get_by_role("button")
    expect(choices).to_have_count(2)
    expect(app.last.locator(".prose")).not_to_contain_text("1.")
    app.audit()
    choices.filter(has_text="origin").click()
    expect(app.last.get_by_role("definition")).to_have_text("2")
    expect(choices.first).to_be_disabled()


@pytest.fixture
def with_model(visit, serve, mock_models, tmp_path):
    return visit(serve(write_shop(tmp_path), model="openai:main"))


def test_the_model_can_be_asked_instead_and_is_seen_at_work(with_model, mock_models):
    app = with_model
    todos = [{"text": "Count the orders", "status": "done"}, {"text": "Read the policy", "status": "in_progress"}]
    text = f"<answer>There are 1,200 orders [r1]. The takings come to {total()} [r2]. That is all that I found [r1]."
    mock_models.script(
        ("plan", {"todos": todos}),
        ("sql", {"sql": "SELECT count(*) AS orders FROM orders", "purpose": "Count them"}),
        ("sql", {"sql": "SELECT sum(amount) AS takings FROM orders", "purpose": "Add them up"}),
        ("research", {"question": "Who signs an order?"}),
        ("search", {"text": "second signature"}),
        ("report", {"ids": ["p1"]}),
        Reply(text, stall_after=13),
    )
    app.ask("how many orders are there")
    assert mock_models.requests == []
    app.button("Ask the model instead").click()
    expect(app.last.locator(".prose")).to_have_text(f"There are 1,200 orders. The takings come to {total()}.")
    expect(app.role("list", name="Plan").get_by_role("listitem")).to_have_text([each["text"] for each in todos])
    subagent = app.role("list", name="Steps").locator("> li", has_text="Who signs an order?")
    expect(subagent.get_by_role("listitem").filter(has_text="Search").first).to_be_visible()
    expect(app.role("img", name="Running").last).to_be_visible()
    app.audit()

    mock_models.resume.set()
    app.role("button", name=re.compile("Trace: Model")).click()
    expect(app.last.get_by_role("tab", name="Table")).to_have_count(2)
    app.role("list", name="Steps").locator("summary", has_text="Model").first.click()
    expect(app.last.locator(".step-detail")).to_contain_text("how many orders are there")
    app.button(total(), app.last.locator(".prose")).click()
    expect(app.panel.locator("pre")).to_contain_text("takings")


def test_a_turn_can_be_stopped_can_fail_and_is_tried_again(with_model, mock_models):
    app, question = with_model, "Write me a haiku on who buys here"
    mock_models.script(Reply("Never sent.", stall_after=0))
    app.send(question)
    expect(app.role("list", name="Steps").get_by_role("img", name="Running")).to_be_visible()
    assert mock_models.stalled.wait(120)
    app.button("Stop").click()
    expect(app.last).to_contain_text("Stopped")

    mock_models.script(Reply(status=400))
    app.button("Try again").click()
    expect(app.answered(question)).to_contain_text("That could not be answered")
    app.audit()

    mock_models.script(("sql", {"sql": "SELECT min(customer) AS name FROM orders"}), f"The first is {MARKUP} [r1].")
    app.button("Try again").click()
    expect(app.last.get_by_role("cell")).to_have_text(MARKUP)
    expect(app.page.locator("main img, .prose a")).to_have_count(0)
    assert "/planted.png" not in app.requests
