"""Scores from a table of `gold` and `predicted` arcs, which are written as `2:nsubj`."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from baseliner.data.corpus import Corpus, listed_numbers
from baseliner.nlp.evaluate.classes import per_class
from baseliner.nlp.evaluate.folds import Fold
from baseliner.nlp.evaluate.scores import Scores
from baseliner.nlp.evaluate.trees import arc_scores, universal
from baseliner.nlp.kernel import Array
from baseliner.nlp.parse.annotator import coarse
from baseliner.nlp.parse.arcs import crossing
from baseliner.nlp.text.strings import as_lists, as_strings, flat, sorted_codes
from baseliner.nlp.text.tokens import Tokens


def _written(heads: Array, relations: pa.Array) -> pa.Array:
    import pyarrow.compute as pc

    return pc.binary_join_element_wise(as_strings(pa.array(heads)), relations, as_strings([":"])[0])


def outcomes_of(parser: Any, items: pa.Table, words: Tokens) -> pa.Table:
    given, known = flat(as_lists(items["tags"]))[0], parser.annotator_
    (tags, heads, relations), (codes, names) = parser.parse(words, given), sorted_codes(given)
    gold_tags, found_tags = (np.array(list(map(coarse, own)), object) for own in (names, known.tags.names))
    columns = {
        "gold": _written(listed_numbers(items, "heads")[0], flat(as_lists(items["relations"]))[0]),
        "predicted": _written(heads, as_strings(known.relations).take(relations)),
        "tagged": gold_tags[codes] == found_tags[tags],
    }
    return pa.table(
        {name: pa.LargeListArray.from_arrays(words.offsets, own) for name, own in columns.items()}
    )


def judge(model: Any, rival: Any, corpus: Corpus, fold: Fold) -> pa.Table:
    items = corpus.items.take(fold.test)
    return outcomes_of(model, items, model.steps.words(as_lists(items["tokens"])))


class Arcs(NamedTuple):
    heads: Array  # gold and predicted, by word
    relations: Array  # likewise, as codes into `names`
    names: list[str]
    offsets: Array


def arcs_of(outcomes: pa.Table) -> Arcs:
    (gold, offsets), (found, _) = (flat(as_lists(outcomes[name])) for name in ("gold", "predicted"))
    codes, written = sorted_codes(pa.chunked_array([gold, found]))
    heads, relations = zip(*(own.split(":", 1) for own in written), strict=True)
    merged, names = sorted_codes(as_strings(list(map(universal, relations))))
    return Arcs(np.array(heads, np.int64)[codes].reshape(2, -1), merged[codes].reshape(2, -1), names, offsets)


def score(outcomes: pa.Table) -> Scores:
    heads, relations, _, offsets = arcs_of(outcomes)
    return arc_scores(np.equal(*heads), np.equal(*relations), listed_numbers(outcomes, "tagged")[0], offsets)


def describe_model(outcomes: pa.Table) -> dict[str, Any]:
    heads, (gold, found), names, _ = arcs_of(outcomes)
    parts = gold[np.equal(*heads) & (gold == found)], gold, found
    return {
        "classes": per_class(np.concatenate([np.bincount(own, minlength=len(names)) for own in parts]), names)
    }


def describe_data(corpus: Corpus) -> dict[str, Any]:
    heads, offsets = listed_numbers(corpus.items, "heads")
    codes, names = sorted_codes(flat(as_lists(corpus.items["relations"]))[0])
    labels = dict(zip(names, np.bincount(codes).tolist(), strict=True))
    return {"tokens": len(heads), "labels": labels, "crossing": int(crossing(heads, offsets).sum())}
