"""Who a step runs for."""

from dataclasses import dataclass, field

from tieout.errors import TieoutError


class AccessDenied(TieoutError):
    """The principal's role does not allow this, or cannot be applied. The message names nothing that it hides."""


@dataclass(frozen=True)
class Principal:
    name: str
    """Threads belong to this name."""
    role: str | None = None
    """A name under `roles:` in tieout.yaml, which limits what they see. None sees everything."""
    via: str = field(default="", compare=False)
    """The interface that they came through, for the audit log: "http" or "mcp"."""
    guest: bool = False
    """An anonymous visitor of a public demo, who may change nothing that others see."""

    def require_whole(self, act: str) -> None:
        """For what shows, or changes, the workspace as a whole. `act` completes "may not ..."."""
        if self.guest:
            raise AccessDenied(f"A visitor may not {act}. Run tieout on your own machine for that.")
        if self.role is not None:
            raise AccessDenied(f'The role "{self.role}" may not {act}. Ask whoever looks after this workspace.')


OWNER = Principal("owner")
"""Whoever can open the workspace's folder, and so may see all of it."""
