"""Show an Answer, whole or as its events arrive."""

import re
from collections.abc import Callable, Generator
from contextlib import closing

from rich.cells import cell_len

from tieout.answer import Answer, Citation
from tieout.answering.wording import place
from tieout.cli.chart import charted_column
from tieout.cli.tables import show_table
from tieout.cli.terminal import console, harmless, one_line, print_json, say
from tieout.errors import TieoutError
from tieout.events import ErrorEvent, Event, FinalEvent, TokenEvent, ToolEndEvent, ToolStartEvent

TERMINAL_ROWS = 25
_EXCERPT_CHARS = 160
_SQL_LINE = re.compile(r"""(?:'[^']*'|"[^"]*"|[^\n])+""")
_SQL_WORD = re.compile(r"""(?:'[^']*'|"[^"]*"|[^ ])+""")
_STYLES = {"declined": "yellow", "failed": "red"}


class _RunningText:
    """Text that arrives in pieces, wrapped between words."""

    def __init__(self) -> None:
        self._width, self._line = console().width, ""

    def add(self, piece: str) -> None:
        for word in re.findall(r"\n|[^\S\n]*\S+", harmless(piece)):
            if self._line and word != "\n" and cell_len(self._line + word) > self._width:
                word = "\n" + word.lstrip()
            self._line = (self._line + word).rpartition("\n")[2]
            print(word, end="", flush=True)


def show_answer(answer: Answer) -> None:
    say(answer.text, _STYLES.get(answer.status))
    _show_evidence(answer)


def show_events(events: Generator[Event, None, None]) -> Answer:
    """Steps go to stderr as they start and end, and the text to stdout as it is written."""
    text = _RunningText()

    def show(event: Event) -> None:
        match event:
            case ToolStartEvent():
                console(stderr=True).out(f"{event.tool}: {one_line(event.label)}", style="dim")
            case ToolEndEvent():
                outcome = one_line(event.error) if event.error else f"done in {event.elapsed_ms:,.0f} ms"
                console(stderr=True).out(f"{event.tool}: {outcome}", style="dim")
            case TokenEvent():
                text.add(event.text)

    answer = _follow(events, show)
    say()
    _show_evidence(answer)
    return answer


def print_events(events: Generator[Event, None, None]) -> Answer:
    return _follow(events, print_json)


def show_suggestions(heading: str, questions: list[str]) -> None:
    if questions:
        _section(heading, *map(one_line, questions))


def _follow(events: Generator[Event, None, None], show: Callable[[Event], None]) -> Answer:
    with closing(events):
        for event in events:
            show(event)
    if isinstance(event, ErrorEvent):
        raise TieoutError(event.message)
    assert isinstance(event, FinalEvent)
    return event.answer


def _show_evidence(answer: Answer) -> None:
    out = console()
    for number, table in enumerate(answer.tables):
        say()
        charted = None if number else charted_column(answer.chart, table)
        show_table(table, TERMINAL_ROWS if out.file.isatty() else None, charted)
    if answer.reading:
        _section("Reading", answer.reading)
    if answer.tables:
        _section("SQL")
        for table in answer.tables:
            out.out(_fold_sql(harmless(table.sql), out.width), style="dim")
    if answer.citations:
        _section("Sources")
        for number, citation in enumerate(answer.citations, 1):
            say(f"[{number}] {one_line(place(citation))}", indent=2)
            say(_excerpt(citation), "dim", indent=6)
    if answer.status != "clarify":  # Its suggestions are the choices, which its text has numbered.
        show_suggestions("Ask next", answer.suggestions)


def _section(heading: str, *paragraphs: str) -> None:
    say(f"\n{heading}", "bold")
    for paragraph in paragraphs:
        say(paragraph, indent=2)


def _excerpt(citation: Citation) -> str:
    text = one_line(citation.snippet)
    return text if len(text) <= _EXCERPT_CHARS else f"{text[:_EXCERPT_CHARS].rsplit(' ', 1)[0]} …"


def _fold_sql(sql: str, width: int) -> str:
    """Break lines only outside quotes, so that a pasted query means the same.

    >>> print(_fold_sql("WHERE city = 'New York'", 20))
      WHERE city =
      'New York'
    """
    lines = []
    for written in _SQL_LINE.findall(sql):
        margin = " " * (1 + len(written) - len(written.lstrip(" ")))
        lines.append(margin)
        for word in _SQL_WORD.findall(written):
            if lines[-1] != margin and cell_len(f"{lines[-1]} {word}") > width:
                lines.append(margin)
            lines[-1] += f" {word}"
    return "\n".join(lines)
