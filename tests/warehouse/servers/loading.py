"""The same tables on any engine."""

from datetime import date, datetime, time
from time import monotonic, sleep

from tieout.settings import Settings
from tieout.warehouse import SourceOptions, Warehouse

_TYPES = {"integer": "BIGINT", "decimal": "DOUBLE PRECISION", "text": "VARCHAR(200)", "timestamp": "TIMESTAMP(6)"}


def statements(engine, name, columns, rows):
    """`columns` gives each name a kind, or a type that every engine knows."""
    mark = "`" if engine == "mariadb" else '"'
    types = _TYPES | ({"timestamp": "DATETIME(6)"} if engine == "mariadb" else {})

    def quoted(name):
        return mark + name.replace(mark, 2 * mark) + mark

    def literal(value):
        if isinstance(value, str):
            return "'" + value.replace("'", "''").replace("\\", "\\\\" if engine == "mariadb" else "\\") + "'"
        if isinstance(value, date | time):
            return f"{'TIMESTAMP' if isinstance(value, datetime) else type(value).__name__} '{value}'"
        return "NULL" if value is None else str(value)

    yield f"CREATE TABLE {quoted(name)} ({', '.join(f'{quoted(c)} {types.get(t, t)}' for c, t in columns.items())})"
    if rows:
        values = ", ".join(f"({', '.join(map(literal, row))})" for row in rows)
        yield f"INSERT INTO {quoted(name)} VALUES {values}"


def connected(root, url, timeout_s=120, **options):
    warehouse = Warehouse(root, Settings(query_timeout_s=timeout_s))
    try:
        warehouse.refresh({}, {"db": SourceOptions(url=url, **options)})
    except BaseException:
        warehouse.close()
        raise
    return warehouse


def world_tables(world):
    for name, entity in world.model.entities.items():
        columns = {each.name: each.kind for each in entity.fields.values() if each.sql is None}
        yield name, columns, [[row[column] for column in columns] for row in world.rows[name]]


def eventually(condition):
    give_up = monotonic() + 60
    while not condition():
        assert monotonic() < give_up
        sleep(0.05)
