"""What a table's rows are: their key, their name, their date and their headline amount."""

from collections import Counter
from dataclasses import replace

from tieout.language.lexicon import look_up, names_a_party
from tieout.language.vocabulary import name_words
from tieout.semantic.inference.amounts import headline_measure
from tieout.semantic.inference.fields import infer_field
from tieout.semantic.inference.wording import column_words
from tieout.semantic.model import Entity, Field
from tieout.semantic.naming import singular
from tieout.warehouse.catalog import SNAPSHOT_DATE, StoredTable

_FIRMS = ("company", "organisation", "organization", "business", "firm")


def infer_entity(table: StoredTable, words: str, known: frozenset[str]) -> Entity:
    spelled = column_words([column.name for column in table.columns], known)
    fields = {column.name: infer_field(column, spelled[column.name], table) for column in table.columns}
    own = [fields[column.name] for column in table.columns if not column.added]
    key = _key(table, own, words)
    entity = Entity(table.name, table.path, words, fields, table.rows, key, description=table.comment)
    entity = _with_unit_costs(_named_by_key(entity, own))
    thing = entity.words.split()[-1]
    if (
        not key
        and thing not in ("item", "line", "detail")
        and any(
            field.role == "key"
            and stem(field) in (thing, entity.words)
            and field.profile
            and field.profile.distinct < 0.8 * table.rows
            for field in own
        )
    ):
        # A sheet of "orders" in which order numbers repeat is a sheet of order lines.
        entity = replace(entity, words=f"{entity.words if _has_own_key(entity, own) else thing} line")
    numbered = (stem(field) for field in own if field.kind == "integer" and field.words.endswith(" number"))
    if not key and (part := next((each for each in numbered if each in name_words("sequenced") - {"line"}), None)):
        entity = replace(entity, words=part, synonyms=(*entity.synonyms, entity.words))
    own_time = _time(own, entity)
    added = [field for field in fields.values() if field.added]
    time = next((field.name for field in added if field.name == SNAPSHOT_DATE), own_time or _time(added, entity))
    return replace(
        entity, label=_label(own, entity), time=time, measure=headline_measure(entity), span=_span(own, own_time)
    )


def _has_own_key(entity: Entity, fields: list[Field]) -> bool:
    return any(field.role == "key" and stem(field) == entity.words for field in fields)


def _with_unit_costs(entity: Entity) -> Entity:
    """In a catalogue, which has prices and no dates or quantities, a cost is that of one unit."""
    words = [set(field.words.split()) for field in entity.fields.values() if field.role == "measure"]
    dated = any(field.role == "time" for field in entity.fields.values())
    if dated or not any("price" in each for each in words) or any(each & {"quantity", "units"} for each in words):
        return entity
    costs = (field for field in entity.fields.values() if field.words.endswith("cost") and "total" not in field.words)
    return replace(entity, fields=entity.fields | {field.name: replace(field, additive=False) for field in costs})


def stem(field: Field) -> str:
    """What a column identifies: "customer" for customer id, customer number or customer name."""
    *before, last = field.words.split()
    generic = name_words("identifier") | name_words("numbering") | {"name"}
    if before[:1] == ["id"]:
        return singular(" ".join([*before[1:], last]))
    return singular(" ".join(before) if last in generic else field.words)


def _key(table: StoredTable, fields: list[Field], words: str) -> tuple[str, ...]:
    unique = [field for field in fields if field.profile and field.profile.unique]
    if len(table.primary_key) > 1 or (table.primary_key and table.primary_key[0] in {f.name for f in unique}):
        return table.primary_key
    pointing = {name for key in table.foreign_keys for name in key.columns}
    keys = [field for field in unique if field.role == "key" and field.name not in pointing]
    named = [field for field in keys if stem(field) in ("", words) or words.endswith(stem(field))]
    leading = [field for field in unique if field is fields[0] and field.kind == "text" and len(fields) > 1]
    return tuple(field.name for field in (named or keys or leading)[:1])


def _named_by_key(entity: Entity, fields: list[Field]) -> Entity:
    """An export is often named for its report, while its key says what a row is."""
    names = []
    if len(entity.key) == 1 and (key := entity.fields[entity.key[0]]).role == "key":
        names += [stem(key)] if stem(key) != key.words and len(stem(key)) > 2 else []
    prefixes = Counter(field.words.split()[0] for field in fields if " " in field.words)
    dated = {field.words.split()[0] for field in fields if field.role == "time"}
    repeated = {stem(field) for field in fields if field.role == "key" and field.name not in entity.key}
    names += [word for word, count in prefixes.items() if count >= 3 and word in dated - repeated - {"date"}]
    names = [name for name in dict.fromkeys(names) if name != entity.words and "n" in look_up(name.split()[-1]).parts]
    words = entity.words.split()
    if len(words) > 1 and words[-1] in name_words("containers") - {"detail"} and not names:
        # A "loan book" is of loans, and "car prices" with a row for each sale are of cars.
        own = prefixes[words[-2]] > 1 or (entity.key and not repeated and words[-1] == "price")
        return replace(entity, words=words[-2], synonyms=(entity.words,)) if own else entity
    opaque = len(words) > 3 or not all(look_up(word).parts for word in words) or words[0] in ("sheet", "data")
    # A sheet named for one of its flags, such as attrition, also has the rows where that is not set.
    if names and any(field.role == "flag" and field.words == entity.words for field in fields):
        return replace(entity, words=names[0], synonyms=tuple(names[1:]))
    if names and (opaque or (len(words) > 1 and words[0] == names[0] and not entity.path[-1].lower().endswith("s"))):
        ordinary = " ".join(word for word in words if len(word) > 2 and look_up(word).parts)
        return replace(entity, words=names[0], synonyms=tuple(filter(None, [*names[1:], ordinary])))
    return replace(entity, synonyms=tuple(names))


def _label(fields: list[Field], entity: Entity) -> tuple[str, ...]:
    texts = [field for field in fields if field.kind == "text" and field.role != "flag"]

    def ending(*endings: str) -> list[str]:
        return [field.name for field in texts if field.words.endswith(endings)][:1]

    first = ending("first name", "given name", "forename", "personal name", "name first")
    last = ending("last name", "family name", "surname", "name last")
    own = {word for name in (entity.words, *entity.synonyms) for word in name.split()}

    def rank(field: Field) -> int:
        *before, head = field.words.split()
        about_row = all(singular(word) in own or word in ("full", "company") or len(word) == 1 for word in before)
        repeats = field.profile is not None and field.profile.distinct < 0.2 * entity.rows
        if repeats:
            return 9
        if head == "name" and about_row:
            return 0
        if singular(field.words) == entity.words or (head == "title" and about_row and not first):
            return 1
        varied = field.profile is not None and field.profile.distinct >= 0.8 * entity.rows
        if first and last:
            return 9
        if varied and (head in ("name", "title") or (field.words in _FIRMS and names_a_party(entity.words))):
            return 2
        if field.words == "description" and varied and len(texts) <= 2 and not entity.rows > 50:
            return 3
        return 3 if head in name_words("naming") and before and about_row and varied else 9

    best = min(texts, key=rank, default=None)
    return (best.name,) if best and rank(best) < 9 else (*first, *last)


def _time(fields: list[Field], entity: Entity) -> str | None:
    own = {word for name in (entity.words, *entity.synonyms) for word in name.split()}

    opening = name_words("opening") | {"sale", "sold"}

    def rank(field: Field) -> tuple[bool, bool, bool, bool, int]:
        words = set(field.words.split()) - {"date", "time", "at", "on", "of", "timestamp", "datetime", "day", "year"}
        bases = {base for word in words for base in look_up(word).bases}
        fit = 0 if not words or bases & set(entity.words.split()) else 1 if bases & opening else 3
        if fit and bases & own:
            fit = 2 if words & set(entity.fields[entity.key[0]].words.split() if entity.key else ()) and fit > 1 else 1
        sparse = field.profile is not None and field.profile.missing > 0.2 * entity.rows
        late = bool(words & (name_words("closing") | name_words("deadline"))) and not bases & own
        return bool(words & name_words("incidental_time")), field.kind == "integer", sparse, late, fit

    best = min((field for field in fields if field.role == "time"), key=rank, default=None)
    personal = best is not None and best.kind != "integer" and {"birth", "birthday", "death"} & set(best.words.split())
    return best.name if best and not personal else None


def _span(fields: list[Field], time: str | None) -> tuple[str, str] | None:
    dates = {field.name: set(field.words.split()) for field in fields if field.kind in ("date", "timestamp")}
    planned = name_words("deadline") | name_words("incidental_time")
    ends = [name for name, words in dates.items() if words & name_words("closing") or words >= {"date", "to"}]
    ends += [name for name, words in dates.items() if words & name_words("finishing")][::-1]
    # A row with a flag for it is closed by the flag, and what it is returned on closes nothing.
    flagged = {word for field in fields if field.role == "flag" for word in field.words.split()}
    ends = [name for name in ends if not ({"return", "returned"} & dates[name] and "returned" in flagged)]
    for end in (name for name in ends if name != time and not dates[name] & planned):
        # "Check out" closes what "check in" opened, whatever the table's own date is.
        shared = dates[end] - {"date", "time", "at", "on"}
        twins = (
            name for name, words in dates.items() if name != end and words & shared and words & name_words("opening")
        )
        if start := next(twins, time):
            return start, end
    return None
