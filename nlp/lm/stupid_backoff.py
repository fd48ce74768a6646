"""Stupid back-off (Brants et al. 2007): a relative frequency, or 0.4 times the score of the next lower order.

It is a score, not a distribution. The factors are part of the stored scores, so every backoff is 1.
"""

from baseliner.nlp.kernel import kernel
from baseliner.nlp.lm.mixing import context_count, following, lower
from baseliner.nlp.lm.model import Learner, Tree
from baseliner.nlp.lm.sample import Sample

FACTOR = 0.4


@kernel
def _score(tree: Tree, first: int, stop: int, factor: float) -> None:
    for context in range(first, stop):
        unit = (1.0 if tree.anchored[context] else factor) / max(context_count(tree, context), 1)
        for node in following(tree, context):
            tree.probabilities[node] = unit * tree.counts[node] if tree.counts[node] else lower(tree, node)


class StupidBackoff(Learner):
    is_distribution = False

    def smooth(self, sample: Sample, tree: Tree, levels: list[int]) -> dict[str, float]:
        tree.probabilities[0] = FACTOR**self.order / max(tree.counts[0], 1)  # below a word that was seen once
        for n in range(1, self.order + 1):
            _score(tree, levels[n - 1], levels[n], FACTOR ** (self.order - n))
        return {}
