"""Predictors on disk, under .tieout/predictors. Each version is one .npz file of text and plain arrays."""

import io
import json
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from tieout.folder import FileStamp
from tieout.predictions import FOLDER
from tieout.predictions.models import load_model
from tieout.predictions.predictor import Card, Predictor, Seen
from tieout.predictions.results import PredictionError
from tieout.saving import write_whole

FORMAT = 1
KEPT_VERSIONS = 3


class Unreadable(PredictionError):
    """A stored predictor is damaged, or comes from a later release."""


class Shelf:
    """With a `scope`, it holds the copies that were learnt from only what a role sees."""

    def __init__(self, root: Path, scope: str = "") -> None:
        self._folder, self._scope = root / FOLDER, scope

    def cards(self) -> list[Card]:
        """The latest of each predictor that can be read."""
        found = []
        for folder in sorted(self._folder.glob("*/")):
            try:
                found += [_card(path, FileStamp.of(path.stat())) for path in _versions(folder)[-1:]]
            except (Unreadable, OSError):
                continue
        return found

    def load(self, target: str) -> Predictor | None:
        paths = _versions(self._place(target))
        return _predictor(paths[-1], FileStamp.of(paths[-1].stat())) if paths else None

    def next_version(self, target: str) -> int:
        return max((int(path.stem) for path in _versions(self._place(target))), default=0) + 1

    @contextmanager
    def locked(self, target: str) -> Iterator[None]:
        """One training of a target at a time, across threads and processes."""
        from filelock import FileLock

        try:
            self._place(target).mkdir(parents=True, exist_ok=True)
            with FileLock(self._place(target) / "lock"):
                yield
        except OSError as error:
            raise PredictionError(f"The predictor cannot be saved in {self._folder}: {error.strerror}.") from None

    def save(self, predictor: Predictor) -> None:
        card, content = predictor.card, io.BytesIO()
        texts = {
            "card": json.dumps({"format": FORMAT, **card.model_dump(mode="json")}),
            "models": json.dumps([model.text for model in predictor.models]),
        }
        arrays: dict[str, Any] = {name: np.frombuffer(text.encode(), np.uint8) for name, text in texts.items()}
        arrays |= {"background": predictor.background, "background_values": predictor.background_values}
        np.savez(content, allow_pickle=False, **vars(predictor.seen), **arrays)
        folder = self._place(card.report.target)
        write_whole(folder / f"{card.report.version}.npz", content.getvalue())
        for old in (*_versions(folder)[:-KEPT_VERSIONS], *folder.glob("role-*/*.npz")):
            old.unlink(missing_ok=True)

    def matches(self, card: Card, data_version: str, fingerprint: Callable[[], str]) -> bool:
        """Whether the data is still what was learnt from. Reading it all is slow, so each verdict is kept."""
        if data_version == card.data_version:
            return True
        path, about = self._place(card.report.target) / "checked", f"{card.report.fingerprint} {data_version}"
        with suppress(OSError, ValueError):
            if (kept := path.read_text().rpartition(" "))[0] == about:
                return kept[2] == "True"
        same = fingerprint() == card.report.fingerprint
        with suppress(OSError):
            write_whole(path, f"{about} {same}".encode())
        return same

    def _place(self, target: str) -> Path:
        """Names are the user's text, so the folder keeps only their safe letters, and a hash to tell them apart."""
        safe = re.sub(r"[^A-Za-z0-9_]+", "-", target)[:80]
        place = self._folder / f"{safe}-{sha256(target.encode()).hexdigest()[:8]}"
        return place / f"role-{self._scope}" if self._scope else place


def _versions(folder: Path) -> list[Path]:
    return sorted((path for path in folder.glob("*.npz") if path.stem.isdecimal()), key=lambda path: int(path.stem))


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with np.load(path, allow_pickle=False) as stored:
            yield stored
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        raise Unreadable("Its stored file is damaged.") from None


@lru_cache(maxsize=256)
def _card(path: Path, stamp: FileStamp) -> Card:
    with _opened(path) as stored:
        written = json.loads(stored["card"].tobytes())
        if written["format"] > FORMAT:
            raise Unreadable("It was trained by a later release of tieout.")
        return Card.model_validate(written)


@lru_cache(maxsize=16)
def _predictor(path: Path, stamp: FileStamp) -> Predictor:
    card = _card(path, stamp)
    with _opened(path) as stored:
        models = [load_model(card.report.learner, text) for text in json.loads(stored["models"].tobytes())]
        seen = Seen(*(stored[name] for name in ("identities", "contents", "folds", "margins")))
        return Predictor(card, models, seen, stored["background"], stored["background_values"])
