"""Each role's snapshot, made from the owner's when it is first needed."""

import threading
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from tieout.access import AccessDenied, Principal
from tieout.answering.snapshot import Meaning, Snapshot, load_rule
from tieout.documents import Library, grants
from tieout.errors import ConfigError, QueryError
from tieout.semantic.config import Config
from tieout.semantic.roles import Grant, grant, limit_model, may_use_taught, names_the_user
from tieout.warehouse.cache import fingerprint
from tieout.warehouse.limited import LimitedWarehouse

MAX_VIEWS = 128
"""A role whose conditions name the user takes one for each."""


def scope_of(principal: Principal, config: Config) -> str:
    if (role := config.roles.get(principal.role or "")) is None:
        raise AccessDenied(
            f'There is no role "{principal.role}" in tieout.yaml, so nothing is shown. '
            "Ask whoever looks after this workspace."
        )
    user = principal.name if names_the_user(role) else None
    return fingerprint(principal.role, user, role.model_dump(exclude={"description"}, exclude_defaults=True))


class Views:
    """Thread-safe, and good for as long as the owner's data and tieout.yaml stay as they are."""

    def __init__(self, whole: Snapshot) -> None:
        self._whole = whole
        self._lock = threading.Lock()
        self._view = lru_cache(MAX_VIEWS)(lambda scope: _View())
        self._libraries: dict[str, Library] = {}

    def snapshot(self, principal: Principal, whole: Snapshot) -> Snapshot:
        """`whole` is the owner's now, which may have been taught other words since. Errors are for the owner's eyes."""
        scope = scope_of(principal, whole.config)
        with self._lock:
            view = self._view(scope)
        with view.lock:  # Making one role's view keeps nobody else waiting.
            if view.made is None:
                view.made = self._make(principal, scope)
            granted, snapshot = view.made
            if view.taught != whole.taught:
                taught = {
                    word: stored
                    for word, stored in whole.taught.items()
                    if may_use_taught(load_rule(stored), whole.configured, granted, snapshot.warehouse)
                }
                if taught != snapshot.taught:
                    snapshot = replace(snapshot, meaning=replace(snapshot.meaning, taught=taught))
                view.made, view.taught = (granted, snapshot), whole.taught
        return replace(snapshot, principal=principal)

    def mistakes(self) -> Iterator[str]:
        """What is wrong with each role, or keeps from it something that it names."""
        config, sources = self._whole.config, self._whole.library.sources
        for name, role in config.roles.items():
            try:
                granted, _ = self._make(Principal("0", name), "")  # A name that can also be an id.
                yield from granted.left_out
            except ConfigError as mistake:
                yield str(mistake)
            for pattern in role.documents:
                if pattern != "*" and not any(grants(pattern, source) for source in sources):
                    yield f'{config.locate("roles", name, "documents")}: no document matches "{pattern}".'

    def _make(self, principal: Principal, scope: str) -> tuple[Grant, Snapshot]:
        whole, name = self._whole, principal.role or ""
        granted = grant(name, principal.name, whole.config, whole.configured, whole.catalog)
        try:
            warehouse = LimitedWarehouse(whole.warehouse, whole.catalog, name, granted.limits, granted.unreadable)
        except QueryError as cause:
            raise ConfigError(f"{whole.config.locate('roles', name, 'rows')}: {cause}") from None
        library = self._libraries.setdefault(name, whole.library.within(name, whole.config.roles[name].documents))
        meaning = Meaning(limit_model(whole.configured, granted, warehouse, library.shows), {}, warehouse)
        return granted, Snapshot(warehouse.catalog, meaning, library, Config(), principal, scope, warehouse.filtered)


class _View:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.made: tuple[Grant, Snapshot] | None = None
        self.taught: object = None
        """The owner's words, when those of the snapshot were chosen from them."""
