"""A large delimited file is read in pieces, since its cells as Python strings take several times its size."""

from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa

from baseliner.data.readers.table import Table
from baseliner.nlp.errors import InputError

PIECE_BYTES = 1 << 24


def _cuts(data: bytes) -> Iterator[int]:
    """Line ends that are not inside quotes, about a piece apart."""
    start = stop = quotes = 0
    while end := data.find(b"\n", max(stop, start + PIECE_BYTES), len(data) - PIECE_BYTES // 2) + 1:
        quotes, stop = quotes + data.count(b'"', stop, end), end
        if quotes % 2 == 0 or stop > start + 2 * PIECE_BYTES:
            yield (start := stop)
            quotes = 0
    yield len(data)


def read_in_pieces(data: bytes, read: Callable[[bytes], Table]) -> Table | None:
    """None unless every piece, under the file's header, is read alike: then the whole must decide."""
    tables: list[Table] = []
    header, start, lines = b"", 0, 0
    for stop in _cuts(data):
        try:
            table = read(header + data[start:stop])
        except InputError:
            return None
        table.columns = [table.text(column) for column in range(len(table.names))]
        table.places = np.array(table.places) + lines - bool(header)
        tables.append(table)
        notes = [
            [note for note in own.notes if not note.endswith("passed over")] for own in (table, tables[0])
        ]
        is_plain = "separated by" in "".join(table.notes) and b"\0" not in data[:4096]  # not UTF-16
        if table.names != tables[0].names or notes[0] != notes[1] or not is_plain:
            return None
        header = b"" if "no header" in table.notes else data[: data.find(b"\n") + 1]
        feeds, returns, both = (data.count(end, start, stop) for end in (b"\n", b"\r", b"\r\n"))
        start, lines = stop, lines + feeds + returns - both
    columns = [pa.chunked_array(own) for own in zip(*(table.columns for table in tables), strict=True)]
    passed = [note for table in tables for note in table.notes if note not in notes[0]]
    return Table(
        table.source,
        table.names,
        columns,
        np.concatenate([own.places for own in tables]),
        notes=notes[0] + passed,
    )
