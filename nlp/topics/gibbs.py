"""Collapsed Gibbs sampling for LDA, on all cores with the same result on any number of them.

Documents and words are each dealt into SIDE groups. The blocks on one diagonal share no document and no word,
so threads sample them at once. Only the topics' totals are shared; they stay frozen during a diagonal.
"""

from functools import partial

import numpy as np

from baseliner.nlp.kernel import Array, kernel, step
from baseliner.nlp.keys import mix
from baseliner.nlp.lanes import below, blocks, fetch, load, running, store, total, zeros
from baseliner.nlp.threads import in_parallel, offsets_of, thread_count

SIDE = 8
_STREAMS = 8
_UNIT = np.float32(0.999999 / 2**23)
TOKEN = np.dtype([("document", "u4"), ("word", "u4"), ("topic", "u4")])


@step
def _chances(
    chances: Array, token: Array, documents: Array, words: Array, priors: Array, beta: np.float32
) -> np.float32:
    """chances[0] = (n_dk + α_k) (n_wk + β) / (n_k + Vβ) without this token, and their sum.

    `priors` are α, 1 / (n_k + Vβ), and a row with a 1 in the middle, from which the token's own is cut.
    """
    sums, own = load(priors, 2, 0) * 0, priors.shape[1] // 2 - np.int64(token["topic"])
    for b in blocks(words):
        itself = load(priors, 2, own + b)
        in_document = load(documents, token["document"], b) - itself + load(priors, 0, b)
        chance = in_document * (load(words, token["word"], b) - itself + beta) * load(priors, 1, b)
        store(chances, 0, b, chance)
        sums += chance
    store(chances, 1, 0, sums)
    return total(sums)


@step
def _draw(chances: Array, whole: np.float32, bits: np.uint64) -> np.uint64:
    """A topic by what `_chances` left: first a lane, and then a topic in that lane."""
    point = whole * np.float32(np.int32(bits >> np.uint64(41) | np.uint64(1))) * _UNIT
    lane = np.uint64(min(below(running(load(chances, 1, 0)), point), 15))
    left, topic = chances[1, lane] * np.float32(np.int32(bits & np.uint64(0x7FFFFF))) * _UNIT, lane
    for b in range(np.uint64(0), np.uint64(chances.shape[1] - 16), np.uint64(16)):
        left -= chances[0, b + lane]
        topic += np.uint64(16) * np.uint64(left > 0)
    return topic


@kernel
def _sample(
    tokens: Array,
    documents: Array,
    words: Array,
    priors: Array,
    beta: np.float32,
    seed: np.uint64,
    moved: Array,
) -> None:
    """`moved` gains the change in each topic's total.

    A draw is a long chain of steps that wait on each other, so several from far apart are made at once.
    """
    streams = _STREAMS if len(tokens) > 64 * _STREAMS else 1
    chances, wholes = np.empty((streams, 2, words.shape[1]), np.float32), np.empty(streams, np.float32)
    drawn, apart = np.empty(streams, np.uint64), np.uint64(-(-len(tokens) // streams))
    size, last = np.uint64(len(tokens)), np.uint64(len(tokens) - 1)
    for first in range(apart):
        for s, i in enumerate(range(first, size, apart)):
            ahead = tokens[min(i + np.uint64(2), last)]
            fetch(words, ahead["word"])
            fetch(documents, ahead["document"])
            wholes[s] = _chances(chances[s], tokens[i], documents, words, priors, beta)
        for s, i in enumerate(range(first, size, apart)):
            drawn[s] = _draw(chances[s], wholes[s], mix(np.uint64(i), seed))
        for s, i in enumerate(range(first, size, apart)):
            token = tokens[i]
            old, new, token["topic"] = token["topic"], drawn[s], drawn[s]
            documents[token["document"], old] -= 1
            words[token["word"], old] -= 1
            moved[old] -= 1
            documents[token["document"], new] += 1
            words[token["word"], new] += 1
            moved[new] += 1


@kernel
def _expect(
    expected: Array, tokens: Array, documents: Array, words: Array, priors: Array, beta: np.float32
) -> None:
    """Add each token's chances of each topic to its word: the mean of what a draw would add, without its
    noise."""
    chances = np.empty((2, words.shape[1]), np.float32)
    for i in range(len(tokens)):
        scale, word = 1 / _chances(chances, tokens[i], documents, words, priors, beta), tokens[i]["word"]
        for b in blocks(words):
            store(expected, word, b, load(expected, word, b) + load(chances, 0, b) * scale)


@kernel
def _deal(tokens: Array, starts: Array, ids: Array, offsets: Array, groups: Array) -> None:
    free = starts.copy()
    for document in range(len(offsets) - 1):
        for i in range(offsets[document], offsets[document + 1]):
            block = document % SIDE * SIDE + groups[ids[i]]
            tokens[free[block]]["document"], tokens[free[block]]["word"] = document, ids[i]
            free[block] += 1


@kernel
def _tally(tokens: Array, documents: Array, words: Array) -> None:
    for token in tokens:
        documents[token["document"], token["topic"]] += 1
        words[token["word"], token["topic"]] += 1


@kernel
def _fitted_alpha(alpha: Array, documents: Array, lengths: Array) -> Array:
    """Minka's fixed point for the Dirichlet prior, from histograms of the counts (Wallach 2008)."""
    at_least, longer = np.zeros((lengths.max() + 2, len(alpha))), np.zeros(lengths.max() + 2)
    most = np.zeros(len(alpha), np.int64)
    for document in range(len(lengths)):
        longer[lengths[document]] += 1
        for k in range(len(alpha)):
            count = np.int64(documents[document, k])
            at_least[count, k], most[k] = at_least[count, k] + 1, max(most[k], count)
    for n in range(lengths.max() - 1, 0, -1):
        longer[n] += longer[n + 1]
        for k in range(len(alpha)):
            at_least[n, k] += at_least[n + 1, k]
    for _ in range(5):
        whole, of_all = alpha.sum(), 0.0
        for n in range(1, len(longer)):
            of_all += longer[n] / (whole + n - 1)
        for k in range(len(alpha)):
            own = 0.0
            for n in range(1, most[k] + 1):
                own += at_least[n, k] / (alpha[k] + n - 1)
            alpha[k] = min(max(alpha[k] * own / of_all, 1e-4), 1e3)
    return alpha


class Sampler:
    def __init__(self, ids: Array, offsets: Array, size: int, alpha: Array, beta: float, seed: int) -> None:
        """`ids` are in order of frequency, so dealing them back and forth gives groups of like weight."""
        self.alpha, self.beta, self.lengths = alpha, np.float32(beta), np.diff(offsets)
        self.random, topics = np.random.default_rng(seed), len(alpha)
        turn = np.arange(size) % (2 * SIDE)
        groups = np.minimum(turn, 2 * SIDE - 1 - turn).astype(np.uint8)
        rows = np.repeat((np.arange(len(self.lengths)) % SIDE * SIDE).astype(np.uint8), self.lengths)
        self.starts = offsets_of(np.bincount(rows + groups[ids], minlength=SIDE**2))
        self.tokens = np.empty(len(ids), TOKEN)
        _deal(self.tokens, self.starts, ids, offsets, groups)
        self.tokens["topic"] = self.random.integers(topics, size=len(ids), dtype=np.uint32)
        self.documents, self.words = (
            zeros(len(self.lengths), topics, np.float32),
            zeros(size, topics, np.float32),
        )
        _tally(self.tokens, self.documents, self.words)
        self.totals = self.words.sum(axis=0, dtype=np.float64)
        self.priors = zeros(3, 2 * self.words.shape[1], np.float32)
        self.priors[2, self.words.shape[1]] = 1

    def sweep(self, expected: Array | None = None) -> None:
        """Draw each token's topic anew. `expected` gains each word's expected counts."""
        topics, seeds = len(self.alpha), self.random.integers(2**64, size=(SIDE, SIDE), dtype=np.uint64)
        counts, threads = (self.documents, self.words, self.priors, self.beta), min(thread_count(), SIDE)

        def sample(shift: int, thread: int) -> Array:
            moved = np.zeros(len(self.totals), np.int64)
            for row in range(thread, SIDE, threads):
                block = row * SIDE + (row + shift) % SIDE
                tokens = self.tokens[self.starts[block] : self.starts[block + 1]]
                if expected is not None:
                    _expect(expected, tokens, *counts)
                _sample(tokens, *counts, seeds[shift, row], moved)
            return moved

        for shift in range(SIDE):
            self.priors[:2, :topics] = self.alpha, 1 / (self.totals[:topics] + len(self.words) * self.beta)
            self.totals += sum(in_parallel(partial(sample, shift), range(threads)))

    def fit_alpha(self) -> None:
        self.alpha = _fitted_alpha(self.alpha, self.documents, self.lengths)
