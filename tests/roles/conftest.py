"""A workspace in which everything that the role `west` may not see is marked."""

import csv
import random
import re
from datetime import date, timedelta

import pytest

from tieout import Workspace
from tieout.access import Principal

MARKS = re.compile(r"zanzibar|quokka|7[, ]?777[, ]?7\d\d|777\.\d+[mk]|2019-|credit.limit|payroll|salary", re.IGNORECASE)
"""Hidden texts, amounts and dates, and the names of hidden columns, tables and documents."""

CONFIG = """
as_of: 2025-12-31
tables:
  customers:
    columns:
      headroom: {sql: credit_limit - 100, description: what is left of the credit limit}
      billed: {sql: (SELECT sum(amount) FROM invoices WHERE invoices.customer_id = customers.customer_id)}
      tier: {values: [Gold, Silver, Zanzibar Elite]}
relationships:
  - {from: invoices.customer_id, to: customers.customer_id}
metrics:
  billings: {table: invoices, sql: sum(amount), additive: true}
  quokka_exposure: {table: customers, sql: sum(headroom)}
rules:
  large: {table: invoices, where: amount > 400, source: policies/invoicing.md, quote: An invoice over $400 is large.}
  stretched: {table: customers, where: billed > credit_limit}
  watched: {table: invoices, where: amount > 450, source: board/zanzibar.md, quote: Watch each quokka over $450.}
predictors: [invoices.late, customers.credit_limit]
roles:
  west:
    tables: [customers, invoices, payments, products]
    hide: [customers.credit_limit]
    rows:
      customers: region = 'West'
    standalone: [products]
    documents: [policies]
  collector:
    tables: [customers, invoices]
    columns: {customers: [customer_id, name, collector]}
    rows:
      customers: collector = current_user
"""
DOCUMENTS = {
    "policies/invoicing.md": "# Invoicing\n\n## Size\n\nAn invoice over $400 is large.\n\n"
    "## Refunds\n\nA refund is paid within 14 days of the request.\n",
    "board/zanzibar.md": "# Zanzibar\n\n## Watch list\n\nWatch each quokka over $450.\n\n"
    "## Bonus\n\nThe director's bonus is $7,777,701, paid in Zanzibar every March.\n",
    "board/quokka.pdf": "not a PDF",
}
NAMES = ["Acme", "Birch", "Cedar", "Dune", "Elm", "Fjord", "Grove", "Heath"]


def write_csv(path, header, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header.split(), *rows])


def write_workspace(root):
    chance = random.Random(1)
    west = [
        (n, f"{name} Ltd", "West", ["Gold", "Silver"][n % 2], ["ann", "bo"][n > 3]) for n, name in enumerate(NAMES, 1)
    ]
    east = [(n, f"Zanzibar {NAMES[n - 9]}", "Quokka Coast", "Zanzibar Elite", "quokka") for n in range(9, 17)]
    customers = [(*row, 7_777_700 + row[0]) for row in west + east]
    invoices, payments = [], []
    for number in range(1, 961):
        customer = number % 16 + 1
        hidden = customer > 8
        day = date(2024, 1, 1) + timedelta(chance.randrange(730))
        amount = chance.randrange(50, 500)
        channel = chance.choice(["Post", "Web", "Zanzibar Dhow"][: 2 + hidden])
        late = chance.random() < (0.15 if channel == "Web" else 0.7)
        if hidden and number < 50:
            day, amount = date(2019, 3, 1), 7_777_700 + number
        invoices.append((number, customer, number % 3 + 1, day, amount, channel, late))
        payments.append((5_000 + number, number, day, amount, "Quokka Pay" if hidden else "Card"))
    write_csv(root / "customers.csv", "customer_id name region tier collector credit_limit", customers)
    write_csv(root / "invoices.csv", "invoice_id customer_id product_id invoice_date amount channel late", invoices)
    for year in (2024, 2025):
        rows = [row for row in payments if max(row[2].year, 2024) == year]
        write_csv(root / f"payments_{year}.csv", "payment_id invoice_id paid_on amount method", rows)
    write_csv(root / "products.csv", "product_id product_name", enumerate(["Bolt", "Nut", "Washer"], 1))
    write_csv(root / "payroll.csv", "employee salary", [("Quokka Jones", 7_777_750), ("Zanzibar Li", 7_777_760)])
    (root / "zanzibar_plans.xlsx").write_text("not a workbook")
    for name, text in {**DOCUMENTS, "tieout.yaml": CONFIG}.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text)


@pytest.fixture(scope="package")
def owner(tmp_path_factory):
    root = tmp_path_factory.mktemp("marked")
    write_workspace(root)
    with Workspace.open(root) as workspace:
        yield workspace


@pytest.fixture(scope="package")
def west(owner):
    return owner.acting_for(Principal("wendy", "west"))


@pytest.fixture(scope="session")
def leaks():
    """The marks in what was shown, but for those that the asker had typed."""

    def found(shown, typed=""):
        text = shown.model_dump_json() if hasattr(shown, "model_dump_json") else str(shown)
        text = re.sub(r"\b[0-9a-f]{24,}\b|\d\.\d{7,}", "", text)
        return (
            {mark.lower() for mark in MARKS.findall(text)}
            - {mark.lower() for mark in MARKS.findall(typed)}
            - {
                "credit limit" * ("credit_limit" in typed),
            }
        )

    return found
