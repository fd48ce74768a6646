import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import baseliner
from baseliner.tasks.registry import Registry
from baseliner.tasks.workspace import Workspace, slug
from tests.samples import (
    PAGE,
    ROOT,
    conll,
    conllu,
    documents,
    embedding,
    flow_runs,
    grow,
    prose,
    sentences,
    themed,
    treebank,
    trees,
    write_csv,
)


def retrain(**settings):
    return baseliner.retrain("reviews.csv", **{"models": "nb", "folds": 3, **settings})


def test_the_life_of_a_champion(cli, workspace, browser):
    def night():
        status, out, _ = cli("retrain life.toml --json")
        outcome = json.loads(out)
        return status, outcome["promoted"], outcome["version"], outcome["reason"]

    Path("life.toml").write_text('input = "reviews.csv"\nmodels = ["nb"]\nfolds = 3\n')
    grow(400)
    assert night() == (0, True, 1, "There was no champion yet.")
    computed = set(workspace.glob("cache/*/*")), set(workspace.glob("runs/*"))
    assert night() == (0, False, 1, "Data and settings are unchanged since version 1.")
    assert (set(workspace.glob("cache/*/*")), set(workspace.glob("runs/*"))) == computed
    grow(800)
    *outcome, reason = night()
    assert outcome == [0, True, 2] and "on 400 new documents" in reason
    grow(900, shuffled_from=0)
    for _ in range(2):  # people are told each night until it is mended
        *outcome, reason = night()
        assert outcome == [2, False, 2] and "Labels changed" in reason
    assert [run["state_name"] for run in flow_runs("life")] == ["Completed"] * 3 + ["Failed"] * 2

    def answer(name):
        return cli(f"predict {name} reviews.csv")[1]

    assert answer("life") == answer("life@2") != answer("life@3")
    assert cli("promote life")[1] == "The champion of life is version 3.\n" and answer("life") == answer(
        "life@3"
    )
    assert cli("rollback life")[0] == cli("rollback life")[0] == 0 and answer("life") == answer("life@1")
    for line, message in [
        ("rollback life", "no earlier"),
        ("promote life 9", "no version 9"),
        ("promote lif", "'life'"),
    ]:
        status, _, err = cli(line)
        assert status == 2 and message in err
    assert night()[:3] == (0, False, 1)
    assert "Rolled back from version 3" in cli("registry life")[1] and cli("runs")[1].count(" life ") == 3
    page, trouble = browser(workspace / "index.html", 380, PAGE)
    assert "The champion is version 1" in page["text"] and "macro-F1" in page["text"]
    assert not trouble and page["overflow"] <= 0


def _foreign():
    rows = list(zip(*documents(2000), strict=True))
    write_csv("reviews.csv", rows[:400] + [(text.replace("w", "v"), label) for text, label in rows[400:600]])


def _one_sided():
    rows = list(zip(*documents(2000), strict=True))
    write_csv("reviews.csv", rows[:400] + [row for row in rows[400:] if row[1] == "pos"])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda: grow(200), "Rows were lost: 200"),
        (lambda: grow(700, shuffled_from=400), "collapsed"),
        (_foreign, "vocabulary drifted"),
        (_one_sided, "label mix shifted"),
        (lambda: Path("reviews.csv").write_text('text,label\n"cut off'), "line 2"),
        (Path("reviews.csv").unlink, "no file"),
    ],
)
def test_bad_data_leaves_the_champion(change, cause):
    grow(400)
    retrain()
    change()
    with pytest.raises(baseliner.RetrainError, match=cause) as failed:
        retrain()
    assert (failed.value.outcome["promoted"], failed.value.outcome["version"]) == (False, 1)
    grow(600)
    assert retrain()["promoted"]


def test_a_challenger_must_hold_up():
    grow(400)
    retrain()
    assert "significantly worse" in retrain(models="majority")["reason"]
    assert "old and new settings on the same folds" in retrain(alpha=0.9)["reason"]
    grow(410)
    assert "too few new documents to judge by: 10" in retrain(alpha=0.9)["reason"]
    grow(450)
    assert "no real gain" in retrain(alpha=0.9, require_gain=True)["reason"]
    assert retrain(alpha=0.9)["promoted"]


def test_the_champion_gains_nothing_from_rows_that_it_has_seen():
    rows = list(zip(*documents(900, signal=0), strict=True))
    labels = np.random.default_rng(1).permutation([label for _, label in rows])
    rows = [
        (f"{text} unique{i}", label) for i, ((text, _), label) in enumerate(zip(rows, labels, strict=True))
    ]
    write_csv("reviews.csv", rows[:600])
    retrain(models="svm", c=100)
    write_csv("reviews.csv", rows[::-1] + [(text.upper(), label) for text, label in rows[:100]])
    duel = retrain(models="svm", c=100, max_collapse=1)["duel"]
    assert duel["items"] == 300 and duel["champion"] < 0.6 and duel["challenger"] < 0.6


def _dictionary(size):
    for name, seed in (("source.vec", 0), ("target.vec", 0)):
        embedding(seed).save_vectors(name)
    return "".join(f"{word}\t{word}\n" for word in embedding().words[: size // 5])


@pytest.mark.parametrize(
    ("job", "text", "settings", "where"),
    [
        (
            "tag",
            lambda size: conll(*(own[:size] for own in sentences(600))),
            {"models": "hmm"},
            "new sentences",
        ),
        (
            "parse",
            lambda size: conllu(list(zip(*treebank(), strict=True))[: size // 10]),
            {"models": "mst"},
            "new sentences",
        ),
        ("constituency", lambda size: "\n".join(trees()[: size // 10]), {"models": "pcfg"}, "new sentences"),
        ("lm", lambda size: "\n".join(prose(600)[:size]), {"models": "kneser-ney"}, "new sentences"),
        ("topics", lambda size: "\n".join(themed(600)[:size]), {"topics": 4}, "new documents"),
        ("translate", _dictionary, {"source": "source.vec", "target": "target.vec"}, "new words"),
        ("spell", lambda size: "\n".join(prose(600)[:size]), {"models": "channel"}, "their own runs"),
        (
            "embed",
            lambda size: "\n".join(prose(1800)[: 3 * size]),
            {"models": "svd", "dimensions": 8},
            "their own runs",
        ),
        ("search", lambda size: "\n".join(themed(600)[:size]), {"models": "knn"}, "their own runs"),
    ],
)
def test_every_job_retrains(job, text, settings, where):
    for size in (300, 600):
        Path("corpus.txt").write_text(text(size))
        outcome = baseliner.retrain("corpus.txt", job=job, max_drop=1, max_mix_shift=1, **settings)
    assert outcome["promoted"] and outcome["version"] == 2 and where in outcome["reason"], outcome
    assert len(baseliner.load("corpus").records(["wae"])) == 1


def test_a_stored_registry_still_serves_and_can_be_challenged(workspace):
    """The fixture was stored by the first release of its format. It is never regenerated."""
    shutil.copytree(ROOT / "tests/fixtures/workspace-1", workspace)
    assert baseliner.load("stored").predict(["w1x1 w1x2", "w0x1"]).tolist() == ["pos", "neg"]
    grow(200)
    assert retrain(name="stored")["version"] == 2
    assert len(Registry.of(Workspace.current(), "stored").read()["history"]) == 2
    (run,) = ROOT.glob("tests/fixtures/workspace-1/runs/*")
    assert not baseliner.reproduce(run.name)["data"]


def test_names_that_differ_have_registries_of_their_own():
    names = [
        "отзывы",
        "новости",
        "reviews-中文",
        "reviews-日本",
        "reviews",
        "x" * 70 + "a",
        "x" * 70 + "b",
        "../..",
    ]
    assert len({slug(name) for name in names}) == len(names)
    assert all(slug(slug(name)) == slug(name) for name in names) and slug("Café Reviews") == "cafe-reviews"
