"""Sentences as integers."""

from pathlib import Path

import pyarrow.parquet as pq

from baseliner.data.corpus import Corpus
from baseliner.nlp.text.given import TOKENS, TagSteps
from baseliner.nlp.text.strings import as_lists
from baseliner.tasks.job import write_tokens

EXTRAS = "extras.parquet"


def preprocess(corpus: Corpus, steps: TagSteps, out: Path) -> None:
    write_tokens(steps.words(as_lists(corpus.texts[TOKENS])), out)
    pq.write_table(corpus.texts.drop([TOKENS]), out / EXTRAS)
