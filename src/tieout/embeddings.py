"""Sentence vectors from MiniLM, and the loading of small pretrained models.

Models run on ONNX Runtime directly: an embedding framework takes a second to import, too long for a cold question.
"""

from __future__ import annotations

import functools
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from tieout.errors import TieoutError
from tieout.progress import Progress, unwatched

if TYPE_CHECKING:
    import numpy as np

MODEL = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 384
MAX_TOKENS = 256
RETRY_AFTER_S = 30
"""How long a failed download is remembered, so that each question does not wait on the network again."""

T = TypeVar("T")


class EmbeddingsUnavailable(TieoutError):
    """A pretrained model is not on this machine and could not be downloaded, or its copy is damaged."""


class Encoder:
    """A BERT-like ONNX graph with its tokenizer. Thread-safe."""

    def __init__(self, graph: Path, tokenizer: Path, max_tokens: int) -> None:
        import onnxruntime  # type: ignore[import-untyped]
        from tokenizers import Tokenizer, Truncation

        options = onnxruntime.SessionOptions()
        # Inputs are short, so threads inside one run mostly spin, and take the CPU from queries.
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        try:
            self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
            editable = Tokenizer.from_file(tokenizer)
        except Exception as error:  # Both libraries raise direct subclasses of Exception.
            raise EmbeddingsUnavailable(
                f"The model in {graph.parent} could not be loaded ({error}). Delete that folder to download it again."
            ) from error
        editable.padding = None
        editable.truncation = Truncation(max_tokens)
        self._tokenizer = editable.compile()
        self._inputs = [each.name for each in self._session.get_inputs()]

    def run(self, text: str | tuple[str, str]) -> Any:
        """The graph's first output for one text or pair.

        One at a time is faster than padded batches, and a quantised result then never depends on its neighbours.
        """
        import numpy as np

        parts = [_well_formed(part) for part in ((text,) if isinstance(text, str) else text)]
        tokens = self._tokenizer.encode(parts if len(parts) > 1 else parts[0], encode_special_tokens=True)
        known = {"input_ids": tokens.ids, "token_type_ids": tokens.type_ids, "attention_mask": tokens.attention_mask}
        feed = {name: np.array([known[name]], dtype=np.int64) for name in self._inputs}
        return self._session.run(None, feed)[0][0]

    def pieces(self, text: str) -> list[str]:
        """The tokens that `run` gives a row each; one that continues a word starts with ##."""
        return self._tokenizer.tokenize(_well_formed(text), encode_special_tokens=True)


def _well_formed(text: str) -> str:
    """Undecodable bytes in a command line arrive as lone surrogates, which the tokenizer rejects."""
    return text.encode(errors="replace").decode()


def model_file(model: str, name: str, progress: Progress = unwatched) -> Path:
    """One file of a model, from the Hugging Face cache; the network is used only when it is not there."""
    from huggingface_hub import constants

    # The hub client's own cache look-up costs 0.2 s of imports, and the layout is documented.
    folder = Path(constants.HF_HUB_CACHE, f"models--{model.replace('/', '--')}")
    return min(folder.glob(f"snapshots/*/{name}"), default=None) or _download(model, name, progress)


def _download(model: str, name: str, progress: Progress) -> Path:
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url
    from tqdm import tqdm  # type: ignore[import-untyped]

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, total: int | None = None, initial: int = 0, **_: object) -> None:
            super().__init__(total=total, initial=initial, disable=True)

        def update(self, n: int = 1) -> None:
            self.n += n
            progress(f"Downloading {model}", self.n, self.total or self.n)

    try:
        # The download retries for a long time when there is no network; this asks once.
        get_hf_file_metadata(hf_hub_url(model, name), timeout=5)
        return Path(hf_hub_download(model, name, tqdm_class=Bar))
    except Exception as error:  # The hub client passes on its HTTP library's errors as well as its own.
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise EmbeddingsUnavailable(
            f"The model {model} could not be downloaded ({cause}). Connect to the internet for the first run, "
            f"set HF_ENDPOINT to a mirror, or copy {constants.HF_HUB_CACHE} from a machine where tieout has run."
        ) from error


def once(load: Callable[[], T]) -> Callable[[], T]:
    """Load a model on first use, once per process, however many threads ask."""
    lock = threading.Lock()
    cached = functools.cache(load)
    cause, retry_at = "", 0.0

    def loaded() -> T:
        nonlocal cause, retry_at
        with lock:
            if time.monotonic() < retry_at:
                raise EmbeddingsUnavailable(cause)
            try:
                return cached()
            except EmbeddingsUnavailable as error:
                cause, retry_at = str(error), time.monotonic() + RETRY_AFTER_S
                raise

    return loaded


@once
def minilm() -> Encoder:
    return Encoder(model_file(MODEL, "onnx/model_quantized.onnx"), model_file(MODEL, "tokenizer.json"), MAX_TOKENS)


def embed(texts: Sequence[str]) -> np.ndarray:
    """One float32 row of length 1 for each text, so that a dot product is a cosine."""
    import numpy as np

    vectors = np.empty((len(texts), DIMENSIONS), dtype=np.float32)
    for row, text in enumerate(texts):
        vectors[row] = minilm().run(text).mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors
