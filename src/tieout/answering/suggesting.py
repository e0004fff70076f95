"""Questions to offer next."""

from collections.abc import Iterable
from itertools import islice

from tieout.answer import Citation
from tieout.answering.knowledge import Snapshot
from tieout.answering.reply import Reply
from tieout.documents import Library
from tieout.errors import DataInDoubt
from tieout.parser.outcome import Understood
from tieout.semantic.compiler import compile_query
from tieout.semantic.query import Query
from tieout.warehouse.rows import Rows

_SECTIONS = 3
_PASSAGES_READ = 50
_MAX_HEADING_WORDS = 8


def after(reply: Reply, snapshot: Snapshot) -> list[str]:
    if reply.tables and reply.context:
        return about_data(snapshot, reply.context.query)
    # The first citation of an answer has just been quoted.
    nearby = reply.citations[1:] if reply.status == "answered" else reply.citations
    return about_documents(nearby) or to_begin(snapshot, snapshot.library)


def to_begin(snapshot: Snapshot, library: Library) -> list[str]:
    """Waits for the documents to be read only when there is no data to ask about."""
    if snapshot.model.entities:
        return about_data(snapshot)
    return about_documents(islice(library.passages(), _PASSAGES_READ))


def about_data(snapshot: Snapshot, after: Query | None = None) -> list[str]:
    questions = snapshot.parser.suggest(after)
    tables = snapshot.catalog.tables.values()
    if questions and any(table.doubt or any(column.doubt for column in table.columns) for table in tables):
        return [question for question in questions if _is_answerable(question, after, snapshot)]
    return questions


def about_documents(passages: Iterable[Citation]) -> list[str]:
    """One question for each of the first few sections that these passages are in."""
    headings = dict.fromkeys(passage.header_path[-1].strip(" .:") for passage in passages if passage.header_path)
    usable = (each for each in headings if 0 < len(each.split()) <= _MAX_HEADING_WORDS)
    return [f'What do the documents say about "{each}"?' for each in islice(usable, _SECTIONS)]


def _is_answerable(question: str, after: Query | None, snapshot: Snapshot) -> bool:
    def run(query: Query) -> Rows:
        return snapshot.warehouse.run(compile_query(query, snapshot.model))

    try:
        outcome = snapshot.parser.parse(question, previous=after, run=run)
    except DataInDoubt:
        return False
    return isinstance(outcome, Understood)
