"""The words that may mean a prediction is wanted: "likely", "risk", "will"."""

from dataclasses import dataclass

from tieout.answering.from_predictions.words import Span, Words, is_whole_name, phrases
from tieout.language.lexicon import look_up
from tieout.language.vocabulary import section
from tieout.linking.meanings import Condition, Table, Term
from tieout.semantic.model import Field, MetricDefinition, Rule, SemanticModel
from tieout.semantic.query import Meets

_RESEMBLANCES = frozenset({"name:thesaurus", "name:implied", "name:derived", "name:prefix", "name:typo"})


@dataclass(frozen=True)
class Cue:
    kind: str
    """Its list under [cues] in predictions.toml."""
    span: Span
    word: str


def find_cues(words: Words) -> list[Cue]:
    """Leaves out courtesies, and words that are the data's own, as in a column called "risk rating"."""
    found = [
        Cue(kind, span, words.text(span))
        for kind, listed in section("predictions", "cues").items()
        for span in words.find(listed)
    ]
    covered = [*_names(words), *(cue.span for cue in found)]
    cues = [cue for cue in found if not any(_is_within(cue, span, found) for span in covered)]
    return [cue for cue in cues if _is_meant(cue, words, cues)]


def kinds_of(cues: list[Cue]) -> set[str]:
    """A hedge, like "possible", counts only once its target is found."""
    return {cue.kind for cue in cues} - {"hedge"}


def is_in_a_name(cue: Cue, model: SemanticModel) -> bool:
    """Then "the riskiest" may only mean the highest of a column called risk score."""
    stem = cue.word.removeprefix("at ")[:4]
    fields = (field for entity in model.entities.values() for field in entity.fields.values())
    things: list[Field | Rule | MetricDefinition] = [*fields, *model.rules.values(), *model.metrics.values()]
    names = (name for thing in things for name in (thing.words, *thing.synonyms))
    return cue.kind != "future" and any(word.startswith(stem) for name in names for word in name.split())


def _names(words: Words) -> list[Span]:
    """Where a table, column, rule or stored value is spelled out."""
    rules = [link for link in words.links(Condition) if isinstance(link.filter, Meets)]
    named = [
        link
        for link in (*words.links(Term), *words.links(Table), *rules)
        if is_whole_name(link) and _RESEMBLANCES.isdisjoint(link.features)
        if not any(feature.startswith("concept:") for feature in link.features)
    ]
    return [*map(Span.of, named), *(Span.of(link) for link in words.values() if "value:whole" in link.features)]


def _is_within(cue: Cue, span: Span, cues: list[Cue]) -> bool:
    if any(other.span is span for other in cues):
        return span != cue.span and span.holds(cue.span)
    return span.overlaps(cue.span)


def _is_meant(cue: Cue, words: Words, cues: list[Cue]) -> bool:
    before, after = words.at(cue.span.start - 1), words.at(cue.span.end)
    if cue.kind == "assess":
        opens = all(words.at(at) in phrases("asking", "courtesy") for at in range(cue.span.start))
        return (
            opens or cue.word in ("assessment", "evaluation") or any(other.span.end == cue.span.start for other in cues)
        )
    if cue.kind == "future":
        polite = after in ("you", "u", "like", "love") or (cue.word != "will" and "i" in (before, after))
        if cue.word in ("going to", "about to"):
            return "v" in look_up(after).parts and words.tokens[cue.span.end].text.islower()
        return not polite and (cue.word, after) != ("could", "we")
    return True
