"""The second stage of a search: reread the short list with a cross-encoder, and judge whether the best answers."""

import math
import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice

from tieout.documents.findings import Findings
from tieout.documents.index import Index
from tieout.documents.models import RERANKER
from tieout.documents.retrieval import Retrieved
from tieout.documents.snippets import quotation, snippets
from tieout.documents.terms import search_terms

SHORT_LIST = 12
CITATIONS = 3
READERS = min(4, os.cpu_count() or 1)
"""Passages that are reread at once."""
RERANKER_WEIGHT = 0.01
"""Its logits run from -11 to 11, against about 0.3 to 0.9 for the first stage's scores."""
COVERED_FROM = 0.21
CHANCE_WEIGHT = 0.02
"""The more passages, the closer the best comes by chance alone, so the bar rises with their logarithm."""
CHANCE_PASSAGES = 1_000
"""The bar stops rising here, beyond the sizes it was measured on."""
STRANGENESS_WEIGHT = 4
"""The question's other words can match well enough to carry one that is about something else."""
CONFIDENCE_SCALE = 0.1


def rank(index: Index, question: str, retrieved: Retrieved) -> Findings:
    relevance = partial(_relevance, question)
    short_list = list(islice(retrieved.scores, SHORT_LIST))
    reread = relevance([index.around(each, 0)[each].wording for each in short_list])
    scores = {
        each: retrieved.scores[each] + RERANKER_WEIGHT * logit for each, logit in zip(short_list, reread, strict=True)
    }
    if not scores:
        return Findings()
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    cited = list(islice(snippets(index, ranked, retrieved.scores), CITATIONS))
    best = scores[ranked[0]] - STRANGENESS_WEIGHT * retrieved.strangeness
    confidence = _confidence(best, index.count(CHANCE_PASSAGES)) if search_terms(question) else 0.0
    covered = confidence >= 0.5
    quoted = quotation(cited[0], relevance).cite() if covered else None
    return Findings(tuple(each.cite() for each in cited), quoted, covered, confidence)


def _confidence(score: float, passages: int) -> float:
    by_chance = CHANCE_WEIGHT * math.log(passages)
    return 1 / (1 + math.exp((COVERED_FROM + by_chance - score) / CONFIDENCE_SCALE))


def _relevance(question: str, texts: list[str]) -> list[float]:
    encoder = RERANKER.encoder()
    with ThreadPoolExecutor(READERS) as pool:
        return [float(logits[0]) for logits in pool.map(encoder.run, [(question, text) for text in texts])]
