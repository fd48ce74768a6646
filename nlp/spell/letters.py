"""Words as small numbers, one for each letter."""

from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from baseliner.nlp.kernel import Array
from baseliner.nlp.text.strings import buffers
from baseliner.nlp.threads import offsets_of

BORDER, OTHER, FIRST_LETTER = range(3)
LONGEST = 63
"""A longer word is neither corrected nor suggested."""


class Spelled(NamedTuple):
    """Word i is codes[offsets[i]:offsets[i + 1]]."""

    codes: Array
    offsets: Array


def _code_points(words: pa.LargeStringArray) -> Array:
    data, offsets = buffers(words)
    return np.frombuffer(data[offsets[0] : offsets[-1]].tobytes().decode().encode("utf-32-le"), "<u4")


class Alphabet:
    """Letters, commonest first."""

    def __init__(self, letters: str) -> None:
        self.letters = letters

    def __len__(self) -> int:
        return FIRST_LETTER + len(self.letters)

    @classmethod
    def of(cls, words: pa.LargeStringArray) -> Self:
        counts = np.bincount(_code_points(words))
        used = np.flatnonzero(counts)
        return cls("".join(map(chr, used[np.argsort(-counts[used], kind="stable")])))

    @cached_property
    def _codes(self) -> Array:
        codes = np.full(max(map(ord, self.letters), default=0) + 2, OTHER, np.uint32)
        codes[list(map(ord, self.letters))] = range(FIRST_LETTER, len(self))
        return codes

    def spell(self, words: pa.LargeStringArray) -> Spelled:
        import pyarrow.compute as pc

        codes = self._codes.take(_code_points(words), mode="clip")
        return Spelled(codes, offsets_of(np.asarray(pc.utf8_length(words))))
