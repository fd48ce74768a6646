"""The stages in their order, for every flow: ingest, preprocess, count, train, evaluate and publish."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from prefect.futures import PrefectFuture, wait

from baseliner.flows.garbage import collected_rarely
from baseliner.nlp.errors import InputError
from baseliner.tasks import shared, stages
from baseliner.tasks.artifacts import relaying_progress
from baseliner.tasks.jobs import JOBS
from baseliner.tasks.plan import Plan

Stage = PrefectFuture[Any]
_FIXED_STAGES = 9


def done(stage: Stage) -> Stage:
    """Wait for `stage`, so that its own error is the flow's and no later stage is left pending."""
    stage.result()
    return stage


class Pipeline:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.started = plan, time.time()
        self.corpus = done(stages.ingest.submit(plan))
        self.prepared: list[Stage] = []

    def compare(self) -> Path:
        """Everything after ingest. Returns the run folder."""
        plan, corpus = self.plan, self.corpus
        corpus_ok = done(stages.check_corpus.submit(plan, corpus))
        tokens = done(stages.preprocess.submit(plan, corpus, wait_for=[corpus_ok]))
        tokens_ok = done(stages.check_tokens.submit(plan, corpus, tokens))
        counts = done(stages.count.submit(plan, tokens, wait_for=[tokens_ok]))
        counts_ok = done(stages.check_counts.submit(plan, corpus, tokens, counts))
        self.prepared = [corpus, tokens, counts]
        encoded = {
            name: done(stages.encode.submit(plan, name, corpus, tokens, wait_for=[counts_ok]))
            for name in plan.frozen
        }
        trained = [
            stages.train_model.submit(plan, name, *self.prepared, encoded.get(name), wait_for=[counts_ok])
            for name in plan.learners
        ]
        wait(trained)
        evaluated = done(stages.evaluate_models.submit(plan, corpus, [done(model) for model in trained]))
        checks = [corpus_ok, tokens_ok, counts_ok, done(stages.check_results.submit(plan, evaluated))]
        return stages.publish_run.submit(
            plan, self.prepared, encoded, trained, evaluated, checks, self.started
        ).result()

    def counted_by(self, other: Plan) -> list[Stage]:
        """The same corpus, with the tokens and counts of other settings."""
        tokens = done(stages.preprocess.submit(other, self.corpus))
        return [self.corpus, tokens, done(stages.count.submit(other, tokens))]


@contextmanager
def ingested(plan: Plan) -> Iterator[Pipeline]:
    with ExitStack() as stack:
        stack.enter_context(collected_rarely())
        lease = stack.enter_context(plan.workspace.in_use())
        stack.enter_context(relaying_progress(_FIXED_STAGES + len(plan.learners) + len(plan.frozen)))
        stack.callback(shared.release)
        if plan.dask:
            try:
                from baseliner.tasks.dask_cluster import on_dask
            except ImportError:
                raise InputError(
                    "--dask needs prefect-dask: install Baseliner with the extra `dask`."
                ) from None
            stack.enter_context(on_dask(plan.dask, lease, JOBS[plan.job_name].job.partition(":")[0]))
        yield Pipeline(plan)
