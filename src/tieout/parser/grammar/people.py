"""Rules for people: "who sold the most", "managers"."""

from dataclasses import replace

from tieout.language.lexicon import look_up
from tieout.linking.meanings import Condition, Phrase, Stored, Table, Term
from tieout.linking.tokens import question_words
from tieout.parser.phrases import Thing
from tieout.parser.scene import Scene, is_thing
from tieout.semantic import query as q

_BEFORE_A_QUESTION = frozenset({"and", "so", "me", "now", "then", "to", "by"})


def superiors(scene: Scene) -> None:
    """Managers are the employees that someone reports to; one with "no manager" reports to nobody."""
    for table in scene.every(Table):
        link = scene.schema.graph.relationships[table.via] if table.via else None
        last = scene.last(table)
        if link is None or link.table != link.to_table:
            continue
        pointer = q.Column(link.table, link.columns[0])
        if last is not None and last.tag == "not":
            scene.put(Condition(table.table, q.Missing(pointer), pointer), last, table)
        elif (
            table.plural
            and not table.verbal
            and not scene.is_grouping(table)
            and sum(each.table == table.table for each in scene.every(Table)) == 1
            and not scene.every(Stored)
        ):
            placed = scene.put(replace(table, via=None), table)
            scene.phrases.insert(
                scene.index(placed),
                Condition(
                    table.table, q.Exists(table.table, table.table, None, link.name), start=table.start, end=table.start
                ),
            )


def who(scene: Scene) -> None:
    """A question that opens with "who" is about people, whether or not it says which."""
    words = scene.all_words
    asking = [at for at, each in enumerate(words) if each in ("who", "whom", "whose") and _opens_question(words, at)]
    if not asking or any(each.start <= asking[0] < each.end for each in scene.phrases):
        return
    schema, at = scene.schema, asking[0]
    word = Phrase(start=at, end=at + 1)
    rest = scene.after(word)
    verb = scene.tokens[at + 1].word if at + 1 < len(scene.tokens) else ""
    being = verb in ("is", "are", "was", "were")
    first = next((each for each in rest if isinstance(each, Table | Term) and is_thing(each)), None)
    managing = verb in ("manages", "managed", "heads", "supervises")
    if first is not None and not managing and _says_who(scene, first, being):
        return
    if scene.previous is not None and not rest and being:
        return
    if scene.previous is not None and scene.previous.group_by and [each.tag for each in rest] == ["most"]:
        return
    verbs = [
        each
        for each in rest
        if isinstance(each, Table | Term)
        and (each.verbal or getattr(each, "via", None))
        and each.tag in ("table", "attribute")
    ]
    doers = [
        each
        for each in verbs
        if (isinstance(each, Term) and not (each.field and each.field.words.endswith(("status", "reason", "type"))))
        or (
            isinstance(each, Table)
            and schema.is_person(each.table)
            and not (each.via and (after := scene.next(each)) is not None and scene.led_by(after, "to"))
        )
    ]
    options = _people(scene, word, doers)
    if managing:
        options = [each for each in options if _may_manage(scene, each[0])]
    person = scene.one_of("who", options, f"being:{being}")
    scene.remove(*(each for each in doers if replace(each, verbal=False) == person))
    placed = replace(person, start=at, end=at + 1, plural=verb in ("are", "were"))
    scene.leads = scene.leads | {at: ((".",) if scene.before(word) else ()) + ("which",)}
    scene.phrases.insert(len(scene.before(word)), placed)


def doers(scene: Scene) -> None:
    """The "top earners" are people, ranked by what they earn."""
    for term in scene.terms("measure"):
        said = scene.said(term).lower()
        things = [each for each in scene.phrases if is_thing(each) and not scene.is_grouping(each)]
        if said.removesuffix("s") in question_words("doers") and scene.operators("most") and not things:
            person = scene.one_of("doer", [each for each in _people(scene, term, []) if each[1] != "labelled"])
            scene.put(replace(term, verbal=True), term)
            placed = replace(person, start=term.end, end=term.end, plural=said.endswith("s"))
            scene.phrases.insert(len([each for each in scene.phrases if each.start < term.end]), placed)


def _may_manage(scene: Scene, thing: Thing) -> bool:
    served = scene.schema.entities[thing.table].words.endswith(("customer", "client"))
    return not isinstance(thing, Table) or (scene.schema.is_person(thing.table) and not served)


def _opens_question(words: list[str], at: int) -> bool:
    if not at or words[at - 1] in ".?":
        return True
    after_preamble = words[at - 1] == "," and words[0] in ("in", "for", "of", "among")
    return after_preamble or (at < 3 and words[at - 1] in _BEFORE_A_QUESTION)


def _says_who(scene: Scene, thing: Thing, being: bool) -> bool:
    """Whether the thing is what "who" asks for, as in "who are our top customers"."""
    if scene.led_by(thing, "by", "each", "for", "with", "in", "to") or scene.is_grouping(thing):
        return False
    if being:
        return True
    may_be_person = isinstance(thing, Term) or scene.schema.is_person(thing.table)
    return may_be_person and scene.trail.which("who", ["named", "unnamed"], thing.tag) == "named"


def _people(scene: Scene, word: Phrase, doers: list[Thing]) -> list[tuple[Thing, str]]:
    """Whom the word may stand for, the likeliest first."""
    schema, at = scene.schema, word.start
    around = scene.tables_around(word)[:2]
    near = [table for first in around for second in schema.nearby(first) for table in schema.nearby(second)]
    own = [(Table(table), "own") for table in around if schema.is_person(table)]
    parents = [
        (Table(table), "parent") for table in near if schema.is_person(table) and schema.determines(around[0], table)
    ]
    agents = [(term, "agent") for term in schema.agents(around[0])]
    others = [(Table(table), "near") for table in near if schema.is_person(table)]
    # Whoever manages the Leeds branch is not the Leeds branch.
    named = {
        each.table
        for each in scene.every(Stored)
        if each.column.name in (*schema.entities[each.table].label, *schema.entities[each.table].key)
    }
    labelled = [(Table(table), "labelled") for table in around if schema.entities[table].label and table not in named]
    options: list[tuple[Thing, str]] = [(replace(each, verbal=False), "verb") for each in doers]
    # Whoever ran is a runner.
    did = {word for token in scene.tokens[at + 1 : at + 4] for word in look_up(token.word).derived}
    options += [(table, "doer") for table, _ in others if schema.entities[table.table].words in did]
    return [*options, *own, *parents, *agents, *others, *labelled]
