import numpy as np
import pytest

from tieout import embeddings
from tieout.embeddings import EmbeddingsUnavailable, Encoder, embed, once


def test_vectors_have_length_one_and_follow_meaning():
    vectors = embed(["revenue", "sales", "giraffe", "", "word " * 2_000, "\udcff"])
    assert vectors.dtype == np.float32
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.2
    assert embed([]).shape == (0, 384)


def test_a_vector_does_not_depend_on_its_batch():
    assert np.array_equal(embed(["revenue"])[0], embed(["a much longer phrase than that", "revenue"])[1])


def test_a_failed_load_is_remembered_and_later_retried(monkeypatch):
    now, attempts = [1_000.0], []
    monkeypatch.setattr(embeddings.time, "monotonic", lambda: now[0])

    @once
    def load():
        attempts.append(now[0])
        if len(attempts) == 1:
            raise EmbeddingsUnavailable("offline")
        return "model"

    for _ in range(2):
        with pytest.raises(EmbeddingsUnavailable, match="offline"):
            load()
    now[0] += embeddings.RETRY_AFTER_S
    assert (load(), load(), len(attempts)) == ("model", "model", 2)


def test_a_damaged_model_names_the_remedy(tmp_path):
    (tmp_path / "model.onnx").write_bytes(b"junk")
    with pytest.raises(EmbeddingsUnavailable, match="Delete"):
        Encoder(tmp_path / "model.onnx", tmp_path / "tokenizer.json", 16)
