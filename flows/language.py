"""The commands that use a saved language model."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from baseliner.nlp.errors import InputError

app = typer.Typer()
Model = Annotated[Path, Argument(help="A language model's folder, a run folder or an ARPA file.")]


def _load(path: Path) -> Any:
    from baseliner.tasks.jobs import job_of, load_model

    if (job := job_of(path)) != "lm":
        raise InputError(f"{path} holds a model of the job '{job}'. This command needs one from --job lm.")
    return load_model(path)


@app.command()
def complete(
    model: Model,
    text: Annotated[
        str | None, Argument(help="The sentence so far; each line of standard input by default.")
    ] = None,
    prefix: Annotated[str, Option(help="The letters typed of the next word.")] = "",
    count: Annotated[int, Option("--count", "-n", min=1, help="How many words.")] = 5,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object for each text.")] = False,
) -> None:
    """Suggest the next word, with its probability."""
    from baseliner.data.inputs import Request, texts
    from baseliner.flows.predict import input_sources
    from baseliner.flows.terminal import printable

    loaded = _load(model)
    requests = (
        Request(source, None, None, False) for source in (input_sources(None) if text is None else ())
    )
    for line in (line for own in requests for line in texts(own, loaded)) if text is None else [text]:
        words = loaded.complete(line, prefix, count)
        listed = "\n".join(f"{printable(word)}\t{share:.4g}" for word, share in words.items())
        print(json.dumps({"next": words}) if as_json else listed + "\n" * (text is None), flush=True)


@app.command()
def generate(
    model: Model,
    prompt: Annotated[str, Argument(help="How each sentence begins.")] = "",
    count: Annotated[int, Option("--count", "-n", min=1, help="How many sentences.")] = 1,
    seed: Annotated[int, Option(metavar="N", min=0, help="The same seed gives the same text.")] = 0,
    temperature: Annotated[float, Option(min=0, help="Lower is safer; 0 takes the likeliest word.")] = 1,
    top_k: Annotated[int | None, Option(metavar="K", min=1, help="Draw from the K likeliest words.")] = None,
    max_words: Annotated[int, Option(min=1, help="Stop a sentence after this many.")] = 60,
) -> None:
    """Sample sentences."""
    from baseliner.flows.terminal import printable

    print(printable("\n".join(_load(model).generate(prompt, count, seed, temperature, top_k, max_words))))


@app.command()
def export(
    model: Model, file: Annotated[Path, Argument(help="The file to write, such as model.arpa.")]
) -> None:
    """Write a language model as an ARPA file, for KenLM and other tools."""
    from baseliner.tasks.jobs import is_arpa

    if file.exists() and not is_arpa(file):
        raise InputError(f"{file} exists and is not an ARPA file. Give another name.")
    _load(model).save_arpa(file)
    print(f"Wrote {file}", file=sys.stderr)
