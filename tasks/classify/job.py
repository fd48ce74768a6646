"""The classify job: one label for each document."""

from collections.abc import Sequence
from typing import Any

from baseliner.data.corpus import TEXTS, label_counts
from baseliner.data.labelled import Reading, ingest_labelled
from baseliner.data.labelled_suites import corpus_suites
from baseliner.data.vector_files import attach_vectors
from baseliner.data.word_lists import with_clusters, with_stop_words
from baseliner.nlp.classify.learners import LEARNERS
from baseliner.nlp.embed.given import WithVectors
from baseliner.nlp.evaluate.classes import METRICS
from baseliner.nlp.text.steps import TextSteps
from baseliner.nlp.text.terms import Features
from baseliner.tasks import preprocess
from baseliner.tasks.classify import checks, count, dataset, scoring, sections
from baseliner.tasks.job import Job


def _expand(values: dict[str, Any], metric: str, models: Sequence[str]) -> dict[str, Any]:
    return with_clusters(
        with_stop_words({"balanced_tuning": metric.startswith("macro"), **values}, TextSteps)
    )


def _ignores(model: str) -> list[str]:
    return [TEXTS, *["vectors_file"] * (not issubclass(LEARNERS[model], WithVectors))]


JOB = Job(
    name="classify",
    item="document",
    learners=LEARNERS,
    default_models=("majority", "nb", "freq-logreg", "logreg", "svm", "nbsvm"),
    takes_own=True,
    floor="majority",
    metrics=tuple(METRICS),
    reading=Reading,
    preprocessing=TextSteps,
    counting=Features,
    expand=_expand,
    file_settings=("stop_words_file", "clusters_file"),
    attachments={"vectors_file": attach_vectors},
    ignores=_ignores,
    ingest=ingest_labelled,
    preprocess=preprocess.preprocess,
    encode=preprocess.encode,
    count=count.count,
    corpus_suites=corpus_suites,
    token_suites=checks.token_suites,
    count_suites=checks.count_suites,
    dataset=dataset.Documents,
    score=scoring.score,
    judge=scoring.judge,
    answers="label",
    describe_data=label_counts,
    describe_model=scoring.describe_model,
    sections=sections.sections,
)
