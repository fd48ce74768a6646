"""The experiment flow: ingest, preprocess, count, train, evaluate and publish, with a check between each."""

import time
from pathlib import Path
from typing import Any

from prefect import flow
from prefect.futures import PrefectFuture, wait
from prefect.runtime import flow_run

from baseliner.flows.planning import make_plan
from baseliner.flows.settings import Settings
from baseliner.tasks import shared, stages


def _run_name() -> str:
    settings = flow_run.parameters["settings"]
    return settings.name or Path(settings.input[0]).name


@flow(name="baseliner-experiment", flow_run_name=_run_name, persist_result=False)
def experiment(settings: Settings) -> Path:
    """Compare baselines on a corpus and publish the report. Returns the run folder."""
    started, plan = time.time(), make_plan(settings)
    with plan.workspace.in_use():
        try:
            corpus = _done(stages.ingest.submit(plan))
            corpus_ok = _done(stages.check_corpus.submit(plan, corpus))
            tokens = _done(stages.preprocess.submit(plan, corpus, wait_for=[corpus_ok]))
            tokens_ok = _done(stages.check_tokens.submit(plan, corpus, tokens))
            counts = _done(stages.count.submit(plan, tokens, wait_for=[tokens_ok]))
            counts_ok = _done(stages.check_counts.submit(plan, corpus, tokens, counts))
            trained = [
                stages.train_model.submit(plan, name, corpus, tokens, counts, wait_for=[counts_ok])
                for name in plan.learners
            ]
            wait(trained)
            evaluated = _done(
                stages.evaluate_models.submit(plan, corpus, [_done(model) for model in trained])
            )
            results_ok = _done(stages.check_results.submit(plan, evaluated))
            checks = [corpus_ok, tokens_ok, counts_ok, results_ok]
            return stages.publish_run.submit(
                plan, [corpus, tokens, counts], trained, evaluated, checks, started
            ).result()
        finally:
            shared.release()


def _done(stage: PrefectFuture[Any]) -> PrefectFuture[Any]:
    """Wait for `stage`, so that its own error is the flow's and no later stage is left pending."""
    stage.result()
    return stage
