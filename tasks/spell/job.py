"""The spell job: how often each corrector turns a misspelling into the word that was meant."""

from pydantic import Field

from baseliner.data.misspellings import attach_errors, ingest_spelling
from baseliner.data.plain import Reading
from baseliner.data.plain_suites import corpus_suites
from baseliner.nlp.options import Options
from baseliner.nlp.spell.learners import LEARNERS
from baseliner.tasks import word_counts
from baseliner.tasks.job import Job
from baseliner.tasks.lm import count
from baseliner.tasks.lm.job import highest_order
from baseliner.tasks.spell import dataset, prepare, scoring, sections


class Counting(Options):
    order: int = Field(default=3, ge=2)


JOB = Job(
    name="spell",
    item="misspelling",
    learners=LEARNERS,
    default_models=tuple(LEARNERS),
    default_split=(9, 1),
    metrics=("accuracy", "top_5_accuracy"),
    curve=None,
    scores_every_row=False,
    reading=Reading,
    preprocessing=Options,
    counting=Counting,
    expand=lambda values, metric, models: highest_order(values),
    attachments={"errors_file": attach_errors},
    ignores=lambda model: (),
    ingest=ingest_spelling,
    preprocess=prepare.preprocess,
    count=count.count,
    corpus_suites=corpus_suites,
    token_suites=word_counts.sentence_suites,
    count_suites=count.count_suites,
    dataset=dataset.Spelling,
    score=scoring.score,
    describe_data=scoring.describe_data,
    sections=sections.sections,
)
