"""What holds for every model of every job."""

import json
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import baseliner
from baseliner.nlp.neural_settings import Frozen, Training, needs_torch
from baseliner.tasks.jobs import JOBS, part_of
from tests.samples import ROOT, documents, embedding, prose, sentences, tiny_encoder, treebank, trees

TRAINING = {
    "classify": lambda: documents(classes=3),
    "tag": sentences,
    "parse": treebank,
    "constituency": lambda: [trees()],
    "lm": lambda: [prose()],
    "spell": lambda: [prose()],
    "embed": lambda: [prose(), embedding()],
    "topics": lambda: documents()[:1],
    "match": lambda: documents(classes=3),
    "search": lambda: documents()[:1],
    "translate": lambda: [[(word, word) for word in embedding().words], embedding(), embedding(1)],
}
TEXTS = ["w0x1 w0x2 w3x1", "", "  ", "never seen before", "wae", "किताब 好吃 :(", "w1x1 " * 2000]
MODELS = [(job, model) for job in JOBS for model in part_of(job, "job").learners]


def trained(job, model):
    learner = part_of(job, "job").learners[model]()
    options = {"encoder": tiny_encoder()} if isinstance(learner, Frozen) else {}
    options |= {"epochs": 1, "dimensions": 8} if isinstance(learner, Training) else {}
    return part_of(job, "model")(model, seed=3, **options).fit(*TRAINING[job]())


@pytest.mark.parametrize(("job", "model"), MODELS)
def test_fit_predict_save_and_load(job, model):
    fitted = trained(job, model)
    texts = [f"{a}\t{b}" for a, b in product(TEXTS, repeat=2)] if job == "match" else TEXTS
    records = fitted.records(texts)
    assert len(json.loads(json.dumps(records, allow_nan=False))) == len(texts)
    assert fitted.records([]) == []
    alone = [fitted.records([text])[0] for text in texts]
    is_neural = needs_torch(part_of(job, "job").learners[model]())  # a batch changes the order of its sums
    assert _close(alone, records, 0.002 if job == "embed" else 1e-4) if is_neural else alone == records
    assert trained(job, model).records(texts) == records
    fitted.save("model")
    assert baseliner.load("model").records(texts) == records


@pytest.mark.parametrize(("job", "model"), MODELS)
def test_a_damaged_model_is_refused(job, model):
    trained(job, model).save("model")
    for file in Path("model").rglob("*.safetensors"):
        whole = file.read_bytes()
        file.write_bytes(whole[:-1])
        with pytest.raises(baseliner.InputError, match=r"damaged|Cannot load the encoder"):
            baseliner.load("model")
        file.write_bytes(whole)
    arrays = dict(np.load("model/arrays.npz"))
    for largest in sorted(arrays, key=lambda name: -arrays[name].size)[:1]:
        for damaged in (arrays[largest][:-1], np.array([print], object)):
            np.savez("model/arrays.npz", **arrays | {largest: damaged})
            with pytest.raises(baseliner.InputError, match="damaged"):
                baseliner.load("model")


def test_a_model_of_a_later_format_asks_for_an_upgrade():
    Path("model.json").write_text('{"format": 99, "job": "classify"}')
    with pytest.raises(baseliner.InputError, match="upgrade Baseliner"):
        baseliner.load(".")


@pytest.mark.parametrize("folder", sorted(ROOT.glob("tests/fixtures/format-*/*")), ids=lambda path: path.name)
def test_stored_models_predict_as_they_did(folder):
    """These folders were saved by the first release of their format. They are never regenerated."""
    expected = json.loads((folder / "expected.json").read_bytes())
    assert _close(baseliner.load(folder).records(list(expected)), list(expected.values()))


def _close(found, expected, gap=1e-4):
    if isinstance(expected, dict):
        return all(_close(found[key], value, gap) for key, value in expected.items())
    if isinstance(expected, list):
        return len(found) == len(expected) and all(
            map(partial(_close, gap=gap), found, expected, strict=True)
        )
    return found == pytest.approx(expected, abs=gap)
