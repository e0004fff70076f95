"""Match a role's names to the workspace as it is now. A name that matches nothing is a mistake, never a no-op."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase

from tieout.errors import ConfigError
from tieout.semantic.config.format import Config, offer_nearest
from tieout.semantic.model import SemanticModel
from tieout.semantic.roles.rows import RowLimits
from tieout.warehouse.catalog import Catalog, UnreadableFile
from tieout.warehouse.limited import Limit


@dataclass(frozen=True)
class Grant:
    limits: dict[str, Limit]
    """For each table that shows."""
    filtered_by: dict[str, frozenset[str]]
    """For each table that shows, the tables whose conditions limit its rows."""
    unreadable: tuple[UnreadableFile, ...]
    """Files whose tables the role names."""
    left_out: tuple[str, ...]
    """Why each table that only a pattern grants does not show, as sentences for the owner."""


def grant(name: str, user: str, config: Config, model: SemanticModel, catalog: Catalog) -> Grant:
    """Raises ConfigError, which is for the owner's eyes."""
    role, names = config.roles[name], _Names(name, config, model, catalog)
    exact = [each for each in role.tables if "*" not in each or each in model.entities]
    patterns = [each for each in role.tables if each not in exact]
    named = names.readable(exact, "tables")
    columns = {table: names.stored(table) for table in model.entities if table in named or _matches(table, patterns)}
    for written, listed in role.columns.items():
        table = names.table(written, "columns")
        kept = {names.column(table, each, "columns", written) for each in listed}
        if table in columns:
            columns[table] = [each for each in columns[table] if each in kept]
    for written in role.hide:
        table, column = names.table_or_column(written, "hide")
        if table in columns:
            columns[table] = [each for each in columns[table] if column not in (None, each)]

    conditions: dict[str, tuple[str, str]] = {}
    for written, condition in role.rows.items():
        table, place = names.table(written, "rows"), config.locate("roles", name, "rows", written)
        if table in conditions:
            raise ConfigError(f"{place}: {table} has two conditions. Join them with AND.")
        conditions[table] = (condition, place)
    if conditions:
        names.require_relationships()
    standalone = names.readable(role.standalone, "standalone")
    rows = RowLimits(conditions, standalone, model, user, config.locate("roles", name, "rows"))

    limits, left_out = {}, []
    for table, shown in columns.items():
        if shown and (gap := rows.gap(table)):
            if table in named:
                raise ConfigError(gap)
            left_out.append(f"{gap} Until then, the role does not see it.")
        elif shown:
            limits[table] = rows.limit(table, tuple(shown))
    unreadable = tuple(file for file in catalog.unreadable if _spelled(file.table, exact))
    return Grant(limits, {table: rows.filtered_by(table) for table in limits}, unreadable, tuple(left_out))


def _matches(table: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(table.casefold(), pattern.casefold()) for pattern in patterns)


class _Names:
    def __init__(self, role: str, config: Config, model: SemanticModel, catalog: Catalog) -> None:
        self._role, self._config, self._model, self._catalog = role, config, model, catalog

    def stored(self, table: str) -> list[str]:
        return [column.name for column in self._catalog.tables[table].columns]

    def readable(self, tables: Iterable[str], *place: str) -> set[str]:
        """A grant can wait for its file to be mended. A limit cannot, as the rows may be showing by another name."""
        return {self.table(each, *place) for each in tables if not self._is_unreadable(each)}

    def table(self, written: str, *place: str) -> str:
        if table := _spelled(written, self._catalog.tables):
            if stack := self._catalog.tables[table].stacked_into:
                raise self._mistake(f'"{written}" is stacked into "{stack}". Name that table.', *place)
            return table
        if self._is_unreadable(written):
            raise self._mistake(f"{written} cannot be limited while its file cannot be read.", *place)
        raise self._mistake(f'there is no table "{written}". {offer_nearest(written, self._model.entities)}', *place)

    def column(self, table: str, written: str, *place: str) -> str:
        if column := _spelled(written, self.stored(table)):
            return column
        if _spelled(written, self._model.entities[table].fields):
            raise self._mistake(
                f"{table}.{written} is derived, and shows exactly when the columns that it is worked out from do. "
                "Name those.",
                *place,
            )
        raise self._mistake(f'{table} has no column "{written}". {offer_nearest(written, self.stored(table))}', *place)

    def table_or_column(self, written: str, *place: str) -> tuple[str, str | None]:
        """Either part of table.column may itself hold dots."""
        if not _spelled(written, self._catalog.tables):
            for at in (at for at in reversed(range(len(written))) if written[at] == "."):
                if _spelled(written[:at], self._catalog.tables) or self._is_unreadable(written[:at]):
                    table = self.table(written[:at], *place)
                    return table, self.column(table, written[at + 1 :], *place)
        return self.table(written, *place), None

    def require_relationships(self) -> None:
        """A relationship to a file that cannot be read is left out of the model, and with it the rows' limit."""
        for relationship in self._config.relationships:
            for table in (each.rpartition(".")[0] for each in (*relationship.start, *relationship.to)):
                if self._is_unreadable(table):
                    raise self._mistake(f"rows cannot be limited while the file of {table} cannot be read.", "rows")

    def _is_unreadable(self, table: str) -> bool:
        """Its name would have been the file's, or for a sheet would have begun with that."""
        files = self._catalog.unreadable if not _spelled(table, self._catalog.tables) else ()
        return any(f"{table.casefold()}_".startswith(f"{file.table}_") for file in files)

    def _mistake(self, cause: str, *place: str) -> ConfigError:
        return ConfigError(f"{self._config.locate('roles', self._role, *place)}: {cause}".rstrip())


def _spelled(written: str, known: Collection[str]) -> str | None:
    return written if written in known else next((k for k in known if k.casefold() == written.casefold()), None)
