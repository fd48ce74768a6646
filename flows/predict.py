"""`baseliner predict`: one JSON object for each input line, in order."""

import sys
from collections.abc import Iterator
from pathlib import Path

import orjson

from baseliner.data.inputs import Request
from baseliner.data.source import Source
from baseliner.tasks.jobs import job_of, load_model, part_of

_BATCH = 20_000


def input_sources(path: Path | None) -> Iterator[Source]:
    """The file, or standard input. Someone who types gets an answer after each line."""
    if path and str(path) != "-":
        return iter([Source.read(path)])
    chunks = sys.stdin.buffer if sys.stdin.isatty() else [sys.stdin.buffer.read()]
    return (Source("standard input", chunk) for chunk in chunks)


def predict(
    folder: Path, path: Path | None, column: str | None, encoding: str | None, pretokenized: bool
) -> None:
    model, read = load_model(folder), part_of(job_of(folder), "inputs")
    for source in input_sources(path):
        items = read(Request(source, column, encoding, pretokenized), model)
        for start in range(0, len(items), _BATCH):
            records = model.records(items[start : start + _BATCH])
            sys.stdout.buffer.write(b"".join(orjson.dumps(own) + b"\n" for own in records))
            sys.stdout.buffer.flush()
