"""The commands that use a saved language model or embedding."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from baseliner.nlp.errors import InputError

app = typer.Typer()
Model = Annotated[Path, Argument(help="A language model's folder, a run folder or an ARPA file.")]


Vectors = Annotated[Path, Argument(help="An embedding's folder, a run folder or a vector file.")]
Count = Annotated[int, Option("--count", "-n", min=1, help="How many words.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object for each answer.")]


def _load(path: Path, *jobs: str) -> Any:
    from baseliner.tasks.jobs import job_of, load_model

    if (job := job_of(path)) not in jobs:
        wanted = " or ".join(f"--job {own}" for own in jobs)
        raise InputError(f"{path} holds a model of the job '{job}'. This command needs one from {wanted}.")
    return load_model(path)


def _listed(key: str, words: dict[str, float], as_json: bool) -> str:
    from baseliner.flows.terminal import printable

    return (
        json.dumps({key: words})
        if as_json
        else "\n".join(f"{printable(word)}\t{own:.4g}" for word, own in words.items())
    )


@app.command()
def complete(
    model: Model,
    text: Annotated[
        str | None, Argument(help="The sentence so far; each line of standard input by default.")
    ] = None,
    prefix: Annotated[str, Option(help="The letters typed of the next word.")] = "",
    count: Count = 5,
    as_json: Json = False,
) -> None:
    """Suggest the next word, with its probability."""
    from baseliner.data.inputs import Request, texts
    from baseliner.flows.predict import input_sources

    loaded = _load(model, "lm")
    requests = (
        Request(source, None, None, False) for source in (input_sources(None) if text is None else ())
    )
    for line in (line for own in requests for line in texts(own, loaded)) if text is None else [text]:
        listed = _listed("next", loaded.complete(line, prefix, count), as_json)
        print(listed + "\n" * (text is None and not as_json), flush=True)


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

    print(
        printable("\n".join(_load(model, "lm").generate(prompt, count, seed, temperature, top_k, max_words)))
    )


@app.command()
def similar(model: Vectors, word: str, count: Count = 10, as_json: Json = False) -> None:
    """List the words nearest to a word or a phrase, with their cosines."""
    print(_listed("neighbours", _load(model, "embed").similar(word, count), as_json))


@app.command()
def analogy(model: Vectors, a: str, b: str, c: str, count: Count = 5, as_json: Json = False) -> None:
    """A is to B as C is to what? For example: man king woman."""
    print(_listed("answers", _load(model, "embed").analogy(a, b, c, count), as_json))


@app.command()
def export(
    model: Annotated[Path, Argument(help="A language model or an embedding.")],
    file: Annotated[
        Path, Argument(help="The file to write, such as model.arpa, vectors.vec or vectors.bin.")
    ],
    format: Annotated[str | None, Option(help="For vectors: word2vec, word2vec-binary or glove.")] = None,
) -> None:
    """Write a language model as an ARPA file, or an embedding as a vector file, for other tools."""
    from baseliner.data.model_files import job_of_file
    from baseliner.tasks.jobs import job_of

    loaded, job = _load(model, "lm", "embed"), job_of(model)
    if file.exists() and job_of_file(file) != job:
        raise InputError(
            f"{file} exists and is not {'an ARPA' if job == 'lm' else 'a vector'} file. Give another name."
        )
    if job == "lm":
        loaded.save_arpa(file)
    else:
        loaded.save_vectors(file, format)
    print(f"Wrote {file}", file=sys.stderr)
