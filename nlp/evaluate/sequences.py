"""Scores of tagged sentences. The sentence is the item, since its tokens are not independent."""

from collections.abc import Sequence

import numpy as np

from baseliner.nlp.evaluate.classes import FIGURES
from baseliner.nlp.evaluate.scores import Metric, Scores, share
from baseliner.nlp.evaluate.spans import Spans, SpanTags
from baseliner.nlp.kernel import Array
from baseliner.nlp.threads import offsets_of

# The columns of a sentence's tallies.
_RIGHT, _TOKENS, _UNKNOWN_RIGHT, _UNKNOWN, _MATCHED, _GOLD, _FOUND, _STRICT_MATCHED, _STRICT_FOUND = range(9)


def _of_spans(figure: str, matched: int = _MATCHED, found: int = _FOUND) -> Metric:
    return Metric(
        lambda totals: FIGURES[figure](totals[..., matched], totals[..., _GOLD], totals[..., found]),
        suits_fold=lambda totals: bool(totals[_GOLD]),
    )


TOKEN_METRICS = {
    "accuracy": Metric(lambda totals: share(totals[..., _RIGHT], totals[..., _TOKENS])),
    "unknown_accuracy": Metric(
        lambda totals: share(totals[..., _UNKNOWN_RIGHT], totals[..., _UNKNOWN]),
        exists=lambda totals: bool(totals[_UNKNOWN]),
    ),
}
SPAN_METRICS = {
    **{f"span_{figure}": _of_spans(figure) for figure in ("f1", "precision", "recall")},
    "strict_span_f1": _of_spans("f1", _STRICT_MATCHED, _STRICT_FOUND),
}


def matched(gold: Spans, found: Spans) -> Array:
    """Whether each span that was found is a gold one, with the same ends and kind."""
    if not len(gold.first):
        return np.zeros(len(found.first), bool)
    near = np.minimum(np.searchsorted(gold.first, found.first), len(gold.first) - 1)
    return (
        (gold.first[near] == found.first) & (gold.last[near] == found.last) & (gold.kind[near] == found.kind)
    )


def sequence_scores(
    gold: Array, predicted: Array, unknown: Array, offsets: Array, span_tags: Sequence[str] | None = None
) -> Scores:
    """From a tag code for each token. With `span_tags`, the names of those codes, spans are scored too."""
    right = gold == predicted
    columns = [np.diff(offsets_of(mask)[offsets]) for mask in (right, right | True, right & unknown, unknown)]
    metrics = TOKEN_METRICS
    if span_tags is not None:
        wanted, found = (SpanTags(span_tags).spans(codes, offsets) for codes in (gold, predicted))
        hit, metrics = matched(wanted, found), SPAN_METRICS | metrics
        firsts = (
            found.first[hit],
            wanted.first,
            found.first,
            found.first[hit & found.strict],
            found.first[found.strict],
        )
        columns += [np.diff(np.searchsorted(first, offsets)) for first in firsts]
    return Scores.of_items(np.column_stack(columns), columns[_RIGHT] == columns[_TOKENS], metrics)


def span_totals(gold: Array, predicted: Array, offsets: Array, tags: SpanTags) -> Array:
    """Right, gold and predicted spans of each kind, as `classes.per_class` takes them."""
    wanted, found = tags.spans(gold, offsets), tags.spans(predicted, offsets)
    parts = found.kind[matched(wanted, found)], wanted.kind, found.kind
    return np.concatenate([np.bincount(kinds, minlength=len(tags.kinds)) for kinds in parts])


def cluster_scores(gold: Array, states: Array) -> tuple[float, float]:
    """(many-to-one accuracy, V-measure) of states that were learned without the tags."""
    width = int(gold.max()) + 1
    joint = np.bincount(states * width + gold, minlength=(int(states.max()) + 1) * width).reshape(-1, width)
    of_states, of_tags, of_both = (
        float(-(own[own > 0] / len(gold) * np.log(own[own > 0] / len(gold))).sum())
        for own in (joint.sum(axis=1), joint.sum(axis=0), joint)
    )
    v_measure = 2 - 2 * of_both / (of_states + of_tags) if of_states + of_tags else 1.0
    return float(joint.max(axis=1).sum() / len(gold)), v_measure
