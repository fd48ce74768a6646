"""The tag job's part of the report: confused tags, transitions, and sentences that went wrong."""

from typing import Any

import numpy as np

from baseliner.data.checks import excerpt
from baseliner.data.corpus import Corpus
from baseliner.nlp.tag.hmm import transition_counts
from baseliner.nlp.tag.hmm_em import Induced
from baseliner.nlp.tag.tagger import Tagger
from baseliner.nlp.threads import offsets_of
from baseliner.tasks.job import Evidence
from baseliner.tasks.report.charts import confusion, line_chart, matrix
from baseliner.tasks.shared import shared
from baseliner.tasks.tag.scoring import Coded, of_tokens, tag_codes

_SHOWN = 15
_LONGEST = 40


def _mistakes(evidence: Evidence, subject: str, coded: Coded) -> list[dict[str, Any]]:
    """The sentences with the most wrong tags, among those that are short enough to read."""
    corpus, outcomes = shared(Corpus, evidence.folders.corpus), evidence.outcomes[subject]
    wrong = np.diff(offsets_of(coded.gold != coded.predicted)[coded.offsets])
    order = np.lexsort((-wrong, np.diff(coded.offsets) > _LONGEST, wrong == 0))[:_SHOWN]
    shown = []
    for row in outcomes.take(order[wrong[order] > 0]).to_pylist():
        words = [excerpt(word, 30) for word in corpus.texts["tokens"][row["item"]].as_py()]
        tokens = list(zip(words, row["gold"], row["predicted"], row["unknown"], strict=True))
        start = max(0, next(i for i, own in enumerate(tokens) if own[1] != own[2]) - _LONGEST // 2)
        start *= len(tokens) > _LONGEST
        shown.append({"where": corpus.where([row["item"]])[0], "tokens": tokens[start : start + _LONGEST]})
    return shown


def _likelihoods(evidence: Evidence) -> dict[str, Any] | None:
    """Of Baum-Welch on all the training data."""
    for name, folder in evidence.models.items():
        if "states" in evidence.outcomes[name].column_names:
            model = Tagger.load(folder).model_
            assert isinstance(model, Induced)
            steps = list(range(1, len(model.likelihoods) + 1))
            return {
                "name": name,
                "chart": line_chart(steps, {name: model.likelihoods.tolist()}, "{:.3g}".format),
            }
    return None


def sections(evidence: Evidence) -> dict[str, Any]:
    subject = evidence.results["best"]
    coded, outcomes = tag_codes(evidence.outcomes[subject]), evidence.outcomes[subject]
    transitions = transition_counts(coded.gold, coded.offsets, len(coded.names))
    rows, columns = np.nonzero(transitions)
    return {
        "templates": {"html": "tag/sections.html.jinja", "md": "tag/sections.md.jinja"},
        "subject": subject,
        "unknown_share": float(of_tokens(outcomes, "unknown").mean()),
        "confusion": confusion(coded.gold, coded.predicted, coded.names),
        "transitions": matrix(rows, columns, transitions[rows, columns], [*coded.names, "(border)"]),
        "mistakes": _mistakes(evidence, subject, coded),
        "baum_welch": _likelihoods(evidence),
    }
