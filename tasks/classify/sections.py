"""The classify job's part of the report: where the best model goes wrong, and why."""

from typing import Any

import numpy as np
import pyarrow as pa

from baseliner.data.checks import excerpt
from baseliner.data.corpus import Corpus, numbers
from baseliner.nlp.classify.classifier import TextClassifier
from baseliner.nlp.classify.model import Linear
from baseliner.nlp.classify.slices import slices
from baseliner.nlp.kernel import Array
from baseliner.nlp.keys import find, table_of
from baseliner.nlp.saved import describe_model
from baseliner.nlp.spill import Cells
from baseliner.nlp.text import terms
from baseliner.nlp.text.counts import Counts
from baseliner.nlp.text.tokens import Tokens
from baseliner.tasks.classify.dataset import EXPLAINED
from baseliner.tasks.classify.scoring import label_codes
from baseliner.tasks.job import Evidence
from baseliner.tasks.report.charts import confusion
from baseliner.tasks.shared import shared

_STRONGEST = 10
_SUSPECTS = 20
_TRUSTED = 0.75
_SHOWN_AS = {terms.PREFIX: "{}…", terms.CHARS: "‹{}›", terms.CLUSTER: "cluster {}"}


def _term_names(evidence: Evidence, columns: Array | list[int]) -> list[str]:
    columns = np.asarray(columns, np.int64)
    names = shared(Cells, evidence.folders.counts / "vocabulary.parquet", "term").at(columns)
    kinds = shared(Counts.load, evidence.folders.counts).kinds[columns]
    return [
        _SHOWN_AS.get(kind, "{}").format(excerpt(name, 40)) for name, kind in zip(names, kinds, strict=True)
    ]


def _strongest(evidence: Evidence, name: str) -> dict[str, list[str]]:
    """The words and phrases whose weight for a class stands highest above their mean over all classes."""
    classifier, counts = (
        TextClassifier.load(evidence.models[name]),
        shared(Counts.load, evidence.folders.counts),
    )
    common = counts.keys[:100_000]  # columns are in order of frequency
    rows = find(table_of(common, len(common)), classifier.keys_)
    readable = counts.kinds[rows] <= (terms.PHRASE if (counts.kinds == terms.WORD).any() else terms.CLUSTER)
    used = np.flatnonzero((rows >= 0) & readable)
    assert isinstance(classifier.model_, Linear)
    weights = classifier.model_.class_weights(used)
    weights = np.ascontiguousarray((weights - weights.mean(axis=1, keepdims=True)).T)
    strongest = {}
    for label, own in zip(classifier.classes_, weights, strict=True):
        top = np.argpartition(-own, _STRONGEST)[:_STRONGEST] if len(own) > _STRONGEST else np.arange(len(own))
        strongest[label] = _term_names(
            evidence, [rows[used[i]] for i in top[np.argsort(-own[top])] if own[i] > 0]
        )
    return strongest


def _examples(evidence: Evidence, outcomes: pa.Table, among: Array, most: int) -> list[dict[str, Any]]:
    """Those of `among` (a mask) that the model was surest of."""
    corpus, chosen = shared(Corpus, evidence.folders.corpus), np.flatnonzero(among)
    rows = outcomes.take(
        chosen[np.argsort(-numbers(outcomes, "lead")[chosen], kind="stable")[:most]]
    ).to_pylist()
    for row, text in zip(rows, corpus.texts_at([row["item"] for row in rows]), strict=True):
        drivers = row["drivers"] or []
        row["where"] = corpus.where([row["item"]])[0]
        row["text"] = excerpt(text, 420)
        names = _term_names(evidence, [driver["term"] for driver in drivers])
        row["drivers"] = [(name, driver["push"]) for name, driver in zip(names, drivers, strict=True)]
    return rows


def _suspects(outcomes: pa.Table, gold: Array, answers: list[Array]) -> Array:
    """Rows that all of `answers` label otherwise, the first with a lead at which it is usually right."""
    lead, wrong = numbers(outcomes, "lead"), answers[0] != gold
    sure = lead >= (np.inf if wrong.all() else np.median(lead[~wrong]))
    trusted = sure.any() and np.mean(~wrong[sure]) >= _TRUSTED
    return trusted & sure & wrong & np.all([own == answers[0] for own in answers], axis=0)


def sections(evidence: Evidence) -> dict[str, Any]:
    ranking = list(evidence.results["models"])
    readers = [name for name in ranking if name != "majority"]  # the models that look at the text
    subject = (readers or ranking)[0]
    answers = {name: label_codes(evidence.outcomes[name])[1] for name in ranking}
    gold, _, labels = label_codes(evidence.outcomes[subject])
    items, folds = (numbers(evidence.outcomes[subject], column) for column in ("item", "fold"))
    values: dict[str, Any] = {
        "templates": {"html": "classify/sections.html.jinja", "md": "classify/sections.md.jinja"},
        "subject": subject,
        "confusion": confusion(gold, answers[subject], labels),
        "slices": [
            (name, int(mask.sum()), [np.mean(answers[model][mask] == gold[mask]) for model in ranking])
            for name, mask in slices(shared(Tokens.load, evidence.folders.tokens), items, folds).items()
        ],
    }
    if ours := [name for name in readers if name in evidence.models]:
        linear = [name for name in ours if describe_model(evidence.models[name])["kind"] == "linear"]
        # The weights of freq-logreg say how common a word is more than what it means.
        explained = min(linear or ours, key=lambda name: name == "freq-logreg")
        outcomes, jury = evidence.outcomes[explained], list(dict.fromkeys([explained, *readers[:4]]))
        suspects = _suspects(outcomes, gold, [answers[name] for name in jury])
        values |= {
            "explained": explained,
            "strongest": _strongest(evidence, explained) if linear else {},
            "mistakes": _examples(evidence, outcomes, answers[explained] != gold, EXPLAINED),
            "jury": jury,
            "suspect_count": int(suspects.sum()),
            "suspects": _examples(evidence, outcomes, suspects, _SUSPECTS),
        }
    return values
