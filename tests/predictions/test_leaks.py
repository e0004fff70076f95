"""Each shape of leak is added to honest columns under a name that gives nothing away."""

import numpy as np
import pytest

from tieout import Workspace
from tieout.access import OWNER
from tieout.answering.from_predictions import Predictors
from tieout.predictions.selection import columns_to_read, select_inputs
from tieout.predictions.target import find_target, read_target
from tieout.semantic.config.predictors import PredictorConfig

ROWS = 800
rng = np.random.default_rng(0)
HONEST = {
    "a": rng.normal(size=ROWS).round(2),
    "b": rng.uniform(0, 100, ROWS).round(1),
    "zone": rng.choice(list("NSEW"), ROWS),
    "vip": rng.random(ROWS) < 0.3,
    "gaps": np.where(rng.random(ROWS) < 0.3, None, rng.integers(1, 90, ROWS)),
    "opened": np.datetime64("2024-01-01") + rng.integers(0, 600, ROWS),
}
signal = 1.2 * HONEST["a"] + 0.02 * (HONEST["b"] - 50)
event = rng.random(ROWS) < 1 / (1 + np.exp(1.5 - signal))
figure = (500 + 80 * signal + rng.normal(0, 70, ROWS)).round(2)
other, count = rng.uniform(100, 900, ROWS).round(2), rng.integers(1, 9, ROWS)
cut = rng.choice([0, 0.1, 0.25], ROWS)
due = HONEST["opened"] + rng.integers(3, 20, ROWS)
done = due + (2 * signal + rng.normal(0, 3, ROWS)).astype(int)
party = np.arange(ROWS) // 16
some = rng.random(ROWS) < 0.6


def only(where, values):
    return np.where(where, np.asarray(values).astype(object), None)


# The target, the columns added, and which of those leak.
CASES = {
    "recoded": (event, {"p": np.where(event, "Shut", "Open")}, "p"),
    "noisy_flag": (event, {"p": event ^ (rng.random(ROWS) < 0.02)}, "p"),
    "filled_in_after": (event, {"p": only(event & some, rng.choice(["x", "w", "z"], ROWS))}, "p"),
    "dated_after": (event, {"p": only(event & some, due)}, "p"),
    "zero_otherwise": (event, {"p": np.where(event & some, other, 0)}, "p"),
    "one_stage": (event, {"p": np.where(event & some, "k3", rng.choice(["k1", "k2"], ROWS))}, "p"),
    "threshold": (figure > 600, {"p": figure}, "p"),
    "missed_a_date": (done > due, {"due": due, "p": done, "q": (done - HONEST["opened"]).astype(int)}, "pq"),
    "compared": (figure > other, {"budget": other, "p": figure}, "p"),
    "bands_of": (np.array(["lo", "mid", "hi"])[np.digitize(figure, [450, 560])], {"p": figure}, "p"),
    "converted": (figure, {"p": (figure * 0.92).round(2)}, "p"),
    "reciprocal": (figure, {"p": (1000 / figure).round(4)}, "p"),
    "noisy_copy": (figure, {"p": (figure + rng.normal(0, 8, ROWS)).round()}, "p"),
    "partial_copy": (figure, {"p": only(~some, figure)}, "p"),
    "banded": (figure, {"p": np.array(list("wxz"))[np.digitize(figure, [450, 560])]}, "p"),
    "difference": (figure, {"p": other, "q": (other + figure).round(2)}, "pq"),
    "subtotal": (figure, {"p": other, "q": other + figure + count * 40, "r": count * 40, "s": other + figure}, "pqrs"),
    "product": ((count * figure * (1 - cut)).round(2), {"p": count, "q": figure, "r": cut}, "pqr"),
    "product_and_sum": ((count * figure + other).round(2), {"p": count, "q": figure, "r": other}, "pqr"),
    "days_late": (np.maximum((done - due).astype(int), 0), {"due": due, "p": done}, "p"),
    "strong_cause": ((3 * HONEST["a"] + rng.normal(0, 0.7, ROWS)).round(2), {}, ""),
    "weighted_sum": ((2 * HONEST["a"] + 0.05 * HONEST["b"]).round(2), {}, ""),
    "strong_flag": (rng.random(ROWS) < np.where(HONEST["vip"], 0.8, 0.1), {}, ""),
    "rule_of_several": (HONEST["a"] + HONEST["b"] / 30 > 2, {}, ""),
    "never_for_some": (event & ~HONEST["vip"], {}, ""),
    "repeated_party": (event[party], {"income": other[party]}, ""),
    "far_apart": ((np.unique(HONEST["zone"], return_inverse=True)[1] * 300 + figure).round(), {}, ""),
}


@pytest.fixture(scope="module")
def excluded(tmp_path_factory, write):
    folder = tmp_path_factory.mktemp("leaks")
    tables = {name: HONEST | added | {"y": target} for name, (target, added, _) in CASES.items()}
    identifiers = {"ref_id": np.arange(ROWS) * 7, "serial": np.arange(ROWS), "note": [f"n{at}" for at in range(ROWS)]}
    tables["named"] = HONEST | identifiers | {"depot_id": rng.integers(1, 5, ROWS), "same": [1] * ROWS, "y": event}
    for name, columns in tables.items():
        write(folder / f"{name}.csv", columns)
    with Workspace.open(folder) as workspace:
        predictors = Predictors(workspace._knowledge, OWNER)

        def of(name, **settings):
            entity, field = find_target(f"{name}.y", predictors.snapshot.model)
            asked = PredictorConfig(**settings)
            columns = predictors._for_all._read(entity, columns_to_read(entity, field, asked))
            return select_inputs(entity, read_target(name, field, columns["y"], asked), columns, asked).excluded

        yield of


@pytest.mark.parametrize("name", CASES)
def test_leaks_are_excluded_and_honest_columns_are_not(excluded, name):
    found = excluded(name)
    assert set(found) == set(CASES[name][2])
    assert all(reason.startswith("leaks the target: ") for reason in found.values())


def test_identifiers_and_constants_are_excluded_but_a_few_codes_are_categories(excluded):
    assert set(excluded("named")) == {"ref_id", "serial", "note", "same"}


def test_settings_overrule(excluded):
    assert set(excluded("recoded", include=["p"], exclude=["b"])) == {"b"}


def test_a_copy_that_is_zero_until_later_is_a_leak_and_an_earlier_figure_is_not(opened):
    rng = np.random.default_rng(0)
    hours = rng.uniform(1, 40, 400).round(1)
    fee = (30 * hours + rng.normal(0, 150, 400) + 600).round(2)
    copies = {"received": np.where(rng.random(400) < 0.8, fee, 0), "quoted": np.where(rng.random(400) < 0.85, fee, 900)}
    report = opened(jobs={"hours": hours, "fee": fee, **copies}).train("fee")
    assert (list(report.excluded), report.features) == (["received"], ["hours", "quoted"])
