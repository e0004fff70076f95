"""Find every span of a question that may mean something in a workspace."""

import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Any

from tieout.embeddings import EmbeddingsUnavailable
from tieout.errors import QueryError, QueryStopped
from tieout.language.lexicon import look_up, names_a_party
from tieout.language.vocabulary import section
from tieout.linking.asides import without_asides
from tieout.linking.concepts import Concepts
from tieout.linking.guesses import guessed_links, identity
from tieout.linking.idioms import in_plain_words
from tieout.linking.meanings import GUESSED, Condition, Grounded, Operator, Phrase, Stored, Term, Text
from tieout.linking.names import Names
from tieout.linking.numbers import number_links
from tieout.linking.operators import operator_links
from tieout.linking.periods import Clock, period_links
from tieout.linking.plausibility import plausible
from tieout.linking.rivalry import with_rivalry
from tieout.linking.spelling import respelled
from tieout.linking.tokens import Token, is_asked_for, question_words, spelled, tokenize
from tieout.linking.values import Values
from tieout.semantic.compiler import compile_query
from tieout.semantic.model import Entity, Field, SemanticModel
from tieout.semantic.naming import singular
from tieout.semantic.query import Column, Compare, During, Filter, Matches, Missing, Not, Query, Value
from tieout.warehouse import Warehouse
from tieout.warehouse.catalog import SourceError

MAX_KINDS = 12
LOOKUP_S = 5
"""How long a server's large tables are searched for the values in one question."""
_HALF_A_SYNONYM = {"name:thesaurus", "name:unsaid"}
_NEGATING_PREFIX = re.compile(r"(?:un|non|in|dis)(\w{4,})")


@dataclass(frozen=True)
class Linked:
    tokens: list[Token]
    links: list[Phrase]
    notes: tuple[str, ...] = ()
    """On the words that were respelled."""


class Linker:
    def __init__(self, model: SemanticModel, warehouse: Warehouse) -> None:
        self._model, self._warehouse = model, warehouse
        self._remembered = lru_cache(maxsize=512)(self._first_column)
        self.link = lru_cache(maxsize=64)(self._link)
        self.names = Names(model)
        self.values = Values(model, self._stored)
        self._concepts = Concepts(model)
        self._clock = Clock(model.as_of, model.fiscal_year_start)

    def probe(self, query: Query) -> list[Any]:
        """The first column of a query's result. A value or period that a server lacked may have arrived since."""
        found, live = self._remembered(query), self._warehouse.catalog.tables[query.table].source
        return self._first_column(query) if not found and live and isinstance(query.where, Compare | During) else found

    def _link(self, question: str) -> Linked:
        tokens = tokenize(question)
        links: list[Phrase] = [
            *operator_links(tokens),
            *number_links(tokens),
            *period_links(tokens, self._clock),
            *self.values.links(tokens),
            *self.values.full_names(tokens),
            *self._concepts.links(tokens),
            *self._opposites(tokens),
        ]
        named = list(self.names.links(tokens, {}))
        if (shorter := without_asides(question, tokens, [*links, *named])) != question and shorter.strip():
            return self._link(shorter)
        if (plainer := in_plain_words(question, tokens, [*links, *named])) != question:
            return self._link(plainer)
        mended, notes = respelled(question, tokens, [*links, *named])
        if notes:
            return replace(self._link(mended), notes=notes)
        links += [*named, *_classified(tokens, named)]
        links += _texts(tokens, links)
        links += self._beyond_the_index(links)
        return Linked(tokens, with_rivalry(plausible(self.with_guesses(tokens, links), tokens)))

    def with_guesses(self, tokens: list[Token], links: list[Phrase]) -> list[Phrase]:
        """Without the embedding model, unexplained words stay unknown and the question is declined by name."""
        if not (unknown := _unexplained(tokens, links)):
            return links
        try:
            guesses = list(guessed_links(self._model, tokens, links, unknown))
            near = {at: self.names.likeness.near(tokens[at].word) for at in unknown}
        except EmbeddingsUnavailable:
            return links
        in_part = [link for link in self.names.links(tokens, near) if "name:embedded" in link.features]
        better = {(link.start, link.end, identity(link)) for link in guesses}
        return [
            *(each for each in (*links, *in_part) if (each.start, each.end, identity(each)) not in better),
            *guesses,
        ]

    def _stored(self, entity: Entity, field: Field) -> Sequence[str]:
        if field.sql is None:
            stored = self._warehouse.values(entity.name, field.name)
            return list(dict.fromkeys([*stored, *field.values])) if field.profile and field.profile.sampled else stored
        if field.values:
            return field.values
        column = Column(entity.name, field.name)
        if not self._warehouse.catalog.tables[entity.name].sampled:
            return [value for value in self.probe(Query(entity.name, (column,), distinct=True)) if value is not None]
        with suppress(QueryError):
            first = f"{compile_query(Query(entity.name, (column,)), self._model)} LIMIT 10000"
            return [value for (value,) in self._warehouse.run(f"SELECT DISTINCT * FROM ({first}) AS t").rows if value]
        return ()

    def _first_column(self, query: Query, cancel: threading.Event | None = None) -> list[Any]:
        try:
            return [row[0] for row in self._warehouse.run(compile_query(query, self._model), cancel=cancel).rows]
        except QueryError as error:
            # To report no rows would be to say that the data lacks something.
            if isinstance(error, SourceError | QueryStopped) and self._warehouse.catalog.tables[query.table].source:
                raise
            return []

    def _spellings(self, column: Column, text: str, out_of_time: threading.Event) -> list[str]:
        query = Query(column.table, (column,), Matches(column, text, "whole"), distinct=True)
        if not self._warehouse.catalog.tables[column.table].sampled:
            return self.probe(query)
        with suppress(QueryError):
            # An index can find it as it was typed.
            as_typed = Query(column.table, (column,), Compare("=", column, Value(text)), distinct=True)
            return self._first_column(as_typed, out_of_time) or self._first_column(query, out_of_time)
        return []

    def _opposites(self, tokens: list[Token]) -> Iterator[Condition]:
        """The opposite of a flag or an event: undisputed, inactive, domestic."""
        for at, end, said in _words_and_pairs(tokens):
            match = _NEGATING_PREFIX.fullmatch(said)
            prefixed = [match[1]] if match and set(look_up(match[1]).parts) & set("av") else []
            named = (tokenize(words) for words in section("thesaurus", "opposites").get(said, prefixed))
            for link in (
                link for each in named for link in self.names.links(each, {}) if link.end - link.start == len(each)
            ):
                if not (isinstance(link, Term) and link.field):
                    continue
                opposite: Filter
                if link.role == "flag" and link.field.yes is not None:
                    opposite = Not(Compare("=", link.expression, Value(link.field.yes)))
                elif link.role == "event":
                    opposite = Missing(link.expression)
                else:
                    continue
                features = link.features | {"concept:opposite": 1.0}
                yield Condition(link.table, opposite, link.expression, start=at, end=end, features=features)

    def _beyond_the_index(self, links: list[Phrase]) -> Iterator[Stored]:
        """Look for codes and quotations in the columns that have too many values to hold in memory."""
        found = {
            (link.start, link.end) for link in links if isinstance(link, Stored) and "value:whole" in link.features
        }
        texts = [link for link in links if isinstance(link, Text) and (link.start, link.end) not in found][:3]
        searches = [(text, column) for text in texts for column in self.values.incomplete]
        if not searches:
            return
        out_of_time = threading.Event()
        timer = threading.Timer(LOOKUP_S, out_of_time.set)
        timer.start()
        try:
            for text, column in sorted(searches, key=lambda each: not self._looks_like(each[0].text, each[1])):
                if values := self._spellings(column, text.text, out_of_time):
                    features = {"value:whole": 1.0, "value:marked": 1.0, "value:words": text.end - text.start - 1.0}
                    yield Stored(column.table, column, tuple(values), start=text.start, end=text.end, features=features)
        finally:
            timer.cancel()

    def _looks_like(self, text: str, column: Column) -> bool:
        """Whether the column's common values have the same run of letters, digits and signs."""
        profile = self._model.field(column.table, column.name).profile
        return profile is not None and _pattern(text) in map(_pattern, map(str, profile.common))


def _words_and_pairs(tokens: list[Token]) -> Iterator[tuple[int, int, str]]:
    words = [(at, token.word) for at, token in enumerate(tokens) if token.word != "-"]
    yield from ((at, at + 1, word) for at, word in words)
    yield from ((at, last + 1, f"{word} {other}") for (at, word), (last, other) in pairwise(words))


def _classified(tokens: list[Token], named: list[Grounded]) -> Iterator[Term]:
    """A column called Payment is also the "payment method", unless something else is."""
    ends = {link.end for link in named if "name:exact" in link.features}
    for link in named:
        if isinstance(link, Term) and link.role == "attribute" and "name:exact" in link.features:
            following = tokens[link.end].word if link.end < len(tokens) else ""
            # A merchant category is no merchant.
            kinds = link.field and link.field.profile and link.field.profile.distinct <= MAX_KINDS
            kinds = kinds and link.field and not names_a_party(link.field.words)
            if kinds and singular(following) in question_words("classifiers") and link.end + 1 not in ends:
                features = link.features | {"name:classified": 1.0}
                yield replace(link, end=link.end + 1, features=features, plural=singular(following) != following)


def _pattern(text: str) -> str:
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", text))


def _texts(tokens: list[Token], links: list[Phrase]) -> Iterator[Text]:
    """Quotations, codes, proper names, and whatever follows "containing" or "starting with"."""
    after_match = {link.end for link in links if isinstance(link, Operator) and link.kind == "match"}
    at = 0
    while at < len(tokens):
        token, end = tokens[at], at + 1
        while end < len(tokens) and _glued(tokens, end):
            end += 1
        while end > at + 1 and tokens[end - 1].is_sign:
            end -= 1
        typed = spelled(tokens[at:end])
        coded = bool(re.search(r"\d", typed) and re.search(r"[^\W\d]", typed)) or "@" in typed
        if token.quoted:
            yield Text(token.text, start=at, end=at + 1, features={"text:quoted": 1})
        elif coded and not token.is_sign:
            yield Text(typed, start=at, end=end, features={"text:code": 1})
        elif at in after_match and not token.is_sign:
            yield Text(typed, start=at, end=end, features={"text:after_match": 1})
        elif (
            at
            and token.text[0].isupper()
            and token.word not in question_words("function")
            and tokens[at - 1].word not in ".?!"
        ):
            while end < len(tokens) and tokens[end].text[0].isupper() and not tokens[end].quoted:
                end += 1
            yield Text(spelled(tokens[at:end]), start=at, end=end, features={"text:name": 1})
        at = at + 1 if token.is_sign or token.quoted else end


def _glued(tokens: list[Token], at: int) -> bool:
    token = tokens[at]
    touching = token.start == tokens[at - 1].end
    return touching and (not token.is_sign or token.word in "-./@") and token.word != "'s"


def _unexplained(tokens: list[Token], links: list[Phrase]) -> list[int]:
    """The nouns and adjectives that nothing accounts for on good grounds."""
    weak = {*GUESSED, "value:part", "text:after_match"}
    sound = (link for link in links if weak.isdisjoint(link.features) and not link.features.keys() >= _HALF_A_SYNONYM)
    covered = {at for link in sound for at in range(link.start, link.end)}
    ordinary = question_words("function") | question_words("filler") | question_words("commands")
    asked = {at for at in range(len(tokens)) if is_asked_for(tokens, at)}
    return [
        at
        for at, token in enumerate(tokens)
        if at not in covered
        and (at in asked or token.word not in ordinary)
        and (not at or token.text.islower())
        and not token.quoted
        if "n" in (entry := look_up(token.word)).parts and not entry.participle
        if token.word not in question_words("linking_verbs") or tokens[at - 1].word in ("the", "each", "which", "of")
    ][:3]
