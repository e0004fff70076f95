import pytest

from tieout.answer import Citation, Table
from tieout.answering.reply import Reply, gate
from tieout.steps.tieout_check import DoesNotTieOut, Grounds, tie_out

TABLE = Table(
    columns=["customer", "month", "billed", "margin"],
    rows=[
        ["Store 7", "2024-03", 1234567.891, 0.1234],
        ["0379-NEVHP", "2024-04", -250, 0.5],
        ['12" or 14" pizza', None, 3, 0],
    ],
    sql="",
)
PASSAGE = Citation(source="policy.md", page=4, snippet="Accounts 60 days past due\ngo on hold.")
GROUNDS = Grounds("top 15 customers", [TABLE], [("rows in the whole result", 3)], [PASSAGE])


@pytest.mark.parametrize(
    ("sentence", "origins"),
    [
        ("Store 7 billed $1,234,567.89.", [("cell", 0, 0), ("cell", 0, 2)]),
        ("About 1.2 million, or $1.23M.", [("cell", 0, 2), ("cell", 0, 2)]),
        ("The margin was 12.3% in March 2024.", [("cell", 0, 3), ("cell", 0, 1)]),
        ("0379-NEVHP billed -$250.", [("cell", 1, 0), ("cell", 1, 2)]),
        ("It fell 250.", [("cell", 1, 2)]),
        ("There are 3 customers.", [("derived", None, None)]),
        ('12" or 14" pizza leads.', [("cell", 2, 0), ("cell", 2, 0)]),
        ("The limit is 60 days, on page 4.", [("passage", None, None)] * 2),
        ("You asked for 15.", [("question", None, None)]),
        ("It says “past due go on hold”.", []),
        ("> Accounts 60 days past due\n> go on hold.", [("passage", None, None)]),
    ],
)
def test_each_figure_is_traced_to_its_source(sentence, origins):
    figures = tie_out(sentence, GROUNDS)
    assert [(each.origin, each.row, each.column) for each in figures] == origins
    assert all(sentence[each.start :].startswith(each.text) for each in figures)


@pytest.mark.parametrize(
    "sentence",
    [
        "It billed $1,234,567.80.",
        "It billed $1.3M.",
        "It billed $1.23B.",
        "It billed $250.",
        "The margin was 12.4%.",
        "The margin was -12.3%.",
        "The margin was 60%.",
        "That was in May 2024.",
        "Store 8 leads.",
        "There are 7 stores.",
        "0379-NEVHQ leads.",
        "It says “go on hold at once”.",
        "> Accounts 90 days past due go on hold.",
    ],
)
def test_an_unsupported_figure_or_quote_is_caught(sentence):
    with pytest.raises(DoesNotTieOut):
        tie_out(sentence, GROUNDS)


def test_text_that_fails_never_gets_through_the_gate():
    reply = Reply("answered", ["Store 7 leads.", "It billed $9,999.", "Its margin is 12.3%."], tables=[TABLE])
    tokens = gate(reply, "who leads?")
    text = "".join(token.text for token in tokens)
    assert text.startswith("Store 7 leads. Its margin is 12.3%.")
    assert "9,999" not in text
    assert "withheld" in text
    assert [text[each.start :][: len(each.text)] for token in tokens for each in token.figures] == ["7", "12.3%"]
