"""When a query must end."""

import threading
import time
from dataclasses import dataclass

from tieout.errors import QueryStopped


@dataclass(frozen=True)
class Deadline:
    timeout_s: float
    at: float
    cancel: threading.Event | None

    @classmethod
    def after(cls, timeout_s: float, cancel: threading.Event | None) -> "Deadline":
        return cls(timeout_s, time.monotonic() + timeout_s, cancel)

    def check(self) -> None:
        if self.cancel and self.cancel.is_set():
            raise QueryStopped("The query was cancelled.")
        if time.monotonic() > self.at:
            raise QueryStopped(
                f"The query was stopped at its deadline of {self.timeout_s:g} s. "
                "Narrow it, or raise TIEOUT_QUERY_TIMEOUT_S."
            )
