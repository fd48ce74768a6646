import json
import shutil
from pathlib import Path

import pytest

import baseliner
from baseliner.flows.api import Run
from baseliner.tasks import fingerprint
from baseliner.tasks.workspace import Workspace
from tests.samples import ROOT, command, recomputed

LATE = ["evaluate", "check results", "publish"]


def test_only_what_changed_is_recomputed(reviews):
    first = baseliner.run(reviews, models="nb")
    assert len(recomputed(first)) == len(first.manifest["stages"])
    assert recomputed(baseliner.run(reviews, models="nb")) == []
    assert recomputed(baseliner.run(reviews, models="nb,svm")) == ["train svm", *LATE]
    assert recomputed(baseliner.run(reviews, models="nb,svm", alpha=3)) == ["train nb", *LATE]
    assert recomputed(baseliner.run(reviews, models="nb", ngrams=1))[:2] == ["count", "check counts"]
    reviews.write_text(reviews.read_text().replace("neg", "bad"))
    rewritten = baseliner.run(reviews, models="nb")
    assert list(rewritten.results["data"]["labels"]) == ["bad", "pos"]
    assert "preprocess" not in recomputed(rewritten)


def test_a_new_library_version_recomputes_its_stages(reviews, monkeypatch):
    baseliner.run(reviews, models="nb")
    real = fingerprint.library_version
    monkeypatch.setattr(
        fingerprint, "library_version", lambda name: "99" if name == "openpyxl" else real(name)
    )
    assert recomputed(baseliner.run(reviews, models="nb")) == ["ingest"]


def test_an_edited_helper_recomputes_its_stages(reviews, tmp_path):
    copy = shutil.copytree(ROOT / "src/baseliner", tmp_path / "code/baseliner")
    for layer in ("nlp", "data", "tasks", "flows"):
        shutil.copytree(ROOT / layer, copy / layer)
    before = baseliner.run(reviews, models="nb")
    steps = copy / "nlp/text/steps.py"
    steps.write_text(steps.read_text().replace("text.lower() if", "text.upper() if"))
    done = command("run", reviews, "--models", "nb", "--out", "after", PYTHONPATH=str(copy.parent))
    assert done.returncode == 0, done.stderr
    assert (
        {"preprocess", "train nb"}
        <= set(recomputed(Run(Path("after"))))
        <= set(recomputed(before)) - {"ingest"}
    )


@pytest.mark.parametrize(
    "damage", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:-20] + b"0" * 20)]
)
def test_a_damaged_file_is_rebuilt(reviews, workspace, damage):
    first = baseliner.run(reviews, models="nb")
    damage(next(workspace.glob("cache/count/*/counts.parquet")))
    damage(next(workspace.glob("cache/preprocess/*/entry.json")))
    again = baseliner.run(reviews, models="nb")
    assert (recomputed(again), again.results) == (["preprocess", "count"], first.results)


def test_other_hash_seeds_and_thread_counts_give_the_same_keys_and_bytes(reviews, tmp_path):
    def stored(seed, threads):
        home = tmp_path / seed
        settings = {"PYTHONHASHSEED": seed, "BASELINER_THREADS": threads, "BASELINER_HOME": str(home)}
        done = command("run", reviews, "--set", "stop_words=w2x1,w2x2,w2x3", "--json", **settings)
        assert json.loads(done.stdout)["format"] == 1
        models = [path.read_bytes() for path in sorted(home.glob("runs/*/models/*/*"))]
        return done.stdout, models, sorted(path.name for path in home.glob("cache/train/*"))

    assert stored("1", "1") == stored("2", "3")


def test_pruning_keeps_the_corpus_of_every_kept_run(reviews):
    run, workspace = baseliner.run(reviews, models="nb", out="elsewhere"), Workspace.current()
    assert "train" in command("cache").stdout
    assert workspace.prune(days=1).entries == 0
    with workspace.in_use(), pytest.raises(baseliner.InputError, match="A run is using the cache"):
        workspace.prune()
    assert command("cache", "--prune").returncode == 0
    assert list(workspace.usage()) == ["ingest"]
    shutil.rmtree(run.folder)
    assert workspace.prune().entries == 1
