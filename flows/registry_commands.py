"""The commands that retrain an experiment and choose its champion."""

import json
import sys
from typing import Annotated, Any

import typer
from typer import Argument, Option

from baseliner.flows.options import Dask, Inputs, Job, Json, Label, Models, Sets, Text, given
from baseliner.nlp.errors import InputError

app = typer.Typer()
Name = Annotated[str, Argument(help="The experiment's name.")]


@app.command()
def retrain(
    input: Inputs,
    job: Job = None,
    models: Models = None,
    text: Text = None,
    label: Label = None,
    assignments: Sets = None,
    dask: Dask = None,
    as_json: Json = False,
) -> None:
    """Train on today's data, and promote the new model if it holds up against the champion."""
    from baseliner.flows import api
    from baseliner.flows.terminal import printable, running

    try:
        values = given(assignments, input=input, job=job, models=models, text=text, label=label, dask=dask)
        with running():
            outcome = api.retrain(**values)
    except InputError as error:
        if as_json:
            failed = error if isinstance(error, api.RetrainError) else api.RetrainError(str(error))
            print(json.dumps(failed.outcome, indent=2))
        raise
    lines = [f"{outcome['event'].capitalize()}. {outcome['reason']}"]
    lines += [f"The champion of {outcome['name']} is version {outcome['version']}."] * bool(
        outcome["version"]
    )
    if outcome["challenger"] and not outcome["promoted"]:
        lines.append(f"To overrule this: baseliner promote {outcome['name']} {outcome['challenger']}")
    print(json.dumps(outcome, indent=2) if as_json else printable("\n".join(lines)))


@app.command()
def schedule(
    input: Inputs,
    cron: Annotated[str, Option(help='When to retrain, such as "0 3 * * *" for 3:00 each night.')],
    timezone: Annotated[str | None, Option(help="Such as Europe/Paris; this machine's by default.")] = None,
    assignments: Sets = None,
    dask: Dask = None,
) -> None:
    """Retrain on a schedule, for as long as this command runs."""
    from baseliner.flows.schedule import schedule
    from baseliner.flows.terminal import showing_progress

    with showing_progress():
        schedule(
            given(assignments, input=input, dask=dask),
            cron,
            timezone,
            lambda line: print(line, file=sys.stderr),
        )


def _crown(name: str, change: Any) -> None:
    from baseliner.tasks.jobs import load_model
    from baseliner.tasks.registry import Registry
    from baseliner.tasks.report.index import write_index
    from baseliner.tasks.workspace import Workspace

    registry = Registry.existing(Workspace.current(), name)
    print(f"The champion of {registry.name} is version {change(registry, load_model)}.")
    write_index(Workspace.current())


@app.command()
def promote(
    name: Name, version: Annotated[int | None, Argument(help="The latest by default.")] = None
) -> None:
    """Make a version the champion, whatever the checks said."""
    _crown(name, lambda registry, verify: registry.promote(version, verify))


@app.command()
def rollback(name: Name) -> None:
    """Go back to the champion before this one."""
    _crown(name, lambda registry, verify: registry.roll_back(verify))


@app.command()
def registry(
    name: Annotated[str | None, Argument(help="One experiment, for its versions and history.")] = None,
    as_json: Json = False,
) -> None:
    """Show the registered models."""
    from baseliner.flows.terminal import printable, table
    from baseliner.nlp.evaluate.verdict import figure
    from baseliner.tasks.registry import Registry, registries
    from baseliner.tasks.workspace import Workspace

    workspace = Workspace.current()
    records = {
        own.name: own.read()
        for own in ([Registry.existing(workspace, name)] if name else registries(workspace))
    }
    if as_json:
        print(json.dumps(next(iter(records.values())) if name else records, indent=2))
        return
    rows = [
        [
            *(title, str(own["version"]), own["time"], own["model"], f"{own['rows']:,}"),
            f"{figure(own['score'], own['metric'])} {own['metric']}",
            "champion" if own["version"] == record["champion"] else own["event"],
        ]
        for title, record in records.items()
        for own in record["versions"]
        if name or own["version"] == record["champion"]
    ]
    heads = ["name", "version", "trained", "model", "rows", "score", ""]
    print(printable(table([heads, *rows])) if rows else f"Nothing is registered in {workspace.home}.")
    for record in records.values() if name else ():
        events = [
            [own["time"], own["event"], str(own["version"] or ""), own["reason"]] for own in record["history"]
        ]
        print(printable("\n" + table([["time", "event", "version", "reason"], *events])))
