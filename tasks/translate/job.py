"""The translate job: how often a map between two sets of vectors finds a held-out word's translation."""

from collections.abc import Sequence
from typing import Any

from baseliner.data.dictionary import SIDES, corpus_suites, ingest_dictionary
from baseliner.data.readers.table import Layout
from baseliner.data.vector_files import attach_vectors
from baseliner.nlp.errors import InputError
from baseliner.nlp.options import Options
from baseliner.nlp.translate.maps import LEARNERS
from baseliner.nlp.translate.translator import Searching
from baseliner.tasks import word_counts
from baseliner.tasks.job import Job
from baseliner.tasks.translate import dataset, prepare, sections


def _expand(values: dict[str, Any], metric: str, models: Sequence[str]) -> dict[str, Any]:
    if not all(side in values for side in SIDES):
        raise InputError(
            "Translation needs each language's vectors: give --set source=FILE --set target=FILE."
        )
    return values


JOB = Job(
    name="translate",
    item="word",
    learners=LEARNERS,
    default_models=tuple(LEARNERS),
    metrics=tuple(dataset.METRICS),
    reading=Layout,
    preprocessing=Options,
    counting=Searching,
    expand=_expand,
    attachments=dict.fromkeys(SIDES, attach_vectors),
    ignores=lambda model: (),
    ingest=ingest_dictionary,
    preprocess=prepare.preprocess,
    count=word_counts.count,
    corpus_suites=corpus_suites,
    token_suites=word_counts.word_suites,
    count_suites=word_counts.count_suites,
    dataset=dataset.Dictionary,
    score=dataset.score,
    judge=dataset.judge,
    answers="translations",
    sections=sections.sections,
)
