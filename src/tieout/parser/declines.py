"""Say why a question gets no answer, and what the data has that is nearest."""

from collections.abc import Iterable

from rapidfuzz import fuzz, process

from tieout.answer import Table
from tieout.linking.linker import Linked, Linker
from tieout.linking.meanings import GUESSED, Grounded, Stored, Term, Text
from tieout.linking.tokens import question_words, spelled
from tieout.parser.compose import Composed
from tieout.parser.outcome import NotUnderstood
from tieout.parser.schema import Schema
from tieout.parser.segments import Slot
from tieout.semantic import query as q
from tieout.semantic.reading import describe
from tieout.warehouse.rows import Rows

NEAREST = 4


def not_understood(linked: Linked, composed: Composed, schema: Schema, linker: Linker) -> NotUnderstood:
    cut, tokens = composed.segmentation, linked.tokens
    best = composed.candidates[0] if composed.candidates else None
    doubted = [slot for slot in cut.slots if (slot.tag == "text" and best is None) or is_guess(slot)]
    texts = [at for slot in doubted for at in range(slot.start, slot.end)]
    grounded = sum(
        slot.end - slot.start for slot in cut.slots if isinstance(slot.meanings[0], Grounded) and not is_guess(slot)
    )
    ordinary = question_words("function") | question_words("filler")
    passed = sum(not tokens[at].is_sign and tokens[at].word not in ordinary for at in cut.skipped)
    coverage = grounded / max(grounded + passed + len(texts), 1)
    if not schema.entities:
        return NotUnderstood("This workspace has no data files.", coverage)
    if unknown := _runs(sorted({*cut.unread, *texts})):
        start, end = unknown[0]
        said = " or ".join(f'"{spelled(tokens[a:b])}"' for a, b in unknown[:3])
        return NotUnderstood(
            f"I found nothing in the data for {said}. {_nearest(linked, composed, start, end, schema, linker)}",
            coverage,
        )
    return NotUnderstood(
        told_reason(composed)
        or "I could not read that with enough confidence to give a figure. Try it in simpler or fewer words.",
        coverage,
    )


def is_guess(slot: Slot) -> bool:
    return all(not GUESSED.isdisjoint(meaning.features) for meaning in slot.meanings)


def told_reason(composed: Composed) -> str | None:
    """Why a reading that was doing better than any finished one could not be finished, if it says."""
    best = composed.candidates[0].score if composed.candidates else float("-inf")
    return next((reason for score, reason in composed.dead_ends[:3] if reason and score > best + 1), None)


def _runs(positions: list[int]) -> list[tuple[int, int]]:
    runs: list[tuple[int, int]] = []
    for at in positions:
        runs[-1:] = [(runs[-1][0], at + 1)] if runs and runs[-1][1] == at else [*runs[-1:], (at, at + 1)]
    return runs


def _closest(word: str, among: Iterable[str]) -> str:
    found = process.extract(word, list(dict.fromkeys(among)), scorer=fuzz.WRatio, processor=str.lower, limit=NEAREST)
    return ", ".join(name for name, _, _ in found)


def _nearest(linked: Linked, composed: Composed, start: int, end: int, schema: Schema, linker: Linker) -> str:
    """The values of the column that the word seems to be a value of, or else the columns of the tables in play."""
    word, slots = spelled(linked.tokens[start:end]), composed.segmentation.slots
    beside = [
        m
        for slot in slots
        for m in slot.meanings[:1]
        if isinstance(m, Term | Stored) and (slot.start == end or 0 <= start - slot.end <= 1)
    ]
    columns = [m.column if isinstance(m, Stored) else m.expression for m in beside if m.tag in ("attribute", "stored")]
    named = linked.tokens[start].text[0].isupper() or any(
        isinstance(link, Text) and link.start == start for link in linked.links
    )
    if named and not columns:
        columns = [*linker.values.columns_like(word)]
    for column in columns:
        if isinstance(column, q.Column) and (values := linker.values.of(column)):
            return f"The nearest values of {describe(column, schema.model)} are {_closest(word, values)}."
    tables = [m.table for slot in slots for m in slot.meanings[:1] if isinstance(m, Grounded)] or list(schema.entities)[
        :50
    ]
    fields = [
        field.words for table in tables for field in schema.entities[table].fields.values() if field.role != "key"
    ]
    return f"The nearest columns are {_closest(word, fields)}." if fields else ""


def is_nothing(rows: Rows | Table) -> bool:
    return not any(cell for row in rows.rows for cell in row)


def period_outside(query: q.Query, schema: Schema) -> str | None:
    """Names a period that the question asks about and the data does not reach, so that it is not reported as 0."""
    for period in (node for node in q.walk(query) if isinstance(node, q.During) and node.start and node.end):
        field = schema.field_of(period.of)
        if field is None or field.profile is None or field.profile.low is None:
            continue
        low, high = str(field.profile.low)[:10], str(field.profile.high)[:10]
        outside = str(period.start) > high or str(period.end) <= low
        # A server's rows may be newer than their profile.
        if (
            outside
            and isinstance(of := period.of, q.Column)
            and not schema.probe(q.Query(of.table, (of,), period, limit=1))
        ):
            return (
                f"The data has no rows where {describe(period, schema.model)}; {field.words} runs from {low} to {high}."
            )
    return None


def value_outside(query: q.Query, schema: Schema) -> str | None:
    """Likewise for a number that a column never holds. Text values are found in the data, so they are there."""
    for node in q.walk(query):
        if not (
            isinstance(node, q.Compare)
            and node.operator == "="
            and isinstance(node.right, q.Value)
            and isinstance(node.left, q.Column)
        ):
            continue
        field, value = schema.model.field(node.left.table, node.left.name), node.right.value
        held, column = field.profile, q.Column(node.left.table, node.left.name)
        if held is None or field.role == "flag" or isinstance(value, str) or value in held.common or value == 0:
            continue
        if not schema.probe(q.Query(column.table, (column,), q.Compare("=", column, node.right), limit=1)):
            few = ", ".join(sorted(map(str, held.common), key=lambda text: (len(text), text)))
            return f"No row has {field.words} {value}; " + (
                f"its values are {few}." if held.distinct <= 8 else f"it runs from {held.low} to {held.high}."
            )
    return None
