import re

import pytest

from .businesses import BUSINESSES


@pytest.mark.parametrize("words", ["hello", "Good morning!", "thanks", "What can I ask?", "help"])
def test_small_talk_gets_suggestions_and_no_figure(wholesaler, words):
    answer = wholesaler.ask(words)
    assert (answer.status, answer.tables) == ("answered", [])
    assert answer.suggestions


def test_a_greeting_does_not_hide_the_question_after_it(wholesaler):
    wholesaler.check(wholesaler.ask("Hi, how many invoices are there?"), "SELECT count(*) FROM invoices")


def test_thanks_do_not_end_the_thread(wholesaler):
    answer = wholesaler.ask("How many invoices are disputed?", "thanks", "only 2023")
    wholesaler.check(answer, "SELECT count(*) FROM invoices WHERE Disputed = 'Yes' AND year(InvoiceDate) = 2023")


def test_a_follow_up_with_nothing_before_it_is_declined(wholesaler):
    answer = wholesaler.ask("How many of those are disputed?")
    assert answer.status == "declined"
    assert "earlier answer" in answer.text


def test_the_reading_says_how_revenue_was_worked_out(wholesaler):
    assert "quantity × unit price, less discount" in wholesaler.ask("Revenue in 2023").reading


def test_the_reading_owns_up_to_a_corrected_typo(wholesaler):
    assert '"invoces"' in wholesaler.ask("how many invoces are there").reading


def test_the_reading_says_what_a_relative_period_counts_from(wholesaler):
    reading = wholesaler.ask("Revenue last month").reading
    assert "November 2024" in reading
    assert "2024-12-29" in reading


@pytest.mark.parametrize(("reply", "choice"), [("1", 0), ("2", 1), ("the first", 0), ("the second one", 1)])
def test_a_reply_picks_an_offered_reading(wholesaler, reply, choice):
    asked = wholesaler.ask("How many invoices were issued before 3/8/2023?")
    assert (asked.status, asked.tables) == ("clarify", [])
    label = re.findall(r"^\d\. (.*)", asked.text, re.MULTILINE)[choice]
    day = {"March": "2023-03-08", "August": "2023-08-03"}[re.search("March|August", label)[0]]
    picked = wholesaler.workspace.ask(reply, thread=asked.thread_id)
    wholesaler.check(picked, f"SELECT count(*) FROM invoices WHERE InvoiceDate < '{day}'")


def test_a_reply_picks_by_its_words(wholesaler):
    answer = wholesaler.ask("How many invoices were issued before 3/8/2023?", "August")
    wholesaler.check(answer, "SELECT count(*) FROM invoices WHERE InvoiceDate < '2023-08-03'")


def test_a_new_question_passes_over_the_choices(wholesaler):
    answer = wholesaler.ask("How many invoices were issued before 3/8/2023?", "How many products are there?")
    wholesaler.check(answer, "SELECT count(*) FROM products")


def test_a_taught_word_holds_in_other_threads_and_after_reopening(own_wholesaler):
    question, sql = "How many invoices are chunky?", "SELECT count(*) FROM invoices WHERE InvoiceAmount > 3000"
    assert own_wholesaler.ask(question).status == "declined"
    assert own_wholesaler.ask("By chunky I mean InvoiceAmount > 3000").status == "answered"
    own_wholesaler.check(own_wholesaler.ask(question), sql)
    own_wholesaler.reopen()
    own_wholesaler.check(own_wholesaler.ask(question), sql)


def test_a_taught_word_overrides_the_usual_meaning_and_can_be_taught_again(own_wholesaler):
    for days in (5, 15):
        own_wholesaler.ask(f"by late I mean DaysLate > {days}")
        answer = own_wholesaler.ask("How many invoices are late?")
        own_wholesaler.check(answer, f"SELECT count(*) FROM invoices WHERE DaysLate > {days}")


def test_a_taught_word_moves_with_the_as_of_date(own_wholesaler):
    config = own_wholesaler.workspace.root / "tieout.yaml"
    config.write_text("as_of: 2023-01-01\n")
    assert own_wholesaler.ask("By bygone I mean invoice date before today").status == "answered"
    config.write_text("as_of: 2024-01-01\n")
    answer = own_wholesaler.ask("How many invoices are bygone?")
    own_wholesaler.check(answer, "SELECT count(*) FROM invoices WHERE InvoiceDate < '2024-01-01'")
    assert own_wholesaler.ask("By fresh I mean invoice date last month").status == "declined"


def test_a_definition_that_names_no_column_teaches_nothing(wholesaler):
    answer = wholesaler.ask("By fragile I mean Brittleness > 3")
    assert answer.status == "declined"
    assert "Brittleness" in answer.text
    assert wholesaler.ask("How many products are fragile?").status == "declined"


def test_a_year_that_starts_in_april_moves_the_fiscal_year(own_wholesaler):
    (own_wholesaler.workspace.root / "tieout.yaml").write_text("fiscal_year_start: 4\n")
    sql = "SELECT sum(revenue) FROM sales WHERE OrderDate BETWEEN '2022-04-01' AND '2023-03-31'"
    own_wholesaler.check(own_wholesaler.ask("Revenue in FY2023"), sql)


@pytest.mark.parametrize("name", BUSINESSES)
def test_every_suggestion_is_answered_and_so_are_those_that_follow_it(businesses, name):
    business = businesses[name]
    threads = [(question,) for question in business.workspace.suggestions()]
    assert len(threads) >= 3
    for thread in threads:  # Grows as it is walked.
        answer = business.ask(*thread)
        assert answer.status == "answered", (thread, answer.text)
        assert answer.tables[0].rows, thread
        threads += [(*thread, question) for question in answer.suggestions if len(thread) < 2]
    assert any(len(thread) == 2 for thread in threads)


def test_a_level_is_not_totalled_over_its_periods(businesses):
    answer = businesses["lender"].ask("Coins on hand by month")
    assert answer.status == "answered"
    assert "comes to" not in answer.text


def test_a_value_is_not_found_in_its_own_denial(businesses):
    answer = businesses["lender"].ask("How many loans have started status?")
    assert "Not Started" not in answer.reading


def test_every_follow_up_that_is_offered_is_answered(wholesaler):
    for question in ("Total revenue", "Revenue by region", "Total invoice amount in 2023", "List the products"):
        suggestions = wholesaler.ask(question).suggestions
        assert {wholesaler.ask(question, each).status for each in suggestions} == {"answered"}


def test_pointing_back_past_a_failed_change_is_confirmed(wholesaler):
    earlier = ("List the customers", "only in xyzzy")
    assert wholesaler.ask(*earlier, "How many of them are in the North?").status == "clarify"
    answer = wholesaler.ask(*earlier, "only in the North")
    wholesaler.check(answer, "SELECT CustomerName FROM customers WHERE Region = 'North'")
