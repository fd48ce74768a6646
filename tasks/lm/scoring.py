"""Scores from each held-out sentence's log probability."""

from typing import Any

import pyarrow as pa

from baseliner.data.corpus import numbers
from baseliner.nlp.evaluate.likelihood import likelihood_scores
from baseliner.nlp.evaluate.scores import Scores


def score(outcomes: pa.Table) -> Scores:
    return likelihood_scores(*(numbers(outcomes, name) for name in ("predicted", "gold", "right", "unknown")))


def describe_model(outcomes: pa.Table) -> dict[str, Any]:
    """For each order, the share of held-out words that ended an n-gram seen in training."""
    seen = [name for name in outcomes.column_names if name.startswith("seen ")]
    return {
        "coverage": [float(numbers(outcomes, name).sum() / numbers(outcomes, "gold").sum()) for name in seen]
    }
