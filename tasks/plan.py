"""An experiment's settings, checked and dealt out to the stages."""

import copy
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

from baseliner.nlp.encoders import version_of
from baseliner.nlp.neural_settings import encoder_of
from baseliner.nlp.options import Options
from baseliner.tasks.job import Folders, Job
from baseliner.tasks.jobs import part_of
from baseliner.tasks.own import Own
from baseliner.tasks.splitting import Splitting
from baseliner.tasks.train import Recipe
from baseliner.tasks.workspace import Workspace

STAGE_GROUPS = ("reading", "preprocessing", "counting")


class Kept(NamedTuple):
    """An earlier run's ingested corpus, and what it was read from."""

    folder: Path
    inputs: list[dict[str, str]]


def restored(job: Job, resolved: Mapping[str, Mapping[str, Any]]) -> dict[str, Options]:
    """The reverse of `Plan.resolved`. A variant such as `lda-20` is of the model `lda`."""
    kinds = {**{group: getattr(job, group) for group in STAGE_GROUPS}, **job.learners}
    return {
        name: (
            Own if "estimator" in values else kinds[name if name in kinds else name.rpartition("-")[0]]
        ).parse(values)
        for name, values in resolved.items()
    }


def outside_version(learner: Options) -> str | None:
    """Of the user's estimator or the encoder that `learner` names. It is an error if that cannot be had."""
    if isinstance(learner, Own):
        return learner.version()
    return (source := encoder_of(learner)) and version_of(source)


class Plan:
    """Not a dataclass, which Prefect would walk through field by field for every task."""

    def __init__(
        self,
        *,
        job: str,
        name: str,
        workspace: Workspace,
        inputs: tuple[Path, ...],
        tests: tuple[Path, ...],
        attached: Mapping[str, Path],
        out: Path,
        metric: str | None,
        splitting: Splitting,
        groups: Mapping[str, Options],
        typed: Mapping[str, Any],
        command: str,
        dask: str | None = None,
        kept: Kept | None = None,
        folder: Path | None = None,
    ) -> None:
        self.job_name, self.name, self.workspace, self.out = job, name, workspace, out
        self.inputs, self.tests, self.attached, self.kept = inputs, tests, attached, kept
        self.metric, self.splitting, self.dask = metric, splitting, dask
        self.folder = folder or Path.cwd()  # inputs are named from here
        self._deal(groups)
        self.typed = typed  # the settings as the user gave them
        self.command = command  # a command line that repeats the run

    def _deal(self, groups: Mapping[str, Options]) -> None:
        self._groups, self.learners = groups, dict(groups)
        self.reading, self.preprocessing, self.counting = (self.learners.pop(stage) for stage in STAGE_GROUPS)

    @property
    def job(self) -> Job:
        return part_of(self.job_name, "job")

    @property
    def frozen(self) -> list[str]:
        """The models for which the corpus is encoded first."""
        return [name for name, learner in self.learners.items() if self.job.encode and encoder_of(learner)]

    @property
    def saved(self) -> list[str]:
        return [name for name, learner in self.learners.items() if not isinstance(learner, Own)]

    def resolved(self) -> dict[str, dict[str, Any]]:
        """Every setting of each stage and model, as JSON would hold it."""
        return {name: group.model_dump(mode="json") for name, group in self._groups.items()}

    def with_resolved(self, resolved: Mapping[str, Mapping[str, Any]]) -> Self:
        other = copy.copy(self)
        other._deal(restored(self.job, resolved))
        return other

    def recipe(self, name: str, folders: Folders) -> Recipe:
        learner = self.learners[name]
        options = self.preprocessing.model_dump() | self.counting.model_dump() | learner.model_dump()
        return Recipe(
            self.job_name, name, learner, options, self.counting, folders, self.splitting, name in self.saved
        )
