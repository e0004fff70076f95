"""Indexing and searching a generated library.

Run: python benchmarks/search.py [PASSAGES]    (100,000 by default, which takes several minutes to embed)
"""

import random
import sys
import tempfile
from contextlib import closing
from functools import partial
from itertools import accumulate
from pathlib import Path
from statistics import median

from measuring import timed, times_ms

from tieout.documents import Library
from tieout.documents.index import Index, index_path
from tieout.documents.retrieval import Retriever

PASSAGES_PER_FILE = 100
QUESTIONS = 40
COMMON = "the of to and must invoice payment customer days account approve manager credit order policy".split()  # noqa: SIM905


class Writer:
    """Sentences whose words follow Zipf's law, so that a few are in most passages, as in real text."""

    def __init__(self) -> None:
        from tokenizers import Tokenizer

        from tieout.embeddings import MODEL, model_file

        vocabulary = Tokenizer.from_file(model_file(MODEL, "tokenizer.json")).compile().get_vocab()
        ordered = sorted(vocabulary, key=vocabulary.__getitem__)
        self._words = COMMON + [word for word in ordered if word.isascii() and word.isalpha() and len(word) > 3]
        self._weights = list(accumulate(1 / rank for rank in range(1, len(self._words) + 1)))
        self._random = random.Random(0)

    def sentence(self, words: int) -> str:
        return " ".join(self._random.choices(self._words, cum_weights=self._weights, k=words)).capitalize()

    def section(self) -> str:
        return f"## {self.sentence(3)}\n{self.sentence(22)}. {self.sentence(22)}.\n\n"


def report(name: str, times: list[float]) -> None:
    print(f"{name:24} p50 {median(times):7.1f} ms   max {max(times):7.1f} ms", flush=True)


def main(passages: int) -> None:
    writer, totals = Writer(), dict[str, int]()
    questions = [f"{writer.sentence(10)}?" for _ in range(QUESTIONS)]
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        for number in range(passages // PASSAGES_PER_FILE):
            (root / f"{number}.md").write_text("".join(writer.section() for _ in range(PASSAGES_PER_FILE)))
        with closing(Library(root, lambda task, done, total: totals.update({task: total}))) as library:
            seconds = timed(library.wait).ms / 1000
            megabytes = index_path(root).stat().st_size / 1e6
            print(f"Indexed {totals.pop('Indexing passages'):,} passages in {seconds:.0f} s, {megabytes:.0f} MB")
            report("First search", times_ms(library.search, questions[:1]))
            report("Whole search", times_ms(library.search, questions))
            with Index.reading(root) as index:
                retrieve = partial(Retriever(index).retrieve, index)
                report("First stage", times_ms(retrieve, questions))
            report("Refresh, no change", [timed(library.refresh).ms for _ in range(20)])

            (root / "0.md").write_text((root / "0.md").read_text().replace(".", ", as amended.", 1))
            library.refresh()
            report("Index one edit", [timed(library.wait).ms])
            print(f"Embedded after the edit: {totals['Indexing passages']}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
