import os
import signal
import socket
import threading
from pathlib import Path

import pytest
from distributed import LocalCluster

import baseliner
from baseliner.data import corpus
from tests.samples import ask, eventually, flow_runs, grow, prose


def alone(monkeypatch, *arguments, **settings):
    with monkeypatch.context() as patch:
        patch.setenv("BASELINER_HOME", "alone")
        return (baseliner.run(*arguments, **settings).folder / "results.json").read_bytes()


def test_a_killed_worker_changes_nothing(monkeypatch):
    settings = {"models": "nb,forest", "folds": 4}
    expected = alone(monkeypatch, grow(1000), **settings)
    monkeypatch.setattr(corpus, "SHARD_BYTES", 30_000)
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        cluster.get_client() as client,
    ):
        pids, killed = client.run(os.getpid), []

        def kill():
            eventually(lambda: list(Path("workspace/cache/train").glob(".partial-*")))
            busy = eventually(lambda: [worker for worker, keys in client.processing().items() if keys])
            os.kill(pids[busy[0]], signal.SIGKILL)
            killed.append(busy[0])

        threading.Thread(target=kill).start()
        run = baseliner.run("reviews.csv", dask=cluster.scheduler_address, name="on-dask", **settings)
    assert killed and (run.folder / "results.json").read_bytes() == expected
    own, parts = (
        {"id": {"any_": [flow_runs("on-dask")[-1]["id"]]}},
        {"preprocess, shard 2", "train forest, fold 4"},
    )
    assert eventually(lambda: parts <= {task["name"] for task in ask("task_runs", flow_runs=own)})


def test_local_workers_give_the_same_bytes(cli, monkeypatch):
    Path("text.txt").write_text("\n".join(prose()))
    monkeypatch.setenv("BASELINER_THREADS", "1")
    status, out, err = cli("run text.txt --job lm --folds 2 --dask local --json")
    assert status == 0 and "Dask workers: 1" in err
    assert out.encode() == alone(monkeypatch, "text.txt", job="lm", folds=2)


def test_a_cluster_that_is_not_there_is_named(reviews, monkeypatch):
    monkeypatch.setattr("baseliner.tasks.dask_cluster._CONNECT_SECONDS", 0.3)
    with socket.socket() as closed, pytest.raises(baseliner.InputError, match="Cannot use a Dask cluster"):
        closed.bind(("127.0.0.1", 0))
        baseliner.run(reviews, dask=f"tcp://127.0.0.1:{closed.getsockname()[1]}")
