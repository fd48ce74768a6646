"""The command line. Each command imports what it needs, so that `--help` and `predict` start at once."""

import gc
import io
import json
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from baseliner.flows import model_commands, registry_commands, workspace_commands
from baseliner.flows.garbage import collect_rarely
from baseliner.flows.options import (
    Dask,
    Encoding,
    Folds,
    Inputs,
    Job,
    Json,
    Label,
    Models,
    Out,
    Seed,
    Sets,
    Text,
    given,
)
from baseliner.nlp.errors import InputError

app = typer.Typer(
    help="Strong classical NLP baselines, and whether the differences between them are real.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _report(start: Callable[[], Any], as_json: bool) -> None:
    from baseliner.flows.terminal import running, summary

    with running():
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
    input: Inputs,
    job: Job = None,
    models: Models = None,
    folds: Folds = None,
    test: Annotated[
        list[str] | None, Option(metavar="FILE", help="Score on this file instead of on folds.")
    ] = None,
    split: Annotated[str | None, Option(metavar="8/1/1", help="Score on one hold-out split instead.")] = None,
    seed: Seed = None,
    text: Text = None,
    label: Label = None,
    group: Annotated[
        str | None, Option(metavar="COL", help="Rows that share this column share a fold.")
    ] = None,
    predictions: Annotated[
        list[str] | None, Option(metavar="COL", help="A column of another system's answers, to compete too.")
    ] = None,
    encoding: Encoding = None,
    assignments: Sets = None,
    dask: Dask = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Check a corpus, train baselines on it, compare them and publish a report."""
    from baseliner.flows import api

    options = given(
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
        dask=dask,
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
    dask: Dask = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Try a job offline. By default: tell Democrats from Republicans in State of the Union addresses.

    There, folds go by president. Add --set group= to see the scores when the speaker leaks between folds.
    """
    from baseliner.flows import api

    _report(
        lambda: api.demo(
            **given(assignments, job=job, models=models, folds=folds, seed=seed, out=out, dask=dask)
        ),
        as_json,
    )


@app.command()
def predict(
    model: Annotated[
        Path, Argument(help="A model folder, a run folder for its best model, or a registered name.")
    ],
    input: Annotated[
        Path | None, Argument(help="A text a line, or a table; standard input by default.")
    ] = None,
    text: Text = None,
    encoding: Encoding = None,
    pretokenized: Annotated[
        bool, Option("--pretokenized", help="For a tagger or parser: split at spaces only.")
    ] = False,
    format: Annotated[str, Option(help="For a parser: json, conllu or brackets.")] = "json",
) -> None:
    """Print one JSON object for each line of input."""
    from baseliner.flows.predict import predict

    predict(model, input, text, encoding, pretokenized, format)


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
        given(assignments, encoding=encoding),
        [name.strip() for name in models.split(",") if name],
    )
    metric = values.pop("metric", metric)
    layout = distribute(values, {"layout": Layout}, ("metric",))["layout"]
    with showing_progress():
        results = compare_table(Source.read(file), layout, gold, named, metric, seed)
    print(json.dumps(results, indent=2) if as_json else summary(results, pairs=True))


for commands in (model_commands, registry_commands, workspace_commands):
    app.add_typer(commands.app)


def main() -> None:
    collect_rarely()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app()
    except InputError as error:
        from baseliner.flows.terminal import printable

        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:  # such as a full disk
        print(
            f"Error: {error.strerror or error}{f': {error.filename}' if error.filename else '.'}",
            file=sys.stderr,
        )
        sys.exit(1)
    finally:
        if "triton" not in sys.modules:  # it comes with PyTorch, and would list its own as leaks
            gc.freeze()  # nor is there any need to search them at exit
