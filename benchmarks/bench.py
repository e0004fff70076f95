"""Time every feature through Python, the CLI, HTTP and MCP, at three sizes. docs/benchmarks.md gives the method.

Progress goes to stderr, and Markdown to stdout. It exits 1 if anything failed to run; a missed target is only shown.
"""

import argparse
import compileall
import json
import re
import sys
import time
from pathlib import Path
from typing import Any

import psutil
from measuring import PROJECT, hardware
from speed.interfaces import INTERFACES
from speed.report import render
from speed.running import NAMES, Run
from speed.workspaces import SIZES, workspace

PAGE = PROJECT / "docs" / "benchmarks.md"
_RESULTS = re.compile(r"(?<=\n## Results\n\n).*?(?=\n## )", re.DOTALL)
_CHOICES = {"size": tuple(SIZES), "interface": tuple(INTERFACES), "feature": NAMES}


def measure(options: argparse.Namespace) -> dict[str, Any]:
    chosen = {name: [each for each in every if each in getattr(options, name)] for name, every in _CHOICES.items()}
    flags = [f"--{name} {' '.join(some)}" for name, some in chosen.items() if len(some) < len(_CHOICES[name])]
    flags += ["--quick"] * options.quick
    command = f'make bench ONLY="{" ".join(flags)}"' if flags else "make bench"
    saved = {"version": 1, "command": command, "hardware": hardware(), "load": psutil.getloadavg()[0], "records": []}
    # As installing does. Under PYTHONDONTWRITEBYTECODE, every new process would compile each edited module again.
    compileall.compile_dir(PROJECT / "src", quiet=1)
    kept, started = options.keep.resolve(), time.monotonic()
    kept.mkdir(parents=True, exist_ok=True)
    file = options.json or kept / time.strftime("%Y-%m-%d-%H%M%S.json")
    try:
        for size in chosen["size"]:
            run = Run(size, workspace(size, kept), options.quick, saved["records"])
            run.measure(chosen["interface"], chosen["feature"])
    finally:
        saved["seconds"] = time.monotonic() - started
        file.write_text(json.dumps(saved), encoding="utf-8")
        print(f"Saved {file}", file=sys.stderr)
    return saved


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, every in _CHOICES.items():
        parser.add_argument(f"--{name}", nargs="+", choices=every, default=every, metavar="X", help=", ".join(every))
    parser.add_argument("--quick", action="store_true", help="run everything once, to see that it works")
    parser.add_argument(
        "--keep", type=Path, default=PROJECT / ".bench_cache", help="where workspaces and runs are kept"
    )
    parser.add_argument("--json", type=Path, help="save the run here instead")
    parser.add_argument("--show", type=Path, nargs="+", metavar="JSON", help="print saved runs, and measure nothing")
    parser.add_argument("--docs", action="store_true", help="also put the tables in docs/benchmarks.md")
    options = parser.parse_args()
    runs = [json.loads(each.read_bytes()) for each in options.show] if options.show else [measure(options)]
    tables = render(runs)
    print(tables, end="")
    if options.docs:
        PAGE.write_text(_RESULTS.sub(lambda _: tables, PAGE.read_text(encoding="utf-8")), encoding="utf-8")
    sys.exit("\n### Failures\n" in tables)


if __name__ == "__main__":
    main()
