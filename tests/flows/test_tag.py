"""The tag job through the whole pipeline."""

import json
from pathlib import Path

import pandas as pd
import pytest
from seqeval.metrics import accuracy_score, f1_score

import baseliner
from baseliner.flows import api
from tests.samples import PAGE, conll, entities, recomputed, sentences


def pooled(run, model, peer):
    own = run.predictions.query("model == @model")
    return peer([list(tags) for tags in own.gold], [list(tags) for tags in own.predicted])


def test_entities_fold_by_document_and_rank_by_span_f1(browser):
    tokens, tags = entities()
    tokens[0], tags[0] = ["<script>alert(1)</script>"] * 3, ["B-<img>", "I-<img>", "O"]
    Path("x.iob").write_text(
        "".join("-DOCSTART- O\n\n" + conll(tokens[i : i + 40], tags[i : i + 40]) for i in range(0, 200, 40))
    )
    run = baseliner.run("x.iob")
    results = run.results
    assert (results["job"], results["metric"], results["split"]["folds"]) == ("tag", "span_f1", 5)
    assert (
        set(results["models"]) == {"most-frequent", "hmm", "hmm2", "perceptron"}
        and run.best != "most-frequent"
    )
    assert run.predictions.groupby(run.predictions.row // 40).fold.nunique().max() == 1
    for model, entry in results["models"].items():
        assert entry["metrics"]["span_f1"]["pooled"] == pytest.approx(pooled(run, model, f1_score))
    assert results["models"]["hmm"]["spans"]["<img>"]["support"] == 1
    assert {pair["test"] for pair in results["comparisons"]} == {"permutation"}
    assert run.model("hmm2").predict(tokens) == baseliner.Tagger("hmm2").fit(tokens, tags).predict(tokens)
    assert recomputed(baseliner.run("x.iob")) == []
    page, trouble = browser(run.report, 360, PAGE)
    assert not trouble and not page["active"] and page["overflow"] <= 0
    assert tokens[0][0] in page["text"] and "conlleval" in page["text"]


def test_a_test_file_features_and_an_outside_system(cli):
    (tokens, tags), (new, gold) = entities(), entities(50, 1)
    Path("train.txt").write_text(conll(tokens, sentences()[1], tags))
    Path("test.conll").write_text(conll(new, sentences(50, 1)[1], gold, [["O"] * len(own) for own in gold]))
    run = baseliner.run(
        "train.txt", test="test.conll", label=3, features=2, predictions=4, models="perceptron", out="out"
    )
    assert [own["metrics"]["span_f1"]["mean"] for own in run.results["models"].values()] == [1, 0]
    assert [json.loads(line)["tags"] for line in cli("predict out test.conll")[1].splitlines()] == gold


def test_a_dataframe_with_no_unknown_words():
    data = pd.DataFrame({"tokens": [["a", "b"], ["b", "a"]], "tags": [["X", "Y"], ["Y", "X"]]})
    run = baseliner.run(data, models="hmm")
    assert run.results["models"]["hmm"]["metrics"]["unknown_accuracy"]["mean"] is None
    with pytest.raises(baseliner.InputError, match="span_f1 does not apply"):
        baseliner.run(data, metric="span_f1")


def test_the_demo_and_predict(browser, cli):
    run = api.demo("tag", out="out")
    assert run.results["metric"] == "accuracy" and 0 < run.results["models"]["hmm-em"]["v_measure"] < 1
    assert run.results["models"]["hmm"]["metrics"]["accuracy"]["pooled"] == pytest.approx(
        pooled(run, "hmm", accuracy_score)
    )
    page, trouble = browser(run.report, 1100, PAGE)
    assert not trouble and {"confusion", "transitions", "mistakes", "baum-welch"} <= set(page["sections"])
    Path("new.txt").write_text('We don\'t plan a walk.\n\n["New York", "."]\n{"tokens": ["a"]}\n')
    records = [json.loads(line) for line in cli("predict out new.txt")[1].splitlines()]
    assert [own["tokens"] for own in records] == [
        ["We", "do", "n't", "plan", "a", "walk", "."],
        [],
        ["New York", "."],
        ["a"],
    ]
    assert records[0]["tags"] == ["PRON", "AUX", "PART", "VERB", "DET", "NOUN", "PUNCT"]
    assert json.loads(cli("predict out new.txt --pretokenized")[1].splitlines()[0])["tokens"][1] == "don't"
