"""How often two words of a sentence fall within a window of each other."""

from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from baseliner.nlp.embed.text import Text
from baseliner.nlp.kernel import Array, kernel
from baseliner.nlp.lanes import prefetch
from baseliner.nlp.threads import in_parallel, shards

Distance = Literal["flat", "ramp", "harmonic"]
FILE = "cooccurrences.parquet"
_SHARD_TOKENS = 1 << 18


@kernel
def _positions(ids: Array, offsets: Array, starts: Array) -> tuple[Array, Array]:
    """(the text with -1 around each sentence, the places in it in order of word)"""
    stream, places = np.full(len(ids) + len(offsets), -1, np.int32), np.empty(len(ids), np.int64)
    free = starts.copy()
    for row in range(len(offsets) - 1):
        for i in range(offsets[row], offsets[row + 1]):
            stream[i + row + 1], places[free[ids[i]]] = ids[i], i + row + 1
            free[ids[i]] += 1
    return stream, places


@kernel
def _count(stream: Array, places: Array, starts: Array, window: int) -> tuple[Array, Array]:
    """The rows of the words whose places begin at `starts`: (word and context, the three sums)."""
    last = stream[places[starts[-1] - 1]]
    most = min(2 * window * (starts[-1] - starts[0]), (last + 1) * (len(starts) - 1))
    pairs, values = np.empty((most, 2), np.uint32), np.empty((most, 3), np.float32)
    sums, n = np.zeros((last + 1, 3)), 0
    for turn in range(len(starts) - 1):
        word, first = stream[places[starts[turn]]], n
        for i in range(starts[turn], starts[turn + 1]):
            prefetch(stream, places[min(i + 8, len(places) - 1)])
            for side in (-1, 1):
                for distance in range(1, window + 1):
                    other = stream[places[i] + side * distance]
                    if other < 0:
                        break
                    if other <= word:
                        if sums[other, 0] == 0:
                            pairs[n, 0], pairs[n, 1] = word, other
                            n += 1
                        sums[other, 0] += 1
                        sums[other, 1] += window + 1 - distance
                        sums[other, 2] += 1 / distance
        for j in range(first, n):
            for kind in range(3):
                values[j, kind], sums[pairs[j, 1], kind] = sums[pairs[j, 1], kind], 0
    return pairs[:n].copy(), values[:n].copy()


class Cooccurrences(NamedTuple):
    """The lower triangle of a symmetric matrix, in order of `word`. At distance d a pair adds 1 to `flat`,
    window + 1 - d to `ramp`, and 1 / d to `harmonic`."""

    word: Array
    context: Array
    flat: Array
    ramp: Array
    harmonic: Array

    @classmethod
    def of(cls, text: Text, window: int) -> Self:
        starts = text.by_word()
        stream, places = _positions(text.ids, text.offsets, starts)
        parts = in_parallel(lambda own: _count(stream, places, own, window), shards(starts, _SHARD_TOKENS))
        columns = ((0, 0), (0, 1), (1, 0), (1, 1), (1, 2))
        return cls(*(np.concatenate([part[table][:, column] for part in parts]) for table, column in columns))

    def matrix(self, values: Array, size: int) -> Any:
        """The whole of it as a SciPy array, from one of the three sums."""
        from scipy.sparse import csr_array

        halved = np.where(self.word == self.context, values / 2, values)
        starts = np.searchsorted(self.word, np.arange(size + 1, dtype=np.uint32))
        starts = starts.astype(np.int32 if len(values) < 2**30 else np.int64)
        upper = csr_array((halved, self.context.view(np.int32), starts), (size, size)).T.tocsr()
        return upper + upper.T.tocsr()

    def save(self, folder: Path) -> None:
        pq.write_table(pa.table(self._asdict()), folder / FILE, use_dictionary=False, write_statistics=False)

    @classmethod
    def load(cls, folder: Path) -> Self:
        file = pq.ParquetFile(folder / FILE)
        return cls(*(np.array(file.read([name])[name]) for name in cls._fields))
