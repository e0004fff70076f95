import importlib
import json
import sys

import numpy as np
import pytest

from tieout.cli import main
from tieout.predictions import fitting
from tieout.predictions.results import PredictionError


def test_probabilities_are_close_to_the_true_ones(opened, members):
    columns, chance = members(1000)
    workspace = opened(members=columns)
    report = workspace.train("members.left")
    assert (report.task, report.positive, report.beats_baseline) == ("classification", True, True)
    assert set(report.metrics) == set(report.spread) == {"roc_auc", "pr_auc", "f1", "accuracy", "brier"}
    assert report.baseline["roc_auc"] == 0.5 < 0.8 < report.metrics["roc_auc"]
    assert list(report.importance)[:2] == ["visits", "plan"]
    scored = {each.key["member_id"]: each.probability for each in workspace.predict("left", top=1000).predictions}
    assert np.abs(np.array([scored[key] for key in columns["member_id"]]) - chance).mean() < 0.04


def test_the_learner_fits_the_shape_of_the_data(opened):
    x, z, noise = np.random.default_rng(0).normal(size=(3, 600)).round(3)
    workspace = opened(line={"x": x, "z": z, "y": x + 2 * z + noise}, cross={"x": x, "w": z, "y": 3 * x * z + noise})
    line, cross = workspace.train("line.y"), workspace.train("cross.y")
    assert (line.learner, cross.learner) == ("linear", "lightgbm")
    assert line.metrics["r2"] == pytest.approx(5 / 6, abs=0.04)
    assert line.metrics["rmse"] == pytest.approx(1, abs=0.1)
    assert line.metrics["mae"] < line.baseline["mae"] / 2


def test_noise_is_said_to_be_no_better_than_the_baseline(opened, members):
    workspace = opened(members=members()[0])
    for target in ("region", "height"):
        assert not workspace.train(target).beats_baseline
        assert "no better than a naive baseline" in workspace.predict(target).warnings[0]


def test_several_classes(opened):
    rng = np.random.default_rng(0)
    x = rng.normal(size=500).round(2)
    grade = np.array(["low", "mid", "top"])[np.digitize(x + rng.normal(0, 0.7, 500), [-0.5, 0.5])]
    workspace = opened(items={"x": x, "noise": rng.random(500), "grade": ["odd", *grade[1:]]})
    report = workspace.train("items.grade")
    assert report.classes == ["low", "mid", "top"]
    assert report.metrics["roc_auc"] > 0.75
    assert "never predicted: odd" in report.notes[0]
    [high] = workspace.predict("grade", case={"x": 2}).predictions
    assert high.value == "top"
    assert sum(high.probabilities.values()) == pytest.approx(1, abs=1e-4)
    [asked] = workspace.predict("grade", case={"x": 2}, outcome="LOW").predictions
    assert asked.probability == high.probabilities["low"] and asked.contributions[0].effect < 0


def test_rows_of_one_party_are_held_out_together(opened):
    """Shuffled folds would learn each site's level from its fingerprint, and score near 1."""
    rng = np.random.default_rng(0)
    site = rng.integers(0, 60, 900)
    level, mark = rng.normal(size=(2, 60))
    columns = {"site_id": site, "u": rng.random(900), "y": level[site] + rng.normal(0, 0.3, 900)}
    report = opened(readings=columns | {"mark": (mark[site] + rng.normal(0, 0.001, 900)).round(4)}).train("y")
    assert "each site_id" in report.validation
    assert not report.beats_baseline


def test_a_drifting_target_is_validated_in_time_order_and_every_row_is_still_out_of_fold(opened):
    rng = np.random.default_rng(0)
    day, x = rng.integers(0, 400, 600), rng.normal(size=600).round(2)
    y = day / 100 + x + rng.normal(size=600)
    workspace = opened(sales={"sale_date": np.datetime64("2024-01-01") + day, "x": x, "y": y})
    assert "in order of sale_date" in workspace.train("y").validation
    assert all(each.out_of_fold for each in workspace.predict("y", top=600).predictions)


def test_a_large_table_is_sampled_without_skewing_a_rare_class(opened, monkeypatch):
    monkeypatch.setattr(fitting, "CHOOSING_ROWS", 1000)
    monkeypatch.setattr(fitting, "FOLD_ROWS", 1500)
    rng = np.random.default_rng(0)
    x = rng.normal(size=6000).round(3)
    y = rng.random(6000) < 1 / (1 + np.exp(4.5 - 1.5 * x))
    workspace = opened(events={"x": x, "z": rng.random(6000), "y": y})
    assert workspace.train("y").metrics["roc_auc"] > 0.8
    assert workspace.predict("y").mean == pytest.approx(y.mean(), rel=0.1)
    [unseen] = workspace.predict("y", case={"x": 2, "z": 0.5}).predictions
    assert unseen.probability == pytest.approx(1 / (1 + np.exp(1.5)), abs=0.07)


def test_what_cannot_be_learnt_is_refused_with_its_cause(opened, members):
    columns = members(100)[0] | {"joined": ["2024-01-05", "2024-02-06"] * 50, "one": [1] * 100}
    workspace = opened(
        members=columns, few={"a": range(9), "b": [1.5, 2, 3] * 3}, bare={"bare_id": range(99), "c": [1.5, 2, 3] * 33}
    )
    causes = {
        "members.lefd": 'Did you mean "members.left"',
        "member_id": "100 different values",
        "joined": "is a date",
        "one": "same value|at least two values",
        "few.b": "at least 30",
        "bare.c": "No column is left.*bare_id is an identifier",
    }
    for target, cause in causes.items():
        with pytest.raises(PredictionError, match=cause):
            workspace.train(target)
    assert workspace.predictors() == []


def test_the_command_prints_the_contract(tmp_path, write, members, capsys):
    write(tmp_path / "members.csv", members(200)[0])
    for flags in (["--json"], []):
        assert main(["train", "members.left", "-w", str(tmp_path), *flags]) == 0
    first, _, text = capsys.readouterr().out.partition("\n")
    report = json.loads(first)
    assert report["task"] == "classification"
    assert report["features"] == ["visits", "plan", "region", "height"]
    assert report["excluded"] == {"member_id": "is an identifier"}
    assert "version 2" in text and f"{report['metrics']['roc_auc']:.3f}" in text


def test_a_column_in_doubt_is_left_out_rather_than_stopping_training(opened, members):
    workspace = opened(
        members=members(100)[0] | {"joined": ["03/04/2024", "05/06/2024", "07/01/2023", "02/11/2024"] * 25}
    )
    assert "two ways" in workspace.train("left").excluded["joined"]
    assert workspace.predict("left").scored == 100


def test_a_missing_system_library_is_named(monkeypatch, tmp_path):
    (tmp_path / "lightgbm.py").write_text("raise OSError('libgomp.so.1: cannot open shared object file')")
    monkeypatch.syspath_prepend(tmp_path)
    for name in ("lightgbm", "tieout.predictions.learners"):
        monkeypatch.delitem(sys.modules, name, raising=False)
    with pytest.raises(PredictionError, match="install libgomp1"):
        importlib.import_module("tieout.predictions.learners")
