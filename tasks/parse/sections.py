"""The parse job's part of the report: accuracy by relation and by arc length, and trees that went wrong."""

from itertools import accumulate
from typing import Any

import numpy as np

from baseliner.data.checks import excerpt
from baseliner.data.corpus import Corpus
from baseliner.nlp.parse.arcs import places
from baseliner.nlp.threads import offsets_of
from baseliner.tasks.job import Evidence
from baseliner.tasks.parse.scoring import arcs_of
from baseliner.tasks.report.charts import by_length, readable_mistakes, text_width
from baseliner.tasks.shared import shared

_LEVEL = 20


def _arcs(written: list[str], others: list[str], centres: list[float]) -> list[dict[str, Any]]:
    """Each arc rises above those that it spans, and is `wrong` if `others` lack it."""
    arcs: list[dict[str, Any]] = []
    numbered = [
        (word, int(own.partition(":")[0]), own.partition(":")[2]) for word, own in enumerate(written, 1)
    ]
    for word, head, name in sorted(
        numbered, key=lambda own: abs(own[0] - own[1]) if own[1] else len(written)
    ):
        left, right = (min(word, head), max(word, head)) if head else (word - 0.5, word + 0.5)
        below = [own["height"] for own in arcs if own["span"][0] < right and left < own["span"][1]]
        start = centres[head - 1] + (5 if head < word else -5) if head else centres[word - 1]
        arcs.append(
            {
                "span": (left, right),
                "height": max(below, default=0) + _LEVEL,
                "ends": (start, centres[word - 1]),
                "name": excerpt(name, 12),
                "wrong": written[word - 1].split(":")[:2] != others[word - 1].split(":")[:2],
            }
        )
    return arcs


def _drawing(corpus: Corpus, row: dict[str, Any]) -> dict[str, Any]:
    words = [excerpt(word, 18) for word in corpus.items["tokens"][row["item"]].as_py()]
    widths = [max(text_width(word), 58) for word in words]
    centres = [edge - width / 2 for edge, width in zip(accumulate(widths), widths, strict=True)]
    sides = _arcs(row["gold"], row["predicted"], centres), _arcs(row["predicted"], row["gold"], centres)
    return {
        "where": corpus.where([row["item"]])[0],
        "words": list(zip(words, centres, strict=True)),
        "width": sum(widths),
        "sides": sides,
        "listed": list(zip(words, row["gold"], row["predicted"], strict=True)),
    }


def sections(evidence: Evidence) -> dict[str, Any]:
    subject, corpus = evidence.results["best"], shared(Corpus, evidence.folders.corpus)
    arcs = {name: arcs_of(evidence.outcomes[name]) for name in evidence.results["models"]}
    heads, relations, _, offsets = arcs[subject]
    wrong = np.diff(offsets_of(np.not_equal(*heads) | np.not_equal(*relations))[offsets])
    lengths = np.abs(heads[0] - places(offsets)) * (heads[0] > 0)
    hits = {
        name: (lengths, np.equal(*own.heads))
        for name, own in arcs.items()
        if name != "next-word" or len(arcs) == 1
    }
    rows = evidence.outcomes[subject].take(readable_mistakes(wrong, np.diff(offsets))).to_pylist()
    return {
        "templates": {"html": "parse/sections.html.jinja", "md": "parse/sections.md.jinja"},
        "subject": subject,
        "lengths": by_length(hits),
        "mistakes": [_drawing(corpus, row) for row in rows],
    }
