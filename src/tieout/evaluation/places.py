"""Which workspace a file of cases is asked in."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tieout.errors import ConfigError
from tieout.folder import SKIPPED_PREFIXES, find_files
from tieout.semantic.config import FILE_NAME

_NAMES = ("cases.yaml", "cases.yml", "cases.jsonl")


def case_files(path: Path, workspace: Path | None) -> list[tuple[Path, Path]]:
    """Each file of cases with its workspace. In a folder, each file is in its own workspace unless one is named."""
    if not path.is_dir():
        return [(path, workspace or (path.parent if (path.parent / FILE_NAME).is_file() else Path()))]
    files = [path / name for name in find_files(path, _NAMES) if Path(name).name in _NAMES]
    if not files:
        raise ConfigError(f"There is no cases.yaml or cases.jsonl in {path} or below it.")
    return [(file, workspace or file.parent) for file in files]


@contextmanager
def without(cases: Path, workspace: Path) -> Iterator[Path]:
    """The workspace, or a stand-in for it when the cases would be loaded as one of its tables, answers and all."""
    root, file = workspace.expanduser().resolve(), cases.absolute().parent.resolve() / cases.name
    hidden = not file.is_relative_to(root) or any(
        part.startswith(SKIPPED_PREFIXES) for part in file.relative_to(root).parts
    )
    if hidden or file.suffix.lower() not in (".jsonl", ".ndjson"):
        yield workspace
        return
    with TemporaryDirectory(prefix="tieout-") as scratch:
        for name in find_files(root, [""]).keys() - {file.relative_to(root).as_posix()}:
            (link := Path(scratch, name)).parent.mkdir(parents=True, exist_ok=True)
            try:
                link.symlink_to(root / name)
            except OSError:  # Windows allows links only in developer mode.
                shutil.copyfile(root / name, link)
        yield Path(scratch)
