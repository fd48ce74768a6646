"""A shift-reduce parser with a beam, trained where the beam is most wrong (Huang et al. 2012)."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from pydantic import Field

from baseliner.nlp.kernel import Array, kernel, step
from baseliner.nlp.lanes import prefetch
from baseliner.nlp.parse import hashed
from baseliner.nlp.parse.hashed import (
    CODE,
    ENDING,
    FINE,
    TAG,
    WORD,
    Table,
    Templates,
    Text,
    distance_class,
    framed,
    hash_values,
    hide,
)
from baseliner.nlp.parse.model import Arrays, Averaged, Treebank
from baseliner.nlp.parse.shift_reduce import (
    AT,
    DONE,
    FIELDS,
    LEFT1,
    LEFTS,
    NEXT,
    SWAP,
    allows,
    attach,
    begin,
    make,
    oracle,
)
from baseliner.nlp.tag.perceptron import nudge

# s0, s1, s2 are the top of the stack and b0, b1, b2 the front of the buffer. l, L, r, R are a word's
# outermost and second dependents; p and n the words before and after it. Then: word, tag, fine tag, ending.
_WORDS = [
    "s0",
    "s1",
    "s2",
    "b0",
    "b1",
    "b2",
    "s0l",
    "s0L",
    "s0r",
    "s0R",
    "s1l",
    "s1L",
    "s1r",
    "s1R",
    "s0p",
    "s1n",
    "s1p",
    "s2l",
]
_NAMES = [word + atom for word in _WORDS for atom in "wtfe"]
_NAMES += [word + own for word in ("s0", "s1") for own in ("#l", "#r", "{l", "{r")] + ["d"]
_TEMPLATES = """
    s0w, s0f, s0w s0t, s0e s0t, s1w, s1f, s1w s1t, s1e s1t, b0w, b0f, b0w b0t, b1w, b1f, s2w s2t, s0w s1w,
    s0f s1f, s0w s0t s1f, s0f s1w s1t, s0e s0t s1t, s0t s1e s1t, s0w b0w, s0f b0f, s0w b0t, s0t b0w,
    s0t s1t b0t, s0f s1f b0f, s0w s1t b0t, s0t s1w b0t, s0t s1t b0w, s0t b0t b1t, s0f b0f b1f, s0t b0w b1t,
    s0t b0t b1w, s0t s1t b0t b1t, s0t b0t b1t b2t, s0t s1t s2t, s0f s1f s2f, s0t s1t s2t b0t, s0t s1t s2w,
    s0t s1t s0lt, s0t s1t s0rt, s0t s1t s1lt, s0t s1t s1rt, s0t s1t s0lw, s0t s1t s0rw, s0t s1t s1lw,
    s0t s1t s1rw, s0f s1f s0lf, s0f s1f s1rf, s0f s1f s1lf, s1w s0lw, s1w s0t s0lt, s0w s1t s0lw,
    s0w s1t s1lw, s0t s1t s0lt s0Lt, s0t s1t s0Lw, s0t s0rt s0Rt, s0t s1t s1lt s1Lt, s0t s1t s1rt s1Rt,
    s0t s1t s0lt s1lt, s0t s1t s0lw s1lw, s0t s1t s2t s0lw, s0t s1t s2t s1lw, s0t s1t s2t s2lt s0lt,
    s0t b0t s0lt, s0t b0t s0rt, s0t b0w s0lw, d s0t s1t, d s0f, d s1f, d s0w, d s1w, d s0t s1t s0lt, s0#l s0f,
    s0#r s0f, s1#l s1f, s1#r s1f, s0#l s0w, s1#r s1w, s0{l s0t s1t, s0{r s0t s1t, s1{l s1t s0t, s1{r s1t s0t,
    s0{l s0t b0t, s1{r s1w, s0{l s0w, s0{l s1{l s0t s1t, s0t s1t s0pt s1nt, s0t s1t s0pw, s0t s1t s1pt,
    s0t s1t s0pt b0t
"""
_STACK, _BUFFER, _BEFORE, _MOVE, _SWAPS, _IS_GOLD = range(6)
_VALUES = 1 + len(_NAMES)


@cache
def _templates() -> Templates:
    return hashed.templates(_TEMPLATES, _NAMES)


class _Search(NamedTuple):
    """Room for one sentence.

    State `t * (beam + 1) + k` is the k-th best after t moves; the last is the gold one.
    """

    items: Array
    states: Array
    scores: Array
    values: Array
    rows: Array  # the features of each state in the beam


@kernel
def _room(words: int, moves: int, beam: int, features: int) -> _Search:
    size = (moves + 1) * (beam + 1)
    return _Search(
        np.empty((words + 1 + 2 * size, FIELDS), np.int32),
        np.empty((size, 6), np.int32),
        np.empty(size, np.float64),
        np.ones(_VALUES, np.uint64),
        np.empty((beam + 1, features), np.uint32),
    )


@step
def _put(values: Array, place: int, atoms: Array, word: int) -> None:
    at, row = np.uint64(1 + 4 * place), np.uint32(word)
    values[at], values[at + np.uint64(1)] = atoms[row, WORD], atoms[row, TAG]
    values[at + np.uint64(2)], values[at + np.uint64(3)] = atoms[row, FINE], atoms[row, ENDING]


@step
def _describe(search: _Search, state: int, atoms: Array) -> None:
    items, values = search.items, search.values
    stack, buffer = search.states[state, _STACK], search.states[state, _BUFFER]
    for depth in range(3):
        _put(values, depth, atoms, items[stack, AT])
        _put(values, 3 + depth, atoms, items[buffer, AT])
        if depth < 2:
            for i in range(4):
                _put(values, 6 + 4 * depth + i, atoms, items[stack, LEFT1 + i])
                values[_VALUES - 9 + 4 * depth + i] = items[stack, LEFTS + i]
        else:
            _put(values, 17, atoms, items[stack, LEFT1])
        stack, buffer = items[stack, NEXT], items[buffer, NEXT]
    stack = search.states[state, _STACK]
    top, below = items[stack, AT], items[items[stack, NEXT], AT]
    _put(values, 14, atoms, max(top - 1, 0))
    _put(values, 15, atoms, below + (below > 0))
    _put(values, 16, atoms, max(below - 1, 0))
    values[_VALUES - 1] = 0 if not below else 10 if top < below else distance_class(top - below)


@step
def _follow(
    search: _Search, new: int, old: int, move: int, score: float, is_gold: bool, atoms: Array
) -> None:
    states, free = search.states, len(atoms) - 1 + 2 * new
    stack, buffer = np.int64(states[old, _STACK]), np.int64(states[old, _BUFFER])
    states[new, _STACK], states[new, _BUFFER] = make(search.items, free, stack, buffer, move, atoms[:, CODE])
    states[new, _BEFORE], states[new, _MOVE], states[new, _IS_GOLD] = old, move, is_gold
    states[new, _SWAPS], search.scores[new] = states[old, _SWAPS] - (move == SWAP), score


@kernel
def _search(
    search: _Search, atoms: Array, table: Table, templates: Templates, gold: Array, margin: float
) -> int:
    """The best final state. With `gold` moves: the wrong state that leads the gold one by most, or 0."""
    items, states, scores, values, rows = search
    beam, words, weights = len(rows) - 1, len(atoms) - 2, table.weights
    begin(items, words)
    for first in (0, beam):
        states[first, _STACK], states[first, _BUFFER], states[first, _IS_GOLD] = 0, 1, len(gold) > 0
        states[first, _SWAPS], scores[first] = (len(states) // (beam + 1) - 2 * words) // 2, 0
    best, chosen, gains = np.empty(beam + 1), np.empty(beam + 1, np.int64), np.zeros(DONE + 1, np.float32)
    size, worst, lead, at = 1, 0, 0.0, 0
    for t in range(len(states) // (beam + 1) - 1):
        right, kept = gold[t] if t < len(gold) else DONE, 0
        for turn in range(size + (len(gold) > 0)):
            _describe(search, at + (turn if turn < size else beam), atoms)
            hash_values(rows[turn], values, templates, table.shift)
            for f in range(len(templates.places)):
                prefetch(weights, 4 * np.int64(rows[turn, f]))
        for turn in range(size + (len(gold) > 0)):
            state, a, b, c, d = at + turn, np.float32(0), np.float32(0), np.float32(0), np.float32(0)
            for f in range(len(templates.places)):
                row = rows[turn, f]
                a, b, c, d = (
                    a + weights[row, 0],
                    b + weights[row, 1],
                    c + weights[row, 2],
                    d + weights[row, 3],
                )
            gains[0], gains[1], gains[2], gains[3] = a, b, c, d
            if turn == size:
                _follow(
                    search, at + 2 * beam + 1, at + beam, right, scores[at + beam] + gains[right], True, atoms
                )
                break
            for move in range(DONE + 1):
                if allows(items, states[state, _STACK], states[state, _BUFFER], move, states[state, _SWAPS]):
                    score = scores[state] + gains[move] + margin * (states[state, _IS_GOLD] and move != right)
                    place, kept = kept, min(kept + 1, beam)
                    while place and best[place - 1] < score:
                        best[place], chosen[place], place = best[place - 1], chosen[place - 1], place - 1
                    best[place], chosen[place] = score, 8 * state + move
        at, size, going = at + beam + 1, kept, right != DONE
        for k in range(size):
            state, move = chosen[k] >> 3, chosen[k] & 7
            _follow(
                search, at + k, state, move, best[k], states[state, _IS_GOLD] == 1 and move == right, atoms
            )
            going |= move != DONE
        if len(gold) and not states[at, _IS_GOLD] and scores[at] - scores[at + beam] >= lead:
            worst, lead = at, scores[at] - scores[at + beam]
        if not going:
            break
    return worst if len(gold) else at


@step
def _most_moves(words: int) -> int:
    """Each swap costs two more. Few real sentences need so many, and the limit keeps the time linear."""
    return 2 * words + 2 * (2 + words // 2)


@kernel
def _parse(text: Text, table: Table, templates: Templates, beam: int) -> Array:
    heads, offsets = np.zeros(text.offsets[-1] - text.offsets[0], np.int32), text.offsets
    for row in range(len(offsets) - 1):
        words = offsets[row + 1] - offsets[row]
        if words > 1:
            search = _room(words, _most_moves(words), beam, len(templates.places))
            atoms, no_gold = framed(text, offsets[row], offsets[row + 1]), np.empty(0, np.int8)
            state, own = (
                _search(search, atoms, table, templates, no_gold, np.float64(0)),
                heads[offsets[row] - offsets[0] :],
            )
            while state:
                before = search.states[state, _BEFORE]
                attach(own, search.items, search.states[before, _STACK], search.states[state, _MOVE])
                state = before
    return heads


@kernel
def _train(
    order: Array,
    text: Text,
    heads: Array,
    table: Table,
    lagged: Array,
    templates: Templates,
    settings: tuple[int, float, int],
) -> None:
    (beam, margin, dropout), offsets = settings, text.offsets
    golds = [oracle(heads[offsets[row] : offsets[row + 1]]) for row in range(len(offsets) - 1)]
    spare = Templates(templates.places.copy(), templates.factors.copy())
    for clock in range(len(order)):
        gold, atoms = golds[order[clock]], framed(text, offsets[order[clock]], offsets[order[clock] + 1])
        shown, words = hide(spare, templates, dropout, clock), len(atoms) - 2
        search = _room(words, max(_most_moves(words), len(gold) + 1), beam, len(shown.places))
        wrong, states = _search(search, atoms, table, shown, gold, margin), search.states
        while not states[wrong, _IS_GOLD]:
            for state, change in ((wrong, -1.0), (wrong - wrong % (beam + 1) + beam, 1.0)):
                if states[state, _MOVE] != DONE:
                    _describe(search, states[state, _BEFORE], atoms)
                    hash_values(search.rows[0], search.values, shown, table.shift)
                    for row in search.rows[0]:
                        nudge(table.weights, lagged, row, states[state, _MOVE], change, clock)
            wrong = states[wrong, _BEFORE]


class Transition(Averaged):
    beam: int = Field(default=8, ge=1, le=256)
    """How many parses are kept at each step. 1 is greedy."""

    def fit(self, treebank: Treebank) -> Arrays:
        table, lagged, order = self.start(treebank, 16, DONE)
        settings = self.beam, float(self.margin), round(256 * self.dropout)
        _train(order, treebank.text, treebank.heads, table, lagged, _templates(), settings)
        return table.average(lagged, len(order)).packed()

    def loaded(self, arrays: Arrays, tags: int) -> Callable[[Text], Array]:
        table = Table.unpacked(arrays, DONE)
        return lambda text: _parse(text, table, _templates(), self.beam)
