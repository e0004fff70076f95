"""An answer in draft, and the gate that its text passes to become an Answer's."""

import logging
from dataclasses import dataclass, field
from typing import Any

from tieout.answer import Citation, Route, Status, Table
from tieout.answering.context import Context
from tieout.answering.wording import place
from tieout.events import TokenEvent
from tieout.steps.plan import Step
from tieout.steps.tieout_check import QUOTE_MARK, Derived, DoesNotTieOut, Grounds, tie_out

LINE = "\n"
PARAGRAPH = "\n\n"
WITHHELD = "(Some text was withheld because it did not tie out to the evidence.)"

log = logging.getLogger(__name__)


@dataclass
class Reply:
    status: Status
    sentences: list[str] = field(default_factory=list)
    """Joined by spaces, unless one starts with its own line breaks."""
    reading: str = ""
    tables: list[Table] = field(default_factory=list)
    derived: list[Derived] = field(default_factory=list)
    citations: list[Citation] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    chart: dict[str, Any] | None = None
    suggestions: list[str] = field(default_factory=list)
    context: Context | None = None
    """None leaves the thread's context as it was."""
    route: Route = "parser"
    plan: tuple[Step, ...] = ()
    """The steps whose evidence it is made of, the main result's first. Empty when it should not be remembered."""
    spoken: list[TokenEvent] = field(default_factory=list)
    """Text that has tied out and been streamed already. The sentences follow it."""

    def notice(self, message: str, before: str = "") -> "Reply":
        """Add words that are the workspace's own, such as the cause of an error, and claim nothing about a result."""
        self.notes.append(message)
        self.sentences.append(before + message)
        return self

    def add(self, other: "Reply") -> None:
        """Go on with another reply, as a new paragraph."""
        if other.sentences:
            self.sentences += [PARAGRAPH + other.sentences[0].lstrip(LINE), *other.sentences[1:]]
        if other.tables and not self.tables:
            self.chart, self.context = other.chart, other.context
        self.tables += [table for table in other.tables if table not in self.tables]
        for derivation, value, *at in other.derived if other.tables else ():
            self.derived.append((derivation, value, self.tables.index(other.tables[at[0] if at else 0])))
        self.reading = " ".join(filter(None, [self.reading, other.reading]))
        self.notes += other.notes
        self.cite(*other.citations)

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
    tokens = list(reply.spoken)
    length = sum(len(token.text) for token in tokens)
    for drafted in reply.sentences:
        sentence = drafted.lstrip(LINE)
        gap = (drafted.removesuffix(sentence) or " ") if tokens else ""
        try:
            tokens.append(TokenEvent(text=gap + sentence, figures=tie_out(sentence, grounds, length + len(gap))))
            length += len(tokens[-1].text)
        except DoesNotTieOut as unsupported:
            log.warning("A sentence was withheld: %r does not tie out.", str(unsupported)[:80])
    if len(tokens) < len(reply.spoken) + len(reply.sentences):
        tokens.append(TokenEvent(text=PARAGRAPH * bool(tokens) + WITHHELD))
    return tokens
