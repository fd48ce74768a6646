import os
import socket
import stat

import httpx
import pytest

import baseliner
from baseliner.flows.server import ensure_server, server_folder
from tests.samples import ask, command, eventually


def test_the_server_is_reused_and_wants_its_password():
    server = ensure_server()
    assert ensure_server() == server
    assert httpx.post(f"{server.url}/api/flows/filter", trust_env=False).status_code == 401
    assert stat.S_IMODE((server_folder() / "password").stat().st_mode) == 0o600
    assert not [name for name in os.listdir(os.environ["PREFECT_HOME"]) if name.endswith(".db")]


def test_cached_stages_and_the_summary_reach_the_server(reviews):
    for _ in range(2):
        run = baseliner.run(reviews, models="nb", name="seen-by-prefect")
    latest = ask("flow_runs", flow_runs={"name": {"any_": ["seen-by-prefect"]}}, sort="START_TIME_DESC")[0]
    own = {"id": {"any_": [latest["id"]]}}
    assert latest["state_name"] == "Completed"
    assert eventually(
        lambda: [task["state_name"] for task in ask("task_runs", flow_runs=own)] == ["Cached"] * 10
    )
    shown = {artifact["description"]: artifact["data"] for artifact in ask("artifacts", flow_runs=own)}
    assert run.best in shown["Verdict and leaderboard"] and "Every row has a label" in shown["Data checks"]
    assert shown["Progress"] == 100


def test_a_named_server_is_used_instead(reviews, tmp_path):
    server, unused = ensure_server(), {"BASELINER_SERVER_HOME": str(tmp_path / "unused")}
    named = {"PREFECT_API_URL": f"{server.url}/api", "PREFECT_API_AUTH_STRING": server.auth}
    done = command("run", reviews, "--models", "nb", "--set", "name=named", **named, **unused)
    assert done.returncode == 0, done.stderr
    assert ask("flow_runs", flow_runs={"name": {"any_": ["named"]}}) and not (tmp_path / "unused").exists()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        done = command("run", reviews, PREFECT_API_URL=f"http://127.0.0.1:{closed.getsockname()[1]}/api")
    assert done.returncode == 2 and "Cannot reach the Prefect API" in done.stderr


@pytest.mark.parametrize("ending", ["idle", "stop"])
def test_the_server_ends(tmp_path, monkeypatch, ending):
    from baseliner.flows.server import _alive

    monkeypatch.setenv("BASELINER_SERVER_HOME", str(tmp_path / "server"))
    monkeypatch.setenv("BASELINER_SERVER_IDLE_SECONDS", "1" if ending == "idle" else "100")
    server = ensure_server()
    if ending == "stop":
        assert command("ui", "--stop").stdout == "The server has stopped.\n"
    assert eventually(lambda: not _alive(server_folder())) and not server.answers()
