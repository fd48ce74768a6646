"""Sentences as integers, and their vocabulary."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from baseliner.data.corpus import Corpus
from baseliner.nlp.options import Options
from baseliner.nlp.tag.tagger import TOKENS, TagSteps
from baseliner.nlp.text.strings import as_lists
from baseliner.nlp.text.tokens import Tokens
from baseliner.tasks.job import write_tokens
from baseliner.tasks.shared import shared

EXTRAS, VOCABULARY = "extras.parquet", "vocabulary.parquet"


def preprocess(corpus: Corpus, steps: TagSteps, out: Path) -> None:
    write_tokens(steps.words(as_lists(corpus.texts[TOKENS])), out)
    pq.write_table(corpus.texts.drop([TOKENS]), out / EXTRAS)


def count(tokens: Path, steps: TagSteps, counting: Options, out: Path) -> None:
    text = shared(Tokens.load, tokens)
    pq.write_table(pa.table({"word": text.words, "count": np.bincount(text.ids)}), out / VOCABULARY)
