"""The whole pipeline, through Python."""

import gc
import json

import numpy as np
import pandas as pd
import pytest

import baseliner
from tests.samples import SHARED, documents, findings, needs_corpora, write_csv


def frame(**options):
    return pd.DataFrame(dict(zip(("text", "label"), documents(**options), strict=True)))


def accuracy(run, model):
    return run.results["models"][model]["metrics"]["accuracy"]["mean"]


def test_a_run_folder_holds_what_the_interface_promises(reviews):
    run = baseliner.run(reviews, out="out")
    results, predictions, labels = run.results, run.predictions, documents()[1]
    assert set(results["models"]) == {"majority", "nb", "freq-logreg", "logreg", "svm", "nbsvm"}
    assert results["data"] == {"rows": 300, "dropped": 0, "labels": {k: labels.count(k) for k in set(labels)}}
    assert run.verdict.startswith(run.best) and len(results["comparisons"]) == 15
    assert list(predictions) == ["row", "fold", "model", "gold", "predicted"]
    right = predictions.assign(right=predictions.gold == predictions.predicted)
    for name, own in right.groupby("model"):
        assert own.gold.tolist() == labels and own.row.tolist() == list(range(300))
        figures, by_fold = results["models"][name]["metrics"]["accuracy"], own.groupby("fold").right.mean()
        assert figures["folds"] == pytest.approx(by_fold.tolist())
        assert (figures["mean"], figures["stderr"]) == pytest.approx((by_fold.mean(), by_fold.sem()))
    wide = right.pivot(index="row", columns="model", values="right")
    for pair in results["comparisons"]:
        assert pair["only_a"] == (wide[pair["a"]] & ~wide[pair["b"]]).sum()
    words = {stage["name"].split()[0] for stage in run.manifest["stages"]}
    assert words == {"ingest", "check", "preprocess", "count", "train", "evaluate", "publish"}
    refit = baseliner.TextClassifier("svm").fit(*documents())
    new = documents(seed=5)[0]
    assert baseliner.load("out/models/svm").predict_proba(new) == pytest.approx(
        refit.predict_proba(new), abs=1e-5
    )


def test_shuffled_labels_score_at_chance_even_with_duplicates():
    data = frame(size=400)
    data["label"] = np.random.default_rng(1).permutation(data["label"])
    run = baseliner.run(pd.concat([data, data.assign(text=data.text.str.upper()), data]))
    assert all(abs(accuracy(run, model) - 0.5) < 0.09 for model in run.results["models"])
    assert run.predictions.groupby(run.predictions.row % 400).fold.nunique().max() == 1
    assert findings(run)["duplicates"]["count"] == 1200


def test_groups_decide_the_folds():
    data = frame().assign(author=[f"author {i % 6}" for i in range(300)])
    predictions = baseliner.run(data, group="author", folds=3, models="nb").predictions
    assert predictions.groupby(predictions.row % 6).fold.nunique().max() == 1
    with pytest.raises(baseliner.InputError, match="Use --folds 6 or fewer"):
        baseliner.run(data, group="author", models="nb")


def test_a_test_file_with_an_outside_system():
    test = frame(size=100, seed=1)
    test["llm"] = ["no idea", *test.label.str.upper()[1:]]
    run = baseliner.run(frame(), test=test, predictions="llm", models=["majority", "nb"])
    assert (run.best, accuracy(run, "llm")) == ("llm", 0.99)
    assert accuracy(run, "nb") == baseliner.load(run).score(test.text, test.label)
    assert run.results["comparisons"][0]["p_folds"] is None
    assert findings(run)["answers of llm"]["count"] == 1


def test_a_hold_out_split_ranked_by_macro_f1():
    run = baseliner.run(frame(classes=3), split="8/1/1", metric="macro_f1", models="nb,forest", trees=5)
    assert run.results["split"]["scored"] == pytest.approx(30, abs=2)
    assert run.results["comparisons"][0]["test"] == "permutation"


def test_a_tiny_corpus_is_a_finding_not_an_error():
    run = baseliner.run(pd.DataFrame({"text": ["good", "fine", "bad", None], "label": [1, 1, 0, 0]}))
    assert run.results["data"] == {"rows": 3, "dropped": 1, "labels": {"0": 1, "1": 2}}
    assert {"size", "rare-classes", "empty-texts"} <= set(findings(run))


def test_an_experiment_file_is_read_relative_to_itself(tmp_path):
    (tmp_path / "project").mkdir()
    write_csv(tmp_path / "project/data.csv", zip(*documents(), strict=True))
    (tmp_path / "project/stop.txt").write_text("w2x1\n")
    (tmp_path / "project/nightly.toml").write_text(
        'input = "data.csv"\nmodels = ["svm", "logreg"]\nfolds = 3\n'
        'stop_words_file = "stop.txt"\n[svm]\nc = 0.5\n'
    )
    run = baseliner.run("project/nightly.toml", folds=4)
    resolved = run.manifest["resolved"]
    assert (resolved["svm"]["c"], resolved["logreg"]["c"]) == (0.5, None)
    assert resolved["preprocessing"]["stop_words"] == ["w2x1"]
    assert (run.manifest["name"], run.results["split"]["folds"]) == ("nightly", 4)


def test_only_an_earlier_run_is_replaced(reviews, tmp_path):
    baseliner.run(reviews, models="nb", out="out")
    (tmp_path / "out/notes.txt").write_text("mine")
    baseliner.run(reviews, models="majority", out="out")
    assert [path.name for path in (tmp_path / "out/models").iterdir()] == ["majority"]
    assert (tmp_path / "out/notes.txt").read_text() == "mine"
    (tmp_path / "results.json").write_text("[1]")
    with pytest.raises(baseliner.InputError, match="no earlier run wrote"):
        baseliner.run(reviews, out=".")
    assert json.loads((tmp_path / "results.json").read_text()) == [1]


@needs_corpora
def test_published_figures_on_sentence_polarity():
    run = baseliner.run(SHARED / "sentence_polarity/mr.tsv.gz", models="nb,nbsvm", prefix=0, alpha=1)
    assert accuracy(run, "nb") == pytest.approx(0.790, abs=0.01)
    assert accuracy(run, "nbsvm") == pytest.approx(0.794, abs=0.01)


def test_a_run_leaves_the_callers_garbage_collector_as_it_was(reviews):
    gc.set_threshold(1234)
    baseliner.run(reviews, models="majority", folds=2)
    assert gc.get_threshold()[0] == 1234
