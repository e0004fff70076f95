"""`tieout demo`: put a demo workspace in a folder, without ever writing over anything else, and serve it."""

import os
import shlex
import shutil
from pathlib import Path
from typing import Annotated

import typer

from tieout.cli.options import Model, bars, opened
from tieout.cli.serve import Host, Port, run_server
from tieout.cli.terminal import say
from tieout.errors import ConfigError
from tieout.progress import Progress

MARKER = ".tieout-demo"
"""Holds the demo's name, and is written last."""
_STAGING = ".tieout-demo-unfinished"
_LOCK = ".tieout-demo.lock"
_MANIFEST = ".tieout-demo-files"
_PUBLIC_LIMITS = {"TIEOUT_QUERY_TIMEOUT_S": "5", "TIEOUT_QUERY_MEMORY_MB": "1024"}


def demo(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Which demo. [default: receivables]")] = None,
    into: Annotated[
        Path | None, typer.Option("--into", "-w", metavar="DIR", help="Where to put it. [default: tieout-demo-NAME]")
    ] = None,
    no_serve: Annotated[bool, typer.Option("--no-serve", help="Only generate it.")] = False,
    public: Annotated[bool, typer.Option("--public", help="Let anyone in, read-only and rate-limited.")] = False,
    host: Host = "127.0.0.1",
    port: Port = 8000,
    model: Model = None,
) -> None:
    """Generate a demo workspace and serve it."""
    name = name or "receivables"
    folder = (into or context.obj or Path(f"tieout-demo-{name}")).expanduser()
    with bars.showing():
        generated = provide_demo(name, folder, bars)
    if generated:
        _train_predictors(folder)
    say(f"{'Generated' if generated else 'Using'} the {name} demo in {folder}.")
    if no_serve:
        say(f"Next: tieout serve -w {shlex.quote(str(folder))}, or tieout chat -w {shlex.quote(str(folder))}", "dim")
        return
    if public:
        _require_as_generated(folder)
        for setting, value in _PUBLIC_LIMITS.items():
            os.environ.setdefault(setting, value)
    run_server(folder, host, port, model, public=public, browse=not public)


def provide_demo(name: str, folder: Path, progress: Progress) -> bool:
    """Generate the demo unless the folder has it already, and say whether it was generated."""
    from filelock import FileLock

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
        (folder / _MANIFEST).write_text(_manifest(folder), encoding="utf-8")
        (folder / MARKER).write_text(name, encoding="utf-8")
    return True


def _train_predictors(folder: Path) -> None:
    """Now, so that a first question does not wait for it."""
    from tieout.semantic.config import load_config

    if load_config(folder).predictors:
        with opened(folder) as workspace, bars.showing():
            workspace.train_declared()


def _manifest(folder: Path) -> str:
    """A digest of every file that a workspace could read."""
    import hashlib

    from tieout.folder import find_files

    lines = []
    for name in find_files(folder, [""]):
        with (folder / name).open("rb") as file:
            lines.append(f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {name!a}\n")
    return "".join(lines)


def _require_as_generated(folder: Path) -> None:
    """A demo is there to be edited and uploaded to, and none of that is for strangers."""
    manifest = folder / _MANIFEST
    if not manifest.is_file() or manifest.read_text(encoding="utf-8") != _manifest(folder):
        raise ConfigError(
            f"--public shows only generated data, and {folder} has changed since it was generated. "
            "Name a new folder with --into."
        )


def _holds_demo(folder: Path, name: str) -> bool:
    """False for a folder that is free to use; an error for one that holds anything else."""
    marker = folder / MARKER
    if marker.is_file() and marker.read_text(encoding="utf-8") == name:
        return True
    if folder.exists() and (not folder.is_dir() or {each.name for each in folder.iterdir()} - {_STAGING, _LOCK}):
        raise ConfigError(f"{folder} already holds something else, and was left alone. Name a new folder with --into.")
    return False
