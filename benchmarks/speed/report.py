"""Saved runs as Markdown. A table or a target that was not measured is left out."""

from collections.abc import Iterator, Sequence
from statistics import median
from typing import Any

from measuring import markdown, p95

from speed.features import FEATURES
from speed.interfaces import INTERFACES
from speed.running import OPENINGS, Record
from speed.workspaces import SIZES

Found = dict[tuple[str, str, str], Record]
"""By size, interface and feature."""
Target = tuple[str, str, str]
"""What is aimed at, what was measured, and whether that meets it."""

_LABELS = OPENINGS | {name: feature.label for name, feature in FEATURES.items()}
_MORE_MS = 30


def render(runs: Sequence[dict[str, Any]]) -> str:
    """Where several runs measured the same thing, the last one counts."""
    found = {(each["size"], each["interface"], each["feature"]): each for run in runs for each in run["records"]}
    parts = [" ".join(map(_provenance, runs))]
    if targets := list(_targets(found)):
        parts += ["### Targets", markdown(["On the receivables demo", "Measured", "Met"], targets)]
    for size, title in SIZES.items():
        if table := _features(found, size):
            parts += [f"### {title}", table]
    if table := _beside_sql(found):
        parts += ["### Each question beside its SQL", table]
    if failures := [[*key, each["error"]] for key, each in found.items() if "error" in each]:
        parts += ["### Failures", markdown(["Size", "Interface", "Feature", "Error"], failures)]
    return "\n\n".join(parts) + "\n"


def _provenance(run: dict[str, Any]) -> str:
    return (
        f"`{run['command']}` took {run['seconds']:,.0f} s on {run['hardware']}, "
        f"starting at a load average of {run['load']:.1f}."
    )


def _features(found: Found, size: str) -> str:
    names = [name for name in _LABELS if any((size, each, name) in found for each in INTERFACES)]
    interfaces = [each for each in INTERFACES if any((size, each, name) in found for name in names)]
    rows = [[_LABELS[name], *(_figures(found.get((size, each, name))) for each in interfaces)] for name in names]
    return markdown(["Time (peak MB)", *(INTERFACES[each].label for each in interfaces)], rows) if rows else ""


def _figures(record: Record | None) -> str:
    if record is None or "error" in record:
        return "failed" if record else ""
    return _time(median(record["ms"])) + f" ({record['peak_mb']:,.0f})" * bool(record["peak_mb"])


def _time(ms: float) -> str:
    return f"{ms:.{int(abs(ms) < 9.95)}f} ms" if ms < 999.5 else f"{ms / 1000:.{2 if ms < 9995 else 1}f} s"


def _questions(found: Found, size: str, interface: str = "python") -> dict[str, Record]:
    return {each["question"]: each for each in found.get((size, interface, "cases"), {}).get("questions", ())}


def _more(question: Record) -> float:
    return median(whole - alone for whole, alone in zip(question["ms"], question["sql_ms"], strict=True))


def _beside_sql(found: Found) -> str:
    """The first size has every column, and the next is there to show growth."""
    sizes = [size for size in ("receivables", "large") if _questions(found, size)] or ["small"]
    headings = ["Question, with times in ms", "Route", "First time", "Answer", "SQL alone", "More"]
    headings += ["Answer, ten times", "SQL, ten times"] * (len(sizes) - 1)
    rows = []
    for text, question in _questions(found, sizes[0]).items():
        route = question["route"] if question["status"] == "answered" else question["status"]
        row = [text, route, question["first_ms"], *_medians(question), _more(question) if question["sql_ms"] else None]
        rows.append(row + [each for size in sizes[1:] for each in _medians(_questions(found, size).get(text, {}))])
    return markdown(headings, rows) if rows else ""


def _medians(question: Record) -> list[float | None]:
    return [median(times) if (times := question.get(each)) else None for each in ("ms", "sql_ms")]


def _met(wholly: bool, by_the_median: bool = False) -> str:
    return "yes" if wholly else "by the median" if by_the_median else "**no**"


def _targets(found: Found) -> Iterator[Target]:
    if questions := _questions(found, "receivables"):
        yield from _warm(list(questions.values()))
    if times := [each["ms"][0] for each in _questions(found, "receivables", "cli").values()]:
        said = f"Median {_time(median(times))}, slowest {_time(max(times))}"
        under = sum(each < 1500 for each in times)
        yield (
            "`tieout ask` in a new process, under 1.5 s",
            f"{said}; {under} of {len(times)} under",
            _met(max(times) < 1500, median(times) < 1500),
        )
    if times := found.get(("receivables", "cli", "help"), {}).get("ms"):
        yield "`tieout --help`, under 0.3 s", _time(median(times)), _met(median(times) < 300)
    served = [each for key, each in found.items() if key[:2] == ("receivables", "http") and "peak_mb" in each]
    if most := max(served, key=lambda each: each["peak_mb"], default=None):
        said = f"{most['peak_mb']:,.0f} MB at most, in “{_LABELS[most['feature']]}”"
        yield "The server with its workers, under 1 GB", said, _met(most["peak_mb"] < 1000)
    large = _questions(found, "large")
    pairs = [(each, large[text]) for text, each in questions.items() if text in large]
    if pairs := [pair for pair in pairs if all(each["sql_ms"] for each in pair)]:
        yield _growth(pairs)


def _warm(questions: list[Record]) -> Iterator[Target]:
    queried = [each for each in questions if each["sql_ms"]]
    for which, more in (
        ("A question asked before", [_more(each) for each in queried]),
        ("A new question", [each["first_ms"] - median(each["sql_ms"]) for each in queried]),
    ):
        within = sum(each <= _MORE_MS for each in more)
        said = f"Median {_time(median(more))} more, worst {_time(max(more))}; {within} of {len(more)} within"
        met = _met(within == len(more), median(more) <= _MORE_MS)
        yield f"{which}, warm: at most {_MORE_MS} ms more than its SQL", said, met
    again, first = p95([ms for each in questions for ms in each["ms"]]), p95([each["first_ms"] for each in questions])
    said = f"{_time(again)} over {len(questions)} questions; {_time(first)} the first time that each is asked"
    yield "Warm answers' 95th percentile, under 300 ms", said, _met(max(again, first) < 300)


def _growth(pairs: list[tuple[Record, Record]]) -> Target:
    def grown(times: str, among: list[tuple[Record, Record]]) -> float:
        before, after = (sum(median(each[times]) for each in side) for side in zip(*among, strict=True))
        return after / before

    ours, alone = grown("ms", pairs), grown("sql_ms", pairs)
    steady = sum(grown("ms", [pair]) <= grown("sql_ms", [pair]) for pair in pairs)
    said = f"In all, answers take {ours:.1f} times as long and SQL {alone:.1f}; {steady} of {len(pairs)} grow no faster"
    return "At ten times the data, time grows no faster than the SQL's", said, _met(ours <= alone)
