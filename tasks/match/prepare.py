"""Each text of a pair as integers, and which pairs share a text."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from baseliner.data import labelled_suites
from baseliner.data.checks import Suite
from baseliner.data.corpus import Corpus
from baseliner.data.pairs import is_paired, raw_texts
from baseliner.nlp.encoders import Encoder
from baseliner.nlp.kernel import Array
from baseliner.nlp.match.examples import pair_units
from baseliner.nlp.text.steps import TextSteps
from baseliner.nlp.text.tokens import Tokens, tokenize
from baseliner.tasks import preprocess as single
from baseliner.tasks.job import COPIES
from baseliner.tasks.shared import shared
from baseliner.tasks.splitting import read_copies


def preprocess(corpus: Corpus, steps: TextSteps, out: Path) -> None:
    if not is_paired(corpus):
        return single.preprocess(corpus, steps, out)
    tokens = tokenize(raw_texts(corpus), steps)
    tokens.save(out)
    sides = tokens.copies().reshape(-1, 2)
    either_way = sides.min(axis=1).astype(np.int64) * sides.size + sides.max(axis=1)
    copies = np.unique(either_way, return_inverse=True)[1]
    columns = {"copy": copies, "unit": pair_units(sides), "left": sides[:, 0], "right": sides[:, 1]}
    pq.write_table(pa.table(columns), out / COPIES)


def encode(encoder: Encoder, corpus: Corpus, tokens: Path) -> Array:
    return encoder.texts(raw_texts(corpus))


def token_suites(corpus: Corpus, tokens: Path) -> Iterable[Suite]:
    lengths = shared(Tokens.load, tokens).lengths.reshape(len(corpus.items), -1).min(axis=1)
    return labelled_suites.token_suites(corpus, lengths, shared(read_copies, tokens))
