"""Reduce WordNet 3.0 to the word list that tieout ships.

    apt-get install wordnet-base
    python scripts/build_lexicon.py /usr/share/wordnet

Each line is a word and five tab-separated fields: its parts of speech (most used first, upper case when the
corpus attests them), the words it is an irregular form of, and its derived forms, synonyms and broader nouns.
"""

import gzip
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

TARGET = Path(__file__).parent.parent / "src/tieout/language/data/wordnet.tsv.gz"
PARTS = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
SENSES_KEPT = 3


@dataclass(frozen=True)
class Synset:
    words: list[str]
    pointers: list[tuple[str, str, int, int]]
    """Symbol, target synset, and the 1-based words it joins (0 for the whole synset)."""


def records(path: Path) -> Iterator[list[str]]:
    return (line.split() for line in path.read_text().splitlines() if not line.startswith(" "))


def read_synsets(folder: Path) -> dict[str, Synset]:
    synsets = {}
    for part, name in PARTS.items():
        for fields in records(folder / f"data.{name}"):
            end = 4 + 2 * int(fields[3], 16)
            words = [re.sub(r"\(.*", "", word).lower() for word in fields[4:end:2]]
            groups = (fields[at : at + 4] for at in range(end + 1, end + 1 + 4 * int(fields[end]), 4))
            pointers = [
                (symbol, kind.replace("s", "a") + offset, int(ends[:2], 16), int(ends[2:], 16))
                for symbol, offset, kind, ends in groups
            ]
            synsets[part + fields[0]] = Synset(words, pointers)
    return synsets


def relatives(word: str, senses: dict[str, list[str]], synsets: dict[str, Synset]) -> list[list[str]]:
    derived, same, broader = [], [], []
    for part, keys in senses.items():
        for rank, synset in enumerate(synsets[key] for key in keys):
            same += synset.words if rank < SENSES_KEPT else []
            for symbol, target, source_word, target_word in synset.pointers:
                if symbol in "+\\" and source_word and synset.words[source_word - 1] == word:
                    derived.append(synsets[target].words[target_word - 1])
                elif symbol == "@" and part == "n" and rank < 2:
                    broader += synsets[target].words[:3]
    return [[w for w in dict.fromkeys(found) if w != word and w.isalpha()] for found in (derived, same, broader)]


def main(folder: Path) -> None:
    synsets = read_synsets(folder)
    senses: dict[str, dict[str, list[str]]] = defaultdict(dict)
    bases: dict[str, list[str]] = defaultdict(list)
    for part, name in PARTS.items():
        for fields in records(folder / f"index.{name}"):
            senses[fields[0]][part] = [part + offset for offset in fields[-int(fields[2]) :]]
        for form, *words in records(folder / f"{name}.exc"):
            bases[form] += [f"{part}:{word}" for word in words if word != form]
    uses: Counter[tuple[str, str]] = Counter()
    for key, _, count in records(folder / "cntlist.rev"):
        word, _, code = key.partition("%")
        uses[word, "nvara"[int(code[0]) - 1]] += int(count)

    lines = []
    for word in sorted(filter(str.isalpha, {*senses, *bases})):
        parts = sorted(senses[word], key=lambda part: (-uses[word, part], -len(senses[word][part])))
        spelled = "".join(part.upper() if uses[word, part] else part for part in parts)
        related = map(" ".join, [bases[word], *relatives(word, senses[word], synsets)])
        lines.append("\t".join([word, spelled, *related]))
    TARGET.write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
