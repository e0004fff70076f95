"""Supply the words that a follow-up leaves out, so that the grammar reads it as it would the whole question."""

from tieout.linking.meanings import Operator, Table
from tieout.parser.phrases import Thing
from tieout.parser.scene import Scene

_OPENINGS = (("which",), ("any",), ("how", "many"))
_THE_REST = frozenset({"other", "others", "rest", "remaining"})
_MAX_WORDS_OF_THE_REST = 5


def supply_unsaid(scene: Scene, subject: Thing | None) -> None:
    if isinstance(subject, Table):
        _subject(scene, subject)
        _the_rest(scene, subject)


def asks_for_the_rest(words: list[str]) -> bool:
    """As in "and the others?"."""
    said = [word for word in words if word.isalpha()]
    return len(said) <= _MAX_WORDS_OF_THE_REST and "the" in said[-3:-1] and not _THE_REST.isdisjoint(said[-2:])


def opening_length(words: list[str]) -> int:
    """Of the words that ask for a subject, or 0."""
    return next((len(each) for each in _OPENINGS if tuple(words[: len(each)]) == each), 0)


def _subject(scene: Scene, subject: Table) -> None:
    """After a list of garages, "which has no buses?" is "which garage has no buses?"."""
    if not (opening := opening_length(scene.all_words)):
        return
    at = opening if opening > 1 else 0
    later = [each for each in scene.phrases if each.start > at]
    tables = [each for each in later if isinstance(each, Table)]
    if not tables or any(each.start <= at < each.end for each in scene.phrases):
        return
    apart = later[0].start > opening or later[0].tag == "not" or later[0].verbal
    own = any(scene.schema.determines(subject.table, each.table) for each in tables)
    if apart and not own and scene.lead(later[0])[-1:] != ("of",):
        supplied = Table(subject.table, start=at, end=at + 1, plural=True)
        scene.phrases.insert(scene.index(later[0]), supplied)
        scene.named.append(supplied)
        scene.trail.note("follow:subject_supplied")


def _the_rest(scene: Scene, subject: Table) -> None:
    """ "The other halls?" turns the last filter around."""
    only_subject = all(isinstance(each, Table) and each.table == subject.table for each in scene.phrases)
    if asks_for_the_rest(scene.all_words) and only_subject:
        scene.phrases = [Operator("not", "not", start=0, end=len(scene.tokens))]
