"""Ask business data and policy documents in plain language."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tieout.answer import Answer
    from tieout.errors import TieoutError
    from tieout.workspace import Workspace

__all__ = ["Answer", "TieoutError", "Workspace"]

_HOMES = {"Answer": "answer", "TieoutError": "errors", "Workspace": "workspace"}


def __getattr__(name: str) -> Any:
    # Query workers and `tieout --help` import this package too, and need none of the heavy libraries.
    if name not in _HOMES:
        raise AttributeError(f"module 'tieout' has no attribute {name!r}")
    return getattr(import_module(f"tieout.{_HOMES[name]}"), name)
