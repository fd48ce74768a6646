"""Parsers that score every arc by itself, and take the best tree (McDonald et al. 2005)."""

from collections.abc import Callable
from functools import cache
from typing import Any, ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from baseliner.nlp.kernel import Array, kernel, step
from baseliner.nlp.lanes import prefetch
from baseliner.nlp.options import Several
from baseliner.nlp.parse import constraints, hashed
from baseliner.nlp.parse.arcs import LONGEST
from baseliner.nlp.parse.hashed import (
    CODE,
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
from baseliner.nlp.parse.trees import chu_liu_edmonds, eisner
from baseliner.nlp.tag.perceptron import nudge

# h is the head and m its dependent; - and + are their neighbours. Then: word, tag, fine tag, ending.
# s is the side, d the side and distance, and =h and =m count the words between that share a tag with each.
# Each tag that occurs between them takes its turn as `b`, with how often it does as `#`.
_NAMES = [word + atom for word in ("h", "m", "h-", "h+", "m-", "m+", "m--", "h--") for atom in "wtfe"]
_NAMES += ["s", "d", "=h", "=m", "b", "#"]
_SIDE = 33
_BETWEEN = "ht mt s b #"
_TEMPLATES = """
    hf s, hw s, hw ht d, hf d, mf d, mw mt d, he ht s, me mt d, ht mt s, ht mt d, hf mf s, hf mf d,
    hw mw s, hw mt s, ht mw s, hw mf d, hf mw d, he ht mt s, ht me mt s,
    ht h+t m-t mt s, h-t ht m-t mt s, ht h+t mt m+t s, h-t ht mt m+t s,
    ht h+t mt d, h-t ht mt d, ht m-t mt d, ht mt m+t d, hf h+f mf s, h-f hf mf s, hf m-f mf s, hf mf m+f s,
    ht h+w mt s, h-w ht mt s, ht m-w mt s, ht mt m+w s, hw m-w mt s, hw m--w mt s, ht m--w mt s,
    ht mt m-t m--t s, ht h-t h--t mt s, ht h--w mt s, ht mt s =h =m, hf mf s =h, ht mw s =h, ht mt m-w s =h
"""
_BARRED = -1e7
_MOST_TAGS = 64


class _Scorer(NamedTuple):
    table: Table
    templates: Templates
    between: Templates
    reach: Array
    projective: bool


@cache
def _templates() -> tuple[Templates, Templates]:
    return hashed.templates(_TEMPLATES, _NAMES), hashed.templates(_BETWEEN, [*_NAMES, ""])


@step
def _put(values: Array, place: int, atoms: Array, word: int) -> None:
    for column in range(4):
        values[1 + 4 * place + column] = atoms[np.uint32(word), WORD + column]


@step
def _features(
    rows: Array, values: Array, tally: Array, atoms: Array, head: Any, word: int, scorer: _Scorer
) -> int:
    """Fill `rows` for one arc, and say how many there are. `tally` is all zeros before and after."""
    for place, at in enumerate(
        (head, word, head - 1, head + (head > 0), word - 1, word + 1, word - 2, head - 2)
    ):
        _put(values, place, atoms, max(at, 0))
    first, last = (min(head, word) + 1, max(head, word)) if head else (1, word)
    for inner in range(first, last):
        tally[atoms[inner, CODE] % np.uint64(_MOST_TAGS)] += 1
    values[_SIDE], values[_SIDE + 1] = head > word, distance_class(abs(head - word)) + 10 * (head > word)
    values[_SIDE + 2] = min(tally[atoms[head, CODE] % np.uint64(_MOST_TAGS)], 3)
    values[_SIDE + 3] = min(tally[atoms[word, CODE] % np.uint64(_MOST_TAGS)], 3)
    hash_values(rows, values, scorer.templates, scorer.table.shift)
    count = len(scorer.templates.places)
    for inner in range(first, last):
        code = atoms[inner, CODE] % np.uint64(_MOST_TAGS)
        if tally[code]:
            values[_SIDE + 4], values[_SIDE + 5], tally[code] = atoms[inner, TAG], min(tally[code], 2), 0
            hash_values(rows[count:], values, scorer.between, scorer.table.shift)
            count += 1
    return count


@kernel
def _room(words: int, scorer: _Scorer) -> tuple[Array, Array, Array]:
    rows = np.empty((words + 1, len(scorer.templates.places) + _MOST_TAGS), np.uint32)
    return rows, np.ones(_SIDE + 6, np.uint64), np.zeros(_MOST_TAGS, np.int64)


@kernel
def _best_tree(atoms: Array, scorer: _Scorer, gold: Array, margin: float) -> Array:
    """If no tree keeps all the constraints, one that breaks the fewest. `gold` arcs must win by `margin`."""
    n, weights = len(atoms) - 2, scorer.table.weights
    scores, counts, (rows, values, tally) = (
        np.zeros((n + 1, n + 1)),
        np.zeros(n + 1, np.int64),
        _room(n, scorer),
    )
    for word in range(1, n + 1):
        for head in range(n + 1):
            reach = scorer.reach[atoms[word, CODE], atoms[head, CODE], np.int64(head > word)]
            is_gold = len(gold) > 0 and gold[word - 1] == head
            allowed = is_gold or 0 < abs(head - word) <= reach
            counts[head] = _features(rows[head], values, tally, atoms, head, word, scorer) if allowed else 0
            scores[head, word] = -margin * is_gold if allowed else _BARRED - abs(head - word)
            for f in range(counts[head]):
                prefetch(weights, np.int64(rows[head, f]))
        for head in range(n + 1):
            total = np.float32(0)
            for f in range(counts[head]):
                total += weights[rows[head, f], 0]
            scores[head, word] += total
    return eisner(scores) if scorer.projective else chu_liu_edmonds(scores)


@kernel
def _parse(text: Text, scorer: _Scorer) -> Array:
    heads, offsets = np.zeros(text.offsets[-1] - text.offsets[0], np.int32), text.offsets
    for row in range(len(offsets) - 1):
        root = 0
        for start in range(
            offsets[row], offsets[row + 1], LONGEST
        ):  # later parts hang from the first one's root
            atoms, before = framed(text, start, min(start + LONGEST, offsets[row + 1])), start - offsets[row]
            own = _best_tree(atoms, scorer, heads[:0], np.float64(0))
            for i in range(len(own)):
                heads[start - offsets[0] + i] = own[i] + before if own[i] else root
            root = root or 1 + int(np.argmin(own))
    return heads


@kernel
def _train(
    order: Array, text: Text, heads: Array, whole: _Scorer, lagged: Array, margin: float, dropout: int
) -> None:
    table, templates, between, reach, projective = whole
    spare, (rows, values, tally) = (
        Templates(templates.places.copy(), templates.factors.copy()),
        _room(0, whole),
    )
    for clock in range(len(order)):
        start, stop = text.offsets[order[clock]], text.offsets[order[clock] + 1]
        scorer = _Scorer(table, hide(spare, templates, dropout, clock), between, reach, projective)
        atoms, gold = framed(text, start, stop), heads[start:stop]
        found = _best_tree(atoms, scorer, gold, margin)
        for i in range(len(gold)):
            for head, change in ((found[i], -1.0), (gold[i], 1.0)):
                if found[i] != gold[i]:
                    for f in range(_features(rows[0], values, tally, atoms, np.int64(head), i + 1, scorer)):
                        nudge(table.weights, lagged, rows[0, f], 0, change, clock)


class Mst(Averaged):
    """Arcs may cross."""

    epochs: int = Field(default=6, ge=1, le=1000)
    margin: float = Field(default=20, ge=0)

    projective: ClassVar[bool] = False

    def reach(self, treebank: Treebank) -> Array:
        return constraints.unconstrained(len(treebank.tags))

    def fit(self, treebank: Treebank) -> Arrays:
        (table, lagged, order), reach = self.start(treebank, 16, 1), self.reach(treebank)
        scorer = _Scorer(table, *_templates(), reach, self.projective)
        _train(
            order,
            treebank.text,
            treebank.heads,
            scorer,
            lagged,
            float(self.margin),
            round(256 * self.dropout),
        )
        return {**table.average(lagged, len(order)).packed(), "reach": reach}

    def loaded(self, arrays: Arrays, tags: int) -> Callable[[Text], Array]:
        reach = arrays["reach"].reshape(tags + 1, tags + 1, 2)
        scorer = _Scorer(Table.unpacked(arrays, 1), *_templates(), reach, self.projective)
        return lambda text: _parse(text, scorer)


class Eisner(Mst):
    """No arcs cross in its output, but it learns from trees in which they do."""

    projective = True


class Constraint(Mst):
    """Hard constraints eliminate arcs, and the best tree is chosen from those that are left."""

    coverage: float = Field(default=0.995, gt=0, le=1)
    """The share of training arcs that the learned constraints admit."""
    constraints: Several[str] = ()

    def reach(self, treebank: Treebank) -> Array:
        return constraints.imposed(
            constraints.learned(treebank, self.coverage), self.constraints, treebank.tags
        )
