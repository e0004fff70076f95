from datetime import date

import pytest

from tieout import Workspace
from tieout.access import Principal
from tieout.errors import DataInDoubt

ROLES = """roles:
  nofile: {tables: [balances], hide: [balances.source_file]}
  nodate: {tables: [balances], hide: [balances.snapshot_date]}
"""


def write_balances(folder, *months):
    for month in months:
        rows = f"account,region,opened,balance\nA,N,2020-01-01,{100 * month}\nB,S,2021-01-01,{10 * month}\n"
        (folder / f"balances_2024_0{month}.csv").write_text(rows)


def figures(workspace, question):
    return [table.rows for table in workspace.ask(question).tables]


@pytest.mark.parametrize(
    "rows", ["sku,site,stock\nA,N,1\nB,N,2\n", "sku,site,stock\nA,N,1\nA,S,2\nB,N,4\n"], ids=["one name", "two"]
)
def test_snapshots_are_dated_by_their_names(folder, rows):
    folder.load({"s_2024_01_15.csv": rows, "s_2024_02_29.csv": rows})
    assert folder.rows("SELECT DISTINCT snapshot_date FROM s ORDER BY 1") == [
        (date(2024, 1, 15),),
        (date(2024, 2, 29),),
    ]


@pytest.mark.parametrize(("earlier", "later"), [("2023", "2024"), ("q4_2023", "q1_2024")])
def test_years_and_quarters_are_snapshots_too(tmp_path, earlier, later):
    (tmp_path / f"stock_{earlier}.csv").write_text("sku,on_hand\nA,10\nB,20\n")
    (tmp_path / f"stock_{later}.csv").write_text("sku,on_hand\nA,1\nB,2\n")
    with Workspace.open(tmp_path) as workspace:
        assert figures(workspace, "Total on hand") == [[[3]]]
        assert figures(workspace, "Total on hand in 2023") == [[[30]]]


@pytest.mark.parametrize("rows", ["sku,stock\nA,1\nB,2\n", "sku,added,stock\nA,2020-01-01,1\nB,2021-01-01,2\n"])
def test_snapshots_with_no_year_are_a_doubt(folder, rows):
    folder.load({"s_dec.csv": rows, "s_jan.csv": rows.replace(",2\n", ",8\n")})
    with pytest.raises(DataInDoubt, match="Put the year in each name"):
        folder.rows("SELECT sum(stock) FROM s")


def test_the_day_that_an_account_opened_does_not_date_its_balance(tmp_path):
    rows = "".join(f"N,202{n % 2}-01-01,{n}\n" for n in (1, 2, 4, 7))
    (tmp_path / "accounts.csv").write_text(f"branch,opened,balance\n{rows}")
    with Workspace.open(tmp_path) as workspace:
        assert figures(workspace, "Total balance") == [[[14]]]


def test_balances_of_which_only_some_recur_are_a_doubt(folder):
    rows = "invoice,balance\nA,1\nB{0},2\nC{0},4\n"
    folder.load({f"s_2024_0{month}.csv": rows.format(month) for month in (1, 2)})
    with pytest.raises(DataInDoubt, match="repeated_rows: keep"):
        folder.rows("SELECT sum(balance) FROM s")
    folder.load(options={"s_2024_01.csv": {"repeated_rows": "keep"}})
    assert folder.rows("SELECT sum(balance) FROM s") == [(14,)]


@pytest.mark.parametrize(
    "rows",
    [
        "branch,borrower,funded,balance\nN,A{0},2024-0{0}-03,100\nS,B{0},2024-0{0}-09,10\n",
        "branch,borrower,balance\nN,A{0},100\nS,B{0},10\n",
    ],
    ids=["dated", "undated"],
)
def test_files_of_new_records_add_up(tmp_path, rows):
    for month in (1, 2, 3):
        (tmp_path / f"loans_2024_0{month}.csv").write_text(rows.format(month))
    with Workspace.open(tmp_path) as workspace:
        assert figures(workspace, "Total balance") == [[[330]]]
        assert figures(workspace, "How many loans?") == [[[6]]]


def test_a_month_that_comes_after_init_is_the_latest(tmp_path):
    write_balances(tmp_path, 1, 2)
    with Workspace.open(tmp_path) as workspace:
        workspace.init()
        write_balances(tmp_path, 3)
        assert figures(workspace, "Total balance") == [[[330]]]


def test_no_role_adds_snapshots_together(tmp_path):
    write_balances(tmp_path, 1, 2)
    (tmp_path / "tieout.yaml").write_text(ROLES)
    with Workspace.open(tmp_path) as workspace:
        assert figures(workspace.acting_for(Principal("x", "nofile")), "Total balance") == [[[220]]]
        assert workspace.acting_for(Principal("x", "nodate")).ask("Total balance").status == "declined"


@pytest.mark.parametrize("name", ["month", "Month"])
def test_a_definition_replaces_a_column_that_was_added(tmp_path, name):
    for month in (1, 2):
        (tmp_path / f"cost_2024_0{month}.csv").write_text(f"item,amount\nA,{month}\nB,10\n")
    column = f"{name}: {{sql: 'substr(source_file, 11, 2)'}}"
    (tmp_path / "tieout.yaml").write_text(f"tables: {{cost: {{columns: {{{column}}}}}}}")
    with Workspace.open(tmp_path) as workspace:
        [rows] = figures(workspace, "Total amount by month")
    assert sorted(rows) == [["01", 11], ["02", 12]]
