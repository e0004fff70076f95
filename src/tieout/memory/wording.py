"""Reduce a question to the units that carry its meaning, in a form that its paraphrases share."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from typing import Literal as OneOf

from tieout.language.lexicon import look_up
from tieout.linking.linker import Linker
from tieout.linking.numbers import currency_named
from tieout.linking.periods import Clock
from tieout.linking.tokens import Token, fold, tokenize
from tieout.memory import vocabulary
from tieout.memory.digests import digest
from tieout.memory.literals import Literal, Quantity, Span, Stored, literals
from tieout.memory.units import Unit, tidied
from tieout.semantic.model import Entity, Field, MetricDefinition, Rule, SemanticModel
from tieout.semantic.naming import singular

_MAX_PHRASE_TOKENS = 6
_ALWAYS_OPERATORS = frozenset({"by", "per", "and", "or", "not", "no"})
_STANDS_FOR = ("abbreviated", "typo", "thesaurus")
Named = Entity | Field | MetricDefinition | Rule


@dataclass(frozen=True)
class Wording:
    question: str
    units: tuple[Unit, ...]

    @property
    def gist(self) -> str:
        """Questions that agree have the same one, whatever their literals."""
        return digest(sorted(unit.key for unit in self.units))

    @property
    def literals(self) -> list[Unit]:
        return [unit for unit in self.units if unit.literal]


def as_asked(question: str) -> str:
    """The same for questions that differ only in spacing, a closing mark, or the case of what is not quoted.

    >>> as_asked("Total  sales?") == as_asked("total sales") != as_asked("total sales > 0")
    True
    """
    # Capitals can be all that tells a code from a word: IT from it.
    words = [each.text if each.quoted or each.text[1:].isupper() else each.word for each in tokenize(question)]
    return digest(" ".join(words).rstrip("?!. "))


def lemma(word: str) -> str:
    entry = look_up(word)
    return singular(entry.bases[-1] if entry.participle else word)


@lru_cache(maxsize=20_000)
def lemmas(text: str) -> frozenset[str]:
    return frozenset(lemma(word) for word in fold(text).split())


class Reader:
    """Reads questions against one semantic model."""

    def __init__(self, model: SemanticModel, linker: Linker) -> None:
        self._fiscal_year_start, self._values, self._likeness = (
            model.fiscal_year_start,
            linker.values,
            linker.names.likeness,
        )
        self._own_words = {word for name in linker.names.names if not name.alias_of for word in name.words}
        fields = [field for entity in model.entities.values() for field in entity.fields.values()]
        things: list[Named] = [*model.entities.values(), *fields, *model.metrics.values(), *model.rules.values()]
        self._synonyms = _synonyms(things)
        self._tables = {lemma(entity.words.split()[-1]) for entity in model.entities.values()}
        self._totals = {lemma(each.words.split()[-1]) for each in model.metrics.values() if each.additive}
        self._amounts = {lemma(field.words.split()[-1]) for field in fields if field.role == "measure"}
        self._amounts |= {lemma(metric.words.split()[-1]) for metric in model.metrics.values()}
        self._additive = {lemma(each.words.split()[-1]) for each in fields if each.role == "measure" and each.additive}
        currencies = {currency_named(field.unit.lower()) for field in fields if field.unit} - {None}
        self._currency = currencies.pop() if len(currencies) == 1 else None

    def read(self, question: str, as_of: date) -> Wording:
        tokens = tokenize(question)
        found: dict[int, tuple[int, Literal]] = {}
        for start, end, literal in literals(
            tokens, Clock(as_of, self._fiscal_year_start), self._values, self._currency
        ):
            if end > found.get(start, (start,))[0]:
                found[start] = end, literal
        opening = vocabulary.OPENING.match("".join(f"{token.word.replace(' ', '_')} " for token in tokens))
        at = opening[0].count(" ") if opening else 0
        if at and self._is_name(tokens[at - 1].word) and tokens[at : at + 1] and self._continues_a_name(tokens, at):
            at -= 1
        at = min([at, *found])
        units: list[Unit] = []
        lead: list[str] = []
        while at < len(tokens):
            end, read = self._next(tokens, at, found.get(at))
            lead += [] if read else [tokens[at].word]
            for unit in read:
                where = (tokens[at].start, tokens[end - 1].end)
                said = " ".join(token.word for token in tokens[at:end])
                units.append(replace(unit, lead=tuple(lead), said=said, where=where))
                lead = []
            at = end
        return Wording(question, tuple(tidied(units, [token.word for token in tokens])))

    def _next(self, tokens: list[Token], at: int, literal: tuple[int, Literal] | None) -> tuple[int, list[Unit]]:
        """The longest thing that starts here, and where it ends."""
        options: list[tuple[int, list[Unit]]] = []
        token = tokens[at]
        is_name = not token.quoted and token.word not in vocabulary.GRAMMAR and self._is_name(token.word)
        if literal and not (is_name and literal[0] == at + 1 and isinstance(literal[1], Stored)):
            options.append((literal[0], [_literal(literal[1])]))
        for end in range(at + 1, min(at + _MAX_PHRASE_TOKENS, len(tokens)) + 1):
            if tokens[end - 1].quoted:
                break
            phrase = " ".join(each.word for each in tokens[at:end])
            if meant := self._synonyms.get(singular(phrase)):
                *first, last = (self._word(word) for word in meant.split())
                options.append((end, [*first, replace(last, plural=singular(phrase) != phrase)]))
            elif phrase in vocabulary.OPERATORS and not (is_name and end == at + 1 and phrase not in _ALWAYS_OPERATORS):
                options.append((end, [Unit("operator", vocabulary.OPERATORS[phrase])]))
        options.append((at + 1, list(self._plain(tokens, at))))
        return max(options, key=lambda option: option[0])

    def _plain(self, tokens: list[Token], at: int) -> Iterator[Unit]:
        token = tokens[at]
        word = token.word
        inside = 0 < at < len(tokens) - 1 and tokens[at - 1].end == token.start and token.end == tokens[at + 1].start
        shouted = at > 0 and token.text.isupper() and not all(each.text == each.text.upper() for each in tokens)
        if token.quoted:
            yield Unit("word", f'"{token.text}"')
        elif token.is_sign:
            hyphen = word == "-" and inside and tokens[at - 1].word.isalpha() and tokens[at + 1].word.isalpha()
            if not hyphen and (word not in vocabulary.SILENT_SIGNS or inside):
                yield Unit("operator", word)
        elif word == "a" and _is_before_grammar(tokens, at):  # A grade or a plan, and no article.
            yield Unit("word", word)
        elif word in vocabulary.GRAMMAR and not shouted:
            return
        elif self._is_name(word):
            yield self._word(word)
        elif not _is_light(tokens, at):
            proper = at > 0 and not token.text.islower()
            yield self._word(word, None if proper else self._stands_for(word))

    def _word(self, word: str, stands_for: str | None = None) -> Unit:
        key, participle = lemma(stands_for or word), look_up(word).participle
        known = self._is_name(stands_for or word)
        if not known and not self._is_name(vocabulary.SAME.get(key, key)):
            key = vocabulary.SAME.get(key, key)
        form: OneOf["", "past", "ing"] = "" if not participle else "ing" if word.endswith("ing") else "past"
        kind: OneOf["table", "amount", "word"] = "word"
        if not form:
            kind = "table" if key in self._tables else "amount" if key in self._amounts | vocabulary.FLOWS else "word"
        return Unit(
            kind,
            key,
            form=form,
            plural=singular(word) != word,
            known=known,
            additive=key in self._additive | vocabulary.FLOWS,
            total=key in self._totals,
        )

    def _is_name(self, word: str) -> bool:
        return bool(self._likeness.on_grounds(word, ("same", "inflected")) & self._own_words)

    def _continues_a_name(self, tokens: list[Token], at: int) -> bool:
        """The "list" of "list price", where there is one."""
        return f"{tokens[at - 1].word} {singular(tokens[at].word)}" in self._synonyms

    def _stands_for(self, word: str) -> str | None:
        """The one word of the schema that this is short for, a slip for, or another word for."""
        meant = {lemma(name): name for name in self._likeness.on_grounds(word, _STANDS_FOR) & self._own_words}
        return next(iter(meant.values())) if len(meant) == 1 else None


def _is_before_grammar(tokens: list[Token], at: int) -> bool:
    return all(each.word in vocabulary.GRAMMAR | vocabulary.SILENT_SIGNS for each in tokens[at + 1 : at + 2])


def _is_light(tokens: list[Token], at: int) -> bool:
    word = tokens[at].word
    if word == "where":
        return at > 0 and tokens[at - 1].word.isalpha() and tokens[at - 1].word not in vocabulary.OPERATORS
    is_a_noun = at > 0 and tokens[at - 1].word in ("the", "which", "what", "each", "by", "per", "of", "many")
    return word in vocabulary.LIGHT_VERBS or (
        word in vocabulary.LIGHT_BEFORE_GRAMMAR and _is_before_grammar(tokens, at) and not is_a_noun
    )


def _literal(literal: Literal) -> Unit:
    match literal:
        case Quantity():
            return Unit("number", f"#{literal.unit}", literal=literal)
        case Span():
            return Unit("period", "#period", literal=literal)
        case Stored():
            return Unit("value", f"#{literal.columns}", literal=literal)


def _synonyms(things: list[Named]) -> dict[str, str]:
    """Each name, and each declared synonym that can mean only one name, with that name."""
    meant = defaultdict(set)
    for thing in things:
        for synonym in thing.synonyms:
            meant[singular(fold(synonym))].add(fold(thing.words))
    names = {singular(name): name for thing in things if " " in (name := fold(thing.words))}
    single = {singular(fold(thing.words)) for thing in things}
    return {said: each.pop() for said, each in meant.items() if len(each) == 1 and said not in single} | names
