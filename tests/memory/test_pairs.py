"""Near misses and paraphrases, with the real embeddings. Change the matcher by the tuned pairs only."""

import shutil
from pathlib import Path

import pytest
import yaml

from tieout import Workspace
from tieout.answering.replaying import Replayer
from tieout.memory.drafting import parsers_plan
from tieout.steps.plan import RunSql

SUITES = Path(__file__).parents[2] / "benchmarks/suites/practice"


def hits(file, scratch):
    """Whether each wording is given the very plan that was kept for its question."""
    shutil.copytree(SUITES / file.stem, scratch / file.stem, ignore=shutil.ignore_patterns("cases.jsonl"))
    cases = yaml.safe_load(file.read_text(encoding="utf-8"))
    with Workspace.open(scratch / file.stem) as workspace:
        snapshot = workspace._knowledge.current()
        book = Replayer(workspace._knowledge, snapshot).book
        for number, case in enumerate(cases):
            plan = parsers_plan(case["question"], [RunSql(f"SELECT c{number}")], {}, snapshot.model, first=True)
            book.file(str(number), "owner", "kept", plan)
        for number, case in enumerate(cases):
            for label, other in [(kind, each) for kind in ("same", "near") for each in case[kind]]:
                best = book.recall(other).best
                yield label, other, best and best.entry.answer_id == str(number)


@pytest.mark.parametrize("part", ["tuned", "held_out"])
def test_no_near_miss_hits_and_most_paraphrases_do(part, tmp_path):
    found = [each for file in (Path(__file__).parent / "pairs" / part).glob("*.yaml") for each in hits(file, tmp_path)]
    near = {question: hit for label, question, hit in found if label == "near"}
    same = [bool(hit) for label, _, hit in found if label == "same"]
    assert len(near) >= 100
    assert [question for question, hit in near.items() if hit] == []
    assert sum(same) >= 0.75 * len(same)
