"""The likeliest next words, exactly, without scoring the whole vocabulary.

A context's best few children are found the first time it is asked about. They nearly always suffice.
"""

import numpy as np

from baseliner.nlp.kernel import Array, kernel, step

_LEADERS = 12


@step
def _merit(node: int, words: Array, probabilities: Array, likings: Array) -> float:
    return probabilities[np.uint32(node)] * likings[np.uint32(words[np.uint32(node)])]


@step
def _rank(ranked: Array, start: int, stop: int, words: Array, probabilities: Array, likings: Array) -> None:
    """Fill ranked[start:stop] with those nodes: the leaders first and in order, the rest in any."""
    least = -1.0
    for node in range(start, stop):
        ranked[np.uint64(node)] = node
        if probabilities[np.uint64(node)] * 1.000001 > least:
            merit, place = _merit(node, words, probabilities, likings), min(node, start + _LEADERS - 1)
            if merit > least:
                ranked[node] = ranked[place]
                while place > start and merit > _merit(ranked[place - 1], words, probabilities, likings):
                    ranked[place] = ranked[place - 1]
                    place -= 1
                ranked[place] = node
                if node >= start + _LEADERS - 1:
                    least = _merit(ranked[start + _LEADERS - 1], words, probabilities, likings)


@step
def _first_from(words: Array, start: int, stop: int, word: int) -> int:
    while start < stop:
        middle = (start + stop) >> 1
        start, stop = (middle + 1, stop) if words[np.uint64(middle)] < word else (start, middle)
    return start


@step
def _stored_above(chain: Array, level: int, starts: Array, words: Array, word: int) -> bool:
    """Whether a longer context has its own probability for the word."""
    for context in chain[level + 1 :]:
        if context >= 0:
            at = _first_from(words, starts[context], starts[context + 1], word)
            if at < starts[context + 1] and words[at] == word:
                return True
    return False


@kernel
def best_words(
    chains: Array, model: tuple[Array, Array, Array, Array, Array, Array], count: int, first: int, last: int
) -> tuple[Array, Array]:
    """See `Backoff.best`. A word's liking is 0 or just above 1; `ranked` is 0 where it is not filled yet."""
    starts, words, probabilities, backoffs, likings, ranked = model
    found, merits = np.full((len(chains), count), -1, np.int32), np.zeros((len(chains), count))
    whole = last - first == len(likings)
    for i in range(len(chains)):
        factor = 1.0
        for level in range(chains.shape[1] - 1, -1, -1):
            context = chains[i, level]
            if context < 0:
                continue
            start, stop = starts[context], starts[context + 1]
            if not whole:
                start, stop = _first_from(words, start, stop, first), _first_from(words, start, stop, last)
            elif start < stop and not ranked[start]:
                _rank(ranked, start, stop, words, probabilities, likings)
            for j in range(start, stop):
                node = ranked[j] if whole else j
                merit, place = factor * _merit(node, words, probabilities, likings), count - 1
                if merit <= merits[i, place]:
                    if whole and j < start + _LEADERS:
                        break
                elif not _stored_above(chains[i], level, starts, words, words[node]):
                    while place and merit > merits[i, place - 1]:
                        found[i, place], merits[i, place] = found[i, place - 1], merits[i, place - 1]
                        place -= 1
                    found[i, place], merits[i, place] = words[node], merit
            factor *= backoffs[context]
    return found, merits
