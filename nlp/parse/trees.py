"""The best tree with one root, from scores[head, dependent] in which word 0 is the root."""

from typing import Any

import numpy as np

from baseliner.nlp.kernel import Array, kernel, step

_WHOLE, _ARC = 0, 1


@step
def _best_split(left: Array, right: Array, first: int, last: int, gap: int) -> tuple[float, int]:
    best, split = -np.inf, first
    for at in range(first, last + 1):
        if left[at] + right[at + gap] > best:
            best, split = left[at] + right[at + gap], at
    return best, split


@kernel
def eisner(scores: Array) -> Array:
    """Among trees whose arcs do not cross (Eisner 1996).

    chart[kind, h, e] is the span from its head h to e.
    """
    n = len(scores) - 1
    chart, splits = np.zeros((2, n + 1, n + 1)), np.zeros((2, n + 1, n + 1), np.int32)
    ending = np.zeros((n + 1, n + 1))  # the whole spans again, by [e, h]
    for width in range(1, n):
        for i in range(1, n - width + 1):
            j = i + width
            best, split = _best_split(chart[_WHOLE, i], chart[_WHOLE, j], i, j - 1, 1)
            for head, end in ((i, j), (j, i)):
                chart[_ARC, head, end], splits[_ARC, head, end] = best + scores[head, end], split
                first = i + 1 if head == i else i
                whole, via = _best_split(chart[_ARC, head], ending[end], first, first + width - 1, 0)
                chart[_WHOLE, head, end], ending[end, head], splits[_WHOLE, head, end] = whole, whole, via
    heads = np.zeros(n, np.int32)
    root = 1 + np.argmax(chart[_WHOLE, 1:, 1] + chart[_WHOLE, 1:, n] + scores[0, 1:])
    spans: list[Any] = [(np.int64(_WHOLE), root, np.int64(1)), (np.int64(_WHOLE), root, n)]
    while spans:
        kind, head, end = spans.pop()
        cut = np.int64(splits[kind, head, end])
        if kind == _ARC:
            heads[end - 1] = head
            spans.extend([(_WHOLE, min(head, end), cut), (_WHOLE, max(head, end), cut + 1)])
        elif head != end:
            spans.extend([(_ARC, head, cut), (_WHOLE, cut, end)])
    return heads


@step
def _contract(gains: Array, arcs: Array, alive: Array, cycle: Array, entry: Array) -> None:
    """The cycle becomes its first member. An arc into it is worth what it gains over the one it replaces."""
    for member in cycle:
        alive[member] = False
    first = cycle[0]
    for other in range(len(alive)):
        if alive[other]:
            gains[first, other] -= entry[first]
            for member in cycle[1:]:
                if gains[member, other] - entry[member] > gains[first, other]:
                    gains[first, other], arcs[first, other] = (
                        gains[member, other] - entry[member],
                        arcs[member, other],
                    )
                if gains[other, member] > gains[other, first]:
                    gains[other, first], arcs[other, first] = gains[other, member], arcs[other, member]
    alive[first] = True


@kernel
def chu_liu_edmonds(scores: Array) -> Array:
    """Among all trees, in quadratic time.

    The root is taken last, when all words are one cycle (Zmigrod et al. 2020).
    """
    size = len(scores)
    gains, arcs = scores.T.copy(), np.arange(size * size).reshape(size, size)  # both by [dependent, head]
    alive, entry, node = np.ones(size, np.bool_), np.zeros(size), np.arange(size)
    entering, within = np.zeros(2 * size, np.int64), np.zeros(2 * size, np.int64)
    path, place, top, nodes = np.ones(size, np.int64), np.full(size, -1), 0, size
    while True:
        word, head, place[path[top]] = path[top], 0, top
        for other in range(1, size):
            if alive[other] and other != word and (not head or gains[word, other] > gains[word, head]):
                head = other
        entering[node[word]], entry[word] = arcs[word, head], gains[word, head]
        if not head:
            break
        if place[head] < 0:
            path[top + 1], top = head, top + 1
            continue
        for member in path[place[head] : top + 1]:
            within[node[member]] = nodes
        _contract(gains, arcs, alive, path[place[head] : top + 1], entry)
        top, node[head], nodes = place[head], nodes, nodes + 1
    heads, entered = np.zeros(size - 1, np.int32), np.zeros(nodes, np.bool_)
    for outer in range(nodes - 1, 0, -1):
        if not entered[outer]:
            inner = entering[outer] // size
            heads[inner - 1] = entering[outer] % size
            while inner != outer:
                entered[inner], inner = True, within[inner]
    return heads
