"""Add-k smoothing: P(w | h) = (C(h, w) + k) / (C(h) + kV). k = 1 is Laplace; k = 0 is maximum likelihood."""

import numpy as np
from pydantic import Field

from baseliner.nlp.lm.mixing import mix
from baseliner.nlp.lm.model import Learner, Tree
from baseliner.nlp.lm.sample import Sample

_TRIED = [unit * 10.0**power for power in range(-6, 1) for unit in (1, 2, 5)]


class AddK(Learner):
    k: float | None = Field(default=None, ge=0)
    """Tuned unless given."""

    precision = np.float64  # a small k leaves a rest that is the difference of two numbers near 1

    def smooth(self, sample: Sample, tree: Tree, levels: list[int]) -> dict[str, float]:
        k, size = 1.0 if self.k is None else self.k, sample.size
        if self.k is None and (held := sample.tuning_counts(self.order)):
            joint, context = held[0][-1], held[1][-1]
            k = float(f"{max(_TRIED, key=lambda k: np.log((joint + k) / (context + k * size)).sum()):.1g}")
        for n in range(1, self.order + 1):  # the shorter contexts pass the uniform distribution on
            mix(tree, levels[n - 1], levels[n], float(n == self.order), 1.0, k * size)
        return {"k": k}
