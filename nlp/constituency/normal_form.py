"""A grammar in Chomsky normal form, with what it takes to give trees back in the grammar's own shape.

Long rules are cut into pairs under hidden symbols. An empty child turns a pair into a unary rule, and
chains of unary rules are closed in advance. Each weight has two forms: the best derivation's, and their sum.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from baseliner.nlp.constituency.grammar import HIDDEN, WORD, Grammar, Rule, shown
from baseliner.nlp.errors import InputError
from baseliner.nlp.kernel import Array
from baseliner.nlp.threads import offsets_of, single_blas_thread

BEST, SUM = 0, 1
_ROUNDS = 2000
_MOST_CHAINED = 10_000


class Tables(NamedTuple):
    """Symbols below `dense` can be right children or take part in unary rules."""

    dense: int
    pair_starts: Array  # by left child
    pair_middles: Array  # from here on, the right child can only be one word
    rights: Array
    parents: Array
    pair_weights: Array
    chain_starts: Array  # by the symbol at a chain's foot
    tops: Array
    chain_weights: Array


def _in_pairs(rules: list[Rule]) -> list[Rule]:
    """No rule has more than two children, and a word is an only child."""
    out = []
    helpers: dict[tuple[str, ...], str] = {}

    def helper(children: tuple[str, ...]) -> str:
        if children not in helpers:
            helpers[children] = f"{HIDDEN}{HIDDEN}{len(helpers)}"
            out.append(Rule(helpers[children], children, 1.0))
        return helpers[children]

    for parent, children, probability in rules:
        if len(children) > 1:
            left, *inner, last = (helper((child,)) if child[0] == WORD else child for child in children)
            for child in inner:
                left = helper((left, child))
            children = left, last
        out.append(Rule(parent, children, probability))
    return out


def _empties(rules: list[Rule]) -> tuple[dict[str, Array], dict[str, str]]:
    """For each symbol that can cover no words: its two weights for that, and its best tree."""
    best: dict[str, float] = {}
    trees: dict[str, str] = {}
    changed = any(not rule.children for rule in rules)
    while changed:
        changed = False
        for parent, children, probability in rules:
            if all(child in best for child in children):
                weight = probability * float(np.prod([best[child] for child in children]))
                if weight > best.get(parent, 0):
                    inner = "".join(trees[child] for child in children)
                    inner *= len(inner) < 10_000  # they can double with each rule
                    best[parent], changed = weight, True
                    trees[parent] = f" ({shown(parent)}{inner})" if shown(parent) else inner
    useful = [rule for rule in rules if rule.parent in best and all(child in best for child in rule.children)]
    total = dict.fromkeys(best, 0.0)
    for _ in range(_ROUNDS):
        before, total = total, dict.fromkeys(best, 0.0)
        for parent, children, probability in useful:
            total[parent] += probability * float(np.prod([before[child] for child in children]))
        if (total := {symbol: min(own, 1) for symbol, own in total.items()}) == before:
            break
    return {symbol: np.array([best[symbol], total[symbol]]) for symbol in best}, trees


class NormalForm:
    def __init__(self, grammar: Grammar) -> None:
        rules = _in_pairs(grammar.rules)
        empty, empty_trees = _empties(rules)
        pairs = [rule for rule in rules if len(rule.children) == 2]
        lexical = [rule for rule in rules if len(rule.children) == 1 and rule.children[0][0] == WORD]
        # (parent, child, weights, the empty trees on the left and right)
        unary = [(p, c[0], np.array([w, w]), "", "") for p, c, w in rules if len(c) == 1 and c[0][0] != WORD]
        for parent, (left, right), weight in pairs if empty else ():
            if right in empty:
                unary.append((parent, left, weight * empty[right], "", empty_trees[right]))
            if left in empty:
                unary.append((parent, right, weight * empty[left], empty_trees[left], ""))
        chained = dict.fromkeys(symbol for rule in unary for symbol in rule[:2])
        if len(chained) > _MOST_CHAINED:
            raise InputError(f"More than {_MOST_CHAINED:,} symbols take part in unary or empty rules.")
        dense = chained | dict.fromkeys(
            [grammar.start, *(rule.children[1] for rule in pairs), *(rule.parent for rule in lexical)]
        )
        self.symbols = list(
            dense | dict.fromkeys(own for rule in pairs for own in (rule.parent, rule.children[0]))
        )
        code = {symbol: i for i, symbol in enumerate(self.symbols)}
        self.start = code[grammar.start]
        self.lexicon: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for parent, (word,), weight in lexical:
            self.lexicon[word[1:]].append((code[parent], weight))

        self.beside: dict[tuple[int, int], tuple[str, str]] = {}
        """The empty trees that stand beside the child in the best form of each unary rule."""
        steps = np.zeros((2, len(chained), len(chained)))
        for parent, child, weights, *sides in unary:
            at = code[parent], code[child]
            if weights[BEST] > steps[BEST][at]:
                steps[BEST][at], self.beside[at] = weights[BEST], (sides[0], sides[1])
            steps[SUM][at] += weights[SUM]
        closures, self.above = _closed(steps)
        codes = np.array(
            [[code[own] for own in (*rule.children, rule.parent)] for rule in pairs], np.uint32
        ).reshape(-1, 3)
        (feet, tops), wide = np.nonzero(closures[BEST].T), np.bincount(codes[:, 2], minlength=len(code)) > 0
        wide[tops[wide[feet]]] = True
        order = np.lexsort((codes[:, 1], ~wide[codes[:, 1]], codes[:, 0]))
        starts = offsets_of(np.bincount(codes[:, 0], minlength=len(code)))
        alone = np.arange(len(chained), len(dense))
        self.tables = [
            Tables(
                len(dense),
                starts,
                starts[:-1] + np.bincount(codes[wide[codes[:, 1]], 0], minlength=len(code)),
                codes[order, 1],
                codes[order, 2],
                np.array([rule.probability for rule in pairs], np.float64)[order],
                offsets_of(np.bincount(np.append(feet, alone), minlength=len(dense))),
                np.append(tops, alone).astype(np.uint32),
                np.append(closure[tops, feet], np.ones(len(alone))),
            )
            for closure in closures
        ]

    def wrapping(self, top: int, foot: int) -> tuple[str, str]:
        """The brackets that open and close around a node's children: its best chain from `top` down to
        `foot`.
        """
        opening, closing, symbol = "", "", foot
        while True:
            if label := shown(self.symbols[symbol]):
                opening, closing = f" ({label}{opening}", f"{closing})"
            if symbol == top:
                return opening, closing
            left, right = self.beside[self.above[top, symbol], symbol]
            opening, closing, symbol = left + opening, closing + right, self.above[top, symbol]


def _closed(steps: Array) -> tuple[list[Array], Array]:
    """(the weight of all chains [top, foot] in both forms, the symbol above the foot in the best one)"""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    if not steps.size:
        return list(steps), steps[BEST]
    costs = csr_array(steps[BEST])
    costs.data = 1e-300 - np.log(costs.data)
    distances, above = dijkstra(costs, return_predecessors=True)
    with single_blas_thread():  # a cycle that never ends loses a trifle each time round, and so can be summed
        summed = np.linalg.inv(np.eye(len(above)) - steps[SUM] * (1 - 1e-13))
    return [np.exp(-distances), summed.clip(0)], above
