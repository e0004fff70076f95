"""A store for asking questions that should leave no trace."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tieout.settings import Settings
from tieout.store import Store
from tieout.store.plans import copy_lessons


@contextmanager
def scratch_copy(store: Store) -> Iterator[Store]:
    """It starts with what people have taught, verified and rejected, and is deleted afterwards."""
    with (
        TemporaryDirectory(prefix="tieout-") as folder,
        closing(Store(Path(folder), Settings(state_url=None))) as scratch,
    ):
        copy_lessons(store, scratch)
        yield scratch
