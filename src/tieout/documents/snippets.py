"""Choose the words to cite around a passage, and the few sentences of those to quote."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace

from tieout.answer import MAX_SNIPPET_CHARS
from tieout.documents.index import Index
from tieout.documents.outline import LIST_MARKER
from tieout.documents.passages import Passage, join

REACH = 4
"""Passages to each side that a snippet may draw on."""
QUOTATION_CHARS = 420


def snippets(index: Index, ranked: Iterable[int], scores: Mapping[int, float]) -> Iterator[Passage]:
    """Each passage with as much of its section as fits, taken from the side that matches better. None overlap."""
    cited: set[tuple[int, int]] = set()
    for passage_id in ranked:
        nearby = _section(index.around(passage_id, REACH), passage_id)
        places = [(each, at) for each, passage in nearby.items() for at in range(len(passage.sentences))]
        section = replace(nearby[passage_id], sentences=tuple(s for each in nearby.values() for s in each.sentences))
        if not (own := [at for at, place in enumerate(places) if place[0] == passage_id and place not in cited]):
            continue
        worth = {at: scores.get(place[0], 0) for at, place in enumerate(places) if place not in cited}
        start, stop = _grow(section, own[0], own[-1] + 1, worth, MAX_SNIPPET_CHARS)
        cited.update(places[start:stop])
        yield replace(section, sentences=section.sentences[start:stop])


def quotation(snippet: Passage, relevance: Callable[[str], float]) -> Passage:
    """The best sentence, with the list it opens or belongs to and its better neighbours."""
    sentences = snippet.sentences
    if len(snippet.text) <= QUOTATION_CHARS:
        return snippet
    worth = {
        at: relevance(replace(snippet, header_path=(), sentences=(each,)).wording) for at, each in enumerate(sentences)
    }
    start, stop = _with_its_list(snippet, max(worth, key=worth.__getitem__))
    start, stop = _grow(snippet, start, stop, worth, QUOTATION_CHARS)
    return replace(snippet, sentences=sentences[start:stop])


def _with_its_list(snippet: Passage, best: int) -> tuple[int, int]:
    """A list's conditions mean little apart from their lead-in or each other, and a row little without its header."""
    sentences = snippet.sentences
    listed = [bool(s.lead or s.labelled or (s.joint == "\n" and LIST_MARKER.match(s.text))) for s in sentences]
    start, stop = best, best + 1
    while start > 0 and listed[start] and (listed[start - 1] or sentences[start - 1].text.endswith(":")):
        start -= 1
    if sentences[best].lead or sentences[best].text.endswith(":"):
        while stop < len(sentences) and listed[stop]:
            stop += 1
    return start, stop


def _section(nearby: dict[int, Passage], passage_id: int) -> dict[int, Passage]:
    """The unbroken run of passages with the same file, headings and page as this one."""
    place = replace(nearby[passage_id], sentences=())
    same = {each for each, passage in nearby.items() if replace(passage, sentences=()) == place}
    return {each: nearby[each] for each in sorted(same) if same >= {*range(each, passage_id), *range(passage_id, each)}}


def _grow(passage: Passage, start: int, stop: int, worth: Mapping[int, float], limit: int) -> tuple[int, int]:
    """Add the neighbouring sentence of more worth while one fits. Those with no worth are never added."""
    while True:
        sides = {stop: (start, stop + 1), start - 1: (start - 1, stop)}
        fitting = [at for at in sides if at in worth and len(join(passage.sentences[slice(*sides[at])])) <= limit]
        if not fitting:
            return start, stop
        start, stop = sides[max(fitting, key=worth.__getitem__)]
