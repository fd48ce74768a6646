"""The tag job: one label for each token."""

from baseliner.data.corpus import TEXTS
from baseliner.data.tagged import Reading, ingest_tagged
from baseliner.data.tagged_suites import corpus_suites
from baseliner.data.vector_files import attach_vectors
from baseliner.data.word_lists import with_clusters
from baseliner.nlp.evaluate.sequences import SPAN_METRICS, TOKEN_METRICS
from baseliner.nlp.tag.learners import LEARNERS
from baseliner.nlp.tag.tagger import Clusters
from baseliner.nlp.text.given import TagSteps
from baseliner.tasks import word_counts
from baseliner.tasks.job import Job
from baseliner.tasks.tag import checks, dataset, prepare, scoring, sections

JOB = Job(
    name="tag",
    item="sentence",
    learners=LEARNERS,
    default_models=("most-frequent", "hmm", "hmm2", "perceptron"),
    floor="most-frequent",
    metrics=(*SPAN_METRICS, *TOKEN_METRICS),
    metrics_of=scoring.metrics_of,
    reading=Reading,
    preprocessing=TagSteps,
    counting=Clusters,
    expand=lambda values, metric, models: with_clusters(values),
    file_settings=("clusters_file",),
    attachments={"vectors_file": attach_vectors},
    ignores=lambda model: [TEXTS, *["vectors_file"] * (model != "bilstm")],
    ingest=ingest_tagged,
    preprocess=prepare.preprocess,
    encode=prepare.encode,
    count=word_counts.count,
    corpus_suites=corpus_suites,
    token_suites=checks.token_suites,
    count_suites=word_counts.count_suites,
    dataset=dataset.TaggedSentences,
    score=scoring.score,
    judge=scoring.judge,
    answers="tags",
    describe_data=scoring.describe_data,
    describe_model=scoring.describe_model,
    sections=sections.sections,
)
