"""The Answer, whose JSON is the same through every interface."""

from typing import Any, Literal

from pydantic import BaseModel

MAX_ROWS = 1_000
MAX_SNIPPET_CHARS = 800

Cell = bool | int | float | str | None
Status = Literal["answered", "clarify", "declined", "failed"]
Route = Literal["memory", "parser", "model"]
Origin = Literal["cell", "derived", "passage", "question", "workspace"]


class Table(BaseModel):
    columns: list[str]
    rows: list[list[Cell]]
    """Dates and times are ISO text; NaN and infinities are null."""
    truncated: bool = False
    sql: str
    headings: list[str] = []
    """Each column's name in plain words, where known."""
    units: list[str | None] = []
    """Each column's unit, where known: a currency sign or code, "money", "%" for a fraction, or a noun like "days"."""
    warnings: list[str] = []
    """Why it may not show the files as they are now."""
    notes: list[str] = []
    """What was assumed in loading the tables and columns that it reads."""


class Citation(BaseModel, frozen=True):
    source: str
    """The document's path inside the workspace, with forward slashes."""
    header_path: tuple[str, ...] = ()
    page: int | None = None
    snippet: str
    """Verbatim, so a reader can find it in the source."""


class Figure(BaseModel, frozen=True):
    """A number, date or code in an answer's text, and what it ties out to."""

    text: str
    start: int
    """Its offset in the answer's text."""
    origin: Origin
    table: int | None = None
    """With `row` and `column`, positions in the answer's tables. A derived figure has only `table`."""
    row: int | None = None
    column: int | None = None
    citation: int | None = None
    derivation: str | None = None
    """How a derived figure was worked out from the whole result."""


class Answer(BaseModel):
    id: str
    thread_id: str
    question: str
    elapsed_ms: float
    status: Status
    route: Route
    text: str
    reading: str = ""
    """How the question was read, with each assumption."""
    figures: list[Figure] = []
    """Where each figure in the text comes from."""
    tables: list[Table] = []
    citations: list[Citation] = []
    chart: dict[str, Any] | None = None
    """A Vega-Lite spec."""
    suggestions: list[str] = []
