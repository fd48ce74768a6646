"""The n-gram counts."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from baseliner.data import plain_suites
from baseliner.data.checks import Suite
from baseliner.nlp.lm.language_model import count_ngrams
from baseliner.nlp.lm.ngrams import Ngrams
from baseliner.nlp.options import Options
from baseliner.nlp.text.tokens import Tokens
from baseliner.tasks.job import Folders
from baseliner.tasks.shared import shared


def count(tokens: Path, steps: Options, counting: Any, out: Path) -> None:
    count_ngrams(shared(Tokens.load, tokens), counting.order).save(out)


def count_suites(folders: Folders, counting: Options) -> Iterable[Suite]:
    return plain_suites.count_suites(shared(Ngrams.load, folders.counts))
