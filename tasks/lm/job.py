"""The lm job: how well each smoothing method predicts held-out sentences."""

from typing import Any

from baseliner.data.plain import Reading, ingest_plain
from baseliner.data.plain_suites import corpus_suites
from baseliner.nlp.lm.learners import LEARNERS
from baseliner.nlp.lm.sample import Counting
from baseliner.nlp.lm.vocabulary import LmSteps
from baseliner.tasks import preprocess, word_counts
from baseliner.tasks.job import Job
from baseliner.tasks.lm import count, dataset, scoring, sections


def highest_order(values: dict[str, Any]) -> dict[str, Any]:
    """One model may be given a higher order than the rest; counting must reach it."""
    given = [value for key, value in values.items() if key.rpartition(".")[2] == "order"]
    orders = [Counting.parse({"order": value}).order for value in given]
    return {**values, "counting.order": max(orders + [Counting().order] * ("order" not in values))}


def lines_as_they_are(values: dict[str, Any]) -> dict[str, Any]:
    """Each line of pretokenized text is a sentence."""
    as_it_is = LmSteps.parse({"pretokenized": values.get("pretokenized", False)}).pretokenized
    return {"lines": "sentences" if as_it_is else None, **values}


JOB = Job(
    name="lm",
    item="sentence",
    learners=LEARNERS,
    default_models=("add-k", "interpolated", "katz", "stupid-backoff", "kneser-ney"),
    metrics=("perplexity", "next_word_accuracy", "log_perplexity"),
    curve="order",  # perplexities from less text, and so from smaller vocabularies, cannot be compared
    reading=Reading,
    preprocessing=LmSteps,
    counting=Counting,
    expand=lambda values, metric, models: highest_order(lines_as_they_are(values)),
    ingest=ingest_plain,
    preprocess=preprocess.preprocess,
    count=count.count,
    corpus_suites=corpus_suites,
    token_suites=word_counts.sentence_suites,
    count_suites=count.count_suites,
    dataset=dataset.Prose,
    score=scoring.score,
    judge=scoring.judge,
    describe_model=scoring.describe_model,
    sections=sections.sections,
)
