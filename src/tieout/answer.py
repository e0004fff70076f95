"""The Answer, whose JSON is the same through every interface."""

from typing import Any, Literal

from pydantic import BaseModel

MAX_ROWS = 1_000
MAX_SNIPPET_CHARS = 800

Cell = bool | int | float | str | None
Status = Literal["answered", "clarify", "declined", "failed"]
Route = Literal["memory", "parser", "model"]


class Table(BaseModel):
    columns: list[str]
    rows: list[list[Cell]]
    """Dates and times are ISO text; NaN and infinities are null."""
    truncated: bool = False
    sql: str


class Citation(BaseModel, frozen=True):
    source: str
    """The document's path inside the workspace, with forward slashes."""
    header_path: tuple[str, ...] = ()
    page: int | None = None
    snippet: str
    """Verbatim, so a reader can find it in the source."""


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
    tables: list[Table] = []
    citations: list[Citation] = []
    chart: dict[str, Any] | None = None
    """A Vega-Lite spec."""
    suggestions: list[str] = []
