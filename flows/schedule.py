"""`baseliner schedule`: serving the retrain flow on a cron schedule, without a work pool."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from baseliner.flows.connection import connected
from baseliner.flows.planning import make_plan
from baseliner.flows.settings import Settings
from baseliner.nlp.errors import InputError


def _cron(cron: str, timezone: str | None) -> Any:
    from prefect.client.schemas.schedules import CronSchedule
    from pydantic import ValidationError
    from tzlocal import get_localzone_name

    try:
        return CronSchedule(cron=cron, timezone=timezone or get_localzone_name() or "UTC")
    except ValidationError as error:
        first = error.errors()[0]
        hint = (
            'five fields, such as "0 3 * * *"' if first["loc"][0] == "cron" else "a name such as Europe/Paris"
        )
        raise InputError(f"Bad --{first['loc'][0]} '{first['input']}': give {hint}.") from None


def schedule(values: Mapping[str, Any], cron: str, timezone: str | None, say: Callable[[str], None]) -> None:
    """Runs until it is stopped. Each run is a new process, which reads an experiment file afresh."""
    plan = make_plan(Settings.gather(values))
    inputs = [own if not Path(own).exists() else os.path.abspath(own) for own in values["input"]]
    with connected():
        from prefect import serve
        from prefect.client.schemas.objects import ConcurrencyLimitConfig, ConcurrencyLimitStrategy
        from prefect.types.entrypoint import EntrypointType

        from baseliner.flows.retrain import retrain

        timing, os.environ["BASELINER_HOME"] = _cron(cron, timezone), str(plan.workspace.home)
        deployment: Any = retrain.to_deployment(
            plan.name,
            schedules=[timing],
            paused=False,
            parameters={"settings": Settings.parse({**values, "input": inputs}).typed()},
            # Of the runs that are due together, after downtime or beside a slow one, one runs.
            concurrency_limit=ConcurrencyLimitConfig(
                limit=1, collision_strategy=ConcurrencyLimitStrategy.CANCEL_NEW
            ),
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
        say(f"Retraining {plan.name} on the schedule '{cron}' ({timing.timezone}). Ctrl-C stops it.")
        serve(deployment, print_starting_message=False)
