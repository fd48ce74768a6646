"""A batch of training examples for negative sampling: windows of subsampled text, with their negatives."""

from typing import NamedTuple

import numpy as np

from baseliner.nlp.kernel import Array, kernel, step
from baseliner.nlp.keys import mix
from baseliner.nlp.lanes import prefetch
from baseliner.nlp.threads import offsets_of

KEPT_SCALE = 1 << 24
_SEGMENT = 200
_MARGIN = 4  # windows of raw text, which nearly always hold one of subsampled text
_NEVER_THINNED = 20  # or a tiny corpus would lose most of every word
_DRAWS = 4  # entries in the table of negatives for each token


class Batch(NamedTuple):
    """Words are numbered within the batch: `words` gives their ids. Example `i` is about the token at
    `windows[i, 0]` of `stream`, within `windows[i, 1]:windows[i, 2]`. `targets[i]` are its word, then
    negatives."""

    words: Array
    stream: Array
    windows: Array
    targets: Array


def noise(counts: Array) -> Array:
    """The chance of each word to be drawn as a negative."""
    return counts**0.75 / np.sum(counts**0.75)


def kept_shares(counts: Array, sample: float) -> Array:
    """The share of each word's occurrences that subsampling keeps."""
    ratio = max(sample * counts.sum(), _NEVER_THINNED) / counts
    return np.minimum(np.sqrt(ratio) + ratio, 1) if sample else np.ones(len(counts))


def segments(offsets: Array, window: int) -> Array:
    """Rows of (first context, first centre, end of centres, end of contexts).

    A long sentence has several, whose contexts overlap, so it is never cut short.
    """
    parts = -(-np.diff(offsets) // _SEGMENT)
    low, high = np.repeat(offsets[:-1], parts), np.repeat(offsets[1:], parts)
    first = low + _SEGMENT * (np.arange(len(low)) - np.repeat(offsets_of(parts)[:-1], parts))
    stop, margin = np.minimum(first + _SEGMENT, high), _MARGIN * window
    return np.column_stack([np.maximum(first - margin, low), first, stop, np.minimum(stop + margin, high)])


@step
def _below(bits: np.uint64, bound: int) -> np.int64:
    return np.int64((bits & np.uint64(0xFFFFFFFF)) * np.uint64(bound) >> np.uint64(32))


@kernel
def make_batch(
    ids: Array,
    spans: Array,
    kept: Array,
    odds: Array,
    slots: Array,
    window: int,
    negatives: int,
    seed: np.uint64,
) -> Batch:
    """`slots` comes as -1 for every word, and is left with each word's number in the batch.

    Negatives are drawn from the batch's own tokens, each in proportion to its word's `odds`: the chance
    wanted for that word over its subsampled count. So they have the right distribution and touch no further
    rows.
    """
    most = np.sum(spans[:, 3] - spans[:, 0])
    words, stream = np.empty(most + 1, np.uint32), np.empty(most + 1, np.uint32)
    windows, n, examples = np.empty((most, 3), np.int32), 0, 0
    for i in range(len(spans)):
        prefetch(ids, spans[min(i + 4, len(spans) - 1), 0])
        low = first = stop = n
        for position in range(spans[i, 0], spans[i, 3]):
            word = stream[np.uint64(n)] = ids[np.uint64(position)]
            n += mix(np.uint64(position), seed) >> np.uint64(40) < kept[word]
            first, stop = n if position < spans[i, 1] else first, n if position < spans[i, 2] else stop
        for centre in range(first, stop if n - low > 1 else first):
            reach = 1 + _below(mix(np.uint64(spans[i, 1] + centre - first), ~seed), window)
            windows[examples, 0] = centre
            windows[examples, 1], windows[examples, 2] = max(centre - reach, low), min(centre + reach + 1, n)
            examples += 1
    distinct, weights = 0, np.zeros(n + 1)
    for i in range(n):
        word = words[np.uint64(distinct)] = stream[i]
        new = slots[word] < 0
        slots[word] = distinct if new else slots[word]
        stream[i], distinct = slots[word], distinct + new
        weights[stream[i]] += odds[word]
    table = np.zeros(_DRAWS * n + 2, np.uint32)
    edge, scale = _below(seed, 1024) / 1024, _DRAWS * n / max(weights.sum(), 1e-300)
    for slot in range(distinct - 1):
        edge += scale * weights[slot]
        table[np.uint64(edge)] += 1
    for i in range(1, len(table)):
        table[i] += table[i - 1]
    targets, bits = np.empty((examples, 1 + negatives), np.uint32), mix(np.uint64(spans[0, 1]), seed)
    for i in range(examples):
        targets[i, 0] = stream[np.uint32(windows[i, 0])]
        for j in range(1, 1 + negatives):
            bits = bits * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            targets[i, j] = table[np.uint64(_below(bits >> np.uint64(32), _DRAWS * n))]
    return Batch(words[:distinct], stream[:n], windows[:examples], targets)
