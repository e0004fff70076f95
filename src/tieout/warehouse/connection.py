"""DuckDB inside this process, for writing tables. Queries run in a worker."""

from contextlib import suppress

import duckdb


def connect(**settings: str | int) -> duckdb.DuckDBPyConnection:
    """An in-memory database that downloads nothing, draws nothing and ignores the machine's time zone."""
    db = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            **settings,
        }
    )
    db.execute("SET TimeZone = 'UTC'; SET Calendar = 'gregorian'")
    # In a notebook without ipywidgets the bar is off already, and DuckDB refuses even to turn it off.
    with suppress(duckdb.InvalidInputException):
        db.execute("SET enable_progress_bar = false")
    return db
