"""The checks on sentences without labels, at each stage boundary."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from baseliner.data.checks import Check, Suite, equal, excerpt, within
from baseliner.data.corpus import Corpus, numbers
from baseliner.data.suites import copy_suite, size_suites, word_suites
from baseliner.nlp.kernel import Array
from baseliner.nlp.lm.ngrams import Ngrams
from baseliner.nlp.text.tokens import Tokens


def _sentences(corpus: Corpus, items: Array | list[int]) -> list[str]:
    texts = corpus.texts_at(items)
    return [f"{where}: {excerpt(text)}" for where, text in zip(corpus.where(items), texts, strict=True)]


def corpus_suites(corpus: Corpus, needed: str = "text") -> Iterator[Suite]:
    filled = Check(
        "empty-texts",
        f"Every row has a {needed}",
        f"Rows dropped for an empty {needed}: {{}}.",
        *within("length", 1),
    )
    yield Suite({"length": numbers(corpus.origin, "length")}, [filled], corpus.where_read)
    yield from size_suites(corpus, ["row", "test", "stratum"])


def token_suites(corpus: Corpus, tokens: Tokens, copies: Array, item: str) -> Iterator[Suite]:
    yield from word_suites(corpus, tokens.lengths, item, partial(_sentences, corpus))
    yield copy_suite(corpus, copies, None, partial(_sentences, corpus))


def count_suites(ngrams: Ngrams) -> Iterator[Suite]:
    levels, lengths = ngrams.trie.levels, np.diff(ngrams.offsets)
    orders = range(1, ngrams.trie.order + 1)
    columns = {
        "counted": [int(ngrams.counts[levels[n] : levels[n + 1]].sum(dtype=np.int64)) for n in orders],
        "expected": [int((lengths - max(n - 1, 1)).clip(0).sum()) for n in orders],
    }
    title, problem = (
        "The n-gram counts add up to the length of the text",
        "Orders whose counts do not add up: {}.",
    )
    adds_up = Check("counts-add-up", title, problem, *equal("counted", "expected"), fatal=True)
    yield Suite(columns, [adds_up], lambda rows: [f"order {row + 1}" for row in rows])
