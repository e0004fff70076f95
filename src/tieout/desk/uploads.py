"""Files added through the server. They have a folder of their own, so the user's files are still never written."""

import filecmp
import os
import re
import shutil
import threading
import unicodedata
import zipfile
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, Literal
from uuid import uuid4

from pydantic import BaseModel

from tieout.documents.readers import SUFFIXES as DOCUMENT_SUFFIXES
from tieout.errors import TieoutError
from tieout.folder import find_files
from tieout.store import NotFound
from tieout.warehouse.build import SUFFIXES as DATA_SUFFIXES
from tieout.warehouse.loads import NotNow
from tieout.warehouse.options import FileOptions, options_for
from tieout.warehouse.sources import UPLOADS, stem_name
from tieout.warehouse.stacks import series_of

_SUFFIXES = (*DATA_SUFFIXES, *DOCUMENT_SUFFIXES)
_MAX_STEM_BYTES = 120
_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)

_placing = threading.Lock()


class NameTaken(TieoutError):
    """An earlier upload has this name, and replacing it was not asked for."""


class Upload(BaseModel):
    name: str
    path: str
    """Inside the workspace."""
    kind: Literal["data", "document"]
    bytes: int


def listed(root: Path) -> list[Upload]:
    return [_upload(name, stamp.size) for name, stamp in find_files(root / UPLOADS, _SUFFIXES).items()]


def store(root: Path, given: str, content: IO[bytes], files: Mapping[str, FileOptions], *, replace: bool) -> Upload:
    """A second copy is never kept under a numbered name: the two would be stacked, and every total doubled."""
    name, folder = safe_name(given), root / UPLOADS
    draft = folder / f".{uuid4().hex}{PurePosixPath(name).suffix}"
    try:
        folder.mkdir(exist_ok=True)
        with draft.open("wb") as file:
            shutil.copyfileobj(content, file)
            file.flush()
            os.fsync(file.fileno())
        if not (size := draft.stat().st_size):
            raise TieoutError(f"{name} is empty.")
        _place_for(name, draft, root, replace)  # Before it is read, which takes longer.
        if cause := _why_unreadable(draft, name, options_for(f"{UPLOADS}/{name}", files)):
            raise TieoutError(f"{name} could not be read: {cause.replace(draft.name, name)}.")
        with _placing:
            name = _place_for(name, draft, root, replace)
            draft.replace(folder / name)
    except OSError as error:
        raise TieoutError(f"{name} could not be saved: {error.strerror}.") from None
    finally:
        if draft.exists():
            draft.unlink()
    return _upload(name, size)


def remove(root: Path, name: str) -> None:
    if name not in find_files(root / UPLOADS, _SUFFIXES):
        raise NotFound(f'There is no uploaded file "{name[:200]}".')
    try:
        (root / UPLOADS / name).unlink(missing_ok=True)
    except OSError as error:
        raise TieoutError(f"{name} could not be removed: {error.strerror}.") from None


def safe_name(given: str) -> str:
    r"""The words of the name are kept, since they name the table.

    >>> safe_name("../../Q3 Sales (final).CSV"), safe_name(r"C:\me\.préços;2.xlsx"), safe_name("~$.md")
    ('Q3 Sales (final).csv', 'préços 2.xlsx', 'file.md')
    """
    path = PurePosixPath(unicodedata.normalize("NFC", given).replace("\\", "/").strip())
    if (suffix := path.suffix.lower()) not in _SUFFIXES:
        raise TieoutError(f"That kind of file cannot be read. Upload one of: {', '.join(_SUFFIXES)}.")
    kept = (sign if unicodedata.category(sign)[0] in "LMN" or sign in "-_()" else " " for sign in path.stem)
    stem = " ".join("".join(kept).split()).encode()[:_MAX_STEM_BYTES].decode(errors="ignore").strip("- ") or "file"
    return f"{stem}_{suffix}" if _DEVICES.fullmatch(stem) else stem + suffix


def _why_unreadable(draft: Path, name: str, options: FileOptions) -> str | None:
    """A document is read only in a process that can be killed, so here it need only be of its kind."""
    if name.endswith(DOCUMENT_SUFFIXES):
        with draft.open("rb") as file:
            sound = {".pdf": b"%PDF-" in file.read(1_024), ".docx": zipfile.is_zipfile(file)}
        return None if sound.get(draft.suffix, True) else f"it is damaged, or is not a {draft.suffix} file"
    from tieout.warehouse.reading.loader import Loader

    with TemporaryDirectory(prefix=".", dir=draft.parent) as trial:
        loader = Loader(Path(trial), Path(trial) / "scratch")
        try:
            load = loader.load(draft, f"{UPLOADS}/{name}", options)
        except NotNow as error:
            return str(error)
        finally:
            loader.close()
    return load.failure or (None if load.parts else "it holds no table")


def _are_namesakes(path: str, name: str) -> bool:
    """Whether their tables would go by the same words without being stacked, as payments and payments_2027 would."""
    stems = stem_name(path), stem_name(name)
    words = {tuple(word for word in stem.split("_") if not word.isdigit()) for stem in stems}
    series = [series_of("", stem) for stem in stems]
    return len(words) == 1 and words != {()} and series[0] != series[1]


def _place_for(name: str, draft: Path, root: Path, replace: bool) -> str:
    is_data = name.endswith(DATA_SUFFIXES)
    files = find_files(root, DATA_SUFFIXES if is_data else DOCUMENT_SUFFIXES)
    own = next((path for path in files if path.casefold() == f"{UPLOADS}/{name}".casefold()), None)
    for path, stamp in files.items():
        if stamp.size == draft.stat().st_size and filecmp.cmp(root / path, draft, shallow=False):
            if path != own:
                raise TieoutError(f"{name} is already in the workspace, as {path}.")
            replace = True
        elif path != own and is_data and stem_name(path) == stem_name(name):
            raise TieoutError(f"{name} would take the name of the table from {path}. Rename it, then upload it again.")
    others = [path for path in files if is_data and not own]
    stacks = any(
        (series := series_of("", stem_name(path))) and series == series_of("", stem_name(name)) for path in others
    )
    if not stacks and (namesake := next((path for path in others if _are_namesakes(path, name)), None)):
        raise TieoutError(
            f"{name} would not be stacked with {namesake}, and a question could not tell their tables apart. "
            "Give both names a period in the same form, such as 2024_01, or give this one other words."
        )
    if own and not replace:
        raise NameTaken(f"A different {name} was uploaded earlier. Replace it, or rename this one.")
    return PurePosixPath(own or name).name


def _upload(name: str, size: int) -> Upload:
    kind: Literal["data", "document"] = "data" if name.lower().endswith(DATA_SUFFIXES) else "document"
    return Upload(name=name, path=f"{UPLOADS}/{name}", kind=kind, bytes=size)
