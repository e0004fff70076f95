"""What a file's place in Hive-style folders says about its rows: sales/year=2024/month=01/part-0.parquet."""

import re
from collections.abc import Sequence
from datetime import date
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from tieout.warehouse.loads import Constant

_KEYED = re.compile(r"(\w[^=]*)=(.*)")
_MISSING = ("", "__HIVE_DEFAULT_PARTITION__", "NULL")
_GENERATED = re.compile(
    r"(part|data)(_\d.*)?|\d+(_\d+)?|(.*_)?(?=\d*[a-f])[0-9a-f]{32}(_.*)?|.*[0-9a-f]{8}(_[0-9a-f]{4}){3}_.*"
)
_WHOLE = re.compile(r"-?[1-9][0-9]{0,17}|0[0-9]?")
"""A month may be written 01. A longer number with a leading zero is a code."""


class Partition(NamedTuple):
    folder: str
    """The one that holds all the partitions."""
    values: dict[str, str | None]


def partition_of(file: str) -> Partition | None:
    """
    >>> partition_of("lake/sales/year=2024/city=New%20York/part-0.parquet")
    Partition(folder='lake/sales', values={'year': '2024', 'city': 'New York'})
    """
    folder, values = PurePosixPath(file).parent, dict[str, str | None]()
    while found := _KEYED.fullmatch(folder.name.encode(errors="replace").decode()):
        folder, values = (
            folder.parent,
            {unquote(found[1]): None if found[2] in _MISSING else unquote(found[2])} | values,
        )
    return Partition(str(folder), values) if values else None


def is_generated(name: str) -> bool:
    """Whether a file's table name is one that a writer of partitions made up, which says nothing of its rows.

    >>> [is_generated(name) for name in ("part_00000_c000_snappy", "data_0", "000000_0", "budget", "part_numbers")]
    [True, True, True, False, False]
    """
    return bool(_GENERATED.fullmatch(name))


def typed(values: Sequence[str | None]) -> list[Constant]:
    """One key's values, all of one type."""
    given = [value for value in values if value is not None]
    type_ = "BIGINT" if all(map(_WHOLE.fullmatch, given)) else "DATE" if all(map(_is_date, given)) else "VARCHAR"
    return [Constant(value, type_) for value in values]


def _is_date(text: str) -> bool:
    try:
        return date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False


def unread_logs(root: Path, file: str) -> list[str]:
    """Only its log says which of a Delta or Iceberg table's files have been replaced."""
    return [
        f"{file} is part of a Delta or Iceberg table, whose old files would be counted too. Export it first."
        for folder in PurePosixPath(file).parents
        if (root / folder / "_delta_log").is_dir() or any((root / folder).glob("metadata/*.metadata.json"))
    ]
