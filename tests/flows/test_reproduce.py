import json
import shutil
from pathlib import Path

import pytest

import baseliner
from baseliner.nlp.evaluate.significance import mcnemar
from baseliner.tasks.workspace import Workspace
from tests.samples import (
    conll,
    documents,
    embedding,
    grow,
    prose,
    recomputed,
    sentences,
    themed,
    trees,
    write_csv,
)


def test_a_run_reproduces_whatever_became_of_its_file(cli, reviews, workspace):
    run = baseliner.run(reviews, models="nb,svm", split="8/2", seed=4, out="first")
    for change in (
        lambda: None,
        lambda: grow(100),
        reviews.unlink,
        Workspace.current().prune,
    ):
        change()
        status, out, _ = cli("reproduce first --out again")
        again = baseliner.Run(Path("again"))
        assert status == 0 and out.startswith("The results are identical.")
        assert len(recomputed(again)) == len(run.manifest["stages"])
        assert (again.folder / "results.json").read_bytes() == (run.folder / "results.json").read_bytes()
    shutil.rmtree(workspace / "cache")
    status, _, err = cli("reproduce first")
    assert status == 2 and "reviews.csv is gone" in err
    grow(400)
    status, out, _ = cli("reproduce first")
    assert status == 1 and "rows: 300 → 400" in out


@pytest.mark.parametrize("where", [("metrics", "accuracy", "mean"), ("classes", "pos", "f1")])
def test_an_altered_figure_is_found(cli, reviews, where):
    run = baseliner.run(reviews, models="nb", out="run")
    run.results["models"]["nb"][where[0]][where[1]][where[2]] = 0.999
    run.manifest["versions"]["numpy"] = "1.0"
    for name in ("results", "manifest"):
        Path(f"run/{name}.json").write_text(json.dumps(getattr(run, name)))
    status, out, _ = cli("reproduce run")
    assert status == 1 and "0.999 →" in out and "numpy: 1.0 →" in out


@pytest.mark.parametrize(
    ("job", "text", "settings"),
    [
        ("tag", lambda: conll(*sentences()), {"folds": 2}),
        ("parse", lambda: "\n".join(trees()), {"models": "transition"}),
        ("constituency", lambda: "\n".join(trees()), {}),
        ("lm", lambda: "\n".join(prose()), {"folds": 2, "katz.order": 4}),
        ("spell", lambda: "\n".join(prose()), {"errors_file": "errors.txt"}),
        ("embed", lambda: "\n".join(prose(900)), {"dimensions": 8, "models": "svd,cbow"}),
        ("topics", lambda: "\n".join(themed()), {"topics": "2,4"}),
        ("search", lambda: "\n".join(themed()), {"vectors_file": "v.vec"}),
        (
            "translate",
            lambda: "".join(f"{w}\t{w}\n" for w in embedding().words),
            {"source": "v.vec", "target": "v.vec"},
        ),
    ],
)
def test_every_job_reproduces_from_its_kept_corpus(job, text, settings):
    Path("corpus.txt").write_text(text() + "\n".join(prose()) * (job == "search"))
    embedding().save_vectors("v.vec")
    Path("errors.txt").write_text("wea->wae\n")
    run = baseliner.run("corpus.txt", job=job, **settings)
    for name in ("corpus.txt", "v.vec", "errors.txt"):
        Path(name).unlink()
    found = baseliner.reproduce(run)
    assert found["identical"] and found["paired"]["p"] == 1 and not found["settings"]


def test_diff_pairs_items_by_their_text(cli):
    rows = list(zip(*documents(400), strict=True))
    first = baseliner.run(write_csv("a.csv", rows[:300]), models="nb", out="a")
    second = baseliner.run(write_csv("b.csv", rows[100:][::-1]), models="majority", seed=1, out="b")
    right_a, right_b = (run.predictions.eval("gold == predicted").to_numpy() for run in (first, second))
    right_a, right_b = right_a[100:], right_b[::-1][:200]
    only = int(sum(right_a & ~right_b)), int(sum(right_b & ~right_a))
    found = json.loads(cli("diff a b --json")[1])
    assert [found["paired"][key] for key in ("items", "only_a", "only_b", "p")] == [
        200,
        *only,
        mcnemar(*only),
    ]
    assert found["settings"] == {"models": [["nb"], ["majority"]], "seed": [0, 1]}
    assert "The first run's nb is better." in cli("diff a b")[1]
    baseliner.run(write_csv("c.csv", rows[300:]), models="nb", out="c")
    assert "share no scored documents" in cli("diff a c")[1] and cli("diff a nowhere")[0] == 2
