"""A corpus of labelled documents, from tables of any format."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from baseliner.data.columns import LABEL_NAMES, TEXT_NAMES, text_and_label
from baseliner.data.corpus import (
    GIVEN,
    ITEMS,
    ORIGIN,
    READING,
    group_codes,
    refuse_long_texts,
    repeated,
    row_numbers,
    write_texts,
)
from baseliner.data.labels import Spellings
from baseliner.data.limits import MOST_CLASSES
from baseliner.data.readers.table import Layout, Table, plain_name
from baseliner.data.readers.tables import read_tables
from baseliner.data.source import Source
from baseliner.nlp.errors import InputError
from baseliner.nlp.options import Several
from baseliner.nlp.storage import write_json
from baseliner.nlp.text.strings import sorted_codes


class Reading(Layout):
    """Which columns to read."""

    text: str | None = None
    label: str | None = None
    group: str | None = None
    predictions: Several[str] = ()
    """Columns that hold other systems' answers."""
    merge_labels: bool = True
    """Join labels that differ only in case, spacing or a final full stop."""


Columns = Callable[[Table, list[int]], tuple[pa.ChunkedArray, pa.Array]]
"""From a table, and the columns that have another job, to its texts and its labels."""


def one_text(
    text_name: str | None, label_name: str | None, table: Table, taken: list[int]
) -> tuple[pa.ChunkedArray, pa.Array]:
    text, label = text_and_label(table, text_name, label_name, taken)
    if not table.files:
        table.notes.append(f"text from '{table.names[text]}', labels from '{table.names[label]}'")
    return table.trimmed(text), table.text(label)


def _rows(table: Table, reading: Reading, columns: Columns, test: bool, scored: bool) -> pa.Table:
    """The wanted columns of one table. Answers are needed only for rows that can be scored."""
    size = len(table.places)
    if not size:
        raise InputError(f"{table.source} has no rows below its header.")
    others = {f"given {name}": table.find(name, "--predictions") for name in reading.predictions if scored}
    if reading.group and not test:
        others["group"] = table.find(reading.group, "--group")
    texts, labels = columns(table, list(others.values()))
    nothing = repeated("", size).cast(pa.large_string())
    optional = ["group", *(f"given {name}" for name in reading.predictions)]
    return pa.table(
        {
            "file": pa.array(table.files).dictionary_encode()
            if table.files
            else repeated(table.source, size),
            "unit": repeated(table.unit, size),
            "place": np.asarray(table.places, np.int64),
            "test": np.full(size, test),
            "text": texts,
            "written": labels,
            **{name: table.text(others[name]) if name in others else nothing for name in optional},
        }
    )


def read_rows(
    sources: Sequence[Source],
    tests: Sequence[Source],
    reading: Reading,
    columns: Columns,
    names: Sequence[str] = (),
) -> tuple[pa.Table, list[str]]:
    """(all the rows, what was inferred about each file). `names` help to find the header."""
    named = [name for name in (reading.text, reading.label, reading.group, *reading.predictions) if name]
    expected = {
        *names,
        *TEXT_NAMES,
        *LABEL_NAMES,
        *(plain_name(name) for name in named if not name.isdecimal()),
    }
    parts, notes = [], []
    for source, test in [*((source, False) for source in sources), *((source, True) for source in tests)]:
        for table in read_tables(source, reading, expected):
            parts.append(_rows(table, reading, columns, test, scored=test or not tests))
            notes.append(f"{table.source}: {len(table.places):,} rows; {'; '.join(table.notes)}")
    return pa.concat_tables(parts), notes


def write_corpus(
    read: tuple[pa.Table, list[str]],
    reading: Reading,
    out: Path,
    finish: Callable[[dict[str, Any], list[str]], None],
) -> None:
    """Rows without a text or a label are dropped, and stay on record in `origin`.

    `finish` sees the items' columns and the classes, and may change the columns or refuse them.
    """
    import pyarrow.compute as pc

    texts, notes = read[0].select(["text"]), read[1]
    rows = read[0].drop(["text"]).unify_dictionaries().combine_chunks()
    written, test = rows["written"].chunk(0), rows["test"].to_numpy()
    spellings = Spellings(written, reading.merge_labels)
    labels = spellings.mend(written)
    length = pc.binary_length(texts["text"]).to_numpy()
    refuse_long_texts(rows, length)
    kept = (length > 0) & (np.asarray(pc.binary_length(labels)) > 0)
    items = {"row": row_numbers(test)[kept], "test": test[kept], "label": labels.filter(kept)}
    items["stratum"], classes = sorted_codes(items["label"])
    finish(items, classes)
    if reading.group:
        items["group"] = group_codes(rows["group"].chunk(0).filter(kept))
    given = {
        name: spellings.mend(rows[f"given {name}"].chunk(0)).filter(kept) for name in reading.predictions
    }
    origin = rows.select(["file", "unit", "place", "test", "written"])
    for name, column in {"label": labels, "length": length, "kept": kept}.items():
        origin = origin.append_column(name, [column])

    pq.write_table(pa.table(items), out / ITEMS)
    write_texts(texts if kept.all() else texts.filter(kept), out)
    pq.write_table(pa.table(given), out / GIVEN)
    pq.write_table(origin, out / ORIGIN)
    write_json(out / READING, notes)


def ingest_labelled(sources: Sequence[Source], tests: Sequence[Source], reading: Reading, out: Path) -> None:
    def limit(items: dict[str, Any], classes: list[str]) -> None:
        if len(classes) > MOST_CLASSES:
            raise InputError(
                f"{sources[0].name} has {len(classes):,} classes, which is over the limit of "
                f"{MOST_CLASSES:,}. Check that --label names the right column."
            )

    columns = partial(one_text, reading.text, reading.label)
    write_corpus(read_rows(sources, tests, reading, columns), reading, out, limit)
