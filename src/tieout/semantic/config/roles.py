"""The `roles:` section of tieout.yaml. A role sees only what it names."""

from typing import Annotated, Any

from pydantic import BeforeValidator

from tieout.semantic.config.sections import Entries, Section, Text, Texts


def _as_table(value: Any) -> Any:
    """Unlike in other sections, an entry with no value stays empty, so that it is reported."""
    return {} if value is None else value


class RoleConfig(Section):
    description: Text | None = None
    tables: Texts = ()
    """Names, or patterns such as "*"."""
    columns: Annotated[dict[str, Texts], BeforeValidator(_as_table)] = {}
    """For a table, the only columns that show."""
    hide: Texts = ()
    """Tables, and columns as table.column."""
    rows: Annotated[dict[str, Text], BeforeValidator(_as_table)] = {}
    """For a table, a SQL condition on the rows that show. Tables that point to it follow."""
    standalone: Texts = ()
    """Tables that follow no other table's condition."""
    documents: Texts = ()
    """Paths, folders, or patterns such as "policies/*.pdf"."""


Roles = Annotated[dict[str, RoleConfig], Entries]
