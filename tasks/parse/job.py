"""The parse job: a head and a relation for each word."""

from typing import Any

from baseliner.data.corpus import ITEMS
from baseliner.data.treebank_suites import corpus_suites
from baseliner.data.treebanks import Reading, ingest_dependencies
from baseliner.data.word_lists import read_lines
from baseliner.nlp.evaluate.trees import ARC_METRICS
from baseliner.nlp.parse.learners import LEARNERS
from baseliner.nlp.parse.parser import Tagging
from baseliner.nlp.text.given import TagSteps
from baseliner.tasks import word_counts
from baseliner.tasks.job import Job
from baseliner.tasks.parse import dataset, prepare, scoring, sections


def _with_constraints(values: dict[str, Any]) -> dict[str, Any]:
    rest = {key: value for key, value in values.items() if key != "constraints_file"}
    return (
        {**rest, "constraints": read_lines(values["constraints_file"])}
        if "constraints_file" in values
        else rest
    )


JOB = Job(
    name="parse",
    item="sentence",
    learners=LEARNERS,
    default_models=tuple(LEARNERS),
    floor="next-word",
    default_split=(8, 1, 1),
    curve=None,
    metrics=tuple(ARC_METRICS),
    reading=Reading,
    preprocessing=TagSteps,
    counting=Tagging,
    expand=lambda values, metric, models: _with_constraints(values),
    file_settings=("constraints_file",),
    preprocessed=(ITEMS,),
    ingest=ingest_dependencies,
    preprocess=prepare.preprocess,
    count=word_counts.count,
    corpus_suites=corpus_suites,
    token_suites=word_counts.sentence_suites,
    count_suites=word_counts.count_suites,
    dataset=dataset.Dependencies,
    score=scoring.score,
    judge=scoring.judge,
    answers="heads",
    describe_data=scoring.describe_data,
    describe_model=scoring.describe_model,
    sections=sections.sections,
)
