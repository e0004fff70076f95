import pytest

from tieout.errors import DataInDoubt

BODY = "North,2026,1.5\nSouth,2026,2\n"


@pytest.mark.parametrize(
    ("text", "total", "unit"),
    [
        ("Sales\n(in $ thousands)\n\nRegion,Year,Revenue\n" + BODY, 3_500, "$"),
        ("Amounts in millions of euros\nRegion,Year,Revenue\n" + BODY, 3_500_000, "€"),
        ("Region,Year,Revenue ($000)\n" + BODY, 3_500, "$"),
        ("Region,Year,Revenue\n,,£m\n" + BODY, 3_500_000, "£"),
        ("Region,Year,Revenue\n" + BODY + "\nAll figures in thousands\n", 3_500, None),
        ("Deals over $5m\nRegion,Year,Revenue\n" + BODY, 3.5, None),
    ],
)
def test_amounts_are_multiplied_out(folder, text, total, unit):
    assert folder.table(text).columns[-1].unit == unit
    assert folder.rows("SELECT sum(Revenue), max(Year) FROM t") == [(total, 2026)]


def test_a_title_speaks_only_for_amounts(folder):
    folder.table("Results in USD millions\nSegment,Revenue,Employees,Margin,Stores\nA,2,40,50%,3\n")
    assert folder.rows("SELECT Revenue, Employees, Margin FROM t") == [(2_000_000, 40, 0.5)]
    with pytest.raises(DataInDoubt, match='may or may not go for "Stores"'):
        folder.rows("SELECT Stores FROM t")
    folder.load(options={"t.csv": {"columns": {"Stores": {"scale": 1}}}})
    assert folder.rows("SELECT Stores FROM t") == [(3,)]


def test_the_title_of_a_long_file_counts_too(folder):
    folder.table("Sales in $000\n\nshop,sales\n" + "".join(f"The shop {n},{n}\n" for n in range(9_000)))
    assert folder.rows("SELECT sum(sales) FROM t") == [(40_495_500_000,)]
