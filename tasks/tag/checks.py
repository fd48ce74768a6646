"""The stored files that each suite looks at."""

from collections.abc import Iterable
from pathlib import Path

from baseliner.data import tagged_suites
from baseliner.data.checks import Suite
from baseliner.data.corpus import Corpus
from baseliner.nlp.text.tokens import Tokens
from baseliner.tasks.shared import shared
from baseliner.tasks.splitting import read_copies


def token_suites(corpus: Corpus, tokens: Path) -> Iterable[Suite]:
    return tagged_suites.token_suites(corpus, shared(Tokens.load, tokens), shared(read_copies, tokens))
