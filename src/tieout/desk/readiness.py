"""Whether each part of a workspace is ready. Anyone may ask, so it names nothing that the workspace holds."""

from typing import Literal

from pydantic import BaseModel

from tieout.answering.knowledge import Knowledge
from tieout.errors import TieoutError
from tieout.store import StoreError

State = Literal["ready", "empty", "loading", "error"]


class Readiness(BaseModel):
    store: State
    data: State
    documents: State


def readiness(knowledge: Knowledge) -> Readiness:
    """Picks up changed files, and so waits while they load."""
    store: State = "ready"
    data: State = "error"
    knowledge.library.refresh()
    try:
        catalog = knowledge.current().catalog
        data = "ready" if catalog.tables else "error" if catalog.unreadable else "empty"
    except StoreError:
        store = "error"
    except TieoutError:
        pass
    return Readiness(store=store, data=data, documents=knowledge.library.state())
