"""What makes a sentence's heads a tree."""

import numpy as np

from baseliner.nlp.kernel import Array, kernel

LONGEST = 1000
"""Words in a training sentence. The graph parsers take a longer one in parts of this size."""
OUT_OF_RANGE, CYCLE, SECOND_ROOT = 1, 2, 3


@kernel
def faults(heads: Array, offsets: Array) -> Array:
    """For each word, what is wrong at it, or 0. A cycle is marked once."""
    found, walked = np.zeros(len(heads), np.int8), np.full(len(heads), -1, np.int64)
    for row in range(len(offsets) - 1):
        start, stop, roots = offsets[row], offsets[row + 1], 0
        for word in range(start, stop):
            roots += heads[word] == 0
            if not 0 <= heads[word] <= stop - start:
                found[word] = OUT_OF_RANGE
            elif heads[word] == 0 and roots > 1:
                found[word] = SECOND_ROOT
        for word in range(start, stop):
            at = word
            while walked[at] < 0 and 0 < heads[at] <= stop - start:
                walked[at], at = word, start + heads[at] - 1
            if walked[at] == word:
                found[at] = CYCLE
    return found


@kernel
def crossing(heads: Array, offsets: Array) -> Array:
    """Whether each tree has arcs that cross, the one from the root included."""
    found = np.zeros(len(offsets) - 1, np.bool_)
    for row in range(len(found)):
        own = heads[offsets[row] : offsets[row + 1]]
        for word in range(1, len(own) + 1):
            left, right = min(word, own[word - 1]), max(word, own[word - 1])
            for inner in range(left + 1, right):
                found[row] |= not left <= own[inner - 1] <= right
    return found


def places(offsets: Array) -> Array:
    """Each word's own number in its sentence."""
    return np.arange(offsets[-1]) - np.repeat(offsets[:-1], np.diff(offsets)) + 1
