"""Preprocessing of documents."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from baseliner.data.corpus import Corpus
from baseliner.nlp.text.steps import TextSteps
from baseliner.nlp.text.tokens import tokenize
from baseliner.tasks.job import COPIES


def preprocess(corpus: Corpus, steps: TextSteps, out: Path) -> None:
    tokens = tokenize(corpus.texts["text"], steps)
    tokens.save(out)
    pq.write_table(pa.table({"copy": tokens.copies()}), out / COPIES, use_dictionary=False)
