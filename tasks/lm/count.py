"""The n-gram counts."""

from pathlib import Path
from typing import Any

from baseliner.nlp.lm.language_model import count_ngrams
from baseliner.nlp.options import Options
from baseliner.nlp.text.tokens import Tokens
from baseliner.tasks.shared import shared


def count(tokens: Path, steps: Options, counting: Any, out: Path) -> None:
    count_ngrams(shared(Tokens.load, tokens), counting.order).save(out)
