"""How good predictions of held-out rows are."""

import numpy as np
from sklearn import metrics

from tieout.predictions.association import outcomes, ranks
from tieout.predictions.inputs import Floats
from tieout.predictions.link import per_class


def measure(values: Floats, predicted: Floats, classes: int) -> dict[str, float]:
    """F1 and accuracy take the likeliest class as the prediction."""
    if not classes:
        errors = values - predicted[:, 0]
        r2 = headline(values, predicted, classes)
        return {"r2": r2, "mae": float(np.abs(errors).mean()), "rmse": float(np.sqrt((errors**2).mean()))}
    truth, likeliest, judged = outcomes(values, classes), predicted.argmax(axis=1), _judged(values, classes)
    return {
        "roc_auc": headline(values, predicted, classes),
        "pr_auc": float(np.mean([metrics.average_precision_score(truth[:, at], predicted[:, at]) for at in judged])),
        "f1": float(metrics.f1_score(values, likeliest, labels=judged, average="macro", zero_division=0)),
        "accuracy": float((values == likeliest).mean()),
        "brier": float(((truth - predicted)[:, judged] ** 2).mean()),
    }


def headline(values: Floats, predicted: Floats, classes: int) -> float:
    """R2, or ROC-AUC from ranks, which is many times quicker than tracing the curve.

    >>> headline(np.array([0.0, 0, 1, 1]), np.array([[0.1], [0.4], [0.35], [0.8]]), 2)
    0.75
    """
    if not classes:
        spread = values.var()
        return float(1 - ((values - predicted[:, 0]) ** 2).mean() / spread) if spread else 0.0
    areas = []
    for at in _judged(values, classes):
        ranked, own = ranks(per_class(predicted)[:, at]), values == at
        areas.append(0.5 + ranked[own].mean() - ranked[~own].mean() if own.any() and not own.all() else 0.5)
    return float(np.mean(areas))


def beats(scores: list[float], baselines: list[float], values: Floats, classes: int) -> bool:
    """By more than luck, and more than choosing the best of several learners on the same folds would give."""
    error = float(np.std(scores, ddof=1) / np.sqrt(len(scores)))
    if not classes:
        return float(np.mean(scores)) - max(0.0, float(np.mean(baselines))) > max(0.02, 2 * error)
    counts = np.bincount(values.astype(int))[_judged(values, classes)]
    by_chance = np.sqrt((len(values) / (12 * counts * (len(values) - counts))).sum()) / len(counts)
    return bool(np.mean(scores) - 0.5 > max(0.02, 2 * error, 3 * by_chance))


def _judged(values: Floats, classes: int) -> list[int]:
    return [1] if classes == 2 else np.unique(values).astype(int).tolist()
