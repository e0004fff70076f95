"""Put a demo workspace in a folder, without ever writing over anything else."""

import shutil
from pathlib import Path

from filelock import FileLock

from tieout.errors import ConfigError
from tieout.progress import Progress

MARKER = ".tieout-demo"
"""Holds the demo's name, and is written last."""
_STAGING = ".tieout-demo-unfinished"
_LOCK = ".tieout-demo.lock"


def provide_demo(name: str, folder: Path, progress: Progress) -> bool:
    """Generate the demo unless the folder has it already, and say whether it was generated."""
    from tieout.demos import NAMES, generate

    if name not in NAMES:
        raise ConfigError(f'There is no demo called "{name}". Choose from: {", ".join(NAMES)}.')
    if _holds_demo(folder, name):
        return False
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / _LOCK):
        if _holds_demo(folder, name):  # Another process has just made it.
            return False
        staging = folder / _STAGING
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        try:
            generate(name, staging, progress)
            for made in list(staging.iterdir()):
                made.rename(folder / made.name)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
        (folder / MARKER).write_text(name, encoding="utf-8")
    return True


def _holds_demo(folder: Path, name: str) -> bool:
    """False for a folder that is free to use; an error for one that holds anything else."""
    marker = folder / MARKER
    if marker.is_file() and marker.read_text(encoding="utf-8") == name:
        return True
    if folder.exists() and (not folder.is_dir() or {each.name for each in folder.iterdir()} - {_STAGING, _LOCK}):
        raise ConfigError(f"{folder} already holds something else, and was left alone. Name a new folder with --into.")
    return False
