"""The first stage of a search: a short list of passages, by words and by meaning."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from tieout.documents.index import Index
from tieout.documents.passages import Passage
from tieout.documents.terms import search_terms
from tieout.embeddings import DIMENSIONS, embed

SHORT_LIST = 20
DEPTH = 100
FUSION_OFFSET = 20
MAX_POSTINGS = 30_000
"""BM25 costs about a microsecond for each passage that holds a term, so the commonest terms are left out past this."""


@dataclass(frozen=True)
class Candidate:
    id: int
    passage: Passage


class Retriever:
    """Holds the vectors of one revision of the index in memory."""

    def __init__(self, index: Index) -> None:
        self.revision = index.revision()
        ids, packed = [], bytearray()
        for passage_id, vector in index.vectors():
            ids.append(passage_id)
            packed += vector
        self._ids = np.array(ids, dtype=np.int64)
        self._vectors = np.frombuffer(packed, dtype=np.float32).reshape(-1, DIMENSIONS)

    def retrieve(self, index: Index, question: str) -> list[Candidate]:
        by_words = index.best_matching(search_terms(question), DEPTH)
        by_meaning = self._ids[np.argsort(-(self._vectors @ embed([question])[0]))[:DEPTH]].tolist()
        fused: Counter[int] = Counter()
        for ranking in (by_words, by_meaning):
            fused.update({each: 1 / (FUSION_OFFSET + at) for at, each in enumerate(ranking)})
        return [Candidate(each, index.around(each, 0)[each]) for each, _ in fused.most_common(SHORT_LIST)]
