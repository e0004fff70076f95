"""The predict step: score stored rows and rank them, a described case, or a stored row with some inputs changed."""

import operator
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal

import numpy as np

from tieout.answer import MAX_ROWS as MAX_SHOWN
from tieout.answer import Cell, Table
from tieout.errors import ConfigError, LimitExceeded
from tieout.events import Tool
from tieout.predictions.cases import Case, read_case
from tieout.predictions.inputs import Columns, Floats, Positions, coded, matrix, numbers, value_at
from tieout.predictions.predictor import Card, Predictor
from tieout.predictions.results import Label, Prediction, PredictionError, Predictions
from tieout.predictions.scoring import MAX_ROWS, Scorer, reading_of, rounded
from tieout.predictions.selection import IN_DOUBT
from tieout.semantic.compiler import compile_query
from tieout.semantic.model import Entity, Rule, SemanticModel
from tieout.semantic.query import Column, Compare, Filter, Meets, all_of
from tieout.semantic.reading import describe
from tieout.steps import predict_tables as tables
from tieout.steps.cells import to_cell
from tieout.steps.evidence import Computed
from tieout.steps.plan import Computation, Data
from tieout.warehouse.arrays import Array, Arrays, gather_arrays

_EXPLAINED_ROWS = 100
_OPERATORS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
_SORTS = {"text": "text", "date": "dates", "timestamp": "dates"}
_CONDITION = "where"

Bound = tuple[Literal[">", ">=", "<", "<="], float]


@dataclass(frozen=True)
class Listing:
    """The rows, or the groups of rows, that are shown."""

    names: tuple[str, ...]
    figures: tuple[float, ...]
    noun: str
    """What each of them is."""
    among: int = 1
    matching: int = 1
    """How many of those are within the bound. All are when there is none."""
    groups: tuple[str, ...] = ()
    """The group that each was ranked within."""
    group_noun: str = ""


@dataclass(frozen=True)
class Predicted(Computed):
    step: "Predict"
    entity: Entity
    result: Predictions
    listing: Listing
    what: str
    """What the reported figure is, in words."""
    which: str
    """The rows that were scored, in words: "invoices where region is North"."""
    changes: str | None = None
    """What was changed in a stored row, in words."""
    recorded: int = 0
    """How many of the rows scored are already recorded as having the outcome."""
    exposure: tuple[float, float] | None = None
    """Over all the rows scored: their amounts, each times its probability, and their amounts in full."""


@dataclass(frozen=True)
class Predict(Computation[Predicted]):
    tool: ClassVar[Tool] = "predict"

    predictor: Predictor = field(repr=False)
    outcome: Label | None = None
    rows: Filter | None = None
    where: str | None = None
    """A further condition on the rows, in SQL."""
    case: tuple[tuple[str, Cell], ...] | None = None
    """Beside `rows` or `where`, which must then choose one row, it changes that row's inputs."""
    top: int = 10
    lowest: bool = False
    bound: Bound | None = None
    """Keeps only the predictions on one side of a figure."""
    by: tuple[Column, ...] = ()
    """Ranks the values of the first by their rows' mean prediction. The others are shown beside it."""
    within: tuple[Column, ...] = ()
    """In place of `by`: ranks the rows afresh for each value of the first. The others are shown beside it."""
    total: bool = False
    """The main result is the sum and mean of all the predictions."""
    weight: str | None = None
    """A column of amounts. Rows are ranked and summed by their amount times their probability."""
    warnings: tuple[str, ...] = ()

    @property
    def card(self) -> Card:
        return self.predictor.card

    @property
    def is_described(self) -> bool:
        return self.case is not None and self.rows is None and self.where is None

    def label(self, model: SemanticModel) -> str:
        subject = "the case described" if self.is_described else self._which(model)
        return f"Predict {model.field(self.card.table, self.card.column).words} for {subject}"

    def perform(self, data: Data) -> Predicted:
        if self.case is None:
            return self._stored(data)
        return (
            self._described(data.model, dict(self.case)) if self.is_described else self._changed(data, dict(self.case))
        )

    def _described(self, model: SemanticModel, given: dict[str, Cell]) -> Predicted:
        case, inputs = read_case(self.card, given), self.card.inputs
        prediction = Scorer(self.predictor, self.outcome).described(case.row)
        stated = case.stated
        result = Predictions(
            target=self.card.report.target,
            outcome=self.outcome,
            predictions=[prediction],
            scored=1,
            missing=[each.name for each in inputs if each not in stated],
            warnings=[*self.warnings, *case.warnings],
        )
        shown = {each.name: [value] for each, value in stated.items()}
        main = tables.of_rows(self.card, [prediction], {}, shown)
        listing = Listing(("case",), (_figure(prediction),), "case")
        return self._evidence(model, result, [main], listing, f"a case with {_in_words(case)}")

    def _changed(self, data: Data, given: dict[str, Cell]) -> Predicted:
        model, card, entity = data.model, self.card, data.model.entities[self.card.table]
        naming = _shown_columns(card, entity)[0]
        columns, fetched = self._fetch(data, entity, naming)
        if (count := len(columns[card.column].values)) != 1:
            raise PredictionError(f"Inputs can be changed in one row at a time, and {count:,} rows match.")
        scorer, (scores, folds) = Scorer(self.predictor, self.outcome), self.predictor.score_rows(columns)
        case = read_case(card, given, matrix(card.inputs, columns)[0])
        prediction = scorer.changed(case.row, folds[0])
        # With no class asked about, the stored row's figure is for the class that has become likeliest.
        before = replace(scorer, outcome=prediction.value) if card.report.classes and self.outcome is None else scorer
        unchanged = rounded(before.figures(scores)[0])
        prediction = prediction.model_copy(update={"key": _key(card, columns, 0), "unchanged": unchanged})
        warnings = [*self.warnings, *case.warnings]
        result = Predictions(
            target=card.report.target, outcome=self.outcome, predictions=[prediction], scored=1, warnings=warnings
        )
        named = {name: _cells(columns[name], np.array([0])) for name in naming}
        beside: tables.ByColumn = {tables.UNCHANGED: [unchanged]}
        beside |= {each.name: [value] for each, value in case.stated.items()}
        main = _with_source(tables.of_rows(card, [prediction], named, beside), fetched)
        listing = Listing(tables.row_names(named, len(card.key), 1), (_figure(prediction),), entity.words)
        which = f"{self._which(model)}, changed to have {_in_words(case)}"
        return replace(self._evidence(model, result, [main], listing, which), changes=_in_words(case))

    def _stored(self, data: Data) -> Predicted:
        model, card = data.model, self.card
        entity = model.entities[card.table]
        naming, context = _shown_columns(card, entity)
        columns, fetched = self._fetch(data, entity, [*naming, *context, *filter(None, [self.weight])])
        scorer, (scores, folds) = Scorer(self.predictor, self.outcome), self.predictor.score_rows(columns)
        figures = scorer.figures(scores)
        amounts = np.nan_to_num(numbers(columns[self.weight])) if self.weight else None
        ranked_by = figures if amounts is None else (figures * amounts).round(2)
        grouping = fetched.columns[len(columns) :]
        chosen, matching = self._ranked(ranked_by, coded(grouping[0])[0] if self.within else None)
        chosen, cut = chosen[:MAX_SHOWN], len(chosen) > MAX_SHOWN
        predictions = [
            scorer.stored(columns, row, scores[row], folds[row], explained=at < _EXPLAINED_ROWS).model_copy(
                update={"key": _key(card, columns, row)}
            )
            for at, row in enumerate([] if self.by else chosen)
        ]
        summed = len(figures) > 0 and (self.outcome is not None or not card.report.classes)
        result = Predictions(
            target=card.report.target,
            outcome=self.outcome,
            predictions=predictions,
            scored=len(figures),
            mean=rounded(figures.mean()) if summed else None,
            total=rounded(figures.sum()) if summed else None,
            warnings=list(self.warnings),
        )
        if self.by:
            main, listing = self._groups(model, grouping, figures, ranked_by)
        else:
            cells = {name: _cells(columns[name], chosen) for name in (*naming, *context) if name != card.column}
            named = {name: cells.pop(name) for name in naming if name in cells}
            expected: tables.ByColumn = {f"expected_{self.weight}": ranked_by[chosen].tolist()} if self.weight else {}
            groups = {each.name: _cells(array, chosen) for each, array in zip(self.within, grouping, strict=True)}
            main = tables.of_rows(card, predictions, groups | named, expected | cells)
            main = main.model_copy(update={"truncated": cut})
            row_names = tables.row_names(named, len(card.key), len(predictions))
            listing = Listing(row_names, tuple(map(rounded, ranked_by[chosen])), entity.words, len(figures), matching)
            if groups:
                names = tables.row_names(groups, 1, len(chosen))
                listing = replace(listing, groups=names, group_noun=_noun(self.within[0], model))
        exposure = None if amounts is None else (round(float(ranked_by.sum()), 2), round(float(amounts.sum()), 2))
        shown = [_with_source(main, fetched)]
        if self.total and summed:
            weighed = {f"expected_{self.weight}": exposure[0], f"total_{self.weight}": exposure[1]} if exposure else {}
            shown.insert(0, tables.of_total(card, result, weighed, fetched.sql))
        evidence = self._evidence(model, result, shown, listing, self._which(model))
        return replace(evidence, exposure=exposure, recorded=self._recorded(columns[card.column]))

    def _recorded(self, target: Array) -> int:
        if self.outcome is None or not (self.total or self.weight):
            return 0
        codes, labels = coded(target)
        return int((codes == labels.index(self.outcome)).sum()) if self.outcome in labels else 0

    def _fetch(self, data: Data, entity: Entity, beside: list[str]) -> tuple[Columns, Arrays]:
        """The columns that scoring reads and those `beside`, by name. The arrays go on with those of the grouping."""
        names = list(dict.fromkeys([*self.card.kinds, *beside]))
        fetched = self._arrays(data, entity, names)
        columns = dict(zip(names, fetched.columns, strict=False))
        _require_same_types(self.card, columns)
        return columns, fetched

    def _arrays(self, data: Data, entity: Entity, names: list[str]) -> Arrays:
        model, query = data.model, reading_of(entity, names)
        query = replace(query, select=(*query.select, *self.by, *self.within), where=self.rows)
        if self.where is not None:
            rule = Rule(_CONDITION, entity.name, self.where, _CONDITION)
            model = replace(model, rules={**model.rules, rule.name: rule})
            query = replace(query, where=all_of(self.rows, Meets(rule.name)))
        try:
            sql = compile_query(query, model)
        except ConfigError as error:
            raise PredictionError(str(error).replace(f"rule {_CONDITION}", "condition `where`")) from None
        fields = [entity.fields[name] for name in names]
        if self._is_one_row() and not any(each.sql for each in fields):
            # Arrays come through files, which takes twice as long as the rest of scoring one row.
            rows = data.fetch_sql(sql)
            by_column = [[row[at] for row in rows.rows] for at in range(len(names))]
            arrays = gather_arrays(names, [each.kind for each in fields], [by_column], MAX_ROWS, rows.sql)
            if not rows.truncated:
                return replace(arrays, warnings=rows.warnings, notes=rows.notes)
        fetched = data.fetch_arrays(sql, MAX_ROWS)
        if fetched.truncated:
            raise LimitExceeded(f"At most {MAX_ROWS:,} rows are scored at once. Narrow them with a condition.")
        return fetched

    def _is_one_row(self) -> bool:
        keys = [Column(self.card.table, name) for name in self.card.key]
        by_key = isinstance(self.rows, Compare) and self.rows.operator == "=" and [self.rows.left] == keys
        return by_key and not (self.by or self.within)

    def _ranked(self, figures: Floats, groups: Positions | None = None) -> tuple[Positions, int]:
        """The top positions, in all or in each group, and how many are within the bound. Ties keep their order."""
        within = np.arange(len(figures))
        if self.bound:
            within = within[_OPERATORS[self.bound[0]](figures, self.bound[1])]
        keys, matching = figures[within] * (1 if self.lowest else -1), len(within)
        if groups is not None:
            order = within[np.argsort(keys, kind="stable")]
            return order[_leading(groups[order], self.top)], matching
        if matching > self.top:
            near = keys <= np.partition(keys, self.top - 1)[self.top - 1]
            within, keys = within[near], keys[near]
        return within[np.argsort(keys, kind="stable")[: self.top]], matching

    def _groups(
        self, model: SemanticModel, arrays: tuple[Array, ...], figures: Floats, weighed: Floats
    ) -> tuple[Table, Listing]:
        _, first, groups, counts = np.unique(
            coded(arrays[0])[0], return_index=True, return_inverse=True, return_counts=True
        )
        totals = np.bincount(groups, figures, minlength=len(counts))
        amounts = np.bincount(groups, weighed, minlength=len(counts)).astype(float)
        ranked_by = amounts.round(2) if self.weight else totals / counts
        chosen, matching = self._ranked(ranked_by)
        named = {column.name: _cells(array, first[chosen]) for column, array in zip(self.by, arrays, strict=True)}
        expected: tables.ByColumn = {f"expected_{self.weight}": ranked_by[chosen].tolist()} if self.weight else {}
        table = tables.of_groups(self.card, named | expected, counts[chosen].tolist(), totals[chosen].tolist())
        noun = _noun(self.by[0], model)
        listed = tuple(map(rounded, ranked_by[chosen]))
        return table, Listing(tables.row_names(named, 1, len(chosen)), listed, noun, len(counts), matching)

    def _which(self, model: SemanticModel) -> str:
        conditions = [describe(self.rows, model) if self.rows else "", " ".join((self.where or "").split())]
        return tables.rows_in_words(model.entities[self.card.table], [each for each in conditions if each])

    def _evidence(
        self, model: SemanticModel, result: Predictions, shown: list[Table], listing: Listing, which: str
    ) -> Predicted:
        report, entity = self.card.report, model.entities[self.card.table]
        predictions = result.predictions
        if any(each.contributions for each in predictions):
            shown = [*shown, tables.of_contributions(self.card, predictions, listing.names)]
        derived = (
            ("rows scored", result.scored),
            ("rows shown", len(listing.names)),
            ("rows ranked", listing.among),
            ("rows within the bound", listing.matching),
            ("the bound asked for", self.bound and self.bound[1]),
            ("mean of the predictions", result.mean),
            ("sum of the predictions", result.total),
            *(("prediction for a typical row", each.typical) for each in predictions[:1]),
            *((f"probability of {k}", p) for each in predictions[:1] for k, p in each.probabilities.items()),
            *((f"cross-validated {metric}", value) for metric, value in report.metrics.items()),
            *((f"baseline {metric}", value) for metric, value in report.baseline.items()),
        )
        what = tables.predicted_words(entity.fields[self.card.column], self.outcome)
        reading = self._reading(model, result, f"Predicted {what}, for {which}")
        return Predicted(
            tuple(tables.with_units(each, self.card, entity) for each in shown),
            derived,
            reading,
            self,
            entity,
            result,
            listing,
            what,
            which,
        )

    def _reading(self, model: SemanticModel, result: Predictions, words: str) -> str:
        report = self.card.report
        if self.weight:
            words += f", times {model.field(self.card.table, self.weight).words}"
        if self.by:
            words += f", {'summed' if self.weight else 'averaged'} by {describe(self.by[0], model)}"
        if self.bound:
            words += f"; only where it is {self.bound[0]} {self.bound[1]:,.10g}"
        if result.scored > 1:
            words += f"; the {'lowest' if self.lowest else 'highest'} {self.top:,}"
            words += f" in each {_noun(self.within[0], model)}" if self.within else ""
        learner = "a linear model" if report.learner == "linear" else "LightGBM"
        words += f". From version {report.version} of the predictor {report.target}: {learner}."
        if result.missing:
            return f"{words} Inputs not given are averaged over the rows most like the case in those that are."
        if not self.is_described:
            return f"{words} A row that it learnt from is scored by the fold's model that never saw that row."
        return words


def _noun(column: Column, model: SemanticModel) -> str:
    return describe(column, model).removesuffix(" id")


def _leading(groups: Positions, most: int) -> Positions:
    """The first few positions of each group, with the groups in order of their first.

    >>> _leading(np.array([7, 2, 7, 7, 2]), 2).tolist()
    [0, 2, 1, 4]
    """
    _, firsts, among = np.unique(groups, return_index=True, return_inverse=True)
    order = np.argsort(firsts[among], kind="stable")
    starts = firsts[among][order]
    leading: Positions = order[np.arange(len(order)) - starts.searchsorted(starts) < most]
    return leading


def _shown_columns(card: Card, entity: Entity) -> tuple[list[str], list[str]]:
    """The columns that name a row, and a few that help to recognise it."""
    plain = [
        name for name, each in entity.fields.items() if not each.sql and card.report.excluded.get(name) != IN_DOUBT
    ]
    naming = list(dict.fromkeys([*card.key, *entity.label]))
    context = [name for name in (entity.time, entity.measure) if name and name in plain]
    if naming:
        return naming, context
    keys = [name for name in plain if entity.fields[name].role == "key"]
    return [], list(dict.fromkeys([*keys[:2], *context, *card.report.features[:3]]))


def _figure(prediction: Prediction) -> float:
    return float(prediction.value) if prediction.probability is None else prediction.probability


def _in_words(case: Case) -> str:
    return ", ".join(tables.stated(each, value) for each, value in case.stated.items())


def _key(card: Card, columns: Columns, row: int) -> dict[str, Cell]:
    return {name: to_cell(value_at(columns[name], row)) for name in card.key}


def _with_source(table: Table, fetched: Arrays) -> Table:
    return table.model_copy(update={"sql": fetched.sql, "warnings": [*fetched.warnings], "notes": [*fetched.notes]})


def _cells(array: Array, rows: Positions) -> list[Cell]:
    return [to_cell(value_at(array, row)) for row in rows]


def _require_same_types(card: Card, columns: Columns) -> None:
    for name, kind in card.kinds.items():
        before, now = (_SORTS.get(each, "numbers") for each in (kind, columns[name].kind))
        if before != now:
            raise PredictionError(
                f"{name} held {before} when {card.report.target} was trained, and now holds {now}. "
                "Mend the column, or train the predictor again."
            )
