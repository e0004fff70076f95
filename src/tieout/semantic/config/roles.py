"""The `roles:` section of tieout.yaml. A role sees only what it names."""

from typing import Annotated, Any

from pydantic import BeforeValidator

from tieout.semantic.config.sections import Entries, Section, Text, Texts


def _as_written(value: Any) -> Any:
    """A limit that was left without a value is reported, where other sections take it for an empty list."""
    return [value] if isinstance(value, str) else value


class RoleConfig(Section):
    description: Text | None = None
    tables: Texts = ()
    """Names, or patterns such as "*"."""
    columns: dict[str, Texts] = {}
    """For a table, the only columns that show."""
    hide: Annotated[tuple[Text, ...], BeforeValidator(_as_written)] = ()
    """Tables, and columns as table.column."""
    rows: dict[str, Text] = {}
    """For a table, a SQL condition on the rows that show. Tables that point to it follow."""
    standalone: Texts = ()
    """Tables that follow no other table's condition."""
    documents: Texts = ()
    """Paths, folders, or patterns such as "policies/*.pdf"."""


Roles = Annotated[dict[str, RoleConfig], Entries]
