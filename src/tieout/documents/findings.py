"""What a search of the documents returns."""

from dataclasses import dataclass

from tieout.answer import Citation


@dataclass(frozen=True)
class Findings:
    citations: tuple[Citation, ...] = ()
    """Best first. When the question is not covered, these are only the closest passages."""
    quotation: Citation | None = None
    """The few sentences of the first citation that answer; None when the question is not covered."""
    covered: bool = False
    confidence: float = 0.0
    """From 0 to 1; the question is covered from 0.5 up."""
