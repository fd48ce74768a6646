"""The stored files that each suite looks at."""

from collections.abc import Iterable
from pathlib import Path

from baseliner.data import labelled_suites
from baseliner.data.checks import Suite
from baseliner.data.corpus import Corpus
from baseliner.nlp.text.counts import Counts
from baseliner.nlp.text.terms import Features
from baseliner.nlp.text.tokens import Tokens
from baseliner.tasks.job import Folders
from baseliner.tasks.shared import shared
from baseliner.tasks.splitting import read_copies


def token_suites(corpus: Corpus, tokens: Path) -> Iterable[Suite]:
    return labelled_suites.token_suites(
        corpus, shared(Tokens.load, tokens).lengths, shared(read_copies, tokens)
    )


def count_suites(folders: Folders, features: Features) -> Iterable[Suite]:
    tokens, counts = shared(Tokens.load, folders.tokens), shared(Counts.load, folders.counts)
    return labelled_suites.count_suites(shared(Corpus, folders.corpus), tokens, counts, features.ngrams > 0)
