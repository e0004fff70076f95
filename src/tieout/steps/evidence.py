"""What steps bring back."""

from dataclasses import dataclass
from typing import Any

from tieout.answer import Citation, Table
from tieout.documents import Findings
from tieout.semantic.query import Query
from tieout.steps.digest import Digest
from tieout.steps.shape import Shape
from tieout.warehouse.rows import Rows


@dataclass(frozen=True)
class Result:
    """The result of a Query, with what is known about its columns and about the whole of it."""

    query: Query
    rows: Rows
    table: Table
    shape: Shape
    digest: Digest


@dataclass(frozen=True)
class Computed:
    """What a computation brings back. Each kind adds the fields that its narration needs."""

    tables: tuple[Table, ...]
    """The main result first."""
    derived: tuple[tuple[str, Any], ...]
    """Figures that are in no cell, each after the words that say how it was worked out."""
    reading: str


Evidence = Result | Table | Findings | Citation | Computed
