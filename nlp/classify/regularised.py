"""What the discriminative linear models share: a short warm-started path over C, then the final fit."""

from abc import abstractmethod
from collections.abc import Callable
from typing import ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from baseliner.nlp.classify.dual import BIAS_FEATURE, NO_STRETCH, Loss, Problem, Solution
from baseliner.nlp.classify.model import Linear, Model, TermLearner, linear_scores
from baseliner.nlp.classify.sample import Sample
from baseliner.nlp.classify.tuning import climb, soft_accuracy
from baseliner.nlp.classify.weighting import Weighting
from baseliner.nlp.kernel import Array
from baseliner.nlp.sparse import Rows

_PATH_TOLERANCE = 2  # times the final one: ranking values of C needs less precision
_WORTHWHILE_GAIN = 0.002


class Design(NamedTuple):
    """What a solver is given, and how its weights become weights of terms."""

    weighting: Weighting
    features: Rows
    width: int
    to_terms: Callable[[Array, Array], tuple[Array, Array]] = lambda weights, bias: (weights, bias)


class Regularised(TermLearner):
    c: float | None = Field(default=None, gt=0)
    """The weight of the loss against the L2 penalty; tuned unless given."""
    tolerance: float = Field(default=0.1, gt=0)
    """Training stops when a typical step changes a score by less."""

    path: ClassVar[tuple[float, ...]]
    """Values of C to try, in ascending order, in units of `path_unit`."""

    @abstractmethod
    def design(self, sample: Sample, rows: Array) -> Design:
        """The features of `rows`, which are all the sample's rows in some order."""

    @abstractmethod
    def objective(self) -> Loss: ...

    def path_unit(self, problem: Problem) -> float:
        return 1 / max(problem.mean_norm - BIAS_FEATURE**2, 1)

    def stretch(self, sample: Sample, classes: Array, weighting: Weighting) -> Array:
        """Per-class factors of the features, where the model has them: see `Problem`."""
        return NO_STRETCH

    def adjust(self, problem: Problem, solution: Solution) -> tuple[Array, Array]:
        """The weights and bias to predict with."""
        return solution.weights, solution.bias

    def solve(
        self, problem: Problem, c: float, tolerance: float, seed: int, earlier: Solution | None
    ) -> Solution:
        return problem.solve(c, tolerance, seed, earlier)

    def learn(self, sample: Sample) -> Model:
        split = sample.tuning_split() if self.c is None else None
        random = np.random.default_rng(sample.seed)
        rows = np.concatenate([random.permutation(part) for part in split or [sample.rows]])
        design, targets, classes = self.design(sample, rows), sample.targets(rows), len(sample.classes)

        def problem_of(part: Sample) -> Problem:
            n, stretch = len(part.rows), self.stretch(part, sample.classes, design.weighting)
            return Problem(
                design.features.part(0, n), targets[:n], design.width, classes, self.objective(), stretch
            )

        whole = problem_of(sample)
        c, solution = self.c, None
        if c is None:
            path = [float(f"{value * self.path_unit(whole):.2g}") for value in self.path]
            c = path[len(path) // 2]
        if split:
            inner, judged = problem_of(sample.subset(split[0])), design.features.part(len(split[0]))

            def attempt(value: float) -> tuple[float, Solution]:
                nonlocal solution
                solution = self.solve(inner, value, _PATH_TOLERANCE * self.tolerance, sample.seed, solution)
                scores = linear_scores(judged, *self.adjust(inner, solution), classes)
                return soft_accuracy(scores, targets[len(split[0]) :], self.balanced_tuning), solution

            c, solution = climb(path, attempt, _WORTHWHILE_GAIN)
        solution = self.solve(whole, c, self.tolerance, sample.seed, solution)
        weights, bias = design.to_terms(*self.adjust(whole, solution))
        return Linear(sample.classes, design.weighting, weights, bias, tuned={"c": c})


def weighted(sample: Sample, rows: Array, weighting: Weighting) -> Design:
    """The design whose features are the terms themselves."""
    return Design(weighting, weighting(sample.counts.matrix, rows), len(weighting.scale))
