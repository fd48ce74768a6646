"""The words within two edits of a typed one, ranked. A swap of neighbours counts as one edit.

Two words are that close only if deleting up to two letters from each one's beginning can make them equal (the
symmetric deletion of Garbe's SymSpell). The index holds those deletions of every word.
"""

import numpy as np

from baseliner.nlp.kernel import Array, kernel, step
from baseliner.nlp.lanes import prefetch
from baseliner.nlp.spell.errors import slip_cost
from baseliner.nlp.spell.letters import LONGEST, Spelled
from baseliner.nlp.threads import in_parallel

MOST_EDITS = 2
_PREFIX = 8
_MOST_DELETIONS = 1 + _PREFIX * (_PREFIX + 1) // 2
_SHARD_WORDS = 256
_BASE = np.uint64(0x9E3779B97F4A7C15)
_PLACES = np.cumprod(np.full(_PREFIX, _BASE))
_EDIT = 1000.0  # with no error model, more than any gap between priors
_1, _32 = np.uint64(1), np.uint64(32)


@step
def _without(word: Array, size: int, first: int, second: int) -> np.uint64:
    key = _1
    for i in range(size):
        key += (
            np.uint64(word[i])
            * _PLACES[i - (i > first) - (i > second)]
            * np.uint64(i != first and i != second)
        )
    return (key ^ key >> _32) * _BASE


@step
def _deletions(keys: Array, word: Array) -> int:
    """Fill `keys` with those of the word's beginning less none, one and two letters; returns how many."""
    size = min(len(word), _PREFIX)
    for n in range(size + 1):
        keys[n] = _without(word, size, size - n, size)
    n = size + 1
    for first in range(size):
        for second in range(first + 1, size):
            keys[n] = _without(word, size, first, second)
            n += 1
    return n


@kernel
def _fill(starts: Array, entries: Array, words: Spelled, bits: int) -> None:
    """Where each bucket starts, and its entries of 24 bits of key, 8 of length and 32 of word."""
    size, shift = len(words.offsets) - 1, np.uint64(64 - bits)
    keys, ends = np.empty(len(entries), np.uint64), np.zeros(size + 1, np.int64)
    for word in range(size):
        letters = words.codes[words.offsets[word] : words.offsets[word + 1]]
        ends[word + 1] = ends[word] + _deletions(keys[ends[word] :], letters)
    for key in keys:
        starts[(key >> shift) + np.uint64(2)] += 1
    for bucket in range(2, len(starts)):
        starts[bucket] += starts[bucket - 1]
    for word in range(size):
        tail = np.uint64(words.offsets[word + 1] - words.offsets[word]) << _32 | np.uint64(word)
        for key in keys[ends[word] : ends[word + 1]]:
            entries[starts[(key >> shift) + _1]] = key >> np.uint64(16) << np.uint64(40) | tail
            starts[(key >> shift) + _1] += 1


@step
def _edits(places: Array, size: int, word: Array) -> int:
    """The restricted Damerau distance, a column of bits at a time (Hyyrö 2003).

    places[letter] has a bit for each place of that letter in the other word, which has `size` letters.
    """
    up, down, diagonal, before = ~np.uint64(0), np.uint64(0), np.uint64(0), np.uint64(0)
    distance, last = size, np.uint64(size - 1)
    for letter in word:
        match = places[letter]
        diagonal = ((match & up) + up ^ up) | match | down | ((~diagonal & match) << _1 & before)
        rises, falls = down | ~(diagonal | up), diagonal & up
        distance += int(np.int64(rises >> last & _1) - np.int64(falls >> last & _1))
        rises = rises << _1 | _1
        up, down, before = falls << _1 | ~(diagonal | rises), rises & diagonal, match
    return distance


@step
def _gather(found: Array, seen: Array, keys: Array, size: int, index: tuple[Array, Array, int]) -> int:
    """The entries of the distinct words of about this size that share one of `keys`; returns how many."""
    (starts, entries, bits), n = index, np.uint64(0)
    shift = np.uint64(64 - bits)
    for key in keys:
        prefetch(starts, key >> shift)
    for key in keys:
        prefetch(entries, starts[key >> shift])
    for key in keys:
        least = (key >> np.uint64(16) << np.uint64(40) >> _32) + np.uint64(size)
        for j in range(starts[key >> shift], starts[(key >> shift) + _1]):
            entry = entries[np.uint64(j)]
            if (entry >> _32) + np.uint64(MOST_EDITS) - least <= np.uint64(2 * MOST_EDITS):
                found[n] = entry
                n += np.uint64(not seen[np.uint32(entry)])
                seen[np.uint32(entry)] = True
    return int(n)


@kernel
def _rank(
    typed: Spelled,
    words: Spelled,
    index: tuple[Array, Array, int],
    priors: Array,
    costs: Array,
    floors: Array,
    letters: int,
    count: int,
) -> tuple[Array, Array]:
    best, merits = (
        np.full((len(typed.offsets) - 1, count), -1, np.int32),
        np.full((len(typed.offsets) - 1, count), -np.inf),
    )
    found, seen = np.empty(len(priors) + 1, np.uint64), np.zeros(len(priors), np.bool_)
    keys, places = np.empty(_MOST_DELETIONS, np.uint64), np.zeros(letters, np.uint64)
    table = np.empty((LONGEST + 1, LONGEST + 1), np.float32)
    for row in range(len(best)):
        own = typed.codes[typed.offsets[row] : typed.offsets[row + 1]]
        if not 0 < len(own) <= LONGEST:
            continue
        for i in range(len(own)):
            places[own[i]] |= _1 << np.uint64(i)
        n = _gather(found, seen, keys[: _deletions(keys, own)], len(own), index)
        for entry in found[:n]:
            word, place = np.uint32(entry), count - 1
            longer = np.int64(entry >> _32 & np.uint64(255)) - len(own) + MOST_EDITS
            seen[word], ceiling = False, priors[word] - merits[row, place]
            if floors[1, longer] > ceiling:
                continue
            meant = words.codes[words.offsets[word] : words.offsets[word + _1]]
            edits = _edits(places, len(own), meant)
            if edits > MOST_EDITS or floors[edits, longer] > ceiling:
                continue
            merit = priors[word] - (slip_cost(table, meant, own, costs) if len(costs) else _EDIT * edits)
            if merit > merits[row, place]:
                while place and merit > merits[row, place - 1]:
                    best[row, place], merits[row, place] = best[row, place - 1], merits[row, place - 1]
                    place -= 1
                best[row, place], merits[row, place] = word, merit
        for letter in own:
            places[letter] = 0
    return best, merits


def _floors(costs: Array) -> Array:
    """[n, d + 2]: the least that n edits or more can cost, where the word meant is d letters longer."""
    omit, add, replace, swap = costs.min(axis=(1, 2)) if len(costs) else [_EDIT] * 4
    change = min(replace, swap)
    two = np.array([2 * add, add + change, min(2 * change, add + omit), omit + change, 2 * omit])
    several = np.minimum(two, [np.inf, 2 * add + omit, np.inf, 2 * omit + add, np.inf])
    return np.array([np.zeros(5), np.minimum(several, [np.inf, add, change, omit, np.inf]), several])


class Index:
    def __init__(self, words: Spelled, letters: int) -> None:
        """No word may be longer than LONGEST."""
        self.words, self.letters = words, letters
        sizes, bits = np.diff(words.offsets).clip(max=_PREFIX), (16 * len(words.offsets)).bit_length()
        entries = np.empty((1 + sizes * (sizes + 1) // 2).sum(), np.uint64)
        self.index = starts, entries, _ = np.zeros((1 << bits) + 2, np.uint32), entries, bits
        _fill(starts, entries, words, bits)

    def rank(self, typed: Spelled, priors: Array, costs: Array, count: int) -> tuple[Array, Array]:
        """For each typed word, the `count` best: (words or -1, their prior less the cost of the slips).

        With no `costs`, fewer edits always win. No typed word may be in the index.
        """
        floors = _floors(costs)

        def of_shard(start: int) -> tuple[Array, Array]:
            part = Spelled(typed.codes, typed.offsets[start : start + _SHARD_WORDS + 1])
            return _rank(part, self.words, self.index, priors, costs, floors, self.letters, count)

        best, merits = zip(*in_parallel(of_shard, range(0, len(typed.offsets), _SHARD_WORDS)), strict=True)
        return np.concatenate(best), np.concatenate(merits)
