import pytest

from tieout.answer import Citation, Table
from tieout.answering.prose import tidied, whole_sentences
from tieout.steps.claims import check_claims, spelled_dates
from tieout.steps.tieout_check import DoesNotTieOut, Grounds


def table(*rows, columns, sql=""):
    return Table(columns=columns.split(), rows=list(rows), sql=sql)


TABLES = [
    table(["West", 2448054.36], ["Ada B. Cole", 2419401.0], ["North", 1597229.76], columns="name billed"),
    table([2024, 7384903.57], [2025, 8198003.93], columns="year billed"),
    table(["2026-01-01T00:00:00", 614904.2], ["2026-02-01T00:00:00", 721779.29], columns="month billed"),
    table([113457, 0.027, -0.431, 0.122], columns="orders discount change growth"),
]
PASSAGE = Citation(source="policy.md", snippet="Goods may be returned within 45 days, if they cost under 400 dollars.")
NOTES = ["WHERE discount >= 0.2 AND id <> 987654", *spelled_dates(["2026-01-01", "2026-02-01"])]
GROUNDS = Grounds("Do we have 500,000 orders in the last 90 days?", TABLES, [("rows shown", 3)], [PASSAGE], NOTES)


def check(text):
    sentences = whole_sentences(text, ended=True)
    return [
        check_claims(tidied(each).strip(), GROUNDS, before)
        for before, each in zip(["", *sentences], sentences, strict=False)
    ]


@pytest.mark.parametrize(
    "text",
    [
        "West led with $2,448,054, about $2.4m or 38% of the total, while the runner-up had $2,419,401.",
        "West ($2,448,054) billed 1.5x as much as North ($1,597,230).",
        "West and North billed $2.45M and $1.60M respectively.",
        "Ada B. Cole billed about $2,419,000.",
        "The top three billed $6,464,685 in all.",
        "It grew 11.0%, from $7,384,904 in 2024 to $8,198,004 in 2025.",
        "Over 2024-2025 it went from $7,384,904 to $8,198,004. That is 813,100 more.",
        "In H1 2026, January had $614,904 and Feb 2026 had $721,779.",
        "There are about 113,000 orders in the 90-day window, from January 1, 2026 to 31 December 2026.",
        "There was a 43.1% drop, and lines with a discount of 20% or more averaged 2.7%.",
        "West faturou US$ 2.448.054,36, ou 2,4 milhões, e caiu 43,1%.",
        'There is a 45-day window for "small" orders under $400.',
    ],
)
def test_what_an_analyst_would_write_ties_out(text):
    assert all(each.tables or each.citations for each in check(text))


@pytest.mark.parametrize(
    "text",
    [
        "North billed $2,448,054 and West billed $1,597,230.",
        "Ada B. Cole billed $2,448,054.",
        "North, the leader, billed $2,448,054.",
        "January 2026 had $721,779.",
        "In 2024 it was $8,198,004.",
        "It fell 11.0%, from $7,384,904 in 2024 to $8,198,004 in 2025.",
        "Orders fell 12.2%.",
        "Orders rose 43.1%, and returns fell.",
        "The discount is 0.027%.",
        "There are 113,457 trillion orders.",
        "There are 110,000 orders.",
        "Yes, there are 500,000 orders.",
        "Revenue is $987,654.",
        "Goods may be returned within 400 days.",
        "It peaked in May 2026.",
        "There are forty thousand.",
    ],
)
def test_a_misplaced_or_invented_figure_is_caught(text):
    with pytest.raises(DoesNotTieOut) as caught:
        check(text)
    assert not any(len(word) > 2 and word[0] in "$0123456789" for word in caught.value.fault.split())
