"""The benchmarks still run. No time is asserted."""

import json
import re
import subprocess
import sys
from pathlib import Path

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"


def python(*arguments):
    done = subprocess.run([sys.executable, *arguments], cwd=BENCHMARKS, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def bench(kept, name, *options):
    file = kept / f"{name}.json"
    python("bench.py", "--size", "small", "--quick", "--keep", kept, "--json", file, *options)
    return file


def test_every_feature_and_every_interface_is_timed_and_reported(tmp_path):
    features = bench(tmp_path, "features", "--interface", "python")
    others = bench(tmp_path, "others", "--interface", "cli", "http", "mcp", "--feature", "parser", "csv", "crowd")
    tables = python("bench.py", "--show", features, others)
    assert re.search(r"^\| Ask: parser( \| [\d.]+ m?s \([\d,]+\)){4} \|$", tables, re.MULTILINE)
    assert re.search(r"^\| What is our DSO\? \| parser( \| -?[\d,.]+){4} \|$", tables, re.MULTILINE)

    # The targets are about the two larger sizes, so the small one stands in for both.
    run = json.loads(features.read_text())
    run["records"] = [each | {"size": size} for each in run["records"] for size in ("receivables", "large")]
    features.write_text(json.dumps(run))
    assert "answers take 1.0 times as long and SQL 1.0" in python("bench.py", "--show", features)


def test_every_script_imports():
    names = sorted(each.stem for each in BENCHMARKS.glob("*.py"))
    assert python("-c", f"import {', '.join(names)}; print('imported')") == "imported\n"
