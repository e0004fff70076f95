"""Who a step runs for."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Principal:
    name: str
    """Threads belong to this name."""
    role: str | None = None
    """A name under `roles:` in tieout.yaml, which limits what they see. None sees everything."""


OWNER = Principal("owner")
"""Whoever can open the workspace's folder, and so may see all of it."""
