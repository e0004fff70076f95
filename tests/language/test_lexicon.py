import pytest

from tieout.language.lexicon import look_up, names_a_party, respellings


@pytest.mark.parametrize(
    ("word", "base"),
    [
        ("invoices", "invoice"),
        ("companies", "company"),
        ("shipped", "ship"),
        ("hiring", "hire"),
        ("sold", "sell"),
        ("children", "child"),
        ("cheapest", "cheap"),
    ],
)
def test_an_inflected_word_leads_to_its_dictionary_form(word, base):
    assert base in look_up(word).bases


@pytest.mark.parametrize(("word", "other"), [("rated", "rat"), ("boss", "bos")])
def test_an_ending_is_not_cut_where_it_leaves_another_word(word, other):
    assert other not in look_up(word).bases


@pytest.mark.parametrize("text", ["", " ", "s", "zzzzzz", "\t", "売上", "x" * 1000])
def test_any_text_can_be_looked_up(text):
    assert look_up(text).bases == (text,)
    assert respellings(text) == []


@pytest.mark.parametrize(("slip", "word"), [("custmer", "customer"), ("recieved", "received"), ("invoces", "invoices")])
def test_a_slip_is_respelled(slip, word):
    assert word in respellings(slip)


def test_people_and_companies_are_told_from_things():
    assert all(map(names_a_party, ["customer", "supplier", "employee", "account manager"]))
    assert not any(map(names_a_party, ["invoice", "ticket", "payment"]))
