"""Golden questions, as YAML for people to write or as JSON lines for programs to."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from tieout.answer import Cell
from tieout.errors import ConfigError
from tieout.events import Tool

Percent = Annotated[float, Field(ge=0, le=100)]
Text = Annotated[str, Field(min_length=1)]


class _Strict(BaseModel):
    # A misspelt expectation would otherwise be one that always holds.
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Passage(_Strict):
    source: Text
    text: str = ""


class Case(_Strict):
    question: Text
    id: str = ""
    """What matches it with itself in another run. The default is its questions."""
    before: list[Text] = []
    """Earlier questions of the same thread."""
    role: str | None = None
    user: str = "evaluation"
    kind: Literal["data", "docs", "refuse"] | None = None
    sql: Text | None = None
    alt_sql: list[Text] = []
    """Other readings of the question that are right too."""
    accept: list[list[list[Cell | date]]] = []
    """Result tables, any of which is right. With these, `sql` is only a record of how they were made."""
    ordered: bool = False
    evidence: list[Passage] = []
    """One of them must be cited."""
    tools: list[Tool] = []
    says: list[Text] = []
    level: str | None = None
    note: str | None = None

    @model_validator(mode="after")
    def _expects_something(self) -> Self:
        has_result = bool(self.sql or self.accept)
        if self.kind == "refuse" and (self.accept or self.evidence):
            raise ValueError("a refusal has no result or evidence")
        if (self.kind == "data" and not has_result) or (self.kind == "docs" and not self.evidence):
            raise ValueError(f"kind {self.kind} needs {'sql or accept' if self.kind == 'data' else 'evidence'}")
        if not (self.kind or has_result or self.evidence or self.tools or self.says):
            raise ValueError("it expects nothing. Give it sql, accept, evidence, tools, says or kind: refuse")
        if any(len({len(row) for row in table}) > 1 or [] in table for table in self.accept):
            raise ValueError("the rows of an accepted table must all have the same columns")
        return self

    @property
    def name(self) -> str:
        return self.id or " / ".join([*self.before, self.question]) + (f" (as {self.role})" if self.role else "")


class Suite(_Strict):
    version: Literal[1] = 1
    min_right: Percent | None = None
    max_wrong: Percent | None = None
    cases: list[Case]


def load_suite(path: str | os.PathLike[str]) -> Suite:
    path = Path(path)
    try:
        text = path.read_text(encoding="utf-8-sig")
        written = list(_json_lines(text)) if path.suffix.lower() in (".jsonl", ".ndjson") else yaml.safe_load(text)
        if not written:
            raise ValueError("it has no cases")
        if not isinstance(written, list | dict):
            raise ValueError("it must be a list of cases, each with a question")
        suite = Suite.model_validate({"cases": written} if isinstance(written, list) else written)
    except OSError as error:
        raise ConfigError(f"{path} cannot be read: {error.strerror}.") from None
    except ValidationError as error:
        raise ConfigError(f"{path.name}: {_first_mistake(error)}.") from None
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        raise ConfigError(f"{path.name} cannot be read: {' '.join(str(error).split())}.") from None
    if not suite.cases:
        raise ConfigError(f"{path.name} has no cases.")
    if twice := [name for name, count in Counter(case.name for case in suite.cases).items() if count > 1]:
        raise ConfigError(f'{path.name} has two cases called "{twice[0]}". Give each its own id.')
    return suite


def _json_lines(text: str) -> Iterator[Any]:
    for number, line in enumerate(text.split("\n"), 1):
        try:
            yield from [json.loads(line)] if line.strip() else []
        except json.JSONDecodeError as error:
            raise ValueError(f"line {number} is not JSON ({error.msg})") from None


def _first_mistake(error: ValidationError) -> str:
    mistake = error.errors()[0]
    place, cause = list(mistake["loc"]), mistake["msg"].removeprefix("Value error, ")
    case = f"case {int(place[1]) + 1}" if place[:1] == ["cases"] and len(place) > 1 else ""
    field = ".".join(map(str, place[2:4] if case else place))
    if mistake["type"] == "extra_forbidden":
        cause = "there is no such field"
    return ": ".join(filter(None, [case, field, cause[:1].lower() + cause[1:]]))
