"""What a person would call a table or column whose name is abbreviated, prefixed or run together."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache

from tieout.language.lexicon import look_up
from tieout.language.vocabulary import name_words, section
from tieout.semantic.naming import singular, split_name

_CUSTOM_FIELD = re.compile(r"^u_(?=[a-z]{3})|(?<=\w)__c$")
"""How ServiceNow and Salesforce mark a column that the customer added."""
_SHORT_WORDS = frozenset({"id", "no", "of", "to", "by", "at", "is", "in", "on"})
_SUFFIXES = frozenset({"able", "less", "ant", "ate", "ally", "ist"})
_GRAMMAR = frozenset({"the", "and", "for", "from", "with", "per", "how", "than", "into", "when", "who", "this"})


def spell_out(name: str, known: Collection[str] = ()) -> list[str]:
    """The words of a name. `known` are words of the same schema, which its abbreviations may stand for.

    >>> spell_out("custid"), spell_out("ORD_QTY"), spell_out("allergytype"), spell_out("shpr_nm", ["shipper"])
    (['customer', 'id'], ['order', 'quantity'], ['allergy', 'type'], ['shipper', 'name'])
    """
    pieces = split_name(_CUSTOM_FIELD.sub("", name))
    if len(pieces) > 1 and pieces[-2] + pieces[-1] in section("names", "abbreviations"):
        pieces[-2:] = [pieces[-2] + pieces[-1]]
    if pieces[-1:] == ["st"] and len(pieces) > 1 and not pieces[-2].isdigit():
        pieces[-1] = "state"
    if pieces[-1:] == ["min"] and len(pieces) > 1 and not {"price", "salary", "temp"} & set(pieces):
        pieces[-1] = "minutes"
    if pair := section("names", "pairs").get(" ".join(pieces[:2])):
        return [*pair[0].split(), *(spell_out(" ".join(pieces[2:]), known) if pieces[2:] else ())]
    if pieces[:1] == ["hr"] and len(pieces) > 1 and pieces[1] != "rate":
        return ["hr", *spell_out(" ".join(pieces[1:]), known)]
    words = [word for piece in pieces for word in _expand(piece)]
    return [_unabbreviate(word, known) for word in words] or [name.lower()]


def table_words(names: Sequence[str]) -> dict[str, str]:
    """What one row of each table is, leaving out a prefix that all of them share."""
    pieces = {name: split_name(name.rpartition(".")[2]) or [name] for name in names}
    shared = 0
    while len(names) > 1 and len({tuple(words[: shared + 1]) for words in pieces.values()}) == 1:
        if any(len(words) <= shared + 1 for words in pieces.values()):
            break
        shared += 1
    result = {}
    for name, words in pieces.items():
        spelled = list(dict.fromkeys(spell_out(" ".join(words[shared:]))))
        kept = [word for word in spelled if word not in name_words("table_noise") and not word.isdigit() and word[1:]]
        result[name] = singular(" ".join(kept or spelled))
    # Payments and payments 2027 must not be called the same.
    taken = Counter(result.values())
    numbers = {name: [word for word in words if word.isdigit()] for name, words in pieces.items()}
    return {name: " ".join([*numbers[name] * (taken[each] > 1), each]) for name, each in result.items()}


def column_words(names: Sequence[str], known: Collection[str]) -> dict[str, str]:
    """What each of a table's columns is, leaving out a cryptic prefix such as the l_ of l_quantity."""
    pieces = {name: split_name(name) for name in names}
    prefixes = Counter(words[0] for words in pieces.values() if len(words) > 1)
    cryptic = {
        prefix
        for prefix, count in prefixes.items()
        if count >= max(3, 0.7 * len(names)) and len(prefix) <= 3 and len(spell_out(prefix, known)[0]) <= 3
        if len(prefix) < 3 or not look_up(prefix).common
    }
    result = {}
    for name, words in pieces.items():
        prefixed = len(words) > 1 and words[0] in cryptic and not name.startswith("u_")
        result[name] = " ".join(spell_out(name, known)[prefixed:])
    return result


@lru_cache(maxsize=20_000)
def _expand(piece: str) -> tuple[str, ...]:
    if full := section("names", "abbreviations").get(piece):
        return tuple(full[0].split())
    if len(piece) < 4 or not piece.isascii() or not piece.isalpha() or piece in _GRAMMAR or look_up(piece).parts:
        return (piece,)
    return _separate(piece, parts_left=3) or (piece,)


def _separate(piece: str, parts_left: int) -> tuple[str, ...] | None:
    """Split run-together words, into as few and as ordinary words as possible."""
    splits: list[tuple[str, ...]] = []
    for cut in range(len(piece) - 2, 1, -1):
        head, tail = piece[:cut], piece[cut:]
        if _is_word(head) and _is_word(tail) and tail not in _SUFFIXES:
            splits.append((head, tail))
        elif parts_left > 2 and len(head) > 2 and _is_word(head) and (rest := _separate(tail, parts_left - 1)):
            splits.append((head, *rest))
    if not splits:
        # One initial before a naming word: sname, eid.
        return (piece[0], *_expand(piece[1:])) if parts_left > 2 and piece[1:] in ("name", "code", "type") else None
    best = min(splits, key=lambda words: (len(words), sum(not look_up(w).common for w in words), -min(map(len, words))))
    return tuple(word for part in best for word in _expand(part))


def _is_word(text: str) -> bool:
    if text in _SHORT_WORDS or text in _GRAMMAR or (len(text) > 2 and text in section("names", "abbreviations")):
        return True
    word = look_up(text)
    return (len(text) > 2 and word.common) or (len(text) > 4 and bool(word.parts))


def _unabbreviate(word: str, known: Collection[str]) -> str:
    if len(word) < 3 or word in known or word in _GRAMMAR or not word.isalpha() or look_up(word).common:
        return word
    if look_up(word).parts and len(word) > 3:
        return word
    fuller = {full for full in known if full[0] == word[0] and len(full) > len(word) + 1 and shortens(word, full)}
    return fuller.pop() if len(fuller) == 1 else word


def shortens(short: str, full: str) -> bool:
    letters = iter(full)
    return full.startswith(short) or (not set(short[1:]) & set("aeiou") and all(letter in letters for letter in short))
