"""Scores of parsed sentences. The sentence is the item, since its words are not independent."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from baseliner.nlp.constituency.trees import TOPS, brackets
from baseliner.nlp.evaluate.classes import FIGURES
from baseliner.nlp.evaluate.scores import Metric, Scores, share
from baseliner.nlp.kernel import Array
from baseliner.nlp.threads import offsets_of

_PUNCTUATION = {",", ":", "``", "''", "."}
Spans = Counter[tuple[str, int, int]]


def _ratio(part: int, whole: int) -> Metric:
    return Metric(lambda totals: share(totals[..., part], totals[..., whole]))


def _of_brackets(figure: str) -> Metric:
    return Metric(lambda totals: FIGURES[figure](totals[..., 0], totals[..., 1], totals[..., 2]))


ARC_METRICS = {"las": _ratio(0, 3), "uas": _ratio(1, 3), "tag_accuracy": _ratio(2, 3)}
BRACKET_METRICS = {
    **{f"bracket_{figure}": _of_brackets(figure) for figure in ("f1", "precision", "recall")},
    "tag_accuracy": _ratio(3, 4),
    "parsed": _ratio(5, 6),
}


def universal(relation: str) -> str:
    """The CoNLL 2018 evaluation ignores subtypes, such as that of `nmod:poss`."""
    return relation.partition(":")[0] or relation


def arc_scores(head_right: Array, relation_right: Array, tag_right: Array, offsets: Array) -> Scores:
    """From masks over the words. Punctuation counts."""
    masks = head_right & relation_right, head_right, tag_right, head_right | True
    columns = [np.diff(offsets_of(mask)[offsets]) for mask in masks]
    return Scores.of_items(np.column_stack(columns), columns[0] == columns[3], ARC_METRICS)


def scored_spans(tree: str, gold_tags: Sequence[str]) -> Spans:
    """As evalb with Collins's settings: no tags, no top bracket, no punctuation, and PRT is ADVP."""
    kept = [0, *accumulate(tag not in _PUNCTUATION for tag in gold_tags)]
    return Counter(
        ("ADVP" if label == "PRT" else label, kept[start], kept[stop])
        for label, start, stop, _ in brackets(tree).phrases
        if label not in TOPS and kept[start] < kept[stop]
    )


def bracket_tallies(gold: str, predicted: str, parsed: bool) -> list[int]:
    """A sentence with no parse has no brackets, which lowers recall."""
    tags = brackets(gold).tags
    wanted, found = scored_spans(gold, tags), scored_spans(predicted, tags) if parsed else Counter()
    tagged = sum(map(str.__eq__, tags, brackets(predicted).tags, strict=True))
    return [(wanted & found).total(), wanted.total(), found.total(), tagged, len(tags), parsed, 1]


def bracket_scores(tallies: Array) -> Scores:
    exact = (tallies[:, 0] == tallies[:, 1]) & (tallies[:, 0] == tallies[:, 2]) & (tallies[:, 5] > 0)
    return Scores.of_items(tallies, exact, BRACKET_METRICS)
