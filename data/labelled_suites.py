"""The checks on labelled documents, at each stage boundary."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from baseliner.data.checks import Check, Suite, equal, excerpt, within
from baseliner.data.corpus import Corpus, numbers
from baseliner.data.suites import copy_suite, rare_suite, size_suites, word_suites
from baseliner.nlp.kernel import Array
from baseliner.nlp.spill import spans
from baseliner.nlp.text.counts import Counts
from baseliner.nlp.text.strings import sorted_codes
from baseliner.nlp.text.terms import WORD
from baseliner.nlp.text.tokens import Tokens

IMBALANCE = 4


def _documents(corpus: Corpus, items: Array | list[int]) -> list[str]:
    items = np.asarray(items, np.int64)
    texts, labels = corpus.texts_at(items), corpus.items["label"].take(items).to_pylist()
    return [
        f"{where} [{excerpt(label)}]: {excerpt(text)}"
        for where, label, text in zip(corpus.where(items), labels, texts, strict=True)
    ]


def _row_suite(corpus: Corpus) -> Suite:
    import pyarrow.compute as pc

    origin = corpus.origin
    label_length = pc.binary_length(origin["label"]).to_numpy()
    respelled = pc.not_equal(origin["written"], origin["label"]).to_numpy() & (label_length > 0)

    def describe(rows: list[int]) -> list[str]:
        return [
            f"{where}: {origin['written'][row].as_py()!r} is {origin['label'][row].as_py()!r}"
            if respelled[row]
            else where
            for row, where in zip(rows, corpus.where_read(rows), strict=True)
        ]

    return Suite(
        {"text": numbers(origin, "length"), "label": label_length, "respelled": respelled.astype(np.int8)},
        [
            Check(
                "empty-texts",
                "Every row has a text",
                "Rows dropped for an empty text: {}.",
                *within("text", 1),
            ),
            Check(
                "missing-labels",
                "Every row has a label",
                "Rows dropped for a missing label: {}.",
                *within("label", 1),
            ),
            Check(
                "near-miss-labels",
                "Each label is spelled one way",
                "Near-miss labels that were joined to their usual spelling: {}.",
                *within("respelled", most=0),
            ),
        ],
        describe,
    )


def _class_suite(corpus: Corpus, labels: list[str], sizes: Array) -> Suite:
    two = Check(
        "classes",
        "There are at least two classes",
        f"Every training row of {', '.join(corpus.files[:3])} has the label {labels[sizes.argmax()]!r}: "
        "one class leaves nothing to tell apart. Check --label.",
        "table_row_count_to_be_between",
        {"min_value": 2},
        fatal=True,
    )
    return Suite({"size": sizes[sizes > 0]}, [two])


def _matching_suite(sizes: Array) -> Suite:
    some = Check(
        "matches",
        "Some texts share a label",
        "No two training texts share a label, so none match. Check --label.",
        "column_max_to_be_between",
        {"column": "size", "min_value": 2},
        fatal=True,
    )
    return Suite({"size": sizes}, [some])


def _balance_suites(corpus: Corpus, codes: Array, labels: list[str], sizes: Array) -> Iterator[Suite]:
    trained = np.flatnonzero(sizes)
    balanced = Check(
        "balance",
        "The classes are roughly balanced",
        "The classes are imbalanced: the largest is {} times the size of a typical other one. "
        "Accuracy can hide poor work on small classes; --set metric=macro_f1 ranks by macro-F1.",
        "column_max_to_be_between",
        {"column": "ratio", "max_value": IMBALANCE},
    )
    typical = np.median(np.sort(sizes[trained])[:-1]) if len(trained) > 1 else 1
    yield Suite({"ratio": (sizes[trained] / typical).round(1)}, [balanced])

    yield rare_suite(corpus, labels, sizes, np.unique(codes, return_index=True)[1], "classes", "rows")


def _answer_suites(corpus: Corpus) -> Iterator[Suite]:
    import pyarrow.compute as pc

    test = numbers(corpus.items, "test")
    for name in corpus.given.column_names:
        known = pc.is_in(corpus.given[name], pc.unique(corpus.items["label"])).to_numpy() | (
            test.any() & ~test
        )
        problem = f"Answers that are missing or not a label: {{}}, from {name!r}. They count as wrong."
        check = Check(
            f"answers of {name}", f"Every answer of {name!r} is a label", problem, *within("known", 1)
        )
        yield Suite({"known": known.astype(np.int8)}, [check], corpus.where)


def label_suites(corpus: Corpus, matched: bool = False, classified: bool = False) -> Iterator[Suite]:
    """Its texts are to be `matched` by their labels, or `classified`, or else they are pairs."""
    yield _row_suite(corpus)
    yield from size_suites(corpus, ["row", "test", "stratum", "label"])
    codes, labels = sorted_codes(corpus.items["label"])
    sizes = np.bincount(codes[~numbers(corpus.items, "test")], minlength=len(labels))
    yield _class_suite(corpus, labels, sizes)
    if matched:
        yield _matching_suite(sizes)
    if classified:
        yield from _balance_suites(corpus, codes, labels, sizes)


def corpus_suites(corpus: Corpus) -> Iterator[Suite]:
    yield from label_suites(corpus, classified=True)
    yield from _answer_suites(corpus)


def token_suites(corpus: Corpus, lengths: Array, copies: Array) -> Iterator[Suite]:
    describe = partial(_documents, corpus)
    yield from word_suites(corpus, lengths, "document", describe)
    yield copy_suite(corpus, copies, sorted_codes(corpus.items["label"])[0], describe)


def count_suites(corpus: Corpus, tokens: Tokens, counts: Counts, words_counted: bool) -> Iterator[Suite]:
    from baseliner.nlp.classify.model import linear_scores

    is_word = (counts.kinds == WORD).astype(np.float32)[:, None]
    parts = (
        counts.matrix.part(own.start, own.stop)
        for own in spans(counts.matrix.height, len(counts.matrix.values))
    )
    counted = np.concatenate(
        [linear_scores(part, is_word, np.zeros(1, np.float32), 1)[:, 0] for part in parts]
    )
    expected = tokens.lengths * words_counted
    missing = max(0, len(expected) - len(counted))
    adds_up = Check(
        "counts-add-up",
        "Each document's word counts add up to its length",
        "Documents whose word counts do not add up to their length: {}.",
        *equal("counted", "expected"),
        fatal=True,
    )
    counted = np.append(counted, np.full(missing, -1))[: len(expected)]
    yield Suite({"counted": counted, "expected": expected}, [adds_up], partial(_documents, corpus))
