from datetime import date
from decimal import Decimal as D

import duckdb
import pytest

from tieout.errors import DataInDoubt
from tieout.warehouse.quoting import literal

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


@pytest.mark.parametrize("kind", ["parquet", "csv"])
def test_partitioned_folders_are_one_table_with_their_keys(folder, kind):
    rows = [
        (1, 2023, date(2023, 12, 1), "New York/NJ", "00123"),
        (2, 2024, date(2024, 1, 1), None, "00123"),
        (3, 2024, date(2024, 1, 2), "Oslo", "40123"),
    ]
    with duckdb.connect() as db:
        db.execute("CREATE TABLE t (amount INT, year INT, day DATE, city TEXT, zip TEXT)")
        db.executemany("INSERT INTO t VALUES (?, ?, ?, ?, ?)", rows)
        target = literal(folder.path("sales"))
        db.execute(f"COPY t TO {target} (FORMAT {kind}, PARTITION_BY (year, day, city, zip))")
    tables = folder.load().tables
    assert folder.rows("SELECT * EXCLUDE (source_file) FROM sales ORDER BY amount") == rows
    assert [table.stacked_into for table in tables.values()] == ["sales"] * 3 + [None]
    assert folder.rows("SELECT * FROM zip_40123.data_0") == [(3,)]


@pytest.mark.parametrize(
    ("files", "used"),
    [
        (["s/y=1/part-0.csv", "s/y=1/part-1.csv", "s/y=2/part-0.csv"], {"s": 3}),
        (["s/y=1/part-00000-1b9d6bcd-bbfd-4b2d-9b5d-ab8dfbbd4bed.c000.csv"], {"s": 1}),
        (["s/y=1/1b9d6bcdbbfd4b2d9b5dab8dfbbd4bed-0.csv", "s/y=2/ab9d6bcdbbfd4b2d9b5dab8dfbbd4bee-0.csv"], {"s": 2}),
        (["y=1/budget.csv", "y=1/actuals.csv", "y=2/budget.csv", "y=2/actuals.csv"], {"budget": 2, "actuals": 2}),
        (["s/y=1/part-0.csv", "s/y=2/part-0.csv", "s.csv"], {"s_all": 2, "s": 1}),
        (["s/y=1/plan_v1.csv", "s/y=1/plan_v2.csv"], {"plan_v1": 1, "plan_v2": 1}),
        (["s/y=1/sales_1.csv", "s/y=1/sales_2.csv"], {"sales": 2}),
    ],
)
def test_which_partitions_make_a_table(folder, files, used):
    tables = folder.load(dict.fromkeys(files, PLAIN)).tables
    assert {name: table.rows for name, table in tables.items() if not table.stacked_into} == used
    assert {table.stacked_into for table in tables.values()} <= {None, *used}
    assert not any(table.doubt for table in tables.values())


def test_a_partition_keeps_its_own_stack_and_a_column_of_the_files_outranks_a_key(folder):
    folder.load(dict.fromkeys(["s/item=x/m=01/part-0.csv", "s/item=x/m=01/part-1.csv"], PLAIN))
    assert folder.rows("SELECT * FROM s")[0] == ("a", 1, 1, "item=x/m=01/part-0.csv")
    assert folder.rows("SELECT count(*) FROM m_01") == [(2,)]


@pytest.mark.parametrize("log", ["s/_delta_log/0.json", "s/metadata/v1.metadata.json"])
def test_a_table_whose_log_lists_its_files_is_in_doubt(folder, log):
    folder.load({"s/y=1/part-0.csv": PLAIN, "s/y=2/part-0.csv": PLAIN, log: "{}"})
    with pytest.raises(DataInDoubt, match="Delta or Iceberg"):
        folder.rows("SELECT sum(amount) FROM s")


def test_an_unreadable_partition_puts_the_table_in_doubt(folder):
    folder.load({"s/y=1/part-0.csv": PLAIN, "s/y=2/part-0.csv": ""})
    with pytest.raises(DataInDoubt, match=r"y=2/part-0\.csv belongs in this table"):
        folder.rows("SELECT sum(amount) FROM s")


@pytest.mark.parametrize(
    ("files", "period"),
    [
        (["s_jan.csv", "s_mar.csv"], {"month": "March"}),
        (["s_2024_01.csv", "s_2024_02.csv"], {"month": date(2024, 2, 1)}),
        (["s_q1_2024.csv", "s_q2_2024.csv"], {"year": 2024, "quarter": "Q2"}),
        (["s_1.csv", "s_2.csv"], {}),
    ],
)
def test_rows_without_dates_get_the_period_in_their_name(folder, files, period):
    table = folder.load(dict.fromkeys(files, PLAIN)).tables["s"]
    assert dict(zip([c.name for c in table.columns[2:-1]], folder.rows("FROM s")[1][2:-1], strict=True)) == period


INVOICES = "invoice,date,amount\nI1,2026-01-15,100\nI2,2026-01-20,200\n"
BANK = "date,text,amount\n", "2026-01-20,Tea,5\n2026-01-20,Tea,5\n2026-01-28,Fuel,50\n"
STAFF = "employee id,hire date,amount\nE1,2020-01-13,400\nE2,2021-01-13,500\n"
OPEN = "invoice,date,balance,amount\nI1,2026-01-15,100,100\nI2,2026-01-20,200,200\n"
SHOP = "date,item,amount\n2026-01-13,Tea,4\n2026-01-14,{},2\n2026-01-15,{},7\n"


@pytest.mark.parametrize(
    ("first", "second", "total"),
    [
        (INVOICES, INVOICES + "I3,2026-02-15,50\n", 350),
        (BANK[0] + "2026-01-13,Rent,400\n" + BANK[1], BANK[0] + BANK[1] + "2026-02-13,Rent,400\n", 860),
        (STAFF, STAFF + "E3,2026-02-13,50\n", 1_850),
        (OPEN, OPEN + "I3,2026-02-15,50,50\n", 650),
        (SHOP.format("Bun", "Pie"), SHOP.format("Jam", "Egg"), 26),
    ],
    ids=["cumulative", "overlapping", "payroll", "snapshots", "branches"],
)
def test_only_a_row_that_was_exported_twice_counts_once(folder, first, second, total):
    table = folder.load({"s_1.csv": first, "s_2.csv": second}).tables["s"]
    assert folder.rows("SELECT sum(amount), count(*) FROM s") == [(total, table.rows)]
    assert table.rows_read == (first + second).count("\n") - 2


ROLL = "tenant id,{},amount\n1,2022-03-01,900\n2,2023-05-01,800\n"
TILL = "date,order no,amount\n2024-01-01,1,3\n2024-01-01,2,2\n2024-01-01,3,{}\n"
FEES = "member id,date,fee paid\n1,2024-01-13,{}\n2,2024-01-14,{}\n"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (ROLL.format("move in date"), ROLL.format("move in date")),
        (ROLL.format("date employed"), ROLL.format("date employed") + "3,2024-02-01,600\n"),
        (FEES.format(90, 80), FEES.format(95, 60) + "3,2024-02-14,5\n"),
        (TILL.format(4), TILL.format(6)),
    ],
    ids=["rent", "payroll", "fees", "tills"],
)
def test_files_that_only_resemble_each_other_keep_every_row(folder, first, second):
    folder.load({"s_2024_01.csv": first, "s_2024_02.csv": second})
    assert folder.rows("SELECT count(*) FROM s") == [((first + second).count("\n") - 2,)]


@pytest.mark.parametrize(
    "second", [INVOICES, INVOICES.replace(",200", ",250") + "I3,2026-02-15,50\n"], ids=["same", "corrected"]
)
def test_an_overlap_that_is_not_proven_is_a_doubt(folder, second):
    folder.load({"s_2026_01.csv": INVOICES, "s_2026_02.csv": second})
    with pytest.raises(DataInDoubt, match="repeated_rows"):
        folder.rows("SELECT sum(amount) FROM s")


def test_exports_that_mostly_agree_are_a_doubt(folder):
    first = INVOICES + "I3,2026-01-21,1\nI4,2026-01-22,2\n"
    folder.load({"s_1.csv": first, "s_2.csv": first.replace("I3,2026-01-21,1\n", "") + "I5,2026-02-15,50\n"})
    with pytest.raises(DataInDoubt, match=r"s_2\.csv repeats 3 of the rows of s_1\.csv") as raised:
        folder.rows("SELECT sum(amount) FROM s")
    folder.follow(str(raised.value))
    assert folder.rows("SELECT sum(amount) FROM s") == [(353,)]
    folder.load(options={"s_2.csv": {"repeated_rows": "keep"}})
    assert folder.rows("SELECT sum(amount) FROM s") == [(655,)]


def test_a_record_exported_again_has_its_latest_status(folder):
    rows = "invoice,date,amount,status\nI1,2026-01-15,100,{}\nI2,2026-01-20,200,Open\n"
    folder.load({"s_1.csv": rows.format("Open"), "s_2.csv": rows.format("Paid") + "I3,2026-02-15,50,Open\n"})
    assert folder.rows("SELECT status, sum(amount) FROM s GROUP BY 1 ORDER BY 1") == [("Open", 250), ("Paid", 100)]


def test_an_export_with_a_new_column_still_overlaps(folder):
    wider = "invoice,date,amount,rep\nI1,2026-01-15,100,Al\nI2,2026-01-20,200,Bo\nI3,2026-02-15,50,Al\n"
    folder.load({"s_1.csv": INVOICES.replace("I2,2026-01-20,200\n", ""), "s_2.csv": INVOICES, "s_3.csv": wider})
    assert folder.rows("SELECT sum(amount), count(rep) FROM s") == [(350, 3)]
