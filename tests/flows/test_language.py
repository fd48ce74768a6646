"""The lm and spell jobs through the whole pipeline."""

import json
from pathlib import Path

import pytest

import baseliner
from tests.samples import PAGE, prose, recomputed, write_csv

HOSTILE = "<script>alert(1)</script> <img src=x> and so on"


def mean(run, model, metric):
    return run.results["models"][model]["metrics"][metric]["mean"]


def test_language_models_are_ranked_by_perplexity(browser, cli):
    texts = [*prose(1000), HOSTILE, HOSTILE + " again"]
    Path("x.txt").write_text("\n".join(texts))
    run = baseliner.run("x.txt", job="lm", pretokenized=True, out="out")
    ranking = list(run.results["models"])
    assert ranking[-2:] == ["add-k", "stupid-backoff"] and len(run.results["comparisons"]) == 6
    assert (
        mean(run, "stupid-backoff", "perplexity") is None
        and mean(run, "stupid-backoff", "next_word_accuracy") > 0.3
    )
    assert all(
        pair["significant"] and pair["difference"] < 0
        for pair in run.results["comparisons"]
        if pair["b"] == "add-k"
    )
    held_out = set(run.predictions.query("fold == 0").row)
    train, test = (
        [text for row, text in enumerate(texts) if (row in held_out) == side] for side in (False, True)
    )
    for point in run.results["models"]["katz"]["curve"]:
        refit = baseliner.LanguageModel("katz", order=point["order"], pretokenized=True).fit(train)
        assert point["perplexity"] == pytest.approx(refit.perplexity(test))
    assert recomputed(baseliner.run("x.txt", job="lm", pretokenized=True)) == []

    page, trouble = browser(run.report, 360, PAGE)
    assert not trouble and not page["active"] and page["overflow"] <= 0
    assert {"curve", "coverage", "surprising", "samples"} <= set(page["sections"])

    Path("new.txt").write_text("wae\n\n")
    records = [json.loads(line) for line in cli("predict out new.txt")[1].splitlines()]
    assert len(records) == 2 and records[0]["log2prob"] < 0
    assert cli("complete out wae -n 1")[1].split()[0] == next(iter(records[0]["next"]))
    assert cli("generate out -n 3 --seed 4 --top-k 5")[1].splitlines() == run.model().generate(
        "", 3, 4, top_k=5
    )
    assert cli("export out m.arpa")[0] == 0 and cli("export out new.txt")[0] == 2
    assert json.loads(cli("predict m.arpa new.txt")[1].splitlines()[0])["log2prob"] == pytest.approx(
        records[0]["log2prob"]
    )


def test_the_worked_example_with_a_test_file():
    Path("train.txt").write_text("I enjoy flying .\nI like NLP .\nI like deep learning .\n")
    Path("test.txt").write_text("I like NLP .\n")
    settings = {"job": "lm", "test": "test.txt", "order": 2, "closed_vocabulary": True}
    assert mean(
        baseliner.run("train.txt", models="add-k", k=1, **settings), "add-k", "perplexity"
    ) == pytest.approx(3.97308)
    assert (
        baseliner.run("train.txt", models="stupid-backoff", **settings).results["metric"]
        == "next_word_accuracy"
    )
    Path("test.txt").write_text("I like\nI like owls\n")
    with pytest.raises(baseliner.InputError, match="line 2: 'owls' is not in the training text"):
        baseliner.run("train.txt", **settings)


def test_each_model_can_have_its_own_order():
    Path("x.txt").write_text("\n".join(prose()))
    run = baseliner.run(
        "x.txt", job="lm", models="katz,log-linear", folds=2, min_count=2, **{"katz.order": 5}
    )
    assert [len(run.results["models"][name]["coverage"]) for name in ("katz", "log-linear")] == [5, 3]


def test_synthetic_errors_in_running_text(browser, cli):
    Path("x.txt").write_text("\n".join(f"{text} <img src=x>" for text in prose(3000)))
    run = baseliner.run("x.txt", job="spell", out="out")
    results = run.results
    assert (run.best, results["data"]["errors"], results["split"]["kind"]) == (
        "context",
        "synthetic",
        "hold-out",
    )
    assert (
        results["data"]["rows"] == len(run.predictions) / 3
        and results["comparisons"][0]["test"] == "mcnemar-exact"
    )
    assert mean(run, "context", "right_words_changed") < 0.01
    page, trouble = browser(run.report, 360, PAGE)
    assert not trouble and not page["active"] and "misspellings are synthetic" in page["text"]
    Path("new.txt").write_text("Waee,  42\n")
    assert json.loads(cli("predict out new.txt")[1])["corrected"] == "Wae,  42"
    assert cli("complete out wae")[0] == 2


def test_real_misspellings_are_not_learned_from_before_they_are_scored(tmp_path):
    Path("words.txt").write_text("fort 3\nform 1\nthe 9\nowl 1\n")
    write_csv(
        tmp_path / "test.csv",
        [("forq", "form"), ("Teh", "The"), ("owls", "owls")],
        ("misspelling", "correction"),
    )
    for example, right in (("forq->form", 1), ("roaq->roam", 2)):
        Path("errors.txt").write_text(f"{example}\n" * 9)
        run = baseliner.run("words.txt", job="spell", test="test.csv", errors_file="errors.txt")
        assert mean(run, "channel", "accuracy") == pytest.approx(right / 3)
    assert mean(run, "frequency", "right_words_changed") == pytest.approx(1 / 3)
