"""Scores from each question's merit."""

from typing import Any

import numpy as np
import pyarrow as pa

from baseliner.data.corpus import Corpus, numbers
from baseliner.nlp.evaluate.scores import Scores
from baseliner.nlp.evaluate.words import KINDS, word_scores


def score(outcomes: pa.Table) -> Scores:
    return word_scores(*(numbers(outcomes, name) for name in ("kind", "covered", "merit")))


def metrics_of(corpus: Corpus) -> list[str]:
    files = {"analogy_accuracy": "analogies", "similarity": "similarity"}
    return [
        *(metric for metric, name in files.items() if (corpus.folder / name).exists()),
        "passage_accuracy",
    ]


def describe_data(corpus: Corpus) -> dict[str, Any]:
    return {"sentences": len(corpus.items)}


def describe_model(outcomes: pa.Table) -> dict[str, Any]:
    """Analogies by section."""
    analogies = outcomes.filter(numbers(outcomes, "kind") == KINDS.index("analogy"))
    sections = analogies["section"].combine_chunks().dictionary_encode()
    sums = (
        np.bincount(np.asarray(sections.indices), weights).tolist()
        for weights in (None, numbers(analogies, "covered"), numbers(analogies, "merit"))
    )
    return {
        "sections": {
            name: {
                "questions": asked,
                "covered": int(covered),
                "accuracy": right / covered if covered else None,
            }
            for name, asked, covered, right in zip(sections.dictionary.to_pylist(), *sums, strict=True)
        }
    }
