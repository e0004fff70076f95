"""What the benchmarks share: clocks, memory, a demo to work on, a server, and Markdown tables."""

import os
import platform
import re
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from math import ceil
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, Self

import psutil

PROJECT = Path(__file__).resolve().parents[1]
TIEOUT = (sys.executable, "-m", "tieout")
_SAMPLE_S = 0.1


class Timed(NamedTuple):
    ms: float
    result: Any


def timed(work: Callable[..., Any], *arguments: Any, clock: Callable[[], float] = time.perf_counter) -> Timed:
    started = clock()
    result = work(*arguments)
    return Timed(1000 * (clock() - started), result)


def times_ms(work: Callable[[Any], object], inputs: Iterable[Any]) -> list[float]:
    return [timed(work, each).ms for each in inputs]


def median_ms(work: Callable[[Any], object], inputs: Iterable[Any]) -> float:
    return median(times_ms(work, inputs))


def p95(times: Sequence[float]) -> float:
    """By nearest rank, so it is a time that was measured."""
    return sorted(times)[ceil(0.95 * len(times)) - 1]


def family(pid: int | None = None) -> list[psutil.Process]:
    """A process and all that it started. With no pid, all that this one started."""
    root = psutil.Process(pid)
    return [root] * bool(pid) + root.children(recursive=True)


def cpu_s(pid: int | None = None) -> float:
    """Of the family, with those of it that have ended."""
    total = 0.0 if pid else sum(os.times()[2:4])
    for process in family(pid):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def memory_mb(processes: Iterable[psutil.Process]) -> float:
    """Resident memory, with a library or other file that several of them map counted once, at its largest.

    Proportional set size would fall whenever another program had the same libraries open. Off Linux, a plain sum.
    """
    own, files = 0, Counter[str]()
    for process in processes:
        with suppress(psutil.Error):
            if not psutil.LINUX:
                own += process.memory_info().rss
            # Between vfork and exec, a child shows all its parent's memory as its own.
            elif process.cmdline() != psutil.Process(process.ppid()).cmdline():
                # Not from the maps, which are read in pieces and can list a growing one twice.
                own += (info := process.memory_info()).rss - info.shared
                files |= Counter({each.path: each.rss - each.anonymous for each in process.memory_maps()})
    return (own + files.total()) / 1e6


class Peak:
    """The most memory that the processes started by this one held together, while the block ran."""

    def __enter__(self) -> Self:
        self.mb, self._done = 0.0, threading.Event()
        self._watcher = threading.Thread(target=self._watch)
        self._watcher.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._done.set()
        self._watcher.join()
        self.mb = max(self.mb, memory_mb(family()))

    def _watch(self) -> None:
        highest = 0
        while not self._done.wait(_SAMPLE_S):
            with suppress(psutil.Error):
                processes = family()
                # Reading the maps is slow, and holds up the process, so it waits for a new high.
                if (resident := sum(each.memory_info().rss for each in processes)) > 1.01 * highest:
                    highest, self.mb = resident, max(self.mb, memory_mb(processes))


@contextmanager
def demo(name: str) -> Iterator[Path]:
    """The folder of a newly generated demo, which is deleted afterwards."""
    from tieout.demos import generate

    with TemporaryDirectory() as folder:
        generate(name, Path(folder))
        yield Path(folder)


class Server(NamedTuple):
    url: str
    pid: int


@contextmanager
def serving(folder: Path, environment: Mapping[str, str] | None = None) -> Iterator[Server]:
    """`tieout serve`, on a free port of loopback."""
    command = [*TIEOUT, "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=folder, env=environment) as server:
        try:
            if not (address := re.search(r"http://\S+", server.stdout.readline())):
                raise RuntimeError("The server did not start.")
            yield Server(address[0], server.pid)
        finally:
            server.terminate()


def hardware() -> str:
    cpu, cores = platform.processor() or platform.machine(), os.cpu_count()
    if psutil.LINUX:
        named = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
        cpu, cores = named[1] if named else cpu, len(os.sched_getaffinity(0))
    return (
        f"{cores} core{'s' * (cores != 1)} of {cpu}, {psutil.virtual_memory().total / 2**30:.0f} GiB, "
        f"{platform.system()}, Python {platform.python_version()}"
    )


def markdown(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = ["| " + " | ".join(_cell(each) for each in row) + " |" for row in (headings, *rows)]
    return "\n".join([lines[0], "|---" * len(headings) + "|", *lines[1:]])


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.{int(abs(value) < 9.95)}f}"
    return "" if value is None else " ".join(str(value).split()).replace("|", r"\|")
