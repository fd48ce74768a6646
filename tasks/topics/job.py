"""The topics job: which number of topics best predicts held-out documents."""

from typing import Any

from baseliner.data.documents import Reading, ingest_documents
from baseliner.data.plain_suites import corpus_suites
from baseliner.data.word_lists import with_stop_words
from baseliner.nlp.topics.lda import LEARNERS
from baseliner.nlp.topics.topic_model import TopicCutoff, TopicSteps
from baseliner.tasks import preprocess, word_counts
from baseliner.tasks.job import Job
from baseliner.tasks.topics import dataset, sections


def _sizes(name: str, learner: Any) -> dict[str, Any]:
    sizes = {f"{name}-{size}": learner.model_copy(update={"topics": (size,)}) for size in learner.topics}
    return sizes if len(learner.topics) > 1 else {name: learner}


JOB = Job(
    name="topics",
    item="document",
    learners=LEARNERS,
    default_models=("lda",),
    variants=_sizes,
    default_split=(8, 1, 1),
    curve=None,
    metrics=("perplexity",),
    reading=Reading,
    preprocessing=TopicSteps,
    counting=TopicCutoff,
    expand=lambda values, metric, models: with_stop_words(values, TopicSteps),
    file_settings=("stop_words_file",),
    ingest=ingest_documents,
    preprocess=preprocess.preprocess,
    count=word_counts.count,
    corpus_suites=corpus_suites,
    token_suites=word_counts.document_suites,
    count_suites=word_counts.count_suites,
    dataset=dataset.Collection,
    score=dataset.score,
    judge=dataset.judge,
    sections=sections.sections,
)
