"""How often memory takes one question for another.

    python benchmarks/memory_matching.py                  # the labelled pairs in tests/memory/pairs
    python benchmarks/memory_matching.py SUITE...         # every pair of questions within each workspace of a suite

A hit is a pair for which one's plan would be replayed, unchanged, for the other. In a suite, two questions are taken
to be paraphrases when their SQL is the same, and to differ when they accept no result in common.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import combinations
from pathlib import Path

import yaml
from measuring import PROJECT

from tieout import Workspace
from tieout.evaluation.places import without
from tieout.evaluation.results import holds
from tieout.memory.agreement import MIN_SIMILARITY, agree, similarity
from tieout.memory.wording import Reader, Wording


@contextmanager
def reading(folder: Path) -> Iterator:
    with without(folder / "cases.jsonl", folder) as place, Workspace.open(place) as workspace:
        snapshot = workspace._knowledge.current()
        reader = Reader(snapshot.model, snapshot.parser.linker)
        yield lambda question: reader.read(question, snapshot.model.as_of)


def hits(one: Wording, other: Wording) -> bool:
    pairs = agree(one, other)
    unchanged = pairs is not None and all(old.literal == new.literal for old, new in pairs)
    return unchanged and similarity(one, other, pairs) >= MIN_SIMILARITY


def labelled(show: list[str]) -> None:
    for part in ("tuned", "held_out"):
        tally = Counter()
        for file in sorted((PROJECT / "tests/memory/pairs" / part).glob("*.yaml")):
            with reading(PROJECT / "benchmarks/suites/practice" / file.stem) as read:
                for case in yaml.safe_load(file.read_text()):
                    for label, other in ((kind, each) for kind in ("same", "near") for each in case[kind]):
                        hit = hits(read(case["question"]), read(other))
                        tally.update({label: 1, f"{label} hit": hit})
                        if hit != (label == "same") and part in show:
                            print(f"{'false hit' if hit else 'miss'}: {case['question']} | {other}")
        print(part, dict(tally))


def suite(folder: Path, show: list[str]) -> None:
    tally = Counter()
    for file in sorted(folder.rglob("cases.jsonl")):
        cases = [json.loads(line) for line in file.read_text("utf-8").splitlines()]
        cases = list({case["question"]: case for case in cases if "accept" in case and "before" not in case}.values())
        with reading(file.parent) as read:
            alike = defaultdict(list)
            for case in cases:
                wording = read(case["question"])
                alike[wording.gist].append((case, wording))
        same_sql = sum(count * (count - 1) // 2 for count in Counter(case["sql"] for case in cases).values())
        tally.update({"pairs": len(cases) * (len(cases) - 1) // 2, "paraphrases": same_sql})
        for (one, first), (other, second) in (pair for group in alike.values() for pair in combinations(group, 2)):
            if hits(first, second):
                tables = [(a, b) for a in one["accept"] for b in other["accept"]]
                same = any(holds(a, b) or holds(b, a) for a, b in tables)
                tally.update({"paraphrases hit": one["sql"] == other["sql"], "false hits": not same})
                if not same and "suites" in show:
                    print(f"false hit: {one['question']} | {other['question']}\n  {one['sql']}\n  {other['sql']}")
    print(folder.name, dict(tally))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("suites", nargs="*", type=Path)
    parser.add_argument("--show", nargs="*", default=[], choices=["tuned", "held_out", "suites"])
    options = parser.parse_args()
    for each in options.suites:
        suite(each, options.show)
    if not options.suites:
        labelled(options.show)
