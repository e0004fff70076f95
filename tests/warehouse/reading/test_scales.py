import pytest

from tieout.errors import DataInDoubt

BODY = "North,2026,1.5\nSouth,2026,2\n"


@pytest.mark.parametrize(
    ("text", "total", "unit"),
    [
        ("Sales\n(in $ thousands)\n\nRegion,Year,Revenue\n" + BODY, 3_500, "$"),
        ("Amounts in millions of euros\nRegion,Year,Revenue\n" + BODY, 3_500_000, "€"),
        ("Region,Year,Revenue\n,,£m\n" + BODY, 3_500_000, "£"),
        ("Deals over $5m\nRegion,Year,Revenue\n" + BODY, 3.5, None),
    ],
)
def test_amounts_are_multiplied_out(folder, text, total, unit):
    assert folder.table(text).columns[-1].unit == unit
    assert folder.rows("SELECT sum(Revenue), max(Year) FROM t") == [(total, 2026)]


def test_a_title_speaks_only_for_amounts(folder):
    folder.table("Results (in USD millions)\nSegment,Revenue,Employees,Margin,Stores\nA,2,40,50%,3\n")
    assert folder.rows("SELECT Revenue, Employees, Margin FROM t") == [(2_000_000, 40, 0.5)]
    with pytest.raises(DataInDoubt, match='may or may not go for "Stores"'):
        folder.rows("SELECT Stores FROM t")
    folder.load(options={"t.csv": {"columns": {"Stores": {"scale": 1}}}})
    assert folder.rows("SELECT Stores FROM t") == [(3,)]


@pytest.mark.parametrize(
    ("title", "heading", "note"),
    [
        ("", "Revenue", "Note: population is in thousands"),
        ("USD M&A fees 2024", "Amount", ""),
        ("Aged debtors GBP B/F balances", "Balance", ""),
        ("Donations that brought in millions", "Amount", ""),
        ("Deals in the $ millions range", "Amount", ""),
        ("(in thousands except headcount and average salary)", "Average Salary", ""),
        ("", "EUR B/F", ""),
        ("", "USD M/M change", ""),
        ("", "Amount ($m)", ""),
        ("Sales ($000)", "Sales ($000)", ""),
    ],
)
def test_other_mentions_change_nothing(folder, title, heading, note):
    folder.table(f"{title}\n\nRegion,Year,{heading}\n{BODY}\n{note}\n")
    assert folder.rows(f'SELECT sum("{heading}") FROM t') == [(3.5,)]


@pytest.mark.parametrize(
    ("title", "heading", "note"),
    [
        ("Sales ($000)", "Total Customers", ""),
        ("Sales in $000", "Revenue", ""),
        ("", "Revenue", "All figures in thousands"),
    ],
)
def test_a_scale_that_may_apply_is_a_doubt(folder, title, heading, note):
    folder.table(f"{title}\n\nRegion,Year,{heading}\n{BODY}\n{note}\n")
    with pytest.raises(DataInDoubt) as raised:
        folder.rows(f'SELECT "{heading}" FROM t')
    folder.follow(str(raised.value))
    assert folder.rows(f'SELECT sum("{heading}") FROM t') == [(3_500,)]


def test_a_scaled_whole_number_does_not_overflow(folder):
    folder.table("($bn)\n\nCountry,Debt\nA,1\nB,99999999999\n")
    assert folder.rows("SELECT sum(Debt) FROM t") == [(10**20,)]


def test_the_title_of_a_long_file_counts_too(folder):
    folder.table("Sales ($000)\n\nshop,sales\n" + "".join(f"The shop {n},{n}\n" for n in range(9_000)))
    assert folder.rows("SELECT sum(sales) FROM t") == [(40_495_500_000,)]
