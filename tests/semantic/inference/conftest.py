import sqlite3
from contextlib import closing

import pytest

from tieout.semantic.inference import infer
from tieout.settings import Settings
from tieout.warehouse import Warehouse


@pytest.fixture(scope="package")
def one_warehouse(tmp_path_factory):
    """Shared, since starting a query worker takes longer than most tests."""
    warehouse = Warehouse(tmp_path_factory.mktemp("inference"), Settings())
    yield warehouse
    warehouse.close()


@pytest.fixture(scope="package")
def model_of(one_warehouse):
    """The model of a folder that holds only these CSV files, as {column: values}, or this SQLite script's database."""

    def model(script=None, **tables):
        root = one_warehouse.root
        for file in root.iterdir():
            if file.is_file():
                file.unlink()
        for name, columns in tables.items():
            rows = [columns, *zip(*columns.values(), strict=True)]
            lines = (",".join("" if cell is None else f'"{cell}"' for cell in row) for row in rows)
            (root / f"{name}.csv").write_text("\n".join(lines) + "\n", "utf-8")
        if script:
            with closing(sqlite3.connect(root / "data.sqlite")) as database:
                database.executescript(script)
        assert not one_warehouse.refresh().unreadable
        return infer(one_warehouse)

    return model
