"""`baseliner.run`, and the run that it returns."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from baseliner.nlp.errors import unknown
from baseliner.nlp.saved import read_json
from baseliner.tasks.jobs import DEFAULT_JOB, load_model, part_of


@dataclass(frozen=True)
class Run:
    """A run folder."""

    folder: Path

    def __fspath__(self) -> str:
        return str(self.folder)

    @cached_property
    def results(self) -> dict[str, Any]:
        return read_json(self.folder / "results.json")

    @cached_property
    def manifest(self) -> dict[str, Any]:
        return read_json(self.folder / "manifest.json")

    @property
    def best(self) -> str:
        return self.results["best"]

    @property
    def verdict(self) -> str:
        return self.results["verdict"]

    @property
    def report(self) -> Path:
        return self.folder / "report.html"

    @property
    def predictions(self) -> Any:
        """A pandas DataFrame."""
        import pandas as pd

        return pd.read_parquet(self.folder / "predictions.parquet")

    def model(self, name: str | None = None) -> Any:
        """A saved model: by default, the best one."""
        if name and name not in (saved := self.manifest["models"]):
            raise unknown("model", name, saved)
        return load_model(self.folder / "models" / name if name else self.folder)


def _as_paths(data: Any, name: str) -> Any:
    """Paths stay as they are; a table or bytes in memory gets a file in the workspace."""
    from baseliner.data.readers.binary import frame_to_parquet
    from baseliner.tasks.workspace import Workspace

    if isinstance(data, list | tuple):
        return [_as_paths(part, name) for part in data]
    if data is None or isinstance(data, str | os.PathLike):
        return data
    if isinstance(data, bytes):
        return str(Workspace.current().keep(data, name))
    return Workspace.current().keep(frame_to_parquet(data), f"{name}.parquet")


def run(input: Any, **settings: Any) -> Run:
    """Check a corpus, compare baselines on it, and publish the report.

    `input` and `test` take a file, a folder, a DataFrame or a list of them; `input` may also be an
    experiment file. The other settings are those of docs/settings.md.
    """
    from baseliner.flows.connection import connected
    from baseliner.flows.planning import make_plan
    from baseliner.flows.settings import Settings

    data = {"input": _as_paths(input, "dataframe"), "test": _as_paths(settings.get("test"), "test")}
    gathered = Settings.gather(settings | data)
    make_plan(gathered)  # bad settings are refused before a server is started
    with connected():
        from baseliner.flows.experiment import experiment

        return Run(experiment(gathered))


def demo(job: str = DEFAULT_JOB, **settings: Any) -> Run:
    """Run `job` on data that is at hand offline."""
    data, own = part_of(job, "demo")()
    own = {key: _as_paths(value, key) if isinstance(value, bytes) else value for key, value in own.items()}
    return run(
        _as_paths(data, own["name"]), job=job, **own | {k: v for k, v in settings.items() if v is not None}
    )
