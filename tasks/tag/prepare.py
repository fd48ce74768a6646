"""Sentences as integers."""

from pathlib import Path

import pyarrow.parquet as pq

from baseliner.data.corpus import Corpus
from baseliner.nlp.encoders import Encoder
from baseliner.nlp.kernel import Array
from baseliner.nlp.text.given import TOKENS, TagSteps
from baseliner.nlp.text.strings import as_lists
from baseliner.nlp.text.tokens import Tokens
from baseliner.tasks.job import write_tokens
from baseliner.tasks.shared import shared

EXTRAS = "extras.parquet"


def preprocess(corpus: Corpus, steps: TagSteps, out: Path) -> None:
    write_tokens(steps.words(as_lists(corpus.texts[TOKENS])), out)
    pq.write_table(corpus.texts.drop([TOKENS]), out / EXTRAS)


def encode(encoder: Encoder, corpus: Corpus, tokens: Path) -> Array:
    return encoder.words(shared(Tokens.load, tokens))
