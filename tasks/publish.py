"""The run folder, and its manifest."""

import os
import platform
import shutil
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from baseliner.nlp.encoders import version_of
from baseliner.nlp.errors import InputError
from baseliner.nlp.neural_settings import encoder_of, needs_torch
from baseliner.nlp.storage import read_json, replacing, write_json
from baseliner.nlp.threads import thread_count
from baseliner.tasks.fingerprint import library_version
from baseliner.tasks.plan import Plan
from baseliner.tasks.store import PARTIAL, Entry, building
from baseliner.tasks.workspace import timestamp

FORMAT = 1
MANIFEST = "manifest.json"
# In the order that they are put in place: a folder with a manifest is complete.
RUN_FILES = ("predictions.parquet", "outcomes.parquet", "report.html", "report.md", "results.json", MANIFEST)
_REPLACING = ".replacing.json"
"""Stands in for the manifest while an earlier run gives way, so that a killed run's files are still known."""
_LIBRARIES = (
    *("baseliner", "prefect", "great_expectations", "numpy", "scipy", "numba", "pyarrow", "pandas"),
    *("scikit-learn", "pystemmer", "regex"),
)


def _earlier_models(out: Path) -> list[str] | None:
    """The models of the run in `out`, if there is one."""
    for record in (_REPLACING, MANIFEST):
        with suppress(OSError, ValueError, KeyError, TypeError):
            manifest = read_json(out / record)
            return [Path(name).name for name in manifest["models"]] if manifest["stages"] else None
    return None


def check_destination(out: Path, models: Sequence[str]) -> None:
    """An earlier run may be replaced, but nothing else may."""
    existing = next(path for path in (out, *out.parents) if path.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(f"Cannot write the run to {out}: {existing} is not a folder that you can write to.")
    earlier = _earlier_models(out)
    wanted = [f"models/{name}" for name in models if name not in (earlier or ())]
    clashes = [name for name in [*wanted, *RUN_FILES * (earlier is None)] if (out / name).exists()]
    if clashes:
        raise InputError(f"{out} holds {', '.join(clashes)}, which no earlier run wrote. Give another --out.")


def _legible(path: Path) -> str:
    return str(path).encode(errors="replace").decode()


def versions(plan: Plan) -> dict[str, str | None]:
    names = [*_LIBRARIES, *["torch", "transformers"] * any(map(needs_torch, plan.learners.values()))]
    source = next(filter(None, map(encoder_of, plan.learners.values())), None)
    return {
        "python": platform.python_version(),
        **{name: library_version(name) for name in names},
        **({"encoder": version_of(source)[:12]} if source else {}),
    }


def manifest(plan: Plan, stages: Sequence[Entry], about: Mapping[str, Any], started: float) -> dict[str, Any]:
    """The first of `stages` is the corpus."""
    store = plan.workspace.store.root
    tables = [
        path.parent
        for path in (*plan.inputs, *plan.tests, *plan.attached.values())
        if path.is_relative_to(store)
    ]
    return {
        "format": FORMAT,
        "name": plan.name,
        "job": plan.job_name,
        "seed": plan.splitting.seed,
        "command": plan.command,
        "inputs": stages[0].facts,
        "kept": [folder.relative_to(store).as_posix() for folder in (stages[0].folder, *tables)],
        "settings": {**plan.typed, "job": plan.job_name},
        "models": list(plan.learners),
        "resolved": plan.resolved(),
        "metric": plan.metric,
        "splitting": {key: own for key, own in plan.splitting._asdict().items() if key != "seed"},
        "folder": _legible(plan.folder),
        "workspace": _legible(plan.workspace.home),
        "versions": about["versions"],
        "machine": {
            "platform": platform.platform(),
            "processor": platform.machine(),
            "threads": thread_count(),
        },
        "started": timestamp(started),
        "seconds": round(time.time() - started, 3),
        "stages": [{"name": s.name, "cached": s.cached, "seconds": round(s.seconds, 3)} for s in stages],
        "costs": about["costs"],
        "cheapest": about["cheapest"],
        "checks": about["findings"],
    }


def write_run(
    out: Path, files: Sequence[Path], models: Mapping[str, Path], described: Mapping[str, Any], lock: Path
) -> None:
    """Everything is copied before anything is replaced, so a failure leaves an earlier run as it was."""
    from filelock import FileLock

    exists = out.exists()
    with building(out / MANIFEST if exists else out) as partial:
        for file in files:
            shutil.copyfile(file, partial / file.name)
        for name, folder in models.items():
            shutil.copytree(folder, partial / "models" / name)
        write_json(partial / MANIFEST, described)
        if not exists:
            with suppress(OSError):  # another run has made the folder meanwhile
                partial.rename(out)
                return
        with FileLock(lock):
            _replace(out, partial, list(models))


def _replace(out: Path, new: Path, models: list[str]) -> None:
    """At no moment does `out` hold a manifest or results beside another run's files, or half a model."""
    check_destination(out, models)
    earlier = _earlier_models(out) or []
    with replacing(out / _REPLACING) as marker:
        write_json(marker, {"models": [*earlier, *models], "stages": ["publish"]})
    for name in reversed(RUN_FILES):
        (out / name).unlink(missing_ok=True)
    (out / "models").mkdir(exist_ok=True)
    for name in dict.fromkeys(earlier):
        if (out / "models" / name).exists():
            (out / "models" / name).rename(new / f"{PARTIAL}{name}")
    for name in [*(f"models/{name}" for name in models), *RUN_FILES]:
        (new / name).replace(out / name)
    (out / _REPLACING).unlink()
