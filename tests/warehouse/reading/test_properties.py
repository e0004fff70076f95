"""Random tables, saved in random ways, read back as the values that were written."""

import csv
import io
import json
import random
from datetime import date, datetime, timedelta
from decimal import Decimal

import pytest
from openpyxl import Workbook

WORDS = ["Ann", "O'Neil", 'say "hi"', "a,b", "x;y", "two\nlines", "Köln", "東京", "NA", "None", "50% off", "=1+1"]
DATE_STYLES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%y", "%B %d, %Y", "%m/%d/%y", "%Y/%m/%d"]


def money(chance, european):
    grouping, sign, negative = (
        chance.choice(["", ","]),
        chance.choice(["", "$", "£ "]),
        chance.choice(["-{}", "({})", "{}-"]),
    )

    def write(value):
        text = f"{abs(value):{grouping}.2f}"
        text = sign + (text.translate(str.maketrans(",.", ".,")) if european else text)
        return negative.format(text) if value < 0 else text

    return lambda: Decimal(chance.randrange(-(10**7), 10**9)) / 100, write


def percent(chance, european):
    return lambda: Decimal(chance.randrange(2_000)) / 1_000, lambda v: f"{v * 100:.1f}%".replace(".", ".,"[european])


def whole(chance, european):
    return lambda: chance.randrange(-50, 10 ** chance.randrange(1, 16)), str


def code(chance, european):
    return lambda: f"{chance.randrange(10_000):06}", str


def words(chance, european):
    return lambda: chance.choice(WORDS), str


def day(chance, european):
    style = chance.choice(DATE_STYLES)
    return (
        lambda: date(chance.randrange(1990, 2030), 1, 13) + timedelta(chance.randrange(4) * 32),
        lambda v: f"{v:{style}}",
    )


def moment(chance, european):
    style = chance.choice(DATE_STYLES) + chance.choice([" %H:%M", " %I:%M:%S %p"])
    return lambda: datetime(2024, 3, 31) + timedelta(minutes=chance.randrange(1, 1_440)), lambda v: f"{v:{style}}"


def make_table(chance, count):
    """Its headings, its values, and its cells as text."""
    european = chance.random() < 0.4
    makers = [money, *chance.choices([money, percent, whole, code, words, day, moment], k=chance.randrange(1, 7))]
    kinds = [(lambda: f"item {chance.random()}", str), *(maker(chance, european) for maker in makers)]
    values = [
        tuple(None if n and at > 1 and chance.random() < 0.1 else make() for at, (make, _) in enumerate(kinds))
        for n in range(count)
    ]
    blank, pad = chance.choice(["", "NULL"]), chance.choice(["{}", " {} "])
    cells = [
        [blank if v is None else pad.format(write(v)) for v, (_, write) in zip(row, kinds, strict=True)]
        for row in values
    ]
    return [f"field {'abcdefgh'[at]}" for at in range(len(kinds))], values, cells


def dress(chance, headings, cells):
    rows = [headings, *cells]
    for extra in ([""] * len(headings), headings):
        if chance.random() < 0.3:
            rows.insert(chance.randrange(2, len(rows) + 1), extra)
    if chance.random() < 0.3:
        rows.append(["Total", cells[0][1], *[""] * (len(headings) - 2)] if len(cells) == 1 else ["Source: the ledger"])
    return [["Monthly report"], [], *rows] if chance.random() < 0.3 else rows


@pytest.mark.parametrize("seed", range(60))
def test_delimited_files(folder, seed):
    chance = random.Random(seed)
    headings, values, cells = make_table(chance, chance.choice([2, 5, 30, 30, 2_500]))
    text = io.StringIO()
    quoting, ending = chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), chance.choice(["\n", "\r\n"])
    writer = csv.writer(text, delimiter=chance.choice(",;\t|"), quoting=quoting, lineterminator=ending)
    writer.writerows(dress(chance, headings, cells))
    table = folder.table(text.getvalue().encode(chance.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16"])))
    assert ([column.name for column in table.columns], folder.rows()) == (headings, values)


@pytest.mark.parametrize("seed", range(12))
def test_workbooks(folder, seed):
    chance = random.Random(seed)
    headings, values, cells = make_table(chance, chance.choice([2, 30]))
    book = Workbook()
    for row in dress(chance, headings, cells if seed % 2 else values):
        book.active.append(row)
    for cell in (cell for row in book.active for cell in row if cell.data_type == "f"):
        cell.data_type = "s"
    book.save(folder.path("t.xlsx"))
    folder.load()
    assert folder.rows() == values


@pytest.mark.parametrize("seed", range(12))
def test_json_lines(folder, seed):
    chance = random.Random(seed)
    headings, values, cells = make_table(chance, chance.choice([2, 30, 1_500]))
    records = (dict(zip(headings, row, strict=True)) for row in (cells if seed % 2 else values))
    folder.table("\n".join(json.dumps(record, default=str) for record in records), "t.jsonl")
    assert folder.rows() == values


@pytest.mark.parametrize("seed", range(40))
def test_damaged_files_load_or_name_their_cause(folder, seed):
    chance = random.Random(seed)
    headings, _, cells = make_table(chance, 8)
    text = io.StringIO()
    csv.writer(text).writerows([headings, *cells])
    content = bytearray(text.getvalue().encode())
    for _ in range(chance.randrange(1, 12)):
        at = chance.randrange(len(content))
        content[at : at + chance.randrange(9)] = chance.choice(
            [b"", b'"', b",", b"\n", b"\0", b"\xff", b"%", b"(", b"e9"]
        )
    catalog = folder.load({"t.csv": bytes(content)})
    assert catalog.tables or catalog.unreadable
    assert not any("unexpectedly" in file.cause or "Error" in file.cause for file in catalog.unreadable)
