"""A weighted sum of the relative frequencies of all orders, and of the uniform distribution.

Where a context was never seen, the lower orders divide its weight among them.
"""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from baseliner.nlp.kernel import Array, kernel
from baseliner.nlp.lm.mixing import mix
from baseliner.nlp.lm.model import Learner, Tree
from baseliner.nlp.lm.sample import Sample
from baseliner.nlp.options import Several

_ROUNDS = 20


@kernel
def _expectation_maximisation(joint: Array, context: Array, uniform: float) -> Array:
    """For each order, its share against all the lower ones."""
    shares, mixed = np.full(len(joint), 0.5), np.full(len(joint) + 1, uniform)
    frequencies = joint / np.maximum(context, 1)
    for _ in range(_ROUNDS):
        chosen, offered = np.full(len(shares), 0.5), np.ones(len(shares))
        for i in range(joint.shape[1]):
            for n in range(len(shares)):
                mixed[n + 1] = mixed[n] + (context[n, i] > 0) * shares[n] * (frequencies[n, i] - mixed[n])
            reach = 1 / mixed[-1]
            for n in range(len(shares) - 1, -1, -1):
                if context[n, i] > 0:
                    chosen[n] += reach * shares[n] * frequencies[n, i]
                    offered[n] += reach * mixed[n + 1]
                    reach *= 1 - shares[n]
        shares = chosen / offered
    return shares


class Interpolated(Learner):
    weights: Several[Annotated[float, Field(ge=0)]] = ()
    """Of orders 1 and up; what they leave of 1 is uniform. Fitted on held-back training text unless given."""

    @model_validator(mode="after")
    def _one_for_each_order(self) -> Self:
        if self.weights and (len(self.weights) != self.order or sum(self.weights) > 1 + 1e-6):
            raise ValueError(f"weights needs {self.order} numbers, one for each order, that sum to at most 1")
        return self

    def smooth(self, sample: Sample, tree: Tree, levels: list[int]) -> dict[str, float]:
        shares = np.full(self.order, 0.5)
        if self.weights:
            up_to = max(1 - sum(self.weights), 0) + np.cumsum(self.weights)
            shares = (self.weights / np.maximum(up_to, 1e-12))[: self.order]
        elif held := sample.tuning_counts(self.order):
            shares = _expectation_maximisation(*held, 1 / sample.size)
        passed = np.append(np.cumprod(1 - shares[::-1])[::-1], 1)  # what order n and those above it leave
        for n in range(self.order):
            mix(tree, levels[n], levels[n + 1], shares[n], 1 - passed[n], 0.0)
        return {f"weight {n + 1}": round(float(own), 3) for n, own in enumerate(shares * passed[1:])}
