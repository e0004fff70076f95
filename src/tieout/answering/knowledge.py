"""What a workspace knows at this moment, kept in step with its files, its tieout.yaml and the words it was taught."""

import copy
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from tieout.access import OWNER, AccessDenied, Principal
from tieout.answering.snapshot import Meaning, Snapshot, dump_rule
from tieout.documents import Library
from tieout.errors import TieoutError
from tieout.progress import Progress
from tieout.semantic.config import FILE_NAME, Config, apply_config, load_config
from tieout.semantic.model import Rule
from tieout.settings import Settings
from tieout.warehouse import Warehouse
from tieout.warehouse.catalog import Catalog

if TYPE_CHECKING:
    from tieout.answering.views import Views
    from tieout.store import Store

__all__ = ["Knowledge", "Snapshot"]

log = logging.getLogger(__name__)


class Knowledge:
    """Thread-safe. Owns the store, and the whole warehouse and library: a principal's are in their snapshot."""

    def __init__(self, root: Path, settings: Settings, progress: Progress) -> None:
        self.root, self.progress, self._settings = root, progress, settings
        self.warehouse = Warehouse(root, settings, progress)
        self.library = Library(root, progress)
        self._lock = threading.RLock()
        self._store: Store | None = None
        self._config: tuple[bytes, Config] | None = None
        self._snapshot: Snapshot | None = None
        self._basis: object = None
        self._views: Views | None = None

    @property
    def store(self) -> "Store":
        from tieout.store import Store

        with self._lock:
            self._store = self._store or Store(self.root, self._settings)
            return self._store

    def config(self) -> Config:
        try:
            written = (self.root / FILE_NAME).read_bytes()
        except FileNotFoundError:
            written = b""
        except OSError:
            return load_config(self.root)  # Which names the cause.
        with self._lock:
            if self._config is None or self._config[0] != written:
                self._config = (written, load_config(self.root))
            return self._config[1]

    def load_files(self) -> Catalog:
        config = self.config()
        return self.warehouse.refresh(config.files, config.sources)

    def current(self, principal: Principal = OWNER) -> Snapshot:
        """Picks up whatever changed. Raises ConfigError while tieout.yaml is wrong, or for a role AccessDenied."""
        if principal.role is None:
            return replace(self._whole(), principal=principal)
        with _discreet(principal):
            whole, views = self._with_views()
            return views.snapshot(principal, whole)

    def warehouse_for(self, principal: Principal) -> Warehouse:
        """For SQL alone, which with no role needs no semantic model."""
        if principal.role is not None:
            return self.current(principal).warehouse
        self.load_files()
        return self.warehouse

    def scope(self, principal: Principal) -> str:
        """That of their snapshot, with no look at the data."""
        if principal.role is None:
            return ""
        from tieout.answering.views import scope_of

        with _discreet(principal):
            return scope_of(principal, self.config())

    def role_mistakes(self) -> list[str]:
        """For the owner. Raises ConfigError while the rest of tieout.yaml is wrong."""
        return list(self._with_views()[1].mistakes()) if self.config().roles else []

    def using(self, store: "Store") -> "Knowledge":
        """The same data and documents, with another store. It is not to be closed."""
        other = copy.copy(self)
        other._store, other._views = store, None
        return other

    def teach(self, principal: Principal, rule: Rule) -> None:
        self.store.teach(principal, rule.words.casefold(), dump_rule(rule))

    def close(self) -> None:
        self.library.close()
        self.warehouse.close()
        if self._store:
            self._store.close()

    def _whole(self) -> Snapshot:
        from tieout.semantic.inference import infer

        with self._lock:
            config, taught = self.config(), self.store.taught()
            catalog = self.load_files()
            # The inferred as-of date may be today's, so a workspace left open overnight infers again.
            basis = (config, catalog.version, catalog.unreadable, catalog.stale(), date.today())
            if self._snapshot is None or basis != self._basis:
                meaning = Meaning(apply_config(config, infer(self.warehouse), self.warehouse), taught, self.warehouse)
                self._snapshot = Snapshot(catalog, meaning, self.library, config, OWNER)
                self._basis, self._views = basis, None
            elif self._snapshot.taught != taught:
                self._snapshot = replace(self._snapshot, meaning=replace(self._snapshot.meaning, taught=taught))
            return self._snapshot

    def _with_views(self) -> "tuple[Snapshot, Views]":
        from tieout.answering.views import Views

        with self._lock:
            whole = self._whole()
            self._views = self._views or Views(whole)
            return whole, self._views


@contextmanager
def _discreet(principal: Principal) -> Iterator[None]:
    """What is wrong with the workspace or the role may name or quote what the role hides."""
    try:
        yield
    except AccessDenied:
        raise
    except TieoutError as cause:
        log.warning('The role "%s" cannot be applied: %s', principal.role, cause)
        raise AccessDenied(
            f'The role "{principal.role}" cannot be applied at the moment, so nothing is shown. '
            "Whoever looks after this workspace can see why with `tieout check`."
        ) from None
