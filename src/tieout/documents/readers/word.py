"""Word documents, by way of HTML."""

import zipfile
from pathlib import Path

import mammoth  # type: ignore[import-untyped]

from tieout.documents.blocks import Block, UnreadableDocument
from tieout.documents.readers import limits
from tieout.documents.readers.html import read_html

COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
"""How both a password-protected Word file and an old .doc begin."""


def read_word(path: Path) -> list[Block]:
    with path.open("rb") as file:
        if file.read(len(COMPOUND_FILE)) == COMPOUND_FILE:
            raise UnreadableDocument("is encrypted or in the old .doc format; save it as .docx with no password")
        with zipfile.ZipFile(file) as archive:
            # zipfile never unpacks more than a member declares, and pictures are not unpacked at all.
            parts = (part for part in archive.infolist() if not part.filename.startswith("word/media/"))
            limits.require_size(sum(part.file_size for part in parts), limits.MAX_TEXT_MB, "unpacks to")
        converted = mammoth.convert_to_html(
            file, convert_image=lambda image: [], style_map="p.Title => h1:fresh", include_embedded_style_map=False
        )
    return read_html(converted.value)
