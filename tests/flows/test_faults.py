"""Quick forms of the trials in benchmarks/unattended.py."""

import errno
import json
import resource
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

import baseliner
from baseliner.tasks import retrying
from tests.samples import ask, documents, eventually, flow_runs, grow, recomputed, started, write_csv

SETTINGS = {"models": "nb,forest", "folds": 3}
OPTIONS = "--models", "nb,forest", "--set", "folds=3"


def test_an_interrupted_retrain_leaves_nothing_behind_and_resumes(workspace):
    for stop, size in ((signal.SIGKILL, 1500), (signal.SIGINT, 2000)):
        name = f"stopped-by-{stop.name.lower()}"
        baseliner.retrain(grow(200), name=name, **SETTINGS)
        words = "baseliner", "retrain", grow(size), *OPTIONS, "--set", f"name={name}"
        with started(*words, stderr=subprocess.PIPE, text=True) as process:
            next(line for line in process.stderr if "train nb" in line)
            process.send_signal(stop)
            assert process.wait(10) in (-9, 130) and "Traceback" not in process.stderr.read()
        assert baseliner.load(name).predict(["w1x1"]).tolist() == ["pos"]
        resumed = baseliner.Run(Path(baseliner.retrain("reviews.csv", name=name, **SETTINGS)["run"]))
        assert recomputed(resumed)[0] == "train forest" and not list(workspace.rglob(".partial-*"))
    assert baseliner.reproduce(resumed)["identical"]

    def states():
        runs = [flow_runs(f"stopped-by-{name}")[1] for name in ("sigkill", "sigint")]
        tasks = ask("task_runs", flow_runs={"id": {"any_": [run["id"] for run in runs]}})
        return {run["state_name"] for run in runs}, "Running" in {task["state_name"] for task in tasks}

    assert eventually(lambda: states() == ({"Crashed"}, False))


def test_a_full_disk_is_said_plainly_and_loses_nothing(workspace):
    baseliner.retrain(grow(200), **SETTINGS)
    done = subprocess.run(
        [sys.executable, "-m", "baseliner", "retrain", grow(1000), *OPTIONS],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and "File too large" in done.stderr and "Traceback" not in done.stderr
    assert not list(workspace.rglob(".partial-*")) and len(list(workspace.glob("runs/*"))) == 1
    assert baseliner.retrain("reviews.csv", **SETTINGS)["version"] == 2


def test_a_run_that_is_cut_off_while_it_replaces_another_is_not_taken_for_one(reviews, monkeypatch):
    baseliner.run(reviews, models="nb,svm", out="out")
    real = Path.replace

    def replace(self, target):
        if Path(target).name == "report.html":
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(self, target)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(Path, "replace", replace)
        baseliner.run(reviews, models="logreg", out="out")
    with pytest.raises(baseliner.InputError, match="no model"):
        baseliner.load("out")
    baseliner.run(reviews, models="svm", out="out")
    assert [path.name for path in Path("out/models").iterdir()] == ["svm"]


def test_a_passing_fault_is_retried_and_bad_data_is_not(reviews, monkeypatch):
    real, reads = Path.read_bytes, []

    def read_bytes(self):
        reads.extend([self] * (self.suffix == ".csv"))
        if reads == [reviews] and self == reviews:
            raise OSError(errno.ESTALE, "Stale file handle")
        return real(self)

    monkeypatch.setattr(Path, "read_bytes", read_bytes)
    assert baseliner.run(reviews, models="nb").best == "nb" and len(reads) == 2 <= len(retrying.RETRY_SECONDS)
    with pytest.raises(baseliner.InputError, match="line 2"):
        baseliner.run(write_csv(Path("bad.csv"), [("a", "b", "c")]))
    assert len(reads) == 3


def test_four_at_once_in_one_workspace(reviews, monkeypatch, tmp_path):
    other = write_csv("other.csv", zip(*documents(seed=1), strict=True))
    lines = [("run", other), ("run", reviews), ("retrain", reviews), ("retrain", reviews)]
    with ExitStack() as stack:
        processes = [
            stack.enter_context(
                started("baseliner", *line, "--models", "nb,svm", "--json", stdout=subprocess.PIPE)
            )
            for line in lines
        ]
        printed = [json.loads(process.stdout.read()) for process in processes]
    assert sorted((own["promoted"], own["version"]) for own in printed[2:]) == [(False, 1), (True, 1)]
    monkeypatch.setenv("BASELINER_HOME", str(tmp_path / "alone"))
    assert printed[:2] == [baseliner.run(file, models="nb,svm").results for file in (other, reviews)]
