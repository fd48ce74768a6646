"""`baseliner predict`: one JSON object for each input line, in order."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

from baseliner.data.readers.decode import decode, lines_of
from baseliner.data.source import Source
from baseliner.tasks.jobs import load_model

_BATCH = 20_000


def _table_texts(source: Source, column: str | None, encoding: str | None) -> Any:
    from baseliner.data.columns import LABEL_NAMES, TEXT_NAMES, text_column
    from baseliner.data.readers.table import Layout, plain_name
    from baseliner.data.readers.tables import read_table

    table = read_table(
        source, Layout(encoding=encoding), {*TEXT_NAMES, *LABEL_NAMES, plain_name(column or "text")}
    )
    return table.text(text_column(table, column))


def _batches(path: Path | None, column: str | None, encoding: str | None) -> Iterator[Any]:
    from baseliner.data.readers.tables import TABLE_SUFFIXES

    piped = path is None or str(path) == "-"
    if piped and sys.stdin.isatty():
        yield from ([line] for line in sys.stdin)
        return
    source = Source("standard input", sys.stdin.buffer.read()) if path is None or piped else Source.read(path)
    if column or source.suffix in TABLE_SUFFIXES:
        texts = _table_texts(source, column, encoding)
    else:
        texts = lines_of(decode(source.content(), source.name, encoding)[0])
    yield from (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))


def predict(model: Path, path: Path | None, column: str | None, encoding: str | None) -> None:
    predictor = load_model(model)
    for texts in _batches(path, column, encoding):
        lines = (
            orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE) for record in predictor.records(texts)
        )
        sys.stdout.buffer.write(b"".join(lines))
        sys.stdout.buffer.flush()
