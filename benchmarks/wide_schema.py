"""Time questions on a workspace of 500 tables with 15 columns each.

    python benchmarks/wide_schema.py

Every table has the same column names and the same stored values, which is the hardest case for linking.
"""

import random
import sqlite3
import statistics
import tempfile
import time
from contextlib import closing
from itertools import product
from pathlib import Path

from tieout import Workspace

AREAS = ["retail", "export", "online", "partner", "fleet", "dental", "marine", "solar", "student", "garden"]
AREAS += ["studio", "harbor", "winter", "medical", "legal", "sport", "travel", "energy", "music", "farm"]
THINGS = ["order", "invoice", "claim", "ticket", "booking", "shipment", "contract", "payment", "refund", "quote"]
THINGS += ["lease", "permit", "visit", "repair", "grant", "loan", "audit", "review", "transfer", "license"]
THINGS += ["survey", "project", "delivery", "deposit", "voucher"]
QUESTIONS = [
    "how many {rows} are there",
    "total amount of {rows} by region",
    "average score of open {rows} in 2024",
    "top 3 channels by total amount of {rows}",
    "monthly amount of {rows} in the North",
    "how many {rows} are urgent and have a quantity over 5",
]


def write_tables(file: Path, chance: random.Random) -> list[str]:
    names = [f"{area}_{thing}" for area, thing in product(AREAS, THINGS)]
    with closing(sqlite3.connect(file)) as database:
        for parent, name in zip([names[0], *names], names, strict=False):
            database.execute(
                f"CREATE TABLE {name} (id INTEGER PRIMARY KEY, {parent}_id INTEGER, name, region, status, channel, "
                "category, owner, amount, fee, quantity, score, is_urgent, created_date, closed_date)"
            )
            rows = [
                (
                    *(n, chance.randint(1, 40), f"{name} {n}", chance.choice(["North", "South", "East", "West"])),
                    *(chance.choice(["Open", "Closed"]), chance.choice(["Web", "Phone", "Shop", "Mail"])),
                    *(chance.choice(["Basic", "Plus"]), chance.choice(["Ann Lee", "Raj Rao"])),
                    *(chance.randint(1, 9999) / 10, chance.randint(1, 99) / 10, chance.randint(1, 9)),
                    *(chance.randint(1, 5), chance.randint(0, 1), f"2024-{chance.randint(1, 12):02}-15", "2025-01-20"),
                )
                for n in range(1, 41)
            ]
            database.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * 15)})", rows)
        database.commit()
    return names


def main() -> None:
    chance = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        names = write_tables(Path(folder, "wide.sqlite"), chance)
        started = time.perf_counter()
        with Workspace.open(folder) as workspace:
            workspace.ask("how many retail orders are there")
            print(f"first answer, loading included: {time.perf_counter() - started:.1f} s")
            asked = [
                text.format(rows=f"{name.replace('_', ' ')}s")
                for name in chance.sample(names, 10)
                for text in QUESTIONS
            ]
            answers = [workspace.ask(question) for question in asked]
    times = [answer.elapsed_ms for answer in answers]
    answered = sum(answer.status == "answered" for answer in answers)
    print(
        f"{answered} of {len(answers)} answered; median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms"
    )


if __name__ == "__main__":
    main()
