"""Choose the words to cite around a passage, and the few sentences of those to quote."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import accumulate

from tieout.answer import MAX_SNIPPET_CHARS
from tieout.documents.index import Index
from tieout.documents.passages import Passage, join

REACH = 4
"""Passages to each side that a snippet may draw on."""
QUOTATION_CHARS = 420
NEARLY_AS_GOOD = 2.0
"""In the reranker's logits."""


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


def quotation(snippet: Passage, relevance: Callable[[list[str]], list[float]]) -> Passage:
    """The best sentence, with the list it opens or belongs to, and neighbours from its paragraph or nearly as good."""
    sentences = snippet.sentences
    scores = relevance([replace(snippet, header_path=(), sentences=(each,)).wording for each in sentences])
    best = scores.index(max(scores))
    paragraph = list(accumulate(each.joint == "\n" for each in sentences))
    worth = {
        at: score
        for at, score in enumerate(scores)
        if paragraph[at] == paragraph[best] or (score > scores[best] - NEARLY_AS_GOOD and not sentences[best].labelled)
    }
    start, stop = _with_its_table(snippet, best) if sentences[best].labelled else _with_its_list(snippet, best)
    start, stop = _grow(snippet, start, stop, worth, QUOTATION_CHARS)
    return replace(snippet, sentences=sentences[start:stop])


def _with_its_table(snippet: Passage, best: int) -> tuple[int, int]:
    """A row alone or, when that is short, the table from its top so that the headers show."""
    start = best
    while start > 0 and snippet.sentences[start - 1].labelled:
        start -= 1
    return start if len(join(snippet.sentences[start : best + 1])) <= QUOTATION_CHARS else best, best + 1


def _with_its_list(snippet: Passage, best: int) -> tuple[int, int]:
    """The conditions of a list that has a lead-in mean little apart from it or from each other."""
    sentences = snippet.sentences
    start, stop = best, best + 1
    while start > 0 and sentences[start].lead:
        start -= 1
    while stop < len(sentences) and sentences[stop].lead and (sentences[best].lead or sentences[best].text[-1] == ":"):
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
