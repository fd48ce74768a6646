"""Any file of tokenised sentences, and telling one from other corpora."""

import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from baseliner.data.labels import COLOUR_CODE
from baseliner.data.readers.binary import class_names
from baseliner.data.readers.conll import (
    TAG_NAMES,
    TOKEN_NAMES,
    Tagged,
    looks_like_columns,
    looks_slashed,
    read_conll,
    read_slashed,
)
from baseliner.data.readers.decode import decode, with_line_feeds
from baseliner.data.readers.table import Layout, Table, cell_text, plain_name
from baseliner.data.readers.tables import TABLE_SUFFIXES, read_table
from baseliner.data.source import Source
from baseliner.nlp.errors import InputError
from baseliner.nlp.text.strings import as_lists

CONLL_SUFFIXES = {
    ".conllu",
    ".conllup",
    ".conll",
    ".conllx",
    ".iob",
    ".iob1",
    ".iob2",
    ".bio",
    ".bioes",
    ".bilou",
}
_JSON_START = re.compile(r'\s*\[?\s*\{\s*"')


def holds_tagged(path: Path) -> bool:
    """Whether a file's name or beginning shows tagged sentences."""
    source = Source.head(path)
    if source.suffix in CONLL_SUFFIXES:
        return True
    if source.suffix == ".parquet":
        try:
            listed = [
                field.name for field in pq.read_schema(source.name) if hasattr(field.type, "value_field")
            ]
        except pa.ArrowException, OSError:
            return False
    else:
        # Structure is in ASCII, whatever the encoding and wherever the head was cut.
        head = with_line_feeds(
            source.raw.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").decode("ascii", "replace")
        )
        if not _JSON_START.match(head):
            plain = source.suffix not in TABLE_SUFFIXES - {".tsv", ".tab"} and "__label__" not in head
            return plain and (looks_slashed(head) or looks_like_columns(head))
        listed = re.findall(r'"([^"\\]{1,40})"\s*:\s*\[', head)
    names = {plain_name(name) for name in listed}
    return len(names) > 1 and bool(names & set(TOKEN_NAMES))


def lists_of(table: Table, column: int) -> pa.LargeListArray:
    """One column as lists of strings. A text counts as the list of its words, and a missing cell is empty."""
    cells = table.columns[column]
    if isinstance(cells, pa.Array | pa.ChunkedArray):
        if hasattr(cells.type, "value_field") and not pa.types.is_nested(cells.type.value_type):
            return as_lists(cells)
        cells = cells.to_pylist()
    lists = []
    try:
        for cell in cells:
            if isinstance(cell, str) and re.match(r"""\[['"].*['"]\]$""", cell, re.DOTALL):
                raise TypeError
            items = cell if isinstance(cell, list) else (cell_text(cell) or "").split()
            lists.append([item if type(item) is str else cell_text(item) for item in items])
    except TypeError:
        raise InputError(
            f"{table.where(len(lists))}: '{table.names[column]}' should hold a list of texts. "
            "Lists that were printed into a CSV file cannot be read: save it as JSON Lines or Parquet."
        ) from None
    return as_lists(lists)


def read_sentences(source: Source, layout: Layout) -> Tagged:
    data = source.content()
    if source.suffix not in TABLE_SUFFIXES - {".tsv", ".tab"} and not data.startswith(b"PAR1"):
        text, encoding = decode(data, source.name, layout.encoding)
        text = COLOUR_CODE.sub("", with_line_feeds(text))
        first_row = [plain_name(cell) for cell in text[:200].partition("\n")[0].split("\t")]
        if not _JSON_START.match(text[:4096]) and not {"tokens", "tags"} <= set(first_row):
            tagged = (read_slashed if looks_slashed(text[:65536]) else read_conll)(source.name, text)
            tagged.notes.insert(0, encoding)
            return tagged
    table = read_table(source, layout, {*TOKEN_NAMES, *TAG_NAMES})
    for name, classes in class_names(data).items():
        for column in table.matching([plain_name(name)]):
            codes = lists_of(table, column)
            numbers = pa.array(np.arange(len(classes)).astype(str), pa.large_string())
            table.columns[column] = _named(codes, numbers, classes)
    return Tagged(**vars(table))


def _named(codes: pa.LargeListArray, numbers: pa.Array, classes: list[str]) -> pa.LargeListArray:
    import pyarrow.compute as pc

    return pa.LargeListArray.from_arrays(
        codes.offsets, pa.array(classes).take(pc.index_in(codes.values, numbers))
    )
