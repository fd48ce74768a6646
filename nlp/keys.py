"""64-bit keys for words, n-grams and documents, and the hash table that numbers them.

A term is known by its key alone, so shards and saved models agree without sharing strings. Among ten
million terms the chance of any collision is 3 in a million. Saved models hold keys: changing how they
are made changes the model format.
"""

import numpy as np

from baseliner.nlp.kernel import Array, kernel, step


@step
def mix(key: np.uint64, other: np.uint64) -> np.uint64:
    """The key of `key` followed by `other`. For random bits, `key` is the counter and `other` the seed."""
    mixed = (key ^ (key >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9) + other
    mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> np.uint64(31))


@step
def hash_bytes(data: Array, start: int, stop: int, salt: int) -> np.uint64:
    """The key of `data[start:stop]`, packed eight bytes at a time."""
    key = np.uint64(salt) * np.uint64(0x100000000) + np.uint64(stop - start)
    packed = np.uint64(0)
    for i in range(start, stop):
        packed = (packed << np.uint64(8)) | np.uint64(data[np.uint64(i)])
        if (i - start) & 7 == 7:
            key, packed = mix(key, packed), np.uint64(0)
    return mix(key, packed)


@kernel
def hash_strings(data: Array, offsets: Array, salt: int) -> Array:
    """One key for each string of an Arrow buffer; `salt` keeps kinds of term apart."""
    keys = np.empty(len(offsets) - 1, np.uint64)
    for i in range(len(keys)):
        keys[i] = hash_bytes(data, offsets[i], offsets[i + 1], salt)
    return keys


@kernel
def hash_sequences(ids: Array, offsets: Array, id_keys: Array) -> Array:
    """One key for each row of ids."""
    keys = np.empty(len(offsets) - 1, np.uint64)
    for row in range(len(keys)):
        key = np.uint64(1)
        for i in range(offsets[row], offsets[row + 1]):
            key = mix(key, id_keys[ids[i]])
        keys[row] = key
    return keys


@step
def slot_of(table: Array, key: np.uint64) -> np.uint64:
    """Where `key` is, or would go. Rows of `table` are (key, position + 1), and 0 marks a free one."""
    mask = np.uint64(len(table) - 1)
    slot = key & mask
    while table[slot, 1] != 0 and table[slot, 0] != key:
        slot = (slot + np.uint64(1)) & mask
    return slot


@kernel
def _insert(table: Array, keys: Array) -> None:
    for i in range(len(keys)):
        slot = slot_of(table, keys[i])
        table[slot, 0], table[slot, 1] = keys[i], i + 1


def table_of(keys: Array, room: int) -> Array:
    """A table from distinct `keys` to their positions that stays half empty up to `room` keys."""
    table = np.zeros((1 << (2 * room + 15).bit_length(), 2), np.uint64)
    _insert(table, keys)
    return table


@kernel
def find(table: Array, keys: Array) -> Array:
    """The position of each key, or -1."""
    positions = np.empty(len(keys), np.int32)
    for i in range(len(keys)):
        positions[i] = np.int64(table[slot_of(table, keys[i]), 1]) - 1
    return positions


@kernel
def _number_until_full(
    table: Array, keys: Array, ids: Array, first: Array, i: int, n: int, before: int
) -> tuple[int, int]:
    while i < len(keys) and 3 * n < 2 * len(table):
        slot = slot_of(table, keys[i])
        if table[slot, 1] == 0:
            first[n - before] = i
            n += 1
            table[slot, 0], table[slot, 1] = keys[i], n
        ids[i] = np.int64(table[slot, 1]) - 1
        i += 1
    return i, n


@kernel
def _widened(table: Array, wider: Array) -> Array:
    for old in range(len(table)):
        if table[old, 1]:
            slot = slot_of(wider, table[old, 0])
            wider[slot, 0], wider[slot, 1] = table[old, 0], table[old, 1]
    return wider


class Numbering:
    """Numbers keys in order of first appearance, over any number of calls."""

    def __init__(self, expected: int) -> None:
        self.size, self._table = 0, table_of(np.empty(0, np.uint64), expected)

    def add(self, keys: Array) -> tuple[Array, Array]:
        """(the id of each key, the first position of each new id)"""
        ids, first = np.empty(len(keys), np.int32), np.empty(len(keys), np.int64)
        done, before = 0, self.size
        while done < len(keys):
            if 3 * self.size >= 2 * len(self._table):
                self._table = _widened(self._table, np.zeros((2 * len(self._table), 2), np.uint64))
            done, self.size = _number_until_full(self._table, keys, ids, first, done, self.size, before)
        return ids, first[: self.size - before].copy()


def number(keys: Array, expected: int = 1024) -> tuple[Array, Array]:
    """Number `keys` in order of first appearance: (the id of each key, the first position of each id)."""
    return Numbering(expected).add(keys)


def merge(parts: list[Array]) -> tuple[list[Array], Array]:
    """Number the distinct keys of several shards together: (each shard's new ids, first positions)."""
    keys = np.concatenate(parts)
    if len(parts) == 1:
        return [np.arange(len(keys), dtype=np.int32)], np.arange(len(keys))
    ids, first = number(keys, len(keys) // 2)
    return np.split(ids, np.cumsum([len(part) for part in parts[:-1]])), first
