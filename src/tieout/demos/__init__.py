"""Demo workspaces. Each is a folder here: `generate.sql` makes its tables, and `workspace/` is copied as it is."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from tieout.errors import ConfigError
from tieout.progress import Progress, unwatched

_HERE = Path(__file__).parent
NAMES: tuple[str, ...] = tuple(sorted(each.parent.name for each in _HERE.glob("*/generate.sql")))


def generate(name: str, into: Path, progress: Progress = unwatched) -> None:
    """Write a demo into a folder that is new or empty. The data is the same every time."""
    from tieout.warehouse.connection import connect

    if name not in NAMES:
        raise ConfigError(f'There is no demo called "{name}". Choose from: {", ".join(NAMES)}.')
    if into.exists() and (not into.is_dir() or any(into.iterdir())):
        raise ConfigError(f"{into} is not an empty folder, and was left alone. Name a new one.")
    recipe, task = _HERE / name, f"Generating the {name} demo"
    (into / "data").mkdir(parents=True)
    with TemporaryDirectory() as scratch, connect(temp_directory=scratch) as connection:
        scripts = (each.read_text(encoding="utf-8") for each in (_HERE / "macros.sql", recipe / "generate.sql"))
        statements = connection.extract_statements("\n".join(scripts))
        for done, statement in enumerate(statements):
            progress(task, done, len(statements) + 1)
            connection.execute(statement)
        progress(task, len(statements), len(statements) + 1)
        for (table,) in connection.execute("SELECT table_name FROM duckdb_tables() WHERE NOT temporary").fetchall():
            connection.table(table).write_parquet(str(into / "data" / f"{table}.parquet"))
    # Plain copies: an installed package may be read-only, and the demo is there to be edited.
    for source in (recipe / "workspace").rglob("*.*"):
        target = into / source.relative_to(recipe / "workspace")
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    progress(task, len(statements) + 1, len(statements) + 1)
