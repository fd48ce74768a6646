import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

import baseliner
from baseliner.nlp.encoders import encoder_named, version_of
from baseliner.nlp.text.given import TagSteps
from baseliner.nlp.text.strings import as_lists, as_strings
from tests.samples import documents, prose, tiny_encoder

REAL = ("sentence-transformers/all-MiniLM-L6-v2", "google-bert/bert-base-uncased", "openai-community/gpt2")


def words(encoder, *sentences):
    return encoder.words(TagSteps().words(as_lists([own.split() for own in sentences]))).astype(float)


def cosine(a, b):
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


@pytest.mark.parametrize("name", REAL)
def test_real_encoders(name):
    try:
        version_of(name)
    except baseliner.InputError as error:
        pytest.skip(f"the hub is out of reach: {error}")
    encoder, texts = encoder_named(name), ["Hi", "", "The river bank was muddy after all the rain.", "Hi"]
    together = encoder.texts(as_strings(texts))
    with torch.no_grad():
        alone = encoder.model(**encoder.tokenizer(texts[2], return_tensors="pt")).last_hidden_state[0]
    assert together[2] == pytest.approx(alone.mean(dim=0).numpy(), abs=1e-3)
    assert together[3] == pytest.approx(encoder.texts(as_strings(["Hi"]))[0], abs=1e-3)

    first, second = encoder.texts(as_strings(["yes " * 520 + end * 20 for end in ("cats ", "taxes ")]))
    assert np.abs(first - second).max() > 0.01
    river, shore, money = words(
        encoder, "we fished from the river bank", "he swam to the muddy bank", "she paid money into her bank"
    )[5::6]
    assert cosine(river, shore) > cosine(river, money)


def test_every_word_of_a_long_text_is_read():
    encoder, sentence = encoder_named(tiny_encoder()), " ".join(prose(30))
    assert np.abs(words(encoder, sentence, "", "a")).max(axis=1).min() > 0
    # A chunk holds 28 one-letter words, so a text of two chunks is the mean of its halves.
    whole, *halves = encoder.texts(as_strings(["a " * 28 + "b " * 28, "a " * 28, "b " * 28]))
    assert whole == pytest.approx(np.mean(halves, axis=0), abs=1e-5)


def test_an_encoders_own_code_is_never_run():
    folder = Path(shutil.copytree(tiny_encoder(), "encoder"))
    (folder / "own.py").write_text("open('ran', 'w')")
    own = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Model"}}
    (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | own))
    with pytest.raises(baseliner.InputError, match="code of its own"):
        encoder_named("encoder")
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("lost", "cause"), [("tokenizer*", "tokenizer"), ("*.safetensors", "Cannot load"), ("*", "no encoder")]
)
def test_an_incomplete_folder_is_refused(lost, cause):
    shutil.copytree(tiny_encoder(), "encoder", ignore=shutil.ignore_patterns(lost))
    with pytest.raises(baseliner.InputError, match=cause):
        encoder_named("encoder")


def test_a_saved_model_outlives_its_encoders_folder_and_can_be_saved_over():
    texts, labels = documents(40)
    fitted = baseliner.TextClassifier("pretrained", encoder=shutil.copytree(tiny_encoder(), "encoder"))
    fitted.fit(texts, labels).save("model")
    shutil.rmtree("encoder")
    baseliner.load("model").save("model")
    assert baseliner.load("model").records(texts) == fitted.records(texts)


def test_a_saved_elmo_gives_vectors_in_context_to_other_models():
    baseliner.Embedding("elmo", epochs=1, hidden=8, dimensions=4).fit(prose()).save("elmo")
    (tokens, first), (_, second) = baseliner.load("elmo").in_context(["wae wai", "wao wai"])
    assert tokens == ["wae", "wai"] and first.shape == (2, 20)
    same = np.isclose(first[1], second[1])  # the embedding, and the state of the LSTM that reads backwards
    assert same[:4].all() and same[12:].all() and not same[4:12].all()
    tagger = baseliner.Tagger("pretrained", encoder="elmo").fit([["wae", "wai"]] * 5, [["A", "B"]] * 5)
    assert tagger.predict(["wae wai"]) == [["A", "B"]]
