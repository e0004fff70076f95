"""The terminal, and the rule that text from users and their files is only ever shown on it, never obeyed."""

import re
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import BaseModel
    from rich.console import Console

# Control characters, the marks that reorder a line, and halves of surrogate pairs.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_PIPE_WIDTH = 100_000


def harmless(text: str) -> str:
    r"""
    >>> print(harmless("\x1b[2Jhello"))
    \x1b[2Jhello
    """
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return harmless(" ".join(text.split()))


def say(text: str = "", style: str | None = None, *, indent: int = 0) -> None:
    """Print a paragraph, wrapped to the terminal."""
    from rich.text import Text

    out = console()
    for line in Text(harmless(text), style or "").wrap(out, max(20, out.width - indent)):
        line.rstrip()
        out.print(Text(" " * indent) + line, soft_wrap=True)


def console(*, stderr: bool = False) -> "Console":
    """Output to a pipe or file is not wrapped or cut to any width."""
    from rich.console import Console

    stream = sys.stderr if stderr else sys.stdout
    return Console(
        file=stream, width=None if stream.isatty() else _PIPE_WIDTH, markup=False, emoji=False, highlight=False
    )


def print_json(value: "BaseModel") -> None:
    print(value.model_dump_json(ensure_ascii=True), flush=True)


def print_aside(label: str, message: str) -> None:
    print(f"{label}: {one_line(message)}", file=sys.stderr)


def print_error(message: str) -> None:
    print_aside("error", message)
