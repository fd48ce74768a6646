"""The experiment flow."""

from contextlib import suppress
from pathlib import Path

from prefect import flow
from prefect.runtime import flow_run

from baseliner.flows.liveness import alive
from baseliner.flows.pipeline import ingested
from baseliner.flows.planning import make_plan
from baseliner.flows.settings import Settings
from baseliner.nlp.errors import InputError


def run_name() -> str:
    settings = flow_run.parameters["settings"]
    settings = settings if isinstance(settings, Settings) else Settings.parse(settings)
    with suppress(InputError):  # the flow itself reports it
        settings = settings.gathered()
    return settings.title()


@flow(name="baseliner-experiment", flow_run_name=run_name, persist_result=False)
def experiment(settings: Settings) -> Path:
    """Compare baselines on a corpus and publish the report. Returns the run folder."""
    with alive(), ingested(make_plan(settings.gathered())) as pipeline:
        return pipeline.compare()
