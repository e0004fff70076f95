"""Time answers on the receivables demo for the owner, and for a role that sees one region's customers.

python benchmarks/roles.py
"""

from statistics import median

from measuring import demo, timed

from tieout import Workspace
from tieout.access import Principal

ROLE = """
roles:
  regional:
    tables: "*"
    hide: [customers.payment_terms_days]
    rows:
      customers: region = '{}'
    documents: "*"
"""
QUESTIONS = (
    "overdue balance by aging bucket",
    "total invoice amount by customer",
    "payment amount by month",
    "which accounts should go on credit hold?",
    "When can we write off an invoice?",
)
RUNS = 15


def elapsed_ms(workspace: Workspace, question: str) -> float:
    ms, answer = timed(workspace.ask, question)
    assert answer.status == "answered", answer.text
    return ms


def main() -> None:
    with demo("receivables") as folder, Workspace.open(folder) as owner:
        [[region]] = owner.sql("SELECT mode(region) FROM customers").rows
        with (folder / "tieout.yaml").open("a") as config:
            config.write(ROLE.format(region))
        regional = owner.acting_for(Principal("someone", "regional"))
        for question in QUESTIONS:
            owner.ask(question)
        print(f"{elapsed_ms(regional, QUESTIONS[0]):7,.0f} ms  the role's first answer")
        shown, every = (each.sql("SELECT count(*) FROM invoices").rows[0][0] for each in (regional, owner))
        print(f"The role sees {shown:,} of {every:,} invoices.\n  owner       role")
        for question in QUESTIONS:
            whole, part = (median(elapsed_ms(each, question) for _ in range(RUNS)) for each in (owner, regional))
            print(f"{whole:7,.0f} ms {part:7,.0f} ms  {question}")


if __name__ == "__main__":
    main()
