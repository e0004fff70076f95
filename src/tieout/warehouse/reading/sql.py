"""Pieces of the SQL that loads files."""

import glob
from collections.abc import Iterable
from pathlib import Path

from tieout.warehouse.quoting import literal


def literals(texts: Iterable[str]) -> str:
    return ", ".join(map(literal, texts))


def one_file(path: Path) -> str:
    """DuckDB's readers take a glob, and folders have names like "Sales [old]"."""
    return literal(glob.escape(str(path)))


def full_match(cell: str, pattern: str) -> str:
    return f"regexp_full_match({cell}, {literal(pattern)})"


def decimal_type(scale: int, digits: int = 19) -> str:
    """Wider than 18 digits, within which DuckDB's products overflow. Narrower than 38, at which it drops places."""
    return f"DECIMAL({min(max(digits, 19) + scale, 38)},{scale})"


def read_csv(path: Path, width: int, **options: object) -> str:
    """Raw cells named c0, c1 and so on, with nothing left to DuckDB's guesswork."""
    columns = ", ".join(f"c{at}: 'VARCHAR'" for at in range(width))
    settings = "".join(f", {name} = {literal(value)}" for name, value in options.items())
    return (
        f"read_csv({one_file(path)}, columns = {{{columns}}}, quote = '\"', escape = '\"', header = false, "
        f"auto_detect = false, hive_partitioning = false{settings})"
    )
