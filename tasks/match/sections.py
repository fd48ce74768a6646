"""The match job's part of the report: its figures, and the pairs that were most wrongly placed."""

from typing import Any

import numpy as np

from baseliner.data.checks import excerpt
from baseliner.data.corpus import Corpus, numbers
from baseliner.data.pairs import DIFFERENT, SAME, is_paired
from baseliner.nlp.evaluate.verdict import figure
from baseliner.tasks.job import Evidence
from baseliner.tasks.shared import shared

_SHOWN = 5


def sections(evidence: Evidence) -> dict[str, Any]:
    subject, corpus = evidence.results["best"], shared(Corpus, evidence.folders.corpus)
    outcomes, figures = evidence.outcomes[subject], evidence.results["models"][subject]["metrics"]
    gold, similarities = numbers(outcomes, "gold"), numbers(outcomes, "similarity")
    wrong, commoner = (
        gold != numbers(outcomes, "predicted"),
        max(np.mean(gold == SAME), np.mean(gold != SAME)),
    )

    def shown(row: dict[str, Any]) -> dict[str, Any]:
        first, second = corpus.texts_at([row["item"], row["partner"]])
        texts = first.split("\t") if is_paired(corpus) else (first, second)
        return {
            **row,
            "texts": [excerpt(text, 300) for text in texts],
            "where": corpus.where([row["item"]])[0],
        }

    def worst(kind: str, order: Any) -> list[dict[str, Any]]:
        return [*map(shown, outcomes.take(order[(wrong & (gold == kind))[order]][:_SHOWN]).to_pylist())]

    order = np.argsort(similarities, kind="stable")
    guess = f"Always giving the commoner answer would score {figure(commoner, 'accuracy')}."
    return {
        "templates": {"html": "match/sections.html.jinja", "md": "match/sections.md.jinja"},
        "subject": subject,
        "guess": guess,
        "warnings": [guess] * bool(figures["accuracy"]["mean"] < commoner + 0.01),
        "one_shot": figures["one_shot_accuracy"]["mean"] is not None,
        "mistakes": {"Missed matches": worst(SAME, order), "False matches": worst(DIFFERENT, order[::-1])},
    }
