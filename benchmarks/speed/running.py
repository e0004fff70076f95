"""Time the chosen features through the chosen interfaces, on one workspace."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from measuring import Peak, cpu_s

from speed import cases
from speed.features import FEATURES, POLICY, TARGET, VERIFIED, scripted_model
from speed.interfaces import INTERFACES, Python
from speed.workspaces import clear_cache

OPENINGS = {"cold": "Start, load every file and answer", "warm": "Start from the cache and answer"}
NAMES = (*OPENINGS, *FEATURES, "cases")
MAX_RUNS = 15
ENOUGH_S = 1.5
LONG_S = 5

Record = dict[str, Any]


@dataclass
class Run:
    size: str
    folder: Path
    quick: bool
    """One timed run of everything, which shows only that it works."""
    records: list[Record] = field(default_factory=list)

    def measure(self, interfaces: Sequence[str], features: Sequence[str]) -> None:
        for interface in interfaces if "cold" in features else ():
            self._open(interface, "cold")
        with self._noting_failure("python", ["set-up"]):
            self._prepare({FEATURES[name].needs for name in features if name in FEATURES})
        for interface in interfaces:
            if "warm" in features:
                self._open(interface, "warm")
            offered = [name for name in features if name in FEATURES]
            offered = [name for name in offered if FEATURES[name].call in INTERFACES[interface].offers]
            # A configured model is loaded and may answer other questions too, so it has a process to itself.
            self._session(interface, [name for name in offered if FEATURES[name].needs != "model"], model=False)
            self._session(interface, [name for name in offered if FEATURES[name].needs == "model"], model=True)
            if "cases" in features:
                self._cases(interface)

    def _prepare(self, needs: set[str]) -> None:
        with Python(self.folder) as python:
            python.call("search", POLICY[0])  # Indexing is over before anything is timed.
            if "verified" in needs:
                python.call("verify", python.call("ask", VERIFIED.format(299)).result["id"])
            if "predictor" in needs:
                python.call("train", TARGET)

    def _open(self, interface: str, how: str) -> None:
        def start_and_answer(run: int) -> float:
            if how == "cold":
                clear_cache(self.folder)
            started = time.perf_counter()
            with INTERFACES[interface](self.folder) as opened:
                FEATURES["parser"].time(opened, run)
                return 1000 * (time.perf_counter() - started)

        self._repeat(interface, how, start_and_answer, warm_up=False)

    def _session(self, interface: str, features: Sequence[str], *, model: bool) -> None:
        if not features:
            return
        with self._noting_failure(interface, features), ExitStack() as stack:
            settings = stack.enter_context(scripted_model()) if model else None
            opened = stack.enter_context(INTERFACES[interface](self.folder, settings))
            for name in features:
                self._repeat(interface, name, partial(FEATURES[name].time, opened), warm_up=interface != "cli")

    def _repeat(self, interface: str, feature: str, once: Callable[[int], float], *, warm_up: bool) -> None:
        with self._noting_failure(interface, [feature]):
            with Peak() as peak:
                used, times = cpu_s(), [once(0)]
                first = times[0]
                # Beside a long training, what is loaded once hardly shows, so the first is kept.
                if warm_up and not self.quick and not (feature == "train" and first > 1000 * LONG_S):
                    used, times = cpu_s(), []
                while len(times) < (1 if self.quick else MAX_RUNS) and sum(times) < 1000 * ENOUGH_S:
                    times.append(once(len(times) + 1))
                cpu_ms = 1000 * (cpu_s() - used) / len(times)
            self._keep(interface, feature, ms=times, first_ms=first, cpu_ms=cpu_ms, peak_mb=peak.mb)
            self._say(interface, feature, f"{median(times):9,.1f} ms {cpu_ms:7,.0f} ms of CPU {peak.mb:6,.0f} MB")

    def _cases(self, interface: str) -> None:
        if interface == "python":
            asking = cases.beside_sql(self.folder, 1 if self.quick else 3 if self.size == "large" else 9)
        elif interface == "cli" and self.size == "receivables":
            asking = cases.in_new_processes(self.folder, every=20 if self.quick else 2)
        else:
            return
        with self._noting_failure(interface, ["cases"]):
            questions = list(asking)
            self._keep(interface, "cases", questions=questions)
            self._say(interface, "cases", f"{len(questions)} questions")

    @contextmanager
    def _noting_failure(self, interface: str, features: Sequence[str]) -> Iterator[None]:
        """One fault does not cost the rest of a long run."""
        try:
            yield
        except Exception as error:
            for feature in features:
                self._keep(interface, feature, error=f"{type(error).__name__}: {error}"[:500])
                self._say(interface, feature, self.records[-1]["error"])

    def _keep(self, interface: str, feature: str, **figures: Any) -> None:
        self.records.append({"size": self.size, "interface": interface, "feature": feature, **figures})

    def _say(self, interface: str, feature: str, text: str) -> None:
        print(f"{self.size:12}{interface:7}{feature:12}{text}", file=sys.stderr, flush=True)
