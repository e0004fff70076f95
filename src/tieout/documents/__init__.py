"""Read, index and search a workspace's documents."""

from tieout.documents.findings import Findings
from tieout.documents.indexing import IndexingFailed
from tieout.documents.library import DocumentProblem, Library, grants
from tieout.documents.passages import split_sentences

__all__ = ["DocumentProblem", "Findings", "IndexingFailed", "Library", "grants", "split_sentences"]
