"""Preprocessing for spelling has no settings: the corrector must see words as it will when it is used."""

from pathlib import Path

from baseliner.data.corpus import Corpus
from baseliner.nlp.options import Options
from baseliner.nlp.spell.running_text import STEPS
from baseliner.tasks.preprocess import preprocess as with_steps


def preprocess(corpus: Corpus, nothing: Options, out: Path) -> None:
    with_steps(corpus, STEPS, out)
