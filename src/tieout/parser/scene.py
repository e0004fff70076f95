"""The state of one attempt at composing a question."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import TypeVar

from tieout.linking.meanings import Condition, Grounded, Operator, Phrase, Table, Term
from tieout.linking.tokens import Token, spelled
from tieout.parser.phrases import Having, Thing
from tieout.parser.schema import Schema
from tieout.parser.search import Trail, Unfit
from tieout.semantic.query import Expression, Filter, Query

P = TypeVar("P", bound=Phrase)
ARTICLES = frozenset({"the", "a", "an", "all", "their", "its", "our", "also", "-"})
SENTENCE_ENDS = frozenset(".?!;")
LISTING = frozenset({"and", ",", "or", "/"})


@dataclass
class Scene:
    schema: Schema
    tokens: list[Token]
    trail: Trail
    leads: dict[int, tuple[str, ...]]
    """The words skipped just before each position, articles aside."""
    phrases: list[Phrase]
    previous: Query | None = None
    """Set when the question is being read as a follow-up."""
    named: list[Table] = field(default_factory=list)
    """Every table that the question names, also those that a longer phrase has absorbed."""
    said_dates: list[Term] = field(default_factory=list)
    """The dates and events that it names, likewise."""
    counted: list[Thing] = field(default_factory=list)
    """The things that a count has absorbed."""
    compared_figures: list[Expression] = field(default_factory=list)
    """What a growth figure or running total is worked out from, to be shown beside it."""
    spelled: tuple[list[Phrase], str] = field(default_factory=lambda: ([], ""))
    unwanted: list[Expression] = field(default_factory=list)
    """Columns of the answer before that are to be left out."""
    rival: Query | None = None
    """Another reading that the words allow just as well, to be offered beside this one."""
    in_percent: bool = False
    released: list[Filter] = field(default_factory=list)
    """Filters of the question before that this one has used up."""
    notes: list[str] = field(default_factory=list)
    words: frozenset[str] = frozenset()
    """The words that belong to no phrase."""

    @property
    def all_words(self) -> list[str]:
        return [token.word for token in self.tokens]

    def lead(self, phrase: Phrase) -> tuple[str, ...]:
        return self.leads.get(phrase.start, ())

    def led_by(self, phrase: Phrase, *words: str) -> bool:
        return any(word in words for word in self.lead(phrase))

    def led_only_by(self, phrase: Phrase, *words: str) -> bool:
        return all(word in words for word in self.lead(phrase))

    def listed(self, phrase: Phrase) -> bool:
        """Whether it continues a list: "a, b and c"."""
        lead = self.lead(phrase)
        return bool(lead) and LISTING.issuperset(lead)

    def follows(self, phrase: Phrase, *tags: str) -> bool:
        """Whether the phrase before it has one of these tags."""
        last = self.last(phrase)
        return last is not None and last.tag in tags

    def is_grouping(self, phrase: Phrase) -> bool:
        """As in "by region" and "per region"."""
        return self.lead(phrase)[-1:] == ("by",) or self.follows(phrase, "each")

    def is_grouping_or_asked(self, phrase: Phrase) -> bool:
        """As in "by region", "per region" and "which region"."""
        return self.lead(phrase)[-1:] == ("which",) or self.is_grouping(phrase)

    def new_sentence(self, phrase: Phrase) -> bool:
        return not SENTENCE_ENDS.isdisjoint(self.lead(phrase))

    def cue(self, phrase: Phrase | None) -> str:
        """How a phrase is introduced, as a cue for a choice."""
        if phrase is None:
            return "end"
        lead = self.lead(phrase)
        return f"{lead[-1] if lead else ''}+{phrase.tag}"

    def said(self, phrase: Phrase) -> str:
        return spelled(self.tokens[phrase.start : phrase.end])

    def index(self, phrase: Phrase) -> int:
        return next(at for at, each in enumerate(self.phrases) if each is phrase)

    def holds(self, phrase: Phrase) -> bool:
        return any(each is phrase for each in self.phrases)

    def before(self, phrase: Phrase) -> list[Phrase]:
        """The nearest first."""
        return [each for each in reversed(self.phrases) if each.end <= phrase.start]

    def after(self, phrase: Phrase) -> list[Phrase]:
        return [each for each in self.phrases if each.start >= phrase.end]

    def next(self, phrase: Phrase) -> Phrase | None:
        return next((each for each in self.phrases if each.start >= phrase.end), None)

    def last(self, phrase: Phrase) -> Phrase | None:
        return next((each for each in reversed(self.phrases) if each.end <= phrase.start), None)

    def clause_after(self, phrase: Phrase) -> list[Phrase]:
        """What follows it, up to the end of the sentence."""
        rest = self.after(phrase)
        return rest[: next((at for at, each in enumerate(rest) if self.new_sentence(each)), len(rest))]

    def every(self, kind: type[P]) -> list[P]:
        return [phrase for phrase in self.phrases if isinstance(phrase, kind)]

    def operators(self, *kinds: str) -> list[Operator]:
        return [phrase for phrase in self.phrases if isinstance(phrase, Operator) and phrase.kind in kinds]

    def terms(self, *roles: str) -> list[Term]:
        return [phrase for phrase in self.phrases if isinstance(phrase, Term) and phrase.role in roles]

    def remove(self, *phrases: Phrase | None) -> None:
        self.phrases = [each for each in self.phrases if not any(each is gone for gone in phrases)]

    def put(self, new: P, *old: Phrase | None) -> P:
        """Replace phrases by one that starts where the first did, and takes in those next to it."""
        used = [phrase for phrase in old if phrase is not None]
        at = min(map(self.index, used))
        start, end = self.phrases[at].start, self.phrases[at].end
        for phrase in self.phrases[at + 1 :]:
            if not any(phrase is each for each in used):
                break
            end = phrase.end
        placed = replace(new, start=start, end=end)
        self.remove(*used)
        self.phrases.insert(at, placed)
        return placed

    def tables_around(self, phrase: Phrase) -> list[str]:
        """The tables in play, the nearest in the question first, looking back before looking ahead."""
        around = [each for each in (*self.phrases, *self.named) if isinstance(each, Grounded | Having)]
        around.sort(
            key=lambda each: (
                each.start - phrase.end + 1.5 if each.start >= phrase.end else max(phrase.start - each.end, 0)
            )
        )
        tables = [each.table for each in around] + ([self.previous.table] if self.previous else [])
        if not tables and self.schema.largest:
            self.trail.note("no_table_named")
            tables = [self.schema.largest]
        return list(dict.fromkeys(tables))

    def one_of(self, name: str, options: Iterable[tuple[P, str]], *cues: str) -> P:
        """Choose among phrases that come in order of preference, each with the kind of option that it is."""
        seen: list[P] = []
        scored = []
        for phrase, label in options:
            if phrase not in seen and len(seen) < 5:
                features = {"preference": float(len(seen)), f"{name}={label}": 1.0}
                scored.append((phrase, features | {f"{name}={label}|{cue}": 1.0 for cue in cues}))
                seen.append(phrase)
        return self.trail.pick(scored)

    def subject_of(self, phrase: Phrase, name: str) -> Thing:
        """The thing that a phrase says something about: in "customers who never paid", customers."""
        options: list[tuple[Thing, str]] = []
        things = self.things_before(phrase)
        for thing in sorted(things, key=lambda each: not (isinstance(each, Table) or each.whole)):
            options.append((thing, thing.tag))
            if isinstance(thing, Term) and not any(
                isinstance(each, Table) and each.table == thing.table for each in things
            ):
                options.append((Table(thing.table), "owner"))
        if not things:
            options = [(Table(table), "implied") for table in self.tables_before(phrase)[:2]]
        if not options:
            raise Unfit
        return self.one_of(f"subject_of_{name}", options)

    def things_before(self, phrase: Phrase) -> list[Thing]:
        """The nearest first."""
        things = [each for each in (*self.phrases, *self.counted) if isinstance(each, Table | Term) and is_thing(each)]
        return sorted((each for each in things if each.start < phrase.start), key=lambda each: -each.start)

    def tables_before(self, phrase: Phrase) -> list[str]:
        earlier = [each.table for each in self.before(phrase) if isinstance(each, Term | Condition)]
        return list(dict.fromkeys([*earlier, *([self.previous.table] if self.previous else [])]))


def is_thing(phrase: Phrase | None) -> bool:
    return phrase is not None and phrase.tag in ("table", "attribute") and not phrase.verbal


def dangles(scene: Scene, each: Phrase) -> bool:
    """Whether "each" stands for something said before, as in "how many does each have" and "for each of them"."""
    following = scene.next(each)
    return each.end > each.start and (
        following is None
        or following.verbal
        or following.tag in ("total", "count", "rank")
        or not scene.led_only_by(
            following, "of", "those", "these", "different", "single", "individual", "type", "kind", "name", "id"
        )
    )
