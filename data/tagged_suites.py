"""The checks on tagged sentences, at each stage boundary."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from baseliner.data import tags as mending
from baseliner.data.checks import Check, Suite, equal, excerpt, within
from baseliner.data.corpus import Corpus, numbers, read_parquet
from baseliner.data.suites import copy_suite, rare_suite, size_suites, total_suite
from baseliner.data.tagged import MENDED
from baseliner.nlp.kernel import Array
from baseliner.nlp.keys import hash_sequences, number
from baseliner.nlp.tag.model import MOST_TAGS
from baseliner.nlp.text.strings import as_lists, as_strings, flat, sorted_codes, string_keys
from baseliner.nlp.text.tokens import Tokens

_MENDED = {
    mending.RESPELLED: (
        "near-miss-labels",
        "Each tag is spelled one way",
        "Near-miss tags that were joined to their usual spelling: {}.",
    ),
    mending.ILL_FORMED: (
        "tag-sequences",
        "No tag sequence is impossible",
        "Tags in an impossible sequence, such as I- after O: {}. A stray I- opens a span, as in conlleval.",
    ),
    mending.NOT_A_SPAN: (
        "span-tags",
        "Either all tags mark spans, or few do",
        "Tags that mark no span, among many that do: {}. Because of them, spans are not scored.",
    ),
}


def _sentences(corpus: Corpus, items: Array | list[int]) -> list[str]:
    tokens = corpus.texts_at(items)
    return [
        f"{where}: {excerpt(' '.join(own))}" for where, own in zip(corpus.where(items), tokens, strict=True)
    ]


def _mended_suite(corpus: Corpus) -> Suite:
    mended = read_parquet(corpus.folder / MENDED)

    def describe(rows: list[int]) -> list[str]:
        found = mended.take(np.asarray(rows, np.int64)).to_pylist()
        places = corpus.where([row["item"] for row in found], [row["line"] for row in found])
        return [
            f"{where}: {row['written']!r}" + f" is read as {row['tag']!r}" * (row["tag"] != row["written"])
            for where, row in zip(places, found, strict=True)
        ]

    causes = np.append(numbers(mended, "cause"), 0)
    columns = {texts[0]: (causes == cause).astype(np.int8) for cause, texts in _MENDED.items()}
    return Suite(columns, [Check(*texts, *within(texts[0], most=0)) for texts in _MENDED.values()], describe)


def corpus_suites(corpus: Corpus) -> Iterator[Suite]:
    dropped = "Sentences dropped for having no {}: {{}}."
    yield Suite(
        {name: numbers(corpus.origin, name) for name in ("length", "tagged")},
        [
            Check("empty-texts", "Every sentence has tokens", dropped.format("tokens"), *within("length", 1)),
            Check("missing-labels", "Every sentence has tags", dropped.format("tags"), *within("tagged", 1)),
        ],
        corpus.where_read,
    )
    yield from size_suites(corpus, ["row", "test", "stratum", "tags"])
    yield _mended_suite(corpus)

    values, offsets = flat(as_lists(corpus.items["tags"]))
    codes, names = sorted_codes(values)
    sizes = np.bincount(
        codes[np.repeat(~numbers(corpus.items, "test"), np.diff(offsets))], minlength=len(names)
    )
    enough = Check(
        "classes",
        f"There are from 2 to {MOST_TAGS:,} tags",
        f"Distinct tags in the training data: {{}}, such as {names[int(sizes.argmax())]!r}. "
        f"From 2 to {MOST_TAGS:,} are needed. Check --label.",
        "table_row_count_to_be_between",
        {"min_value": 2, "max_value": MOST_TAGS},
        fatal=True,
    )
    yield Suite({"tag": np.flatnonzero(sizes)}, [enough])
    first = np.searchsorted(offsets, np.unique(codes, return_index=True)[1], side="right") - 1
    yield rare_suite(corpus, names, sizes, first, "tags", "tokens")


def token_suites(corpus: Corpus, tokens: Tokens, copies: Array) -> Iterator[Suite]:
    values, offsets = flat(as_lists(corpus.items["tags"]))
    describe = partial(_sentences, corpus)
    yield total_suite("sentences-add-up", "Preprocessing kept every sentence", len(tokens), len(corpus.items))
    aligned = Check(
        "tokens-add-up",
        "After preprocessing, each token still has its tag",
        "Sentences whose tokens and tags no longer pair up: {}.",
        *equal("tokens", "tags"),
        fatal=True,
    )
    yield Suite({"tokens": tokens.lengths, "tags": np.diff(offsets)}, [aligned], describe)
    codes, names = sorted_codes(values)
    yield copy_suite(
        corpus, copies, number(hash_sequences(codes, offsets, string_keys(as_strings(names))))[0], describe
    )
