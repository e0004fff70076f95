from dataclasses import dataclass

import duckdb
import pytest

from tieout import Workspace

from .businesses import BUSINESSES, VIEWS, write_files
from .comparing import same_rows


@dataclass
class Business:
    workspace: Workspace
    database: duckdb.DuckDBPyConnection
    """The same rows, for SQL that passes through none of tieout."""

    def ask(self, *questions):
        """The answer to the last question of a new thread."""
        answer = None
        for question in questions:
            answer = self.workspace.ask(question, thread=answer and answer.thread_id)
        return answer

    def check(self, answer, sql):
        assert answer.status == "answered", answer.text
        found, expected = answer.tables[0].rows, self.database.execute(sql).fetchall()
        ranked = " DESC LIMIT " in sql and "FROM (" not in sql
        assert same_rows(found, expected, ordered=ranked), f"{answer.reading}\n{found}\n{expected}"

    def reopen(self):
        self.workspace.close()
        self.workspace = Workspace.open(self.workspace.root)

    def close(self):
        self.workspace.close()
        self.database.close()


def open_business(name, folder):
    database = duckdb.connect()
    BUSINESSES[name](database)
    write_files(database, folder)
    database.execute(VIEWS[name])
    return Business(Workspace.open(folder), database)


@pytest.fixture(scope="package")
def businesses(tmp_path_factory):
    opened = {name: open_business(name, tmp_path_factory.mktemp(name)) for name in BUSINESSES}
    yield opened
    for business in opened.values():
        business.close()


@pytest.fixture
def wholesaler(businesses):
    return businesses["wholesaler"]


@pytest.fixture
def own_wholesaler(tmp_path):
    """For a test that changes what the workspace knows."""
    business = open_business("wholesaler", tmp_path)
    yield business
    business.close()
