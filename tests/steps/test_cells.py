import json
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

from tieout.answer import MAX_ROWS
from tieout.steps.cells import to_table
from tieout.warehouse.rows import Rows


def test_every_kind_of_value_is_exact_and_strict_json():
    cases = [
        (Decimal("0.30"), 0.3),
        (Decimal("99999999999999999.99"), "99999999999999999.99"),
        (2**70, 2**70),
        (float("nan"), None),
        (float("-inf"), None),
        (True, True),
        ("007", "007"),
        (date(2024, 3, 31), "2024-03-31"),
        (datetime(2024, 3, 31, 2, 30), "2024-03-31T02:30:00"),
        (time(9, 5), "09:05:00"),
        (timedelta(days=3), "3 days"),
        (UUID(int=1), "00000000-0000-0000-0000-000000000001"),
        ([Decimal("1.5"), float("nan")], "[1.5, null]"),
    ]
    values, cells = zip(*cases, strict=True)
    table = to_table(Rows(("name",) * len(values), [values], False, "")).model_dump_json()
    assert json.loads(table, parse_constant=lambda name: 1 / 0)["rows"] == [list(cells)]


def test_rows_past_the_cap_are_flagged():
    table = to_table(Rows(("n",), [(n,) for n in range(MAX_ROWS + 1)], False, ""))
    assert (len(table.rows), table.truncated) == (MAX_ROWS, True)
