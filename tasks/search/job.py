"""The search job: how much of exact search's answer an index finds, and how fast."""

from baseliner.data.documents import Reading, ingest_documents
from baseliner.data.plain_suites import corpus_suites
from baseliner.data.vector_files import attach_vectors
from baseliner.data.word_lists import with_stop_words
from baseliner.nlp.search.index import LEARNERS
from baseliner.nlp.search.searcher import Hits, SearchSteps
from baseliner.tasks import preprocess, word_counts
from baseliner.tasks.job import Job
from baseliner.tasks.search import dataset, sections

JOB = Job(
    name="search",
    item="query",
    learners=LEARNERS,
    default_models=tuple(LEARNERS),
    default_folds=0,
    curve=None,
    scores_every_row=False,
    metrics=tuple(dataset.METRICS),
    reading=Reading,
    preprocessing=SearchSteps,
    counting=Hits,
    expand=lambda values, metric, models: with_stop_words(values, SearchSteps),
    file_settings=("stop_words_file",),
    attachments={"vectors_file": attach_vectors},
    ignores=lambda model: (),
    ingest=ingest_documents,
    preprocess=preprocess.preprocess,
    count=word_counts.count,
    corpus_suites=corpus_suites,
    token_suites=word_counts.document_suites,
    count_suites=word_counts.count_suites,
    dataset=dataset.Shelf,
    score=dataset.score,
    describe_data=dataset.describe_data,
    sections=sections.sections,
)
