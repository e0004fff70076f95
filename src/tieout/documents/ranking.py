"""The second stage of a search: order the short list, and judge whether its best passage answers."""

import math

from tieout.documents.findings import Findings
from tieout.documents.reranker import relevance
from tieout.documents.retrieval import Candidate
from tieout.progress import Progress


def rank(question: str, candidates: list[Candidate], progress: Progress) -> Findings:
    scored = sorted(
        ((relevance(question, c.passage.wording), c.id, c.passage.cite()) for c in candidates), reverse=True
    )
    if not scored:
        return Findings()
    citations = tuple(citation for _, _, citation in scored[:3])
    confidence = 1 / (1 + math.exp(-(scored[0][0] + 5) / 2))
    return Findings(citations, citations[0] if confidence >= 0.5 else None, confidence >= 0.5, confidence)
