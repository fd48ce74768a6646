"""Vector files: word2vec's text and binary formats, and GloVe's text, which is word2vec's without the
header."""

import gzip
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import numpy as np
import pyarrow as pa

from baseliner.nlp.embed.vectors import Vectors
from baseliner.nlp.errors import InputError
from baseliner.nlp.kernel import Array
from baseliner.nlp.keys import number
from baseliner.nlp.storage import replacing
from baseliner.nlp.text.strings import as_strings, string_keys
from baseliner.nlp.threads import in_parallel

Format = Literal["word2vec", "word2vec-binary", "glove"]
_ROWS_AT_ONCE = 10_000
_HEADER = re.compile(r"\s*(\d{1,12})[ \t]+(\d{1,9})[ \t]*(?:\n|$)")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def _vectors(words: pa.LargeStringArray, matrix: Array, name: str) -> Vectors:
    """Of a word that is listed twice, the first vector counts."""
    if len(bad := np.flatnonzero(~np.isfinite(matrix).all(axis=1))):
        raise InputError(f"{name}: the vector of {words[bad[0]].as_py()[:40]!r} is not all finite numbers.")
    if not matrix.size:
        raise InputError(f"{name} holds no vectors.")
    first = number(string_keys(words), len(words))[1]
    return Vectors(words, matrix) if len(first) == len(words) else Vectors(words.take(first), matrix[first])


def is_binary(data: bytes) -> bool:
    """Whether a header is followed by a word and then something other than a line of that many numbers."""
    if not (header := _HEADER.match(data[:40].decode("latin-1"))):
        return False
    size = int(header[2])
    first = data[header.end() : header.end() + 1000 + 40 * size].lstrip(b"\r\n")
    vector = first.partition(b" ")[2]
    spelled = first.partition(b"\n")[0].decode("latin-1").split()[1:]
    numbers = sum(bool(_NUMBER.fullmatch(own)) for own in spelled)
    return numbers < size and not re.fullmatch(
        rb"[\t\r\n -~]*", vector[: 4 * size].partition(b"\n")[0] or b"\0"
    )


def parse_binary(data: bytes, name: str) -> Vectors:
    at = data.find(b"\n") + 1
    count, size = map(int, data[:at].split())
    words, parts = [], []
    for done in range(count):
        gap = data.find(b" ", at)
        if gap < 0 or gap + 1 + 4 * size > len(data):
            raise InputError(f"{name} is cut off: it promises {count:,} vectors, but holds {done:,}.")
        words.append(
            data[at:gap].lstrip(b"\n").decode(errors="replace")
        )  # word2vec cuts long words mid-letter
        at = gap + 1 + 4 * size
        parts.append(data[gap + 1 : at])
    if data[at:].strip():
        raise InputError(f"{name} goes on after the {count:,} vectors that it promises.")
    return _vectors(
        as_strings(words), np.frombuffer(bytearray().join(parts), "<f4").reshape(count, size), name
    )


def _parse_lines(lines: pa.Array, places: Array, size: int, name: str) -> tuple[pa.Array, Array]:
    """A word may hold spaces, as a few of GloVe's do, so numbers are counted from the right."""
    import pyarrow.compute as pc

    fields = pc.ascii_split_whitespace(lines, max_splits=size, reverse=True)
    words = pc.list_element(fields, 0)
    overlong = pc.match_substring_regex(words, rf"\s{_NUMBER.pattern}$")
    ragged = np.flatnonzero((np.asarray(fields.value_lengths()) != size + 1) | np.asarray(overlong))
    if not len(ragged):
        try:
            numbers = pc.list_slice(fields, 1).flatten().cast(pa.float32())
            return words, np.array(numbers).reshape(-1, size)
        except pa.ArrowInvalid:
            ragged = np.flatnonzero([not all(map(_NUMBER.fullmatch, own[1:])) for own in fields.to_pylist()])
    row = ragged[0] if len(ragged) else 0
    raise InputError(
        f"{name}, line {places[row]}: expected a word and {size} numbers, "
        f"but found {lines[row].as_py()[:60]!r}."
    )


def parse_text(text: str, name: str) -> Vectors:
    import pyarrow.compute as pc

    lines = pc.ascii_trim_whitespace(pc.split_pattern(as_strings([text]), "\n").values)
    places = np.flatnonzero(np.asarray(pc.binary_length(lines))) + 1
    if header := _HEADER.match(text):
        places, size = places[1:], int(header[2])
        if len(places) != int(header[1]):
            raise InputError(
                f"{name} promises {int(header[1]):,} vectors in its first line, but holds {len(places):,}."
            )
    else:
        widths = [len(own.split()) for own in lines.take(places[:25] - 1).to_pylist()]
        size = max(widths, key=widths.count, default=1) - 1
    if not len(places) or size < 1:
        raise InputError(f"{name} holds no vectors: expected a word and its numbers on each line.")
    parts = np.split(places, range(_ROWS_AT_ONCE, len(places), _ROWS_AT_ONCE))
    words, rows = zip(
        *in_parallel(lambda own: _parse_lines(lines.take(own - 1), own, size, name), parts), strict=True
    )
    return _vectors(pa.concat_arrays(words), np.concatenate(rows), name)


def written(vectors: Vectors, format: Format) -> Iterator[bytes]:
    import pyarrow.compute as pc

    if format != "glove":
        yield "{} {}\n".format(*vectors.matrix.shape).encode()
    for first in range(0, len(vectors), _ROWS_AT_ONCE):
        matrix, words = (
            vectors.matrix[first:][:_ROWS_AT_ONCE],
            vectors.words[first:][:_ROWS_AT_ONCE].to_pylist(),
        )
        if format == "word2vec-binary":
            rows = [own.tobytes() for own in matrix.astype("<f4")]
        else:
            digits = pa.array(matrix.ravel()).cast(pa.string())
            spelled = pc.binary_join(
                pa.ListArray.from_arrays(np.arange(len(matrix) + 1) * matrix.shape[1], digits), " "
            )
            rows = spelled.cast(pa.binary()).to_pylist()
        yield b"".join(b"%b %b\n" % (word.encode(), row) for word, row in zip(words, rows, strict=True))


def write_vectors(vectors: Vectors, path: Path, format: Format) -> None:
    import pyarrow.compute as pc

    if len(unfit := vectors.words.filter(pc.match_substring_regex(vectors.words, r"^$|[\s\v]"))):
        raise InputError(
            f"{unfit[0].as_py()[:40]!r} cannot be written to a vector file, where a space ends the word."
        )
    with replacing(path) as partial, partial.open("wb") as file:
        packing = path.suffix.lower() == ".gz"
        file.writelines(
            gzip.compress(part, 1, mtime=0) if packing else part for part in written(vectors, format)
        )
