"""The workspace's index page: each experiment's champion, history, runs and metrics over time."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from baseliner.nlp.errors import InputError
from baseliner.nlp.storage import replacing
from baseliner.tasks.registry import Registry, registries
from baseliner.tasks.report import charts, render, wording
from baseliner.tasks.workspace import Workspace, timestamp

INDEX = "index.html"
_MOST_LINES = 4


def summary(name: str, results: Mapping[str, Any], started: float) -> dict[str, Any]:
    """What the index needs of a run, so that it never has to open one."""
    figures = {
        model: {metric: own["mean"] for metric, own in entry["metrics"].items()}
        for model, entry in results["models"].items()
    }
    head = {key: results[key] for key in ("job", "metric", "best")}
    return {"name": name, "started": started, **head, "rows": results["data"]["rows"], "figures": figures}


def _plots(runs: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """For each metric of the latest run, a line for each of its leading models."""
    latest, plots = runs[-1], {}
    for metric in dict.fromkeys([latest["metric"], *latest["figures"][latest["best"]]]):
        series = {
            model: [
                (run["started"], value)
                for run in runs
                if (value := run["figures"].get(model, {}).get(metric)) is not None
            ]
            for model in list(latest["figures"])[:_MOST_LINES]
        }
        if any(len(points) > 1 for points in series.values()):
            plots[metric] = charts.over_time(series, partial(wording.tick, metric=metric))
    return plots


def _link(folder: Path, home: Path) -> str:
    report = folder / "report.html"
    return quote(os.fsencode(report.relative_to(home))) if report.is_relative_to(home) else report.as_uri()


def _experiment(workspace: Workspace, name: str, runs: list[dict[str, Any]]) -> dict[str, Any]:
    try:
        record, trouble = Registry.of(workspace, name).read(), None
    except InputError as error:  # one damaged registry must not stop other experiments from publishing
        record, trouble = None, str(error)
    listed = [
        {**run, "time": timestamp(run["started"]), "link": _link(run["folder"], workspace.home)}
        for run in runs
    ]
    return {
        "name": name,
        "runs": listed,
        "plots": _plots(runs) if runs else {},
        "registry": record,
        "trouble": trouble,
    }


def write_index(workspace: Workspace) -> Path:
    from filelock import FileLock

    with FileLock(workspace.home / "index.lock"):
        named: dict[str, list[dict[str, Any]]] = {}
        for run in reversed(workspace.runs()):
            named.setdefault(run["name"], []).insert(0, run)
        named |= {own.name: [] for own in registries(workspace) if own.name not in named}
        experiments = [_experiment(workspace, name, runs) for name, runs in named.items()]
        page = render.environment_for("html").get_template("report/index.html.jinja")
        with replacing(workspace.home / INDEX) as file:
            file.write_text(page.render(experiments=experiments), encoding="utf-8")
    return workspace.home / INDEX
