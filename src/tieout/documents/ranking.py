"""The second stage of a search: reread the short list with a cross-encoder, and judge whether the best answers."""

import math
from functools import partial
from itertools import islice

from tieout.documents.findings import Findings
from tieout.documents.index import Index
from tieout.documents.models import RERANKER
from tieout.documents.snippets import quotation, snippets

SHORT_LIST = 12
CITATIONS = 3
RERANKER_WEIGHT = 0.01
"""Its logits run from -11 to 11, against about 0.3 to 0.9 for the first stage's scores."""
COVERED_FROM = 0.33
CONFIDENCE_SCALE = 0.1


def rank(index: Index, question: str, retrieved: dict[int, float]) -> Findings:
    relevance = partial(_relevance, question)
    scores = {
        each: score + RERANKER_WEIGHT * relevance(index.around(each, 0)[each].wording)
        for each, score in islice(retrieved.items(), SHORT_LIST)
    }
    if not scores:
        return Findings()
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    cited = list(islice(snippets(index, ranked, retrieved), CITATIONS))
    confidence = 1 / (1 + math.exp((COVERED_FROM - scores[ranked[0]]) / CONFIDENCE_SCALE))
    covered = confidence >= 0.5
    quoted = quotation(cited[0], relevance).cite() if covered else None
    return Findings(tuple(each.cite() for each in cited), quoted, covered, confidence)


def _relevance(question: str, text: str) -> float:
    return float(RERANKER.encoder().run((question, text))[0])
