"""The real server, worker and runner."""

import os
import runpy
import shutil
import signal
import subprocess
import sys
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import httpx
import pytest

import baseliner
from baseliner.flows.server import ensure_server
from baseliner.tasks.registry import Registry
from baseliner.tasks.workspace import Workspace
from tests.samples import ROOT, ask, eventually, grow, started

QUICK = {"PREFECT_WORKER_QUERY_SECONDS": "0.5", "PREFECT_RUNNER_POLL_FREQUENCY": "1"}


def history(name):
    return [own["event"] for own in Registry.of(Workspace.current(), name).read()["history"]]


def test_the_deployments_run_on_a_worker_and_missed_runs_do_not_pile_up():
    server = ensure_server()
    named = (
        os.environ | QUICK | {"PREFECT_API_URL": f"{server.url}/api", "PREFECT_API_AUTH_STRING": server.auth}
    )
    shutil.copy(ROOT / "prefect.yaml", ".")
    shutil.copytree(ROOT / "examples", "examples")
    for line in ("work-pool create baseliner --type process", "deploy --all"):
        subprocess.run([sys.executable, "-m", "prefect", "--no-prompt", *line.split()], env=named, check=True)
    deployed = {own["name"]: own for own in ask("deployments", work_pools={"name": {"any_": ["baseliner"]}})}
    assert sorted(len(own["schedules"]) for own in deployed.values()) == [0, 1, 1, 1, 1]
    assert (
        "folds" in deployed["experiment"]["parameter_openapi_schema"]["definitions"]["Settings"]["properties"]
    )

    Path("examples/classify.toml").write_text(
        'input = "../reviews.csv"\nmodels = ["nb"]\nname = "deployed"\n'
    )
    grow(300)
    url, auth = (
        f"{server.url}/api/deployments/{deployed['nightly-classifier']['id']}",
        tuple(server.auth.split(":")),
    )
    for days in (1, 2, 3):
        due = {"scheduled_time": (datetime.now(UTC) - timedelta(days)).isoformat()}
        missed = {"state": {"type": "SCHEDULED", "state_details": due}, "tags": ["missed"]}
        httpx.post(f"{url}/create_flow_run", json=missed, auth=auth, trust_env=False).raise_for_status()

    def states():
        return sorted(run["state_name"] for run in ask("flow_runs", flow_runs={"tags": {"all_": ["missed"]}}))

    with started("prefect", "worker", "start", "--pool", "baseliner", env=named):
        assert eventually(lambda: states() == ["Cancelled", "Cancelled", "Completed"], 120), states()
    assert history("deployed") == ["promoted"]


def test_a_schedule_promotes_good_data_and_turns_bad_data_away(cli):
    Path("nightly.toml").write_text('input = "reviews.csv"\nmodels = ["nb"]\nfolds = 3\n')
    grow(300)
    baseliner.retrain("nightly.toml")
    status, _, err = cli("schedule nightly.toml --cron nightly")
    assert status == 2 and "five fields" in err
    grow(600)
    with started(
        "baseliner", "schedule", "nightly.toml", "--cron", "* * * * * */3", env=os.environ | QUICK
    ) as process:
        assert eventually(lambda: history("nightly").count("promoted") == 2, 150)
        grow(700, shuffled_from=0)
        assert eventually(lambda: "check failed" in history("nightly"), 150)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
    assert Registry.of(Workspace.current(), "nightly").read()["champion"] == 2


def test_the_example_automation_passes_a_failed_check_on(monkeypatch):
    posted = []

    class Chat(BaseHTTPRequestHandler):
        def do_POST(self):
            posted.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Chat) as chat:
        threading.Thread(target=chat.serve_forever, daemon=True).start()
        monkeypatch.setattr(sys, "argv", ["", f"http://127.0.0.1:{chat.server_port}"])
        example = runpy.run_path(str(ROOT / "examples/automations.py"))
        with pytest.raises(baseliner.RetrainError):
            baseliner.retrain("vanished.csv")
        assert eventually(lambda: any("vanished: Failed" in own and "no file" in own for own in posted), 40)
        chat.shutdown()
    with baseliner.connected():
        example["Automation"].read(name="Tell us of failed runs").delete()
