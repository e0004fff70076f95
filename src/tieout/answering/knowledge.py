"""What a workspace knows at this moment, kept in step with its files, its tieout.yaml and the words it was taught."""

import threading
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tieout.access import OWNER, Principal
from tieout.documents import Library
from tieout.progress import Progress
from tieout.semantic.config import FILE_NAME, Config, apply_config, load_config
from tieout.semantic.model import Rule, SemanticModel
from tieout.settings import Settings
from tieout.warehouse import Warehouse
from tieout.warehouse.catalog import Catalog

if TYPE_CHECKING:
    from tieout.parser import Parser
    from tieout.store import Store

_TAUGHT_VERSION = 1


@dataclass(frozen=True)
class Snapshot:
    """Everything that one turn reads meaning from. A change makes a new one, and running turns keep theirs."""

    catalog: Catalog
    configured: SemanticModel
    """Inferred, with tieout.yaml laid over it."""
    taught: dict[str, Any]
    warehouse: Warehouse
    config: Config
    principal: Principal
    """Whom it was made for. It holds nothing that their role hides."""

    @cached_property
    def model(self) -> SemanticModel:
        rules = {
            rule.name: rule for rule in map(_load_rule, self.taught.values()) if rule.table in self.configured.entities
        }
        return replace(self.configured, rules=rules | self.configured.rules)

    @cached_property
    def parser(self) -> "Parser":
        from tieout.parser import Parser

        return Parser(self.model, self.warehouse)


class Knowledge:
    """Thread-safe. Owns the warehouse, the library and the store."""

    def __init__(self, root: Path, settings: Settings, progress: Progress) -> None:
        self.root, self._settings = root, settings
        self.warehouse = Warehouse(root, settings, progress)
        self.library = Library(root, progress)
        self._lock = threading.RLock()
        self._store: Store | None = None
        self._config: tuple[bytes, Config] | None = None
        self._snapshot: Snapshot | None = None
        self._basis: object = None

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
        return self.warehouse.refresh(self.config().files)

    def current(self, principal: Principal = OWNER) -> Snapshot:
        """Picks up whatever changed. Raises ConfigError while tieout.yaml is wrong."""
        from tieout.semantic.inference import infer

        with self._lock:
            config, taught = self.config(), self.store.taught()
            catalog = self.warehouse.refresh(config.files)
            # The inferred as-of date may be today's, so a workspace left open overnight infers again.
            basis = (config, catalog.version, catalog.unreadable, date.today())
            if self._snapshot is None or basis != self._basis:
                configured = apply_config(config, infer(self.warehouse), self.warehouse)
                self._snapshot = Snapshot(catalog, configured, taught, self.warehouse, config, OWNER)
                self._basis = basis
            elif self._snapshot.taught != taught:
                self._snapshot = replace(self._snapshot, taught=taught)
            return self._snapshot

    def teach(self, principal: Principal, rule: Rule) -> None:
        definition = {"version": _TAUGHT_VERSION, "name": rule.name, "table": rule.table, "where": rule.where}
        spoken = {"words": rule.words, "synonyms": list(rule.synonyms), "description": rule.description}
        self.store.teach(principal, rule.words.casefold(), definition | spoken)

    def close(self) -> None:
        self.library.close()
        self.warehouse.close()
        if self._store:
            self._store.close()


def _load_rule(stored: dict[str, Any]) -> Rule:
    name, table, where, words = (stored[key] for key in ("name", "table", "where", "words"))
    return Rule(name, table, where, words, synonyms=tuple(stored["synonyms"]), description=stored["description"])
