"""What a person is told about the plans that a workspace remembers."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from tieout.errors import TieoutError

State = Literal["kept", "verified", "rejected"]


class UnknownAnswer(TieoutError):
    """The answer does not exist, or is someone else's."""


class Verdict(BaseModel, defer_build=True):
    """What came of verifying or rejecting an answer."""

    remembered: bool
    message: str


class Remembered(BaseModel, defer_build=True):
    answer_id: str
    question: str
    state: State
    reading: str
    """Its steps: a query in words, SQL as it was written."""
    by: str
    changed_at: datetime
    stale: str | None = None
    """Why it is no longer used."""
