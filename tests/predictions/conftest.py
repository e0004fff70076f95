import csv

import numpy as np
import pytest

from tieout import Workspace


def _write(path, columns):
    with path.open("w", newline="") as file:
        cells = (np.asarray(each).tolist() for each in columns.values())
        csv.writer(file).writerows([list(columns), *zip(*cells, strict=True)])


@pytest.fixture(scope="session")
def write():
    """`write(path, {name: values})` makes a CSV file. None is a blank cell."""
    return _write


@pytest.fixture
def opened(tmp_path):
    """`opened(name={column: values})` is a workspace of those tables."""
    workspaces = []

    def open_with(config="", **tables):
        for name, columns in tables.items():
            _write(tmp_path / f"{name}.csv", columns)
        if config:
            (tmp_path / "tieout.yaml").write_text(config)
        workspaces.append(Workspace.open(tmp_path))
        return workspaces[-1]

    yield open_with
    for each in workspaces:
        each.close()


@pytest.fixture(scope="session")
def members():
    """`members(n)` gives columns in which `left` follows `visits` and `plan`, and the true probabilities."""

    def make(rows=600, seed=0):
        rng = np.random.default_rng(seed)
        visits, plan = rng.integers(0, 30, rows), rng.choice(["Basic", "Plus", "Elite"], rows)
        chance = 1 / (1 + np.exp(0.2 * visits - 1.5 * (plan == "Basic") - 1))
        columns = {
            "member_id": [f"M{at:05}" for at in range(rows)],
            "visits": visits,
            "plan": plan,
            "region": rng.choice(["North", "South"], rows),
            "height": rng.normal(170, 9, rows).round(1),
            "left": rng.random(rows) < chance,
        }
        return columns, chance

    return make
