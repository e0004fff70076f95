"""Bring a store up to the current format. Alembic is slow to import, so this loads only when needed."""

from pathlib import Path
from typing import Any

from alembic.config import Config
from alembic.runtime.environment import EnvironmentContext
from alembic.runtime.migration import MigrationStep
from alembic.script import ScriptDirectory
from sqlalchemy import Connection

from tieout.errors import ConfigError
from tieout.store.schema import FORMAT, FORMAT_TABLE


def upgrade(connection: Connection, found: str | None) -> None:
    scripts = ScriptDirectory(Path(__file__).parent)
    known = {script.revision for script in scripts.walk_revisions()}
    if found is not None and found not in known:
        raise ConfigError(f"The saved state has format {found}, and this release reads up to {FORMAT}. Upgrade tieout.")

    def steps(current: Any, context: Any) -> list[MigrationStep]:
        pending = scripts.iterate_revisions(FORMAT, current, implicit_base=True)
        return [MigrationStep.upgrade_from_script(scripts.revision_map, script) for script in reversed(list(pending))]

    with EnvironmentContext(Config(), scripts, fn=steps) as environment:
        environment.configure(connection=connection, version_table=FORMAT_TABLE)
        environment.run_migrations()
