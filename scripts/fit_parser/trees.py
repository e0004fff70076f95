"""Fit the trees that say how likely a reading is to be right."""

from collections import Counter
from dataclasses import replace
from typing import Any

import lightgbm
import numpy as np

from tieout.parser.ranker import Contender, Tree, contenders
from tieout.parser.search import score

from .examples import Example
from .linear import importance

SETTINGS = {
    "objective": "binary",
    "learning_rate": 0.04,
    "num_leaves": 20,
    "min_data_in_leaf": 15,
    "feature_fraction": 0.25,
    "lambda_l2": 5,
}
TREES = 400
RISING = ("share", "score", "score_per_thing", "name:exact", "value:whole", "guess:likeness", "guess:lead")
FALLING = (
    "rival",
    "doubts",
    "shape:money_unmet",
    "skip:half_named",
    "skip:linking_verb",
    "shape:idle_guess",
    "worst_doubt",
    "behind_best",
    "behind_first_cut",
    "skip:verb",
    "skip:adverb",
    "skip:named",
    "skip:operator",
    "skip:capital",
    "echo_unused",
    "modifier_dropped",
    "name:akin",
    "value:word_akin",
    "rival:head",
    "shape:contested_amount",
    "shape:figures_unlisted",
    "skip:sold",
    "people_as_rows",
    "shape:counts_to_one",
    "shape:compound_apart",
    "name:synonym",
    "name:broader",
    "name:narrower",
    "name:embedded",
    "name:guessed",
    "guesses",
    "first_cut_unread",
    "name:unsaid",
    "name:head_unsaid",
)
"""More of these never makes a reading likelier, whatever a sample suggests."""


def contenders_under(weights: dict[str, float], example: Example) -> list[Contender]:
    rescored = [replace(each, score=score(each.features, weights)) for each in example.composed.candidates]
    composed = replace(example.composed, candidates=sorted(rescored, key=lambda each: -each.score))
    return contenders(composed, example.words, weights, lambda candidate: example.results[candidate.query][1])


def fit_trees(judged: list[tuple[Example, list[Contender]]]) -> list[Tree]:
    """The contenders must come from weights that were not fitted on their example."""
    rows = [
        (each.evidence, example.results[each.candidate.query][0], importance(example))
        for example, found in judged
        for each in found
    ]
    counts = Counter(name for evidence, _, _ in rows for name in evidence)
    names = sorted(name for name, count in counts.items() if count >= 25)
    matrix = np.array([[evidence.get(name, 0.0) for name in names] for evidence, _, _ in rows])
    data = lightgbm.Dataset(matrix, [right for _, right, _ in rows], weight=[weight for _, _, weight in rows])
    slopes = [(name in RISING) - (name in FALLING or name.startswith("unmet:")) for name in names]
    settings = SETTINGS | {
        "monotone_constraints": slopes,
        "verbose": -1,
        "seed": 0,
        "num_threads": 1,
        "use_missing": False,
    }
    model = lightgbm.train(settings, data, TREES).dump_model()
    return [_plain(tree["tree_structure"], names) for tree in model["tree_info"]]


def _plain(node: dict[str, Any], names: list[str]) -> Tree:
    if "leaf_value" in node:
        return round(float(node["leaf_value"]), 3)
    return [
        names[node["split_feature"]],
        round(node["threshold"], 3),
        _plain(node["left_child"], names),
        _plain(node["right_child"], names),
    ]
