from datetime import date
from decimal import Decimal as D

import pytest

from tieout.errors import DataInDoubt

PLAIN = "item,amount\na,1\n"


@pytest.mark.parametrize(
    ("files", "stack"),
    [
        (["Sales_April_2019.csv", "Sales_May_2019.csv"], "sales"),
        (["sales-2024-01.csv", "sales-2024-02.tsv"], "sales"),
        (["Q1 Sales.csv", "Q2 Sales.csv"], "sales"),
        (["bank/2023.csv", "bank/2024.csv"], "bank"),
        (["sales.csv", "sales1.csv", "sales2.csv"], "sales_all"),
        (["budget.csv", "actuals.csv"], None),
        (["budget_2024.csv", "actuals_2024.csv"], None),
        (["a/sales_1.csv", "b/sales_2.csv"], None),
        (["plan_v1.csv", "plan_v2.csv"], None),
        (["export (1).csv", "export (2).csv"], None),
        (["sales_2024.csv", "sales_2024_01.csv"], None),
    ],
)
def test_which_files_stack(folder, files, stack):
    tables = folder.load(dict.fromkeys(files, PLAIN)).tables
    assert {table.stacked_into for table in tables.values()} - {None} == {stack} - {None}
    assert len(tables) == len(files) + bool(stack)


def test_rows_remember_their_file_and_types_widen(folder):
    catalog = folder.load({"s_1.csv": "item,amount,day\na,1,\n,,\n", "s_2.csv": "Day,Amount,Item\n2024-01-31,2.25,b\n"})
    assert folder.rows("SELECT * FROM s") == [("a", 1, None, "s_1.csv"), ("b", D("2.25"), date(2024, 1, 31), "s_2.csv")]
    assert (catalog.tables["s"].set_aside, catalog.tables["s"].columns[-1].added) == ({"blank": 1}, True)


def test_one_month_settles_the_dates_of_another(folder):
    folder.load({"s_1.csv": "item,day\na,1/2/2024\n", "s_2.csv": "item,day\nb,2/13/2024\n"})
    assert folder.rows("SELECT day FROM s") == [(date(2024, 1, 2),), (date(2024, 2, 13),)]


def test_an_unreadable_month_puts_the_stack_in_doubt(folder):
    folder.load({"s_jan.csv": PLAIN, "s_feb.csv": PLAIN, "s_mar.csv": ""})
    with pytest.raises(DataInDoubt, match=r"s_mar\.csv belongs in this table") as raised:
        folder.rows("SELECT sum(amount) FROM s")
    assert folder.rows("SELECT sum(amount) FROM s_jan") == [(1,)]
    folder.follow(str(raised.value))
    assert folder.rows("SELECT sum(amount) FROM s") == [(2,)]


def test_a_month_with_a_renamed_column_is_not_left_out_quietly(folder):
    usual = "item,shop,rep,amount\na,b,c,1\n"
    folder.load({"s_1.csv": usual, "s_2.csv": usual, "s_3.csv": usual.replace("amount", "value")})
    assert folder.rows("SELECT count(*) FROM s") == [(3,)]
    with pytest.raises(DataInDoubt, match='no column "amount", but has "value"') as raised:
        folder.rows("SELECT sum(amount) FROM s")
    folder.follow(str(raised.value))
    assert folder.rows("SELECT sum(amount) FROM s") == [(3,)]


def test_a_month_saved_twice_is_not_counted_twice(folder):
    catalog = folder.load({"s_1.csv": PLAIN, "s_2.csv": PLAIN, "s_2.tsv": PLAIN})
    assert "seem to hold the same rows" in catalog.tables["s"].doubt


def test_stacking_can_be_turned_off(folder):
    assert set(folder.load({"s_1.csv": PLAIN, "s_2.csv": PLAIN}, {"s_*": {"stack": False}}).tables) == {"s_1", "s_2"}
