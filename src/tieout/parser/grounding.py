"""Settle which table's column, value or rule each span means, by the company that it keeps."""

from tieout.linking.meanings import Condition, Features, Grounded, Phrase, Stored, Table, Term
from tieout.parser.scene import Scene
from tieout.parser.segments import Slot
from tieout.semantic.query import Column, Expression, walk

Weighed = dict[tuple[int, ...], list[tuple[Phrase, Features]]]
_OWNING = frozenset({"of", "for", "in", "from"})


def ground(scene: Scene, slots: list[Slot], weighed: Weighed) -> None:
    """Tables go first, then the spans with fewest meanings, so that each choice sees the surer ones.

    `weighed` keeps the options for each run of earlier choices, since attempts at one question share most of them.
    """
    settled: dict[int, Phrase] = {}
    earlier = {node for node in walk(scene.previous) if isinstance(node, Column)}
    for at in sorted(range(len(slots)), key=lambda at: (slots[at].tag != "table", len(slots[at].meanings))):
        so_far = (at, *scene.trail.taken)
        if so_far not in weighed:
            weighed[so_far] = [
                (
                    meaning,
                    meaning.features | _fit(scene, meaning, at, slots, settled, earlier)
                    if isinstance(meaning, Grounded)
                    else meaning.features,
                )
                for meaning in slots[at].meanings
            ]
        settled[at] = scene.trail.pick(weighed[so_far])
    scene.phrases = [settled[at] for at in range(len(slots))]
    scene.named, scene.said_dates = scene.every(Table), scene.terms("event", "time")
    scene.notes += [phrase.note for phrase in scene.phrases if phrase.note]


def _fit(
    scene: Scene, meaning: Grounded, at: int, slots: list[Slot], settled: dict[int, Phrase], earlier: set[Column]
) -> Features:
    schema, table = scene.schema, meaning.table
    others = {position: each for position, each in settled.items() if isinstance(each, Grounded)}
    tables = {each.table for each in others.values()}
    kind = "table" if isinstance(meaning, Table) else "value" if isinstance(meaning, Stored | Condition) else "field"
    found: dict[str, float] = {}
    if any(isinstance(each, Table) and each.table == table for each in others.values()):
        found["named"] = 1
    elif table in tables:
        found["shared"] = 1
    elif scene.previous and table in {scene.previous.table, *(column.table for column in earlier)}:
        found["previous_table"] = 1
    elif near := tables | ({scene.previous.table} if scene.previous else set()):
        distances = [distance for other in near if (distance := schema.distance(other, table)) is not None]
        found["distance" if distances else "unreachable"] = min(distances, default=1)
        found["parent"] = any(schema.determines(other, table) for other in near)
    pending = [slot for position, slot in enumerate(slots) if position != at and position not in settled]
    found["support"] = sum(any(getattr(each, "table", None) == table for each in slot.meanings[:4]) for slot in pending)
    found["largest"] = table == schema.largest
    found["empty_table"] = schema.entities[table].rows == 0
    if not isinstance(meaning, Table):
        found |= _ownership(scene, meaning, at, slots, others)
        column = _column(meaning)
        found["previous_column"] = column in earlier
        neighbours = [others.get(at + step) for step in (-2, -1, 1)]
        found["own_value"] = any(
            each and type(each) is not type(meaning) and _column(each) == column for each in neighbours
        ) and bool(column)
        found["repeated"] = any(
            type(each) is type(meaning) and _column(each) == column for each in others.values()
        ) and bool(column)
        if isinstance(column, Column):
            entity = schema.entities[table]
            found["pointer"] = (table, column.name) in schema.pointers
            found["label"] = column.name in entity.label
            found["key"] = column.name in entity.key
            found["default"] = column.name in (entity.time, entity.measure)
    return {f"fit:{kind}:{name}": float(value) for name, value in found.items() if value}


def _ownership(scene: Scene, meaning: Grounded, at: int, slots: list[Slot], others: dict[int, Grounded]) -> Features:
    """Whether the wording gives it to a table: "customer name", "the name and age of singers", "orders with status"."""
    found: Features = {}

    def owned(how: str, owner: Grounded) -> None:
        found[how if owner.table == meaning.table else f"{how}_another"] = 1

    before = others.get(at - 1)
    if isinstance(before, Table) and scene.led_only_by(meaning, "'s") and not before.verbal:
        owned("compound", before)
    for position in range(at + 1, len(slots)):
        after, lead = others.get(position), scene.leads.get(slots[position].start, ())
        if isinstance(after, Table):
            if lead and lead[0] in _OWNING:
                owned("of", after)
            elif not lead and position == at + 1:
                owned("modifies", after)
            break
        if slots[position].tag not in (
            "attribute",
            "measure",
            "time",
            "each",
            "stored",
            "distinct",
            "aggregate",
            "most",
        ):
            break
    last = next(
        (others[position] for position in range(at - 1, -1, -1) if isinstance(others.get(position), Table)), None
    )
    if last is not None and not found:
        owned("after", last)
    return found


def _column(meaning: Phrase) -> Expression | None:
    if isinstance(meaning, Stored):
        return meaning.column
    return (
        meaning.expression if isinstance(meaning, Term) else meaning.about if isinstance(meaning, Condition) else None
    )
