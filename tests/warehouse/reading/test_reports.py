from pathlib import Path

import pytest

from tieout.errors import DataInDoubt

CASES = dict(case.split("\n", 1) for case in Path(__file__).with_name("reports.txt").read_text().split("\n== ")[1:])


@pytest.mark.parametrize("name", CASES)
def test_a_report_reads_like_the_plain_table(folder, name):
    saved, _, plain = CASES[name].partition("\n--\n")
    table = folder.table(saved)
    rows = [[column.name for column in table.columns], *folder.rows()]
    assert [",".join("" if cell is None else str(cell) for cell in row) for row in rows] == (
        plain or saved
    ).splitlines()


def test_computed_lines_can_still_be_asked_for(folder):
    table = folder.table("Line,Jan,Total\nSales,100,900\nRent,30,250\nNet income,70,650\n")
    assert table.set_aside == {"computed line": 1}
    assert folder.rows('SELECT "Net income", "Net income Jan" FROM t_results') == [(650, 70)]


@pytest.mark.parametrize(
    ("text", "sql", "settled"),
    [
        ("campaign,n\nTotal,99\nA,10\nB,20\n", "SELECT sum(n) FROM t", 30),
        ("rep,deal,n\nZed,a,1\n,b,2\n,c,4\nAl,d,8\n", "SELECT sum(n) FROM t WHERE rep = 'Zed'", 7),
        ("name,job,n\nSales,,\nAnn,x,1\nBo,x,2\nTech,,\nCy,y,4\nDi,y,8\n", "SELECT count(*) FROM t", 4),
        ("line,n\nSales,900\nRent,200\nTax,50\nNet profit,650\nFees,7\nTotal fees,9\n", "SELECT count(*) FROM t", 4),
    ],
)
def test_a_layout_that_could_be_either_is_a_doubt(folder, text, sql, settled):
    folder.table(text)
    with pytest.raises(DataInDoubt) as raised:
        folder.rows(sql)
    folder.follow(str(raised.value))
    assert folder.rows(sql) == [(settled,)]


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("check no,payee,n\n1001,Landlord,9\n,Shell,4\n,Tesco,5\n1002,Plumber,2\n,Amazon,3\n", '"check no"'),
        ("state,city,n\nOhio,Dayton,1\n,Berlin,2\nTexas,Austin,4\n,London,8\n", "state"),
        ("region,item,n\nNorth,Tea,1\n,Jam,2\n\nSouth,Tea,4\n,Jam,8\n", "region"),
        ("region,rep,item,n\nNorth,Ann,Tea,1\n,,Jam,2\n,Bo,Tea,4\nSouth,Cy,Tea,8\n,,Jam,16\n", "rep"),
    ],
)
def test_nothing_is_filled_down_for_its_looks_alone(folder, text, column):
    folder.table(text)
    assert folder.rows("SELECT count(n) > 3 FROM t") == [(True,)]
    with pytest.raises(DataInDoubt, match="fill_down"):
        folder.rows(f"SELECT {column} FROM t")


def test_filling_down_can_be_turned_off(folder):
    folder.table("region,item,n\nNorth,a,1\n,b,2\nSouth,a,4\n,b,8\n", columns={"region": {"fill_down": False}})
    assert folder.rows("SELECT count(region) FROM t") == [(2,)]


def test_a_total_under_the_headings_of_a_long_file(folder):
    folder.table("campaign,n\nTotal,40495500\n" + "".join(f"Campaign {n},{n}\n" for n in range(9_000)))
    assert folder.rows("SELECT count(*), sum(n) FROM t") == [(9_000, 40_495_500)]


def test_a_long_file_is_filled_down(folder):
    rows = (f"{'' if n % 3 else f'Shop {n}'},Product {n % 3},1\n" for n in range(9_000))
    folder.table("shop,product,n\n" + "".join(rows))
    with pytest.raises(DataInDoubt) as raised:
        folder.rows("SELECT shop FROM t")
    folder.follow(str(raised.value))
    assert folder.rows("SELECT sum(n) FROM t WHERE shop = 'Shop 8997'") == [(3,)]
