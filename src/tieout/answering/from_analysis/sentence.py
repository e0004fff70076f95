"""A question from which the words of asking are struck out, until only the figure and its conditions are left."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from tieout.language.vocabulary import section
from tieout.linking.linker import Linked
from tieout.linking.meanings import Grounded, Number, Operator, Period, Phrase, Stored, Table, Term
from tieout.linking.tokens import fold, spelled

_STEM = 5
_LONGEST_PHRASE = 4


def glue(name: str) -> tuple[str, ...]:
    words: tuple[str, ...] = section("analysis", "glue")[name]
    return words


class Sentence:
    """Only general vocabulary and periods are ever struck out. The parser must account for all the rest."""

    def __init__(self, linked: Linked) -> None:
        self.tokens, self.links = linked.tokens, linked.links
        self.words = ["" if token.quoted else token.word for token in self.tokens]
        self.struck = {at for at, token in enumerate(self.tokens) if token.is_sign and token.word in "?!"}
        self.struck |= {len(self.words) - 1} if self.words[-1:] == ["."] else set()

    def word(self, at: int) -> str:
        return self.words[at] if 0 <= at < len(self.words) else ""

    def said(self, place: range) -> str:
        return spelled(self.tokens[place.start : place.stop])

    def find(self, phrases: Iterable[str]) -> list[range]:
        """Where any of them stands and is not struck out, from left to right, the longest at each place."""
        found = [
            range(at, at + len(words))
            for words in map(str.split, phrases)
            for at, word in enumerate(self.words)
            if word == words[0] and self.words[at : at + len(words)] == words
        ]
        return self._apart(found)

    def before(self, place: range, phrases: Sequence[str]) -> range | None:
        """The longest of the phrases that ends where the place starts."""
        earlier = (range(start, place.start) for start in range(max(0, place.start - _LONGEST_PHRASE), place.start))
        return next((each for each in earlier if self.text(each) in phrases and self.struck.isdisjoint(each)), None)

    def text(self, place: range) -> str:
        return " ".join(self.words[place.start : place.stop])

    def after(self, place: range, phrases: Iterable[str]) -> range | None:
        return next((each for each in self.find(phrases) if each.start == place.stop), None)

    def strike(self, *places: range | None) -> None:
        self.struck.update(at for place in places for at in place or ())

    def widened(self, place: range, phrases: Sequence[str]) -> range:
        """With any run of the phrases that comes before it."""
        while lead := self.before(place, phrases):
            place = range(lead.start, place.stop)
        return place

    def operators(self, *kinds: str) -> list[tuple[range, Operator]]:
        links = {_place(each): each for each in self.links if isinstance(each, Operator) and each.kind in kinds}
        return [(place, links[place]) for place in self._apart(links) if not self.is_in_longer_name(place)]

    def numbers(self) -> list[tuple[range, Number]]:
        links = {_place(each): each for each in self.links if isinstance(each, Number)}
        return [(place, links[place]) for place in self._apart(links)]

    def periods(self) -> list[tuple[range, Period]]:
        links: dict[range, Period] = {}
        for link in self.links:
            modal = (
                self.word(link.start) == "may" and self.tokens[link.start].text.islower() and link.end == link.start + 1
            )
            if isinstance(link, Period) and not (
                modal and self.word(link.start - 1) not in glue("leads") + glue("compared")
            ):
                links.setdefault(_place(link), link)
        return [(place, links[place]) for place in self._apart(links) if not self.is_in_longer_name(place)]

    def is_in_longer_name(self, place: range) -> bool:
        """Whether the words are part of a longer name that the data has, as "annual" is of an "annual fee" column."""
        return any(link.end - link.start > len(place) for link in self._names_at(place))

    def names_data(self, place: range) -> bool:
        """Whether the data has a table, column or value that goes by these words."""
        return any(self._names_at(place))

    def rest(self) -> str:
        """What is not struck out, without the small words that only joined it to what is."""
        kept = [list(run) for struck, run in groupby(range(len(self.words)), self.struck.__contains__) if not struck]
        runs: list[list[int]] = []
        for run in kept:
            while run and self._is_glue(run[-1]):
                run.pop()
            while run and not runs and self._is_glue(run[0]) and self.word(run[0] + 1) not in ("much", "many"):
                run.pop(0)
            runs += [run] if run else []
        tokens = [replace(each, text=f'"{each.text}"') if each.quoted else each for each in self.tokens]
        return " ".join(spelled([tokens[at] for at in run]) for run in runs)

    def _is_glue(self, at: int) -> bool:
        place, word = range(at, at + 1), self.word(at)
        if word in (",", ":", ";", "-", "."):
            return True
        if word not in glue("edges") or self.is_in_longer_name(place):
            return False
        # IT may be a department, US a country and A a grade.
        marked = (at > 0 and not self.tokens[at].text.islower() and word != "i") or self.tokens[at].text[1:].isupper()
        follows = self.word(at - 1) in ("in", "for", "the", "only") and at - 1 not in self.struck
        named = any(link.end == at and isinstance(link, Term) and link.role == "attribute" for link in self.links)
        return not ((marked and not spelled(self.tokens).isupper()) or ((follows or named) and self.names_data(place)))

    def _names_at(self, place: range) -> Iterable[Phrase]:
        stems = [word[:_STEM] for word in self.words[place.start : place.stop] if word.isalnum()]
        for link in self.links:
            if isinstance(link, Grounded) and link.start <= place.start and place.stop <= link.end:
                names = [word[:_STEM] for word in fold(_names(link)).split()]
                if all(stem in names for stem in stems) or (not names and link.end - link.start > len(place)):
                    yield link

    def _apart(self, places: Iterable[range]) -> list[range]:
        taken, chosen = set(self.struck), []
        for place in sorted(places, key=lambda each: (-len(each), each.start)):
            if taken.isdisjoint(place):
                taken.update(place)
                chosen.append(place)
        return sorted(chosen, key=lambda each: each.start)


def _place(link: Phrase) -> range:
    return range(link.start, link.end)


def _names(link: Phrase) -> str:
    """What the data calls it, or nothing for a metric or a rule, which are linked only by their own words."""
    match link:
        case Stored():
            return " ".join(map(str, link.values))
        case Table():
            return link.table
        case Term() if link.field:
            return " ".join((link.field.words, *link.field.synonyms))
    return ""
