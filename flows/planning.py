"""From settings to a plan. What is wrong with them is found here, before any server or stage starts."""

import glob
import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from baseliner.flows.experiment_file import DEMO
from baseliner.flows.settings import Settings
from baseliner.nlp.errors import InputError, unknown
from baseliner.nlp.neural_settings import needs_torch, require
from baseliner.nlp.options import distribute
from baseliner.nlp.threads import thread_count
from baseliner.tasks.job import Job
from baseliner.tasks.jobs import infer_job, model_folder, part_of
from baseliner.tasks.own import Own
from baseliner.tasks.plan import STAGE_GROUPS, Plan, outside_version
from baseliner.tasks.promotion import Policy
from baseliner.tasks.publish import check_destination
from baseliner.tasks.splitting import Splitting
from baseliner.tasks.workspace import Workspace


def as_paths(data: Any, name: str) -> Any:
    """Paths stay as they are; a table or bytes in memory gets a file in the workspace."""
    from baseliner.data.readers.binary import frame_to_parquet

    if isinstance(data, list | tuple):
        return [as_paths(part, name) for part in data]
    if data is None or isinstance(data, str | os.PathLike):
        return data
    if isinstance(data, bytes):
        return str(Workspace.current().keep(data, name))
    return Workspace.current().keep(frame_to_parquet(data), f"{name}.parquet")


@cache
def _demo(job: str) -> tuple[Any, dict[str, Any]]:
    return part_of(job, "demo")()


def _paths(patterns: Sequence[str], setting: str = "input") -> tuple[Path, ...]:
    """A name that is no file's is tried as a pattern, such as `data/*.csv`."""
    paths = []
    for pattern in patterns:
        if pattern.startswith(DEMO):
            data, own = _demo(pattern.removeprefix(DEMO))
            pattern = str(as_paths(own[setting], setting) if setting in own else as_paths(data, own["name"]))
        path = Path(pattern).expanduser()
        found = [path] if pattern and path.exists() else [Path(name) for name in sorted(glob.glob(str(path)))]
        if not pattern or not found:
            raise InputError(f"There is no file or folder '{pattern}'.")
        paths += [path.absolute() for path in found]
    return tuple(paths)


def _job_values(settings: Settings, job: Job) -> dict[str, Any]:
    """The job's own settings, flat: a model's table `svm = {c = 1}` is `svm.c`."""
    values: dict[str, Any] = {}
    for key, value in (settings.model_extra or {}).items():
        if key in job.learners and isinstance(value, dict):
            values = {f"{key}.{inner}": own for inner, own in value.items()} | values
        elif key not in Policy.model_fields:
            values[key] = str(value) if key in job.file_settings else value
    folders = {
        key: Path(str(own)).expanduser() for key, own in values.items() if key.endswith("encoder") and own
    }
    return values | {key: str(own.absolute()) for key, own in folders.items() if own.is_dir()}


def policy_of(settings: Settings) -> Policy:
    """Only a retrain uses it, but `run` takes the same experiment file."""
    return Policy.parse(
        {key: own for key, own in (settings.model_extra or {}).items() if key in Policy.model_fields}
    )


def make_plan(settings: Settings) -> Plan:
    inputs, workspace = _paths(settings.input), Workspace.current()
    job: Job = part_of(settings.job or infer_job(inputs[0]), "job")
    models, metric = (
        list(dict.fromkeys(settings.models or job.default_models)),
        settings.metric or job.metrics[0],
    )
    own_models = [
        Own(estimator=model, folder=str(Path.cwd())) for model in models if job.takes_own and ":" in model
    ]
    models = [model for model in models if not (job.takes_own and ":" in model)]
    for model in models:
        if model not in job.learners:
            raise unknown("model", model, job.learners)
    if metric not in job.metrics:
        raise unknown("metric", metric, job.metrics)
    stages = dict(zip(STAGE_GROUPS, (job.reading, job.preprocessing, job.counting), strict=True))
    for option in ("folds", "split") * (not job.default_folds) + ("test",) * (not job.takes_test):
        if getattr(settings, option):
            raise InputError(
                f"The job '{job.name}' trains once on all its input, so --{option} does not apply."
            )
    values = job.expand(_job_values(settings, job), metric, models)
    attached = {
        name: model_folder(_paths([str(values.pop(name))], name)[0])
        for name in job.attachments
        if name in values
    }
    elsewhere = (*Settings.model_fields, *Policy.model_fields, *job.file_settings, *job.attachments)
    groups = distribute(values, {**stages, **job.learners}, elsewhere)
    learners = {name: own for model in models for name, own in job.variants(model, groups[model]).items()}
    for own in own_models:
        if own.name in (*learners, *stages, *job.learners):
            raise InputError(f"The name of {own.estimator} is taken: give the estimator another.")
        learners[own.name] = own
    for name, learner in learners.items():
        if needs_torch(learner):
            require(f"The model '{name}'")
        outside_version(learner)
    if clashes := set(getattr(groups["reading"], "predictions", ())) & set(learners):
        raise InputError(f"The column '{min(clashes)}' has the name of a model in this run: rename it.")
    thread_count()
    policy_of(settings)

    name = settings.title()
    out = Path(settings.out).expanduser().resolve() if settings.out else workspace.new_run(name)
    check_destination(out, list(learners))
    return Plan(
        job=job.name,
        name=name,
        workspace=workspace,
        inputs=inputs,
        tests=_paths(settings.test),
        attached=attached,
        out=out,
        metric=settings.metric,
        splitting=Splitting(
            settings.folds or job.default_folds,
            bool(settings.folds),
            settings.split or (None if settings.folds else job.default_split),
            settings.seed,
        ),
        groups={group: groups[group] for group in stages} | learners,
        typed=settings.typed(),
        command=settings.command(),
        dask=settings.dask,
    )
