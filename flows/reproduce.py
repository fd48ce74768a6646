"""The reproduce flow: an earlier run's plan once more, with nothing taken from the cache."""

import uuid
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from prefect import flow
from prefect.runtime import flow_run

from baseliner.data.source import Source
from baseliner.flows.liveness import alive
from baseliner.flows.pipeline import ingested
from baseliner.nlp.errors import InputError
from baseliner.tasks import artifacts
from baseliner.tasks.diff import Published, describe, diff_runs, open_run
from baseliner.tasks.jobs import part_of
from baseliner.tasks.plan import Kept, Plan, restored
from baseliner.tasks.progress import progress
from baseliner.tasks.publish import check_destination
from baseliner.tasks.report.wording import markdown_text
from baseliner.tasks.splitting import Splitting
from baseliner.tasks.workspace import Workspace


def _unchanged(path: Path, sha256: str) -> bool:
    with suppress(InputError, OSError):  # a pipe cannot be read again
        return (path.is_file() or path.is_dir()) and Source.read(path).sha256() == sha256
    return False


def _kept(run: Published) -> Kept | None:
    """Files that are as they were are read again, so that reading is reproduced too."""
    inputs, folder = run.manifest["inputs"], Path(run.manifest["folder"])
    changed = [own["path"] for own in inputs if not _unchanged(folder / own["path"], own["sha256"])]
    if changed and run.corpus:
        progress().note(f"{changed[0]} has changed or gone since, so the run's kept corpus is used.")
        return Kept(run.corpus, inputs)
    if gone := [path for path in changed if not (folder / path).exists()]:
        raise InputError(f"Cannot reproduce {run.folder}: {gone[0]} is gone, and so is its kept corpus.")
    return None


def _plan(run: Published, out: str | None) -> Plan:
    manifest, workspace = run.manifest, replace(Workspace.current(), salt=uuid.uuid4().hex)
    job, folder, splitting = part_of(manifest["job"], "job"), Path(manifest["folder"]), manifest["splitting"]
    roles = [(own["role"], folder / own["path"]) for own in manifest["inputs"]]
    target = Path(out).expanduser().resolve() if out else workspace.new_run(manifest["name"])
    if target == run.folder:
        raise InputError("A reproduction cannot replace the run that it checks. Give another --out.")
    check_destination(target, manifest["models"])
    shares = splitting["shares"] and tuple(splitting["shares"])
    return Plan(
        job=job.name,
        name=manifest["name"],
        workspace=workspace,
        inputs=tuple(path for role, path in roles if role == "input"),
        tests=tuple(path for role, path in roles if role == "test"),
        attached={role: path for role, path in roles if role in job.attachments},
        out=target,
        metric=manifest["metric"],
        splitting=Splitting(splitting["folds"], splitting["insist"], shares, manifest["seed"]),
        groups=restored(job, manifest["resolved"]),
        typed=manifest["settings"],
        command=manifest["command"],
        kept=_kept(run),
        folder=folder,
    )


@flow(
    name="baseliner-reproduce",
    flow_run_name=lambda: Path(flow_run.parameters["run"]).name,
    persist_result=False,
)
def reproduce(run: str, out: str | None = None) -> dict[str, Any]:
    """Compute every stage of an earlier run afresh, and say what differs."""
    with alive():
        earlier = open_run(Path(run))
        with ingested(_plan(earlier, out)) as pipeline:
            found = diff_runs(earlier, open_run(pipeline.compare()))
        said = "\n\n".join(map(markdown_text, describe(found)))
        artifacts.show(earlier.manifest["name"], "reproduction", "Reproduction", said)
        return found
