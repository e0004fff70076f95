"""Spans that name values stored in a column: in any case, misspelt, in part, or by another name."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from itertools import pairwise

from rapidfuzz import fuzz, process

from tieout.language.lexicon import look_up
from tieout.language.vocabulary import name_words, section
from tieout.linking.likeness import Likeness
from tieout.linking.meanings import Condition, Features, Stored
from tieout.linking.numbers import currency_named
from tieout.linking.spelling import Spellings
from tieout.linking.tokens import Token, fold, question_words, spelled
from tieout.semantic.model import Entity, Field, SemanticModel
from tieout.semantic.naming import singular
from tieout.semantic.query import All, Column, Compare, Value

MAX_VALUE_TOKENS = 14
MAX_PARTIAL_MATCHES = 25
MAX_CATEGORIES = 30
_PLACE_WORDS = {
    "country": "countries",
    "nation": "countries",
    "nationality": "countries",
    "state": "states",
    "province": "states",
}

_DENIALS = frozenset({"not", "no", "non"})

Found = dict[Column, list[str]]


class Values:
    def __init__(self, model: SemanticModel, stored: Callable[[Entity, Field], Sequence[str]]) -> None:
        self._model = model
        self._whole: dict[str, list[tuple[Column, str]]] = defaultdict(list)
        self._columns: dict[Column, Sequence[str]] = {}
        self._place_kinds: set[str] = set()
        self.incomplete: list[Column] = []
        """Columns of codes or names with more values than are indexed."""
        for entity in model.entities.values():
            for field in entity.fields.values():
                if field.kind == "text" and field.role != "flag":
                    self._add(Column(entity.name, field.name), field, stored(entity, field))

    def _add(self, column: Column, field: Field, values: Sequence[str]) -> None:
        self._columns[column] = values
        sampled = field.profile is not None and field.profile.sampled and field.profile.distinct > len(values) > 0
        if (sampled or len(values) >= 20_000) and len(values[0]) <= 40:
            self.incomplete.append(column)
        for value in values:
            if key := _key(fold(value)):
                self._whole[key].append((column, value))
        self._place_kinds.update(_PLACE_WORDS[word] for word in field.words.split() if word in _PLACE_WORDS)

    def of(self, column: Column) -> Sequence[str]:
        """A column's values, the most frequent first."""
        return self._columns.get(Column(column.table, column.name), ())

    def columns_like(self, text: str) -> list[Column]:
        """The columns that a value which is not stored would most likely belong in."""
        places = {
            _PLACE_WORDS[kind]
            for kind in _PLACE_WORDS
            if _PLACE_WORDS[kind] in self._place_kinds and fold(text) in _places(_PLACE_WORDS[kind])
        }
        fields = {column: self._model.field(column.table, column.name) for column in self._columns} if places else {}
        found = [
            column
            for column, field in fields.items()
            if places & {_PLACE_WORDS.get(word) for word in field.words.split()}
        ]
        nearest = process.extractOne(fold(text), list(self._whole), scorer=fuzz.ratio, score_cutoff=60)
        return found or ([self._whole[nearest[0]][0][0]] if nearest else [])

    @cached_property
    def _by_word(self) -> dict[str, list[str]]:
        holding = defaultdict(list)
        for key in self._whole:
            if 0 < key.count(" ") < 7:
                for word in set(key.split()):
                    if not word.isdigit():
                        holding[singular(word)].append(key)
        return holding

    @cached_property
    def _spellings(self) -> Spellings:
        return Spellings(key for key in {**self._whole, **self._by_word} if key.replace(" ", "").isalpha())

    @cached_property
    def _categories(self) -> dict[str, Found]:
        """For each word in the values of a column that has few, the values that hold it."""
        holding: dict[str, Found] = defaultdict(dict)
        for column, values in self._columns.items():
            for value in (
                values
                if len(values) <= MAX_CATEGORIES and column.name not in self._model.entities[column.table].label
                else ()
            ):
                words = fold(value).split()
                for word in dict.fromkeys(words) if len(value) <= 40 and _DENIALS.isdisjoint(words) else ():
                    holding[word].setdefault(column, []).append(value)
        return holding

    @cached_property
    def likeness(self) -> Likeness:
        return Likeness(word for word in self._categories if word.isalpha() and len(word) > 2)

    def links(self, tokens: list[Token]) -> Iterator[Stored]:
        for start, first in enumerate(tokens):
            for end in range(start + 1, min(start + MAX_VALUE_TOKENS, len(tokens)) + 1):
                span = tokens[start:end]
                if first.is_sign or (end - start > 1 and (first.quoted or span[-1].quoted)):
                    break
                if not span[-1].is_sign:
                    yield from self._span_links(span, start, end)

    def full_names(self, tokens: list[Token]) -> Iterator[Condition]:
        """A first name and a last name that are kept in two columns."""
        spans = [(at, at + 1, token.text.split()) for at, token in enumerate(tokens) if token.quoted]
        spans += [(at, at + 2, [a.text, b.text]) for at, (a, b) in enumerate(pairwise(tokens))]
        for start, end, words in spans:
            firsts, lasts = (self._lookup(fold(word)) for word in (words[0], " ".join(words[1:])))
            for first in firsts:
                label = self._model.entities[first.table].label
                if len(label) == 2 and label[0] == first.name and (last := Column(first.table, label[1])) in lasts:
                    both = All(
                        (Compare("=", first, Value(firsts[first][0])), Compare("=", last, Value(lasts[last][0])))
                    )
                    features = {"value:whole": 1.0, "value:words": 1.0, "value:marked": 1.0, "value:full_name": 1.0}
                    yield Condition(first.table, both, last, start=start, end=end, features=features)

    def _span_links(self, span: list[Token], start: int, end: int) -> Iterator[Stored]:
        typed = spelled(span)
        text = fold(typed)
        ordinary = all(token.word in question_words("function") and not token.quoted for token in span)
        shouted = typed.isupper() and (len(typed) > 1 or (start > 0 and typed != "I"))
        if not text or (ordinary and not shouted and len(span) < 3):
            return
        seen: set[Column] = set()
        for ground, found in self._matches(span, text):
            for column, values in found.items():
                if column in seen:
                    continue
                seen.add(column)
                values = (
                    [typed]
                    if typed in values
                    and len(values) > 1
                    and ground == "whole"
                    and len({v.casefold().strip() for v in values}) > 1
                    else values
                )
                features = self._features(column, span, values, start) | {f"value:{ground}": 1.0}
                note = f'Read "{typed}" as {", ".join(values[:5])}{" and others" * (len(values) > 5)}.'
                link = Stored(column.table, column, tuple(values), start=start, end=end, features=features)
                link.note = note if ground not in ("whole", "inflected") else None
                link.plural = singular(text) != text
                yield link

    def _matches(self, span: list[Token], text: str) -> Iterator[tuple[str, Found]]:
        words = text.split()
        whole = self._lookup(_key(text))
        yield "whole", whole
        if len(words) > 5:
            return
        entry = look_up(words[-1])
        stem = " ".join(words[:-1])
        yield (
            "inflected",
            self._lookup(singular(text), text + "s", "".join(words), *(f"{stem} {b}".strip() for b in entry.bases)),
        )
        yield "alias", self._lookup(*section("thesaurus", "values").get(text, ()), (currency_named(text) or "").lower())
        if span[0].word in question_words("function") or span[-1].word in question_words("function"):
            return
        named = not whole and (entry.parts[:1] in ("n", "a", "") or span[0].text[0].isupper())
        places = (
            other
            for kind in self._place_kinds
            for name in (text, *entry.derived)
            for other in _places(kind).get(name, ())
        )
        yield (
            "place",
            self._placed(self._lookup(*places)) if named and (len(text) > 3 or span[0].text.isupper()) else {},
        )
        if len(words) == 1 and text not in question_words("filler"):
            yield "derived", self._lookup(*entry.derived)
        everyday = len(words) == 1 and entry.common and not span[0].quoted and span[0].text.islower()
        parts = self._containing(words)
        yield (
            "part",
            {
                column: parts[column]
                for column in parts
                if not everyday or len(self._columns[column]) <= 2 * MAX_CATEGORIES
            },
        )
        if len(words) == 1 and text not in question_words("filler"):
            for word, ground in self.likeness.of(text).items():
                if ground == "alias" or (ground == "akin" and (entry.participle or entry.parts[:1] == "a")):
                    yield (
                        f"word_{ground}",
                        self._categories[word] if fuzz.ratio(word, text) > 75 else self._ending_in(word),
                    )
                elif ground == "inflected" or (
                    ground in ("derived", "prefix") and question_words("linking_verbs").isdisjoint(entry.bases)
                ):
                    yield f"word_{ground}", self._categories[word]
        elif not whole and self.likeness.knows(text):
            yield from ((f"word_{ground}", self._ending_in(word)) for word, ground in self.likeness.of(text).items())
        if not whole and any(not look_up(word).parts for word in words):
            for other in self._spellings.near(text):
                yield "typo", self._lookup(other) or self._containing(other.split())
        elif not whole and len(words) == 1 and len(text) > 5:
            yield (
                "typo",
                self._lookup(*(other for other in self._spellings.near(text) if not look_up(other).parts)),
            )

    def _ending_in(self, word: str) -> Found:
        """The last word of a category says what it is."""
        found = {
            column: [value for value in values if fold(value).split()[-1] == word]
            for column, values in self._categories[word].items()
        }
        return {column: values for column, values in found.items() if values}

    def _lookup(self, *keys: str) -> Found:
        found: Found = {}
        for key in dict.fromkeys(keys):
            for column, value in self._whole.get(key, ()):
                found.setdefault(column, []).append(value)
        return found

    def _placed(self, found: Found) -> Found:
        fields = {column: self._model.field(column.table, column.name) for column in found}
        return {column: found[column] for column, field in fields.items() if _PLACE_WORDS.keys() & field.words.split()}

    def _containing(self, words: list[str]) -> Found:
        if len("".join(words)) < 3 or all(word in question_words("filler") for word in words):
            return {}
        wanted = f" {' '.join(map(singular, words))} "
        keys = min((self._by_word.get(singular(word), []) for word in words if not word.isdigit()), key=len, default=[])
        # "Started" is no part of "Not Started".
        keys = [key for key in keys[:2000] if _DENIALS.intersection(key.split()) <= set(words)]
        found = self._lookup(*(key for key in keys if wanted in f" {' '.join(map(singular, key.split()))} "))
        return {column: values for column, values in found.items() if len(values) <= MAX_PARTIAL_MATCHES}

    def _features(self, column: Column, span: list[Token], values: list[str], start: int) -> Features:
        entity = self._model.entities[column.table]
        typed, words = spelled(span), [token.word for token in span if not token.is_sign]
        marked = span[0].quoted or (start > 0 and typed[0].isupper())
        everyday = not marked and all(look_up(word).common or word in question_words("function") for word in words)
        features = {
            "value:words": min(len(words), 5) - 1,
            "value:marked": marked,
            "value:same_case": typed in values and not typed.islower(),
            "value:everyday": everyday,
            "value:everyday_among_many": everyday
            and len(words) == 1
            and len(self._columns[column]) > 2 * MAX_CATEGORIES,
            "value:verb": not marked
            and len(words) == 1
            and not question_words("linking_verbs").isdisjoint(look_up(words[0]).bases),
            "value:filler": not marked and all(word in question_words("filler") for word in words),
            "value:short": len(typed) < 3 and not marked,
            "value:number": typed.replace(".", "").isdigit() and not span[0].quoted,
            "value:label": column.name in entity.label,
            "value:few": len(self._columns[column]) <= 12,
            "value:several": len(values) > 1,
            "value:prose": len(values[0]) > 40
            or bool(
                {"description", "note", "notes", "comment", "address"} & set(entity.fields[column.name].words.split())
            ),
            "value:unknown": typed.casefold() in name_words("unknown"),
        }
        return {name: float(value) for name, value in features.items() if value}


def _key(folded: str) -> str:
    return folded.lstrip("0") or folded if folded.isdigit() else folded


@cache
def _places(kind: str) -> dict[str, set[str]]:
    """Every ISO name and code of a country, or of a state of the US, Canada or Australia, by each of the others."""
    import pycountry

    if kind == "countries":
        spellings = ("alpha_2", "alpha_3", "name", "common_name", "official_name")
        groups = [{fold(getattr(c, name, "") or "") for name in spellings} - {""} for c in pycountry.countries]
    else:
        states = (state for state in pycountry.subdivisions if state.country_code in ("US", "CA", "AU"))
        groups = [{fold(state.name), fold(state.code[3:])} for state in states]
    same: dict[str, set[str]] = defaultdict(set)
    for group in groups:
        for name in group:
            same[name] |= group - {name}
    return dict(same)
