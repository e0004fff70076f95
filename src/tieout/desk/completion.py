"""Complete the names and stored values that a half-typed question may end in."""

import re
import threading
from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import Literal
from weakref import WeakKeyDictionary

from pydantic import BaseModel

from tieout.answering.snapshot import Meaning, Snapshot
from tieout.linking.tokens import question_words
from tieout.store.text import fold

Kind = Literal["table", "column", "metric", "rule", "value"]
_Entry = tuple[str, int, str, Kind, str]
"""The folded words that it is found by, its rank, its text, its kind and where it is from."""

_MAX_WORDS = 5
_MAX_VALUE_CHARS = 60
_MAX_VALUES = 200_000
_CANDIDATES = 2_000
_FROM_A_LATER_WORD = 1_000_000
_WORD = re.compile(r"[^\s\"“(]+")

_indexes: WeakKeyDictionary[Meaning, list[_Entry]] = WeakKeyDictionary()
_indexing = threading.Lock()


class Completion(BaseModel):
    text: str
    kind: Kind
    detail: str
    """The table or column that it belongs to."""
    replaces: int
    """How many characters at the end of what was typed it stands for."""


def complete(typed: str, snapshot: Snapshot, limit: int) -> list[Completion]:
    """Those that take in more of the typed words come first; then names, then the most frequent values."""
    index, found = _index_of(snapshot), dict[str, Completion]()
    for word in list(_WORD.finditer(typed))[-_MAX_WORDS:]:
        start = fold(typed[word.start() :]) + " " * typed[-1].isspace()
        if len(start.strip()) < 2 or start.strip() in question_words("function"):
            continue
        for _, _, text, kind, detail in sorted(_starting(start, index), key=lambda entry: entry[1])[: 2 * limit]:
            if fold(text) != start:
                found.setdefault(
                    text, Completion(text=text, kind=kind, detail=detail, replaces=len(typed) - word.start())
                )
    return list(found.values())[:limit]


def _starting(start: str, index: list[_Entry]) -> Iterator[_Entry]:
    first = bisect_left(index, start, key=lambda entry: entry[0])
    return takewhile(lambda entry: entry[0].startswith(start), index[first : first + _CANDIDATES])


def _index_of(snapshot: Snapshot) -> list[_Entry]:
    with _indexing:
        if snapshot.meaning not in _indexes:
            _indexes[snapshot.meaning] = sorted(_entries(snapshot))
        return _indexes[snapshot.meaning]


def _entries(snapshot: Snapshot) -> Iterator[_Entry]:
    for rank, text, kind, detail in _terms(snapshot):
        words = fold(text).split()
        for at, word in enumerate(words[:_MAX_WORDS]):
            if at == 0 or word[0].isalpha():
                yield " ".join(words[at:]), rank + _FROM_A_LATER_WORD * (at > 0), text, kind, detail


def _terms(snapshot: Snapshot) -> Iterator[tuple[int, str, Kind, str]]:
    model = snapshot.model
    yield from ((0, each.words, "metric", each.table) for each in model.metrics.values())
    yield from ((1, each.words, "table", each.name) for each in model.entities.values())
    yield from ((2, each.words, "rule", each.table) for each in model.rules.values())
    fields = [(entity, field) for entity in model.entities.values() for field in entity.fields.values()]
    texts = sum(field.kind == "text" for _, field in fields)
    for entity, field in fields:
        place = f"{entity.name}.{field.name}"
        yield 3, field.words, "column", place
        if field.kind == "text" and field.role != "flag":
            values = field.values if field.sql else snapshot.warehouse.values(entity.name, field.name)
            short = islice((each for each in values if len(each) <= _MAX_VALUE_CHARS), _MAX_VALUES // texts)
            yield from ((rank, value, "value", place) for rank, value in enumerate(short, 4))
