"""The stored files that each suite looks at."""

from collections.abc import Iterable
from pathlib import Path

from baseliner.data import plain_suites
from baseliner.data.checks import Suite
from baseliner.data.corpus import Corpus
from baseliner.nlp.lm.ngrams import Ngrams
from baseliner.nlp.options import Options
from baseliner.nlp.text.tokens import Tokens
from baseliner.tasks.job import Folders
from baseliner.tasks.shared import shared
from baseliner.tasks.splitting import read_copies


def token_suites(corpus: Corpus, tokens: Path) -> Iterable[Suite]:
    return plain_suites.token_suites(corpus, shared(Tokens.load, tokens), shared(read_copies, tokens))


def count_suites(folders: Folders, counting: Options) -> Iterable[Suite]:
    return plain_suites.count_suites(shared(Ngrams.load, folders.counts))
