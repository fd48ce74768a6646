"""The translate job's part of the report: some held-out words, right and wrong."""

from typing import Any

import numpy as np

from baseliner.data.corpus import Corpus, numbers
from baseliner.tasks.job import Evidence
from baseliner.tasks.shared import shared

_SHOWN = 8


def sections(evidence: Evidence) -> dict[str, Any]:
    subject, words = evidence.results["best"], shared(Corpus, evidence.folders.corpus).texts["text"]
    outcomes = evidence.outcomes[subject]
    right, shuffled = numbers(outcomes, "rank") == 1, np.random.default_rng(0).permutation(len(outcomes))
    chosen = np.concatenate([shuffled[own[shuffled]][:_SHOWN] for own in (right, ~right)])
    return {
        "templates": {"html": "translate/sections.html.jinja", "md": "translate/sections.md.jinja"},
        "subject": subject,
        "examples": [
            {**row, "word": words[row["item"]].as_py()} for row in outcomes.take(chosen).to_pylist()
        ],
    }
