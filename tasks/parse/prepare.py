"""A treebank's words as integers."""

from pathlib import Path

from baseliner.data.corpus import Corpus
from baseliner.nlp.storage import write_json
from baseliner.nlp.text.given import TOKENS, TagSteps
from baseliner.nlp.text.strings import as_lists
from baseliner.tasks.job import write_tokens

STEPS = "steps.json"


def preprocess(corpus: Corpus, steps: TagSteps, out: Path) -> None:
    write_tokens(steps.words(as_lists(corpus.items[TOKENS])), out)
    write_json(out / STEPS, steps.model_dump())
