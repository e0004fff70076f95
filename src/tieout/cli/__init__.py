"""The `tieout` command."""

import gc
import io
import logging
import os
import sys
from collections.abc import Sequence

import typer

from tieout.cli.commands import app
from tieout.cli.terminal import print_error
from tieout.errors import TieoutError


def main(args: Sequence[str] | None = None) -> int:
    """Run a command and give its exit code. Whatever goes wrong is one line on stderr."""
    debugging = bool(os.environ.get("TIEOUT_DEBUG"))
    logging.basicConfig(handlers=[logging.StreamHandler() if debugging else logging.NullHandler()])
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    args = list(sys.argv[1:] if args is None else args)
    try:
        return app(args or ["--help"], prog_name="tieout", standalone_mode=False) or 0
    except typer.TyperException as error:
        print_error(f"{error.format_message().rstrip('.')}. See tieout --help.".replace("?.", "?"))
        return error.exit_code
    except Exception as error:
        if debugging:
            raise
        print_error(_explain(error))
        return 1


def run() -> int:
    """`main`, in a process that is there for nothing else."""
    # Imports make objects that live to the end. Searching them for cycles, again at exit, slows every command.
    gc.set_threshold(200_000)
    try:
        return main()
    finally:
        gc.freeze()


def _explain(error: Exception) -> str:
    if isinstance(error, TieoutError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    return f"tieout hit a bug of its own ({type(error).__name__}: {error}). Set TIEOUT_DEBUG=1 for the traceback."
