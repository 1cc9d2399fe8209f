import json

import huggingface_hub
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.core.text import estimate_tokens
from apps.providers import health, registry
from apps.providers.embedding import model_files
from apps.providers.embedding.local import LocalEmbedder
from apps.providers.embedding.remote import Limits, batches
from apps.providers.query import Query
from apps.providers.types import EmbedderUnavailable, ModelError
from tests.support.model_server import Say

MINILM = "Xenova/all-MiniLM-L6-v2"


@pytest.fixture
def offline(monkeypatch):
    def unreachable(*_):
        raise OSError("No route")

    registry.embedder().embed(["Fetches the model if this machine lacks it."])
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", unreachable)


@pytest.fixture
def folder(tmp_path):
    files = model_files.locate(MINILM)
    (tmp_path / "tokenizer.json").symlink_to(files.tokenizer)
    (tmp_path / "model.onnx").symlink_to(files.weights)
    return tmp_path


@pytest.fixture(params=["openai", "compatible"])
def remote(request, model, settings):
    settings.EMBEDDER = f"{request.param}:embedder"
    return registry.embedder()


def test_near_meanings_get_near_unit_vectors():
    vectors = registry.embedder().embed(["A dog barks.", "The puppy is barking.", "Taxes are due."])

    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)
    assert vectors[0] @ vectors[1] > 0.6 > 0.3 > vectors[0] @ vectors[2]
    assert health.embedder_problem() is None


def test_a_vector_does_not_depend_on_its_batch():
    texts = ["", "a\x00\ud800", "word " * 400, *(f"Question {number}?" for number in range(9))]
    embedder = registry.embedder()

    assert np.array_equal(embedder.embed(texts), [embedder.embed([text])[0] for text in texts])


def test_each_word_piece_has_a_vector():
    tokens = registry.embedder().token_vectors("Unlockify [SEP]")

    assert tokens.pieces == ("unlock", "##ify", "[", "sep", "]")
    assert tokens.vectors.shape == (5, 384)


@pytest.mark.parametrize(
    ("text", "is_read"),
    [
        ("What’s a café in Zürich for 5 €?", True),
        ("word " * 254, True),
        ("word " * 255, False),
        ("日本", False),
        ("Как дела?", False),
        ("What does 😀 mean?", False),
    ],
    ids=["latin", "fits", "truncated", "in the vocabulary", "cyrillic", "unknown piece"],
)
def test_it_says_what_it_cannot_read(text, is_read):
    assert registry.embedder().reads(text) == is_read


def test_a_cached_model_needs_no_network(offline):
    assert LocalEmbedder(MINILM).embed(["Hello"]).shape == (1, 384)


def test_a_failed_download_says_what_to_do(offline, settings):
    settings.EMBEDDER = "local:example/not-cached"

    assert Query("Hello").vector is None
    assert "DEPTHAWARE_EMBEDDER=local:/that/folder" in health.embedder_problem()


def test_a_folders_pooling_and_length_are_honoured(folder):
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text(json.dumps({"pooling_mode_cls_token": True}))
    (folder / "sentence_bert_config.json").write_text(json.dumps({"max_seq_length": 64}))
    embedder = LocalEmbedder(str(folder))

    assert embedder.max_tokens == 64
    assert embedder.embed(["Hello there"])[0] @ Query("Hello there").vector < 0.9


@pytest.mark.parametrize(("weights", "message"), [(None, "model.onnx"), (b"junk", "damaged")])
def test_a_folder_without_a_model_is_named(folder, weights, message):
    (folder / "model.onnx").unlink()
    if weights:
        (folder / "model.onnx").write_bytes(weights)

    with pytest.raises(EmbedderUnavailable, match=message):
        LocalEmbedder(str(folder)).embed(["Hello"])


def test_remote_texts_are_fitted_and_keep_their_order(model, remote):
    model.embed = lambda text: [len(text), 1]
    texts = ["", "long " * 9000, *("x" * length for length in range(1, 40))]

    vectors = remote.embed(texts)

    sent = [text for asked in model.embedding_requests for text in asked.body["input"]]
    assert np.allclose(vectors[:, 0] / vectors[:, 1], [len(text) for text in sent])
    assert all(0 < len(text.encode()) <= 8192 for text in sent)
    assert sent[2:] == texts[2:]
    assert not remote.reads(texts[1])


@given(st.lists(st.text(max_size=20)))
def test_batches_keep_every_text_within_both_limits(texts):
    made = list(batches(texts, Limits(text_tokens=20, batch_texts=3, batch_tokens=20)))

    assert [text for batch in made for text in batch] == texts
    assert all(0 < len(b) <= 3 and sum(map(estimate_tokens, b)) <= 20 for b in made)


@pytest.mark.parametrize("vector", [[0, 0], [float("nan"), 1], [], "text"], ids=str)
def test_unusable_vectors_are_an_error(model, remote, vector):
    model.embed = lambda text: vector

    with pytest.raises(ModelError):
        remote.embed(["Hello"])


def test_a_hanging_embedder_leaves_a_question_without_a_vector(model, remote, settings):
    settings.QUERY_EMBEDDING_SECONDS = 0.1
    model.embedding_handler = lambda asked: Say(hang=True)

    assert Query("Hello").vector is None
    assert "did not finish" in health.embedder_problem()


def test_a_constant_embedder_is_found_out_with_one_request(model, remote):
    model.embed = lambda text: [1, 2, 3]

    assert all("same vector" in health.embedder_problem() for _ in range(3))
    assert len(model.embedding_requests) == 1
