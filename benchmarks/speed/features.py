"""What is timed. Each call's reply is checked, so that a quick refusal is never taken for a quick answer.

A server reuses a result whose SQL it has run before, so what is asked varies with the number of the run.
"""

import calendar
import random
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from string import ascii_lowercase
from typing import Any

from measuring import PROJECT

from speed.interfaces import USERS, Failed, Interface

TARGET = "customers.credit_limit"
PARSED = "total invoice amount by product line for invoices over ${}"
VERIFIED = "average invoice amount by product line for invoices over ${}"
LISTED = "list the invoices over ${}"
SQL = "SELECT product_line, sum(amount) AS total FROM invoices WHERE amount > {} GROUP BY 1 ORDER BY 2 DESC"
POLICY = (
    "When can we write off an invoice?",
    "Who can approve a write-off of $20,000?",
    "When is a payment plan in default?",
    "What does the policy say about releasing a credit hold?",
)
CROWD = (
    "top {} customers by overdue balance",
    PARSED,
    LISTED,
    "Which overdue accounts above ${} should go on credit hold?",
)


@dataclass(frozen=True)
class Feature:
    label: str
    call: str
    arguments: Callable[[int], tuple[Any, ...]]
    """For each run."""
    expects: Mapping[str, Any] = field(default_factory=dict)
    """Fields of the reply. `...` stands for anything that is not empty."""
    about: str = ""
    """A question to ask first. Its answer's id is the call's first argument."""
    needs: str = ""

    def time(self, interface: Interface, run: int) -> float:
        first = [interface.call("ask", self.about).result["id"]] if self.about else []
        ms, reply = interface.call(self.call, *first, *self.arguments(run))
        for name, wanted in self.expects.items():
            if not (reply.get(name) if wanted is ... else reply.get(name) == wanted):
                raise Failed(f"Its {name} is {reply.get(name)!r}. {reply.get('text', '')}")
        return ms


def _asking(label: str, question: Callable[[int], str], route: str = "parser", needs: str = "", **more: Any) -> Feature:
    expects = {"status": "answered", "route": route, **(more or {"tables": ...})}
    return Feature(label, "ask", lambda run: (question(run),), expects, needs=needs)


def _unheard_of(run: int) -> str:
    """Memory misses it and the parser declines it, as with any question that reaches a model."""
    return f"Size up the product lines for Zq{''.join(random.choices(ascii_lowercase, k=8))}"


def _why(run: int) -> str:
    return f"Why did collections change in {calendar.month_name[run % 12 + 1]} {2025 + run // 12}?"


def _policy(run: int) -> str:
    return POLICY[run % len(POLICY)]


def _crowd(run: int) -> tuple[list[str]]:
    return ([each.format(500 + USERS * run + user) for user in range(USERS) for each in CROWD],)


def _scoring(label: str, request: Callable[[int], dict[str, Any]]) -> Feature:
    return Feature(
        label, "predict", lambda run: ({"target": TARGET, **request(run)},), {"predictions": ...}, needs="predictor"
    )


def _export(label: str, kind: str, question: str) -> Feature:
    return Feature(label, "export", lambda run: (kind,), {"bytes": ...}, about=question)


FEATURES = {
    "sql": Feature("Guarded SQL", "sql", lambda run: (SQL.format(100 + run),), {"rows": ...}),
    "parser": _asking("Ask: parser", lambda run: PARSED.format(200 + run)),
    "repeat": _asking("Ask: parser, the same question again", lambda run: PARSED.format(199)),
    "rows": _asking("Ask: parser, 1,000 rows", lambda run: LISTED.format(400 + run)),
    "memory": _asking("Ask: memory", lambda run: VERIFIED.format(300 + run), "memory", "verified"),
    "model": _asking("Ask: model, scripted", _unheard_of, "model", "model", tables=..., figures=...),
    "documents": _asking("Ask: documents", _policy, citations=...),
    "search": Feature("Search", "search", lambda run: (_policy(run),), {"citations": ...}),
    "explain": _asking("Explain a change", _why),
    "forecast": _asking(
        "Forecast", lambda run: f"Forecast total payment amount over ${100 + run} for the next 3 months"
    ),
    "train": Feature("Train on the customers", "train", lambda run: (TARGET,), {"metrics": ...}),
    "predict": _scoring("Predict one customer", lambda run: {"key": 10_100 + 100 * run}),
    "predict-ask": _asking(
        "Predict a case described in words",
        lambda run: f"Predict the credit limit of a Distributor in the Midwest with {30 + run} days payment terms",
        needs="predictor",
    ),
    "rank": _scoring("Predict and rank all", lambda run: {"top": 10}),
    "csv": _export("Export a month's invoices, CSV", "csv", "list the invoices in June 2026"),
    "xlsx": _export("Export a week's invoices, xlsx", "xlsx", "list the invoices last week"),
    "crowd": Feature(f"{USERS} users at once, {len(CROWD)} questions each", "crowd", _crowd, {"unanswered": []}),
    "help": Feature("`tieout --help`", "help", lambda run: ()),
}


@contextmanager
def scripted_model() -> Iterator[dict[str, str]]:
    """The settings for a model on loopback that replies at once: with one query, then with a figure from its result."""
    sys.path.append(str(PROJECT / "tests"))
    from mock_models import serving_mock

    amounts = count(400)

    def reply(request: Any) -> Any:
        if not request.results:
            return "sql", {"sql": SQL.format(next(amounts)), "purpose": "Invoiced by product line"}
        return "There are 5 product lines, and Packaging leads them [r1]."

    with serving_mock() as mock:
        mock.script(reply)
        yield {
            "TIEOUT_MODEL": "openai:main",
            "OPENAI_BASE_URL": f"{mock.url}/v1",
            "OPENAI_API_KEY": "made-up-key",
            "no_proxy": "127.0.0.1",
        }
