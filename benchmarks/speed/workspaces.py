"""The receivables demo at three sizes, kept between runs. All three answer the same questions."""

import hashlib
import shutil
from pathlib import Path

from measuring import demo

from tieout import demos
from tieout.warehouse.connection import connect

SIZES = {"small": "A hundredth of the demo", "receivables": "The receivables demo", "large": "Ten times the demo"}
RECIPE = Path(demos.__file__).parent / "receivables"
_COPIES = 10
_ID_GAP = 10_000_000


def workspace(size: str, kept: Path) -> Path:
    """With no threads, memory or predictors. It is generated again only when its recipe has changed."""
    folder, stamp = kept / size, kept / f"{size}.recipe"
    sources = (Path(__file__), RECIPE.parent / "macros.sql", RECIPE / "generate.sql")
    recipe = hashlib.sha256(b"".join(each.read_bytes() for each in sources)).hexdigest()
    if not (folder.exists() and stamp.exists() and stamp.read_text() == recipe):
        stamp.unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        _generate(size, folder)
        stamp.write_text(recipe)
    shutil.copytree(RECIPE / "workspace", folder, dirs_exist_ok=True)
    shutil.rmtree(folder / ".tieout" / "predictors", ignore_errors=True)
    for state in folder.glob(".tieout/state.db*"):
        state.unlink()
    return folder


def clear_cache(folder: Path) -> None:
    shutil.rmtree(folder / ".tieout" / "cache", ignore_errors=True)


def _generate(size: str, into: Path) -> None:
    (into / "data").mkdir(parents=True)
    with demo("receivables") as source, connect() as db:
        files = sorted(source.glob("data/*.parquet"))
        for file in files:
            db.read_parquet(str(file)).create_view(file.stem)
        for file in files:
            rows = _resized(size, file.stem, db.table(file.stem).columns)
            db.sql(rows).write_parquet(str(into / "data" / file.name))


def _resized(size: str, table: str, columns: list[str]) -> str:
    if size == "small":
        kept = "customer_id % 100 = 0"
        if "customer_id" not in columns:
            kept = f"invoice_id IN (SELECT invoice_id FROM invoices WHERE {kept})"
        return f"FROM {table} WHERE {kept} ORDER BY 1"
    copies = [f"FROM {table}"]
    for copy in range(1, _COPIES if size == "large" else 1):
        changes = [f"{each} + {copy * _ID_GAP} AS {each}" for each in columns if each.endswith("_id")]
        changes += [f"{each} || ' {copy + 1}' AS {each}" for each in columns if each.endswith("_name")]
        copies.append(f"SELECT * REPLACE ({', '.join(changes)}) FROM {table}")
    return " UNION ALL ".join(copies)
