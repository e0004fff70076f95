"""How a passage is stored for matching by meaning: one vector for the whole, and the signs of each token's vector."""

import numpy as np

from tieout.documents.models import Model

SIGN_LOSS = 0.8
"""A vector's cosine with its own signs, about sqrt(2 / pi). Dividing by it gives scores that read as cosines."""


def unit(vectors: np.ndarray) -> np.ndarray:
    scaled: np.ndarray = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return scaled


def pack(model: Model, wording: str) -> tuple[bytes, bytes]:
    """Signs take a thirty-second of the space, and rank as well as the full token vectors."""
    tokens = model.encoder().run(wording)
    return unit(tokens.mean(axis=0)).tobytes(), np.packbits(tokens > 0).tobytes()


def closest_tokens(question: np.ndarray, signs: list[bytes]) -> np.ndarray:
    """Late interaction: for each passage (row) and question token (column), the cosine with its closest token."""
    dimensions = question.shape[1]
    bits = np.unpackbits(np.frombuffer(b"".join(signs), np.uint8)).reshape(-1, dimensions)
    scaled = unit(question) / np.float32(SIGN_LOSS * dimensions**0.5)
    cosines = 2 * (bits.astype(np.float32) @ scaled.T) - scaled.sum(axis=1)
    starts = np.cumsum([0, *(len(each) * 8 // dimensions for each in signs[:-1])])
    return np.maximum.reduceat(cosines, starts, axis=0)
