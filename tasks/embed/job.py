"""The embed job: each model is trained once on all the text, and then answers the same questions."""

from collections.abc import Sequence
from typing import Any

from baseliner.data.corpus import TEXTS
from baseliner.data.plain import Reading, ingest_plain
from baseliner.data.plain_suites import corpus_suites
from baseliner.data.questions import attach_analogies, attach_similarity
from baseliner.data.vector_files import attach_vectors
from baseliner.nlp.embed.cooccurrence import FILE
from baseliner.nlp.embed.learners import LEARNERS
from baseliner.nlp.embed.text import EmbedSteps
from baseliner.nlp.errors import InputError
from baseliner.nlp.neural_settings import DEFAULT_ENCODER
from baseliner.tasks import preprocess, word_counts
from baseliner.tasks.embed import count, dataset, scoring, sections
from baseliner.tasks.job import Job
from baseliner.tasks.lm.job import lines_as_they_are

_FROM_PAIRS = {"svd", "glove"}


def _expand(values: dict[str, Any], metric: str, models: Sequence[str]) -> dict[str, Any]:
    given = [key for key in ("vectors_file", "encoder", "pretrained.encoder") if key in values]
    if len(given) > ("pretrained" in models):
        raise InputError(
            "The model 'pretrained' goes together with one of the settings vectors_file and encoder."
        )
    if "pretrained" in models and not given:
        values = {**values, "encoder": DEFAULT_ENCODER}
    return {**lines_as_they_are(values), "pairs": bool(_FROM_PAIRS & set(models))}


def _ignores(model: str) -> list[str]:
    return [TEXTS, *[FILE] * (model not in _FROM_PAIRS), *["vectors_file"] * (model != "pretrained")]


JOB = Job(
    name="embed",
    item="question",
    learners=LEARNERS,
    default_models=("svd", "cbow", "skipgram", "glove"),
    default_folds=0,
    takes_test=False,
    curve=None,
    scores_every_row=False,
    metrics=("analogy_accuracy", "similarity", "passage_accuracy"),
    metrics_of=scoring.metrics_of,
    reading=Reading,
    preprocessing=EmbedSteps,
    counting=count.Needs,
    expand=_expand,
    attachments={
        "analogies": attach_analogies,
        "similarity": attach_similarity,
        "vectors_file": attach_vectors,
    },
    ignores=_ignores,
    ingest=ingest_plain,
    preprocess=preprocess.preprocess,
    count=count.count,
    corpus_suites=corpus_suites,
    token_suites=word_counts.sentence_suites,
    count_suites=count.count_suites,
    dataset=dataset.Questions,
    score=scoring.score,
    describe_data=scoring.describe_data,
    describe_model=scoring.describe_model,
    sections=sections.sections,
)
