"""The spell job's part of the report: where the errors came from, and which were not put right."""

from typing import Any

import numpy as np

from baseliner.data.checks import excerpt
from baseliner.data.corpus import Corpus, numbers
from baseliner.nlp.spell.distance import edit_distance
from baseliner.tasks.job import Evidence
from baseliner.tasks.shared import shared
from baseliner.tasks.spell.scoring import is_right

_SHOWN = 15
SYNTHETIC = (
    "The misspellings are synthetic: seeded typing slips, one in each held-out text. "
    "Give real ones with --test to see how the correctors do on people's errors."
)


def sections(evidence: Evidence) -> dict[str, Any]:
    subject, corpus = evidence.results["best"], shared(Corpus, evidence.folders.corpus)
    outcomes, right = (
        evidence.outcomes[subject],
        {name: is_right(evidence.outcomes[name]) for name in evidence.results["models"]},
    )
    pairs = zip(outcomes["misspelling"].to_pylist(), outcomes["gold"].to_pylist(), strict=True)
    edits = np.array(
        [edit_distance(typed.lower()[:99], gold[:99], transpose=1, restricted=True) for typed, gold in pairs]
    )
    known = numbers(outcomes, "known")
    masks = {
        "One edit away": known & (edits <= 1),
        "Two edits away": known & (edits == 2),
        "Further away": known & (edits > 2),
        "The right word is unknown": ~known,
    }
    wrong = np.flatnonzero(~right[subject])
    mistakes = outcomes.take(
        wrong[np.argsort(~known[wrong] | (edits[wrong] > 2), kind="stable")[:_SHOWN]]
    ).to_pylist()
    for row in mistakes:
        row["where"] = corpus.where([row["item"]])[0]
        row["before"], row["after"] = excerpt(row["before"][::-1], 60)[::-1], excerpt(row["after"], 60)
    return {
        "templates": {"html": "spell/sections.html.jinja", "md": "spell/sections.md.jinja"},
        "warnings": [SYNTHETIC] * (evidence.results["data"]["errors"] == "synthetic"),
        "subject": subject,
        "slices": [
            (title, int(mask.sum()), [own[mask].mean() for own in right.values()])
            for title, mask in masks.items()
            if mask.any()
        ],
        "mistakes": mistakes,
    }
