import json

import pytest
import yaml

from tieout.errors import ConfigError
from tieout.semantic.config import load_config
from tieout.semantic.config.editing import with_added
from tieout.workspace import Workspace

FILES = {
    "fct_lines.csv": "line_id,item,qty,cents,shipped\n"
    "1,7,2,500,2024-01-05\n2,7,1,250,2024-02-05\n3,8,4,100,2024-02-09\n",
    "dim_items.csv": "sku,title,list_price\n7,Lamp,5\n8,Mug,1.5\n",
}
OWN = """\
# Ours.
as_of: 2024-03-01
tables:
    fct_lines:
        columns:
            qty: {synonyms: [pieces], sensitive: true}  # Counted by hand.
            age: {sql: as_of - shipped, unit: days}
            stale: {sql: age > 30}
relationships:
- {from: fct_lines.item, to: dim_items.sku}
metrics:
    late_units: {table: fct_lines, sql: sum(qty) / count(*), where: stale, synonyms: [tardiness]}
rules:
    bulk: {table: fct_lines, where: qty > 3}
"""


def defined(name, sql, dialect="ANSI_SQL", **more):
    return {"name": name, "expression": {"dialects": [{"dialect": dialect, "expression": sql}]}, **more}


FOREIGN = {
    "name": "shop",
    "datasets": [
        {
            "name": "sales",
            "source": "PROD.marts.FCT_LINES",
            "primary_key": ["line_id"],
            "fields": [
                defined("item_key", "item"),
                defined("qty", "qty", ai_context={"synonyms": ["units sold"]}, description="How many"),
                defined("doubled", "dollars * 2"),
                defined("dollars", "sales.cents / 100"),
                defined("cents", "cents / 100"),
                defined("wait", "DATEDIFF(day, shipped, '2024-03-01'::DATE)", "SNOWFLAKE"),
                defined("cube", "[Measures].[X]", "MDX"),
            ],
        },
        {"name": "items", "source": "dim_items", "ai_context": "Things that we sell"},
        {"name": "returns", "source": "marts.returns"},
    ],
    "relationships": [{"from": "sales", "to": "items", "from_columns": ["item_key"], "to_columns": ["sku"]}],
    "metrics": [
        defined("takings", "SUM(sales.cents)"),
        defined("list_value", "SUM(sales.qty * items.list_price)"),
        defined("takings_a_line", "takings / COUNT(sales.*)"),
        defined("units_an_item", "SUM(sales.qty) / COUNT(DISTINCT items.sku)"),
        defined("snoop", "MAX(read_text(sales.qty))"),
    ],
}


@pytest.fixture
def opened(tmp_path):
    workspaces = []

    def open_with(config=""):
        folder = tmp_path / f"shop{len(workspaces)}"
        folder.mkdir()
        for name, content in (FILES | ({"tieout.yaml": config} if config else {})).items():
            (folder / name).write_text(content)
        workspaces.append(Workspace.open(folder))
        return workspaces[-1]

    yield open_with
    for workspace in workspaces:
        workspace.close()


def test_another_tools_model_answers_questions(opened, tmp_path):
    (tmp_path / "model.json").write_text(json.dumps(FOREIGN))
    workspace = opened(OWN)
    imported = workspace.import_ossie(tmp_path / "model.json")
    assert [reason.partition(":")[0] for reason in imported.left_out] == [
        "The dataset returns",
        "The field fct_lines.cents",
        "The field fct_lines.cube",
        "The metric units_an_item",
        "The metric snoop",
    ]
    questions = {"takings": 8.5, "list value": 21, "total units sold": 7, "total doubled": 17, "highest wait": 56}
    assert {each: workspace.ask(each).tables[0].rows[0][-1] for each in questions} == questions
    written = (workspace.root / "tieout.yaml").read_text()
    assert "# Counted by hand." in written
    assert set(load_config(workspace.root).tables["fct_lines"].columns["qty"].synonyms) == {"pieces", "units sold"}
    workspace.import_ossie(tmp_path / "model.json")
    assert (workspace.root / "tieout.yaml").read_text() == written


def test_an_export_comes_back_whole(opened, tmp_path):
    exported, blank = opened(OWN).export_ossie(), opened()
    (tmp_path / "model.yaml").write_text(exported)
    assert blank.import_ossie(tmp_path / "model.yaml").left_out == []
    assert blank.export_ossie() == exported.replace("shop0", "shop1")
    [model] = yaml.safe_load(exported)["semantic_model"]
    assert model["metrics"][0]["expression"]["dialects"][0]["expression"] == (
        "CAST(SUM(fct_lines.qty) FILTER(WHERE fct_lines.stale) AS DOUBLE) / COUNT(*) FILTER(WHERE fct_lines.stale)"
    )


def test_an_expression_edited_elsewhere_wins_over_our_extension(opened, tmp_path):
    document, blank = yaml.safe_load(opened(OWN).export_ossie()), opened()
    document["semantic_model"][0]["metrics"][0] |= defined("late_units", "MAX(fct_lines.qty)")
    (tmp_path / "model.yaml").write_text(yaml.dump(document))
    blank.import_ossie(tmp_path / "model.yaml")
    metric = load_config(blank.root).metrics["late_units"]
    assert (metric.sql, metric.where) == ("MAX(qty)", None)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("a: [", "not YAML"), ("", "no datasets"), ("datasets: [{name: a}]", r"datasets\[1\].source: Field required")],
)
def test_a_file_that_is_no_model_changes_nothing(opened, tmp_path, text, cause):
    (tmp_path / "model.yaml").write_text(text)
    workspace = opened()
    with pytest.raises(ConfigError, match=cause):
        workspace.import_ossie(tmp_path / "model.yaml")
    assert not (workspace.root / "tieout.yaml").exists()


@pytest.mark.parametrize("text", ["", "# Nothing yet.", "a:\nb:", "a: {}\nb: []", "a:\n    # x\n    y: 0\nb:\n-   0\n"])
def test_additions_fit_however_the_file_is_laid_out(text):
    before, after = yaml.safe_load(text) or {}, yaml.safe_load(with_added(text, {"a": {"z": {"k": "v: w"}}, "b": [1]}))
    assert after["a"] == {**(before.get("a") or {}), "z": {"k": "v: w"}}
    assert after["b"] == [1, *(before.get("b") or [])]
