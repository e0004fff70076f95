"""Read a document of any supported format. Each format's library is imported only when a file needs it."""

from pathlib import Path

from tieout.documents.blocks import Contents, UnreadableDocument
from tieout.documents.readers import limits
from tieout.folder import FileStamp, find_files

SUFFIXES = (".md", ".markdown", ".txt", ".pdf", ".docx", ".html", ".htm")


def find_documents(root: Path) -> dict[str, FileStamp]:
    """A name that is not valid Unicode can be neither stored nor cited, so it is listed with ? in it, as unreadable."""
    return {source.encode(errors="replace").decode(): stamp for source, stamp in find_files(root, SUFFIXES).items()}


def read_document(path: Path) -> Contents:
    """Never raises for a bad file: its contents are then empty and say why."""
    try:
        return _read(path)
    except UnreadableDocument as error:
        return Contents([], str(error))
    except FileNotFoundError:
        return Contents([], "could not be opened by that name; if it is still there, rename it")
    except OSError as error:
        return Contents([], f"could not be opened ({error.strerror or error})")
    except Exception as error:  # A damaged file can raise almost anything inside its format's library.
        return Contents([], f"is damaged, or is not a {path.suffix} file ({type(error).__name__}: {error})")


def _read(path: Path) -> Contents:
    suffix, size = path.suffix.lower(), path.stat().st_size
    limits.require_size(size, limits.MAX_FILE_MB if suffix in (".pdf", ".docx") else limits.MAX_TEXT_MB)
    if suffix == ".pdf":
        from tieout.documents.readers.pdf import read_pdf

        return read_pdf(path)
    if suffix == ".docx":
        from tieout.documents.readers.word import read_word

        return Contents(read_word(path))
    from tieout.documents.readers import html, text

    read = {".txt": text.read_plain, ".html": html.read_html, ".htm": html.read_html}.get(suffix, text.read_markdown)
    return Contents(read(text.decode(path.read_bytes())))
