"""The classify job: one label for each document."""

from typing import Any

from baseliner.data.labelled import Reading, ingest_labelled
from baseliner.data.labelled_suites import corpus_suites
from baseliner.data.word_lists import read_clusters, read_words
from baseliner.nlp.classify.learners import LEARNERS
from baseliner.nlp.evaluate.classes import METRICS
from baseliner.nlp.text.steps import TextSteps
from baseliner.nlp.text.terms import Features
from baseliner.tasks import preprocess
from baseliner.tasks.classify import checks, count, dataset, scoring, sections
from baseliner.tasks.job import Job


def _expand(values: dict[str, Any], metric: str) -> dict[str, Any]:
    values = {"balanced_tuning": metric.startswith("macro"), **values}
    if "stop_words_file" in values:
        listed = TextSteps.parse({"stop_words": values.get("stop_words", ())}).stop_words
        values["stop_words"] = [*listed, *read_words(values.pop("stop_words_file"))]
    if "clusters_file" in values:
        values["clusters"] = read_clusters(values.pop("clusters_file"))
    return values


JOB = Job(
    name="classify",
    item="document",
    learners=LEARNERS,
    default_models=("majority", "nb", "freq-logreg", "logreg", "svm", "nbsvm"),
    floor="majority",
    metrics=tuple(METRICS),
    reading=Reading,
    preprocessing=TextSteps,
    counting=Features,
    expand=_expand,
    file_settings=("stop_words_file", "clusters_file"),
    ingest=ingest_labelled,
    preprocess=preprocess.preprocess,
    count=count.count,
    corpus_suites=corpus_suites,
    token_suites=checks.token_suites,
    count_suites=checks.count_suites,
    dataset=dataset.Documents,
    score=scoring.score,
    describe_data=scoring.describe_data,
    describe_model=scoring.describe_model,
    sections=sections.sections,
)
