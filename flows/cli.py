"""The command line. Each command imports what it needs, so that `--help` and `predict` start at once."""

import gc
import io
import json
import shlex
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from baseliner.flows import model_commands
from baseliner.nlp.errors import InputError

app = typer.Typer(
    help="Strong classical NLP baselines, and whether the differences between them are real.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

Job = Annotated[
    str | None,
    Option(help="The kind of problem: classify, tag, lm, spell, embed, topics, search or translate."),
]
Models = Annotated[str | None, Option(metavar="A,B", help="The models to compare.")]
Folds = Annotated[int | None, Option(metavar="K", help="Cross-validate with K folds; 10 by default.")]
Seed = Annotated[int | None, Option(metavar="N", help="The seed for folds, training and tests.")]
Sets = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Any other setting; repeatable.")
]
Out = Annotated[
    Path | None, Option(metavar="DIR", help="The run folder; by default a new one in the workspace.")
]
Json = Annotated[bool, Option("--json", help="Print the results as JSON.")]
Text = Annotated[str | None, Option(metavar="COL", help="The column of texts, by name or number.")]
Encoding = Annotated[str | None, Option(help="For files that are not UTF-8, UTF-16 or Windows-1252.")]


def _settings(assignments: list[str] | None, **options: Any) -> dict[str, Any]:
    """`--set` values are text, which the settings model converts; a list or a table may be JSON."""
    values = {}
    for assignment in assignments or []:
        key, equals, value = (part.strip(" ") for part in assignment.partition("="))
        if not equals or not key:
            raise InputError(f"--set takes KEY=VALUE, not '{assignment}'.")
        values[key] = value
        if value[:1] in ("[", "{"):
            with suppress(ValueError):
                values[key] = json.loads(value)
    return values | {key: value for key, value in options.items() if value not in (None, [])}


def _report(start: Callable[[], Any], as_json: bool) -> None:
    from baseliner.flows.terminal import showing_progress, summary

    with showing_progress():
        finished = start()
    folder = (
        finished.folder.relative_to(Path.cwd())
        if finished.folder.is_relative_to(Path.cwd())
        else finished.folder
    )
    links = (
        f"Report:  {folder / 'report.html'}\nPredict: baseliner predict {shlex.quote(str(folder))} texts.txt"
    )
    if as_json:
        sys.stdout.buffer.write((finished.folder / "results.json").read_bytes())
        print(links, file=sys.stderr)
    else:
        print(f"\n{summary(finished.results)}\n\n{links}")


@app.command()
def run(
    input: Annotated[list[str], Argument(help="Files or a folder, or an experiment.toml.")],
    job: Job = None,
    models: Models = None,
    folds: Folds = None,
    test: Annotated[
        list[str] | None, Option(metavar="FILE", help="Score on this file instead of on folds.")
    ] = None,
    split: Annotated[str | None, Option(metavar="8/1/1", help="Score on one hold-out split instead.")] = None,
    seed: Seed = None,
    text: Text = None,
    label: Annotated[str | None, Option(metavar="COL", help="The column of labels.")] = None,
    group: Annotated[
        str | None, Option(metavar="COL", help="Rows that share this column share a fold.")
    ] = None,
    predictions: Annotated[
        list[str] | None, Option(metavar="COL", help="A column of another system's answers, to compete too.")
    ] = None,
    encoding: Encoding = None,
    assignments: Sets = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Check a corpus, train baselines on it, compare them and publish a report."""
    from baseliner.flows import api

    options = _settings(
        assignments,
        job=job,
        models=models,
        folds=folds,
        test=test,
        split=split,
        seed=seed,
        out=out,
        text=text,
        label=label,
        group=group,
        encoding=encoding,
        input=input,
        predictions=",".join(predictions) if predictions else None,
    )
    _report(lambda: api.run(**options), as_json)


@app.command()
def demo(
    job: Job = None,
    models: Models = None,
    folds: Folds = None,
    seed: Seed = None,
    assignments: Sets = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Try a job offline. By default: tell Democrats from Republicans in State of the Union addresses.

    There, folds go by president. Add --set group= to see the scores when the speaker leaks between folds.
    """
    from baseliner.flows import api

    _report(
        lambda: api.demo(**_settings(assignments, job=job, models=models, folds=folds, seed=seed, out=out)),
        as_json,
    )


@app.command()
def predict(
    model: Annotated[Path, Argument(help="A model folder, or a run folder for its best model.")],
    input: Annotated[
        Path | None, Argument(help="A text a line, or a table; standard input by default.")
    ] = None,
    text: Text = None,
    encoding: Encoding = None,
    pretokenized: Annotated[
        bool, Option("--pretokenized", help="For a tagger: split at spaces only.")
    ] = False,
) -> None:
    """Print one JSON object for each line of input."""
    from baseliner.flows.predict import predict

    predict(model, input, text, encoding, pretokenized)


@app.command()
def compare(
    file: Annotated[Path, Argument(help="A table with a gold column, and a column for each system.")],
    gold: Annotated[str | None, Option(metavar="COL", help="The column of right answers.")] = None,
    models: Annotated[str, Option(metavar="A,B", help="The columns to compare; all by default.")] = "",
    metric: Annotated[str, Option(help="The metric that ranks them.")] = "accuracy",
    seed: Annotated[int, Option(metavar="N", min=0, help="The seed for resampling.")] = 0,
    encoding: Encoding = None,
    assignments: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="metric, separator, header or sheet.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Test whether the differences between any systems' predictions are real."""
    from baseliner.data.readers.table import Layout
    from baseliner.data.source import Source
    from baseliner.flows.terminal import showing_progress, summary
    from baseliner.nlp.options import distribute
    from baseliner.tasks.compare import compare_table

    values, named = (
        _settings(assignments, encoding=encoding),
        [name.strip() for name in models.split(",") if name],
    )
    metric = values.pop("metric", metric)
    layout = distribute(values, {"layout": Layout}, ("metric",))["layout"]
    with showing_progress():
        results = compare_table(Source.read(file), layout, gold, named, metric, seed)
    print(json.dumps(results, indent=2) if as_json else summary(results, pairs=True))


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


app.add_typer(model_commands.app)


def main() -> None:
    # Imports make millions of objects and free none; collecting as often as usual costs over a second.
    gc.set_threshold(2_000_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app()
    except InputError as error:
        from baseliner.flows.terminal import printable

        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
    finally:
        gc.freeze()  # nor is there any need to search them at exit
