"""The topics job's part of the report: each topic's words and its most typical document."""

from typing import Any

import numpy as np

from baseliner.data.checks import excerpt
from baseliner.data.corpus import Corpus
from baseliner.nlp.text.tokens import Tokens
from baseliner.nlp.topics.coherence import TOP_WORDS, coherence
from baseliner.nlp.topics.topic_model import TopicModel
from baseliner.tasks.job import Evidence
from baseliner.tasks.shared import shared

_MOST_READ = 20_000


def sections(evidence: Evidence) -> dict[str, Any]:
    subject, corpus = evidence.results["best"], shared(Corpus, evidence.folders.corpus)
    model, tokens = TopicModel.load(evidence.models[subject]), shared(Tokens.load, evidence.folders.tokens)
    rows = np.arange(0, len(tokens), -(-len(tokens) // _MOST_READ))
    shares, lengths = model.topics_.shares(tokens.take(rows)), tokens.lengths[rows]
    typical = rows[(shares * (lengths / (lengths + 10))[:, None]).argmax(axis=0)]  # a short one proves little
    columns: dict[str, Any] = {
        "words": model.top_words(TOP_WORDS),
        "share": np.average(shares, axis=0, weights=lengths + 1e-9),
        "coherence": coherence(model.topics_.top(TOP_WORDS), *model.topics_.known(tokens)),
        "text": [excerpt(text, 260) for text in corpus.texts["text"].take(typical).to_pylist()],
        "where": corpus.where(typical),
    }
    return {
        "templates": {"html": "topics/sections.html.jinja", "md": "topics/sections.md.jinja"},
        "subject": subject,
        "topics": [
            {"number": k, **{name: own[k] for name, own in columns.items()}} for k in range(len(typical))
        ],
    }
