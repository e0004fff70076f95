"""Three small businesses, as tables in DuckDB from which their files are written."""

from datetime import date, timedelta
from random import Random

FIRMS = "Alder Birchwood Corvid Dunmore Elmhurst Foxglove Garnet Halcyon Ibis Juniper Kestrel Larkspur Marlin Nettle"
GOODS = {
    "Furniture": ["Oak Desk", "Task Chair", "Bookcase", "Coat Stand"],
    "Lighting": ["Floor Lamp", "Pendant", "Lantern"],
    "Stationery": ["Notebook", "Fountain Pen", "Stapler"],
}
FIRST_NAMES = "Ana Ben Chloe Dev Elif Femi Greta Hugo Ines Jonas"
LAST_NAMES = "Okafor Lindqvist Moreau Tanaka"


def wholesaler(database):
    """camelCase names, no stored revenue, and no table of orders: only their lines."""
    random = Random(1)
    regions, segments = ["North", "South", "East", "West"], ["Retail", "Government", "Education"]
    customers = [
        (101 + n, f"{firm} Ltd", random.choice(regions), segments[n % 3], 500 * limit)
        for n, (firm, limit) in enumerate(zip(FIRMS.split(), random.sample(range(2, 60), 14), strict=True))
    ]
    goods = [(name, category) for category, names in GOODS.items() for name in names]
    products = [(1 + n, *good, round(random.uniform(5, 200), 2), int(n % 4 == 1)) for n, good in enumerate(goods)]
    lines = []
    for order in range(5001, 5121):
        day = date(2022, 1, 3) + timedelta(days=round((order - 5001) * 9.17))
        shipped = None if order % 11 == 0 else day + timedelta(days=random.randint(1, 9))
        customer, channel = random.choice(customers[:-2])[0], random.choice(["Web", "Phone", "Store"])
        for product in random.sample(products[:-1], random.randint(1, 3)):
            quantity, discount = random.randint(1, 20), random.choice([0, 0, 0.05, 0.1])
            lines.append((order, customer, product[0], day, shipped, channel, quantity, product[3], discount))
    invoices = []
    for n in range(90):
        day = date(2022, 1, 10) + timedelta(days=12 * n)
        paid = None if n % 7 == 3 else min(day + timedelta(days=random.randint(5, 50)), date(2024, 12, 30))
        late = max(0, (paid - day).days - 30) if paid else 0
        amount, disputed = round(random.uniform(50, 4000), 2), random.choice(["Yes", "No", "No", "No"])
        invoices.append((f"INV-{n + 1:03}", random.choice(customers[:-1])[0], day, paid, amount, disputed, late))
    fill(database, "customers", "CustomerID, CustomerName, Region, Segment, CreditLimit", customers)
    fill(database, "products", "ProductID, ProductName, Category, ListPrice, Discontinued", products)
    columns = "OrderID, CustomerID, ProductID, OrderDate, ShipDate, Channel, Quantity, UnitPrice, Discount"
    fill(database, "order_lines", columns, lines)
    columns = "InvoiceNumber, CustomerID, InvoiceDate, PaidDate, InvoiceAmount, Disputed, DaysLate"
    fill(database, "invoices", columns, invoices)


def helpdesk(database):
    """Abbreviated and prefixed names, and staff who report to one another."""
    random = Random(2)
    departments = [(10, "Support", "Leeds"), (20, "Engineering", "Porto"), (30, "Finance", "Leeds")]
    departments += [(40, "Marketing", "Oslo"), (50, "Legal", "Oslo")]
    names = [f"{first} {last}" for last in LAST_NAMES.split() for first in FIRST_NAMES.split()]
    staff = []
    for n, (name, salary) in enumerate(zip(names, random.sample(range(30_000, 120_000, 250), 40), strict=True), 1):
        hired = date(2018, 1, 8) + timedelta(days=random.randint(0, 2300))
        left = hired + timedelta(days=random.randint(60, 150)) if n % 6 == 0 else None
        manager = None if n == 1 else 1 if n < 5 else random.choice([2, 2, 2, 3, 3, 4])
        title, department = random.choice(["Analyst", "Technician", "Designer"]), random.choice([10, 10, 20, 30, 40])
        staff.append((n, name, department, manager, title, salary, hired, left, random.choice("YNN")))
    tickets = []
    for n in range(150):
        opened = date(2023, 1, 2) + timedelta(days=round(540 * (n / 149) ** 0.8))
        closed = None if n % 8 == 5 or n > 145 else opened + timedelta(days=random.randint(0, 12))
        priority, topic = random.choice(["Low", "Normal", "Urgent"]), random.choice(["Network", "Printer", "Password"])
        hours, escalated = round(random.uniform(0.5, 9), 1), int(random.random() < 0.3)
        tickets.append((7001 + n, random.randint(5, 34), opened, closed, priority, topic, hours, escalated))
    fill(database, "tbl_dept", "dept_id, dept_nm, city", departments)
    columns = "emp_id, emp_nm, dept_id, mgr_id, job_title, salary_amt, hire_dt, term_dt, is_remote"
    fill(database, "tbl_emp", columns, staff)
    columns = "ticket_id, emp_id, opened_dt, closed_dt, priority, topic, hrs_spent, escalated_flg"
    fill(database, "tbl_ticket", columns, tickets)


def lender(database):
    """One wide sheet with rates, flags and gaps, and a weekly reading of each vault."""
    random = Random(3)
    loans = []
    for n in range(160):
        start = date(2023, 1, 4) + timedelta(days=4 * n)
        amount, age = 500 * random.randint(4, 80), random.randint(21, 69)
        status = random.choice(["Current", "Current", "Denied", "Not Started"])
        fee = None if n % 5 == 0 else random.randint(20, 300)
        kind = (random.choice(["Ohio", "Texas", "Utah"]), random.choice(["Card", "Cheque"]), status)
        terms = (round(random.uniform(3, 15), 2), random.choice([36, 60]), fee, random.randint(0, 90))
        flags = (random.choice("YNNN"), random.choice("YN"), random.choice(["Male", "Female"]))
        loans.append((9001 + n, start, amount, round(amount * random.random(), 2), age, *kind, *terms, *flags))
    columns = "loan_no, start_dt, loan_amt, current_balance, age, property_state, payment, loan_status, int_rate"
    fill(database, "loan_book", f"{columns}, term_mths, setup_fee, penalty_amt, defaulted, insured, gender", loans)
    weeks = [date(2024, 1, 5) + timedelta(weeks=n) for n in range(20)]
    readings = [(day, vault, random.randint(100, 900)) for day in weeks for vault in ("Upper", "Lower")]
    fill(database, "vaults", "snapshot_date, vault, coins_on_hand", readings)


def fill(database, table, columns, rows):
    def literal(value):
        if isinstance(value, date):
            return f"DATE '{value}'"
        return "NULL" if value is None else f"{value}e0" if isinstance(value, float) else repr(value)

    values = ", ".join(f"({', '.join(map(literal, row))})" for row in rows)
    database.execute(f"CREATE TABLE {table} AS FROM (VALUES {values}) AS given({columns})")


def write_files(database, folder):
    for (table,) in database.execute("SHOW TABLES").fetchall():
        database.table(table).write_csv(str(folder / f"{table}.csv"))


BUSINESSES = {"wholesaler": wholesaler, "helpdesk": helpdesk, "lender": lender}
VIEWS = {
    "wholesaler": """CREATE VIEW sales AS SELECT *, Quantity * UnitPrice * (1 - Discount) AS revenue
        FROM order_lines JOIN customers USING (CustomerID) JOIN products USING (ProductID)""",
    "helpdesk": "CREATE VIEW staff AS FROM tbl_emp JOIN tbl_dept USING (dept_id)",
    "lender": "CREATE VIEW loans AS FROM loan_book",
}
"""Shorthand for the expected SQL. The workspaces do not have these."""
