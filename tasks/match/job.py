"""The match job: whether two texts mean the same."""

from baseliner.data.corpus import ITEMS, TEXTS
from baseliner.data.pairs import Reading, corpus_suites, ingest_pairs
from baseliner.data.vector_files import attach_vectors
from baseliner.data.word_lists import with_stop_words
from baseliner.nlp.evaluate.pairs import METRICS
from baseliner.nlp.match.learners import LEARNERS
from baseliner.nlp.neural_settings import installed
from baseliner.nlp.options import Options
from baseliner.nlp.text.steps import TextSteps
from baseliner.tasks import word_counts
from baseliner.tasks.job import Job
from baseliner.tasks.match import dataset, prepare, sections

JOB = Job(
    name="match",
    item="pair",
    learners=LEARNERS,
    default_models=tuple(LEARNERS) if installed() else ("tfidf",),
    floor="tfidf",
    default_folds=5,
    metrics=tuple(METRICS),
    reading=Reading,
    preprocessing=TextSteps,
    counting=Options,
    expand=lambda values, metric, models: with_stop_words(values, TextSteps),
    file_settings=("stop_words_file",),
    attachments={"vectors_file": attach_vectors},
    preprocessed=(TEXTS, ITEMS),
    ignores=lambda model: ["vectors_file"] * (model != "siamese"),
    ingest=ingest_pairs,
    preprocess=prepare.preprocess,
    encode=prepare.encode,
    count=word_counts.count,
    corpus_suites=corpus_suites,
    token_suites=prepare.token_suites,
    count_suites=word_counts.count_suites,
    dataset=dataset.Matches,
    score=dataset.score,
    judge=dataset.judge,
    answers="label",
    describe_data=dataset.describe_data,
    sections=sections.sections,
)
