"""Questions and follow-ups in one thread."""

import sys
from contextlib import suppress

from tieout.cli.answers import show_answer, show_suggestions
from tieout.cli.progress import Bars
from tieout.cli.terminal import print_error, say
from tieout.errors import TieoutError
from tieout.workspace import Workspace

_HELP = "Ask in plain language. /new starts a fresh thread, Ctrl-C cancels a question, and /quit or Ctrl-D leaves."
_LEAVE = {"/quit", "/exit", "quit", "exit"}


def converse(workspace: Workspace, bars: Bars, thread: str | None = None) -> None:
    with suppress(ImportError):  # Windows has none, and its console edits lines by itself.
        import readline  # noqa: F401

    with bars.showing():
        suggestions = workspace.suggestions()
    say(_HELP, "dim")
    show_suggestions("Try", suggestions)
    while (line := _read()).lower() not in _LEAVE:
        if line == "/new":
            thread = None
            say("Started a fresh thread.", "dim")
        elif line.startswith("/"):
            say(_HELP, "dim")
        elif line:
            thread = _take_turn(workspace, bars, line, thread)


def _read() -> str:
    try:
        say()
        line = input("> ").strip()
    except EOFError:
        say()
        return "/quit"
    except KeyboardInterrupt:
        return ""
    if not sys.stdin.isatty():
        say(line)
    return line


def _take_turn(workspace: Workspace, bars: Bars, question: str, thread: str | None) -> str | None:
    try:
        with bars.showing():
            answer = workspace.ask(question, thread=thread)
        thread = answer.thread_id
        say()
        show_answer(answer)
    except KeyboardInterrupt:
        say("Cancelled.", "dim")
    except TieoutError as error:
        print_error(str(error))
    return thread
