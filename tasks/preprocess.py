"""Preprocessing of raw texts, shard by shard."""

from functools import partial
from pathlib import Path

import pyarrow.parquet as pq

from baseliner.data.corpus import TEXTS, Corpus
from baseliner.nlp.encoders import Encoder
from baseliner.nlp.kernel import Array
from baseliner.nlp.text.steps import TextSteps
from baseliner.nlp.text.strings import as_strings
from baseliner.nlp.text.tokens import Tokens, tokenize
from baseliner.tasks.job import write_tokens
from baseliner.tasks.scatter import scatter


def _shard(path: Path, number: int, steps: TextSteps) -> Tokens:
    return tokenize(pq.ParquetFile(path).read_row_group(number)["text"], steps)


def preprocess(corpus: Corpus, steps: TextSteps, out: Path) -> None:
    path = corpus.folder / TEXTS
    shards = range(pq.ParquetFile(path).num_row_groups)
    parts = {f"preprocess, shard {number + 1}": partial(_shard, path, number, steps) for number in shards}
    write_tokens(Tokens.joined(scatter(parts)), out)


def encode(encoder: Encoder, corpus: Corpus, tokens: Path) -> Array:
    return encoder.texts(as_strings(corpus.texts["text"]))
