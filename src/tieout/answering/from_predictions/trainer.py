"""Train predictors on what one snapshot shows, and tell when its data has moved on."""

import ctypes
import sys
import threading
from dataclasses import dataclass

from tieout.answering.knowledge import Snapshot
from tieout.errors import LimitExceeded, QueryStopped
from tieout.predictions.inputs import Columns
from tieout.predictions.predictor import Card, Predictor, fingerprint
from tieout.predictions.scoring import MAX_ROWS, reading_of
from tieout.predictions.selection import columns_to_read
from tieout.predictions.shelf import Shelf, Unreadable
from tieout.progress import Progress
from tieout.semantic.compiler import compile_query
from tieout.semantic.config.predictors import PredictorConfig
from tieout.semantic.model import Entity, Field
from tieout.semantic.query import Column, Query


@dataclass(frozen=True)
class Trainer:
    snapshot: Snapshot
    shelf: Shelf
    progress: Progress
    cancel: threading.Event

    def train(self, entity: Entity, field: Field, settings: PredictorConfig, version: int | None = None) -> Predictor:
        """The caller holds the shelf's lock."""
        from tieout.predictions.training import train

        target, done, counting = f"{entity.name}.{field.name}", 0.0, threading.Lock()
        names, needed = columns_to_read(entity, field, settings), {field.name, *entity.key, *settings.asked_for}
        stored = self.snapshot.catalog.tables[entity.name].columns
        doubtful = [each.name for each in stored if each.doubt and each.name in names and each.name not in needed]

        def advance(share: float) -> None:
            nonlocal done
            if self.cancel.is_set():
                raise QueryStopped("Training was cancelled.")
            with counting:
                done += share
                self.progress(f"Training {target}", min(99, int(100 * done)), 100)

        try:
            advance(0)
            predictor = train(
                entity,
                field,
                self._read(entity, [name for name in names if name not in doubtful]),
                settings,
                version=version or self.shelf.next_version(target),
                data_version=self.snapshot.catalog.version,
                doubtful=doubtful,
                advance=advance,
            )
        finally:
            self.progress(f"Training {target}", 100, 100)
        self.shelf.save(predictor)
        _give_back_memory()
        return predictor

    def copy_of(self, card: Card) -> Predictor:
        """The same version, learnt from only the rows and inputs that this snapshot has. It is trained once."""
        if copy := self._stored_copy(card):
            return copy
        with self.shelf.locked(card.report.target):
            entity = self.snapshot.model.entities[card.table]
            return self._stored_copy(card) or self.train(
                entity, entity.fields[card.column], self._settings_like(card, entity), card.report.version
            )

    def is_current(self, card: Card) -> bool:
        """Whether the data is still what it learnt from."""
        entity, version = self.snapshot.model.entities[card.table], self.snapshot.catalog.version
        return self.shelf.matches(card, version, lambda: fingerprint(card, self._read(entity, list(card.kinds))))

    def _stored_copy(self, card: Card) -> Predictor | None:
        try:
            copy = self.shelf.load(card.report.target)
        except Unreadable:
            return None
        return copy if copy and copy.card.report.version == card.report.version else None

    def _settings_like(self, card: Card, entity: Entity) -> PredictorConfig:
        """Leaks are not looked for again, since fewer rows and columns would hide some."""
        report, kept = card.report, card.settings
        positive = None
        if report.positive is not None:
            classes = Query(entity.name, (Column(entity.name, card.column),), distinct=True)
            shown = self.snapshot.warehouse.run(compile_query(classes, self.snapshot.model), cancel=self.cancel).rows
            positive = str(report.positive) if (report.positive,) in shown else None
        return PredictorConfig(
            task=report.task,
            positive=positive,
            include=tuple(name for name in report.features if name in entity.fields),
            exclude=tuple(name for name in entity.fields if name not in (*report.features, card.column)),
            group_by=kept.group_by if kept.group_by in entity.fields else None,
            order_by=kept.order_by if kept.order_by in entity.fields else None,
        )

    def _read(self, entity: Entity, names: list[str]) -> Columns:
        snapshot = self.snapshot
        sql = compile_query(reading_of(entity, names), snapshot.model)
        fetched = snapshot.warehouse.arrays(sql, snapshot.principal, max_rows=MAX_ROWS, cancel=self.cancel)
        if fetched.truncated:
            raise LimitExceeded(f"{entity.name} has over {MAX_ROWS:,} rows, the most that a predictor learns from.")
        return dict(zip(names, fetched.columns, strict=True))


def _give_back_memory() -> None:
    """glibc keeps what the fitting threads freed, which would leave a server 200 MB larger for each million rows."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
