"""Small businesses, as tables in DuckDB from which their files are written."""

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


def collections(database):
    """Bills that can be paid in part, and the payments that say when. The last thing happened on 30 June 2024."""
    random, today = Random(4), date(2024, 6, 30)
    clients = [(1 + n, f"{firm} Ltd", "NS"[n % 2], 2000 * (2 + n % 5)) for n, firm in enumerate(FIRMS.split())]
    invoices, payments, calls = [], [], []
    for n in range(240):
        day, amount = today - timedelta(days=n), random.randint(200, 4000)
        paid_on, fate = day + timedelta(days=random.randint(5, 60)), random.choice("PPPHOOV")
        paid = {"P": amount, "H": amount // 2}.get(fate, 0) if paid_on <= today else 0
        left, settled = 0 if fate == "V" else amount - paid, paid_on if paid == amount else None
        status = "Void" if fate == "V" else "Settled" if settled else "Issued"
        client = random.choice(clients)[0]
        invoices.append((7000 + n, client, day, day + timedelta(days=30), amount, paid, left, status, settled))
        payments += [(len(payments) + 1, 7000 + n, paid_on, paid)] * bool(paid)
        calls += [(n, client, day, random.choice(["Y", "N", None, None]))] * (n % 3 == 0)
    fill(database, "customers", "customer_id, customer_name, zone, credit_limit", clients)
    columns = "invoice_no, customer_id, invoice_date, due_date, invoice_amount, amount_paid, open_balance, status"
    fill(database, "invoices", f"{columns}, paid_date", invoices)
    fill(database, "payments", "payment_id, invoice_no, payment_date, payment_amount", payments)
    fill(database, "calls", "call_id, customer_id, call_date, promise_kept", calls)


def books(database):
    """A ledger of debits and credits, a budget, and a bank statement with a running balance."""
    random = Random(5)
    accounts = [(4000, "Fees", "Revenue"), (6000, "Wages", "Expense"), (6100, "Travel", "Expense")]
    teams, entries, budget, statement, held = ["Design", "Legal", "Support"], [], [], [], 5000
    for n in range(150):
        (number, _, kind), amount = random.choice(accounts), random.randint(100, 9000)
        sides = (0, amount) if kind == "Revenue" else (amount, 0)
        entries.append((f"J{n}", date(2024, 1, 1) + timedelta(days=n), number, random.choice(teams), *sides))
    for month in range(1, 7):
        budget += [(date(2024, month, 1), each, 900, random.randint(700, 1200)) for each in ("Plant", "Office")]
    for n in range(60):
        held += (change := random.choice([-1, 1]) * random.randint(10, 400))
        statement.append((date(2024, 4, 1) + timedelta(days=n // 3 * 4), random.choice(["Card", "Wire"]), change, held))
    fill(database, "accounts", "account_no, account_name, account_type", accounts)
    fill(database, "journal", "entry_no, posting_date, account_no, department, debit, credit", entries)
    fill(database, "plans", "month, site, budget, actual", budget)
    fill(database, "statement", "date, channel, amount, balance", statement)


def cards(database):
    """Card transactions, the disputes over them, and members who come and go."""
    random = Random(6)
    members = []
    for n, name in enumerate(f"{first} {last}" for first in FIRST_NAMES.split() for last in LAST_NAMES.split()):
        joined = date(2022, 1, 1) + timedelta(days=17 * n)
        members.append((1 + n, name, random.randint(20, 70), joined, joined + timedelta(days=200) if n % 4 else None))
    transactions = []
    for n in range(400):
        day, channel = date(2024, 3, 1) + timedelta(days=random.randint(0, 19)), random.choice(["Online", "Till"])
        transactions.append((n, random.randint(1, 40), day, random.randint(5, 900), channel, int(n % 9 == 0)))
    disputes = [(n, 9 * n, random.choice(["Won", "Lost", "Pending"])) for n in range(40)]
    fill(database, "members", "member_id, member_name, age, join_date, cancel_date", members)
    fill(database, "transactions", "txn_id, member_id, txn_date, amount, channel, is_fraud", transactions)
    fill(database, "disputes", "dispute_id, txn_id, outcome", disputes)


def software(database):
    """Deals with an expected close date, subscriptions that end, and bills that only their payments say are paid."""
    random, today = Random(7), date(2024, 12, 20)
    deals, subscriptions, bills, payments = [], [], [], []
    for n in range(120):
        created = today - timedelta(days=5 * n)
        closes = created + timedelta(days=random.randint(20, 120))
        stage = "Proposal" if closes > today else random.choice(["Closed Won", "Closed Lost"])
        deals.append((n, random.choice(["Ana", "Ben"]), stage, 100 * random.randint(5, 90), created, closes))
        ended = created + timedelta(days=random.randint(30, 500))
        plan, breached = random.choice(["Basic", "Pro"]), random.choice("YNN")
        subscriptions.append((n, plan, 10 * random.randint(2, 60), created, ended if ended < today else None, breached))
        bills.append((n, created, created + timedelta(days=30), amount := 10 * random.randint(10, 90)))
        parts = range(random.choice([0, 1, 2, 2]))
        payments += [(2 * n + part, n, min(today, created + timedelta(days=20 + part)), amount // 2) for part in parts]
    fill(database, "deals", "deal_id, owner, stage, amount, created_date, close_date", deals)
    fill(database, "subscriptions", "subscription_id, plan, mrr, start_date, end_date, sla_breached", subscriptions)
    fill(database, "bills", "bill_id, bill_date, due_date, bill_amount", bills)
    fill(database, "payments", "payment_id, bill_id, payment_date, payment_amount", payments)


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
BUSINESSES |= {"collections": collections, "books": books, "cards": cards, "software": software}
VIEWS = {
    "wholesaler": """CREATE VIEW sales AS SELECT *, Quantity * UnitPrice * (1 - Discount) AS revenue
        FROM order_lines JOIN customers USING (CustomerID) JOIN products USING (ProductID)""",
    "helpdesk": "CREATE VIEW staff AS FROM tbl_emp JOIN tbl_dept USING (dept_id)",
    "lender": "CREATE VIEW loans AS FROM loan_book",
    "collections": """CREATE VIEW owing AS SELECT *, DATE '2024-06-30' - due_date AS days
        FROM invoices JOIN customers USING (customer_id) WHERE open_balance > 0""",
    "books": "CREATE VIEW ledger AS FROM journal JOIN accounts USING (account_no)",
    "cards": "CREATE VIEW daily AS SELECT member_id, txn_date, count(*) AS n FROM transactions GROUP BY ALL",
    "software": """CREATE VIEW owing AS SELECT *,
        bill_amount - coalesce((SELECT sum(payment_amount) FROM payments WHERE bill_id = bills.bill_id), 0) AS owed
        FROM bills""",
}
"""Shorthand for the expected SQL. The workspaces do not have these."""
