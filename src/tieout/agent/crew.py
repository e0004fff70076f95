"""Run a turn's models in their fallback order, within the turn's limits."""

import asyncio
import os
import threading
import time
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait

import pydantic_ai
from pydantic_ai.exceptions import AgentRunError, ToolRetriesExceeded, UsageLimitExceeded
from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings

from tieout.agent.casefile import REPAIRS, Casefile, Conclusion, Gathered, Listener, OutOfSteps
from tieout.agent.choices import Accounts, Choice, ModelUnavailable, NothingUsable, Pick
from tieout.agent.masking import Mask
from tieout.agent.picking import pick
from tieout.agent.providers import connect
from tieout.agent.strong import investigate
from tieout.agent.tiny.attempts import attempt
from tieout.agent.wire import TakesNoTools, Wire, explained
from tieout.errors import QueryStopped
from tieout.settings import Settings

# Its banner would reach the user's terminal, and starts a version check over the network.
pydantic_ai.BANNER_ENABLED = False
os.environ.setdefault("PYDANTIC_AI_NO_VERSION_CHECK", "1")

_POLL_S = 0.02
_REST_S = 30
"""For this long after it fails, a model is tried last."""
_TIMEOUT_S = {False: 60, True: 300}
_BUDGET_S = {False: 180, True: 600}
"""By whether Ollama is used, which may be on a CPU."""
_THREADS = 64


class Crew:
    """Thread-safe. All requests share one event loop, and so their connections."""

    def __init__(
        self, choices: tuple[Choice, ...], researchers: tuple[Choice, ...], settings: Settings, accounts: Accounts
    ) -> None:
        self._choices, self._researchers, self._settings, self._accounts = choices, researchers, settings, accounts
        self._connected: dict[Choice, tuple[Pick, Model]] = {}
        self._failed_at: dict[Choice, float] = {}
        self._loop = asyncio.new_event_loop()
        self._threads = ThreadPoolExecutor(_THREADS, "tieout-tool")
        self._loop.set_default_executor(self._threads)
        threading.Thread(target=self._loop.run_forever, name="tieout-models", daemon=True).start()

    def work(self, case: Casefile, listener: Listener, cancel: threading.Event) -> Conclusion:
        """Raises ModelUnavailable when every model has failed. Whatever is still running on return is stopped."""
        budget_s = self._settings.turn_budget_s or _BUDGET_S[any(each.provider == "ollama" for each in self._choices)]
        deadline, ended = time.monotonic() + budget_s, threading.Event()
        running = asyncio.run_coroutine_threadsafe(self._in_order(case, listener, ended), self._loop)
        try:
            while not wait([running], _POLL_S).done:
                if cancel.is_set():
                    raise QueryStopped("The question was cancelled.")
                if time.monotonic() > deadline:
                    return Gathered(f"I stopped at the time limit of {budget_s:g} seconds (TIEOUT_TURN_BUDGET_S)")
            return running.result()
        except CancelledError:
            raise QueryStopped("The question was cancelled.") from None
        except (OutOfSteps, UsageLimitExceeded):
            return Gathered(f"I stopped at the limit of {self._settings.max_steps} steps (TIEOUT_MAX_STEPS)")
        finally:
            case.executor.cancel.set()
            running.cancel()
            ended.wait(2)  # So that each call's end is reported before the answer.

    def close(self) -> None:
        async def finish() -> None:
            for task in asyncio.all_tasks() - {asyncio.current_task()}:
                task.cancel()
            await asyncio.sleep(_POLL_S)
            self._threads.shutdown(wait=False)
            self._loop.stop()

        if self._loop.is_running():
            asyncio.run_coroutine_threadsafe(finish(), self._loop)

    async def _in_order(self, case: Casefile, listener: Listener, ended: threading.Event) -> Conclusion:
        """The evidence that one model gathered is kept for the next, whose identical calls cost nothing."""
        causes, now = [], time.monotonic()
        choices = sorted(self._choices, key=lambda each: now - self._failed_at.get(each, -1e9) < _REST_S)
        try:
            for choice in choices:
                try:
                    return await self._with(choice, case, listener, is_last=choice is choices[-1])
                except ModelUnavailable as error:
                    causes.append(error)
                    self._failed_at[choice] = time.monotonic()
            raise type(causes[-1])(" ".join(map(str, causes)))
        finally:
            ended.set()

    async def _with(self, choice: Choice, case: Casefile, listener: Listener, *, is_last: bool) -> Conclusion:
        wire, mask, settings = await self._wire(choice, case, is_last=is_last)
        case.planned_by = wire.name

        async def researchers() -> list[tuple[Wire, Mask, ModelSettings]]:
            wires = (self._wire(each, case, is_last=False) for each in self._researchers)
            return [each for each in await asyncio.gather(*wires, return_exceptions=True) if isinstance(each, tuple)]

        try:
            if wire.picked.tier == "strong":
                try:
                    return await investigate(case, listener, wire, mask, settings | {"cache": True}, researchers)
                except TakesNoTools:
                    pass
            return await attempt(case, wire.fork(), mask, settings)
        except UsageLimitExceeded:
            raise
        except ToolRetriesExceeded:
            raise NothingUsable(f"{wire.name} could not put its query right in {REPAIRS} more tries.") from None
        except AgentRunError as error:
            raise explained(error, wire.name) from None

    async def _wire(self, choice: Choice, case: Casefile, *, is_last: bool) -> tuple[Wire, Mask, ModelSettings]:
        if choice not in self._connected:
            self._connected[choice] = await asyncio.to_thread(self._connect, choice)
        picked, model = self._connected[choice]
        timeout_s = self._settings.model_timeout_s or _TIMEOUT_S[choice.provider == "ollama"]
        settings = ModelSettings(timeout=timeout_s, first_event_timeout=2 * timeout_s, max_retries=2 if is_last else 0)
        wire = Wire(model, picked, case.executor.timeline, self._settings.prompt_tokens)
        return wire, Mask(on=False) if picked.local else case.mask, settings

    def _connect(self, choice: Choice) -> tuple[Pick, Model]:
        picked = pick(choice, self._settings, self._accounts)
        return picked, connect(picked.choice, self._accounts)
