"""`baseliner predict`: one JSON object for each input line, in order."""

import sys
from pathlib import Path

import orjson

from baseliner.data.inputs import Request
from baseliner.data.source import Source
from baseliner.nlp.saved import describe_model
from baseliner.tasks.jobs import load_model, model_folder, part_of

_BATCH = 20_000


def predict(
    folder: Path, path: Path | None, column: str | None, encoding: str | None, pretokenized: bool
) -> None:
    model, read = load_model(folder), part_of(describe_model(model_folder(folder))["job"], "inputs")
    if path and str(path) != "-":
        sources = iter([Source.read(path)])
    else:  # someone who types gets an answer after each line
        chunks = sys.stdin.buffer if sys.stdin.isatty() else [sys.stdin.buffer.read()]
        sources = (Source("standard input", chunk) for chunk in chunks)
    for source in sources:
        items = read(Request(source, column, encoding, pretokenized), model)
        for start in range(0, len(items), _BATCH):
            records = model.records(items[start : start + _BATCH])
            sys.stdout.buffer.write(b"".join(orjson.dumps(own) + b"\n" for own in records))
            sys.stdout.buffer.flush()
