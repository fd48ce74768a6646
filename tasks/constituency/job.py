"""The constituency job: a phrase-structure tree for each sentence."""

from baseliner.data.corpus import ITEMS
from baseliner.data.plain_suites import corpus_suites
from baseliner.data.readers.table import Layout
from baseliner.data.treebanks import attach_grammar, ingest_brackets
from baseliner.nlp.constituency.learners import LEARNERS
from baseliner.nlp.evaluate.trees import BRACKET_METRICS
from baseliner.nlp.options import Options
from baseliner.nlp.text.given import TagSteps
from baseliner.tasks import word_counts
from baseliner.tasks.constituency import dataset, scoring, sections
from baseliner.tasks.job import Job
from baseliner.tasks.parse import prepare

JOB = Job(
    name="constituency",
    item="sentence",
    learners=LEARNERS,
    default_models=tuple(LEARNERS),
    default_split=(8, 1, 1),
    curve=None,
    metrics=tuple(BRACKET_METRICS),
    reading=Layout,
    preprocessing=TagSteps,
    counting=Options,
    attachments={"grammar": attach_grammar},
    preprocessed=(ITEMS,),
    ingest=ingest_brackets,
    preprocess=prepare.preprocess,
    count=word_counts.count,
    corpus_suites=corpus_suites,
    token_suites=word_counts.sentence_suites,
    count_suites=word_counts.count_suites,
    dataset=dataset.Trees,
    score=scoring.score,
    judge=scoring.judge,
    answers="tree",
    describe_model=scoring.describe_model,
    sections=sections.sections,
)
