"""Write worked-out figures, and record each as evidence."""

from tieout.analysis.subject import Names
from tieout.answering.reply import Reply
from tieout.answering.wording import amount, capital, percent
from tieout.steps.evidence import Computed


class Teller:
    def __init__(self, evidence: Computed, names: Names) -> None:
        self.names = names
        self.reply = Reply(
            "answered",
            reading=evidence.reading,
            tables=list(evidence.tables),
            derived=list(evidence.derived),
            notes=[names.measure],
        )

    @property
    def subject(self) -> str:
        names = self.names
        return (
            capital(names.measure)
            + f" where {names.where}" * bool(names.where)
            + f", by {names.time}," * names.time_needs_saying
        )

    def say(self, sentence: str) -> None:
        self.reply.sentences.append(sentence)

    def words(self, text: str) -> str:
        """A name or a period, whose digits claim nothing."""
        self.reply.notes.append(text)
        return text

    def value(self, derivation: str, value: float | None) -> str:
        self.reply.derived.append((derivation, value))
        return amount(value or 0, self.names.unit)

    def gap(self, derivation: str, change: float) -> str:
        """The size of a change. That of a percentage is in points."""
        if self.names.unit != "%":
            return self.value(derivation, abs(change))
        self.reply.derived.append((f"{derivation}, in percentage points", 100 * abs(change)))
        return f"{amount(100 * abs(change))} points"

    def percent(self, derivation: str, fraction: float) -> str:
        self.reply.derived.append((derivation, abs(fraction)))
        return percent(fraction)

    def count(self, derivation: str, count: int) -> str:
        self.reply.derived.append((derivation, count))
        return f"{count:,}"
