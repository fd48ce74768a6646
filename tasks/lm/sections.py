"""The lm job's part of the report: coverage, the most surprising sentences, and samples."""

from typing import Any

import numpy as np

from baseliner.data.checks import excerpt
from baseliner.data.corpus import Corpus, numbers
from baseliner.nlp.lm.language_model import LanguageModel
from baseliner.tasks.job import Evidence
from baseliner.tasks.shared import shared

_SHOWN = 10
_FEWEST_WORDS = 5


def sections(evidence: Evidence) -> dict[str, Any]:
    models, corpus = evidence.results["models"], shared(Corpus, evidence.folders.corpus)
    subject = min(models, key=lambda name: models[name]["metrics"]["perplexity"]["mean"] or np.inf)
    outcomes = evidence.outcomes[subject]
    words = numbers(outcomes, "gold")
    bits = -numbers(outcomes, "predicted") / words
    order = np.lexsort((-bits, numbers(outcomes, "unknown") > 0, words <= _FEWEST_WORDS))[:_SHOWN]
    surprising = [
        {
            "where": corpus.where([row["item"]])[0],
            "text": excerpt(corpus.texts_at([row["item"]])[0], 300),
            "perplexity": 2 ** (-row["predicted"] / row["gold"]),
        }
        for row in outcomes.take(order[np.isfinite(bits[order])]).to_pylist()
    ]
    samples = LanguageModel.load(evidence.models[subject]).generate(count=6, max_words=40)
    return {
        "templates": {"html": "lm/sections.html.jinja", "md": "lm/sections.md.jinja"},
        "subject": subject,
        "unknown_rate": models[subject]["metrics"]["unknown_rate"]["pooled"],
        "coverage": max((entry["coverage"] for entry in models.values()), key=len),
        "surprising": surprising,
        "samples": [excerpt(sample, 400) for sample in samples],
    }
