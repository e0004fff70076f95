import csv
import io
from datetime import date, datetime, time
from decimal import Decimal as D

import pytest

from tieout.errors import DataInDoubt


def as_csv(heading, cells, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("label", heading), *((f"r{n}", c) for n, c in enumerate(cells))])
    return text.getvalue()


def column(folder):
    return [row[1] for row in folder.rows()]


# fmt: off
CASES = [
    ("amount", ["$1,234.50 ", "($12.00)", "-$3", "$-4", " $-   "], [D("1234.5"), -12, -3, -4, 0]),
    ("amount", ["1.234,50 €", "12,5 €", "12.500 €"], [D("1234.5"), D("12.5"), 12500]),
    ("amount", ["1 234,5", "1\u00a0000", "2'500,25"], [D("1234.5"), 1000, D("2500.25")]),
    ("amount", ["12,34,567.5", "1,234"], [D("1234567.5"), 1234]),
    ("amount", ["1,234", "12"], [1234, 12]),
    ("amount", ["1.234", "12.500"], [D("1.234"), D("12.5")]),
    ("amount", ["12.5-", "−3", "+4", "１２", ".5"], [D("-12.5"), -3, 4, 12, D("0.5")]),
    ("amount", ["1.25E-2", "3e3"], [D("0.0125"), 3000]),
    ("amount", ["USD 5.25", "USD 1,000.00"], [D("5.25"), 1000]),
    ("amount", ["1", "n/a", "-", "#DIV/0!", "NaN", "NULL", "?", "2.0"], [1, *[None] * 6, 2]),
    ("amount", ["0.30000000000000004", "1"], [0.30000000000000004, 1.0]),
    ("amount", ["0012", "0100"], [12, 100]),
    ("weight", ["12 kg", "3.5 kg"], [12, D("3.5")]),
    ("rate", ["15%", "7.25 %", "-100%", "0"], [D("0.15"), D("0.0725"), -1, 0]),
    ("rate", ["15%", "3%"], [D("0.15"), D("0.03")]),
    ("x", ["007", "12"], ["007", "12"]),
    ("x", ['="007"', '="012"'], ["007", "012"]),
    ("x", ["+441632960000", "+15550100000"], ["+441632960000", "+15550100000"]),
    ("x", ["89014103211118510720", "1"], ["89014103211118510720", "1"]),
    ("x", ["0", "1", "2", "2", "3+"], ["0", "1", "2", "2", "3+"]),
    ("x", ["192.168.100.200", "172.116.254.101"], ["192.168.100.200", "172.116.254.101"]),
    ("mobile", ["0.53", "0.4"], [D("0.53"), D("0.4")]),
    ("version", ["1.1", "1.10"], ["1.1", "1.10"]),
    ("x", ["1.2.10", "1.3.11"], ["1.2.10", "1.3.11"]),
    ("season", ["2010-11", "2011-12"], ["2010-11", "2011-12"]),
    ("x", ["None", "NA", "?", "NULL", "Null", ""], ["None", "NA", "?", None, "Null", None]),
    ("x", [" New  York ", "New\u00a0York", "Cafe\u0301"], ["New York", "New York", "Café"]),
    ("x", ["Yes", "No"], ["Yes", "No"]),
    ("x", ["TRUE", "false", ""], [True, False, None]),
    ("x", ["01/02/2024", "13/02/2024"], [date(2024, 2, 1), date(2024, 2, 13)]),
    ("x", ["1/2/2024", "2/13/24"], [date(2024, 1, 2), date(2024, 2, 13)]),
    ("x", ["15/03/24", "15/03/99"], [date(2024, 3, 15), date(1999, 3, 15)]),
    ("birth date", ["15/03/50"], [date(1950, 3, 15)]),
    ("x", ["01.02.2024", "2024-03-04"], [date(2024, 2, 1), date(2024, 3, 4)]),
    ("x", ["3rd Sept 2024", "Mon, March 4, 2024", "05-JAN-24"], [date(2024, 9, 3), date(2024, 3, 4), date(2024, 1, 5)]),
    ("x", ["2024-01", "Feb 2024"], [date(2024, 1, 1), date(2024, 2, 1)]),
    ("month", ["Jan-24"], [date(2024, 1, 1)]),
    ("order date", ["20240131"], [date(2024, 1, 31)]),
    ("date_key", ["20240131"], [20240131]),
    ("order date", ["45322"], [date(2024, 1, 31)]),
    ("x", ["2024-01-31 00:00:00.000", "n/a"], [date(2024, 1, 31), None]),
    ("x", ["1/31/2024 12:05 AM", "1/31/2024"], [datetime(2024, 1, 31, 0, 5), datetime(2024, 1, 31)]),
    ("x", ["2024-01-31T23:30:00-05:00", "2024-01-31T10:00:00.5Z"],
     [datetime(2024, 2, 1, 4, 30), datetime(2024, 1, 31, 10, 0, 0, 500000)]),
    ("x", ["9:05", "11:30:15 pm"], [time(9, 5), time(23, 30, 15)]),
]
# fmt: on


@pytest.mark.parametrize(("heading", "cells", "expected"), CASES)
def test_cells_are_read_as_meant(folder, heading, cells, expected):
    folder.table(as_csv(heading, cells))
    assert column(folder) == expected


def test_every_format_is_read_the_same_in_a_file_too_long_to_sample_whole(folder):
    cases = [case for case in CASES if case[1][0] not in ("1.234", "1,234")]
    rows = [[f"r{n}", *(cells[n % len(cells)] for _, cells, _ in cases)] for n in range(1_200)]
    text = io.StringIO()
    csv.writer(text).writerows([["label", *(f"{'y' * at} {case[0]}" for at, case in enumerate(cases))], *rows])
    folder.table(text.getvalue())
    found = list(zip(*folder.rows(), strict=True))[1:]
    assert [list(cells[: len(case[2])]) for cells, case in zip(found, cases, strict=True)] == [c[2] for c in cases]


def test_units_are_remembered(folder):
    table = folder.table("name,pay,bonus,age\nA,$5,10%,3\n")
    assert [column.unit for column in table.columns] == [None, "$", "%", None]


def test_arithmetic_is_exact_and_does_not_overflow(folder):
    folder.table("name,a,b\nx,0.10,987654321098.123456\ny,0.20,1\n")
    assert folder.rows("SELECT sum(a), max(b * b * 100 > 0), max(coalesce(a, b)) FROM t") == [
        (D("0.3"), True, D("0.2"))
    ]
    assert folder.rows("SELECT name FROM t WHERE a > 0.0999 AND a < 0.1001") == [("x",)]


@pytest.mark.parametrize(
    ("cells", "separator", "cause", "settled"),
    [
        (["01/02/2024", "03/04/2024"], ",", "day first or month first", [date(2024, 2, 1), date(2024, 4, 3)]),
        (["13/02/2024", "02/13/2024"], ",", "both ways", ["13/02/2024", "02/13/2024"]),
        (["12.500", "3"], ";", "decimal mark or a thousands separator", [D("12.5"), 3]),
        (["1.5", "2", "3", "about 4"], ",", 'also "about 4"', [D("1.5"), 2, 3, None]),
        (["$5", "€6"], ",", r"mixes \$ and €", ["$5", "€6"]),
        (["2024-01-31"] * 3 + ["2024-02-30"], ",", 'also "2024-02-30"', [date(2024, 1, 31)] * 3 + [None]),
    ],
)
def test_a_doubt_stops_only_what_depends_on_it_and_its_line_settles_it(folder, cells, separator, cause, settled):
    folder.table(as_csv("x", cells, separator))
    assert folder.rows("SELECT count(*) FROM t") == [(len(cells),)]
    with pytest.raises(DataInDoubt, match=cause) as raised:
        folder.rows("SELECT max(x) FROM t")
    folder.follow(str(raised.value))
    assert column(folder) == settled


def test_other_columns_settle_the_order_of_dates_and_the_decimal_mark(folder):
    folder.table("ordered;due;price;total\n1/2/2024;1/30/2024;2,5;12.500\n")
    assert folder.rows() == [(date(2024, 1, 2), date(2024, 1, 30), D("2.5"), 12500)]


@pytest.mark.parametrize(
    ("heading", "usual", "late", "first", "last"),
    [
        ("x", "2", "2.6", 2, D("2.6")),
        ("x", "2", "007", "2", "007"),
        ("x", "2", "A17", "2", "A17"),
        ("x", "2", "0x1F", "2", "0x1F"),
        ("x", "2.5", "2.125", D("2.5"), D("2.125")),
        ("x", "2.5", " 3 ", D("2.5"), 3),
        ("x", "2.5", "n/a", D("2.5"), None),
        ("x", "2.5", "", D("2.5"), None),
        ("x", "", "2.5", None, D("2.5")),
        ("x", "1.500", "2,5", 1500, D("2.5")),
        ("x", "a", " NULL", "a", None),
        ("x", "1/2/2024", "1/13/2024", date(2024, 1, 2), date(2024, 1, 13)),
        ("x", "1/2/2024", "13/1/2024", date(2024, 2, 1), date(2024, 1, 13)),
        ("x", "13/1/2024", "13/1/24", date(2024, 1, 13), date(2024, 1, 13)),
        ("x", "2024-01-02", "2024-01-02 10:30", datetime(2024, 1, 2), datetime(2024, 1, 2, 10, 30)),
    ],
)
def test_a_change_late_in_a_long_file_decides_the_whole_column(folder, heading, usual, late, first, last):
    folder.table(as_csv(heading, [usual] * 15_000 + [late] + [usual] * 5))
    assert folder.rows("SELECT x FROM t WHERE label IN ('r0', 'r15000') ORDER BY label") == [(first,), (last,)]


def test_an_ambiguous_date_late_in_a_long_file_is_still_a_doubt(folder):
    table = folder.table(as_csv("x", ["1/1/2024"] * 15_000 + ["1/2/2024"]))
    assert "day first or month first" in table.columns[1].doubt


def test_a_forced_type_drops_any_number_of_other_cells(folder):
    folder.table(as_csv("x", ["1.5"] * 15_000 + [f"about {n}" for n in range(500)]), columns={"x": {"type": "number"}})
    assert folder.rows("SELECT count(x), sum(x) FROM t") == [(15_000, 22_500)]
