"""How long work reports itself, whatever interface is watching."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with a task's name, the units done and the units in all, possibly from another thread."""


def unwatched(task: str, done: int, total: int) -> None:
    """The default, for when nobody is watching."""
