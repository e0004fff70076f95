"""Progress bars, on stderr and only when it is a terminal."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from tieout.cli.terminal import console, one_line

if TYPE_CHECKING:
    from rich.console import RenderableType

PATIENCE_S = 0.4
"""Work that ends sooner than this shows nothing."""


class Bars:
    """A Progress. It draws only inside `showing`, so that background work never writes over a prompt."""

    def __init__(self) -> None:
        self._tasks: dict[str, tuple[int, int]] = {}

    def __call__(self, task: str, done: int, total: int) -> None:
        if done < total:
            self._tasks[task] = done, total
        else:
            self._tasks.pop(task, None)

    @contextmanager
    def showing(self) -> Iterator[None]:
        if not sys.stderr.isatty():
            yield
            return
        finished = threading.Event()
        painter = threading.Thread(target=self._paint, args=(finished,), daemon=True)
        painter.start()
        try:
            yield
        finally:
            finished.set()
            painter.join()

    def _paint(self, finished: threading.Event) -> None:
        if finished.wait(PATIENCE_S):
            return
        from rich.live import Live
        from rich.spinner import Spinner

        spinner = Spinner("dots", "Working", style="cyan")
        with Live(
            spinner,
            console=console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        ) as live:
            while not finished.is_set():
                live.update(self._bars() or spinner, refresh=True)
                finished.wait(0.1)

    def _bars(self) -> "RenderableType | None":
        from rich.progress_bar import ProgressBar
        from rich.table import Table

        grid = Table.grid(padding=(0, 2))
        for task, (done, total) in self._tasks.copy().items():
            grid.add_row(one_line(task), ProgressBar(total, done, width=30), f"{done / total:4.0%}")
        return grid if grid.rows else None
