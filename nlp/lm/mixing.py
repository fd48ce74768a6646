"""The step that the simpler methods share."""

import numpy as np

from baseliner.nlp.kernel import kernel, step
from baseliner.nlp.lm.model import Tree


@step
def following(tree: Tree, context: int) -> range:
    """The children of a context."""
    return range(np.uint64(tree.starts[context]), np.uint64(tree.starts[context + 1]))


@step
def lower(tree: Tree, node: int) -> float:
    """P(w | the shorter context)"""
    return tree.probabilities[np.uint32(tree.suffixes[node])]


@step
def context_count(tree: Tree, context: int) -> int:
    total = 0
    for node in following(tree, context):
        total += tree.counts[node]
    return total


@kernel
def mix(tree: Tree, first: int, stop: int, share: float, anchored_share: float, pseudo: float) -> None:
    """P(w | h) = share C(h, w) / (C(h) + pseudo) + the rest P(w | shorter h), for the contexts first:stop."""
    for context in range(first, stop):
        total = context_count(tree, context)
        unit = (anchored_share if tree.anchored[context] else share) / (total + pseudo) if total else 0.0
        rest = tree.backoffs[context] = max(1 - unit * total, 0.0)
        for node in following(tree, context):
            tree.probabilities[node] = unit * tree.counts[node] + rest * lower(tree, node)
