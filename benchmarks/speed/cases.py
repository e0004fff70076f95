"""The demo's own questions: each answer beside its SQL alone, and from a new process."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from measuring import Timed

from speed.interfaces import Cli, Failed, Interface, Python

MORE = (
    "Which overdue accounts above $50k should go on credit hold this week, and what's the rule?",
    "overdue balance by aging bucket",
    "total invoice amount by customer",
    "list the invoices",
)
"""The demo's first questions, and two with results too long to be shown whole."""
_WARM_UP = (
    "total promised amount by status",
    "What does the policy say about reminders?",
    "Forecast revenue for the next 2 months",
)
"""They load what a process loads once, and are not among those that are timed."""


def beside_sql(folder: Path, runs: int) -> Iterator[dict[str, Any]]:
    """Through Python, which never reuses a result. Answer and SQL take turns, so that both meet the same load."""
    with Python(folder) as python:
        python.call("search", "reminders")
        for question in _WARM_UP:
            python.call("ask", question)
        for case in _cases(folder):
            first, answer = _ask(python, case)
            statements = list(dict.fromkeys(table["sql"] for table in answer["tables"] if table["sql"]))
            python.call("sql_alone", statements)
            pairs = [(_ask(python, case).ms, python.call("sql_alone", statements).ms) for _ in range(runs)]
            yield {
                "question": case["question"],
                "status": answer["status"],
                "route": answer["route"],
                "first_ms": first,
                "ms": [whole for whole, _ in pairs],
                "sql_ms": [alone for _, alone in pairs if statements],
            }


def in_new_processes(folder: Path, every: int) -> Iterator[dict[str, Any]]:
    with Cli(folder) as cli:
        for case in [each for each in _cases(folder) if "before" not in each][::every]:
            yield {"question": case["question"], "ms": [_ask(cli, case).ms]}


def _cases(folder: Path) -> list[dict[str, Any]]:
    cases = yaml.safe_load((folder / "cases.yaml").read_text(encoding="utf-8"))["cases"]
    return cases + [{"question": each} for each in MORE]


def _ask(interface: Interface, case: dict[str, Any]) -> Timed:
    thread = []
    for earlier in case.get("before", ()):
        thread = [interface.call("ask", earlier, *thread).result["thread_id"]]
    asked = interface.call("ask", case["question"], *thread)
    if asked.result["status"] == "failed":
        raise Failed(f"{case['question']}: {asked.result['text']}")
    return asked
