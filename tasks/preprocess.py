"""Preprocessing of raw texts."""

from pathlib import Path

from baseliner.data.corpus import Corpus
from baseliner.nlp.text.steps import TextSteps
from baseliner.nlp.text.tokens import tokenize
from baseliner.tasks.job import write_tokens


def preprocess(corpus: Corpus, steps: TextSteps, out: Path) -> None:
    write_tokens(tokenize(corpus.texts["text"], steps), out)
