"""The files of an ingested corpus that every job shares.

items.parquet   one row for each item kept: `row`, `test`, `stratum`, and `group` if the user gave groups,
                or `document` if the files mark documents
texts.parquet   the same rows: what preprocessing reads
given.parquet   the same rows: a column of answers for each outside system
origin.parquet  one row for each row read, dropped ones too: `file`, `unit`, `place`, `kept`
reading.json    what was inferred about each file
"""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from baseliner.data.labels import Spellings
from baseliner.data.limits import LONGEST_DOCUMENT, refuse_long
from baseliner.nlp.kernel import Array
from baseliner.nlp.spill import Cells
from baseliner.nlp.text.strings import sorted_codes
from baseliner.nlp.threads import offsets_of

ITEMS, TEXTS, GIVEN, ORIGIN, READING = (
    *("items.parquet", "texts.parquet", "given.parquet", "origin.parquet", "reading.json"),
)

SHARD_BYTES = 1 << 25


def read_parquet(path: Path, columns: list[str] | None = None) -> pa.Table:
    return pq.ParquetFile(path).read(columns).combine_chunks()


def refuse_long_texts(rows: pa.Table, lengths: Array) -> None:
    """`rows` has the columns of `origin`."""

    def where(row: int) -> str:
        return _place(rows.select(["file", "unit", "place"]).slice(row, 1).to_pylist()[0])

    refuse_long(lengths, LONGEST_DOCUMENT, "text", "bytes", where, "Split it into shorter ones.")


def _place(row: dict[str, Any]) -> str:
    return "{file}, {unit} {place}".format(**row) if row["place"] else row["file"]


def write_texts(texts: pa.Table, out: Path) -> None:
    """In row groups of about `SHARD_BYTES`, which are the shards of preprocessing."""
    rows = max(1, len(texts) * SHARD_BYTES // max(texts.nbytes, 1))
    pq.write_table(texts, out / TEXTS, min(rows, 1 << 26), use_dictionary=False, write_statistics=False)


def numbers(table: pa.Table, column: str) -> Array:
    """A writable copy, as the kernels expect."""
    return np.array(table[column].to_numpy())


def listed_numbers(table: pa.Table, column: str) -> tuple[Array, Array]:
    """(all the values of a column of lists, the offsets of the lists)"""
    lists = table[column].combine_chunks()
    return np.array(lists.flatten()), offsets_of(np.asarray(lists.value_lengths()))


def repeated(value: str, times: int) -> pa.DictionaryArray:
    return pa.DictionaryArray.from_arrays(np.zeros(times, np.int32), pa.array([value], pa.string()))


def row_numbers(test: Array) -> Array:
    """In input order from 0. A test file's rows count from 0 again."""
    return np.arange(len(test)) - test * np.sum(~test)


def group_codes(groups: pa.Array) -> Array:
    """A code for each row's group, and -1 where it has none."""
    codes, names = sorted_codes(Spellings(groups).mend(groups))
    return np.where((codes == 0) & (names[:1] == [""]), -1, codes)


class Corpus:
    """An ingested corpus. Each file is read when first needed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def items(self) -> pa.Table:
        return read_parquet(self.folder / ITEMS)

    @cached_property
    def texts(self) -> pa.Table:
        return read_parquet(self.folder / TEXTS)

    def texts_at(self, items: Sequence[int] | Array) -> list[Any]:
        """The texts of a few items, without reading all the others."""
        return Cells(self.folder / TEXTS).at(items)

    @cached_property
    def given(self) -> pa.Table:
        return read_parquet(self.folder / GIVEN)

    @cached_property
    def origin(self) -> pa.Table:
        return read_parquet(self.folder / ORIGIN)

    @cached_property
    def files(self) -> list[str]:
        return self.origin["file"].chunk(0).dictionary.to_pylist()

    @cached_property
    def kept(self) -> Array:
        """The row of `origin` that each item came from."""
        return np.flatnonzero(numbers(self.origin, "kept"))

    def lighten(self) -> None:
        """Let go of what only checks and reports read."""
        for name in ("origin", "kept"):
            vars(self).pop(name, None)

    def where_read(self, rows: Sequence[int] | Array, places: Sequence[int] = ()) -> list[str]:
        """Rows of `origin`, as a person would look them up; `places` may point further into them."""
        found = self.origin.select(["file", "unit", "place"]).take(np.asarray(rows, np.int64)).to_pylist()
        for row, place in zip(found, places, strict=False):
            row["place"] = place
        distinct = len(self.files) < 100 and len({Path(file).name for file in self.files}) == len(self.files)
        for row in found if distinct else ():
            row["file"] = Path(row["file"]).name
        return list(map(_place, found))

    def where(self, items: Sequence[int] | Array, places: Sequence[int] = ()) -> list[str]:
        return self.where_read(self.kept[np.asarray(items, np.int64)], places)


def label_counts(corpus: Corpus) -> dict[str, Any]:
    codes, labels = sorted_codes(corpus.items["label"])
    return {"labels": dict(zip(labels, np.bincount(codes).tolist(), strict=True))}
