"""The stored files that each suite looks at."""

from collections.abc import Iterable
from pathlib import Path

from baseliner.data import tagged_suites
from baseliner.data.checks import Suite
from baseliner.data.corpus import Corpus, read_parquet
from baseliner.nlp.options import Options
from baseliner.nlp.text.tokens import Tokens
from baseliner.tasks.job import Folders
from baseliner.tasks.shared import shared
from baseliner.tasks.splitting import read_copies
from baseliner.tasks.tag.prepare import VOCABULARY


def token_suites(corpus: Corpus, tokens: Path) -> Iterable[Suite]:
    return tagged_suites.token_suites(corpus, shared(Tokens.load, tokens), shared(read_copies, tokens))


def count_suites(folders: Folders, counting: Options) -> Iterable[Suite]:
    return tagged_suites.count_suites(
        shared(Tokens.load, folders.tokens), read_parquet(folders.counts / VOCABULARY)
    )
