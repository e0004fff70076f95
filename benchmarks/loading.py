"""Time opening a workspace, beside DuckDB's own reader.

    python benchmarks/loading.py csv 100 1000     # one clean CSV file of each size, in MB
    python benchmarks/loading.py tables 500       # a folder of small CSV files

Each figure comes from a fresh process and includes importing DuckDB. Memory is that process's peak.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path
from string import ascii_lowercase

import duckdb

BYTES_PER_ROW = 85
ROWS = """
SELECT n AS invoice_id, 'C' || hash(n) % 50000 AS customer, DATE '2020-01-01' + (hash(n, 1) % 1500)::INT AS issued,
    (hash(n, 2) % 1000000 / 100)::DECIMAL(10, 2) AS amount, hash(n, 3) % 20 AS quantity,
    ['open', 'paid', 'void'][1 + (hash(n, 4) % 3)::INT] AS status, hash(n, 5) % 2 = 0 AS disputed,
    'note ' || md5(n::VARCHAR) AS note
FROM range({rows}) AS numbers(n)
"""
MEASURE = """
import json, pathlib, resource, sys, time
folder = pathlib.Path(sys.argv[1])
{imports}
started, cpu = time.perf_counter(), time.process_time()
{work}
seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
print(json.dumps([seconds, cpu, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024]))
"""
TIEOUT = "from tieout import Workspace"
OPEN = "workspace = Workspace.open(folder)"
CREATE = """import duckdb
with duckdb.connect({database}) as db:
    db.execute("SET enable_progress_bar = false")
    db.execute("CREATE TABLE t AS FROM read_csv(?)", [str(folder / "invoices.csv")])"""


def measure(label: str, folder: Path, work: str, imports: str = "") -> None:
    script = MEASURE.format(imports=imports, work=work)
    output = subprocess.run([sys.executable, "-c", script, folder], check=True, stdout=subprocess.PIPE).stdout
    seconds, cpu, megabytes = json.loads(output)
    print(f"  {label:<26}{seconds:8.3f} s{cpu:9.3f} s of CPU{megabytes:8,.0f} MB")


def measure_tieout(folder: Path) -> None:
    measure("tieout, first opening", folder, OPEN, TIEOUT)
    measure("tieout, reopening", folder, OPEN, TIEOUT)
    measure("tieout, import, reopening", folder, f"{TIEOUT}; {OPEN}")
    refresh = "assert not workspace._knowledge.load_files().unreadable"
    measure("tieout, refresh", folder, refresh, f"{TIEOUT}; {OPEN}")


def one_large_file(folder: Path, megabytes: int) -> None:
    duckdb.sql(ROWS.format(rows=megabytes * 10**6 // BYTES_PER_ROW)).write_csv(str(folder / "invoices.csv"))
    print(f"One CSV file of {(folder / 'invoices.csv').stat().st_size / 10**6:,.0f} MB")
    measure("DuckDB, in memory", folder, CREATE.format(database=""))
    measure("DuckDB, to a file", folder, CREATE.format(database="folder / '.baseline'"))
    measure_tieout(folder)


def many_small_files(folder: Path, count: int) -> None:
    rows = duckdb.sql(ROWS.format(rows=100))
    for _, letters in zip(range(count), product(ascii_lowercase, repeat=3), strict=False):
        rows.write_csv(str(folder / f"table{''.join(letters)}.csv"))
    print(f"{count:,} CSV files of 100 rows")
    measure_tieout(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kind", choices=["csv", "tables"])
    parser.add_argument("sizes", type=int, nargs="+")
    arguments = parser.parse_args()
    for size in arguments.sizes:
        with tempfile.TemporaryDirectory() as folder:
            (one_large_file if arguments.kind == "csv" else many_small_files)(Path(folder), size)


if __name__ == "__main__":
    main()
