"""The pretrained models that search uses, and which of them suits a workspace."""

from pathlib import Path

from filelock import FileLock
from huggingface_hub import constants

from tieout import embeddings
from tieout.embeddings import EmbeddingsUnavailable, Encoder, model_file, once
from tieout.progress import Progress, unwatched

MAX_TOKENS = 320
GRAPH_VERSION = 3
LARGE_LIBRARY = 5_000
"""Passages, about 700 pages. Past this, the accurate model would take many minutes to index them."""


class Model:
    """A model published as plain weights. Its graph is built on first use and kept beside the hub's own cache."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.encoder = once(self._load)
        self._graph = Path(constants.HF_ASSETS_CACHE, "tieout", name.replace("/", "--"), f"{GRAPH_VERSION}.onnx")

    def is_prepared(self) -> bool:
        return self._graph.exists()

    def prepare(self, progress: Progress = unwatched) -> None:
        if self.is_prepared():
            return
        from tieout.documents.bert import write_graph

        _, config, weights = (
            model_file(self.name, name, progress) for name in ("tokenizer.json", "config.json", "model.safetensors")
        )
        try:
            self._graph.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self._graph.with_suffix(".lock")):
                if not self.is_prepared():
                    write_graph(self._graph, weights, config, MAX_TOKENS)
        except Exception as error:  # safetensors raises a direct subclass of Exception.
            raise EmbeddingsUnavailable(
                f"The model {self.name} could not be prepared ({error}). Check that {self._graph.parent} can be "
                f"written (HF_ASSETS_CACHE moves it), or delete {weights.parents[2]} to download the model again."
            ) from error

    def _load(self) -> Encoder:
        self.prepare()
        return Encoder(self._graph, model_file(self.name, "tokenizer.json"), MAX_TOKENS)


class _SharedModel(Model):
    """The small model that the rest of tieout already loads, and which is published ready to run."""

    def is_prepared(self) -> bool:
        return True

    def _load(self) -> Encoder:
        return embeddings.minilm()


ACCURATE = Model("sentence-transformers/all-mpnet-base-v2")
FAST = _SharedModel(embeddings.MODEL)
MODELS = {model.name: model for model in (ACCURATE, FAST)}
RERANKER = Model("cross-encoder/ms-marco-MiniLM-L6-v2")


def choose_model(passages: int, in_use: str) -> Model:
    """The model in use is kept well past the boundary, since changing it embeds everything again.

    >>> [choose_model(6_000, in_use) is FAST for in_use in ("", ACCURATE.name)]
    [True, False]
    """
    boundary = LARGE_LIBRARY * {ACCURATE.name: 2, FAST.name: 0.5}.get(in_use, 1)
    return FAST if passages > boundary else ACCURATE
