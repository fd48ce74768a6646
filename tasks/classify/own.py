"""Fitting a user's own classifier: on raw text if it reads that, and else on the run's log TF-IDF."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from baseliner.data.corpus import Corpus
from baseliner.nlp.classify.sample import Sample
from baseliner.nlp.classify.weighting import Weighting
from baseliner.nlp.errors import InputError
from baseliner.nlp.kernel import Array
from baseliner.tasks.own import Own


def _reads_text(estimator: Any) -> bool:
    from sklearn.utils import get_tags

    if parts := getattr(estimator, "steps", None) or getattr(estimator, "transformer_list", None):
        return _reads_text(parts[0][1])
    inner = getattr(estimator, "estimator", None)  # of a search or another wrapper
    return get_tags(estimator).input_tags.string or (inner is not None and _reads_text(inner))


@dataclass(frozen=True)
class Estimated:
    classes: Array
    estimator: Any
    inputs: Callable[[Array], Any]
    tuned: Mapping[str, Any] = field(default_factory=dict)

    @property
    def bytes(self) -> int:
        import cloudpickle

        return len(cloudpickle.dumps(self.estimator))

    def on(self, sample: Sample, rows: Array) -> Array:
        """Only its answers are asked for, so each has the same lead."""
        return 1.0 * (np.asarray(self.estimator.predict(self.inputs(rows)))[:, None] == self.classes)


def fit_own(own: Own, sample: Sample, corpus: Corpus) -> Estimated:
    from scipy.sparse import csr_array

    estimator, weighting = own.make(sample.seed), Weighting.fit(sample, "log-tfidf")

    def inputs(rows: Array) -> Any:
        if _reads_text(estimator):
            return corpus.texts["text"].take(rows).to_pylist()
        matrix = weighting(sample.counts.matrix, rows).to_scipy(len(weighting.scale))[:, weighting.scale > 0]
        matrix.sort_indices()
        return csr_array(
            (matrix.data, matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)), matrix.shape
        )

    try:
        estimator.fit(inputs(sample.rows), sample.labels[sample.rows])
    except Exception as error:  # the user's code may raise anything
        raise InputError(
            f"The model {own.estimator} failed to fit: {type(error).__name__}: {error}"
        ) from None
    return Estimated(sample.classes, estimator, inputs)
