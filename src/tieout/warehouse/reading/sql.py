"""Quoting for the SQL that loads files. Headings, cells and paths are the user's text."""

import glob
from collections.abc import Iterable
from pathlib import Path


def identifier(*parts: str) -> str:
    return ".".join('"' + part.replace('"', '""') + '"' for part in parts)


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def literals(texts: Iterable[str]) -> str:
    return ", ".join(map(literal, texts))


def one_file(path: Path) -> str:
    """DuckDB's readers take a glob, and folders have names like "Sales [old]"."""
    return literal(glob.escape(str(path)))


def full_match(cell: str, pattern: str) -> str:
    return f"regexp_full_match({cell}, {literal(pattern)})"


def read_csv(path: Path, width: int, *, separator: str = ",", skip: int = 0, line_bytes: int = 0) -> str:
    """Raw cells named c0, c1 and so on, with nothing left to DuckDB's guesswork."""
    columns = ", ".join(f"c{at}: 'VARCHAR'" for at in range(width))
    limit = f", max_line_size = {line_bytes}" if line_bytes > 2_000_000 else ""
    return (
        f"read_csv({one_file(path)}, columns = {{{columns}}}, delim = {literal(separator)}, skip = {skip}, "
        f"quote = '\"', escape = '\"', header = false, auto_detect = false, hive_partitioning = false{limit})"
    )
