"""What came of asking the cases, as it is saved, and how two runs differ."""

import os
import statistics
from collections import Counter
from datetime import datetime
from math import ceil
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError, computed_field

from tieout.errors import ConfigError
from tieout.saving import write_whole

Verdict = Literal["right", "wrong", "abstained", "failed"]
_MERIT: dict[Verdict, int] = {"right": 3, "abstained": 2, "failed": 1, "wrong": 0}


class Outcome(BaseModel):
    id: str
    question: str
    verdict: Verdict
    reason: str = ""
    answerable: bool = True
    """False for a case that should be refused."""
    status: str = "failed"
    route: str = ""
    text: str = ""
    reading: str = ""
    sql: str = ""
    tools: list[str] = []
    elapsed_ms: float = 0
    retries: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


class Summary(BaseModel):
    cases: int
    right: int
    wrong: int
    abstained: int
    failed: int
    right_percent: float
    """Of the answerable cases, so that refusing everything scores nothing; of all cases, if none is answerable."""
    wrong_percent: float
    """Of all cases, counting failures."""
    routes: dict[str, int]
    p50_ms: float
    p95_ms: float
    retries: int
    input_tokens: int
    output_tokens: int


class Change(BaseModel):
    before: Outcome
    after: Outcome


class Comparison(BaseModel):
    before: Summary
    after: Summary
    """Both are of the cases that are in both runs."""
    worse: list[Change]
    better: list[Change]
    added: list[str]
    removed: list[str]


class Run(BaseModel):
    version: Literal[1] = 1
    started_at: datetime
    model: str | None = None
    outcomes: list[Outcome]
    comparison: Comparison | None = None
    """With an earlier run, if one was named."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def summary(self) -> Summary:
        outcomes = self.outcomes
        verdicts = Counter(each.verdict for each in outcomes)
        answerable = [each for each in outcomes if each.answerable] or outcomes
        times = sorted(each.elapsed_ms for each in outcomes if each.route) or [0.0]
        return Summary(
            cases=len(outcomes),
            right=verdicts["right"],
            wrong=verdicts["wrong"],
            abstained=verdicts["abstained"],
            failed=verdicts["failed"],
            right_percent=100 * sum(each.verdict == "right" for each in answerable) / max(len(answerable), 1),
            wrong_percent=100 * (verdicts["wrong"] + verdicts["failed"]) / max(len(outcomes), 1),
            routes=Counter(each.route for each in outcomes if each.route),
            p50_ms=statistics.median(times),
            p95_ms=times[ceil(0.95 * len(times)) - 1],
            retries=sum(each.retries for each in outcomes),
            input_tokens=sum(each.input_tokens for each in outcomes),
            output_tokens=sum(each.output_tokens for each in outcomes),
        )

    def shortfalls(self, min_right: float | None = None, max_wrong: float | None = None) -> list[str]:
        """A sentence for each threshold, in percent, that the run does not meet."""
        summary, missed = self.summary, []
        if min_right is not None and summary.right_percent < min_right:
            missed.append(f"{summary.right_percent:.4g}% were right, and at least {min_right:g}% must be.")
        if max_wrong is not None and summary.wrong_percent > max_wrong:
            missed.append(f"{summary.wrong_percent:.4g}% were wrong or failed, and at most {max_wrong:g}% may be.")
        return missed

    def save(self, path: str | os.PathLike[str]) -> None:
        try:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            write_whole(Path(path), self.model_dump_json(indent=1, ensure_ascii=True).encode())
        except OSError as error:
            raise ConfigError(f"The run could not be saved as {path}: {error.strerror}.") from None


def compare(before: Run, after: Run) -> Comparison:
    """From best to worst, the verdicts go right, abstained, failed, wrong."""
    old, new = ({each.id: each for each in run.outcomes} for run in (before, after))
    shared = [Change(before=old[name], after=new[name]) for name in new if name in old]
    if not shared:
        raise ConfigError("The two runs have no case in common, so they cannot be compared.")
    return Comparison(
        before=before.model_copy(update={"outcomes": [each.before for each in shared]}).summary,
        after=after.model_copy(update={"outcomes": [each.after for each in shared]}).summary,
        worse=[each for each in shared if _MERIT[each.after.verdict] < _MERIT[each.before.verdict]],
        better=[each for each in shared if _MERIT[each.after.verdict] > _MERIT[each.before.verdict]],
        added=[name for name in new if name not in old],
        removed=[name for name in old if name not in new],
    )


def load_run(path: str | os.PathLike[str]) -> Run:
    try:
        return Run.model_validate_json(Path(path).read_bytes())
    except OSError as error:
        raise ConfigError(f"The run {path} cannot be read: {error.strerror}.") from None
    except ValidationError as error:
        newer = any(each["loc"] == ("version",) for each in error.errors())
        cause = "was saved by a newer tieout" if newer else "is not a run that `tieout eval --save` wrote"
        raise ConfigError(f"{path} {cause}.") from None
