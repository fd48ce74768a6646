"""The count stage of jobs that need only a vocabulary, and the checks on texts without labels."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from baseliner.data import plain_suites
from baseliner.data.checks import Suite
from baseliner.data.corpus import Corpus, numbers, read_parquet
from baseliner.data.suites import total_suite
from baseliner.nlp.options import Options
from baseliner.nlp.text.tokens import Tokens
from baseliner.tasks.job import Folders
from baseliner.tasks.shared import shared
from baseliner.tasks.splitting import read_copies

VOCABULARY = "vocabulary.parquet"


def count(tokens: Path, steps: Options, counting: Options, out: Path) -> None:
    text = shared(Tokens.load, tokens)
    pq.write_table(pa.table({"word": text.words, "count": np.bincount(text.ids)}), out / VOCABULARY)


def count_suites(folders: Folders, counting: Options) -> Iterable[Suite]:
    counted = int(numbers(read_parquet(folders.counts / VOCABULARY), "count").sum())
    title = "The word counts add up to the length of the text"
    yield total_suite("counts-add-up", title, counted, len(shared(Tokens.load, folders.tokens).ids))


def _token_suites(corpus: Corpus, tokens: Path, item: str) -> Iterable[Suite]:
    return plain_suites.token_suites(corpus, shared(Tokens.load, tokens), shared(read_copies, tokens), item)


def sentence_suites(corpus: Corpus, tokens: Path) -> Iterable[Suite]:
    return _token_suites(corpus, tokens, "sentence")


def document_suites(corpus: Corpus, tokens: Path) -> Iterable[Suite]:
    return _token_suites(corpus, tokens, "document")


def word_suites(corpus: Corpus, tokens: Path) -> Iterable[Suite]:
    return _token_suites(corpus, tokens, "word")
