"""What the parser makes of a question."""

from dataclasses import dataclass
from typing import Literal

from tieout.semantic.model import Rule
from tieout.semantic.query import Filter, Query

ChartKind = Literal["bar", "line", "area", "pie", "scatter", "none"]
SURE = 0.8
"""A reading with this much confidence is weighed against nothing else."""


@dataclass(frozen=True)
class Understood:
    query: Query
    confidence: float
    assumptions: tuple[str, ...] = ()
    """Sentences for the reading, on what the question left open: 'Read "invoces" as invoices.'"""
    chart: ChartKind | None = None
    """The kind asked for, if any."""


@dataclass(frozen=True)
class Ambiguous:
    """Readings that are about as likely as each other and give different results."""

    choices: tuple[Understood, ...]
    amends: bool = False
    """See NotUnderstood."""


@dataclass(frozen=True)
class NotUnderstood:
    reason: str
    """Names what was not understood, and the nearest things that the workspace does have."""
    coverage: float = 0.0
    """The share of the question's meaningful words that name something in the data."""
    amends: bool = False
    """It only tried to change the last answer, which the next question may therefore still build on."""


@dataclass(frozen=True)
class WhyRule:
    """Asks whether, or why, particular rows meet a rule."""

    rule: str
    rows: Filter


@dataclass(frozen=True)
class Taught:
    """Defines a word, to hold for the workspace from now on."""

    rule: Rule


@dataclass(frozen=True)
class SmallTalk:
    kind: Literal["greeting", "thanks", "help"]


@dataclass(frozen=True)
class ChangeRequest:
    """Asks for the data to be changed."""


Outcome = Understood | Ambiguous | NotUnderstood | WhyRule | Taught | SmallTalk | ChangeRequest
