"""From a table's columns to a trained predictor."""

from collections.abc import Callable
from datetime import UTC, datetime

import numpy as np

from tieout.predictions import metrics
from tieout.predictions.fitting import CHOOSING_ROWS, FOLD_ROWS, Fitted, fit
from tieout.predictions.folds import FOLDS, Folds, make_folds
from tieout.predictions.inputs import Columns, matrix, row_hashes, taken
from tieout.predictions.learners import Examples
from tieout.predictions.predictor import Card, Predictor, Seen, fingerprint
from tieout.predictions.results import PredictorReport
from tieout.predictions.selection import IN_DOUBT, Selection, select_inputs
from tieout.predictions.target import Target, read_target
from tieout.semantic.config.predictors import PredictorConfig
from tieout.semantic.model import Entity, Field

_BACKGROUND_ROWS = 20_000
_TOO_GOOD = 0.999


def train(
    entity: Entity,
    field: Field,
    table: Columns,
    settings: PredictorConfig,
    *,
    version: int,
    data_version: str,
    doubtful: list[str],
    advance: Callable[[float], None],
) -> Predictor:
    """`doubtful` names the columns that were not read."""
    name = f"{entity.name}.{field.name}"
    target = read_target(name, field, table[field.name], settings)
    labelled = np.flatnonzero(~np.isnan(target.values))
    columns = table if len(labelled) == len(target.values) else taken(table, labelled)
    values, classes = target.values[labelled], len(target.classes)
    selection = select_inputs(entity, target, columns, settings)
    selection.excluded.update(dict.fromkeys(doubtful, IN_DOUBT))
    features = _features(selection)
    twins = row_hashes([columns[each] for each in (*features, field.name)])
    folds = make_folds(entity, columns, values, classes, twins, settings)
    rows = matrix(selection.inputs, columns)
    fitted = fit(Examples(selection.inputs, rows, values, classes, np.ones(len(values))), folds, advance)
    key = () if field.name in entity.key else entity.key
    card = Card(
        report=_report(name, target, selection, folds, fitted, version),
        table=entity.name,
        column=field.name,
        key=key,
        kinds={each: table[each].kind for each in (*key, *features, field.name)},
        inputs=selection.inputs,
        link=fitted.link,
        settings=settings,
        data_version=data_version,
    )
    card = card.model_copy(update={"report": card.report.model_copy(update={"fingerprint": fingerprint(card, table)})})
    identities = card.identities(columns)
    order = np.argsort(identities, kind="stable")
    seen = Seen(identities[order], card.contents(columns)[order], folds.of_row[order], fitted.margins[order])
    sample = np.random.default_rng(0).permutation(len(rows))[:_BACKGROUND_ROWS]
    return Predictor(card, [*fitted.by_fold, fitted.final], seen, rows[sample], values[sample])


def _features(selection: Selection) -> list[str]:
    return list(dict.fromkeys(each.column for each in selection.inputs))


def _report(
    name: str, target: Target, selection: Selection, folds: Folds, fitted: Fitted, version: int
) -> PredictorReport:
    def over_folds(summary: Callable[[list[float]], float], scores: list[dict[str, float]]) -> dict[str, float]:
        return {metric: _rounded(summary([each[metric] for each in scores])) for metric in scores[0]}

    values, main = target.values[~np.isnan(target.values)], "roc_auc" if target.classes else "r2"
    scores, baselines = ([each[main] for each in side] for side in (fitted.scores, fitted.baselines))
    beats = metrics.beats(scores, baselines, values, len(target.classes))
    notes = [*target.notes, *selection.notes]
    if not beats:
        notes.insert(0, "It is no better than the baseline: these columns do not predict the target.")
    elif np.mean(scores) >= _TOO_GOOD:
        notes.insert(0, "It is almost never wrong, which is rare unless an input is known only afterwards.")
    falls = sorted(zip(selection.inputs, fitted.importance, strict=True), key=lambda each: -each[1])
    return PredictorReport(
        target=name,
        task=target.task,
        classes=list(target.classes),
        positive=target.positive,
        learner=fitted.learner.name,
        metrics=over_folds(np.mean, fitted.scores),
        spread=over_folds(lambda each: float(np.std(each, ddof=1)), fitted.scores),
        baseline=over_folds(np.mean, fitted.baselines),
        beats_baseline=beats,
        compared={learner: _rounded(score) for learner, score in fitted.compared.items()},
        validation=_validation(folds),
        features=_features(selection),
        excluded=selection.excluded,
        importance={each.name: _rounded(fall) for each, fall in falls},
        inputs=[each.described() for each in selection.inputs],
        notes=notes,
        rows=len(values),
        version=version,
        trained_at=datetime.now(UTC).replace(microsecond=0),
        fingerprint="",
    )


def _validation(folds: Folds) -> str:
    words = f"{folds.words}."
    if len(folds.of_row) > CHOOSING_ROWS:
        words += f" The learner was chosen on a sample of about {CHOOSING_ROWS:,} rows."
    if len(folds.split(FOLDS - 1)[0]) > 1.01 * FOLD_ROWS:
        words += f" Each fold's model learnt from about {FOLD_ROWS:,} rows, and the final model from all."
    return words


def _rounded(value: float) -> float:
    return float(f"{value:.6g}")
