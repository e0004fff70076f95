"""A workspace's predictors, as one principal may train and use them."""

import shlex
import threading
from contextlib import suppress
from functools import cached_property

from tieout.access import OWNER, Principal
from tieout.answering.from_predictions.trainer import Trainer
from tieout.answering.knowledge import Knowledge, Snapshot
from tieout.errors import LimitExceeded, QueryError
from tieout.predictions.predictor import Card, Predictor
from tieout.predictions.results import (
    Label,
    NoPredictor,
    PredictionError,
    Predictions,
    PredictorReport,
    PredictRequest,
)
from tieout.predictions.selection import columns_to_read
from tieout.predictions.shelf import Shelf, Unreadable
from tieout.predictions.target import class_named, find_target
from tieout.semantic.config.format import offer_nearest
from tieout.semantic.config.predictors import PredictorConfig
from tieout.semantic.model import Entity
from tieout.semantic.query import Column, Compare, Filter, Value, all_of
from tieout.steps.executor import Executor
from tieout.steps.predict import Predict


def command(target: str) -> str:
    return f"`tieout train {shlex.quote(target)}`"


class Predictors:
    """Serves one call or turn. A role that does not see all that a predictor learnt from gets its own copy."""

    def __init__(
        self,
        knowledge: Knowledge,
        principal: Principal,
        cancel: threading.Event | None = None,
        snapshot: Snapshot | None = None,
    ) -> None:
        self._knowledge, self._cancel = knowledge, cancel or threading.Event()
        self._shelf = Shelf(knowledge.root)
        self._copied: set[str] = set()
        self.ran: list[str] = []
        """The SQL that `predict` sent, for the audit log."""
        self.snapshot = snapshot or knowledge.current(principal)

    def train(self, target: str) -> PredictorReport:
        self.snapshot.principal.require_whole("train a predictor")
        entity, field = find_target(target, self.snapshot.model)
        name = f"{entity.name}.{field.name}"
        with self._shelf.locked(name):
            return self._for_all.train(entity, field, self._settings(name)).card.report

    def train_declared(self) -> list[PredictorReport]:
        """Those of tieout.yaml that are untrained or stale are trained, and all are reported."""
        self.snapshot.principal.require_whole("train a predictor")
        if mistakes := self.mistakes():
            raise PredictionError("\n".join(mistakes))
        cards = (self.open(target).card for target in self._declared)
        return [self.train(card.report.target) if self._staleness(card) else card.report for card in cards]

    def mistakes(self) -> list[str]:
        """What is wrong with `predictors:`, for the owner."""
        found = []
        for target, settings in self._whole.config.predictors.items():
            try:
                columns_to_read(*find_target(target, self._whole.model), settings)
            except PredictionError as error:
                found.append(f"{self._whole.config.locate('predictors', target)}: {error}")
        return found

    def targets(self) -> list[str]:
        """Those that are trained or declared."""
        return list(dict.fromkeys([*self._available, *self._cards]))

    def reports(self) -> list[PredictorReport]:
        reports = []
        for card in self._cards.values():
            with suppress(NoPredictor):
                reports.append(self.report(card if self._is_shared(card) else self._copy_of(card).card))
        return reports

    def synonyms(self, target: str) -> tuple[str, ...]:
        return self._settings(target).synonyms

    def predict(self, request: PredictRequest) -> Predictions:
        snapshot = self.snapshot
        executor = Executor(
            snapshot.model, snapshot.warehouse, snapshot.library, snapshot.principal, lambda event: None, self._cancel
        )
        self.ran = executor.ran
        result = executor.run(self.step(request)).result
        if request.key is not None and not result.scored:
            raise PredictionError(f"No row has the key {str(request.key)[:200]}.")
        return result

    def step(self, request: PredictRequest) -> Predict:
        predictor = self.open(request.target)
        card = predictor.card
        ranks = request.key is None and request.case is None
        return Predict(
            predictor,
            self.outcome(card, request.outcome, ranks=ranks),
            rows=None if request.key is None else self._keyed(card, request.key),
            where=request.where,
            case=None if request.case is None else tuple(request.case.items()),
            top=request.top,
            lowest=request.lowest,
            warnings=self.warnings(card),
        )

    def open(self, target: str) -> Predictor:
        """One that tieout.yaml declares is trained now, if it never was or was with other settings."""
        try:
            entity, field = find_target(target, self.snapshot.model)
        except PredictionError as error:
            others = offer_nearest(target, self.targets())
            raise NoPredictor(f'There is no predictor "{target[:200]}". {others}' if others else str(error)) from None
        name = f"{entity.name}.{field.name}"
        if name in self._available and not self._is_as_declared(name):
            with self._shelf.locked(name):
                if not self._is_as_declared(name):
                    self._train_declared(name)
        try:
            predictor = self._shelf.load(name)
        except Unreadable as cause:
            raise NoPredictor(f"The predictor {name} cannot be used. {cause} {self.remedy(name)}") from None
        if predictor and self._may_use(predictor.card):
            return predictor if self._is_shared(predictor.card) else self._copy_of(predictor.card)
        if predictor and self.snapshot.principal.role is None:
            gone = ", ".join(each for each in predictor.card.kinds if each not in entity.fields)
            raise NoPredictor(f"The predictor {name} needs {gone}, which is no longer there. {self.remedy(name)}")
        raise NoPredictor(f"There is no predictor of {field.words} to use. {self.remedy(name)}")

    def remedy(self, target: str) -> str:
        principal = self.snapshot.principal
        who = "Run" if principal.role is None and not principal.guest else "Whoever looks after this workspace can run"
        return f"{who} {command(target)} to train it."

    def outcome(self, card: Card, said: Label | None, *, ranks: bool) -> Label | None:
        """None for a number, or for whichever of several classes is likeliest."""
        report = card.report
        if said is not None and not report.classes:
            raise PredictionError(f"{report.target} is a number, so it has no outcome to choose.")
        if said is not None:
            return class_named(said, report.classes)
        return report.positive if ranks or len(report.classes) == 2 else None

    def warnings(self, card: Card) -> tuple[str, ...]:
        weak = "This predictor did no better than a naive baseline when tested, so do not rely on it."
        return tuple(filter(None, [None if card.report.beats_baseline else weak, self._staleness(card)]))

    @cached_property
    def _whole(self) -> Snapshot:
        return self.snapshot if self.snapshot.principal.role is None else self._knowledge.current(OWNER)

    @cached_property
    def _for_all(self) -> Trainer:
        return Trainer(self._whole, self._shelf, self._knowledge.progress, self._cancel)

    @cached_property
    def _for_role(self) -> Trainer:
        shelf = Shelf(self._knowledge.root, self.snapshot.scope)
        return Trainer(self.snapshot, shelf, self._knowledge.progress, self._cancel)

    @cached_property
    def _declared(self) -> dict[str, PredictorConfig]:
        found = {}
        for target, settings in self._whole.config.predictors.items():
            try:
                entity, field = find_target(target, self._whole.model)
            except PredictionError:
                continue  # `tieout check` and `tieout train` report it.
            found[f"{entity.name}.{field.name}"] = settings
        return found

    @cached_property
    def _available(self) -> list[str]:
        """The declared predictors, less those known to need something that the principal cannot see."""
        entities = self.snapshot.model.entities.values()
        visible = {f"{entity.name}.{name}" for entity in entities for name in entity.fields} if self._declared else ()
        barred = {
            card.report.target
            for card in (self._shelf.cards() if self.snapshot.principal.role else ())
            if not self._may_use(card) and self._is_as_declared(card.report.target)
        }
        return [target for target in self._declared if target in visible and target not in barred]

    @cached_property
    def _cards(self) -> dict[str, Card]:
        return {card.report.target: card for card in self._shelf.cards() if self._may_use(card)}

    def _settings(self, target: str) -> PredictorConfig:
        return self._declared.get(target) or PredictorConfig()

    def _is_as_declared(self, target: str) -> bool:
        try:
            predictor = self._shelf.load(target)
        except Unreadable:
            return False
        return predictor is not None and predictor.card.settings.learns_like(self._settings(target))

    def _may_use(self, card: Card) -> bool:
        whole, shown = (each.model.entities.get(card.table) for each in (self._whole, self.snapshot))
        if whole is None or shown is None or not card.kinds.keys() <= whole.fields.keys():
            return False
        return card.column in shown.fields and not shown.fields.keys().isdisjoint(card.report.features)

    def _is_shared(self, card: Card) -> bool:
        """A model, its reasons and its typical prediction all tell of the rows and columns that it learnt from."""
        shown = self.snapshot.model.entities[card.table].fields
        return card.table not in self.snapshot.filtered and card.kinds.keys() <= shown.keys()

    def _copy_of(self, card: Card) -> Predictor:
        self._copied.add(card.report.target)
        try:
            return self._for_role.copy_of(card)
        except PredictionError as cause:
            raise NoPredictor(f"A predictor learns only from what your role sees. There, {cause}") from None

    def _train_declared(self, target: str) -> None:
        try:
            self._for_all.train(*find_target(target, self._whole.model), self._settings(target))
        except PredictionError:
            if self.snapshot.principal.role is None:
                raise
            # The cause may name a hidden column.
            raise NoPredictor(f"That predictor cannot be trained at the moment. {self.remedy(target)}") from None

    def _staleness(self, card: Card) -> str | None:
        target = card.report.target
        if not ((copied := target in self._copied) or card.settings.learns_like(self._settings(target))):
            return f"This predictor is stale: its settings in tieout.yaml have changed. {self.remedy(target)}"
        try:
            if (self._for_role if copied else self._for_all).is_current(card):
                return None
        except (QueryError, LimitExceeded):
            return f"This predictor may be stale: its table cannot be read in full. {self.remedy(target)}"
        return f"This predictor is stale: the data has changed since it was trained. {self.remedy(target)}"

    def report(self, card: Card) -> PredictorReport:
        report = card.report.model_copy(update={"stale": self._staleness(card)})
        if self.snapshot.principal.role is None:
            return report
        # Reasons and notes quote other columns, so a role gets none of them.
        visible = self.snapshot.model.entities[card.table].fields
        excluded = {name: "is left out" for name in report.excluded if name in visible}
        return report.model_copy(update={"excluded": excluded, "notes": [], "validation": "Cross-validated."})

    def _keyed(self, card: Card, key: Label | dict[str, Label]) -> Filter | None:
        entity = self.snapshot.model.entities[card.table]
        if not isinstance(key, dict) and len(card.key) != 1:
            raise PredictionError(f"{entity.name} has no single key column. Give {{column: value}}, or use `where`.")
        wanted = key if isinstance(key, dict) else {card.key[0]: key}
        if not wanted:
            raise PredictionError("`key` is empty. Give a key's value, or {column: value}.")
        return all_of(*(_equals(entity, name, value) for name, value in wanted.items()))


def _equals(entity: Entity, name: str, value: Label) -> Filter:
    if name not in entity.fields:
        raise PredictionError(f'{entity.name} has no column "{name[:80]}". {offer_nearest(name, entity.fields)}')
    kind = entity.fields[name].kind
    try:
        typed = str(value) if kind == "text" else int(value) if kind == "integer" and isinstance(value, str) else value
    except ValueError:
        raise PredictionError(f'{name} holds whole numbers, and "{str(value)[:80]}" is not one.') from None
    return Compare("=", Column(entity.name, name), Value(typed))
