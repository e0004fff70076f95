"""The first stage of a search: gather passages by words and by meaning, and order them token against token."""

import math
import re
from typing import NamedTuple

import numpy as np

from tieout.documents.index import Index
from tieout.documents.models import ACCURATE, MODELS
from tieout.documents.terms import FRAMING_NOUNS, STOP_WORDS, search_terms
from tieout.documents.vectors import closest_tokens
from tieout.language.lexicon import look_up

BY_MEANING = 100
BY_WORDS = 30
MAX_POSTINGS = 15_000
"""BM25 takes time for each passage that holds a term, so past this many the commonest terms are left out."""
NAME_MATCH = 0.5
"""How far a word in a file's path moves its passages to a full match, so "the Acme contract" finds Acme's clause."""
AKIN = 0.45
"""The cosine from which a token of the accurate model is taken to stand for a word, as "counsel" does for "lawyers"."""


class Retrieved(NamedTuple):
    scores: dict[int, float]
    """Passage ids, best first, each with how closely it holds the question's words or their like, up to about 1."""
    strangeness: float = 0.0
    """How far short of AKIN the passages fall for a noun of the question that no document holds."""


class Retriever:
    """Holds the vectors of one revision of the index in memory."""

    def __init__(self, index: Index) -> None:
        self.revision = index.revision()
        self._model = MODELS[index.model()]
        self._encoder = self._model.encoder()
        ids, packed = [], bytearray()
        for passage_id, vector in index.vectors():
            ids.append(passage_id)
            packed += vector
        self._ids = np.array(ids, dtype=np.int64)
        self._vectors = np.frombuffer(packed, dtype=np.float32)

    def retrieve(self, index: Index, question: str) -> Retrieved:
        tokens, words = self._encoder.run(question), _whole_words(self._encoder.pieces(question))
        terms = search_terms(question)
        holding = {term: index.count_matching(term, MAX_POSTINGS) for term in {*terms, *words}}
        found = self._by_meaning(tokens.mean(axis=0)) + index.best_matching(_rarest(terms, holding), BY_WORDS)
        if not (rows := index.token_signs(found)):
            return Retrieved({})
        ids, sources, signs = zip(*rows, strict=True)
        named = {source: _in_name(words, source) for source in set(sources)}
        closest = closest_tokens(tokens, list(signs))
        strangeness = _strangeness(words, holding, closest.max(axis=0)) if self._model is ACCURATE else 0.0
        closest += NAME_MATCH * (1 - closest) * np.array([named[source] for source in sources])
        scores = np.average(closest, axis=1, weights=[self._rarity(word, holding[word]) for word in words])
        return Retrieved({ids[at]: float(scores[at]) for at in np.argsort(-scores, kind="stable")}, strangeness)

    def _by_meaning(self, question: np.ndarray) -> list[int]:
        scores = self._vectors.reshape(-1, len(question)) @ question
        best = np.argpartition(-scores, BY_MEANING)[:BY_MEANING] if len(scores) > BY_MEANING else slice(None)
        return [int(each) for each in self._ids[best]]

    def _rarity(self, word: str, holding: int) -> float:
        everywhere = not word.isalnum() or holding >= MAX_POSTINGS
        return math.log(2 if everywhere else 1 + (len(self._ids) + 1) / (holding + 1))


def _whole_words(pieces: list[str]) -> list[str]:
    """For each token, the word it is part of.

    >>> _whole_words(["the", "re", "##im", "##burse"])
    ['the', 'reimburse', 'reimburse', 'reimburse']
    """
    words: list[list[str]] = []
    for piece in pieces:
        if not piece.startswith("##") or not words:
            words.append([])
        words[-1].append(piece.removeprefix("##"))
    return ["".join(word) for word in words for _ in word]


def _strangeness(words: list[str], holding: dict[str, int], closest: np.ndarray) -> float:
    """Verbs and adjectives are freely reworded, but a noun with no like is a subject that the documents lack."""
    absent = {word for word in words if word.isalpha() and not holding[word]} - STOP_WORDS
    entries = {word: look_up(word) for word in absent}
    nouns = (word for word, each in entries.items() if each.parts[:1] == "n" and FRAMING_NOUNS.isdisjoint(each.bases))
    return max([0.0, *(AKIN - float(closest[[word == noun for word in words]].mean()) for noun in nouns)])


def _rarest(terms: list[str], holding: dict[str, int]) -> list[str]:
    by_rarity = sorted(terms, key=holding.__getitem__)
    totals = np.cumsum([holding[term] for term in by_rarity])
    return [term for term, total in zip(by_rarity, totals, strict=True) if total < MAX_POSTINGS]


def _in_name(words: list[str], source: str) -> list[bool]:
    name = set(re.findall(r"[^\W_]+", source.rpartition(".")[0].lower())) - STOP_WORDS
    return [word in name for word in words]
