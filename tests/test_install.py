"""The package works away from the checkout. Its dependencies come from the running environment."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.samples import ROOT


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_a_read_only_install_runs(route, tmp_path, reviews):
    def call(*words, **options):
        done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    litter = shutil.ignore_patterns(".*", "build", "dist", "*.egg-info", "__pycache__")
    source, site = shutil.copytree(ROOT, tmp_path / "source", ignore=litter), tmp_path / "site"
    pip = sys.executable, "-m", "pip", "--disable-pip-version-check"
    alone = "--no-deps", "--no-build-isolation", "--no-index"
    if route == "wheel":
        call(*pip, "wheel", *alone, source)
        (package,) = tmp_path.glob("*.whl")
    else:
        for words in (["init"], ["add", "."], ["commit", "-m", "All"]):
            call("git", "-c", "user.name=test", "-c", "user.email=test@example.org", *words, cwd=source)
        package = f"git+{source.as_uri()}"
    call(*pip, "install", *alone, "--target", site, package)
    shutil.rmtree(source)
    assert {path.name.partition("-")[0] for path in site.iterdir()} == {"baseliner", "bin"}

    files = sorted(site.rglob("*"))
    for path in files:  # root may write all the same, so the files are also compared afterwards
        path.chmod(path.stat().st_mode & ~0o222)
    (tmp_path / "flows").mkdir()  # a user's own folder of that name
    installed = os.environ | {"PYTHONPATH": str(site), "PYTHONDONTWRITEBYTECODE": "1"}
    where = call(sys.executable, "-c", "import baseliner.tasks.report as r; print(r.__file__)", env=installed)
    assert where.startswith(str(site))
    job = ["demo", "--models", "majority,nb", "--folds", "3"] if route == "wheel" else ["run", reviews]
    results = json.loads(
        call(sys.executable, site / "bin/baseliner", *job, "--out", "out", "--json", env=installed)
    )
    assert results["verdict"] in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert sorted(site.rglob("*")) == files
    if route == "wheel":
        assert results["split"]["grouped"] and set(results["data"]["labels"]) == {"Democratic", "Republican"}
