"""Which files a workspace holds."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

SKIPPED_FOLDERS = frozenset({"node_modules", "__pycache__", "__MACOSX", "site-packages", "$RECYCLE.BIN"})
# Hidden files, and the lock files that Office leaves beside whatever is open.
SKIPPED_PREFIXES = (".", "~$")


class FileStamp(NamedTuple):
    """Changes whenever the file does, even when a copy keeps its size and modification time."""

    size: int
    mtime_ns: int
    ctime_ns: int
    inode: int

    @classmethod
    def of(cls, status: os.stat_result) -> "FileStamp":
        return cls(status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)


def find_files(root: Path, suffixes: Collection[str]) -> dict[str, FileStamp]:
    """Stamp each file under root that ends in one of the lower-case suffixes, by its sorted relative path.

    Links to files are followed. Links to folders are not, since they can loop or lead across a whole disk.
    """
    endings = tuple(suffixes)
    found = {}
    pending = [(str(root), "")]
    while pending:
        folder, prefix = pending.pop()
        entries = _entries(folder)
        if prefix and any(entry.name in ("pyvenv.cfg", "conda-meta") for entry in entries):
            continue
        for entry in entries:
            try:
                if entry.is_dir(follow_symlinks=False):
                    if entry.name not in SKIPPED_FOLDERS:
                        pending.append((entry.path, f"{prefix}{entry.name}/"))
                elif entry.name.lower().endswith(endings) and entry.is_file():
                    found[prefix + entry.name] = FileStamp.of(entry.stat())
            except OSError:
                continue  # Removed since the folder was listed.
    return dict(sorted(found.items()))


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return [entry for entry in entries if not entry.name.startswith(SKIPPED_PREFIXES)]
    except OSError:
        return []
