"""Small random databases, each with its model and with Python twins of the model's SQL definitions."""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

from tieout.semantic.model import Entity, Field, MetricDefinition, Relationship, Rule, SemanticModel
from tieout.warehouse.catalog import Catalog, Profile, StoredColumn, StoredTable

AS_OF = date(2024, 6, 30)
SHAPES = {
    "single": [],
    "chain": [(1, 0), (2, 1), (3, 2)],
    "star": [(0, 1), (0, 2), (0, 3)],
    "bridge": [(2, 0), (2, 1), (1, 3)],
    "two facts": [(1, 0), (2, 0), (1, 3), (2, 3)],
    "self reference": [(0, 0), (1, 0), (0, 2)],
    "two ways": [(0, 1), (0, 1), (2, 0)],
}
TABLE_NAMES = ["order", "totals", "Line Items", 'odd"name', "people", "ranked"]
TEXTS = ["ant", "Ant", "bee", "b_e", "100%", "O'Neil", "a\\b", ""]
SIZES = ("small", "medium", "large")
TYPES = {"integer": "BIGINT", "decimal": "DOUBLE", "text": "TEXT"}


@dataclass
class World:
    model: SemanticModel
    rows: dict[str, list[dict]]
    twins: dict = field(default_factory=dict)
    """By the SQL that each one stands for: a function of a row, or for a metric of a list of rows."""

    def catalog(self):
        tables = {}
        for name, entity in self.model.entities.items():
            stored = (
                StoredColumn(each.name, each.kind, each.profile) for each in entity.fields.values() if not each.sql
            )
            tables[name] = StoredTable(entity.path, tuple(stored), entity.rows, files=())
        return Catalog(tables)

    def load(self, connection):
        for name, entity in self.model.entities.items():
            stored = [each for each in entity.fields.values() if each.sql is None]
            columns = ", ".join(f"{quoted(each.name)} {TYPES.get(each.kind, each.kind)}" for each in stored)
            connection.execute(f"CREATE TABLE {quoted(name)} ({columns})")
            if self.rows[name]:
                marks = ", ".join([f"({', '.join('?' * len(stored))})"] * len(self.rows[name]))
                values = [row[each.name] for row in self.rows[name] for each in stored]
                connection.execute(f"INSERT INTO {quoted(name)} VALUES {marks}", values)


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def linked(row, columns, other, other_columns):
    return all(row[a] is not None and str(row[a]) == str(other[b]) for a, b in zip(columns, other_columns, strict=True))


def random_world(rng, shape):
    links = SHAPES[shape]
    names = rng.sample(TABLE_NAMES, 1 + max((max(link) for link in links), default=0))
    rows = {name: [_row(rng, number) for number in range(rng.choice([0, *[7, 9, 12] * 5]))] for name in names}
    fields = {name: _stored_fields() for name in names}
    relationships = [_link(rng, f"to {n}", names[a], names[b], rows, fields) for n, (a, b) in enumerate(links)]
    for name in names:
        fields[name] = {each.name: _profiled(each, rows[name]) for each in fields[name]}
    entities = {
        name: Entity(name, (name,), f"{name.lower()} row", fields[name], len(rows[name]), key=("id",)) for name in names
    }
    world = World(SemanticModel(entities, AS_OF, tuple(relationships), fiscal_year_start=rng.choice([1, 4, 10])), rows)
    for name in names:
        _define_on_table(world, name)
    for relationship in relationships:
        if (
            sum({each.table, each.to_table} == {relationship.table, relationship.to_table} for each in relationships)
            == 1
        ):
            _define_on_link(world, relationship)
    return world


def _row(rng, number):
    day = date(2023, 11, 1) + timedelta(days=rng.randrange(170))
    values = {
        "amount": rng.randrange(-8, 40) / 4,
        "qty": rng.randrange(4),
        "name": rng.choice(TEXTS),
        "size": rng.choice([*SIZES, "huge"]),
        "is ok": rng.random() < 0.5,
        "paid": rng.choice("YN"),
        "date": day,
        "end": datetime(day.year, day.month, day.day) + timedelta(minutes=30 * rng.randrange(48 * 60)),
    }
    kept = {name: None if name != "qty" and rng.random() < 0.15 else value for name, value in values.items()}
    return {"id": number, "part": number % 2} | kept


def _stored_fields():
    return [
        Field("id", "integer", "key", "id"),
        Field("part", "integer", "key", "part"),
        Field("amount", "decimal", "measure", "amount", unit="$"),
        Field("qty", "integer", "measure", "quantity"),
        Field("name", "text", "dimension", "name"),
        Field("size", "text", "dimension", "size", values=SIZES),
        Field("is ok", "boolean", "flag", "okay", yes=True),
        Field("paid", "text", "flag", "paid", yes="Y"),
        Field("date", "date", "time", "date"),
        Field("end", "timestamp", "time", "end time"),
    ]


def _link(rng, column, table, to_table, rows, fields):
    style = rng.choice(["plain", "plain", "text", "composite", "one to one"])
    targets = rng.sample(range(14), 12) if style == "one to one" else rng.choices([None, 99, *range(6)], k=12)
    for row, target in zip(rows[table], targets, strict=False):
        row[column] = str(target) if style == "text" and target is not None else target
    fields[table].append(Field(column, "text" if style == "text" else "integer", "key", column))
    extra = ("part",) if style == "composite" else ()
    return Relationship(table, (column, *extra), to_table, ("id", *extra))


def _profiled(each, rows):
    values = [row[each.name] for row in rows]
    distinct = len(set(values) - {None})
    return Field(**vars(each) | {"profile": Profile(values.count(None), distinct, distinct == len(values))})


def _derive(world, table, name, kind, sql, twin, **more):
    world.model.entities[table].fields[name] = Field(name, kind, "measure", name, sql=sql, **more)
    world.twins[sql] = twin


def _define_on_table(world, table):
    def net(row):
        return None if row["amount"] is None else row["amount"] - row["qty"]

    def total(values):
        present = [value for value in values if value is not None]
        return sum(present) if present else None

    _derive(world, table, "net", "decimal", "amount - qty", net)
    _derive(world, table, "twice", "decimal", "NET * 2", lambda row: net(row) and net(row) * 2)
    _derive(
        world,
        table,
        "age",
        "text",
        "CASE WHEN as_of - \"date\" < 150 THEN 'young' ELSE 'old' END",
        lambda row: "young" if row["date"] and (AS_OF - row["date"]).days < 150 else "old",
        values=("young", "old"),
        applies_to="qty > 0",
    )
    world.model.rules[f"{table} odd"] = Rule(f"{table} odd", table, "net > 4 OR name IS NULL", f"{table} odd")
    for name, sql, where in [
        ("rate", "sum(twice) / count(*)", None),
        ("busy", 'count(*) FILTER (WHERE "is ok")', "qty > 0"),
    ]:
        world.model.metrics[f"{table} {name}"] = MetricDefinition(
            f"{table} {name}", table, sql, f"{table} {name}", where=where
        )
    world.twins |= {
        "qty > 0": lambda row: row["qty"] > 0,
        "net > 4 OR name IS NULL": lambda row: (net(row) or 0) > 4 or row["name"] is None,
        "sum(twice) / count(*)": lambda rows: (sum_ := total(map(net, rows))) and 2 * sum_ / len(rows),
        'count(*) FILTER (WHERE "is ok")': lambda rows: sum(row["is ok"] is True for row in rows),
    }


def _define_on_link(world, link):
    def children(row):
        return [each for each in world.rows[link.table] if linked(each, link.columns, row, link.to_columns)]

    def scaled(row):
        parents = [each for each in world.rows[link.to_table] if linked(row, link.columns, each, link.to_columns)]
        return row["qty"] * parents[0]["qty"] if parents else None

    child, parent = quoted(link.table), quoted(link.to_table)
    pairs = zip(link.columns, link.to_columns, strict=True)
    tied = " AND ".join(f"CAST(c.{quoted(a)} AS TEXT) = CAST({parent}.{b} AS TEXT)" for a, b in pairs)
    measure, twin = "twice", world.twins["NET * 2"]
    if link.table != link.to_table:
        measure, twin = "scaled " + link.columns[0], scaled
        _derive(world, link.table, measure, "integer", f"qty * {parent}.qty /* {measure} */", scaled)
    _derive(
        world,
        link.to_table,
        "owed " + link.columns[0],
        "decimal",
        f"(SELECT coalesce(sum({quoted(measure)}), 0) FROM {child} c WHERE {tied})",
        lambda row: sum(twin(each) or 0 for each in children(row)),
    )
    name, sql = f"idle {link.columns[0]}", f"NOT EXISTS (SELECT 1 FROM {child} AS c WHERE {tied} AND age = 'young')"
    world.model.rules[name] = Rule(name, link.to_table, sql, name)
    age = world.twins[world.model.field(link.table, "age").sql]
    world.twins[sql] = lambda row: all(age(each) != "young" for each in children(row))
