"""A workspace's models. Nothing is imported or contacted until one is needed."""

import threading
from typing import TYPE_CHECKING

from tieout.agent.choices import Accounts, ModelStatus, read_choices
from tieout.agent.picking import status
from tieout.settings import Settings

if TYPE_CHECKING:
    from tieout.agent.crew import Crew


class Models:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.choices = read_choices(settings.model)
        self._researchers = read_choices(settings.research_model, "TIEOUT_RESEARCH_MODEL")
        self._accounts = Accounts() if self.choices else Accounts.model_construct()
        self._crew: Crew | None = None
        self._lock = threading.Lock()

    def status(self) -> list[ModelStatus]:
        return [status(choice, self.settings, self._accounts) for choice in self.choices]

    def crew(self) -> "Crew":
        from tieout.agent.crew import Crew

        with self._lock:
            self._crew = self._crew or Crew(self.choices, self._researchers, self.settings, self._accounts)
            return self._crew

    def close(self) -> None:
        if self._crew:
            self._crew.close()
