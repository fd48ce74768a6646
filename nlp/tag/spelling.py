"""What a word's spelling says about it, as one row of keys for each distinct word."""

import numpy as np
import pyarrow as pa

from baseliner.nlp.kernel import Array, kernel, step
from baseliner.nlp.keys import hash_bytes, mix
from baseliner.nlp.text.characters import DIGIT, LETTER, MARK, PUNCTUATION, SPACELESS, character_kinds, decode
from baseliner.nlp.text.strings import buffers

LONGEST_AFFIX = 5
FORM, LOWER, SHAPE, CASE, LENGTH, PREFIX = range(6)
SUFFIX = PREFIX + LONGEST_AFFIX
ATTRIBUTES = SUFFIX + LONGEST_AFFIX
"""PREFIX + n and SUFFIX + n hold n + 1 lower-case characters. SHAPE is `Xx-9` for `Covid-19`.

The bits of CASE, from the lowest: a first capital, a later one, a small letter, a digit, a hyphen, a sign.
"""


@step
def _describe_shape(row: Array, data: Array, span: Array, lowered: Array, at: Array, kinds: Array) -> None:
    """A character is a capital if lowering changed it."""
    i, j, shape, previous, seen, length = span[0], at[0], np.uint64(0), -1, 0, 0
    while i < span[1]:
        point, i = decode(data, i, span[1])
        small, j = decode(lowered, j, at[1])
        kind = kinds[point]
        if point != small:
            sign, seen = 88, seen | (2 if length else 1)
        elif kind == LETTER or kind == MARK or kind == SPACELESS:
            sign, seen = 120, seen | 4
        elif kind == DIGIT:
            sign, seen = 57, seen | 8
        else:
            sign = point if point < 128 else 128 + (kind == PUNCTUATION)
            seen |= 16 if point == 45 else 32
        if sign != previous:
            shape, previous = mix(shape, np.uint64(sign)), sign
        length += 1
    row[SHAPE], row[CASE], row[LENGTH] = shape, seen, min(length, 10)


@step
def _describe_affixes(row: Array, lowered: Array, start: int, stop: int) -> None:
    head, tail = start, stop
    for n in range(LONGEST_AFFIX):
        head, tail = min(decode(lowered, head, stop)[1], stop), max(tail - 1, start)
        while tail > start and lowered[tail] & 0xC0 == 0x80:
            tail -= 1
        row[PREFIX + n], row[SUFFIX + n] = (
            hash_bytes(lowered, start, head, 0),
            hash_bytes(lowered, tail, stop, 0),
        )


@kernel
def _describe(data: Array, offsets: Array, lowered: Array, ends: Array, kinds: Array) -> Array:
    rows = np.empty((len(offsets) - 1, ATTRIBUTES), np.uint64)
    for word in range(len(rows)):
        rows[word, FORM] = hash_bytes(data, offsets[word], offsets[word + 1], 0)
        rows[word, LOWER] = hash_bytes(lowered, ends[word], ends[word + 1], 0)
        _describe_shape(rows[word], data, offsets[word : word + 2], lowered, ends[word : word + 2], kinds)
        _describe_affixes(rows[word], lowered, ends[word], ends[word + 1])
    return rows


def spelling(words: pa.LargeStringArray) -> Array:
    """uint64, words x ATTRIBUTES."""
    import pyarrow.compute as pc

    return _describe(*buffers(words), *buffers(pc.utf8_lower(words)), character_kinds())
