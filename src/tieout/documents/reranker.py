"""A cross-encoder, which reads a question and a passage together and says how well they match."""

import os
from pathlib import Path

from tieout.embeddings import EmbeddingsUnavailable, Encoder, model_file, once

MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
MAX_TOKENS = 320
GRAPH_VERSION = 1


def relevance(question: str, text: str) -> float:
    """A logit: about -11 for unrelated text, and up to 11 for text that plainly answers."""
    return float(_encoder().run((question, text))[0])


@once
def _encoder() -> Encoder:
    return Encoder(_graph(), model_file(MODEL, "tokenizer.json"), MAX_TOKENS)


def _graph() -> Path:
    """Built from the published weights on first use, and kept beside the hub's own cache."""
    from huggingface_hub import constants

    path = Path(constants.HF_ASSETS_CACHE, "tieout", MODEL.replace("/", "--"), f"graph-{GRAPH_VERSION}.onnx")
    if not path.exists():
        from tieout.documents.bert import build_graph

        weights, config = model_file(MODEL, "model.safetensors"), model_file(MODEL, "config.json")
        partial = path.with_suffix(f".{os.getpid()}.partial")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(build_graph(weights, config))
            partial.replace(path)
        except Exception as error:  # safetensors raises a direct subclass of Exception.
            raise EmbeddingsUnavailable(
                f"The model {MODEL} could not be prepared ({error}). Check that {path.parent} can be written "
                f"(HF_ASSETS_CACHE moves it), or delete {weights.parents[2]} to download the model again."
            ) from error
    return path
