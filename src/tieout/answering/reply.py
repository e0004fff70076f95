"""An answer in draft, and the gate that its text passes to become an Answer's."""

import logging
from dataclasses import dataclass, field
from typing import Any

from tieout.answer import Citation, Status, Table
from tieout.answering.context import Context
from tieout.answering.wording import place
from tieout.events import TokenEvent
from tieout.steps.tieout_check import QUOTE_MARK, DoesNotTieOut, Grounds, tie_out

LINE = "\n"
PARAGRAPH = "\n\n"
_WITHHELD = "(Some text was withheld because it did not tie out to the evidence.)"

log = logging.getLogger(__name__)


@dataclass
class Reply:
    status: Status
    sentences: list[str] = field(default_factory=list)
    """Joined by spaces, unless one starts with its own line breaks."""
    reading: str = ""
    tables: list[Table] = field(default_factory=list)
    derived: list[tuple[str, Any]] = field(default_factory=list)
    citations: list[Citation] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    chart: dict[str, Any] | None = None
    suggestions: list[str] = field(default_factory=list)
    context: Context | None = None
    """None leaves the thread's context as it was."""

    def notice(self, message: str, before: str = "") -> "Reply":
        """Add words that are the workspace's own, such as the cause of an error, and claim nothing about a result."""
        self.notes.append(message)
        self.sentences.append(before + message)
        return self

    def cite(self, *citations: Citation) -> None:
        self.citations += [each for each in dict.fromkeys(citations) if each not in self.citations]

    def quote(self, words: str, citation: Citation, lead: str = "From", where: Citation | None = None) -> None:
        """`where` places the words more exactly than their citation does, as when a passage spans pages."""
        self.cite(citation)
        self.notes.append(place(where or citation))
        lines = (f"{QUOTE_MARK}{line}".rstrip() for line in words.strip().splitlines())
        self.sentences += [f"{PARAGRAPH}{lead} {place(where or citation)}:", LINE + LINE.join(lines)]


def gate(reply: Reply, question: str) -> list[TokenEvent]:
    """The sentences that tie out, ready to stream. The rest never reach the user."""
    grounds = Grounds(question, reply.tables, reply.derived, reply.citations, [reply.reading, *reply.notes])
    tokens: list[TokenEvent] = []
    length = 0
    for drafted in reply.sentences:
        sentence = drafted.lstrip(LINE)
        gap = (drafted.removesuffix(sentence) or " ") if tokens else ""
        try:
            tokens.append(TokenEvent(text=gap + sentence, figures=tie_out(sentence, grounds, length + len(gap))))
            length += len(tokens[-1].text)
        except DoesNotTieOut as unsupported:
            log.warning("A sentence was withheld: %r does not tie out.", str(unsupported)[:80])
    if len(tokens) < len(reply.sentences):
        tokens.append(TokenEvent(text=PARAGRAPH * bool(tokens) + _WITHHELD))
    return tokens
