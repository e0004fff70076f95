"""Open a text file in whatever encoding it was saved."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from tieout.warehouse.loads import Unreadable
from tieout.warehouse.options import FileOptions

# What spreadsheets and databases export. Among all encodings, a short file's few accents match too many.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp932", "cp949", "gb18030", "big5"),
)
_EVIDENCE_BYTES = 200_000


@contextmanager
def open_text(path: Path, encoding: str | None) -> Iterator[TextIO]:
    encoding = encoding or _detect(path)
    try:
        with path.open(encoding="utf-8-sig" if encoding.lower() in ("utf-8", "utf8") else encoding, newline="") as file:
            yield file
    except UnicodeError:
        raise Unreadable(
            f"it is not all {encoding} text; save it as UTF-8, or set its `encoding` in tieout.yaml"
        ) from None


def encoding_notes(file: TextIO, options: FileOptions) -> tuple[str, ...]:
    if options.encoding or file.encoding.lower().startswith("utf"):
        return ()
    return (f"It is not UTF-8, and was read as {file.encoding}. `encoding` overrides that.",)


def _detect(path: Path) -> str:
    evidence = bytearray()
    with path.open("rb") as file:
        while len(evidence) < _EVIDENCE_BYTES and (lines := file.readlines(2**16)):
            if not (block := b"".join(lines)).isascii() or b"\0" in block[:4]:
                evidence += block if b"\0" in block[:4] else b"".join(line for line in lines if not line.isascii())
    if not evidence:
        return "utf-8"
    import chardet

    found = chardet.detect(evidence, max_bytes=len(evidence), include_encodings=ENCODINGS, compat_names=False)
    if not found["encoding"]:
        raise Unreadable("it is not text; if it is a workbook or an archive, give it the right extension")
    return found["encoding"]
