"""Spans that name a table, column, metric or rule, in whole or in part, in any order of words."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from tieout.language.aliases import aliases_of
from tieout.language.lexicon import look_up, names_a_party
from tieout.language.vocabulary import name_words, section
from tieout.linking.likeness import GROUNDS, STRONG, Likeness
from tieout.linking.meanings import Condition, Features, Grounded, Table, Term, TermRole
from tieout.linking.tokens import Token, question_words
from tieout.semantic.inference.amounts import names_a_month, revenue_field
from tieout.semantic.inference.entities import stem
from tieout.semantic.kinds import MONTHS
from tieout.semantic.model import Entity, Field, Relationship, SemanticModel
from tieout.semantic.naming import singular, split_name
from tieout.semantic.query import Column, Meets, Metric

MAX_NAME_TOKENS = 7
CROWDED = 100
JOINS_AWAY = 3
"""A word in more than CROWDED names is looked for only this far from the tables that a question names."""
MIN_COLUMN_SIMILARITY = 0.6
"""Columns of one table are all somewhat alike (age is near gender), while its neighbours help to confirm a table."""
_ROLES: dict[str, TermRole] = {
    "key": "attribute",
    "dimension": "attribute",
    "measure": "measure",
    "time": "time",
    "flag": "flag",
}
_INSIDE_A_NAME = frozenset({"of", "the", "in", "for", "to", "'s", "-", "on", "a", "their", "its", "/", "is", "was"})
_TIME_WORDS = frozenset({"date", "time", "timestamp", "day", "year", "datetime"})
_MONTH_STARTS = frozenset(month[:3].lower() for month in MONTHS)
_REWORDED = frozenset({"alias", "akin", "implied", "thesaurus", "synonym", "broader", "narrower"})
_CALENDARS = ("date", "calendar", "time")
_KINDS_OF_FIGURE = frozenset({"rate", "ratio", "share", "score", "index", "cost", "value"})
_NEVER_ALONE = frozenset(
    {
        "total",
        "number",
        "count",
        "of",
        "per",
        "average",
        "maximum",
        "minimum",
        "percent",
        "flag",
        "unit",
        "gross",
        "net",
        "list",
        "monthly",
        "annual",
        "original",
        "other",
        "new",
    }
)


@dataclass(frozen=True)
class Name:
    words: tuple[str, ...]
    meaning: Grounded
    implied: frozenset[str] = frozenset()
    """Words that go without saying, being the name of the column's own table."""
    counted: frozenset[str] = frozenset()
    """What the table's id columns identify. "Orders" are those, and neither order dates nor order lines."""
    alias_of: str = ""
    """The set phrase that these words are another way of saying."""


def term_for(entity: Entity, field: Field) -> Term:
    return Term(entity.name, Column(entity.name, field.name), _ROLES[field.role], field)


def pointed_to(link: Relationship, twins: Counter[tuple[str, str]]) -> Table:
    """The table that a column stands for, told apart by that column only if another joins the same two tables."""
    return (
        Table(link.to_table, link.name)
        if twins[link.table, link.to_table] > 1 or link.table == link.to_table
        else Table(link.to_table, holder=link.table)
    )


def _may_be_a_category(field: Field, before: str) -> bool:
    """Whole numbers may be labels, like a room or a grade. A few of them may be grouped by, whatever they count."""
    few = {"by": 8, "each": 8, "per": 8, "and": 6, "of": 6}.get(before, 0)
    if field.role == "measure" and field.profile and 0 < field.profile.distinct <= few and not field.profile.unique:
        return field.kind == "integer"
    last = field.words.split()[-1]
    counted = singular(last) != last or not (
        name_words("money") | name_words("quantity") | {"number", "age"}
    ).isdisjoint(field.words.split())
    repeats = field.profile is not None and not field.profile.unique
    return field.role == "measure" and field.kind == "integer" and field.unit is None and repeats and not counted


class Names:
    def __init__(self, model: SemanticModel) -> None:
        self.names = list(_names(model))
        self._holding: dict[str, list[int]] = defaultdict(list)
        for at, name in enumerate(self.names):
            for word in set(name.words):
                self._holding[word].append(at)
        self.likeness = Likeness(self._holding)
        keys = (field for entity in model.entities.values() for field in entity.fields.values() if field.role == "key")
        self._things = {entity.words for entity in model.entities.values()} | set(map(stem, keys))
        self._joined: dict[str, set[str]] = defaultdict(set)
        for link in model.relationships:
            self._joined[link.table].add(link.to_table)
            self._joined[link.to_table].add(link.table)

    def links(self, tokens: list[Token], proposed: dict[int, dict[str, float]]) -> Iterator[Grounded]:
        """`proposed` adds schema words, with their similarity, that the token at a position may stand for."""
        alike = [
            dict.fromkeys(proposed.get(at, ()), "embedded") | self.likeness.of(token.word)
            for at, token in enumerate(tokens)
        ]
        alike = [self._without_other_things(words) for words in alike]
        steps = [[(at + 1, alike[at]), *self._phrases(tokens, at)] for at in range(len(tokens))]
        said = {word for each in alike for word, ground in each.items() if ground in ("same", "inflected")}

        def matching(wanted: Callable[[str, Name], bool]) -> Iterator[Grounded]:
            for start, token in enumerate(tokens):
                if token.is_sign and token.word not in "%#":
                    continue
                words = (word for _, words in steps[start] for word in words)
                for at in sorted({at for word in words for at in self._holding[word] if wanted(word, self.names[at])}):
                    for end, matched in _alignments(self.names[at], tokens, steps, start):
                        if link := _link(self.names[at], tokens, start, end, matched, said):
                            yield from _variants(link, matched, proposed, tokens[start - 1].word if start else "")

        crowded = {word for each in alike for word in each if len(self._holding[word]) > CROWDED}
        near = self._near([*matching(lambda _, name: isinstance(name.meaning, Table))]) if crowded else set()
        return matching(lambda word, name: not near or word not in crowded or name.meaning.table in near)

    def _without_other_things(self, alike: dict[str, str]) -> dict[str, str]:
        """Where there are orders, "ordered" is not also another word for invoices."""
        if not any(ground in ("same", "inflected") and word in self._things for word, ground in alike.items()):
            return alike
        return {word: how for word, how in alike.items() if how not in _REWORDED or singular(word) not in self._things}

    def _near(self, named: list[Grounded]) -> set[str]:
        """The tables that are named, in part only where none is in full, and those a few joins from them."""
        exact = [link for link in named if "name:exact" in link.features]
        taken = {at for link in exact for at in range(link.start, link.end)}
        near = {link.table for link in exact} | {link.table for link in named if link.start not in taken}
        for _ in range(JOINS_AWAY):
            near |= {other for table in near for other in self._joined[table]}
        return near

    def _phrases(self, tokens: list[Token], start: int) -> Iterator[tuple[int, dict[str, str]]]:
        """Several tokens that stand for one word: a phrase of the thesaurus, or a name typed with spaces."""
        for end in range(start + 2, min(start + 4, len(tokens)) + 1):
            words = [token.word for token in tokens[start:end] if token.word != "-"]
            if self.likeness.knows(" ".join(words)):
                # As a name for fraud, "fraud cases" would only swallow a word.
                own = {*map(singular, words)}
                yield end, {word: why for word, why in self.likeness.of(" ".join(words)).items() if word not in own}
            elif (joined := singular("".join(words))) in self._holding and len(words) > 1:
                yield end, {joined: "abbreviated"}


def _variants(
    link: Grounded, matched: dict[str, str], proposed: dict[int, dict[str, float]], before: str
) -> Iterator[Grounded]:
    """The link, unless its words are too little alike, and the same column as a category where it may be one."""
    weak = [word for word, ground in matched.items() if ground not in STRONG]
    nearest = [near for at, near in proposed.items() if link.start <= at < link.end]
    if similar := [near[word] for near in nearest for word in weak if word in near]:
        if "embedded" in matched.values() and not isinstance(link, Table) and min(similar) < MIN_COLUMN_SIMILARITY:
            return
        link.features["name:similarity"] = 5 * (min(similar) - 0.4)
    yield link
    if isinstance(link, Term) and link.field and _may_be_a_category(link.field, before):
        yield replace(link, role="attribute", features=link.features | {"name:number_as_category": 1})


def _alignments(
    name: Name, tokens: list[Token], steps: list[list[tuple[int, dict[str, str]]]], start: int
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each span from `start` whose words all match different words of the name, with the ground of each match."""
    matched: dict[str, str] = {}
    at = start
    while at < min(len(tokens), start + MAX_NAME_TOKENS):
        options = [
            (-end, GROUNDS.index(words[word]) if words[word] in GROUNDS else len(GROUNDS), word, words[word])
            for end, words in _steps_for(name, steps, at)
            for word in name.words
            if word in words and word not in matched
        ]
        if options:
            end, _, word, ground = min(options)
            matched, at = matched | {word: ground}, -end
            yield at, matched
        elif tokens[at].word in _INSIDE_A_NAME and matched:
            at += 1
        else:
            return


def _steps_for(name: Name, steps: list[list[tuple[int, dict[str, str]]]], at: int) -> list[tuple[int, dict[str, str]]]:
    """A phrase does not stand for one word of a name that holds every word of it."""

    def is_held(position: int) -> bool:
        return any(steps[position][0][1].get(word) in ("same", "inflected") for word in name.words)

    return [(end, words) for end, words in steps[at] if end == at + 1 or not all(map(is_held, range(at, end)))]


def _link(
    name: Name, tokens: list[Token], start: int, end: int, matched: dict[str, str], said: set[str]
) -> Grounded | None:
    grammar, optional = question_words("function"), question_words("optional")
    content = [token.word for token in tokens[start:end] if token.word not in grammar and not token.is_sign]
    left = [word for word in name.words if word not in matched]
    unsaid = [word for word in left if word not in optional and word not in name.implied]
    weak = sum(ground not in STRONG for ground in matched.values())
    edges = (tokens[start].word in grammar and name.words[0] not in matched) or (
        tokens[end - 1].word in grammar and unsaid
    )
    if (left and matched.keys() <= _NEVER_ALONE) or (left and not content) or edges or weak + len(unsaid) > 2:
        return None
    last_word = tokens[end - 1].word
    trailing = end > start + 1 and last_word == name.words[0] and len(name.words) > 1
    following = tokens[end].word if end < len(tokens) else ""
    # Neither "fraud is online" nor "revenue net of returns" turns a name around.
    if trailing and (last_word in grammar or (last_word, following) == ("net", "of")):
        return None
    if tokens[start].word == "no" and end > start + 1 and name.words[0] != "number":
        return None  # "No PO" is not the PO number.
    if tokens[start].word in ("is", "has") and end > start + 1 and tokens[start + 1].word in ("the", "a"):
        return None
    if _is_false_match(name, matched, content, unsaid):
        return None
    counting = (
        tokens[start].word in ("number", "numbers", "count") and end > start + 1 and tokens[start + 1].word == "of"
    )
    if counting and name.meaning.tag not in ("measure", "total"):
        return None

    features: Features = defaultdict(float)
    for ground in matched.values():
        features[f"name:{ground}"] += ground != "same"
    features["name:alias"] += bool(name.alias_of)
    features["name:words"] = len(content) - 1
    verbatim = all(ground == "same" for ground in matched.values()) and not name.alias_of
    features["name:exact"] = not left and verbatim and "name:by_columns" not in name.meaning.features
    features["name:whole"] = not left and not verbatim
    features["name:unsaid"] = sum(word not in said for word in unsaid)
    features["name:said_elsewhere"] = sum(word in said for word in unsaid)
    features["name:optional_unsaid"] = len(left) - len(unsaid) > 0
    features["name:qualifier_unsaid"] = not question_words("qualifying").isdisjoint(left)
    features["name:only_optional"] = bool(unsaid) and matched.keys() <= optional
    features["name:head_unsaid"] = name.words[-1] in unsaid
    features["name:lines_unsaid"] = isinstance(name.meaning, Table) and "line" in map(singular, left)
    features["name:expected_unsaid"] = not (name_words("deadline") | {"minimum", "maximum"}).isdisjoint(unsaid)
    planned = not name_words("planned").union({"target"}).isdisjoint(left)
    features["name:plan_unsaid"] = planned and not question_words("revenue").isdisjoint(content)
    features["name:reordered"] = list(matched) != [word for word in name.words if word in matched] and "of" not in (
        token.word for token in tokens[start:end]
    )
    last = look_up(content[-1] if content else "")
    # The lexicon lacks the newer nouns among rare words, such as podcast.
    only_verb = last.parts.startswith("v") and "n" not in last.parts
    verbal = (last.participle and not features["name:exact"]) or (
        only_verb and (last.common or last.participle or not features["name:exact"])
    )
    plural = bool(content) and singular(content[-1]) != content[-1]
    meaning = name.meaning
    headless = name.words[-1] in unsaid or (name.words[-1] in left and name.words[-1] in section("names", "units"))
    features["name:plural_modifier"] = plural and headless and isinstance(meaning, Term) and content[-1] not in matched
    link = replace(meaning, start=start, end=end, verbal=verbal, plural=plural)
    if isinstance(link, Term):
        if link.role == "time" and not matched.keys() & _TIME_WORDS:
            if content and singular(content[-1]) in ("month", "week", "quarter") and not verbal and plural:
                return None  # Months are periods, whatever a column is called.
            link.role = "event"
            if weak or not _names_an_event(name, matched, content, link):
                return None
        if link.role == "attribute" and left and not unsaid:
            link.whole = bool(set(left) & (name_words("identifier") | name_words("numbering") | {"name"}))
            if (
                link.whole
                and link.field
                and link.field.role == "dimension"
                and matched.keys() <= name_words("sequenced")
            ):
                return None  # Lines are rows, and not line numbers.
        only_table = "name:only_table:event" if link.role == "event" else "name:only_table"
        features[only_table] = bool(left) and matched.keys() <= name.implied
    plain = {"same", "inflected", "abbreviated", "derived", "prefix"}.issuperset(matched.values())
    if name.alias_of or not plain:
        link.note = f'Read "{" ".join(content)}" as {name.alias_of or " ".join(name.words)}.'
    link.features = meaning.features | {key: float(value) for key, value in features.items() if value}
    return link


def _is_false_match(name: Name, matched: dict[str, str], content: list[str], unsaid: list[str]) -> bool:
    """Whether the words only resemble the name."""
    weak = any(ground not in STRONG for ground in matched.values())
    reworded = not _REWORDED.isdisjoint(matched.values())
    if reworded and unsaid and name.meaning.tag == "flag":
        # Cars are autos, but that does not put them on auto pay.
        return True
    if (name.meaning.tag == "flag" and not name_words("breaching").isdisjoint(unsaid)) or "past" in unsaid:
        # The SLA is not its breach, and what is due is not past due.
        return True
    if reworded and name.words[-1] in unsaid and isinstance(name.meaning, Term) and name.meaning.role == "attribute":
        # Orders are sales, but that does not make them sales channels.
        return True
    if isinstance(name.meaning, Term) and name.meaning.field and names_a_month(name.meaning.field):
        return any(word[:3] in _MONTH_STARTS for word in unsaid)
    if name.alias_of and (len(matched) < len(name.words) or set(matched.values()) - {"same", "inflected", "typo"}):
        return True
    if "name:defined" in name.meaning.features and (
        weak or (unsaid and (isinstance(name.meaning, Condition) or matched.keys() <= _KINDS_OF_FIGURE))
    ):
        return True
    if len(matched) > 1 and any(ground == "embedded" for ground in list(matched.values())[:-1]):
        # An approval limit is no credit limit, however alike the two may sound.
        return True
    someone = bool(content) and names_a_party(singular(content[-1])) and not look_up(content[-1]).participle
    if (
        isinstance(name.meaning, Table)
        and someone
        and {"derived", "prefix"} & set(matched.values())
        and not names_a_party(name.words[-1])
    ):
        # Producers are not products.
        return True
    if isinstance(name.meaning, Table) and "snapshot" in map(singular, unsaid):
        # Stock is what its snapshots measure, and not how many of them there are.
        return True
    if isinstance(name.meaning, Table) and unsaid and matched.keys() <= name.counted:
        return True
    return "name:by_role" in name.meaning.features and name.words[-1] not in matched


def _names_an_event(name: Name, matched: dict[str, str], content: list[str], link: Term) -> bool:
    """Whether the words say what happened on a date, as "hired" and "signups" do."""
    if link.verbal:
        return True
    word = content[-1] if content else ""
    vague = not {"same", "inflected", "derived", "typo", "abbreviated"}.issuperset(matched.values())
    action = (link.plural and word.endswith("ers")) or "v" in look_up(word).parts or word.endswith("tion")
    moneyed = not question_words("revenue").isdisjoint(content)
    return (action or not vague) and not moneyed and not matched.keys() <= name.implied | name.counted


def _things_described(entity: Entity) -> list[str]:
    """A sheet with a "property type" is probably of properties, whatever it is called."""
    pairs = [words for field in entity.fields.values() if len(words := field.words.split()) == 2]
    firsts = Counter(first for first, _ in pairs)
    others = {stem(field) for field in entity.fields.values() if field.role == "key" or field.words.endswith(" name")}
    things = (first for first, last in pairs if last in ("type", "status") or firsts[first] > 1)
    if len(entity.key) != 1 or all(look_up(word).common for word in entity.words.split()):
        return []
    return [each for each in dict.fromkeys(things) if each not in others and "n" in look_up(each).parts]


def _names(model: SemanticModel) -> Iterator[Name]:
    def named(meaning: Grounded, *spellings: str, implied: frozenset[str] = frozenset()) -> Iterator[Name]:
        for phrase in (spelling for spelling in spellings[:1] if " " in spelling):
            yield from (Name(tuple(said.split()), meaning, alias_of=phrase) for said in aliases_of(phrase)[0])
        for words in dict.fromkeys(tuple(split_name(spelling)) for spelling in spellings):
            if words:
                yield Name(words, meaning, implied)
            if len(words) > 1 and (joined := "".join(words)) in map(str.lower, spellings):
                yield Name((joined,), meaning, implied)
            elif len(words) > 2 and len(words[0]) <= 4 and spellings[-1].lower().startswith(words[0] + words[1]):
                yield Name((words[0] + words[1], *words[2:]), meaning, implied)

    under_a_total = {link.table for link in model.relationships if revenue_field(model.entities[link.to_table])}
    for entity in model.entities.values():
        own = frozenset(word for name in (entity.words, *entity.synonyms) for word in name.split())
        own_key = {stem(entity.fields[name]) for name in entity.key} | {entity.words}
        counted = frozenset(stem(field) for field in entity.fields.values() if field.role == "key")
        of_lines = any(singular(" ".join(split_name(entity.name)[-n:])) in counted - own_key for n in (1, 2))
        for name in named(Table(entity.name), entity.words, *([] if of_lines else [entity.name])):
            yield replace(name, counted=counted - own_key)
        yield from named(Table(entity.name, features={"name:table_synonym": 1}), *entity.synonyms)
        yield from named(Table(entity.name, features={"name:by_columns": 1}), *_things_described(entity))
        for word, columns in (("id", entity.key), ("name", entity.label)):
            if len(columns) == 1 and word not in entity.fields[columns[0]].words.split():
                term = replace(
                    term_for(entity, entity.fields[columns[0]]), role="attribute", features={"name:by_role": 1}
                )
                yield Name((*entity.words.split(), word), term, own)
        for field in entity.fields.values():
            # Revenue worked out from lines gives way to a total that their invoice or order holds.
            stored_above = field.sql is not None and field.name == entity.measure and entity.name in under_a_total
            term = replace(term_for(entity, field), features={"name:worked_out": 1} if stored_above else {})
            first, *rest = field.words.split()
            ends = [first] if first in ("origin", "destination") and len(rest) == 1 and field.kind == "text" else []
            for name in named(term, field.words, field.name, *field.synonyms, *ends, implied=own):
                yield replace(name, counted=counted) if field.role == "time" else name
    twins = Counter((link.table, link.to_table) for link in model.relationships)
    for link in model.relationships:
        role, target = stem(model.field(link.table, link.columns[0])), model.entities[link.to_table]
        if role not in ("", "id", "code", target.words) and len(link.columns) == 1 and target.words not in _CALENDARS:
            meaning = replace(pointed_to(link, twins), features={"name:relationship": 1})
            yield from named(meaning, role, implied=frozenset(target.words.split()))
    for metric in model.metrics.values():
        total = Term(metric.table, Metric(metric.name), "total", features={"name:defined": 1})
        yield from named(total, metric.words, metric.name, *metric.synonyms)
    for rule in model.rules.values():
        condition = Condition(rule.table, Meets(rule.name), features={"name:defined": 1})
        yield from named(condition, rule.words, rule.name, *rule.synonyms)
