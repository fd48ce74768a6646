"""A linear support vector machine, one class against the rest."""

from typing import Literal

import numpy as np
from pydantic import Field

from baseliner.nlp.classify.dual import Loss
from baseliner.nlp.classify.regularised import Design, Regularised, weighted
from baseliner.nlp.classify.sample import Sample
from baseliner.nlp.classify.weighting import Scheme, Weighting
from baseliner.nlp.kernel import Array

SHARPNESS = np.float32(4)
"""Margins are multiplied by this, so that their softmax is on the scale of a probability."""


class Svm(Regularised):
    weighting: Scheme = "log-tfidf"
    loss: Literal["hinge", "squared-hinge"] = "squared-hinge"
    tolerance: float = Field(default=0.05, gt=0)

    path = (0.1, 0.3, 1, 3)

    def design(self, sample: Sample, rows: Array) -> Design:
        design = weighted(sample, rows, Weighting.fit(sample, self.weighting, self.min_count))
        return design._replace(to_terms=lambda weights, bias: (SHARPNESS * weights, SHARPNESS * bias))

    def objective(self) -> Loss:
        return self.loss
