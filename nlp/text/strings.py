"""Arrow string arrays, as the kernels see them."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from baseliner.nlp.errors import InputError
from baseliner.nlp.kernel import Array
from baseliner.nlp.keys import find, hash_strings, number, table_of
from baseliner.nlp.threads import offsets_of

_LISTS = pa.large_list(pa.large_string())

Texts = Iterable[str] | Any
"""A list, NumPy array, pandas Series or Arrow array of strings."""


def as_strings(texts: Texts) -> pa.LargeStringArray:
    """`texts` as one Arrow array; a missing text becomes an empty one."""
    if isinstance(texts, str | bytes):
        raise InputError("Expected a list of texts, but got a single one: wrap it in a list.")
    shape: Any = getattr(texts, "shape", ())
    if len(shape) == 2:
        if shape[1] != 1:
            raise InputError(f"Expected one column of raw text, but got a table of {shape[1]} columns.")
        texts = np.asarray(texts)[:, 0]
    try:
        if not isinstance(texts, pa.Array | pa.ChunkedArray):
            texts = pa.array(texts, pa.large_string(), from_pandas=True)
        strings = texts.cast(pa.large_string())
    except (pa.ArrowException, UnicodeError) as error:
        raise InputError(f"Expected a list of texts: {error}.") from None
    if isinstance(strings, pa.ChunkedArray):
        strings = strings.combine_chunks()
    return strings.fill_null("") if strings.null_count else strings


def buffers(strings: pa.LargeStringArray) -> tuple[Array, Array]:
    """(UTF-8 bytes, offsets into them). The bytes are shared, and read-only."""
    _, offsets, data = strings.buffers()
    view = np.frombuffer(data or b"", np.uint8)
    view.flags.writeable = False
    return view, np.frombuffer(offsets, np.int64, len(strings) + 1, 8 * strings.offset).copy()


def from_buffers(data: Array, offsets: Array) -> pa.LargeStringArray:
    """The reverse of `buffers`. Raises ValueError if they are not strings."""
    strings = pa.Array.from_buffers(
        pa.large_string(), len(offsets) - 1, [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    )
    strings.validate(full=True)
    return strings


def packed(strings: pa.LargeStringArray, name: str) -> dict[str, Array]:
    """As arrays that a model folder can hold."""
    data, offsets = buffers(strings)
    return {name: data[offsets[0] : offsets[-1]], f"{name}_lengths": np.diff(offsets).astype(np.uint32)}


def unpacked(arrays: Mapping[str, Array], name: str) -> pa.LargeStringArray:
    return from_buffers(arrays[name], offsets_of(arrays[f"{name}_lengths"]))


def string_keys(strings: pa.LargeStringArray, salt: int = 0) -> Array:
    """The 64-bit key of each string."""
    return hash_strings(*buffers(strings), salt)


def sorted_codes(values: pa.Array | pa.ChunkedArray) -> tuple[Array, list[str]]:
    """(a code for each value, the distinct values in order)"""
    import pyarrow.compute as pc

    values = values.cast(pa.large_string())
    names = sorted(pc.unique(values).to_pylist())
    return np.array(pc.index_in(values, pa.array(names, pa.large_string())), np.int64), names


def as_lists(lists: Any) -> pa.LargeListArray:
    """Lists of strings as one Arrow array."""
    try:
        if not isinstance(lists, pa.Array | pa.ChunkedArray):
            if any(isinstance(own, str) for own in lists):  # Arrow would take it for a list of letters
                raise pa.ArrowTypeError("one is a plain text")
            return pa.array(lists, _LISTS)
        lists = lists.cast(_LISTS)
    except (pa.ArrowException, UnicodeError, TypeError) as error:
        raise InputError(f"Expected lists of texts: {error}.") from None
    return lists.combine_chunks() if isinstance(lists, pa.ChunkedArray) else lists


def flat(lists: pa.LargeListArray) -> tuple[pa.LargeStringArray, Array]:
    """(all the strings, the offsets of the lists). A missing list or string is an empty one."""
    lengths = lists.value_lengths()
    return as_strings(lists.flatten()), offsets_of(
        np.asarray(lengths.fill_null(0) if lists.null_count else lengths)
    )


class Lookup:
    """Finds a word as it is written, or else the first that differs from it only in case."""

    def __init__(self, words: pa.LargeStringArray) -> None:
        self.words, self._exact = words, table_of(string_keys(words), len(words))

    @cached_property
    def _caseless(self) -> tuple[Array, Array]:
        keys = _lower_keys(self.words)
        first = number(keys, len(keys))[1]
        return table_of(keys[first], len(first)), np.append(first, -1)

    def __call__(self, words: pa.LargeStringArray) -> Array:
        """The row of each, or -1."""
        rows = find(self._exact, string_keys(words))
        if len(missing := np.flatnonzero(rows < 0)):
            table, first = self._caseless
            rows[missing] = first[find(table, _lower_keys(words.take(missing)))]
        return rows


def _lower_keys(words: pa.LargeStringArray) -> Array:
    import pyarrow.compute as pc

    return string_keys(pc.utf8_lower(words))
