"""A corpus of sentences without labels, from plain text or a table's column."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from baseliner.data.columns import LABEL_NAMES, TEXT_NAMES, text_column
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
from baseliner.data.readers.decode import decode, with_line_feeds
from baseliner.data.readers.prose import DESCRIBED, Lines, kind_of_lines, split_prose
from baseliner.data.readers.table import Layout, Table, plain_name
from baseliner.data.readers.tables import TABLE_SUFFIXES, read_table
from baseliner.data.source import Source
from baseliner.nlp.errors import InputError
from baseliner.nlp.kernel import Array
from baseliner.nlp.storage import write_json
from baseliner.nlp.text.strings import as_strings
from baseliner.nlp.threads import offsets_of

Part = tuple[pa.Table, str]
"""The rows of one file, and what was inferred about it."""


class PlainLayout(Layout):
    text: str | None = None
    group: str | None = None


class Reading(PlainLayout):
    lines: Lines | None = None
    """What a line holds; inferred unless given."""


def rows_of(
    source: str, unit: str, places: Sequence[int] | Array, texts: pa.Array, **more: pa.Array
) -> pa.Table:
    origin = {"file": repeated(source, len(texts)), "unit": repeated(unit, len(texts))}
    return pa.table({**origin, "place": np.asarray(places, np.int64), "text": texts, **more})


def table_of_texts(source: Source, reading: PlainLayout, test: bool) -> tuple[Table, int, list[int]] | None:
    """(the table, its column of texts, that of groups if any), or None for plain text."""
    if source.suffix not in TABLE_SUFFIXES and not (reading.text and not (test and source.suffix == ".txt")):
        if reading.group and not test:
            raise InputError(f"--group needs a table with that column, but {source.name} is plain text.")
        return None
    named = [plain_name(name) for name in (reading.text, reading.group) if name]
    table = read_table(source, reading, {*TEXT_NAMES, *LABEL_NAMES, *named})
    groups = [table.find(reading.group, "--group")] if reading.group and not test else []
    return table, text_column(table, reading.text, groups), groups


def _from_table(source: Source, reading: Reading, table: Table, column: int, groups: list[int]) -> Part:
    cells = table.text(column).to_pylist()
    text = with_line_feeds("\n\n".join(cells))
    kind = reading.lines or kind_of_lines(text)
    sentences, lines = split_prose(text, kind)
    firsts = 1 + offsets_of(
        np.array([with_line_feeds(cell + "\n").count("\n") + 1 for cell in cells], np.int64)
    )
    rows = np.searchsorted(firsts, lines, side="right") - 1
    empty = np.flatnonzero(
        np.bincount(rows, minlength=len(cells)) == 0
    )  # they stay, to be counted as dropped
    rows, texts = np.append(rows, empty), pa.concat_arrays([sentences, as_strings([""] * len(empty))])
    order = np.argsort(rows, kind="stable")
    more = {"group": table.text(groups[0]).take(rows[order])} if groups else {}
    notes = [*table.notes, f"text from '{table.names[column]}'", DESCRIBED[kind]]
    return rows_of(
        source.name, table.unit, np.array(table.places)[rows[order]], texts.take(order), **more
    ), "; ".join(notes)


def read_plain(source: Source, reading: Reading, test: bool = False) -> Part:
    if found := table_of_texts(source, reading, test):
        return _from_table(source, reading, *found)
    text, encoding = decode(source.content(), source.name, reading.encoding)
    text = with_line_feeds(text)
    kind = reading.lines or kind_of_lines(text)
    sentences, lines = split_prose(text, kind)
    return rows_of(source.name, "line", lines, sentences), f"{encoding}; {DESCRIBED[kind]}"


def files_of(sources: Sequence[Source]) -> Iterator[Source]:
    for source in sources:
        if not any(source.files()):
            raise InputError(f"There are no files in {source.name}.")
        yield from source.files()


def write_plain(training: Sequence[Part], testing: Sequence[Part], out: Path) -> None:
    """Rows without a text are dropped. Columns beyond those that `rows_of` always makes become the items'."""
    import pyarrow.compute as pc

    parts = [*training, *testing]
    rows = (
        pa.concat_tables([part for part, _ in parts], promote_options="default")
        .unify_dictionaries()
        .combine_chunks()
    )
    if not len(rows):
        raise InputError(
            f"There is no text in {', '.join(rows['file'].chunk(0).dictionary.to_pylist()[:3])}."
        )
    test = np.arange(len(rows)) >= sum(len(part) for part, _ in training)
    if testing and not test.any():
        raise InputError("The test data is empty.")
    length = pc.binary_length(rows["text"]).to_numpy()
    refuse_long_texts(rows, length)
    kept, origin = length > 0, rows.select(["file", "unit", "place"])
    used = rows.drop(origin.column_names).filter(kept) if not kept.all() else rows.drop(origin.column_names)
    items = {"row": row_numbers(test)[kept], "test": test[kept], "stratum": np.zeros(len(used), np.int64)}
    items |= {name: used[name] for name in used.column_names if name != "text"}
    if "group" in items:
        items["group"] = group_codes(as_strings(used["group"]))
    for name, column in {"test": test, "length": length, "kept": kept}.items():
        origin = origin.append_column(name, [column])
    pq.write_table(pa.table(items), out / ITEMS)
    write_texts(used.select(["text"]), out)
    pq.write_table(pa.table({}), out / GIVEN)
    pq.write_table(origin, out / ORIGIN)
    notes = [
        f"{part['file'].chunk(0).dictionary[0]}: {len(part):,} rows; {note}" for part, note in parts[:20]
    ]
    write_json(out / READING, notes + [f"and {len(parts) - 20:,} more files"] * (len(parts) > 20))


def ingest_plain(sources: Sequence[Source], tests: Sequence[Source], reading: Reading, out: Path) -> None:
    training = [read_plain(file, reading) for file in files_of(sources)]
    write_plain(training, [read_plain(file, reading, test=True) for file in files_of(tests)], out)
