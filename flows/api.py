"""The flows as Python functions, and the run that they publish."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from baseliner.flows.garbage import collected_rarely
from baseliner.nlp.errors import InputError, unknown
from baseliner.nlp.storage import read_json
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


class RetrainError(InputError):
    """A check failed, and the champion stays. `outcome` is what `retrain` would have returned."""

    def __init__(self, reason: str, outcome: dict[str, Any] | None = None) -> None:
        super().__init__(reason)
        self.outcome = outcome or {
            "promoted": False,
            "reason": reason,
            "version": None,
            "event": "check failed",
        }


@contextmanager
def _watched() -> Iterator[None]:
    """Around a call of one of our flows."""
    from baseliner.flows.connection import connected, named_api
    from baseliner.flows.liveness import TAG

    ours = not named_api()
    from prefect import tags

    with connected(), tags(*[TAG] * ours):
        yield


def _gather(input: Any, settings: dict[str, Any]) -> Any:
    from baseliner.flows.planning import as_paths
    from baseliner.flows.settings import Settings

    return Settings.gather(
        settings | {"input": as_paths(input, "dataframe"), "test": as_paths(settings.get("test"), "test")}
    )


@collected_rarely()
def run(input: Any, **settings: Any) -> Run:
    """Check a corpus, compare baselines on it, and publish the report.

    `input` and `test` take a file, a folder, a DataFrame or a list of them; `input` may also be an
    experiment file. The other settings are those of docs/settings.md.
    """
    from baseliner.flows.planning import make_plan

    gathered = _gather(input, settings)
    make_plan(gathered)  # bad settings are refused before a server is started
    with _watched():
        from baseliner.flows.experiment import experiment

        return Run(experiment(gathered))


@collected_rarely()
def retrain(input: Any, **settings: Any) -> dict[str, Any]:
    """As `run`, and then the best model challenges the champion that is registered under `name`.

    Returns `promoted`, `reason`, the champion's `version` and more. A failed check raises `RetrainError`.
    """

    gathered = _gather(input, settings)
    with _watched():
        from baseliner.flows.retrain import retrain

        return retrain(gathered)


@collected_rarely()
def reproduce(run: str | os.PathLike[str], out: str | os.PathLike[str] | None = None) -> dict[str, Any]:
    """Compute every stage of `run` afresh. Returns `diff` of it and the new run, with `identical`."""
    from baseliner.tasks.diff import open_run

    folder = open_run(Path(run)).folder
    with _watched():
        from baseliner.flows.reproduce import reproduce

        return reproduce(str(folder), os.fspath(out) if out else None)


def diff(first: str | os.PathLike[str], second: str | os.PathLike[str]) -> dict[str, Any]:
    """What differs between two runs, and a paired test of their best models on the items that they share."""
    from baseliner.tasks.diff import diff_runs, open_run

    return diff_runs(open_run(Path(first)), open_run(Path(second)))


def demo(job: str = DEFAULT_JOB, **settings: Any) -> Run:
    """Run `job` on data that is at hand offline."""
    from baseliner.flows.planning import as_paths

    data, own = part_of(job, "demo")()
    own = {key: as_paths(value, key) if isinstance(value, bytes) else value for key, value in own.items()}
    return run(
        as_paths(data, own["name"]), job=job, **own | {k: v for k, v in settings.items() if v is not None}
    )
