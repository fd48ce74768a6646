import os
import shlex
import shutil
import sys

import pytest
from hypothesis import HealthCheck, settings

from baseliner.flows.cli import main
from tests.samples import documents, write_csv

# Tests run side by side, so PyTorch's idle threads must not spin on a core that another one needs.
os.environ["OMP_WAIT_POLICY"] = "PASSIVE"
settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=HealthCheck,
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def server_home(tmp_path_factory):
    """All tests share one server, started by the first that needs it, and none touches the user's own."""
    from baseliner.flows.server import stop_server

    for key in [key for key in os.environ if key.startswith(("PREFECT_", "BASELINER_SERVER_"))]:
        del os.environ[key]
    os.environ["CUDA_VISIBLE_DEVICES"] = ""  # values worked by hand are compared on the CPU
    os.environ["PREFECT_HOME"] = str(tmp_path_factory.mktemp("prefect"))
    os.environ["BASELINER_SERVER_HOME"] = str(tmp_path_factory.mktemp("server"))
    os.environ["BASELINER_HOME"] = str(tmp_path_factory.mktemp("workspace"))
    yield
    stop_server()


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BASELINER_HOME", str(tmp_path / "workspace"))
    return tmp_path / "workspace"


@pytest.fixture
def reviews(tmp_path):
    return write_csv(tmp_path / "reviews.csv", zip(*documents(), strict=True))


@pytest.fixture
def cli(monkeypatch, capfd):
    """The command line in this process: (exit status, standard output, standard error)."""

    def call(line):
        monkeypatch.setattr(sys, "argv", ["baseliner", *shlex.split(line)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capfd.readouterr()

    return call


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        pytest.skip("Chromium is not on the PATH")

    def visit(page_file, width, script):
        """(the value of `script` on the page, the errors and outside requests that the page caused)"""
        with sync_playwright() as playwright:
            chromium = playwright.chromium.launch(executable_path=path)
            page, trouble = chromium.new_page(viewport={"width": width, "height": 800}), []
            page.on("console", lambda message: trouble.append(message.text))
            page.on("pageerror", lambda error: trouble.append(str(error)))
            page.on("request", lambda sent: sent.url == page_file.as_uri() or trouble.append(sent.url))
            page.goto(page_file.as_uri())
            page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
            return page.evaluate(script), trouble

    return visit
