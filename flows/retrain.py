"""The retrain flow: an experiment whose best model then challenges the registered champion."""

from typing import Any

from prefect import flow

from baseliner.flows.api import RetrainError
from baseliner.flows.experiment import run_name
from baseliner.flows.liveness import alive
from baseliner.flows.pipeline import ingested
from baseliner.flows.planning import make_plan, policy_of
from baseliner.flows.settings import Settings
from baseliner.nlp.errors import InputError
from baseliner.tasks import challenge
from baseliner.tasks.progress import progress
from baseliner.tasks.promotion import FAILED
from baseliner.tasks.registry import Registry
from baseliner.tasks.report.index import write_index
from baseliner.tasks.workspace import Workspace


def _challenge(settings: Settings, registry: Registry) -> dict[str, Any]:
    plan, policy = make_plan(settings), policy_of(settings)
    champion = challenge.champion_of(registry, plan)
    with ingested(plan) as pipeline:
        corpus = pipeline.corpus.result()
        if outcome := challenge.repeated(registry, plan, corpus, policy):
            return outcome
        run, former = pipeline.compare(), challenge.former_plan(plan, champion, corpus)
        return challenge.challenge.submit(
            plan,
            policy,
            champion["version"] if champion else None,
            pipeline.prepared,
            run,
            (former, pipeline.counted_by(former)) if former else None,
        ).result()


@flow(name="baseliner-retrain", flow_run_name=run_name, persist_result=False)
def retrain(settings: Settings) -> dict[str, Any]:
    """Retrain on today's data, and promote the new model if that is safe. A failed check fails the run."""
    with alive():
        settings, workspace = settings.gathered(), Workspace.current()
        registry, waiting = (
            Registry.of(workspace, settings.title()),
            "Waiting for an earlier retrain to finish.",
        )
        with registry.locked("retrain", lambda: progress().note(waiting)):
            try:
                outcome = _challenge(settings, registry)
            except InputError as error:
                if registry.read()["versions"]:
                    registry.note(FAILED, str(error))
                outcome = challenge.outcome_of(registry, FAILED, str(error))
        write_index(workspace)
        challenge.show_outcome(registry, outcome)
        if outcome["event"] == FAILED:
            raise RetrainError(outcome["reason"], outcome)
        return outcome
