"""Run the parser over suites, and judge every candidate by its result."""

import hashlib
import importlib.util
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from tieout.errors import TieoutError
from tieout.linking.linker import Linked, Linker
from tieout.linking.meanings import Grounded, Phrase, Table
from tieout.parser import Parser
from tieout.parser.compose import Composed, compose
from tieout.parser.declines import period_outside
from tieout.parser.intents import change_request
from tieout.parser.ranker import Fingerprint, Ranker, fingerprint
from tieout.semantic import query as q
from tieout.semantic.compiler import compile_query
from tieout.semantic.config import apply_config, load_config
from tieout.semantic.inference import infer
from tieout.settings import Settings
from tieout.steps.cells import to_table
from tieout.steps.precision import with_quotients_rounded
from tieout.warehouse import Warehouse

from .rewording import reworded

JUDGED = 7
REWORDED_EVERY = 3
Case = dict[str, Any]


@dataclass(frozen=True)
class Example:
    workspace: str
    case: Case
    words: int
    composed: Composed
    results: dict[q.Query, tuple[bool, Fingerprint | None]]
    """For each candidate, whether it is right, and its result unless it fails to run."""


@cache
def load_judge(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location("judge", path)
    assert spec is not None and spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def name_of(folder: Path) -> str:
    return f"{folder.parent.name}/{folder.name}"


def read_cases(folder: Path) -> list[Case]:
    return [json.loads(line) for line in (folder / "cases.jsonl").read_text("utf-8").splitlines()]


@contextmanager
def opened(folder: Path, scratch: Path) -> Iterator[Warehouse]:
    copy = scratch / name_of(folder)
    if not copy.exists():
        for file in (each for each in folder.rglob("*") if each.is_file() and each.name != "cases.jsonl"):
            (copy / file.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy / file.relative_to(folder))
    warehouse = Warehouse(copy, Settings(query_timeout_s=5))
    try:
        warehouse.refresh()
        yield warehouse
    finally:
        warehouse.close()


def collect(folder: Path, weights: dict[str, float], scratch: Path, judge_path: Path, every: int = 1) -> list[Example]:
    judge, memo_path = load_judge(judge_path), scratch / f"{name_of(folder)}.verdicts.json"
    memo = json.loads(memo_path.read_text()) if memo_path.exists() else {}
    examples = []
    with opened(folder, scratch) as warehouse:
        model = apply_config(load_config(warehouse.root), infer(warehouse), warehouse)
        parser = Parser(model, warehouse, Ranker(weights, [], 0))
        derived = [field.sql for entity in model.entities.values() for field in entity.fields.values()]
        version = repr(
            (
                derived,
                model.relationships,
                [(c.name, c.kind) for t in warehouse.catalog.tables.values() for c in t.columns],
            )
        )

        def judged(case: Case, query: q.Query) -> tuple[bool, Fingerprint | None]:
            key = hashlib.sha1(repr((version, case["id"], query)).encode()).hexdigest()[:16]
            if key not in memo:
                try:
                    rows = warehouse.run(compile_query(query, model))
                    result = fingerprint(rows)
                    cells = to_table(with_quotients_rounded(query, rows, model)).rows
                    memo[key] = [
                        case["kind"] == "data" and judge.table_is_right(case, cells),
                        result.rows,
                        list(result.columns),
                        result.has_gaps,
                    ]
                except TieoutError:
                    memo[key] = [False, None, [], False]
            right, count, columns, has_gaps = memo[key]
            return right, None if count is None else Fingerprint(count, frozenset(columns), has_gaps)

        def example(case: Case, linked: Linked, previous: q.Query | None) -> Example:
            composed = compose(linked, parser.schema, previous, weights)
            composed = replace(composed, candidates=composed.candidates[:JUDGED])
            results = {each.query: judged(case, each.query) for each in composed.candidates}
            return Example(name_of(folder), case, len(linked.tokens), composed, results)

        for at, case in enumerate(read_cases(folder)[::every]):
            previous = None
            for question in case.get("before", []):
                readings = compose(parser.linker.link(question), parser.schema, previous, weights).candidates
                previous = readings[0].query if readings else None
            if case.get("before") and previous is None:
                continue
            linked = parser.linker.link(case["question"])
            found = example(case, linked, previous)
            best = next(iter(found.composed.candidates), None)
            # These are declined before the ranker has a say.
            if case["kind"] == "refuse" and (
                change_request(case["question"], follows=False) or (best and period_outside(best.query, parser.schema))
            ):
                found = replace(found, composed=replace(found.composed, candidates=[]), results={})
            examples.append(found)
            right = next((query for query, (is_right, _) in examples[-1].results.items() if is_right), None)
            sampled = at % (10 if name_of(folder).startswith("spider") else 3) == 0
            if right is not None and sampled and (without := _without_a_column(parser.linker, linked, right, at)):
                examples.append(example(case | {"ablated": True}, without, previous))
            if right is not None and at % REWORDED_EVERY == 1 and (other := reworded(case["question"], linked, at)):
                examples.append(
                    example(case | {"question": other, "reworded": True}, parser.linker.link(other), previous)
                )
    memo_path.write_text(json.dumps(memo))
    return examples


def _without_a_column(linker: Linker, linked: Linked, query: q.Query, seed: int) -> Linked | None:
    """The question's links, had the data lacked a column that it needs: an example of when not to answer."""
    used = [node for node in q.walk(query) if isinstance(node, q.Column)]

    def columns(link: object) -> set[q.Column]:
        parts = [getattr(link, name, None) for name in ("expression", "column", "filter")]
        return {node for node in q.walk(parts) if isinstance(node, q.Column)}

    said = [link for link in linked.links if isinstance(link, Grounded) and not isinstance(link, Table)]
    named = [column for column in dict.fromkeys(used) if any(column in columns(link) for link in said)]
    if not named:
        return None
    gone = named[seed % len(named)].name

    def left(links: list[Phrase]) -> list[Phrase]:
        return [link for link in links if gone not in {column.name for column in columns(link)}]

    return Linked(linked.tokens, left(linker.with_guesses(linked.tokens, left(linked.links))))
