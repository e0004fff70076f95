import json
import shutil
import subprocess
import sys
from pathlib import Path

import lightgbm
import numpy as np
import pytest

from tieout import Workspace
from tieout.access import AccessDenied, Principal
from tieout.errors import TieoutError
from tieout.predictions.models import Trees
from tieout.predictions.results import NoPredictor, PredictionError
from tieout.predictions.shelf import Shelf

ROLES = """
roles:
  north:
    tables: [members]
    rows: {members: region = 'North'}
  discreet:
    tables: [members]
    hide: [members.height]
"""


@pytest.fixture(scope="module")
def trained(tmp_path_factory, write, members):
    folder = tmp_path_factory.mktemp("members")
    write(folder / "members.csv", members(1500)[0])
    (folder / "tieout.yaml").write_text(ROLES)
    with Workspace.open(folder) as workspace:
        workspace.train("members.left")
        yield workspace


def test_a_row_has_one_score_however_it_is_reached(trained):
    ranked = trained.predict("left", where="region = 'South' AND visits > 3", top=20)
    chances = [each.probability for each in ranked.predictions]
    assert chances == sorted(chances, reverse=True)
    assert ranked.scored == trained.sql("SELECT count(*) FROM members WHERE region = 'South' AND visits > 3").rows[0][0]
    assert trained.predict("left", key=ranked.predictions[7].key["member_id"]).predictions == [ranked.predictions[7]]
    assert trained.predict("left", lowest=True).predictions[0].probability < 0.03
    assert json.loads(ranked.model_dump_json())["predictions"][0]["out_of_fold"] is True


def test_contributions_add_up_and_name_the_cause(trained):
    for each in (*trained.predict("left").predictions, *trained.predict("left", case={"visits": 1}).predictions):
        assert each.typical + sum(part.effect for part in each.contributions) == pytest.approx(each.probability)
        assert each.contributions[0].input == "visits" and each.contributions[0].effect > 0


def test_inputs_not_given_are_averaged_over_and_disclosed(trained):
    result = trained.predict("left", case={"plan": "basic", "height": None})
    assert result.missing == ["visits", "region", "height"]
    # Reading the missing visits as zero would give 0.92.
    expected = np.mean(1 / (1 + np.exp(0.2 * np.arange(30) - 2.5)))
    assert result.predictions[0].probability == pytest.approx(expected, abs=0.05)
    assert "outside the range" in trained.predict("left", case={"visits": 500}).warnings[0]


def test_an_extreme_case_has_its_gaps_filled_as_extremely(opened):
    rng = np.random.default_rng(0)
    size, noise, chance = rng.normal(size=6000), rng.normal(size=(2, 6000)), rng.random(6000)
    load = 0.8 * size + 0.6 * noise[0]
    inputs = {"size": size.round(3), "load": load.round(3)}
    workspace = opened(
        bills=inputs | {"cost": (100 + 10 * size + 20 * load + 8 * noise[1]).round(2)},
        parts=inputs | {"broken": chance < 1 / (1 + np.exp(4 - 0.5 * size - 1.2 * load))},
    )
    workspace.train("bills.cost"), workspace.train("parts.broken")
    # With the loads of the nearest rows as they are, these come to about 162 and 0.43.
    assert workspace.predict("bills.cost", case={"size": 3}).predictions[0].value == pytest.approx(178, abs=4)
    expected = np.mean(1 / (1 + np.exp(4 - 0.5 * 3 - 1.2 * (0.8 * 3 + 0.6 * noise[0]))))
    [broken] = workspace.predict("parts.broken", case={"size": 3}).predictions
    assert broken.probability == pytest.approx(expected, abs=0.07)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"case": {"vists": 3}}, 'Did you mean "visits"'),
        ({"case": {"visits": "many"}}, "should be a number"),
        ({"case": {"visits": "inf"}}, "should be a number"),
        ({"case": {"plan": "Elit"}}, 'Did you mean "Elite"'),
        ({"case": {}}, "at least one input"),
        ({"key": "M99999"}, "No row has the key"),
        ({"key": {"nope": 1}}, "no column"),
        ({"key": "M00001", "where": "true"}, "only one of"),
        ({"top": 0}, "top"),
        ({"outcome": "maybe"}, "not a value that is predicted"),
        ({"where": "vists > 1"}, "vists"),
        ({"where": "1 = 1; DROP TABLE members"}, "one SQL expression"),
    ],
)
def test_bad_input_names_its_cause(trained, arguments, cause):
    with pytest.raises(TieoutError, match=cause):
        trained.predict("members.left", **arguments)


def test_an_untrained_target_names_the_command(trained):
    with pytest.raises(NoPredictor, match=r"`tieout train members\.plan`"):
        trained.predict("members.plan")


def test_roles(trained):
    north, discreet = (trained.acting_for(Principal("them", role)) for role in ("north", "discreet"))
    [report] = discreet.predictors()
    assert (report.features, report.stale) == (["visits", "plan", "region"], None)
    assert "height" not in report.model_dump_json() + discreet.predict("members.left").model_dump_json()
    assert "height" in trained.predictors()[0].features
    assert north.predict("left").scored == trained.predict("left", where="region = 'North'").scored
    assert "South" not in north.predictors()[0].model_dump_json()
    assert north.predict("left", case={"visits": 1}).predictions[0].probability > 0.6
    with pytest.raises(AccessDenied):
        north.train("members.left")


def test_what_a_role_is_told_does_not_depend_on_hidden_rows(opened, write, tmp_path):
    rng = np.random.default_rng(0)
    years, team = rng.integers(0, 20, 210), ["Shop"] * 100 + ["Board"] * 100 + ["Lab"] * 10
    staff = {
        "staff_id": np.arange(210),
        "team": team,
        "years": years,
        "pay": 900 + 30 * years + rng.integers(0, 400, 210),
    }
    roles = "roles: {head: {tables: [staff], rows: {staff: team = current_user}}}"
    workspace = opened(roles, staff=staff)
    shop, lab = (workspace.acting_for(Principal(name, "head")) for name in ("Shop", "Lab"))

    def told():
        version = workspace.train("pay").version
        [report] = shop.predictors()
        assert (report.version, report.rows, report.stale) == (version, 100, None)
        return report.metrics, report.baseline, shop.predict("pay"), shop.predict("pay", case={"years": 3})

    before = told()
    assert before[2].predictions[0].typical == pytest.approx(staff["pay"][:100].mean(), rel=0.05)
    staff["pay"][100:200] += rng.integers(0, 600, 100)
    write(tmp_path / "staff.csv", staff)
    assert told() == before
    assert lab.predictors() == []
    with pytest.raises(NoPredictor, match=r"only from what your role sees.* 10 rows"):
        lab.predict("pay")


def test_a_changed_row_is_scored_by_the_model_that_scores_it_unchanged(trained):
    [stored] = trained.predict("left", key="M00001").predictions
    [[visits]] = trained.sql("SELECT visits FROM members WHERE member_id = 'M00001'").rows
    same, fewer, more = (
        trained.predict("left", key="M00001", case={"visits": each}).predictions[0] for each in (visits, 0, 29)
    )
    assert same.probability == pytest.approx(stored.probability) and same.key == stored.key
    assert fewer.probability > more.probability + 0.4
    assert fewer.unchanged == more.unchanged == stored.probability
    assert fewer.typical + sum(each.effect for each in fewer.contributions) == pytest.approx(fewer.probability)
    with pytest.raises(PredictionError, match="one row at a time"):
        trained.predict("left", where="visits > 3", case={"visits": 0})


def test_what_will_happen_is_asked_of_the_rows_with_no_outcome_yet(opened):
    rng = np.random.default_rng(0)
    amount, items = rng.uniform(10, 900, 400).round(2), rng.integers(1, 9, 400)
    returned = [*(rng.random(350) < items[:350] / 10).tolist(), *[None] * 50]
    shop = rng.choice(["Leeds", "York"], 400)
    workspace = opened(
        orders={"order_id": np.arange(400), "amount": amount, "items": items, "shop": shop, "returned": returned}
    )
    workspace.train("returned")
    scored = workspace.predict("returned", where="returned IS NULL", top=50)
    expected = sum(each.probability * amount[each.key["order_id"]] for each in scored.predictions)

    assert workspace.ask("How many orders will be returned?").tables[0].rows == [[scored.total, scored.mean, 50]]
    assert workspace.ask("How many of all orders will be returned?").tables[0].rows[0][-1] == 400
    for question in ("How much will be returned?", "What amount is at risk?"):
        answer = workspace.ask(question)
        assert answer.tables[0].rows[0][:2] == pytest.approx([expected, amount[350:].sum()], abs=0.5)
        assert "withheld" not in answer.text
    by_shop = workspace.ask("How much will be returned by shop?").tables[0]
    assert sum(row[1] for row in by_shop.rows) == pytest.approx(expected, abs=0.5)


def test_how_much_of_many_rows_is_their_total_and_an_age_is_no_bound(opened):
    rng = np.random.default_rng(0)
    age = rng.integers(20, 80, 200)
    spend = (3 * age + rng.normal(0, 25, 200)).round(2)
    workspace = opened("predictors: [members.spend]", members={"member_id": np.arange(200), "age": age, "spend": spend})
    total, _, scored = workspace.ask("How much will members over 60 spend?").tables[0].rows[0]
    assert (total, scored) == (pytest.approx(spend[age > 60].sum(), rel=0.03), (age > 60).sum())


def test_no_row_is_scored_by_a_model_that_learnt_from_it(opened, write, tmp_path):
    rng = np.random.default_rng(0)
    x, z = rng.normal(size=(2, 400)).round(3)
    columns = {"row_id": np.arange(400), "x": x, "z": z, "y": (x * z + rng.normal(0, 0.3, 400)).round(3)}
    workspace = opened(rows=columns)
    report = workspace.train("y")

    def error():
        scored = workspace.predict("y", where="row_id < 400", top=400).predictions
        assert all(each.out_of_fold for each in scored)
        return np.mean([abs(each.value - each.actual) for each in scored])

    assert error() == pytest.approx(report.metrics["mae"], rel=1e-4)
    # Every row is edited a little, the order is reversed, and a row is added.
    edited = {name: [*values[::-1], 400] for name, values in (columns | {"z": z + 1e-9}).items()}
    write(tmp_path / "rows.csv", edited | {"y": [*columns["y"][::-1], None]})
    assert error() == pytest.approx(report.metrics["mae"], rel=0.01)
    [new] = workspace.predict("y", key=400).predictions
    assert (new.out_of_fold, new.actual) == (False, None)


def test_only_a_change_to_what_was_learnt_from_makes_it_stale(opened, write, members, tmp_path):
    columns = members(200)[0]
    workspace = opened(members=columns)
    first = workspace.train("left")
    write(tmp_path / "other.csv", {"a": [1]})
    write(tmp_path / "members.csv", {name: values[::-1] for name, values in columns.items()})
    assert workspace.predictors()[0].stale is None
    columns["visits"][0] += 1
    write(tmp_path / "members.csv", columns)
    assert "`tieout train members.left`" in workspace.predictors()[0].stale
    assert "stale" in workspace.ask("who is most likely to have left?").text
    second = workspace.train("left")
    assert (second.version, workspace.predictors()[0].stale) == (2, None)
    assert second.fingerprint != first.fingerprint
    write(tmp_path / "members.csv", columns | {"visits": ["many", "few"] * 100})
    with pytest.raises(PredictionError, match="held numbers"):
        workspace.predict("left")
    write(tmp_path / "members.csv", {name: values for name, values in columns.items() if name != "plan"})
    with pytest.raises(NoPredictor, match="needs plan"):
        workspace.predict("left")


def test_a_declared_predictor_trains_when_needed_and_follows_its_settings(opened, members, tmp_path):
    workspace = opened("predictors: [members.left]", members=members(200)[0])
    assert workspace.predict("members.left").scored == 200
    (tmp_path / "tieout.yaml").write_text("predictors: {members.left: {exclude: [plan]}}")
    assert workspace.predict("left", case={"visits": 2}).missing == ["region", "height"]
    assert [each.version for each in workspace.train_declared()] == [2]
    (tmp_path / "tieout.yaml").write_text("predictors: {members.left: {exclude: [plann]}, members.gone: }")
    problems = " ".join(each.message for each in workspace.check().problems)
    assert 'Did you mean "plan"' in problems and "members.gone" in problems


def test_a_damaged_file_names_the_remedy(opened, members, tmp_path):
    workspace = opened(members=members(100)[0])
    workspace.train("left")
    [path] = tmp_path.glob(".tieout/predictors/*/1.npz")
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(NoPredictor, match=r"damaged.*tieout train"):
        workspace.predict("left")


@pytest.mark.parametrize("classes", [2, 3])
def test_trees_score_as_lightgbms_own_python_does(classes):
    rng = np.random.default_rng(0)
    rows = np.asfortranarray(np.where(rng.random((300, 3)) < 0.1, np.nan, rng.integers(0, 9, (300, 3))))
    data = lightgbm.Dataset(rows, np.nansum(rows, axis=1) % classes, categorical_feature=[2])
    objective = {"objective": "multiclass", "num_class": 3} if classes == 3 else {"objective": "binary"}
    own = lightgbm.train(objective | {"verbosity": -1, "num_threads": 1}, data, 5)
    trees = Trees(own.model_to_string())
    assert trees.margins(rows).ravel().tolist() == own.predict(rows, raw_score=True).ravel().tolist()
    assert trees.contributions(rows).ravel().tolist() == own.predict(rows, pred_contrib=True).ravel().tolist()


def test_scoring_does_not_import_what_only_training_needs(tmp_path):
    stored = Path(__file__).with_name("format_1")
    shutil.copy(stored / "rows.csv", tmp_path)
    shutil.copytree(stored / "predictors", tmp_path / ".tieout" / "predictors")
    script = """import sys, tieout
with tieout.Workspace.open(".") as workspace:
    print([workspace.predict(each, case={"x": 1}).scored for each in ("level", "won")], "sklearn" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True) == "[1, 1] False\n"


def test_format_1_still_opens(tmp_path):
    """Never regenerate these files: they stand for what users have stored."""
    stored = Path(__file__).with_name("format_1")
    shutil.copy(stored / "rows.csv", tmp_path)
    shutil.copytree(stored / "predictors", tmp_path / ".tieout" / "predictors")
    assert {card.report.learner for card in Shelf(tmp_path).cards()} == {"linear", "lightgbm"}
    with Workspace.open(tmp_path) as workspace:
        assert [each.stale for each in workspace.predictors()] == [None, None]
        for target, arguments, value, out_of_fold in json.loads((stored / "expected.txt").read_text()):
            [each] = workspace.predict(target, **arguments).predictions
            assert (each.probability or each.value, each.out_of_fold) == (pytest.approx(value, abs=1e-5), out_of_fold)


@pytest.mark.parametrize("kind", ["postgresql", "mariadb"])
def test_a_table_on_a_server(kind, request, tmp_path):
    server, rng = request.getfixturevalue(kind), np.random.default_rng(0)
    sizes = rng.uniform(1, 99, 200).round(2)
    rows = (f"({at}, {x}, '{'ab'[at % 2]}', {x + rng.normal(0, 30) > 50})" for at, x in enumerate(sizes))
    database = server.new_database()
    table = "CREATE TABLE deals (deal_id INT PRIMARY KEY, size DECIMAL(9, 2), kind VARCHAR(9), won BOOLEAN)"
    server.execute(table, f"INSERT INTO deals VALUES {', '.join(rows)}", database=database)
    (tmp_path / "tieout.yaml").write_text(f'sources: {{crm: {{url: "{server.url(database)}"}}}}')
    with Workspace.open(tmp_path) as workspace:
        assert workspace.train("deals.won").beats_baseline
        [best] = workspace.predict("won", where="kind = 'a'", top=1).predictions
        assert best.out_of_fold and sizes[best.key["deal_id"]] > 75
        assert workspace.predict("won", key=best.key["deal_id"]).predictions == [best]
