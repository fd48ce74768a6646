"""A dictionary's words are taken as they are."""

from pathlib import Path

from baseliner.data.corpus import Corpus
from baseliner.nlp.options import Options
from baseliner.nlp.text.steps import TextSteps
from baseliner.tasks.preprocess import preprocess as with_steps


def preprocess(corpus: Corpus, nothing: Options, out: Path) -> None:
    with_steps(corpus, TextSteps(pretokenized=True), out)
