"""How large a document may be."""

from tieout.documents.blocks import UnreadableDocument

MAX_FILE_MB = 500
MAX_TEXT_MB = 50
"""For a text, Markdown or HTML file, a Word file's unpacked XML and a PDF's text: some 15,000 pages of prose."""


def require_size(size: int, limit_mb: int, verb: str = "is") -> None:
    if size > limit_mb * 1_000_000:
        raise UnreadableDocument(f"{verb} over the limit of {limit_mb} MB; split it into smaller documents")
