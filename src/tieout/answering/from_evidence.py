"""Say what steps brought back, with no language model, whoever planned them."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, cast

from tieout.answer import MAX_ROWS, Citation, Table
from tieout.answering.chart import chart
from tieout.answering.from_data import reply_to
from tieout.answering.from_documents import add_findings
from tieout.answering.reply import PARAGRAPH, Reply
from tieout.answering.wording import amount, capital, counted, listed, period, place, plain
from tieout.documents import Findings
from tieout.semantic.model import SemanticModel
from tieout.steps.describing import described
from tieout.steps.digest import Extreme, Row, is_number
from tieout.steps.evidence import Computed, Evidence, Result

_NAMED = 6


def reply_from(evidence: Sequence[Evidence], model: SemanticModel) -> Reply:
    """A paragraph for each piece. The first that has a table gives the main result and the chart."""
    parts = [_part(each, model) for each in evidence]
    answered = [part for part in parts if part.status == "answered"]
    whole = Reply("answered" if answered else "declined")
    for part in answered or parts[-1:]:
        whole.add(part)
    return whole


def _part(evidence: Evidence, model: SemanticModel) -> Reply:
    match evidence:
        case Result():
            return reply_to(evidence, model)
        case Table():
            result = described(evidence)
            words = [column.words for column in result.shape.columns]
            figures = list(result.digest.figures())
            said = list(_narrate(result))
            return Reply("answered", said, tables=[evidence], derived=[*figures], notes=words, chart=chart(result)[0])
        case Findings():
            reply = Reply("answered" if evidence.covered else "declined")
            add_findings(reply, evidence)
            return reply
        case Citation():
            reply = Reply("answered", citations=[evidence])
            return reply.notice(f"This applies a rule from {place(evidence)}.", PARAGRAPH)
        case _:
            return _computed(evidence)


def _computed(evidence: Computed) -> Reply:
    from tieout.answering import from_analysis
    from tieout.answering.from_predictions.narration import narrate
    from tieout.steps.predict import Predicted

    return narrate(evidence) if isinstance(evidence, Predicted) else from_analysis.narrate(cast(Any, evidence))


def _narrate(result: Result) -> Iterator[str]:
    rows, shape, facts = result.rows.rows, result.shape, result.digest

    def value(row: Row, at: int) -> str:
        column = shape.columns[at]
        if column.kind == "measure" and is_number(row[at]):
            return amount(row[at])
        if column.kind != "time" or not isinstance(row[at], str):
            return plain(row[at])
        days = [str(each[at]).removesuffix("T00:00:00") for each in rows if each[at]]
        monthly = "month" in column.words and all(len(day) == 10 and day.endswith("-01") for day in days)
        return period(row[at][:7]) if monthly else period(row[at]) if len(row[at]) < 10 else _day(row[at])

    def name(row: Row) -> str:
        naming = [at for at in shape.labels if shape.columns[at].kind != "key"][:2]
        keys = [f"{shape.columns[at].words} {value(row, at)}" for at in shape.labels[:1]]
        return " / ".join([value(row, at) for at in naming] or keys)

    def extreme(end: str, found: Extreme, at: int) -> str:
        holders = listed([name(row) for row in found.rows]) if found.count == len(found.rows) else ""
        where = f", for {holders}" if holders and shape.labels else ""
        return f"The {end} {shape.columns[at].words} shown is {amount(found.value)}{where}."

    if not rows or rows == [(None,) * len(shape.columns)]:
        yield "No rows match."
    elif len(rows) == 1:
        for at, column in enumerate(shape.columns[:_NAMED]):
            yield f"{capital(column.words)}: {value(rows[0], at)}."
    elif result.table.truncated:
        yield f"The table shows the first {MAX_ROWS:,} rows, and there are more."
    elif facts.highest and facts.lowest and shape.measure is not None:
        ends = [extreme("highest", facts.highest, shape.measure), extreme("lowest", facts.lowest, shape.measure)]
        yield from reversed(ends) if shape.rising else ends
        yield f"The table has {counted(len(rows), 'row')}."
    else:
        names = f": {listed([name(row) for row in rows])}" if len(rows) <= _NAMED and shape.labels else ""
        yield f"The table has {counted(len(rows), 'row')}{names}."


def _day(text: str) -> str:
    try:
        return plain(datetime.fromisoformat(text))
    except ValueError:
        return text
