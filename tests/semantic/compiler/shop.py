"""Pieces of queries about the shop in conftest.py."""

from datetime import date

from tieout.semantic import query as q

CUSTOMER, NAME, COUNTRY = (q.Column("customers", name) for name in ("id", "name", "country"))
AMOUNT, ISSUED = q.Column("invoices", "amount"), q.Column("invoices", "issued")
METHOD = q.Column("payments", "method")
MONTH = q.TimeBucket("month", ISSUED)
INVOICES = q.Aggregate("count", "invoices")
BILLED = q.Aggregate("sum", "invoices", AMOUNT)
PAID = q.Aggregate("sum", "payments", q.Column("payments", "amount"))
DISPUTED = q.Compare("=", q.Column("invoices", "disputed"), q.Value("Yes"))
Q3 = q.During(ISSUED, date(2024, 7, 1), date(2024, 10, 1))


def by(groups, *measures, **more):
    return q.Query("invoices", (*groups, *measures), group_by=groups, **more)
