from decimal import Decimal as D

import pytest

from tieout.errors import DataInDoubt
from tieout.warehouse.reading.writer import Writer

HEADER, BODY = "region,rep,amount\n", "East,Ann,10.5\nWest,Bo,20\nWest,Cy,30\n"
ROWS = [("East", "Ann", D("10.5")), ("West", "Bo", 20), ("West", "Cy", 30)]
LONG = "".join(f"Region {n % 7},Rep {n},{n}\n" for n in range(9_000))


def names(table):
    return [column.name for column in table.columns]


@pytest.mark.parametrize(
    ("text", "set_aside"),
    [
        ((HEADER + BODY).replace(",", ";"), {}),
        ((HEADER + BODY).replace(",", "\t").replace("\n", "\r"), {}),
        ((HEADER + BODY).replace(",", " | "), {}),
        ((HEADER + BODY).replace("\n", ",\r\n"), {}),
        ("\ufeff" + (HEADER + BODY).replace("\n", "\r\r\n"), {}),
        ("sep=;\n" + (HEADER + BODY).replace(",", ";"), {"above the headings": 1}),
        ("Sales by rep,,\n,,\n" + HEADER + BODY, {"above the headings": 1}),
        ("Report:,Sales\nExported,2024-01-31\nBy,Sam\n\n" + HEADER + BODY, {"above the headings": 3}),
        ("Who,,Money\n" + HEADER + BODY, {"above the headings": 1}),
        (HEADER + ",,USD\n" + BODY, {"row of units": 1}),
        (HEADER + BODY.replace("\nWest,Bo", "\n,,\n" + HEADER + "West,Bo"), {"blank": 1, "repeated headings": 1}),
        (HEADER + BODY + "Total,,60.5\n", {"total": 1}),
        (HEADER + BODY + ",TOTAL:,999\nAverage,,20.2\n", {"total": 2}),
        (HEADER + BODY + ",,60.5\n", {"total": 1}),
        (HEADER + BODY + "Company,,60.5\n", {"total": 1}),
        (HEADER + BODY.replace("5\n", "5\nEast Total,,10.5\n") + "West,Total,50\nGrand Total,,60.5\n", {"total": 3}),
        (HEADER + BODY + "\nFigures are provisional\nSource: ledger\n", {"note": 2}),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(folder, text, set_aside):
    table = folder.table(text)
    assert (names(table), folder.rows(), table.set_aside) == (["region", "rep", "amount"], ROWS, set_aside)


@pytest.mark.parametrize(
    "row", ["Total Wine,Di,5", "Total,Di,60.5x", "North,,", ",,7", "North,Di", 'North,"Di" Jr,5', 'North,"D\ni",5']
)
def test_odd_rows_that_are_data_stay(folder, row):
    assert folder.table(f"{HEADER}{BODY}{row}\n").rows == 4


def test_a_company_called_total_is_data(folder):
    assert folder.table("company,sales\nShell,10\nBP,20\nTotal,25\nEni,5\n").rows == 4


def test_a_company_whose_figure_happens_to_be_a_sum_is_data(folder):
    assert folder.table("company,orders\nA,7\nB,1\nC,2\nTotal Wine,3\nD,5\n").rows == 5


def test_totals_of_sections_and_totals_that_also_hold_rates(folder):
    sections = "Sales,100,5%,2\nFees,50,5%,2\nTotal Income,150,5%,4\nRent,40,1%,3\nTotal Costs,40,1%,3\n"
    assert folder.table(f"line,amount,rate,n\n{sections}Total,190,4%,2.3\n").set_aside == {"total": 3}


def test_a_last_total_that_does_not_add_up_is_a_doubt(folder):
    table = folder.table("company,sales\nShell,10\nBP,20\nTotal,25\n")
    assert "not the sum" in table.doubt
    assert folder.follow(table.doubt).tables["t"].rows == 2
    assert folder.load(options={"t.csv": {"total_rows": "keep"}}).tables["t"].rows == 3


@pytest.mark.parametrize(
    ("text", "expected", "rows"),
    [
        (
            "name,,Name,select,2024,売上,c1\na,b,c,d,1.5,2,3\n",
            ["name", "column_2", "Name_2", "select", "2024", "売上", "c1"],
            1,
        ),
        ("area,2023,2024\nEast,1,2\nWest,3,4\n", ["area", "2023", "2024"], 2),
        ("area,2024-01-31,2024-02-29\nEast,1,2\nWest,3,4\n", ["area", "2024-01-31", "2024-02-29"], 2),
        (
            "Area,Q1,,Q2,\n,Sales,Cost,Sales,Cost\nEast,1,2,3,4\n",
            ["Area", "Q1 Sales", "Q1 Cost", "Q2 Sales", "Q2 Cost"],
            1,
        ),
        (",Sales,\nArea,2023,2024\nEast,1,2\nWest,3,4\n", ["Area", "Sales 2023", "Sales 2024"], 2),
        ("Ann,2024-01-31,1.5\nBo,2024-02-01,2\n", ["column_1", "column_2", "column_3"], 2),
        ("city,country\nOslo,Norway\nLima,Peru\n", ["city", "country"], 2),
        ("Staff list\n\nname,team\nAnn,Sales\nBo,IT\n", ["name", "team"], 2),
        ("name\nSmith, Ann\nJones, Bo\nCy\n", ["name"], 3),
        ("amount\n1,5\n2,5\n", ["amount"], 2),
        (",value\n0,5\n1,6\n", ["column_1", "value"], 2),
        ('"a""); DROP TABLE t; --",b\nx,1\n', ['a"); DROP TABLE t; --', "b"], 1),
        ("store,101,205\nA,1,2\nB,3,4\n", ["store", "101", "205"], 2),
        ("Report,Sales\nGenerated,2024-01-01\nregion,amount\nEast,1\nWest,2\n", ["region", "amount"], 2),
        ("Staff,,\nExported by,Sam,\nname,city,team\nA,Oslo,x\nB,Lima,y\n", ["name", "city", "team"], 2),
        ("Customer,Order,Invoice\nName,Date,Amount\nA,2024-01-01,5\n", ["Name", "Date", "Amount"], 1),
        ("a,b\n", ["a", "b"], 0),
    ],
)
def test_headings(folder, text, expected, rows):
    table = folder.table(text)
    assert (names(table), table.rows) == (expected, rows)


def test_the_header_row_can_be_named(folder):
    assert names(folder.table("a,b\nc,d\ne,f\n", header_row=2)) == ["c", "d"]


def test_a_second_table_under_the_first_is_its_own(folder):
    catalog = folder.load({"t.csv": HEADER + BODY + "\nmonth,note,target\nJan,low,5\n"})
    assert (folder.rows(), folder.rows("SELECT target FROM t_2"), len(catalog.tables)) == (ROWS, [(5,)], 2)


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("cp1252", "Société Générale €"),
        ("utf-16", "Köln"),
        ("cp1251", "Москва, главный офис"),
        ("cp932", "東京都の営業所"),
    ],
)
def test_encodings(folder, encoding, word):
    folder.table(f'name,n\n"{word}",1\n'.encode(encoding))
    assert folder.rows() == [(word, 1)]


def test_a_row_with_too_many_cells_is_never_dropped_quietly(folder):
    folder.table(HEADER + "East,Smith, Ann,5\n" + BODY)
    with pytest.raises(DataInDoubt, match=r"Row 2 of t\.csv has 4 cells under 3 headings") as raised:
        folder.rows("SELECT count(*) FROM t")
    assert folder.follow(str(raised.value)).tables["t"].set_aside == {"more cells than headings": 1}
    assert folder.rows() == ROWS


def test_a_quote_that_swallows_rows_is_named(folder):
    [file] = folder.load({"t.csv": HEADER + 'East,"Ann,5\n' + BODY}).unreadable
    assert "line 2 opens a quote" in file.cause


def test_a_long_clean_file_never_passes_through_python(folder, monkeypatch):
    monkeypatch.delattr(Writer, "spool")
    table = folder.table("Sales\n\n" + HEADER + LONG + "Total Wine,Di,1\nEast,,5\n" + LONG)
    assert (table.rows, table.set_aside) == (18_002, {"above the headings": 1})


@pytest.mark.parametrize(
    ("middle", "end", "reason"),
    [
        (",,\n", "", "blank"),
        (" , , \n", "", "blank"),
        (HEADER, "", "repeated headings"),
        ("Subtotal,,40495500\n", "", "total"),
        ("", "Total,,80991000\n", "total"),
        ("", ",,80991000\n", "total"),
        ("", "Exported by Sam\n", "note"),
    ],
)
def test_rows_are_set_aside_late_in_a_long_file_too(folder, middle, end, reason):
    assert folder.table(HEADER + LONG + middle + LONG + end).set_aside == {reason: 1}
    assert folder.rows("SELECT count(*), sum(amount) FROM t") == [(18_000, 80_991_000)]


def test_an_accent_late_in_a_long_windows_file(folder):
    folder.table((HEADER + LONG + "Île-de-France,Société Générale,1\n" + LONG).encode("cp1252"))
    assert folder.rows("SELECT rep FROM t WHERE region LIKE '%France'") == [("Société Générale",)]
