"""A small shop, and its figures worked out without tieout."""

import csv
import random

MARKUP = "<img src=/planted.png onerror=alert(1)> **bold** ![x](/planted.png)"
QUOTE = "An order above 900 dollars needs a second signature."
CUSTOMERS = ["Acme Ltd", "Birch & Co", "Cobalt Works", "Dunmore Farms", "Elm Street Deli", MARKUP]
POLICY = f"""# Ordering policy

## Delivery

{"Parcels 📦 leave the depot every working day. " * 60}

## Approval

{QUOTE}

## Notices

Staff have seen `{MARKUP}` in letters.
"""
CONFIG = f"""
tables:
  orders:
    columns:
      amount: {{unit: $}}
metrics:
  takings: {{table: orders, sql: sum(amount), unit: $}}
rules:
  unsigned: {{table: orders, where: amount > 900, source: policy.md, quote: {QUOTE}}}
roles:
  west:
    tables: [orders]
    rows: {{orders: region = 'West'}}
"""


def _orders():
    chance = random.Random(1)
    for number in range(1, 1201):
        amount = chance.randrange(100, 100_000) / 100
        yield {
            "order_id": number,
            "region": chance.choice(["East", "North", "West"]),
            "customer": chance.choice(CUSTOMERS),
            "order_date": f"2025-{number % 12 + 1:02}-15",
            "amount": amount,
            "returned": "yes" if chance.random() < amount / 1200 else "no",
        }


ORDERS = list(_orders())


def total(**equal):
    return f"${sum(each['amount'] for each in ORDERS if equal.items() <= each.items()):,.2f}"


def write_shop(root):
    with (root / "orders.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, ORDERS[0])
        writer.writeheader()
        writer.writerows(ORDERS)
    (root / "policy.md").write_text(POLICY, encoding="utf-8")
    (root / "tieout.yaml").write_text(CONFIG)
    return root
