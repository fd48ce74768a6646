"""What holds for every model of every job."""

import json
from pathlib import Path

import numpy as np
import pytest

import baseliner
from baseliner.tasks.jobs import JOBS, part_of
from tests.samples import ROOT, documents, embedding, prose, sentences, treebank, trees

TRAINING = {
    "classify": lambda: documents(classes=3),
    "tag": sentences,
    "parse": treebank,
    "constituency": lambda: [trees()],
    "lm": lambda: [prose()],
    "spell": lambda: [prose()],
    "embed": lambda: [prose(), embedding()],
    "topics": lambda: documents()[:1],
    "search": lambda: documents()[:1],
    "translate": lambda: [[(word, word) for word in embedding().words], embedding(), embedding(1)],
}
TEXTS = ["w0x1 w0x2 w3x1", "", "  ", "never seen before", "wae", "किताब 好吃 :(", "w1x1 " * 2000]
MODELS = [(job, model) for job in JOBS for model in part_of(job, "job").learners]


def trained(job, model):
    return part_of(job, "model")(model, seed=3).fit(*TRAINING[job]())


@pytest.mark.parametrize(("job", "model"), MODELS)
def test_fit_predict_save_and_load(job, model):
    fitted = trained(job, model)
    records = fitted.records(TEXTS)
    assert len(json.loads(json.dumps(records, allow_nan=False))) == len(TEXTS)
    assert fitted.records([]) == []
    assert [fitted.records([text])[0] for text in TEXTS] == records
    assert trained(job, model).records(TEXTS) == records
    fitted.save("model")
    assert baseliner.load("model").records(TEXTS) == records


@pytest.mark.parametrize(("job", "model"), MODELS)
def test_a_damaged_model_is_refused(job, model):
    trained(job, model).save("model")
    arrays = dict(np.load("model/arrays.npz"))
    largest = max(arrays, key=lambda name: arrays[name].size)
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


def _close(found, expected):
    if isinstance(expected, dict):
        return all(_close(found[key], value) for key, value in expected.items())
    if isinstance(expected, list):
        return len(found) == len(expected) and all(map(_close, found, expected, strict=True))
    return found == pytest.approx(expected, abs=1e-4)
