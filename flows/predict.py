"""`baseliner predict`: one JSON object for each input line, in order."""

import sys
from collections.abc import Iterator
from pathlib import Path

import orjson

from baseliner.data import outputs
from baseliner.data.inputs import Request
from baseliner.data.source import Source
from baseliner.nlp.errors import unknown
from baseliner.tasks.jobs import job_of, load_model, part_of

_BATCH = 20_000


def input_sources(path: Path | None) -> Iterator[Source]:
    """The file, or standard input. Someone who types gets an answer after each line."""
    if path and str(path) != "-":
        return iter([Source.read(path)])
    chunks = sys.stdin.buffer if sys.stdin.isatty() else [sys.stdin.buffer.read()]
    return (Source("standard input", chunk) for chunk in chunks)


def predict(
    folder: Path, path: Path | None, column: str | None, encoding: str | None, pretokenized: bool, form: str
) -> None:
    job = job_of(folder)
    if form not in (forms := outputs.FORMATS.get(job, ["json"])):
        raise unknown(f"format for a {job} model:", form, forms)
    model, read = load_model(folder), part_of(job, "inputs")
    for source in input_sources(path):
        items = read(request := Request(source, column, encoding, pretokenized), model)
        if form == "json":
            batches = (model.records(items[start : start + _BATCH]) for start in range(0, len(items), _BATCH))
            written = (b"".join(orjson.dumps(own) + b"\n" for own in records) for records in batches)
        elif form == "brackets":
            written = (f"{tree}\n".encode() for tree in model.predict(items))
        else:
            written = (outputs.as_conllu(model.records(own), request).encode() for own in [items])
        for part in written:
            sys.stdout.buffer.write(part)
            sys.stdout.buffer.flush()
