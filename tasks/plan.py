"""An experiment's settings, checked and dealt out to the stages."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from baseliner.nlp.options import Options
from baseliner.tasks.job import Job
from baseliner.tasks.jobs import part_of
from baseliner.tasks.splitting import Splitting
from baseliner.tasks.workspace import Workspace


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
    ) -> None:
        self.job_name, self.name, self.workspace, self.out = job, name, workspace, out
        self.inputs, self.tests, self.metric, self.splitting = inputs, tests, metric, splitting
        self.attached = attached
        self.learners = dict(groups)
        self.reading, self.preprocessing, self.counting = (self.learners.pop(stage) for stage in STAGE_GROUPS)
        self.typed = typed  # the settings as the user gave them
        self.command = command  # a command line that repeats the run

    @property
    def job(self) -> Job:
        return part_of(self.job_name, "job")


STAGE_GROUPS = ("reading", "preprocessing", "counting")
