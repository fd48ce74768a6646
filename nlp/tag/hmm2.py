"""The second-order HMM tagger: deleted interpolation, a suffix model and a beam (Brants 2000).

As there, a state is a tag and whether its word is capitalised: state = 2 * tag + capital.
"""

from dataclasses import dataclass

import numpy as np

from baseliner.nlp.kernel import Array, kernel
from baseliner.nlp.sparse import Rows
from baseliner.nlp.tag.hmm import transition_counts, with_borders
from baseliner.nlp.tag.lexicon import LexicalModel, lexicon
from baseliner.nlp.tag.markov import smoothed
from baseliner.nlp.tag.model import Learner, Sample, Sentences
from baseliner.nlp.tag.spelling import CASE
from baseliner.nlp.tag.viterbi import SHARD_TOKENS
from baseliner.nlp.threads import in_parallel, shards

_BEAM = float(np.log(1000))
_MOST_CANDIDATES = 8
_LEAST_SHARE = 0.002


def _capitals(sentences: Sentences) -> Array:
    return (sentences.spelling[:, CASE] & np.uint64(1)).astype(np.int32)


@kernel
def _candidates(estimates: Array, capitals: Array, sizes: Array) -> Rows:
    """Each word's likeliest states, with log P(word | state) up to a constant. Overwrites `estimates`."""
    offsets = np.zeros(len(estimates) + 1, np.int64)
    tags = np.empty(len(estimates) * _MOST_CANDIDATES, np.uint32)
    scores, n = np.empty(len(tags), np.float32), 0
    for word in range(len(estimates)):
        for turn in range(_MOST_CANDIDATES):
            best = 0
            for tag in range(1, estimates.shape[1]):
                best = tag if estimates[word, tag] > estimates[word, best] else best
            if turn and estimates[word, best] < _LEAST_SHARE:
                break
            tags[n] = 2 * best + capitals[word]
            scores[n] = np.log(estimates[word, best] / sizes[tags[n]])
            estimates[word, best] = 0
            n += 1
        offsets[word + 1] = n
    return Rows(offsets, tags, scores)


@kernel
def _search(
    paths: Array, words: Array, offsets: Array, candidates: Rows, contexts: Array, moves: Array
) -> None:
    """Viterbi over pairs of states. A position's hypotheses are adjacent, and in runs that share a state."""
    longest = 0
    for row in range(len(offsets) - 1):
        longest = max(longest, offsets[row + 1] - offsets[row])
    room, border = 1 + longest * _MOST_CANDIDATES**2, len(contexts) - 1
    tags, context, back = np.empty(room, np.uint32), np.empty(room, np.uint32), np.empty(room, np.int64)
    scores = np.empty(room)
    for row in range(len(offsets) - 1):
        tags[0], context[0], scores[0], begin, end, top = border, contexts[border, border], 0.0, 0, 1, 0.0
        for t in range(offsets[row], offsets[row + 1]):
            n, floor, top = end, top - _BEAM, -np.inf
            for c in range(candidates.offsets[words[t]], candidates.offsets[words[t] + 1]):
                tag, run = candidates.columns[c], -1
                for h in range(begin, end):
                    if scores[h] >= floor:
                        score = scores[h] + moves[context[h], tag] + candidates.values[c]
                        if tags[h] != run:
                            tags[n], context[n], back[n], scores[n] = tag, contexts[tags[h], tag], h, score
                            n, run = n + 1, int(tags[h])
                        elif score > scores[n - 1]:
                            back[n - 1], scores[n - 1] = h, score
                        top = max(top, score)
            begin, end = end, n
        best = begin
        for h in range(begin, end):
            scores[h] += moves[context[h], border]
            best = h if scores[h] > scores[best] else best
        for t in range(offsets[row + 1] - 1, offsets[row] - 1, -1):
            paths[t], best = tags[best] // 2, back[best]


@dataclass(frozen=True)
class SecondOrder(LexicalModel):
    contexts: Array  # the row of `moves` for each pair of states; the last state is the sentence border
    moves: Array  # float32: log P(state | context)
    sizes: Array  # of each state

    def tag(self, sentences: Sentences) -> Array:
        candidates = _candidates(self.estimates(self.links(sentences)), _capitals(sentences), self.sizes)
        paths = np.empty(len(sentences.ids), np.int32)
        in_parallel(
            lambda shard: _search(paths, sentences.ids, shard, candidates, self.contexts, self.moves),
            shards(sentences.offsets, SHARD_TOKENS),
        )
        return paths

    def is_whole(self, tags: int) -> bool:
        return (
            super().is_whole(tags)
            and self.contexts.shape == (self.moves.shape[1], len(self.sizes)) == (2 * tags + 1, 2 * tags + 1)
            and 0 <= self.contexts.min() <= self.contexts.max() < len(self.moves)
            and bool(np.isfinite(self.moves).all() and self.sizes.min() > 0 and self.counts.min() > 0)
        )


def deleted_interpolation(trigrams: Array, counts: Array, bigrams: Array) -> Array:
    """The weights of orders 1 to 3. Each trigram votes for the order that predicts it best without itself."""
    (first, second, third), size = trigrams, len(bigrams)
    pair = first * size + second
    shares = [
        (bigrams.sum(axis=0)[third] - 1) / max(bigrams.sum() - 1, 1),
        (bigrams[second, third] - 1) / np.maximum(bigrams.sum(axis=1)[second] - 1, 1),
        (counts - 1) / np.maximum(np.bincount(pair, counts)[pair] - 1, 1),
    ]
    return smoothed(np.bincount(np.argmax(shares, axis=0), counts, 3), 1)


class Hmm2(Learner):
    model = SecondOrder

    def fit(self, sample: Sample) -> SecondOrder:
        border, size = 2 * len(sample.names), 2 * len(sample.names) + 1
        states = 2 * sample.tags + _capitals(sample.sentences)[sample.words]
        row = with_borders(states, sample.offsets, border, 2)
        codes = ((row[:-2] * size + row[1:-1]) * size + row[2:])[(row[1:-1] != border) | (row[2:] != border)]
        codes, counts = np.unique(codes, return_counts=True)
        bigrams = transition_counts(states, sample.offsets, border)
        weights = deleted_interpolation(np.array(np.unravel_index(codes, (size,) * 3)), counts, bigrams)

        # Only the pairs that were seen get a row. The others fall back on the rows of their second state.
        sizes = bigrams.sum(axis=0) + 0.5
        following = smoothed(bigrams + 1e-9 * smoothed(sizes))
        lower = (weights[0] * smoothed(sizes) + weights[1] * following).astype(np.float32)
        pairs, own = np.unique(codes // size, return_inverse=True)
        seen = lower[pairs % size]
        seen[own, codes % size] += weights[2] * counts / np.bincount(own, counts)[own]
        contexts = np.tile(np.arange(size, dtype=np.int32), size)
        contexts[pairs] = size + np.arange(len(pairs))
        moves = np.log(np.vstack([lower / np.float32(1 - weights[2]), seen]))
        return SecondOrder(*lexicon(sample), contexts.reshape(size, size), moves, sizes)
