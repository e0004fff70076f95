"""Generating the receivables demo, and compiling and running its usual queries.

Run: python benchmarks/demo_queries.py
"""

import tempfile
import timeit
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median

from tieout.demos import generate
from tieout.semantic import query as q
from tieout.semantic.compiler import compile_query
from tieout.semantic.config import apply_config, load_config
from tieout.semantic.inference import infer
from tieout.settings import Settings
from tieout.warehouse import Warehouse

NAME, SEGMENT, OVERDUE = (q.Column("customers", name) for name in ("customer_name", "segment", "overdue_balance"))
BUCKET, MONTH = q.Column("invoices", "aging_bucket"), q.TimeBucket("month", q.Column("invoices", "invoice_date"))
BILLED, PAID = (q.Aggregate("sum", table, q.Column(table, "amount")) for table in ("invoices", "payments"))
ON_HOLD = q.All((q.Meets("overdue_account"), q.Compare(">", OVERDUE, q.Value(50_000)), q.Meets("credit_hold")))
QUERIES = {
    "DSO": q.Query("invoices", (q.Metric("dso"),)),
    "Overdue balance by aging bucket": q.Query("invoices", (BUCKET, q.Metric("overdue_balance")), group_by=(BUCKET,)),
    "Credit holds above $50k": q.Query("customers", (NAME, OVERDUE), ON_HOLD, order=(q.Sort(OVERDUE, True),)),
    "Invoiced by month": q.Query("invoices", (MONTH, BILLED), group_by=(MONTH,)),
    "Invoiced and paid by segment": q.Query("invoices", (SEGMENT, BILLED, PAID), group_by=(SEGMENT,)),
    "Invoices to write off": q.Query("invoices", (q.Column("invoices", "invoice_id"),), q.Meets("write_off")),
}


def median_ms(work: Callable[[], object], runs: int) -> float:
    return median(timeit.repeat(work, number=1, repeat=runs)) * 1000


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        print(f"Generating: {median_ms(partial(generate, 'receivables', root), 1) / 1000:.1f} s")
        with closing(Warehouse(root, Settings())) as warehouse:
            warehouse.refresh()
            model = apply_config(load_config(root), infer(warehouse), warehouse)
            for name, query in QUERIES.items():
                compiling = median_ms(partial(compile_query, query, model), 101)
                running = median_ms(partial(warehouse.run, compile_query(query, model)), 9)
                print(f"{name:<36}compile {compiling:5.2f} ms   run {running:4.0f} ms")


if __name__ == "__main__":
    main()
