"""How often, and how much, a caller may send."""

import asyncio
import math
import time
from collections import OrderedDict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.types import Message, Receive

_REMEMBERED = 50_000


class Allowances:
    """A token bucket for each name, holding a minute's worth. Used from the event loop only."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._full_at: OrderedDict[str, float] = OrderedDict()

    def require(self, name: str, per_minute: int) -> None:
        """Raises 429 if the bucket is empty, and takes nothing from it."""
        if per_minute and (wait_s := self._full_at.get(name, -math.inf) - self._clock() - 60 + 60 / per_minute) > 1e-6:
            raise HTTPException(
                429,
                f"That is more than {per_minute:,} a minute. Try again in {math.ceil(wait_s)} s.",
                {"Retry-After": str(math.ceil(wait_s))},
            )

    def spend(self, name: str, per_minute: int) -> None:
        if per_minute:
            self.require(name, per_minute)
            self._full_at[name] = max(self._full_at.pop(name, -math.inf), self._clock()) + 60 / per_minute
            if len(self._full_at) > _REMEMBERED:
                self._full_at.popitem(last=False)


class Turns:
    """Admits a few questions at a time. More would only share the interpreter, with the event loop too.

    One that has had its head start is waiting on a query, a model or the index, and makes way for the next.
    """

    def __init__(self, at_most: int, starting: int = 3, head_start_s: float = 0.3) -> None:
        self._running, self._starting = asyncio.Semaphore(at_most), asyncio.Semaphore(starting)
        self._head_start_s = head_start_s

    @asynccontextmanager
    async def taken(self) -> AsyncIterator[None]:
        async with self._running:
            await self._starting.acquire()
            head_start = asyncio.ensure_future(asyncio.sleep(self._head_start_s))
            head_start.add_done_callback(lambda _: self._starting.release())
            try:
                yield
            finally:
                head_start.cancel()


def limited(request: HTTPConnection, receive: Receive, limit_mb: int, advice: str = "") -> Receive:
    """Refuses a long body by its declared length, or as soon as more than that has arrived."""
    left = limit_mb * 1_000_000
    too_large = HTTPException(413, f"The request is over the limit of {limit_mb:,} MB. {advice}".strip())
    if (declared := request.headers.get("content-length", "")).isdecimal() and int(declared) > left:
        raise too_large

    async def counting() -> Message:
        nonlocal left
        message = await receive()
        if (left := left - len(message.get("body", b""))) < 0:
            raise too_large
        return message

    return counting
