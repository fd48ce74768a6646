"""The commands that look after published runs, the cache and the server."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from baseliner.flows.options import Json, Out

app = typer.Typer()
Run = Annotated[Path, Argument(help="A run folder, or its name in the workspace.")]


def _differences(found: dict[str, Any], as_json: bool) -> None:
    from baseliner.flows.terminal import printable
    from baseliner.tasks.diff import describe

    print(json.dumps(found, indent=2) if as_json else printable("\n".join(describe(found))))


@app.command()
def reproduce(run: Run, out: Out = None, as_json: Json = False) -> None:
    """Compute every stage of a run afresh. The exit status is 0 only if the results are identical."""
    from baseliner.flows import api
    from baseliner.flows.terminal import running

    with running():
        found = api.reproduce(run, out)
    _differences(found, as_json)
    raise typer.Exit(0 if found["identical"] else 1)


@app.command()
def diff(first: Run, second: Run, as_json: Json = False) -> None:
    """Compare two runs, with a paired test on the items that they share."""
    from baseliner.flows import api

    _differences(api.diff(first, second), as_json)


@app.command()
def runs() -> None:
    """List the runs, and where the page that plots them is."""
    from baseliner.flows.terminal import printable, table
    from baseliner.nlp.evaluate.verdict import figure
    from baseliner.tasks.report.index import write_index
    from baseliner.tasks.workspace import Workspace, timestamp

    workspace = Workspace.current()
    rows = [
        [
            *(timestamp(run["started"]), run["name"], run["best"]),
            f"{figure(run['figures'][run['best']][run['metric']], run['metric'])} {run['metric']}",
            run["folder"].name if run["folder"].parent == workspace.home / "runs" else str(run["folder"]),
        ]
        for run in workspace.runs()
    ]
    if not rows:
        print(f"There are no runs in {workspace.home}.")
        return
    print(printable(table([["started", "name", "best", "score", "run"], *rows])))
    print(f"\nIndex: {write_index(workspace)}")


@app.command()
def cache(
    prune: Annotated[
        bool, Option("--prune", help="Remove all but the corpora of runs that still exist.")
    ] = False,
    older_than: Annotated[
        float, Option(metavar="DAYS", min=0, help="Prune only what was unused this long.")
    ] = 0,
) -> None:
    """Show what the cache holds, or prune it."""
    from baseliner.flows.terminal import table
    from baseliner.tasks.workspace import Workspace

    workspace = Workspace.current()
    if prune:
        removed = workspace.prune(older_than)
        print(f"Removed {removed.entries:,} entries, {removed.size / 1e6:,.1f} MB.")
    rows = [
        [stage, f"{own.entries:,}", f"{own.size / 1e6:,.1f} MB"] for stage, own in workspace.usage().items()
    ]
    print(workspace.store.root)
    print(table([["stage", "entries", "size"], *rows]) if rows else "The cache is empty.")


@app.command()
def ui(stop: Annotated[bool, Option("--stop", help="Stop the local Prefect server.")] = False) -> None:
    """Open the Prefect UI, with every run so far, and keep its server alive."""
    import time
    import webbrowser

    from baseliner.flows.connection import named_api
    from baseliner.flows.server import ensure_server, server_folder, stop_server
    from baseliner.flows.terminal import showing_progress

    if stop:
        print("The server has stopped." if stop_server() else "The server was not running.")
        return
    if url := named_api():
        print(f"Runs go to the Prefect server at {url.removesuffix('/').removesuffix('/api')}")
        return
    with showing_progress():
        server = ensure_server()
    print(f"The Prefect UI is at {server.url}")
    print(f"Sign in with baseliner:PASSWORD, where PASSWORD is in {server_folder() / 'password'}", flush=True)
    webbrowser.open(server.url)
    while server.answers():
        time.sleep(2)
