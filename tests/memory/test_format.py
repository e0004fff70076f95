"""plans_1.jsonl holds rows as version 1 stored them. It is never edited."""

import json
from datetime import UTC, datetime
from pathlib import Path

from tieout.store.plans import Entry, Plans

ROWS = [json.loads(line) for line in Path(__file__).with_name("plans_1.jsonl").read_text().splitlines()]


def store(shop, row):
    Plans(shop.workspace._knowledge.store, "").put(Entry(**row, changed_at=datetime.now(UTC)), [])


def test_version_1_is_still_replayed(same_shop):
    for row in ROWS:
        store(same_shop, row)
    for row in ROWS:
        answer = same_shop.ask(row["plan"]["question"])
        assert "rejected" in answer.text if row["state"] == "rejected" else answer.route == "memory"


def test_a_plan_from_a_newer_release_is_left_alone(same_shop):
    store(same_shop, ROWS[0] | {"plan": ROWS[0]["plan"] | {"version": 2}})
    assert same_shop.ask(ROWS[0]["plan"]["question"]).route == "parser"
    assert "newer tieout" in same_shop.workspace.remembered()[0].stale


def test_the_oldest_unverified_plans_give_way(same_shop, monkeypatch):
    monkeypatch.setattr("tieout.store.plans.MAX_KEPT", 2)
    store(same_shop, ROWS[0])
    for name in "xyz":
        store(same_shop, ROWS[1] | {"answer_id": name})
    assert [each.answer_id for each in same_shop.workspace.remembered()] == ["z", "y", "a0"]
