"""Fit the parser's ranker and confidence, and write src/tieout/parser/data/ranker.json.

    PYTHONPATH=scripts python -m fit_parser --judge SCORE_PY SUITE... [--leave-out SUITE]

A suite is a folder of workspaces, each with a cases.jsonl. The judge is the scorer that comes with the suites.
`--leave-out` also refits without each workspace of that suite in turn, and scores it through the public API.
"""

import argparse
import json
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from functools import partial
from pathlib import Path
from unittest.mock import patch

from tieout.parser.ranker import Contender, Ranker, shipped_ranker

from .examples import Example, collect, load_judge, name_of, read_cases
from .linear import fit_weights
from .priors import PRIORS
from .trees import contenders_under, fit_trees

TARGET = Path(__file__).parents[2] / "src/tieout/parser/data/ranker.json"
FOLDS = 4
THRESHOLD = 0.76

Judged = list[tuple[Example, list[Contender]]]


def workspaces(suites: list[Path]) -> list[Path]:
    return sorted(cases.parent for suite in suites for cases in suite.rglob("cases.jsonl"))


def folds_of(examples: list[Example]) -> list[set[str]]:
    names = sorted({example.workspace for example in examples})
    return [set(names[fold::FOLDS]) for fold in range(FOLDS)]


def judged_unseen(examples: list[Example], start: dict[str, float]) -> Judged:
    """Each example's contenders, under weights fitted without its workspace."""
    judged: Judged = []
    for fold in folds_of(examples):
        weights = fit_weights([each for each in examples if each.workspace not in fold], start)
        judged += [(each, contenders_under(weights, each)) for each in examples if each.workspace in fold]
    return judged


def report(judged: Judged) -> list[tuple[Example, float, Contender | None]]:
    """Print right and wrong answers by threshold, each workspace judged by weights and trees that never saw it."""
    outcomes: list[tuple[Example, float, Contender | None]] = []
    for fold in folds_of([example for example, _ in judged]):
        ranker = Ranker({}, fit_trees([each for each in judged if each[0].workspace not in fold]), 0)
        for example, found in (each for each in judged if each[0].workspace in fold):
            scored = [(ranker.confidence(each.evidence), each) for each in found]
            confidence, best = max(scored, key=lambda each: each[0], default=(0.0, None))
            outcomes.append((example, confidence, best))
    by_suite = defaultdict(list)
    for example, confidence, best in outcomes:
        variant = next((name for name in ("ablated", "reworded") if example.case.get(name)), None)
        suite = variant or example.workspace.split("/")[0]
        by_suite[suite].append(
            (example.case["kind"], confidence, best is not None and example.results[best.candidate.query][0])
        )
    for suite, rows in sorted(by_suite.items()):
        answerable = sum(kind != "refuse" for kind, _, _ in rows)
        cells = []
        for threshold in (0.0, 0.4, 0.5, 0.6, 0.7, 0.8):
            answered = Counter(right for _, confidence, right in rows if confidence > threshold)
            cells.append(
                f"{threshold}: {100 * answered[True] / answerable:4.1f}/{100 * answered[False] / len(rows):4.1f}"
            )
        print(f"{suite:18} right/wrong at", "  ".join(cells))
    return outcomes


def score_left_out(
    folders: list[Path], examples: list[Example], judged: Judged, start: dict[str, float], judge_path: Path
) -> None:
    judge, results = load_judge(judge_path), []
    for folder in folders:
        weights = fit_weights([each for each in examples if each.workspace != name_of(folder)], start)
        trees = fit_trees([each for each in judged if each[0].workspace != name_of(folder)])
        with patch("tieout.parser.parser.shipped_ranker", return_value=Ranker(weights, trees, THRESHOLD)):
            outcomes = list(judge.ask_all(folder, read_cases(folder)))
        print(f"{name_of(folder):36}", json.dumps(judge.summarise(outcomes)), flush=True)
        results += outcomes
    print(f"{'each left out in turn':36}", json.dumps(judge.summarise(results)))


def collect_all(
    folders: list[Path], weights: dict[str, float], scratch: Path, judge: Path, every: int = 1
) -> list[Example]:
    with ProcessPoolExecutor() as pool:
        found = pool.map(partial(collect, weights=weights, scratch=scratch, judge_path=judge, every=every), folders)
        return [example for examples in found for example in examples]


def save(ranker: Ranker) -> None:
    TARGET.write_text(json.dumps(asdict(ranker), separators=(",", ":"), sort_keys=True) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("suites", nargs="+", type=Path)
    parser.add_argument("--judge", type=Path, required=True)
    parser.add_argument("--leave-out", nargs="*", type=Path, default=[])
    parser.add_argument("--rounds", type=int, default=2, help="each round searches with the weights of the one before")
    parser.add_argument(
        "--resume", action="store_true", help="search with the shipped weights; one round is then enough"
    )
    parser.add_argument(
        "--scratch", type=Path, default=Path(tempfile.gettempdir(), "tieout-fit"), help="keeps verdicts between runs"
    )
    options = parser.parse_args()

    weights = PRIORS | (shipped_ranker().weights if options.resume else {})
    for _ in range(options.rounds):
        examples = collect_all(workspaces(options.suites), weights, options.scratch, options.judge)
        weights = fit_weights(examples, weights)
    judged = judged_unseen(examples, PRIORS)
    report(judged)
    save(Ranker(weights, fit_trees(judged), THRESHOLD))
    if options.leave_out:
        score_left_out(workspaces(options.leave_out), examples, judged, PRIORS, options.judge)


if __name__ == "__main__":
    main()
