import re
import shutil

import pytest
import yaml

from tieout.settings import Settings
from tieout.warehouse import FileOptions, Warehouse


class Folder:
    """A workspace's folder and its open warehouse."""

    def __init__(self, root):
        self.root = root
        self.warehouse = Warehouse(root, Settings())

    def path(self, name):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def write(self, name, content):
        self.path(name).write_bytes(content.encode() if isinstance(content, str) else content)

    def load(self, files=None, options=None):
        for name, content in (files or {}).items():
            self.write(name, content)
        return self.warehouse.refresh({name: FileOptions(**own) for name, own in (options or {}).items()})

    def table(self, content, name="t.csv", **options):
        catalog = self.load({name: content}, {name: options} if options else None)
        assert not catalog.unreadable
        return catalog.tables["t"]

    def rows(self, sql="SELECT * FROM t"):
        return self.warehouse.run(sql, max_rows=100_000).rows

    def follow(self, message):
        """Do what a message suggests first, as a user would."""
        return self.load(options=yaml.safe_load(re.search("`(files: .*?)`", message)[1])["files"])

    def clear(self):
        for path in self.root.iterdir():
            if path.name != ".tieout":
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        self.load()


@pytest.fixture(scope="package")
def one_folder(tmp_path_factory):
    """Shared, since starting a query worker takes longer than most tests. Its name needs quoting and escaping."""
    shared = Folder(tmp_path_factory.mktemp("data") / "Sam's [new] year=2024")
    shared.root.mkdir()
    yield shared
    shared.warehouse.close()


@pytest.fixture
def folder(one_folder):
    one_folder.clear()
    return one_folder
